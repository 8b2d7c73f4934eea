#pragma once

#include "device/stream.hpp"

#include <texeldb/cuda.hpp>
#include <texeldb/device.hpp>

namespace texeldb::detail {

/// Oclgrind 21 is not thread-safe, and cannot run a function inlined with a restrict parameter.
inline bool is_oclgrind(const DeviceInfo& device) { return device.platform == "Oclgrind"; }
/// Other drivers for CPUs run neighbouring work-items in the lanes of a vector.
inline bool is_pocl_cpu(const DeviceInfo& device) {
    return device.kind == DeviceKind::cpu && device.platform == "Portable Computing Language";
}
/// Mesa's driver for CPUs.
inline bool is_llvmpipe(const DeviceInfo& device) { return device.name.starts_with("llvmpipe"); }
inline bool is_nvidia(const DeviceInfo& device) {
    return device.backend == Backend::cuda || device.platform == "NVIDIA CUDA";
}

/// Texels that kernels fetch through a card's texture unit.
struct TextureShape {
    std::size_t width = 0;
    std::size_t height = 0; ///< 0 for one row, over a buffer.
    bool as_floats = false;
};

/// An open device. With `Stream`, it is all that the engine knows of the hardware and its driver.
/// Any number of threads may use it. It must outlive its streams, but not its memory or events.
class Device {
public:
    enum class Access : std::uint8_t { read_write, read_only };

    explicit Device(DeviceInfo info) : info_(std::move(info)) {}
    virtual ~Device() = default;

    [[nodiscard]] const DeviceInfo& info() const { return info_; }
    [[nodiscard]] bool is_gpu() const { return info_.kind != DeviceKind::cpu; }
    /// Whether kernels have an atomic addition and maximum of 64 bits.
    [[nodiscard]] virtual bool has_long_atomics() const = 0;
    /// An embedded one may round float32 towards zero, and lack infinities and NaNs.
    [[nodiscard]] virtual bool has_standard_floats() const { return true; }
    /// Whether its float32 arithmetic does not take them for zero.
    [[nodiscard]] virtual bool keeps_denormals() const { return true; }
    /// How many arguments of eight bytes a kernel may have. An embedded device may allow only 32.
    [[nodiscard]] virtual std::size_t most_arguments() const { return 128; }
    /// Whether a kernel may ask for larger work-groups than its `most_work_items`.
    [[nodiscard]] virtual bool takes_any_required_size() const = 0;

    [[nodiscard]] virtual Buffer make_buffer(std::size_t bytes,
                                             Access access = Access::read_write) const = 0;
    /// A read-only buffer with these bytes in it, which needs no stream.
    [[nodiscard]] virtual Buffer make_constants(std::span<const std::byte> bytes) const = 0;
    [[nodiscard]] virtual Buffer make_texture(const TextureShape& shape,
                                              const Buffer& over) const = 0;
    /// Host memory that the device can reach without the driver copying it first.
    [[nodiscard]] virtual std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) const = 0;
    [[nodiscard]] virtual bool is_pinned(const void* first, std::size_t bytes) const = 0;

    /// What defines the dialect of kernels/ here.
    [[nodiscard]] virtual std::string prelude() const = 0;
    /// Compiles source in that dialect, through the disk cache.
    [[nodiscard]] virtual std::unique_ptr<Kernel> build(const std::string& source,
                                                        const char* name) const = 0;

    /// On the queue that the application shares, whose own work may hold it up. Under CUDA, each
    /// call names that.
    [[nodiscard]] virtual std::unique_ptr<Stream>
    shared_stream(CUstream_st* callers = nullptr) const = 0;
    /// On a queue that nobody else uses meanwhile.
    [[nodiscard]] virtual std::unique_ptr<Stream> own_stream() const = 0;
    [[nodiscard]] virtual std::unique_ptr<Gate> make_gate() const = 0;

    /// Whether its streams can use them.
    [[nodiscard]] virtual bool owns(const Buffer& buffer) const = 0;
    [[nodiscard]] virtual bool owns(const Event& event) const = 0;
    /// What to say of a buffer that it does not own.
    [[nodiscard]] std::string why_foreign(const Buffer& buffer) const;

private:
    DeviceInfo info_;
};

} // namespace texeldb::detail
