#pragma once

#include "device/cuda/memory.hpp"

#include <set>

namespace texeldb::detail::cuda {

class CudaKernel : public Kernel {
public:
    CudaKernel(const SharedContext& context, const std::string& binary, const char* name);

    [[nodiscard]] std::size_t most_work_items() const override { return most_work_items_; }

    std::shared_ptr<ModuleTag> module;
    RawFunction function = nullptr;

private:
    std::size_t most_work_items_ = 0;
};

/// Makes a device's streams, and looks after what they leave behind.
class Streams {
public:
    explicit Streams(SharedContext context) : context_(std::move(context)) {}
    ~Streams();
    Streams(const Streams&) = delete;
    Streams& operator=(const Streams&) = delete;

    std::unique_ptr<Stream> stream_on(RawStream callers);
    std::unique_ptr<Stream> own_stream();

private:
    class CudaStream;

    /// Buffers that are kept until some work has ended.
    struct Abandoned {
        Event work;
        std::vector<Buffer> kept;
    };

    SharedContext context_;
    std::mutex mutex_;
    std::vector<Abandoned> abandoned_;
    /// The kernels and the engine's memory that graphs use. Nothing tells when a graph is gone.
    std::set<std::shared_ptr<const void>> in_graphs_;
};

} // namespace texeldb::detail::cuda
