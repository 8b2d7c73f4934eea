#include "run/executor.hpp"

#include "base/fail.hpp"
#include "base/os.hpp"
#include "codegen/bindings_layout.hpp"
#include "device/discover.hpp"
#include "pack/pack_data.hpp"
#include "run/strides.hpp"

#include <algorithm>

namespace texeldb::detail {

/// One job on its way. It works either in host memory, from which the staging ring can take chunks
/// through the device, or in the device's. Arrays on the other side cross first, and answers last.
class Executor::Run {
public:
    Run(const Executor& executor, Job job, Destination destination)
        : executor_(executor), job_(std::move(job)), routine_(job_.routine),
          plan_(job_.routine->plan), batch_(job_.batch),
          delivery_(destination, plan_, job_.arrays, executor.dictionary(), allocate_) {
        batch_.dictionary = executor.dictionary();
        for (const Array& array : job_.arrays) {
            if (array.resident != nullptr && array.resident->written) {
                job_.waits.push_back(array.resident->written);
            }
        }
        if (const DeviceResult* const result = delivery_.resident()) {
            const Device& device = *tables().device;
            if (result->done && device.owns(result->done) && result->done->is_pending()) {
                job_.waits.push_back(result->done); // Its buffers are still in use.
            }
        }
    }

    Finished run() {
        refuse_too_many_rows();
        if (!starts_resident() && (!job_.arrays.empty() || delivery_.resident() == nullptr)) {
            take_host_arrays();
        }
        job_.stays_on_host = job_.stays_on_host || is_quicker_on_host();
        // Where rows are made up and mostly dropped, filtering on the device spares the link.
        const bool shrinks = job_.arrays.empty() && (plan_.groups || plan_.masks_dropped_rows());
        const bool suits_device_memory =
            starts_resident() || delivery_.resident() != nullptr || shrinks;
        const bool is_done = suits_device_memory && runs_on_device() && try_in_device_memory();
        if (!is_done) {
            work_in_host_memory();
        }
        return {std::move(reports_->total()), delivery_.rows(), is_done ? "" : obstacle()};
    }

    void deliver(std::vector<SharedBytes> arrays, std::size_t rows) {
        delivery_.adopt(std::move(arrays), rows);
        close_on_host();
    }

private:
    const DeviceTables& tables() {
        if (tables_ == nullptr) {
            tables_ = &executor_.require_device(
                delivery_.resident() != nullptr ? "a resident result" : "a batch");
        }
        return *tables_;
    }

    /// Work that needs nothing of the application's stays off its queue, which may be held up.
    Stream& stream() {
        if (!stream_) {
            const Device& device = *tables().device;
            const bool is_apart = job_.arrays.empty() && delivery_.resident() == nullptr;
            stream_ = is_apart ? device.own_stream() : device.shared_stream(job_.cuda.stream);
            for (const Event& event : job_.waits) {
                stream_->wait_for(event);
            }
            for (const Buffer& buffer : job_.borrowed) {
                stream_->keep(buffer);
            }
        }
        return *stream_;
    }

    Buffer allocate(std::size_t bytes) {
        const Device& device = *tables().device;
        if (!job_.cuda.allocate) {
            return device.make_buffer(bytes);
        }
        Buffer buffer = job_.cuda.allocate(bytes);
        if (!buffer || !device.owns(buffer) || buffer->bytes() < bytes ||
            !is_aligned(buffer, texel_bytes)) {
            fail(ErrorKind::usage, "`allocate` did not give {} aligned bytes on the device", bytes);
        }
        return buffer;
    }

    [[nodiscard]] bool starts_resident() const {
        return !job_.arrays.empty() && job_.arrays[0].resident != nullptr;
    }
    [[nodiscard]] bool is_ragged() const { return plan_.bags && plan_.bags->offsets; }
    [[nodiscard]] std::string obstacle() const {
        return job_.stays_on_host ? "" : executor_.obstacle(plan_, batch_.longest_bag());
    }
    [[nodiscard]] bool runs_on_device() const {
        return executor_.tables() != nullptr && !job_.stays_on_host && obstacle().empty();
    }

    [[nodiscard]] bool is_quicker_on_host() {
        return executor_.tables() != nullptr && tables().router && !starts_resident() &&
               delivery_.resident() == nullptr && runs_on_device() &&
               tables().router->chooses_host(
                   *routine_, std::max(batch_.count, batch_.first_input(batch_.count)),
                   tables().layouts);
    }

