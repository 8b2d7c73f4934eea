#include "run/executor.hpp"

#include "base/fail.hpp"
#include "base/os.hpp"
#include "codegen/bindings_layout.hpp"
#include "column/splice.hpp"
#include "device/discover.hpp"
#include "pack/pack_data.hpp"
#include "run/host_result.hpp"
#include "run/resident_result.hpp"

#include <algorithm>
#include <deque>

namespace texeldb::detail {

/// One job on its way. It works either in host memory, from which the staging ring can take chunks
/// through the device, or in the device's. Arrays on the other side cross first, and answers last.
class Executor::Run {
public:
    Run(const Executor& executor, Job job, Destination destination)
        : executor_(executor), job_(std::move(job)), plan_(job_.plan), batch_(job_.batch),
          destination_(destination) {
        batch_.dictionary = executor.dictionary();
        for (const Array& array : job_.arrays) {
            if (array.resident != nullptr) {
                job_.waits.push_back(array.resident->written);
            }
        }
        if (const DeviceResult* const result = resident_result()) {
            // Its buffers may still be in use.
            const Device& device = *tables().device;
            if (result->done && device.owns(result->done) && result->done->is_pending()) {
                job_.waits.push_back(result->done);
            }
        }
    }

    Finished run() {
        const bool starts_resident = !job_.arrays.empty() && job_.arrays[0].resident != nullptr;
        if (!starts_resident) {
            read_offsets();
        }
        // Where rows are made up and mostly dropped, filtering on the device spares the link.
        const bool shrinks = job_.arrays.empty() && (plan_.groups || plan_.masks_dropped_rows());
        if (!(starts_resident || shrinks || resident_result() != nullptr) || !fits_device() ||
            !try_in_device_memory()) {
            work_in_host_memory();
        }
        return {std::move(reports_->total()), rows_, note_};
    }

    /// From host memory, whose first mask may be of rows that are no longer there.
    void deliver(std::span<const SharedBytes> arrays, std::size_t rows) {
        rows_ = rows;
        if (Result* const* const result = std::get_if<Result*>(&destination_)) {
            **result = result_of(plan_, arrays, batch_.dictionary);
        } else if (resident_result() == nullptr) {
            fill_host_memory(rows, true, [&](std::span<std::byte* const> places) {
                for (std::size_t i = 0; i < places.size(); ++i) {
                    if (places[i] != nullptr && arrays[i].size != 0) {
                        std::memcpy(places[i], arrays[i].data.get(), arrays[i].size);
                    }
                }
            });
        } else {
            fill_device_memory(rows, [&](std::span<const Buffer> buffers) {
                for (std::size_t i = 0; i < buffers.size(); ++i) {
                    if (buffers[i]) {
                        stream().write(
                            buffers[i], 0,
                            {static_cast<const std::byte*>(arrays[i].data.get()), arrays[i].size});
                        stream().finish();
                    }
                }
            });
        }
    }

private:
    using HostFill = std::function<void(std::span<std::byte* const> places)>;
    using DeviceFill = std::function<void(std::span<const Buffer> buffers)>;

    const DeviceTables& tables() {
        if (tables_ == nullptr) {
            tables_ = &executor_.require_device(resident_result() != nullptr ? "a resident result"
                                                                             : "a batch");
        }
        return *tables_;
    }
    [[nodiscard]] DeviceResult* resident_result() const {
        DeviceResult* const* const result = std::get_if<DeviceResult*>(&destination_);
        return result != nullptr ? *result : nullptr;
    }
    [[nodiscard]] bool is_ragged() const { return plan_.bags && plan_.bags->offsets; }

    /// Work that needs nothing of the application's stays off its queue, which may be held up.
    Stream& stream() {
        if (!stream_) {
            const Device& device = *tables().device;
            const bool is_apart = job_.arrays.empty() && resident_result() == nullptr;
            stream_ = is_apart ? device.own_stream() : device.shared_stream();
            for (const Event& event : job_.waits) {
                stream_->wait_for(event);
            }
        }
        return *stream_;
    }

