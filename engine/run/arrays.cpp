#include "run/arrays.hpp"

#include "base/fail.hpp"
#include "column/encode.hpp"
#include "run/strides.hpp"

#include <algorithm>
#include <numeric>

namespace texeldb::detail {

Array::Array(const DeviceColumn& on_device) : resident(&on_device) {
    static constexpr std::uint8_t some_mask = 0;
    view = {on_device.type, nullptr, on_device.size, on_device.nulls ? &some_mask : nullptr};
}

bool is_aligned(const Buffer& buffer, std::size_t row_bytes) {
    return buffer->extent().begin % std::gcd(row_bytes, texel_bytes) == 0;
}

void check_buffers(const Device& device, const DeviceColumn& column, std::string_view what) {
    for (const Buffer* const buffer : {&column.values, &column.nulls}) {
        if (*buffer && !device.owns(*buffer)) {
            fail(ErrorKind::data, "{} {}", what, device.why_foreign(*buffer));
        }
    }
    if (column.values && !is_aligned(column.values, size_of(column.type.element))) {
        fail(ErrorKind::data, "{} is not aligned to the size of its elements", what);
    }
    if (const std::size_t bytes = column.values ? column.values->bytes() : 0;
        column.type.length == 0 ||
        bytes / size_of(column.type.element) < elements_spanned(column, what)) {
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
