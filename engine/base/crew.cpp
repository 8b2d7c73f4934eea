#include "base/crew.hpp"

#include <exception>
#include <utility>

namespace texeldb::detail {
namespace {

Crew*& crew_of_thread() {
    thread_local Crew* crew = nullptr;
    return crew;
}

} // namespace

Crew::Crew() : outer_(std::exchange(crew_of_thread(), this)) {}

Crew::~Crew() {
    crew_of_thread() = outer_;
    {
        const std::scoped_lock lock(mutex_);
        dismissed_ = true;
    }
    called_.notify_all();
    for (std::thread& thread : threads_) {
        thread.join();
    }
}

void Crew::share(std::size_t helpers, const std::function<void()>& work) {
    Crew* const crew = crew_of_thread();
    if (helpers == 0) {
        work();
    } else if (crew != nullptr && crew->work_ == nullptr) {
        crew->run(helpers, work);
    } else {
        Crew().run(helpers, work);
    }
}

void Crew::run(std::size_t helpers, const std::function<void()>& work) {
    threads_.reserve(helpers);
    std::unique_lock lock(mutex_);
    work_ = &work;
    wanted_ = helpers;
    lock.unlock();
    called_.notify_all();
    try {
        while (threads_.size() < helpers) {
            threads_.emplace_back(&Crew::serve, this);
        }
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): fewer threads will do.
    }
    work();
    lock.lock();
    wanted_ = 0;
    finished_.wait(lock, [&] { return working_ == 0; });
    work_ = nullptr;
}

void Crew::serve() {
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