    bool fits_device() {
        note_ = job_.stays_on_host ? "" : executor_.obstacle(plan_, batch_.longest_bag());
        return executor_.tables() != nullptr && !job_.stays_on_host && note_.empty();
    }

    /// Waits for the arrays, which must be on the host, and takes the offsets off their end.
    void read_offsets() {
        wait_for_all(job_.waits);
        if (is_ragged()) {
            batch_.offsets = checked_offsets(job_.arrays.back().view, job_.arrays[0].view.size());
            plan_.bags->offsets = Type::uint64;
        }
    }

    void launch(DeviceBatch chunk, Stream& on) {
        chunk.bindings = batch_.bindings != nullptr ? batch_.bindings->on_device : Buffer();
        (job_.workspace != nullptr ? *job_.workspace : tables().workspace)
            .launch(tables().launcher, plan_, std::move(chunk), on, *reports_);
    }

    /// Once the chunks in hand have finished, the collector knows the first fault of them all.
    void collect_reports(bool on_device, const std::function<void()>& work) {
        if (on_device && plan_.statement && !batch_.bindings->on_device &&
            BindingsLayout::is_read_by(plan_)) {
            const std::vector<std::uint64_t> words =
                BindingsLayout(*plan_.statement).words(*batch_.bindings);
            batch_.bindings->on_device =
                tables().device->make_constants(std::as_bytes(std::span(words)));
        }
        reports_.emplace(plan_);
        try {
            work();
        } catch (const Faulted&) {
            const Fault first = *reports_->total().fault;
            if (plan_.bags && first.check == BagSink::overflow) {
                refuse_overflow(first.row);
            }
            throw Faulted(first);
        }
    }

    void work_in_host_memory() {
        if (!job_.arrays.empty() && job_.arrays[0].resident != nullptr) {
            wait_for_all(job_.waits);
            for (Array& array : job_.arrays) {
                array = ColumnView(downloaded_.emplace_back(
                    executor_.download(*array.resident, 0, array.view.size())));
            }
            read_offsets();
        }
        for (const Array& array : std::span(job_.arrays).first(plan_.inputs.size())) {
            batch_.arrays.push_back(array.view);
        }
        const bool on_device = fits_device();
        fill_host_memory(
            batch_.count, !plan_.masks_dropped_rows(), [&](std::span<std::byte* const> places) {
                batch_.written.assign(places.begin(), places.end());
                collect_reports(on_device, [&] {
                    if (on_device) {
                        tables().ring.run(plan_, batch_, std::bind_front(&Run::launch, this));
                    } else {
                        executor_.host_.run(plan_, batch_, *reports_);
                    }
                });
            });
    }

    /// Has `fill` write the caller's memory if it can, and otherwise new memory, which is
    /// delivered.
    void fill_host_memory(std::size_t rows, bool all_are_kept, const HostFill& fill) {
        const ResultView* const* const view = std::get_if<const ResultView*>(&destination_);
        if (view != nullptr && all_are_kept) {
            const std::vector<std::byte*> places = places_in(**view, plan_, rows, read_);
            fill(places);
            fill_other_masks(**view, plan_, rows, places);
            rows_ = rows;
            return;
        }
        const std::vector<std::size_t> widths = plan_.row_bytes();
        std::vector<SharedBytes> arrays;
        std::vector<std::byte*> places;
        for (const std::size_t width : widths) {
            const std::shared_ptr<std::byte> memory = os::allocate(rows * width);
            arrays.push_back({memory, rows * width});
            places.push_back(memory.get());
        }
        fill(places);
        if (!all_are_kept) {
            const SharedBytes dropped = std::exchange(arrays[plan_.mask_array(0)], {});
            const KeptRows kept({static_cast<const std::uint8_t*>(dropped.data.get()), rows});
            for (std::size_t i = 0; i < arrays.size(); ++i) {
                arrays[i] =
                    i != plan_.mask_array(0) ? kept.of(arrays[i], widths[i]) : SharedBytes{};
            }
            rows = kept.size();
        }
        deliver(arrays, rows);
    }

