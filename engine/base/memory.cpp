#include "base/memory.hpp"

#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace texeldb::detail {

/// An ordinary store first reads the line that it overwrites. `memcpy` avoids that only for blocks
/// that rival the last cache, since it cannot know that a dozen threads are copying at once.
void copy_past_cache(void* to, const void* from, std::size_t bytes) {
    auto* out = static_cast<char*>(to);
    const auto* in = static_cast<const char*>(from);
    std::size_t done = 0;
#ifdef __SSE2__
    constexpr std::size_t least_bytes = std::size_t{256} << 10;
    constexpr std::size_t line = 64;
    constexpr std::size_t ahead = 2048;
    if (bytes >= least_bytes) {
        done = (line - reinterpret_cast<std::uintptr_t>(to) % line) % line;
        std::memcpy(out, in, done);
        for (; done + ahead < bytes; done += line) {
            _mm_prefetch(in + done + ahead, _MM_HINT_T1);
            for (std::size_t at = done; at < done + line; at += sizeof(__m128i)) {
                _mm_stream_si128(reinterpret_cast<__m128i*>(out + at),
                                 _mm_loadu_si128(reinterpret_cast<const __m128i*>(in + at)));
            }
        }
        _mm_sfence();
    }
#endif
    std::memcpy(out + done, in + done, bytes - done);
}

} // namespace texeldb::detail
