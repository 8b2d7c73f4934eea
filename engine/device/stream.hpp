#pragma once

#include <texeldb/handles.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <variant>

/// Work on a device, and what it works on. Each back end derives from these classes.
namespace texeldb::detail {

/// What a `Buffer` holds: a buffer, or a texture. It may be let go while work still uses it.
class DeviceMemory {
public:
    /// The bytes that it covers of a larger allocation, or else of itself.
    struct Extent {
        const void* whole = nullptr;
        std::size_t begin = 0;
        std::size_t end = 0;

        [[nodiscard]] bool overlaps(const Extent& other) const {
            return whole == other.whole && std::max(begin, other.begin) < std::min(end, other.end);
        }
    };

    virtual ~DeviceMemory() = default;
    [[nodiscard]] virtual std::size_t bytes() const = 0;
    [[nodiscard]] virtual Extent extent() const = 0;
    [[nodiscard]] virtual bool is_writable() const = 0;
};

/// What an `Event` holds.
class DeviceEvent {
public:
    virtual ~DeviceEvent() = default;
    [[nodiscard]] virtual bool is_pending() const = 0;
    /// Sees to it that the driver has begun the event's work. Throws if that has already failed.
    virtual void submit() const = 0;
    /// Blocks without spinning a core, and throws if the work failed.
    virtual void wait() const = 0;
};

/// Blocks for several events, any of which may be waiting for another. Empty ones are passed over.
inline void wait_for_all(std::span<const Event> events) {
    auto given = events | std::views::filter(&Event::operator bool);
    std::ranges::for_each(given, [](const Event& event) { event->submit(); });
    std::ranges::for_each(given, [](const Event& event) { event->wait(); });
}

/// Any number of threads may launch it at once.
class Kernel {
public:
    using Argument = std::variant<Buffer, std::uint32_t, std::uint64_t>;

    virtual ~Kernel() = default;
    /// In one work-group. It may be fewer than the device allows, if it needs many registers.
    [[nodiscard]] virtual std::size_t most_work_items() const = 0;
};

/// Some texels of a texture.
struct Rectangle {
    std::size_t x = 0;
    std::size_t y = 0;
    std::size_t width = 0;
    std::size_t height = 0;
};

/// Commands that run in the order in which they are given, while the caller goes on. It belongs to
/// one thread at a time. Destroying it waits for any copy from or to host memory, and for no more.
class Stream {
public:
    virtual ~Stream() = default;

    /// Later commands wait for the event, which may be the application's, or empty.
    virtual void wait_for(const Event& event) = 0;
    /// Later commands wait for whatever the application has put in the same queue.
    virtual void wait_for_queue() = 0;

    virtual void write(const Buffer& to, std::size_t offset, std::span<const std::byte> from) = 0;
    virtual void write_texels(const Buffer& texture, const Rectangle& to, const void* from) = 0;
    virtual void read(const Buffer& from, std::size_t offset, std::span<std::byte> to) = 0;
    /// From the start of `from`.
    virtual void copy(const Buffer& from, const Buffer& to, std::size_t offset,
                      std::size_t bytes) = 0;
    virtual void fill(const Buffer& to, std::size_t offset, std::size_t bytes,
                      std::uint8_t value) = 0;
    /// `items` is a multiple of `group_size`.
    virtual void launch(const Kernel& kernel, std::size_t items, std::size_t group_size,
                        std::span<const Kernel::Argument> arguments) = 0;

    /// An event for the commands so far, for anybody to wait for.
    virtual Event record() = 0;
    /// Holds the buffer until the caller has let go of it and the commands have ended. That may be
    /// after the stream has, so nothing goes back to a pool with work pending.
    virtual void keep(Buffer buffer) = 0;
    /// Blocks until every command has ended, and throws if one failed.
    virtual void finish() = 0;
    /// The same for the whole queue. It never naps, which would blur a short timing.
    virtual void drain() = 0;
};

/// Some drivers spin a core in a read that has to wait, so this finishes before it and after it.
inline void read_now(Stream& stream, const Buffer& from, std::size_t offset,
                     std::span<std::byte> to) {
    stream.finish();
    stream.read(from, offset, to);
    stream.finish();
}

/// An event that the host ends.
class Gate {
public:
    virtual ~Gate() = default;
    [[nodiscard]] virtual Event event() const = 0;
    virtual void end(bool failed) noexcept = 0;
};

} // namespace texeldb::detail
