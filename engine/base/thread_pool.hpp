#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace texeldb::detail {

/// While a pool lives, `parallel_blocks` on its thread keeps its helpers from one call to the next.
/// Starting threads can take longer than a pass over a table, and opening makes dozens of passes.
/// No thread outlives the pool, so none is left to survive a fork or the library's unloading.
class ThreadPool {
public:
    ThreadPool();
    ~ThreadPool();
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;

    /// Runs `work`, which may not throw, on this thread, and on up to that many others that are
    /// ready before it returns here.
    static void share(std::size_t helpers, const std::function<void()>& work);

private:
    void run(std::size_t helpers, const std::function<void()>& work);
    void serve();

    ThreadPool* outer_;
    std::mutex mutex_;
    std::condition_variable called_;
    std::condition_variable finished_;
    const std::function<void()>* work_ = nullptr;
    std::size_t wanted_ = 0;
    std::size_t working_ = 0;
    bool dismissed_ = false;
    std::vector<std::thread> threads_;
};

} // namespace texeldb::detail
