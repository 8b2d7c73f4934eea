#include "device/cuda/streams.hpp"

#include "base/fail.hpp"
#include "device/cuda/events.hpp"

namespace texeldb::detail::cuda {
namespace {

Address address_in(const Buffer& buffer, std::size_t offset = 0) {
    return buffer ? memory_of(buffer)->argument + offset : 0;
}

RawStream new_stream() {
    constexpr unsigned apart_from_the_default = 1;
    RawStream stream = nullptr;
    check(driver().make_stream(&stream, apart_from_the_default), "make a stream");
    return stream;
}

} // namespace

CudaKernel::CudaKernel(const SharedContext& context, const std::string& binary, const char* name) {
    const Context::Entered entered(*context);
    RawModule loaded = nullptr;
    check(driver().load_module(&loaded, binary.data()), "load a kernel");
    module = {loaded, [context](RawModule raw) {
                  const Context::Entered again(*context);
                  driver().unload_module(raw);
              }};
    check(driver().module_function(&function, loaded, name), "find a kernel");
    constexpr int threads_per_block = 0;
    int most = 0;
    check(driver().function_attribute(&most, threads_per_block, function), "inspect a kernel");
    most_work_items_ = static_cast<std::size_t>(most);
}

class Streams::CudaStream : public Stream {
public:
    CudaStream(Streams& streams, RawStream raw, bool is_own)
        : streams_(streams), context_(*streams.context_), raw_(raw), is_own_(is_own) {
        const Context::Entered entered(context_);
        in_graph_ = !is_own && is_captured(raw);
    }

    ~CudaStream() override {
        const Context::Entered entered(context_);
        if (uses_host_memory_ || (is_busy_ && !kept_.empty() && !hand_over_kept())) {
            driver().finish_stream(raw_);
        }
        if (is_own_) {
            context_.streams.give_back(raw_);
        }
    }

    void wait_for(const Event& event) override { cuda_wait(raw_, event); }

    /// The application may have used any stream.
    void wait_for_queue() override {
        refuse_in_graph();
        run("finish the card's work", driver().finish_context);
    }

    void write(const Buffer& to, std::size_t offset, std::span<const std::byte> from) override {
        if (!from.empty()) {
            run_on_host_memory("copy to the device", driver().write, address_in(to, offset),
                               static_cast<const void*>(from.data()), from.size(), raw_);
        }
    }

    void write_texels(const Buffer& texture, const Rectangle& to, const void* from) override {
        constexpr std::size_t texel = 16;
        const RectangleCopy copy{
            .from = {.type = MemoryType::host, .host = from, .pitch = to.width * texel},
            .to = {.x_bytes = to.x * texel,
                   .y = to.y,
                   .type = MemoryType::array,
                   .array = memory_of(texture)->array},
            .width_bytes = to.width * texel,
            .height = to.height};
        run_on_host_memory("copy to the device", driver().copy_rectangle, &copy, raw_);
    }

    void read(const Buffer& from, std::size_t offset, std::span<std::byte> to) override {
        if (!to.empty()) {
            run_on_host_memory("copy from the device", driver().read, static_cast<void*>(to.data()),
                               address_in(from, offset), to.size(), raw_);
        }
    }

    void copy(const Buffer& from, const Buffer& to, std::size_t offset,
              std::size_t bytes) override {
        if (bytes != 0) {
            run("copy on the device", driver().copy, address_in(to, offset), address_in(from),
                bytes, raw_);
        }
    }

    void fill(const Buffer& to, std::size_t offset, std::size_t bytes,
              std::uint8_t value) override {
        if (bytes != 0) {
            run("fill a buffer", driver().fill, address_in(to, offset), value, bytes, raw_);
        }
    }

