#include "device/cuda/events.hpp"

#include "base/fail.hpp"
#include "device/napping.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace texeldb {
namespace detail::cuda {
namespace {

class HostEvent : public DeviceEvent {
public:
    enum class State : std::uint8_t { pending, done, failed };

    [[nodiscard]] bool is_pending() const override { return state_ == State::pending; }
    void submit() const override {
        if (state_ == State::failed) {
            fail(ErrorKind::device, "the work did not start, since what it waited for failed");
        }
    }
    void wait() const override {
        std::unique_lock lock(mutex_);
        ended_.wait(lock, [&] { return !is_pending(); });
        submit();
    }
    void end(State state) {
        const std::scoped_lock lock(mutex_);
        state_ = state;
        ended_.notify_all();
    }

private:
    std::atomic<State> state_ = State::pending;
    // An atomic's own wait can miss its waking on Windows, in GCC 12.
    mutable std::mutex mutex_;
    mutable std::condition_variable ended_;
};

class HostGate : public Gate {
public:
    [[nodiscard]] Event event() const override { return {event_, nullptr}; }
    void end(bool failed) noexcept override {
        event_->end(failed ? HostEvent::State::failed : HostEvent::State::done);
    }

private:
    std::shared_ptr<HostEvent> event_ = std::make_shared<HostEvent>();
};

bool is_legacy(RawStream stream) { return reinterpret_cast<std::uintptr_t>(stream) <= 1; }

RawEvent new_event() {
    constexpr unsigned untimed = 2;
    RawEvent event = nullptr;
    check(driver().make_event(&event, untimed), "make an event");
    return event;
}

} // namespace

bool is_captured(RawStream stream) {
    int capture = 0;
    check(driver().is_capturing(stream, &capture), "use the stream");
    return capture != 0;
}

StreamEvent::StreamEvent(SharedContext context, RawStream stream)
    : context_(std::move(context)), stream_(stream) {
    const Context::Entered entered(*context_);
    in_graph_ = is_captured(stream);
    raw_ = context_->events.take(new_event);
    if (const Status status = driver().record_event(raw_, stream); status != success) {
        context_->events.give_back(raw_);
        check(status, "mark its place");
    }
}

StreamEvent::~StreamEvent() { context_->events.give_back(raw_); }

bool StreamEvent::is_pending() const {
    const Context::Entered entered(*context_);
    return !in_graph_ && driver().query_event(raw_) == not_ready;
}

void StreamEvent::wait() const {
    if (in_graph_) {
        return;
    }
    const Context::Entered entered(*context_);
    nap_while([&] { return driver().query_event(raw_) == not_ready; });
    check(driver().await_event(raw_), "finish its work");
}

/// No wait may lead into a graph or out of one. What came before a capture must therefore end now.
void StreamEvent::hold_up(RawStream stream) const {
    if (stream == stream_ && is_legacy(stream)) {
        return; // Any other handle may have been given to a new stream.
    }
    const Context::Entered entered(*context_);
    if (is_captured(stream) != in_graph_) {
        wait();
    } else if (!in_graph_ || stream != stream_) {
        check(driver().wait_in_stream(stream, raw_, 0), "order its work");
    }
}

std::unique_ptr<Gate> make_host_gate() { return std::make_unique<HostGate>(); }

} // namespace detail::cuda

void cuda_wait(CUstream_st* stream, const Event& event) {
    if (const auto* const own =
            dynamic_cast<const detail::cuda::StreamEvent*>(event.object().get())) {
        own->hold_up(stream);
    } else if (event) {
        detail::wait_for_all({&event, 1});
    }
}

} // namespace texeldb