    /// False if the kernel met bags that only the host can reduce, or can name the fault of.
    bool try_in_device_memory() {
        try {
            work_in_device_memory();
            return true;
        } catch (const Faulted&) {
            if (!plan_.bags) {
                throw;
            }
            return false;
        }
    }

    void work_in_device_memory() {
        DeviceBatch whole = device_batch();
        const auto launch_all = [&](std::span<const Buffer> buffers) {
            whole.written.assign(buffers.begin(), buffers.end());
            collect_reports(true, [&] { launch_in_chunks(whole); });
        };
        if (!plan_.masks_dropped_rows()) {
            fill_device_memory(batch_.count, launch_all);
            return;
        }
        launch_all(scratch_buffers(batch_.count));
        const Compactor& compactor =
            tables().compactor.get([&] { return Compactor(*tables().device, tables().launcher); });
        const Compactor::Kept kept = compactor.list(
            stream(), job_.workspace->pool(), whole.written[plan_.mask_array(0)], batch_.count);
        fill_device_memory(kept.count, [&](std::span<const Buffer> buffers) {
            const std::vector<std::size_t> widths = plan_.row_bytes();
            for (std::size_t i = 0; i < widths.size(); ++i) {
                if (i != plan_.mask_array(0)) {
                    compactor.take(stream(), kept, widths[i], whole.written[i], buffers[i]);
                }
            }
            stream().finish();
        });
    }

    DeviceBatch device_batch() {
        const Device& device = *tables().device;
        DeviceBatch whole{.position = batch_.position, .ids_per_answer = batch_.ids_per_answer};
        for (const Array& array : std::span(job_.arrays).first(plan_.inputs.size())) {
            const DeviceColumn column =
                array.resident != nullptr
                    ? DeviceColumn{.values = array.resident->values, .nulls = array.resident->nulls}
                    : detail::upload(device, stream(), array.view, batch_.dictionary);
            whole.inputs.push_back({column.values, column.nulls});
        }
        if (is_ragged()) {
            const DeviceColumn* const offsets = job_.arrays.back().resident;
            plan_.bags->offsets = offsets != nullptr ? offsets->type.element : Type::uint64;
            whole.offsets =
                offsets != nullptr
                    ? offsets->values
                    : detail::upload(device, stream(), std::as_bytes(std::span(batch_.offsets)));
            whole.ids = job_.arrays[0].view.size();
            whole.ids_per_answer = whole.ids / std::max<std::size_t>(batch_.count, 1);
        }
        return whole;
    }

    void launch_in_chunks(DeviceBatch& whole) {
        const std::size_t tuned = tables().launcher.target().tuning.chunk_queries;
        const std::size_t between_reports =
            tuned != 0 ? tuned : std::size_t{1} << (tables().device->is_gpu() ? 28 : 22);
        const std::size_t step =
            batch_.progress
                ? divide_up(between_reports, std::max<std::size_t>(whole.ids_per_answer, 1))
                : ReportLayout::most_rows;
        const Batch rows{.count = batch_.count, .progress = batch_.progress};
        ChunkDealer(rows, std::min(step, ReportLayout::most_rows)).run(1, [&](Chunk chunk) {
            whole.begin = chunk.begin;
            whole.count = chunk.size();
            launch(whole, stream());
            if (batch_.progress) {
                stream().finish();
            }
        });
    }

    /// Only a statement keeps them for its next run, so that a database does not grow.
    std::vector<Buffer> scratch_buffers(std::size_t rows) {
        const Device& device = *tables().device;
        std::vector<Buffer> buffers;
        for (const std::size_t width : plan_.row_bytes()) {
            buffers.push_back(job_.workspace != nullptr
                                  ? job_.workspace->pool().borrow(device, stream(), rows * width)
                                  : device.make_buffer(rows * width));
        }
        return buffers;
    }

