#pragma once

#include "plan/operators.hpp"

#include <texeldb/handles.hpp>

namespace texeldb::detail {

/// What a statement's plan reads besides its inputs and the tables.
struct Bindings {
    static constexpr std::uint64_t no_address = ~std::uint64_t{0};

    std::vector<Datum> parameters{};
    std::uint32_t string_count = 0;         ///< Codes below this stand for strings.
    std::vector<std::uint32_t> ranks{};     ///< For each code, if the plan orders strings.
    std::vector<std::uint64_t> addresses{}; ///< For each code, if the plan reads addresses.
    Buffer on_device{};                     ///< The executor fills this in when it first needs it.
};

} // namespace texeldb::detail
