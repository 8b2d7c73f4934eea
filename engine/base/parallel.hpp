#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>

namespace texeldb::detail {

/// No more than `thread_limit()`.
std::size_t core_count();

/// Runs `work(worker)` for each worker, and rethrows a failure. Each has a thread, the caller's
/// among them, as far as `thread_limit()` and the system allow, so none may wait for another.
void run_workers(std::size_t workers, const std::function<void(std::size_t worker)>& work);

/// Calls `work(begin, end)` on all cores for blocks of at most `block` items that cover `count`.
/// If blocks fail, the earliest one's error is thrown, so that errors name the first bad item.
void parallel_blocks(std::size_t count, std::size_t block,
                     const std::function<void(std::size_t begin, std::size_t end)>& work);

/// Makes `shared` the lesser of the two, while other threads do the same.
template <class Number>
void lower_to(Number& shared, Number value) {
    const std::atomic_ref least(shared);
    for (Number known = least.load(std::memory_order_relaxed);
         value < known && !least.compare_exchange_weak(known, value, std::memory_order_relaxed);) {
    }
}

/// The least number below `count` that passes a quick test, sought on all cores.
template <class Test>
std::optional<std::size_t> parallel_find(std::size_t count, const Test& passes) {
    std::size_t least = count;
    parallel_blocks(count, std::size_t{1} << 17, [&](std::size_t begin, std::size_t end) {
        end = std::min(end, std::atomic_ref(least).load(std::memory_order_relaxed));
        for (std::size_t number = begin; number < end; ++number) {
            if (passes(number)) {
                lower_to(least, number);
                return;
            }
        }
    });
    return least < count ? std::optional(least) : std::nullopt;
}

} // namespace texeldb::detail
