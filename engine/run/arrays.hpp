#pragma once

#include "device/device.hpp"

#include <texeldb/batch.hpp>

/// A call's arrays, on either side of the bus, and their way across it.
namespace texeldb::detail {

/// Someone else's array, on the host or on the device.
struct Array {
    Array(const ColumnView& on_host) : view(on_host) {}
    Array(const DeviceColumn& on_device);

    ColumnView view; ///< Of a resident one, only the type, the length and whether it has a mask.
    const DeviceColumn* resident = nullptr;
};

template <class Each>
std::vector<Array> arrays_of(const BasicQueries<Each>& queries) {
    return {queries.columns.begin(), queries.columns.end()};
}

/// Makes a buffer of that many bytes for one call.
using Allocate = decltype(CudaOptions::allocate);

/// Whether kernels can read and write rows of that size where the buffer starts.
bool is_aligned(const Buffer& buffer, std::size_t row_bytes);
/// Refuses a column whose buffers are missing, too small or of another device.
void check_buffers(const Device& device, const DeviceColumn& column, std::string_view what);
/// Refuses one whose strings are codes of another pack.
void check_codes(const Dictionary& dictionary, const DeviceColumn& column, std::string_view what);

/// These block. Strings become the codes of `dictionary`.
Buffer upload(const Device& device, Stream& stream, std::span<const std::byte> bytes);
DeviceColumn upload(const Device& device, Stream& stream, const ColumnView& column,
                    const std::shared_ptr<const Dictionary>& dictionary);

} // namespace texeldb::detail