    void launch(const Kernel& kernel, std::size_t items, std::size_t group_size,
                std::span<const Kernel::Argument> arguments) override {
        const auto& own = dynamic_cast<const CudaKernel&>(kernel);
        // A narrower parameter reads the low half of its word.
        std::vector<std::uint64_t> words(arguments.size());
        std::vector<void*> places(arguments.size());
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            words[i] = std::visit([&](const auto& given) { return word_for(given); }, arguments[i]);
            places[i] = &words[i];
        }
        keep_if_in_graph(own.module);
        run("launch a kernel", driver().launch, own.function,
            static_cast<unsigned>(items / group_size), 1U, 1U, static_cast<unsigned>(group_size),
            1U, 1U, 0U, raw_, places.data(), static_cast<void**>(nullptr));
    }

    Event record() override {
        return {std::make_shared<StreamEvent>(streams_.context_, raw_), nullptr};
    }

    void keep(Buffer buffer) override {
        keep_if_in_graph(buffer.object());
        kept_.push_back(std::move(buffer));
    }

    void finish() override {
        refuse_in_graph();
        record()->wait();
        forget();
    }

    void drain() override {
        refuse_in_graph();
        run("finish its work", driver().finish_stream, raw_);
        forget();
    }

private:
    template <class... Arguments>
    void run(std::string_view action, Entry<Arguments...> function,
             std::type_identity_t<Arguments>... arguments) {
        const Context::Entered entered(context_);
        check(function(arguments...), action);
        is_busy_ = !in_graph_;
    }

    template <class... Arguments>
    void run_on_host_memory(std::string_view action, Entry<Arguments...> function,
                            std::type_identity_t<Arguments>... arguments) {
        refuse_in_graph();
        run(action, function, arguments...);
        uses_host_memory_ = true;
    }

    static std::uint64_t word_for(std::uint64_t number) { return number; }
    std::uint64_t word_for(const Buffer& buffer) {
        const CardMemory* const memory = memory_of(buffer);
        if (memory != nullptr && memory->kind == CardMemory::Kind::constants) {
            keep(buffer);
        } else if (memory != nullptr && memory->kind != CardMemory::Kind::callers) {
            keep_if_in_graph(buffer.object());
        }
        return address_in(buffer);
    }

    void refuse_in_graph() const {
        if (in_graph_) {
            fail(ErrorKind::usage,
                 "the stream is being captured into a graph, and this call must wait for the card: "
                 "it uses host memory, reports progress, drops or groups rows, or can fail on its "
                 "data");
        }
    }

    void keep_if_in_graph(const std::shared_ptr<const void>& used) {
        if (in_graph_) {
            const std::scoped_lock lock(streams_.mutex_);
            streams_.in_graphs_.insert(used);
        }
    }

    bool hand_over_kept() noexcept {
        try {
            Event work = record();
            const std::scoped_lock lock(streams_.mutex_);
            streams_.abandoned_.push_back({std::move(work), kept_});
            return true;
        } catch (const std::exception&) {
            return false;
        }
    }

    void forget() {
        std::erase_if(kept_, [](const Buffer& kept) { return kept.object().use_count() == 1; });
        is_busy_ = uses_host_memory_ = false;
    }

    Streams& streams_;
    Context& context_;
    RawStream raw_;
    bool is_own_;
    bool in_graph_ = false;
    bool is_busy_ = false;
    bool uses_host_memory_ = false;
    std::vector<Buffer> kept_;
};

Streams::~Streams() {
    if (!abandoned_.empty()) {
        const Context::Entered entered(*context_);
        driver().finish_context();
    }
}

std::unique_ptr<Stream> Streams::stream_on(RawStream callers) {
    {
        const std::scoped_lock lock(mutex_);
        std::erase_if(abandoned_, [](const Abandoned& each) { return !each.work->is_pending(); });
    }
    return std::make_unique<CudaStream>(*this, callers, false);
}

std::unique_ptr<Stream> Streams::own_stream() {
    const Context::Entered entered(*context_);
    return std::make_unique<CudaStream>(*this, context_->streams.take(new_stream), true);
}

} // namespace texeldb::detail::cuda