    template <class Change>
    void refit(const Change& change) {
        Plan plan = routine_->plan;
        change(plan);
        routine_ = std::make_shared<Routine>(std::move(plan));
    }

    /// A range can have any number, and the size of its result must not wrap.
    void refuse_too_many_rows() const {
        constexpr std::uint64_t most_rows = std::uint64_t{1} << 40;
        if (!plan_.groups && batch_.count > most_rows) {
            fail(ErrorKind::data, "{} rows are too many for one result; stream them", batch_.count);
        }
    }

    /// Blocks until the arrays can be read on the host, and gives them to the batch.
    void take_host_arrays() {
        wait_for_all(std::exchange(job_.waits, {}));
        batch_.arrays.clear();
        batch_.arrays.reserve(job_.arrays.size());
        routine_ = job_.routine;
        for (const Array& array : job_.arrays) {
            batch_.arrays.push_back(array.resident == nullptr
                                        ? array.view
                                        : downloaded_.emplace_back(executor_.download(
                                              *array.resident, 0, array.view.size())));
        }
        if (is_ragged()) {
            batch_.offsets = checked_offsets(batch_.arrays.back(), batch_.arrays[0].size());
            batch_.arrays.pop_back();
            refit([](Plan& plan) {
                plan.reporting.checks = plan.bags->can_overflow ? BagSink::check_count : 0;
            });
        }
    }

    void upload_bindings() {
        if (plan_.statement && !batch_.bindings->on_device && BindingsLayout::is_read_by(plan_)) {
            const std::vector<std::uint64_t> words =
                BindingsLayout(*plan_.statement).words(*batch_.bindings);
            batch_.bindings->on_device =
                tables().device->make_constants(std::as_bytes(std::span(words)));
        }
    }

    void launch(DeviceBatch chunk, Stream& on) {
        chunk.bindings = batch_.bindings != nullptr ? batch_.bindings->on_device : Buffer();
        Workspace& workspace = job_.workspace != nullptr ? *job_.workspace : *tables().workspace;
        workspace.launch(tables(), *routine_, std::move(chunk), on, *reports_);
    }

    /// Once the chunks in hand have finished, the collector knows the first fault of them all.
    [[noreturn]] void throw_first_fault() {
        const Fault first = reports_->total().fault.value();
        if (plan_.bags && first.check == BagSink::overflow) {
            refuse_overflow(first.row);
        }
        throw Faulted(first);
    }

    void close_on_host() {
        const bool uploads = delivery_.resident() != nullptr;
        delivery_.close_on_host(uploads ? tables().device.get() : nullptr,
                                uploads ? &stream() : nullptr);
    }

    void work_in_host_memory() {
        if (batch_.arrays.empty()) {
            take_host_arrays();
        }
        batch_.written = delivery_.open_on_host(batch_.count, plan_.masks_dropped_rows());
        reports_.emplace(plan_);
        try {
            if (runs_on_device()) {
                upload_bindings();
                tables().ring->run(plan_, batch_, std::bind_front(&Run::launch, this));
            } else {
                routine_->program (*executor_.host_)(batch_, *reports_);
            }
        } catch (const Faulted&) {
            throw_first_fault();
        }
        close_on_host();
    }

    /// False if the kernel met bags that only the host can reduce, or can name the fault of.
    bool try_in_device_memory() {
        upload_bindings();
        reports_.emplace(plan_);
        DeviceBatch whole = device_batch();
        Stream& work = stream();
        try {
            if (plan_.masks_dropped_rows()) {
                launch_and_compact(whole);
            } else {
                whole.written = delivery_.open_on_device(*tables().device, batch_.count);
                launch_in_chunks(whole);
            }
        } catch (const Faulted& faulted) {
            if (plan_.bags && faulted.fault.check != BagSink::overflow) {
                return false;
            }
            throw_first_fault();
        }
        delivery_.close_on_device(work);
        return true;
    }

    Buffer dense(const DeviceColumn& column) {
        return closed_up(column, tables().launcher, stream(), allocate_);
    }

