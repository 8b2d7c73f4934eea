#pragma once

#include "api/engine.hpp"

/// Arrays on the device, as callers hand them in and get them back.
namespace texeldb::detail {

/// Both take null too.
std::size_t bytes_of(cl_mem buffer);
bool belongs_to(const Device& device, cl_mem buffer);

/// Whether it is an event of the device's context that has yet to complete.
bool is_pending(const Device& device, const Event& event);

/// Adds the event that writes the column, if it has one.
void add_wait(std::vector<cl_event>& waits, const DeviceColumn& column);

/// Refuses a column whose buffers are missing, too small or of another context, or whose codes are
/// another pack's.
void check_resident(const Engine& engine, const DeviceColumn& column, std::string_view what);

/// A view with the column's type, length and nullability, and no values to be read.
ColumnView outline_of(const DeviceColumn& column);
inline ColumnView outline_of(const ColumnView& array) { return array; }

/// Blocks. On a queue that is out of order, whatever writes the buffer must have ended.
SharedBytes download(cl_command_queue queue, const Buffer& buffer, std::size_t bytes);

/// These block, and come after everything already on the database's queue.
DeviceColumn upload_column(const Engine& engine, const ColumnView& column);
Column download_column(const Engine& engine, const DeviceColumn& column);
void copy_to_device(const Device& device, cl_mem buffer, const void* from, std::size_t bytes);

} // namespace texeldb::detail
