#pragma once

#include "query/operators.hpp"

namespace texeldb::detail {

/// What a statement's plan reads besides its inputs and the tables.
struct Bindings {
    std::vector<Datum> parameters{};
    std::uint32_t string_count = 0;     ///< Codes below this stand for strings.
    std::vector<std::uint32_t> ranks{}; ///< For each code, if the plan orders strings.
};

} // namespace texeldb::detail
