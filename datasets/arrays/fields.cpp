#include "arrays/fields.hpp"

#include "common/contents.hpp"
#include "common/names.hpp"
#include "text/decoder.hpp"

#include <cstdlib>
#include <cstring>
#include <limits>

namespace texeldb::datasets {
namespace {

using Bytes = std::vector<std::byte>;
using Coding = RecordField::Coding;

template <class T>
T load(const std::byte* at) {
    T value;
    std::memcpy(static_cast<void*>(&value), at, sizeof value);
    return value;
}

Bytes gather(std::span<const std::byte> records, std::size_t stride, std::size_t offset,
             std::size_t bytes) {
    Bytes values(records.size() / stride * bytes);
    for (std::size_t row = 0; row * bytes < values.size(); ++row) {
        std::memcpy(&values[row * bytes], &records[row * stride + offset], bytes);
    }
    return values;
}

void swap_bytes(Bytes& values, std::size_t unit) {
    for (std::byte* at = values.data(); at != values.data() + values.size(); at += unit) {
        std::reverse(at, at + unit);
    }
}

std::string decode_text(const std::byte* at, const RecordField& field, Transcoder& transcoder) {
    if (field.coding == Coding::pointer) {
        const char* text = load<const char*>(at);
        return transcoder.to_utf8(text != nullptr ? text : "");
    }
    const std::string_view bytes(reinterpret_cast<const char*>(at), field.bytes);
    if (field.coding == Coding::terminated) {
        return transcoder.to_utf8(bytes.substr(0, bytes.find('\0')));
    }
    const std::string_view padding("\0 ", field.coding == Coding::spaced ? 2 : 1);
    std::string text = transcoder.to_utf8(bytes);
    text.erase(text.find_last_not_of(padding) + 1);
    return text;
}

Column decode_strings(const Bytes& values, const RecordField& field, std::string_view encoding) {
    Transcoder transcoder(field.encoding.empty() ? encoding : field.encoding);
    auto dictionary = std::make_shared<Dictionary>();
    std::vector<std::uint32_t> codes(values.size() / field.bytes);
    std::size_t row = 0;
    try {
        for (; row < codes.size(); ++row) {
            codes[row] =
                dictionary->add(decode_text(&values[row * field.bytes], field, transcoder));
        }
    } catch (const Error& error) {
        fail(error.kind(), "{}element {}: {}",
             field.name.empty() ? "" : fmt::format("field '{}', ", field.name), row, error.what());
    }
    return {field.name, Type::string, SharedBytes::of(std::move(codes)), dictionary};
}

Column decode_times(const Bytes& values, const RecordField& field) {
    constexpr std::int64_t not_a_time = std::numeric_limits<std::int64_t>::min();
    const Type type = field.type.element;
    const std::int64_t factor = field.tick / tick_nanoseconds(type);
    const std::int64_t most = type == Type::date ? std::numeric_limits<std::int32_t>::max()
                                                 : std::numeric_limits<std::int64_t>::max();
    const auto ticks_at = [&](std::size_t row) { return load<std::int64_t>(&values[row * 8]); };
    std::vector<std::int64_t> times(values.size() / 8);
    for (std::size_t row = 0; row < times.size(); ++row) {
        const std::int64_t ticks = ticks_at(row) == not_a_time ? 0 : ticks_at(row);
        if (std::abs(ticks) > most / factor) {
            fail(ErrorKind::data, "'{}', row {}: the time is out of range", field.name, row);
        }
        times[row] = ticks * factor;
    }
    SharedBytes bytes = type == Type::date
                            ? SharedBytes::of(std::vector<std::int32_t>(times.begin(), times.end()))
                            : SharedBytes::of(std::move(times));
    return with_nulls_where({field.name, type, std::move(bytes)},
                            [&](std::size_t row) { return ticks_at(row) == not_a_time; });
}

/// The same values, not copied, in rows of another type.
Column retyped(const Column& values, ColumnType type) {
    const auto owner = std::make_shared<const Column>(values);
    const SharedBytes bytes{{owner, values.bytes().data()}, values.bytes().size()};
    return Column(values.name(), type, bytes, values.dictionary()).with_unit(values.unit());
}

Column decode(Bytes values, const RecordField& field, std::string_view encoding) {
    if (field.coding == Coding::datetime) {
        return decode_times(values, field);
    }
    if (field.coding != Coding::plain) {
        return decode_strings(values, field, encoding);
    }
    if (field.type == Type::boolean) {
        std::ranges::replace_if(
            values, [](std::byte b) { return b != std::byte{0}; }, std::byte{1});
    }
    return {field.name, field.type, SharedBytes::of(std::move(values))};
}

} // namespace

std::string describe_shape(const Shape& shape) {
    Names extents;
    for (const std::size_t extent : shape) {
        extents.push_back(std::to_string(extent));
    }
    return shape.empty() ? "one value" : join(extents, " x ");
}

std::size_t checked_count(const Shape& shape, std::size_t item_bytes) {
    // An extent of 0 must not hide the size of the others, which become axes or columns.
    double bytes = static_cast<double>(std::max<std::size_t>(item_bytes, 1));
    std::size_t count = 1;
    for (const std::size_t extent : shape) {
        bytes *= static_cast<double>(std::max<std::size_t>(extent, 1));
        count *= extent;
    }
    if (bytes > limits::device_bytes || (!shape.empty() && shape[0] > limits::rows)) {
        fail(ErrorKind::data, "an array of {} takes {}, beyond the limits of {} rows and {}",
             describe_shape(shape), detail::format_bytes(bytes), limits::rows,
             detail::format_bytes(limits::device_bytes));
    }
    return count;
}

std::vector<Column> decode_records(std::span<const std::byte> records, std::size_t record_bytes,
                                   const std::vector<RecordField>& fields,
                                   std::string_view encoding) {
    std::vector<Column> columns;
    for (const RecordField& field : fields) {
        Bytes values = field.bytes == record_bytes
                           ? Bytes(records.begin(), records.end())
                           : gather(records, record_bytes, field.offset, field.bytes);
        if (field.swapped) {
            swap_bytes(values, field.coding == Coding::datetime ? 8 : size_of(field.type.element));
        }
        columns.push_back(decode(std::move(values), field, encoding));
    }
    return columns;
}

std::vector<std::byte> to_c_order(std::span<const std::byte> items, const Shape& shape,
                                  std::size_t item_bytes) {
    Shape strides(shape.size(), item_bytes);
    for (std::size_t i = 1; i < shape.size(); ++i) {
        strides[i] = strides[i - 1] * shape[i - 1];
    }
    std::vector<std::byte> ordered(items.size());
    Shape index(shape.size());
    std::size_t from = 0;
    for (std::size_t to = 0; to < ordered.size(); to += item_bytes) {
        std::memcpy(&ordered[to], &items[from], item_bytes);
        for (std::size_t i = shape.size(); i-- > 0; index[i] = 0) {
            from += strides[i];
            if (++index[i] < shape[i]) {
                break;
            }
            from -= strides[i] * shape[i];
        }
    }
    return ordered;
}

std::vector<Column> fold_null_columns(const std::vector<Column>& columns) {
    std::vector<Column> kept = columns;
    for (const Column& mask : columns) {
        const auto masked = std::ranges::find_if(kept, [&](const Column& column) {
            return mask.type() == Type::boolean && column.name() + "_null" == mask.name() &&
                   column.size() == mask.size();
        });
        if (masked != kept.end()) {
            *masked = with_nulls_where(
                *masked, [&](std::size_t row) { return mask.bytes()[row] != std::byte{0}; });
            std::erase_if(kept, [&](const Column& column) { return column.name() == mask.name(); });
        }
    }
    return kept;
}

Column in_microseconds_if_whole(const Column& column) {
    if (column.type() != Type::timestamp_ns) {
        return column;
    }
    const std::span times = column.values<TimestampNs>();
    std::vector<Timestamp> coarse(times.size());
    for (std::size_t row = 0; row < times.size(); ++row) {
        if (!column.is_null(row) && times[row].nanoseconds % 1000 != 0) {
            return column;
        }
        coarse[row] = {times[row].nanoseconds / 1000};
    }
    return Column(column.name(), std::move(coarse))
        .with_nulls(std::vector(column.nulls().begin(), column.nulls().end()));
}

Column strided(const Column& values, std::size_t index, std::size_t stride) {
    const std::size_t bytes = values.type().bytes();
    return Column(values.name(), values.type(),
                  SharedBytes::of(gather(values.bytes(), stride * bytes, index * bytes, bytes)),
                  values.dictionary())
        .with_nulls(SharedBytes::of(gather(std::as_bytes(values.nulls()), stride, index, 1)))
        .with_unit(values.unit());
}

Column reinterpreted(const Column& values, Type type) {
    return retyped(values, type)
        .with_nulls(std::vector(values.nulls().begin(), values.nulls().end()));
}

Column flattened(const Column& vectors) {
    const std::size_t length = vectors.type().length;
    return with_nulls_where(retyped(vectors, vectors.type().element),
                            [&](std::size_t i) { return vectors.is_null(i / length); });
}

Column as_vectors(const Column& values, std::size_t length) {
    if (length == 0 || length > limits::vector_length) {
        fail(ErrorKind::data, "'{}' has {} values in a row, but a vector holds 1 to {}",
             values.name(), length, limits::vector_length);
    }
    const ColumnType type(values.type().element,
                          values.type().length * static_cast<std::uint32_t>(length));
    return with_nulls_where(retyped(values, type), [&](std::size_t row) {
        return !values.nulls().empty() && contains(values.nulls().subspan(row * length, length), 1);
    });
}

} // namespace texeldb::datasets
