#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace texeldb::detail {

/// Waits for a card. Its driver would either spin or, if told to sleep, wake late.
template <class IsPending>
void nap_while(const IsPending& is_pending) {
    using Clock = std::chrono::steady_clock;
    using std::chrono::microseconds;
    // Short work is awaited awake. Then each nap is a small share of the wait so far.
    const auto start = Clock::now();
    while (is_pending()) {
        const auto waited = Clock::now() - start;
        if (waited < microseconds(60)) {
            std::this_thread::yield();
        } else {
            std::this_thread::sleep_for(std::min<Clock::duration>(waited / 64, microseconds(2000)));
        }
    }
}

} // namespace texeldb::detail
