#pragma once

#include "base/os.hpp"

#include <cstddef>
#include <vector>

/// Arrays too large for the caches.
namespace texeldb::detail {

/// For an array that is used in no order: with small pages, each access would miss the TLB too.
template <class T>
std::vector<T> large_vector(std::size_t size, T value = {}) {
    std::vector<T> vector;
    vector.reserve(size);
    os::prefer_huge_pages(vector.data(), size * sizeof(T));
    vector.resize(size, value);
    return vector;
}

inline void fetch_soon([[maybe_unused]] const void* address) {
#ifdef __GNUC__
    __builtin_prefetch(address);
    // Without this, GCC drops every call of a function that does nothing but prefetch.
    asm volatile("");
#endif
}

} // namespace texeldb::detail
