#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace texeldb::detail {

/// `ordered` values that ascend within each of their runs. They are read from their table when
/// asked for, by any number of threads: a copy could take twice as much memory as the pack.
struct SortedKeys {
    std::size_t count = 0;
    std::function<std::uint64_t(std::size_t)> at;

    std::uint64_t operator[](std::size_t number) const { return at(number); }
};

} // namespace texeldb::detail
