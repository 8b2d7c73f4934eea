#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>

namespace texeldb::detail {

std::size_t core_count();

/// Runs `work(worker)` on that many threads, the caller's among them, and rethrows a failure.
void run_workers(std::size_t workers, const std::function<void(std::size_t worker)>& work);

/// Calls `work(begin, end)` on all cores for blocks of at most `block` items that cover `count`.
/// If blocks fail, the earliest one's error is thrown, so that errors name the first bad item.
void parallel_blocks(std::size_t count, std::size_t block,
                     const std::function<void(std::size_t begin, std::size_t end)>& work);

/// The least number below `count` that passes a quick test, sought on all cores.
template <class Test>
std::optional<std::size_t> parallel_find(std::size_t count, const Test& passes) {
    std::atomic<std::size_t> least = count;
    parallel_blocks(count, std::size_t{1} << 18, [&](std::size_t at, std::size_t end) {
        std::size_t known = least;
        while (at < std::min(end, known) && !passes(at)) {
            ++at;
        }
        while (at < std::min(end, known) && !least.compare_exchange_weak(known, at)) {
        }
    });
    return least < count ? std::optional(least.load()) : std::nullopt;
}

} // namespace texeldb::detail
