#pragma once

#include "table/batches.hpp"

#include <cstdint>

namespace texeldb::detail {

/// `ordered` values that ascend within each of their runs. They are read from their table when
/// asked for, by any number of threads: a copy could take twice as much memory as the pack.
struct SortedKeys {
    std::size_t count = 0;
    BatchReader<std::uint64_t> read;

    std::uint64_t operator[](std::size_t number) const {
        std::uint64_t key = 0;
        read(number, {&key, 1});
        return key;
    }
};

} // namespace texeldb::detail
