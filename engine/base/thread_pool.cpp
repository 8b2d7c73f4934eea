#include "base/thread_pool.hpp"

#include <exception>
#include <utility>

namespace texeldb::detail {
namespace {

ThreadPool*& pool_of_thread() {
    thread_local ThreadPool* pool = nullptr;
    return pool;
}

} // namespace

ThreadPool::ThreadPool() : outer_(std::exchange(pool_of_thread(), this)) {}

ThreadPool::~ThreadPool() {
    pool_of_thread() = outer_;
    {
        const std::scoped_lock lock(mutex_);
        dismissed_ = true;
    }
    called_.notify_all();
    for (std::thread& thread : threads_) {
        thread.join();
    }
}

void ThreadPool::share(std::size_t helpers, const std::function<void()>& work) {
    ThreadPool* const pool = pool_of_thread();
    if (helpers == 0) {
        work();
    } else if (pool != nullptr && pool->work_ == nullptr) {
        pool->run(helpers, work);
    } else {
        ThreadPool().run(helpers, work);
    }
}

void ThreadPool::run(std::size_t helpers, const std::function<void()>& work) {
    threads_.reserve(helpers);
    std::unique_lock lock(mutex_);
    work_ = &work;
    wanted_ = helpers;
    lock.unlock();
    called_.notify_all();
    try {
        while (threads_.size() < helpers) {
            threads_.emplace_back(&ThreadPool::serve, this);
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): fewer threads will do.
    }
    work();
    lock.lock();
    wanted_ = 0;
    finished_.wait(lock, [&] { return working_ == 0; });
    work_ = nullptr;
}

void ThreadPool::serve() {
    for (std::unique_lock lock(mutex_);;) {
        called_.wait(lock, [&] { return wanted_ > 0 || dismissed_; });
        if (dismissed_) {
            return;
        }
        --wanted_;
        ++working_;
        lock.unlock();
        (*work_)();
        lock.lock();
        if (--working_ == 0) {
            finished_.notify_one();
        }
    }
}

} // namespace texeldb::detail
