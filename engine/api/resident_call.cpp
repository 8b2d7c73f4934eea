#include "api/resident_call.hpp"

#include "api/host_call.hpp"
#include "api/resident.hpp"
#include "api/result_buffers.hpp"
#include "base/fail.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// One call on resident arrays. What the device cannot do alone goes by way of the host, which
/// gives the same answers and the same errors.
class ResidentCall {
public:
    ResidentCall(const Engine& engine, std::vector<DeviceColumn> arrays, const DeviceResult& result,
                 std::vector<cl_event> waits)
        : engine_(engine), loaded_(engine.require_device("a resident array")),
          arrays_(std::move(arrays)), last_use_(result.done), waits_(std::move(waits)) {
        for (const DeviceColumn& array : arrays_) {
            check_resident(engine, array, fmt::format("query column {}", outlines.size() + 1));
            add_wait(waits_, array);
            outlines.push_back(outline_of(array));
            batch.inputs.push_back({array.values.get(), array.nulls.get()});
        }
        batch.input_count = batch.count = arrays_.empty() ? 0 : arrays_[0].size;
        if (is_pending(device(), last_use_)) {
            waits_.push_back(last_use_.get());
        }
    }

    [[nodiscard]] const Device& device() const { return loaded_.device; }

    void prepare(const Plan& plan, bool last_is_rows, DeviceResult& result) {
        buffers_.emplace(engine_, batch, plan, last_is_rows, result);
        batch.outputs = buffers_->outputs();
        batch.masks = buffers_->masks();
        result.note.clear();
    }

    [[nodiscard]] bool fits_device(const Request& request, std::size_t longest_bag) const {
        return request.adapter.is_direct() && engine_.needs_host(request.plan, longest_bag).empty();
    }

    /// False if the kernel met a fault.
    bool enqueue(const Plan& plan, DeviceResult& result) {
        BagFaults faults = no_faults;
        const Buffer fault_buffer =
            can_fault(plan) ? device().make_buffer(sizeof faults) : Buffer();
        if (fault_buffer) {
            batch.faults = fault_buffer.get();
            copy_to_device(device(), batch.faults, faults.data(), sizeof faults);
        }
        finish(result, loaded_.launcher->enqueue(plan, batch, device().queue(), waits_));
        if (fault_buffer) {
            result.wait();
            wait_for(
                read_buffer(device().queue(), batch.faults, sizeof faults, faults.data()).get());
        }
        return faults == no_faults;
    }

    [[nodiscard]] std::vector<Column> download() const {
        wait_for_all(waits_);
        std::vector<Column> columns(arrays_.size());
        std::ranges::transform(arrays_, columns.begin(), [&](const DeviceColumn& array) {
            return download_column(engine_, array);
        });
        return columns;
    }

    void answer_through_host(const Plan& plan, HostCall call, DeviceResult& result) const {
        std::vector<SharedBytes> memory;
        std::vector<std::byte*> outputs;
        std::vector<std::uint8_t*> masks;
        memory.reserve(plan.outputs.size() + plan.masks.size());
        for (const Output& output : plan.outputs) {
            memory.push_back(allocate_listed(batch.count * output.type.bytes(), outputs));
        }
        while (masks.size() < plan.masks.size()) {
            memory.push_back(allocate_listed(batch.count, masks));
        }
        const std::string note = call.into(outputs, masks);
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            copy_to_device(device(), batch.outputs[i], outputs[i],
                           batch.count * plan.outputs[i].type.bytes());
        }
        for (std::size_t i = 0; i < masks.size(); ++i) {
            copy_to_device(device(), batch.masks[i], masks[i], batch.count);
        }
        finish(result, mark(device().queue()));
        result.note = note.empty()
                          ? "the queries were converted on the host; give them in the table's own "
                            "types to keep them on the device"
                          : note;
    }

    std::vector<ColumnView> outlines;
    DeviceBatch batch;

private:
    void finish(DeviceResult& result, Event written) const {
        buffers_->finish(result, device().queue(), std::move(written));
    }

    const Engine& engine_;
    const Loaded& loaded_;
    std::vector<DeviceColumn> arrays_;
    Event last_use_; ///< Of the result's buffers.
    std::vector<cl_event> waits_;
    std::optional<ResultBuffers> buffers_;
};

} // namespace

void lookup_resident(const Engine& engine, std::size_t table, DeviceResult& result,
                     const DeviceQueries& queries, const LookupOptions& options) {
    ResidentCall call(engine, queries.columns, result, options.wait_for);
    const Request request = request_lookup(subject_of(engine, table), call.outlines, options);
    call.prepare(request.plan, options.row_numbers, result);
    if (call.fits_device(request, 0)) {
        call.enqueue(request.plan, result);
        if (!options.strict ||
            Result{.missing = download_column(engine, result.missing)}.miss_count() == 0) {
            return;
        }
    }
    const std::vector<Column> columns = call.download();
    call.answer_through_host(request.plan, HostCall(engine, table, columns, options), result);
}

void reduce_resident(const Engine& engine, std::size_t table, DeviceResult& result,
                     const DeviceBags& bags, const BagOptions& options) {
    std::vector<DeviceColumn> arrays = bags.ids.columns;
    if (bags.weights) {
        arrays.push_back(*bags.weights);
    }
    std::vector<cl_event> waits = options.wait_for;
    if (bags.offsets) {
        add_wait(waits, *bags.offsets);
    }
    ResidentCall call(engine, arrays, result, std::move(waits));
    if (bags.offsets) {
        check_resident(engine, *bags.offsets, "the array of offsets");
        check_offset_type(bags.offsets->type, bags.offsets->size, bool(bags.offsets->nulls));
        call.batch.offsets = bags.offsets->values.get();
    }
    const Request request =
        request_bags(subject_of(engine, table), call.outlines,
                     bags.offsets ? std::optional(bags.offsets->type.element) : std::nullopt,
                     bags.weights.has_value(), options);
    call.batch.count = count_bags(call.batch.input_count, bags.length,
                                  bags.offsets ? std::optional(bags.offsets->size) : std::nullopt);
    if (options.strict) {
        DeviceResult unused;
        at_place("among the bags' ids", [&] {
            lookup_resident(engine, table, unused, bags.ids,
                            {.values = false,
                             .by_row = options.by_row,
                             .strict = true,
                             .wait_for = options.wait_for});
        });
    }
    call.prepare(request.plan, false, result);
    if (call.fits_device(request, bags.length) && call.enqueue(request.plan, result)) {
        return;
    }
    const std::vector<Column> columns = call.download();
    const Column offsets = bags.offsets ? download_column(engine, *bags.offsets) : Column();
    const Bags on_host{
        .ids = std::vector<ColumnView>(columns.begin(),
                                       columns.begin() + std::ssize(bags.ids.columns)),
        .length = bags.length,
        .offsets = bags.offsets ? std::optional<ColumnView>(offsets) : std::nullopt,
        .weights = bags.weights ? std::optional<ColumnView>(columns.back()) : std::nullopt};
    call.answer_through_host(request.plan, HostCall(engine, table, on_host, options), result);
}

} // namespace texeldb::detail