    /// Has `fill` write the result's buffers if it is resident, and otherwise others, which are
    /// read.
    void fill_device_memory(std::size_t rows, const DeviceFill& fill) {
        if (DeviceResult* const result = resident_result()) {
            Stream& waiting = stream();
            const ResidentResult resident(*result, *tables().device, plan_, rows, read_,
                                          batch_.dictionary);
            fill(resident.buffers());
            resident.finish(waiting);
            rows_ = rows;
            return;
        }
        fill_host_memory(rows, true, [&](std::span<std::byte* const> places) {
            const std::vector<std::size_t> widths = plan_.row_bytes();
            const std::vector<Buffer> buffers = scratch_buffers(rows);
            fill(buffers);
            stream().finish();
            for (std::size_t i = 0; i < places.size(); ++i) {
                if (i != plan_.mask_array(0) || !plan_.masks_dropped_rows()) {
                    read_now(stream(), buffers[i], 0, {places[i], rows * widths[i]});
                }
            }
        });
    }

    const Executor& executor_;
    Job job_;
    Plan& plan_;
    Batch& batch_;
    Destination destination_;
    const DeviceTables* tables_ = nullptr;
    std::vector<Array> read_ = job_.arrays; ///< As they were given.
    std::deque<Column> downloaded_;
    std::optional<ReportCollector> reports_;
    std::unique_ptr<Stream> stream_;
    std::size_t rows_ = 0;
    std::string note_;
};

Executor::Executor(Pack pack, std::unique_ptr<const DeviceTables> tables, std::string why_host)
    : pack_(std::move(pack)), host_(pack_.tables()), tables_(std::move(tables)),
      why_host_(std::move(why_host)) {}

Finished Executor::run(Job job, Destination destination) const {
    return Run(*this, std::move(job), destination).run();
}

void Executor::deliver(std::span<const Column> columns, std::vector<Array> read,
                       Destination destination) const {
    Job job{.plan = {.statement = StatementParts{}}, .arrays = std::move(read)};
    std::vector<SharedBytes> arrays(columns.size());
    const auto borrowed = [](auto bytes) {
        return SharedBytes{{std::shared_ptr<void>(), bytes.data()}, bytes.size()};
    };
    for (const Column& column : columns) {
        arrays[job.plan.outputs.size()] = borrowed(column.bytes());
        job.plan.outputs.push_back(
            {column.name(), 0, column.type(),
             column.nulls().empty() ? Output::no_mask : job.plan.masks.size()});
        if (!column.nulls().empty()) {
            job.plan.masks.push_back(1);
            arrays.push_back(borrowed(column.nulls()));
        }
    }
    Run(*this, std::move(job), destination).deliver(arrays, columns[0].size());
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
    if (needs_long_atomics(plan) && !require_device("a statement").device->has_long_atomics()) {
        return fmt::format(
            "ran on the host: it keeps a 64-bit min or max, and {} has no 64-bit atomics",
            info.name);
    }
    if (plan.inputs.size() > most_inputs) {
        return fmt::format("ran on the host: it reads over {} input columns", most_inputs);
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
    const std::unique_ptr<Stream> stream = device.shared_stream();
    stream->wait_for_queue();
    return detail::download(*stream, column, dictionary(), begin, end);
}

const std::shared_ptr<const Dictionary>& Executor::dictionary() const {
    return pack_.data()->dictionary;
}

const DeviceTables& Executor::require_device(std::string_view what) const {
    if (!tables_) {
        fail(ErrorKind::device, "{} needs an OpenCL device, but this database is on the host: {}",
             what, why_host_);
    }
    check_not_forked();
    return *tables_;
}

} // namespace texeldb::detail
