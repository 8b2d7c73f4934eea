#pragma once

#include "api/engine.hpp"

/// Arrays on the device, as callers hand them in and get them back.
namespace texeldb::detail {

/// Hands out the buffers of a result: the old one if it will do and has no other use in it.
class BufferChooser {
public:
    BufferChooser(const Device& device, const DeviceBatch& batch);

    Buffer choose(const Buffer& old, std::size_t bytes);

private:
    const Device& device_;
    std::vector<cl_mem> in_use_;
};

/// Whether it is an event of the device's context that has yet to complete.
bool is_pending(const Device& device, const Event& event);

/// Refuses a column whose buffers are missing, too small, or of another context.
void check_resident(const Device& device, const DeviceColumn& column, std::string_view what);

/// A view with the column's type, length and nullability, and no values to be read.
ColumnView outline_of(const DeviceColumn& column);

/// Gives `result` buffers for a plan's outputs, keeping those that will do, and lists them.
void prepare_result(const Device& device, const Plan& plan, bool last_is_rows, DeviceResult& result,
                    DeviceBatch& batch);

/// Blocks. On a queue that is out of order, whatever writes the buffer must have ended.
SharedBytes download(cl_command_queue queue, const Buffer& buffer, std::size_t bytes);

/// These block, and come after everything already on the database's queue.
DeviceColumn upload_column(const Engine& engine, const ColumnView& column);
Column download_column(const Engine& engine, const DeviceColumn& column);
void copy_to_device(const Device& device, cl_mem buffer, const void* from, std::size_t bytes);

} // namespace texeldb::detail
