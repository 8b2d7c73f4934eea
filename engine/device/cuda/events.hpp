#pragma once

#include "device/cuda/memory.hpp"

namespace texeldb::detail::cuda {

/// Whether the stream's work is being captured into a graph, and so does not run now.
bool is_captured(RawStream stream);

/// The work that a stream had been given when this was made.
class StreamEvent : public DeviceEvent {
public:
    StreamEvent(SharedContext context, RawStream stream);
    ~StreamEvent() override;
    StreamEvent(const StreamEvent&) = delete;
    StreamEvent& operator=(const StreamEvent&) = delete;

    [[nodiscard]] bool is_pending() const override;
    void submit() const override {}
    void wait() const override;
    /// Has the stream's later work wait for it.
    void hold_up(RawStream stream) const;

private:
    SharedContext context_;
    RawStream stream_;
    RawEvent raw_ = nullptr;
    bool in_graph_ = false; ///< The host then has nothing to wait for.
};

/// CUDA has no event that the host ends, so whoever waits for this one blocks.
std::unique_ptr<Gate> make_host_gate();

} // namespace texeldb::detail::cuda
