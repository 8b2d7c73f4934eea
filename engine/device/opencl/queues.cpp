#include "device/opencl/queues.hpp"

#include "device/opencl/events.hpp"

#include <array>

namespace texeldb::detail::opencl {

/// A shared queue may be out of order, so there each command waits for the one before. That also
/// passes a failure on to the event that the application gets.
class Queues::QueueStream : public Stream {
public:
    QueueStream(Queues& queues, cl_command_queue shared) : queues_(queues), queue_(shared) {}
    QueueStream(Queues& queues, cl::CommandQueue own)
        : queues_(queues), own_(std::move(own)), queue_(own_()) {}

    ~QueueStream() override {
        if (uses_host_memory_) {
            wait_regardless();
        }
        const std::scoped_lock lock(queues_.mutex_);
        if (!pending_.commands.empty() && !pending_.kept.empty()) {
            queues_.abandoned_.push_back(std::move(pending_));
        } else if (pending_.commands.empty() && own_() != nullptr) {
            queues_.idle_.push_back(std::move(own_));
        }
    }

    void wait_for(const Event& event) override {
        if (event) {
            submit(event.get(), queue_);
            waits_.push_back(event);
        }
    }

    void wait_for_queue() override {
        // With a list of events, a barrier would wait for those alone.
        check(clEnqueueBarrierWithWaitList(queue_, 0, nullptr, nullptr), "order its work");
    }

    void write(const Buffer& to, std::size_t offset, std::span<const std::byte> from) override {
        if (!from.empty()) {
            enqueue("copy to the device", clEnqueueWriteBuffer, to.get(), CL_FALSE, offset,
                    from.size(), from.data());
            uses_host_memory_ = true;
        }
    }

    void write_texels(const Buffer& texture, const Rectangle& to, const void* from) override {
        const std::array<std::size_t, 3> origin{to.x, to.y, 0};
        const std::array<std::size_t, 3> region{to.width, to.height, 1};
        enqueue("copy to the device", clEnqueueWriteImage, texture.get(), CL_FALSE, origin.data(),
                region.data(), 0, 0, from);
        uses_host_memory_ = true;
    }

    void read(const Buffer& from, std::size_t offset, std::span<std::byte> to) override {
        if (!to.empty()) {
            enqueue("copy from the device", clEnqueueReadBuffer, from.get(), CL_FALSE, offset,
                    to.size(), to.data());
            uses_host_memory_ = true;
        }
    }

    void copy(const Buffer& from, const Buffer& to, std::size_t offset,
              std::size_t bytes) override {
        if (bytes != 0) {
            enqueue("copy on the device", clEnqueueCopyBuffer, from.get(), to.get(), 0, offset,
                    bytes);
        }
    }

    void fill(const Buffer& to, std::size_t offset, std::size_t bytes,
              std::uint8_t value) override {
        const cl_uint word = value * 0x01010101U;
        if (bytes != 0) {
            enqueue("fill a buffer", clEnqueueFillBuffer, to.get(), &word,
                    (offset | bytes) % 4 == 0 ? 4 : 1, offset, bytes);
        }
    }

    void launch(const Kernel& kernel, std::size_t items, std::size_t group_size,
                std::span<const Kernel::Argument> arguments) override {
        const auto& own = dynamic_cast<const OpenClKernel&>(kernel);
        const std::scoped_lock lock(own.mutex);
        for (cl_uint i = 0; i < arguments.size(); ++i) {
            if (const auto* const buffer = std::get_if<Buffer>(&arguments[i])) {
                set_argument(own.handle(), i, buffer->get());
            } else if (const auto* const word = std::get_if<std::uint32_t>(&arguments[i])) {
                set_argument(own.handle(), i, *word);
            } else {
                set_argument(own.handle(), i, std::get<std::uint64_t>(arguments[i]));
            }
        }
        enqueue("launch a kernel", clEnqueueNDRangeKernel, own.handle(), 1U, nullptr, &items,
                &group_size);
        flush(queue_); // Launches that a driver sends together share one watchdog's patience.
        is_flushed_ = true;
    }

    Event record() override {
        if (!last_ || !waits_.empty()) {
            enqueue("mark its place", clEnqueueMarkerWithWaitList);
        }
        if (!std::exchange(is_flushed_, true)) {
            flush(queue_);
        }
        return last_;
    }

    void keep(Buffer buffer) override { pending_.kept.push_back(std::move(buffer)); }

    void finish() override {
        wait_for_all(std::exchange(waits_, {}));
        // The last takes the waiting. A driver may run on past a failed command, so all are
        // checked.
        for (const Event& command : pending_.commands | std::views::reverse) {
            await(command.get());
        }
        forget();
    }

    void drain() override {
        check(clFinish(queue_), "finish its work");
        for (const Event& command : pending_.commands) {
            check(status_of(command.get()), "finish its work");
        }
        forget();
    }

private:
    /// Calls a `clEnqueue…` function with these arguments, the events to wait for and its own.
    template <class Enqueue, class... Arguments>
    void enqueue(std::string_view action, Enqueue function, Arguments... arguments) {
        if (own_() == nullptr && !pending_.commands.empty()) {
            wait_for(last_);
        }
        std::vector<cl_event> waits(waits_.size());
        std::ranges::transform(waits_, waits.begin(), &Event::get);
        cl_event event = nullptr;
        check(function(queue_, arguments..., static_cast<cl_uint>(waits.size()),
                       waits.empty() ? nullptr : waits.data(), &event),
              action);
        last_ = pending_.commands.emplace_back(Event::adopt(event));
        waits_.clear();
        is_flushed_ = false;
    }

    void wait_regardless() noexcept {
        for (const Event& command : pending_.commands) {
            cl_event event = command.get();
            clWaitForEvents(1, &event);
        }
        forget();
    }

    void forget() {
        pending_.commands.clear();
        std::erase_if(pending_.kept,
                      [](const Buffer& kept) { return kept.object().use_count() == 1; });
        uses_host_memory_ = false;
    }

    Queues& queues_;
    cl::CommandQueue own_; ///< Empty on a shared queue.
    cl_command_queue queue_;
    std::vector<Event> waits_; ///< For the next command.
    Pending pending_;
    Event last_;
    bool uses_host_memory_ = false;
    bool is_flushed_ = false;
};

cl::CommandQueue Queues::make_queue() const {
    return create<cl::CommandQueue>("make a queue", clCreateCommandQueue, context_, device_,
                                    cl_command_queue_properties{0});
}

std::unique_ptr<Stream> Queues::stream_on(cl_command_queue shared) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(abandoned_, [](const Pending& work) {
        return std::ranges::none_of(work.commands,
                                    [](const Event& event) { return event->is_pending(); });
    });
    return std::make_unique<QueueStream>(*this, shared);
}

std::unique_ptr<Stream> Queues::own_stream() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) {
        idle_.push_back(make_queue());
    }
    auto stream = std::make_unique<QueueStream>(*this, std::move(idle_.back()));
    idle_.pop_back();
    return stream;
}

} // namespace texeldb::detail::opencl
