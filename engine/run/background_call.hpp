#pragma once

#include "device/device.hpp"

#include <texeldb/batch.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace texeldb::detail {

/// Runs a blocking call on a thread of its own, after some events and before one of its own.
/// The thread mostly sleeps: the work is done by the staging slots that all of a database's calls
/// share.
class BackgroundCall {
public:
    /// The call, which reports to the `Progress` that it is given and stops when that says so.
    using Work = std::function<Result(Progress)>;

    /// Without a `device` it has no event. `report` is the application's own, and may be empty.
    BackgroundCall(std::shared_ptr<const Device> device, std::vector<Event> waits, Progress report,
                   Work work);
    ~BackgroundCall();
    BackgroundCall(const BackgroundCall&) = delete;
    BackgroundCall& operator=(const BackgroundCall&) = delete;

    /// Made only when asked for: a user event makes a thread of NVIDIA's driver spin for as long as
    /// the card stays busy.
    Event done();
    [[nodiscard]] std::size_t answered() const { return answered_; }
    void cancel();
    /// Whether it has ended.
    bool wait_for(std::chrono::duration<double> patience);
    /// Waits, and throws what the work threw.
    const Result& result();

private:
    void run();
    void await(const Event& event);
    bool on_progress(std::size_t done, std::size_t total);
    void end(Result result, const std::exception_ptr& error);
    void announce_end();

    std::shared_ptr<const Device> device_;
    std::vector<Event> waits_;
    Progress report_;
    Work work_;
    std::atomic<std::size_t> answered_ = 0;
    std::atomic<bool> cancelled_ = false;

    /// Held while `done_` is set, so that it and `ended_` never disagree. A driver may run the
    /// event's callbacks there and then, and they may ask for the result: hence recursive.
    std::recursive_mutex mutex_;
    std::condition_variable_any changed_;
    bool ended_ = false;
    std::unique_ptr<Gate> done_;
    Result result_;
    std::exception_ptr error_;

    std::thread thread_;
};

} // namespace texeldb::detail