    DeviceBatch device_batch() {
        const Device& device = *tables().device;
        DeviceBatch whole{.position = batch_.position, .ids_per_answer = batch_.ids_per_answer};
        whole.inputs.reserve(plan_.inputs.size());
        const auto uploads = batch_.arrays.empty() ? nullptr : device.own_stream();
        for (const Array& array : std::span(job_.arrays).first(plan_.inputs.size())) {
            if (array.resident != nullptr) {
                const std::optional<std::size_t> step = row_step(*array.resident);
                if (step.value_or(1) != 1) {
                    refit([&](Plan& plan) { plan.inputs[whole.inputs.size()].step = *step; });
                }
                whole.inputs.push_back({step ? array.resident->values : dense(*array.resident),
                                        array.resident->nulls});
            } else {
                const DeviceColumn copy =
                    detail::upload(device, *uploads, array.view, batch_.dictionary);
                whole.inputs.push_back({copy.values, copy.nulls});
            }
        }
        if (is_ragged()) {
            const DeviceColumn* const offsets = job_.arrays.back().resident;
            if (offsets != nullptr) {
                refit([&](Plan& plan) { plan.bags->offsets = offsets->type.element; });
            }
            whole.offsets =
                offsets != nullptr
                    ? dense(*offsets)
                    : detail::upload(device, *uploads, std::as_bytes(std::span(batch_.offsets)));
            whole.ids = job_.arrays[0].view.size();
            whole.ids_per_answer = whole.ids / std::max<std::size_t>(batch_.count, 1);
        }
        return whole;
    }

    void launch_in_chunks(DeviceBatch& whole) {
        std::size_t step = ReportLayout::most_rows;
        if (batch_.progress) {
            const std::size_t tuned = tables().launcher.target().tuning.chunk_queries;
            const std::size_t inputs =
                tuned != 0 ? tuned : std::size_t{1} << (tables().device->is_gpu() ? 28 : 22);
            step =
                std::min(step, divide_up(inputs, std::max<std::size_t>(whole.ids_per_answer, 1)));
        }
        const Batch rows{.count = batch_.count, .progress = batch_.progress};
        ChunkDealer(rows, step).run(1, [&](Chunk chunk) {
            whole.begin = chunk.begin;
            whole.count = chunk.size();
            whole.is_whole_run = job_.is_whole_run && whole.count == batch_.count;
            launch(whole, stream());
            if (batch_.progress) {
                stream().finish();
            }
        });
    }

    void launch_and_compact(DeviceBatch& whole) {
        const Device& device = *tables().device;
        BufferPool& pool = job_.workspace->pool();
        const std::vector<std::size_t> widths = plan_.row_bytes();
        for (const std::size_t width : widths) {
            whole.written.push_back(pool.borrow(device, stream(), batch_.count * width));
        }
        launch_in_chunks(whole);

        const Compactor& compactor = tables().compactor();
        const Compactor::Kept kept =
            compactor.list(stream(), pool, whole.written[plan_.mask_array(0)], batch_.count);
        const std::vector<Buffer> closed_up = delivery_.open_on_device(device, kept.count);
        for (std::size_t i = 0; i < widths.size(); ++i) {
            if (closed_up[i]) {
                compactor.take(stream(), kept, widths[i], whole.written[i], closed_up[i]);
            }
        }
        stream().finish();
    }

