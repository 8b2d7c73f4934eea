#include "base/parallel.hpp"

#include "base/crew.hpp"

#include <texeldb/threads.hpp>

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace texeldb::detail {

std::size_t core_count() {
    static const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
    const std::size_t limit = thread_limit();
    return limit != 0 ? std::min(limit, cores) : cores;
}

void run_workers(std::size_t workers, const std::function<void(std::size_t)>& work) {
    std::vector<std::future<void>> others; // Each one waits for its thread when destroyed.
    for (std::size_t worker = 1; worker < workers; ++worker) {
        others.push_back(std::async(std::launch::async, std::cref(work), worker));
    }
    if (workers > 0) {
        work(0);
    }
    for (auto& other : others) {
        other.get();
    }
}

void parallel_blocks(std::size_t count, std::size_t block,
                     const std::function<void(std::size_t, std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    std::exception_ptr failure;
    std::size_t failed_at = count;
    const std::size_t blocks = (count + block - 1) / block;
    Crew::share(std::clamp<std::size_t>(blocks, 1, core_count()) - 1, [&] {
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
    });
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace texeldb::detail
