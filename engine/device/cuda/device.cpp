#include "base/embedded.hpp"
#include "base/fail.hpp"
#include "device/cuda/backend.hpp"
#include "device/cuda/compiler.hpp"
#include "device/cuda/events.hpp"
#include "device/cuda/streams.hpp"
#include "device/disk_cache.hpp"

namespace texeldb::detail::cuda {
namespace {

int driver_version() {
    int version = 0;
    check(driver().version(&version), "give its version");
    return version;
}

class Card {
public:
    explicit Card(int ordinal) : ordinal_(ordinal) {
        check(driver().device_at(&device_, ordinal), "find the card");
    }

    [[nodiscard]] int capability() const {
        return static_cast<int>(10 * ask(Attribute::capability_major) +
                                ask(Attribute::capability_minor));
    }

    [[nodiscard]] DeviceInfo inspect() const {
        std::array<char, 256> name{};
        check(driver().device_name(name.data(), name.size() - 1, device_), "name the card");
        std::size_t memory = 0;
        check(driver().device_memory(&memory, device_), "answer a query");
        const int version = driver_version();
        return {.name = name.data(),
                .vendor = "NVIDIA Corporation",
                .platform = fmt::format("cuda:{}", ordinal_),
                .driver = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10),
                .version =
                    fmt::format("compute capability {}.{}", capability() / 10, capability() % 10),
                .kind = ask(Attribute::integrated) != 0 ? DeviceKind::integrated_gpu
                                                        : DeviceKind::discrete_gpu,
                .compute_units = ask(Attribute::multiprocessors),
                .memory_bytes = memory,
                .max_allocation_bytes = memory,
                .local_memory_bytes = ask(Attribute::shared_bytes_per_block),
                .reported_cache_bytes = ask(Attribute::second_cache_bytes),
                .max_work_group_size = ask(Attribute::threads_per_block),
                .fp64 = true,
                .images = true,
                .max_image_width = ask(Attribute::texture_width),
                .max_image_height = ask(Attribute::texture_height),
                .max_image_buffer_texels = ask(Attribute::linear_texture_width),
                .unusable = capability() < 60 ? "its compute capability is below 6.0" : "",
                .backend = Backend::cuda,
                .ordinal = ordinal_};
    }

private:
    [[nodiscard]] std::uint32_t ask(Attribute attribute) const {
        int value = 0;
        check(driver().device_attribute(&value, attribute, device_), "answer a query");
        return static_cast<std::uint32_t>(value);
    }

    int ordinal_;
    int device_ = 0;
};

class CudaDevice : public Device {
public:
    explicit CudaDevice(DeviceInfo its_info)
        : Device(std::move(its_info)),
          compiler_(driver_version(), Card(info().ordinal).capability()),
          context_(std::make_shared<Context>(info().ordinal)), streams_(context_) {}

    [[nodiscard]] bool has_long_atomics() const override { return true; }
    [[nodiscard]] bool takes_any_required_size() const override { return false; }

    [[nodiscard]] Buffer make_buffer(std::size_t bytes, Access /*access*/) const override {
        return allocate_buffer(context_, bytes);
    }

    [[nodiscard]] Buffer make_constants(std::span<const std::byte> bytes) const override {
        Buffer buffer = allocate_constants(context_, bytes.size());
        const std::unique_ptr<Stream> stream = own_stream();
        stream->write(buffer, 0, bytes);
        stream->drain();
        return buffer;
    }

    [[nodiscard]] Buffer make_texture(const TextureShape& shape,
                                      const Buffer& over) const override {
        return allocate_texture(context_, shape, over);
    }

    [[nodiscard]] std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) const override {
        return allocate_pinned_block(context_, bytes);
    }

    [[nodiscard]] bool is_pinned(const void* first, std::size_t bytes) const override {
        const Address start = reinterpret_cast<std::uintptr_t>(first);
        return type_of_memory(*context_, start) == MemoryType::host &&
               type_of_memory(*context_, start + std::max<std::size_t>(bytes, 1) - 1) ==
                   MemoryType::host;
    }

    [[nodiscard]] std::string prelude() const override {
        return kernel_file("prelude/cpp.cl") + kernel_file("prelude/cuda_kernels.cl");
    }

    [[nodiscard]] std::unique_ptr<Kernel> build(const std::string& source,
                                                const char* name) const override {
        const std::string whole = prelude() + source;
        const std::string key = compiler_.identity() + '\0' + whole;
        std::optional<std::string> binary = disk_cache::load(info(), "programs", key);
        if (!binary) {
            binary = compiler_.compile(whole);
            disk_cache::store(info(), "programs", key, *binary);
        }
        return std::make_unique<CudaKernel>(context_, *binary, name);
    }

    [[nodiscard]] std::unique_ptr<Stream> shared_stream(CUstream_st* callers) const override {
        return streams_.stream_on(callers);
    }
    [[nodiscard]] std::unique_ptr<Stream> own_stream() const override {
        return streams_.own_stream();
    }
    [[nodiscard]] std::unique_ptr<Gate> make_gate() const override { return make_host_gate(); }

    [[nodiscard]] bool owns(const Buffer& buffer) const override {
        return lies_on(*context_, buffer);
    }
    /// A stream can wait for any event, if need be on the host.
    [[nodiscard]] bool owns(const Event& /*event*/) const override { return true; }

private:
    Compiler compiler_;
    SharedContext context_;
    mutable Streams streams_;
};

} // namespace

void add_devices(DeviceList& list) {
    try {
        const Status status = find_driver() != nullptr ? driver().init(0) : no_device;
        if (status == no_device || status == stub_library) {
            return;
        }
        check(status, "start");
        int count = 0;
        check(driver().device_count(&count), "list its devices");
        for (int ordinal = 0; ordinal < count; ++ordinal) {
            list.devices.push_back(Card(ordinal).inspect());
        }
    } catch (const Error& error) {
        list.skipped.push_back(std::string("CUDA: ") + error.what());
    }
}

std::shared_ptr<const Device> open(DeviceInfo info) {
    return std::make_shared<CudaDevice>(std::move(info));
}

void finish_card(int ordinal) {
    const Context context(ordinal);
    const Context::Entered entered(context);
    check(driver().finish_context(), "finish the card's work");
}

} // namespace texeldb::detail::cuda
