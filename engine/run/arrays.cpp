#include "run/arrays.hpp"

#include "base/fail.hpp"
#include "column/encode.hpp"

#include <algorithm>

namespace texeldb::detail {

Array::Array(const DeviceColumn& on_device) : resident(&on_device) {
    static constexpr std::uint8_t some_mask = 0;
    view = {on_device.type, nullptr, on_device.size, on_device.nulls ? &some_mask : nullptr};
}

void check_buffers(const Device& device, const DeviceColumn& column, std::string_view what) {
    if ((column.values && !device.owns(column.values)) ||
        (column.nulls && !device.owns(column.nulls))) {
        fail(ErrorKind::data,
             "{} belongs to another OpenCL context; open the database on that context's queue",
             what);
    }
    if (const std::size_t bytes = column.values ? column.values->bytes() : 0;
        column.type.length == 0 || bytes / column.type.bytes() < column.size) {
        fail(ErrorKind::data, "{} has a buffer of {} bytes, too small for {} rows of {}", what,
             bytes, column.size, to_string(column.type));
    }
    if (column.nulls && column.nulls->bytes() < column.size) {
        fail(ErrorKind::data, "{} has a null mask of {} bytes, too small for {} rows", what,
             column.nulls->bytes(), column.size);
    }
}

void check_codes(const Dictionary& dictionary, const DeviceColumn& column, std::string_view what) {
    const Dictionary* const its = column.type == Type::string ? column.dictionary.get() : nullptr;
    if (its != nullptr && its != &dictionary &&
        (its->text() != dictionary.text() || !std::ranges::equal(its->ends(), dictionary.ends()))) {
        fail(ErrorKind::data,
             "{} holds the codes of another pack, or of this one before an update gave it more "
             "strings; upload the strings to this database",
             what);
    }
}

Buffer upload(const Device& device, Stream& stream, std::span<const std::byte> bytes) {
    Buffer buffer = device.make_buffer(bytes.size());
    stream.write(buffer, 0, bytes);
    stream.finish();
    return buffer;
}

DeviceColumn upload(const Device& device, Stream& stream, const ColumnView& column,
                    const std::shared_ptr<const Dictionary>& dictionary) {
    if (needs_encoding(column, *dictionary)) {
        return upload(device, stream, encode_strings(column, dictionary), dictionary);
    }
    const auto copy = [&](const void* from, std::size_t row_bytes) {
        return upload(device, stream,
                      {static_cast<const std::byte*>(from), column.size() * row_bytes});
    };
    return {.type = column.type(),
            .size = column.size(),
            .values = copy(column.data(), column.type().bytes()),
            .nulls = column.nulls() != nullptr ? copy(column.nulls(), 1) : Buffer(),
            .dictionary = column.type() == Type::string ? dictionary : nullptr};
}

} // namespace texeldb::detail
