#include "api/resident.hpp"

#include "base/fail.hpp"
#include "pack/pack_data.hpp"
#include "table/encode.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

std::size_t bytes_of(const Buffer& buffer) {
    return buffer ? query<std::size_t>(clGetMemObjectInfo, buffer.get(), CL_MEM_SIZE) : 0;
}

bool belongs_to(const Device& device, const Buffer& buffer) {
    return !buffer ||
           query<cl_context>(clGetMemObjectInfo, buffer.get(), CL_MEM_CONTEXT) == device.context();
}

/// The queue may be out of order.
void bar_the_way(const Device& device) {
    enqueue("order its work", {}, clEnqueueBarrierWithWaitList, device.queue());
}

SharedBytes copy_from_device(const Device& device, const Buffer& buffer, std::size_t bytes) {
    bar_the_way(device);
    return download(device.queue(), buffer, bytes);
}

} // namespace

SharedBytes download(cl_command_queue queue, const Buffer& buffer, std::size_t bytes) {
    const std::shared_ptr<std::byte> memory = os::allocate(bytes);
    wait_for(read_buffer(queue, buffer.get(), bytes, memory.get()).get());
    return {memory, bytes};
}

BufferChooser::BufferChooser(const Device& device, const DeviceBatch& batch) : device_(device) {
    for (const DeviceBatch::Input& input : batch.inputs) {
        in_use_.insert(in_use_.end(), {input.values, input.nulls});
    }
    in_use_.push_back(batch.offsets);
}

Buffer BufferChooser::choose(const Buffer& old, std::size_t bytes) {
    if (!belongs_to(device_, old)) {
        fail(ErrorKind::data, "a buffer of the result belongs to another OpenCL context");
    }
    const bool will_do =
        old && bytes_of(old) >= bytes && std::ranges::count(in_use_, old.get()) == 0;
    Buffer chosen = will_do ? old : device_.make_buffer(bytes);
    in_use_.push_back(chosen.get());
    return chosen;
}

bool is_pending(const Device& device, const Event& event) {
    return event &&
           query<cl_context>(clGetEventInfo, event.get(), CL_EVENT_CONTEXT) == device.context() &&
           query<cl_int>(clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS) >
               CL_COMPLETE;
}

void check_resident(const Device& device, const DeviceColumn& column, std::string_view what) {
    if (!belongs_to(device, column.values) || !belongs_to(device, column.nulls)) {
        fail(ErrorKind::data,
             "{} belongs to another OpenCL context; open the database on that context's queue",
             what);
    }
    if (column.type.length == 0 || bytes_of(column.values) / column.type.bytes() < column.size) {
        fail(ErrorKind::data, "{} has a buffer of {} bytes, too small for {} rows of {}", what,
             bytes_of(column.values), column.size, to_string(column.type));
    }
    if (column.nulls && bytes_of(column.nulls) < column.size) {
        fail(ErrorKind::data, "{} has a null mask of {} bytes, too small for {} rows", what,
             bytes_of(column.nulls), column.size);
    }
}

ColumnView outline_of(const DeviceColumn& column) {
    static constexpr std::uint8_t some_mask = 0;
    return {column.type, nullptr, column.size, column.nulls ? &some_mask : nullptr};
}

void prepare_result(const Device& device, const Plan& plan, bool last_is_rows, DeviceResult& result,
                    DeviceBatch& batch) {
    std::vector<DeviceColumn> columns = result.columns;
    columns.resize(plan.outputs.size() - (last_is_rows ? 1 : 0));
    if (last_is_rows) {
        columns.push_back(result.rows.value_or(DeviceColumn{}));
    }
    BufferChooser chooser(device, batch);
    std::vector<Buffer> masks(plan.masks.size());
    masks[0] = chooser.choose(result.missing.values, batch.count);
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const Output& output = plan.outputs[i];
        Buffer& mask = masks[output.mask];
        mask = mask ? mask : chooser.choose(columns[i].nulls, batch.count);
        columns[i] = {output.type, batch.count,
                      chooser.choose(columns[i].values, batch.count * output.type.bytes()), mask,
                      output.name};
        batch.outputs.push_back(columns[i].values.get());
    }
    std::ranges::transform(masks, std::back_inserter(batch.masks), &Buffer::get);

    result.missing = {Type::boolean, batch.count, masks[0], {}, "missing"};
    result.rows.reset();
    if (last_is_rows) {
        result.rows = columns.back();
        columns.pop_back();
    }
    result.columns = std::move(columns);
    result.note.clear();
}

void copy_to_device(const Device& device, cl_mem buffer, const void* from, std::size_t bytes) {
    bar_the_way(device);
    wait_for(write_buffer(device.queue(), buffer, 0, bytes, from).get());
}

DeviceColumn upload_column(const Engine& engine, const ColumnView& column) {
    const Device& device = engine.require_device("a resident array").device;
    if (needs_encoding(column, engine.pack().dictionary())) {
        return upload_column(engine, engine.pack().encode(column));
    }
    const auto copy = [&](const void* from, std::size_t bytes) {
        Buffer buffer = device.make_buffer(bytes);
        copy_to_device(device, buffer.get(), from, bytes);
        return buffer;
    };
    return {column.type(), column.size(),
            copy(column.data(), column.size() * column.type().bytes()),
            column.nulls() != nullptr ? copy(column.nulls(), column.size()) : Buffer()};
}

Column download_column(const Engine& engine, const DeviceColumn& column) {
    const Device& device = engine.require_device("a resident array").device;
    check_resident(device, column, "the array");
    const Column values(column.name, column.type,
                        copy_from_device(device, column.values, column.size * column.type.bytes()),
                        column.type == Type::string ? engine.pack().data()->dictionary : nullptr);
    return column.nulls ? values.with_nulls(copy_from_device(device, column.nulls, column.size))
                        : values;
}

} // namespace texeldb::detail
