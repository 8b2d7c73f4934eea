#include "run/background_call.hpp"

#include "base/fail.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

} // namespace

BackgroundCall::BackgroundCall(std::shared_ptr<const Device> device, std::vector<Event> waits,
                               Progress report, Work work)
    : device_(std::move(device)), waits_(std::move(waits)), report_(std::move(report)),
      work_(std::move(work)) {
    try {
        thread_ = std::thread(&BackgroundCall::run, this);
    } catch (const std::system_error& error) {
        const std::string cause =
            fmt::format("no thread could be started for the call ({}); let earlier ones end first",
                        error.what());
        end({}, std::make_exception_ptr(Error(ErrorKind::device, cause)));
    }
}

BackgroundCall::~BackgroundCall() {
    cancel();
    if (thread_.joinable()) {
        thread_.join();
    }
}

Event BackgroundCall::done() {
    const std::scoped_lock lock(mutex_);
    if (device_ && !done_) {
        done_ = device_->make_gate();
        announce_end();
    }
    return done_ ? done_->event() : Event();
}

void BackgroundCall::cancel() {
    const std::scoped_lock lock(mutex_);
    cancelled_ = true;
    changed_.notify_all();
}

bool BackgroundCall::wait_for(std::chrono::duration<double> patience) {
    // The clock's ticks cannot count to infinity, which is a natural thing to ask for.
    constexpr std::chrono::duration<double> longest = std::chrono::years(100);
    std::unique_lock lock(mutex_);
    return patience > 0s
               ? changed_.wait_for(lock, std::min(patience, longest), [&] { return ended_; })
               : ended_;
}

const Result& BackgroundCall::result() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return ended_; });
    if (error_) {
        std::rethrow_exception(error_);
    }
    return result_;
}

void BackgroundCall::run() {
    Result result;
    std::exception_ptr error;
    try {
        std::erase(waits_, Event());
        std::ranges::for_each(waits_, [](const Event& event) { event->submit(); });
        for (const Event& event : waits_) {
            await(event);
        }
        if (cancelled_) {
            fail(ErrorKind::cancelled, "cancelled before the first query");
        }
        result = work_(std::bind_front(&BackgroundCall::on_progress, this));
    } catch (...) {
        error = std::current_exception();
    }
    work_ = {}; // It holds the tables, which an update would then have to copy.
    end(std::move(result), error);
}

/// Unlike any wait of a driver's own, it gives up when the call is cancelled.
void BackgroundCall::await(const Event& event) {
    const auto start = Clock::now();
    while (event->is_pending()) {
        const auto nap = std::clamp<Clock::duration>((Clock::now() - start) / 16, 20us, 2ms);
        std::unique_lock lock(mutex_);
        if (changed_.wait_for(lock, nap, [&] { return cancelled_.load(); })) {
            return;
        }
    }
    wait_for_all({&event, 1}); // Throws if it failed, and makes what it wrote visible here.
}

bool BackgroundCall::on_progress(std::size_t done, std::size_t total) {
    answered_ = done;
    return (!report_ || report_(done, total)) && (done == total || !cancelled_);
}

void BackgroundCall::end(Result result, const std::exception_ptr& error) {
    const std::scoped_lock lock(mutex_);
    result_ = std::move(result);
    error_ = error;
    ended_ = true;
    announce_end();
    changed_.notify_all();
}

void BackgroundCall::announce_end() {
    if (ended_ && done_) {
        done_->end(error_ != nullptr);
    }
}

} // namespace texeldb::detail
