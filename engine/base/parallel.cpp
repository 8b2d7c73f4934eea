#include "base/parallel.hpp"

#include "base/thread_pool.hpp"

#include <texeldb/threads.hpp>

#include <algorithm>
#include <atomic>
#include <exception>
#include <limits>
#include <mutex>
#include <thread>
#include <utility>

namespace texeldb::detail {

namespace {

/// How many threads this one's work may take, while it is itself a share of other work. Otherwise
/// 0.
std::size_t& share_of_thread() {
    thread_local std::size_t threads = 0;
    return threads;
}

std::size_t allowed_threads() {
    const std::size_t allowed = share_of_thread() != 0 ? share_of_thread() : thread_limit();
    return allowed != 0 ? allowed : std::numeric_limits<std::size_t>::max();
}

void blocks_on_threads(std::size_t count, std::size_t block, std::size_t most_threads,
                       const std::function<void(std::size_t, std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    std::exception_ptr failure;
    std::size_t failed_at = count;
    const std::size_t allowed = allowed_threads();
    const std::size_t threads =
        std::max<std::size_t>(std::min({(count + block - 1) / block, most_threads, allowed}), 1);
    share_with_helpers(threads - 1, [&] {
        const std::size_t outer_share = std::exchange(share_of_thread(), allowed / threads);
        for (std::size_t begin = next.fetch_add(block); begin < count;
             begin = next.fetch_add(block)) {
            try {
                work(begin, std::min(count, begin + block));
            } catch (...) {
                next = count;
                const std::scoped_lock lock(mutex);
                if (begin < failed_at) {
                    failed_at = begin;
                    failure = std::current_exception();
                }
            }
        }
        share_of_thread() = outer_share;
    });
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace

std::size_t core_count() {
    static const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
    const std::size_t limit = thread_limit();
    return limit != 0 ? std::min(limit, cores) : cores;
}

void run_workers(std::size_t workers, const std::function<void(std::size_t)>& work) {
    blocks_on_threads(workers, 1, workers, [&](std::size_t worker, std::size_t) { work(worker); });
}

void parallel_blocks(std::size_t count, std::size_t block,
                     const std::function<void(std::size_t, std::size_t)>& work) {
    blocks_on_threads(count, block, core_count(), work);
}

} // namespace texeldb::detail