    const Executor& executor_;
    Job job_;
    std::shared_ptr<const Routine> routine_; ///< The job's, fitted to how the arrays lie.
    const Plan& plan_;                       ///< The job's.
    Batch& batch_;
    Allocate allocate_ = std::bind_front(&Run::allocate, this);
    Delivery delivery_;
    const DeviceTables* tables_ = nullptr;
    std::vector<Column> downloaded_;
    std::optional<ReportCollector> reports_;
    std::unique_ptr<Stream> stream_;
};

Executor::Executor(Pack pack, std::unique_ptr<const DeviceTables> tables, std::string why_host)
    : pack_(std::move(pack)), host_(make_host_engine(pack_.tables())), tables_(std::move(tables)),
      why_host_(std::move(why_host)) {}

Executor::Executor(const Executor& old, Pack pack, std::size_t number,
                   std::unique_ptr<const DeviceTables> tables)
    : pack_(std::move(pack)), host_(old.host_->updated(pack_.tables(), number)),
      tables_(std::move(tables)), why_host_(old.why_host_) {}

Executor::Executor(Pack pack, std::unique_ptr<const Evaluator> host)
    : pack_(std::move(pack)), host_(std::move(host)) {}

Finished Executor::run(Job job, Destination destination) const {
    return Run(*this, std::move(job), destination).run();
}

void Executor::deliver(std::span<const Column> columns, std::vector<Array> read,
                       const CudaOptions& cuda, Destination destination) const {
    Plan plan{.statement = StatementParts{}};
    std::vector<SharedBytes> arrays(columns.size());
    const auto borrowed = [](auto bytes) {
        return SharedBytes{{std::shared_ptr<void>(), bytes.data()}, bytes.size()};
    };
    for (const Column& column : columns) {
        arrays[plan.outputs.size()] = borrowed(column.bytes());
        plan.outputs.push_back({column.name(), 0, column.type(),
                                column.nulls().empty() ? Output::no_mask : plan.masks.size()});
        if (!column.nulls().empty()) {
            plan.masks.push_back(plan.statement->kept + 1); // Any node but the filter.
            arrays.push_back(borrowed(column.nulls()));
        }
    }
    Job job{.routine = std::make_shared<Routine>(std::move(plan)),
            .arrays = std::move(read),
            .cuda = cuda};
    Run(*this, std::move(job), destination).deliver(std::move(arrays), columns[0].size());
}

std::string Executor::obstacle(const Plan& plan, std::size_t longest) const {
    if (!tables_) {
        return {};
    }
    const DeviceInfo& info = tables_->device->info();
    if (!info.fp64 && plan.needs_fp64()) {
        return fmt::format("ran on the host: it computes in float64, and {} has no fp64",
                           info.name);
    }
    if (needs_long_atomics(plan) && !tables_->device->has_long_atomics()) {
        return fmt::format(
            "ran on the host: it keeps a 64-bit min or max, and {} has no 64-bit atomics",
            info.name);
    }
    if (!tables_->device->has_standard_floats() && plan.rounds_floats()) {
        return fmt::format("ran on the host: {} does not round floats in the standard way",
                           info.name);
    }
    if (const std::size_t most = most_inputs(*tables_->device); plan.inputs.size() > most) {
        return fmt::format("ran on the host: it reads over {} input columns", most);
    }
    const std::size_t most = longest_bag(plan, tables_->launcher.target());
    return plan.bags && longest > most ? fmt::format("ran on the host: a bag has over {} ids", most)
                                       : "";
}

void Executor::check(const Array& array, std::string_view what) const {
    if (array.resident != nullptr) {
        check_buffers(*require_device("a resident array").device, *array.resident, what);
        check_codes(*dictionary(), *array.resident, what);
    }
}

DeviceColumn Executor::upload(const ColumnView& column) const {
    const Device& device = *require_device("a resident array").device;
    const std::unique_ptr<Stream> stream = device.shared_stream();
    stream->wait_for_queue();
    return detail::upload(device, *stream, column, dictionary());
}

Column Executor::download(const DeviceColumn& column, std::size_t begin, std::size_t end) const {
    const Device& device = *require_device("a resident array").device;
    check_buffers(device, column, "the array");
    if (column.written) {
        column.written->wait();
    }
    const std::unique_ptr<Stream> stream = device.shared_stream();
    stream->wait_for_queue();
    const auto copy = [&](const Buffer& from, std::size_t row_bytes) {
        const std::size_t bytes = (end - begin) * row_bytes;
        const std::shared_ptr<std::byte> memory = os::allocate(bytes);
        stream->read(from, begin * row_bytes, {memory.get(), bytes});
        stream->finish();
        return SharedBytes{memory, bytes};
    };
    const Buffer dense = closed_up(column, tables_->launcher, *stream,
                                   [&](std::size_t bytes) { return device.make_buffer(bytes); });
    const auto& strings = column.dictionary ? column.dictionary : dictionary();
    const Column values(column.name, column.type, copy(dense, column.type.bytes()),
                        column.type == Type::string ? strings : nullptr);
    return column.nulls ? values.with_nulls(copy(column.nulls, 1)) : values;
}

const std::shared_ptr<const Dictionary>& Executor::dictionary() const {
    return pack_.data()->dictionary;
}

const DeviceTables& Executor::require_device(std::string_view what) const {
    if (!tables_) {
        fail(ErrorKind::device,
             "{} needs an OpenCL device or a CUDA card, but this database is on the host: {}", what,
             why_host_);
    }
    check_not_forked();
    return *tables_;
}

} // namespace texeldb::detail
