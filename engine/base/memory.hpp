#pragma once

#include "base/os.hpp"
#include "base/parallel.hpp"

#include <cstddef>
#include <vector>

/// Arrays too large for the caches.
namespace texeldb::detail {

/// Touching new pages is slow enough to be worth several cores.
inline void touch_pages(void* memory, std::size_t bytes) {
    constexpr std::size_t page = 4096;
    parallel_blocks(bytes, std::size_t{2} << 20, [&](std::size_t begin, std::size_t end) {
        for (std::size_t at = begin; at < end; at += page) {
            static_cast<volatile unsigned char*>(memory)[at] = 0;
        }
    });
}

/// For an array that is used in no order: with small pages, each access would miss the TLB too.
template <class T>
std::vector<T> room_for(std::size_t size) {
    std::vector<T> vector;
    vector.reserve(size);
    os::prefer_huge_pages(vector.data(), size * sizeof(T));
    touch_pages(vector.data(), size * sizeof(T));
    return vector;
}

template <class T>
std::vector<T> large_vector(std::size_t size, T value = {}) {
    std::vector<T> vector = room_for<T>(size);
    vector.resize(size, value);
    return vector;
}

/// `memcpy` for large blocks that this core will not read again: into staging, and out of it.
void copy_past_cache(void* to, const void* from, std::size_t bytes);

inline void fetch_soon([[maybe_unused]] const void* address) {
#ifdef __GNUC__
    __builtin_prefetch(address);
    // Without this, GCC drops every call of a function that does nothing but prefetch.
    asm volatile("");
#endif
}

} // namespace texeldb::detail
