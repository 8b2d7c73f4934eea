#include "api/resident.hpp"

#include "base/fail.hpp"
#include "column/encode.hpp"
#include "pack/pack_data.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// The queue may be out of order.
void bar_the_way(const Device& device) {
    enqueue("order its work", {}, clEnqueueBarrierWithWaitList, device.queue());
}

SharedBytes copy_from_device(const Device& device, const Buffer& buffer, std::size_t bytes) {
    bar_the_way(device);
    return download(device.queue(), buffer, bytes);
}

void check_buffers(const Device& device, const DeviceColumn& column, std::string_view what) {
    if (!belongs_to(device, column.values.get()) || !belongs_to(device, column.nulls.get())) {
        fail(ErrorKind::data,
             "{} belongs to another OpenCL context; open the database on that context's queue",
             what);
    }
    if (const std::size_t bytes = bytes_of(column.values.get());
        column.type.length == 0 || bytes / column.type.bytes() < column.size) {
        fail(ErrorKind::data, "{} has a buffer of {} bytes, too small for {} rows of {}", what,
             bytes, column.size, to_string(column.type));
    }
    if (const std::size_t bytes = bytes_of(column.nulls.get());
        column.nulls && bytes < column.size) {
        fail(ErrorKind::data, "{} has a null mask of {} bytes, too small for {} rows", what, bytes,
             column.size);
    }
}

bool have_same_codes(const Dictionary& one, const Dictionary& other) {
    return &one == &other ||
           (one.text() == other.text() && std::ranges::equal(one.ends(), other.ends()));
}

} // namespace

SharedBytes download(cl_command_queue queue, const Buffer& buffer, std::size_t bytes) {
    const std::shared_ptr<std::byte> memory = os::allocate(bytes);
    wait_for(read_buffer(queue, buffer.get(), bytes, memory.get()).get());
    return {memory, bytes};
}

std::size_t bytes_of(cl_mem buffer) {
    return buffer != nullptr ? query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) : 0;
}

bool belongs_to(const Device& device, cl_mem buffer) {
    return buffer == nullptr ||
           query<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT) == device.context();
}

bool is_pending(const Device& device, const Event& event) {
    return event &&
           query<cl_context>(clGetEventInfo, event.get(), CL_EVENT_CONTEXT) == device.context() &&
           status_of(event.get()) > CL_COMPLETE;
}

void add_wait(std::vector<cl_event>& waits, const DeviceColumn& column) {
    if (column.written) {
        waits.push_back(column.written.get());
    }
}

void check_resident(const Engine& engine, const DeviceColumn& column, std::string_view what) {
    check_buffers(engine.require_device("a resident array").device, column, what);
    if (column.type == Type::string && column.dictionary &&
        !have_same_codes(*column.dictionary, engine.pack().dictionary())) {
        fail(ErrorKind::data,
             "{} holds the codes of another pack; download it, and upload it to this database",
             what);
    }
}

ColumnView outline_of(const DeviceColumn& column) {
    static constexpr std::uint8_t some_mask = 0;
    return {column.type, nullptr, column.size, column.nulls ? &some_mask : nullptr};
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
    return {.type = column.type(),
            .size = column.size(),
            .values = copy(column.data(), column.size() * column.type().bytes()),
            .nulls = column.nulls() != nullptr ? copy(column.nulls(), column.size()) : Buffer(),
            .dictionary =
                column.type() == Type::string ? engine.pack().data()->dictionary : nullptr};
}

Column download_column(const Engine& engine, const DeviceColumn& column) {
    const Device& device = engine.require_device("a resident array").device;
    check_buffers(device, column, "the array");
    if (column.written) {
        wait_for(column.written.get());
    }
    const auto& dictionary =
        column.dictionary ? column.dictionary : engine.pack().data()->dictionary;
    const Column values(column.name, column.type,
                        copy_from_device(device, column.values, column.size * column.type.bytes()),
                        column.type == Type::string ? dictionary : nullptr);
    return column.nulls ? values.with_nulls(copy_from_device(device, column.nulls, column.size))
                        : values;
}

} // namespace texeldb::detail
