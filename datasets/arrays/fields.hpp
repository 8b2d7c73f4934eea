#pragma once

#include "common/base.hpp"

namespace texeldb::datasets {

using Shape = std::vector<std::size_t>;

/// "15 x 201".
std::string describe_shape(const Shape& shape);
/// The product of the extents. Refuses an array beyond the limits, before anything is allocated.
std::size_t checked_count(const Shape& shape, std::size_t item_bytes);

/// Where and how one column lies in binary records.
struct RecordField {
    enum class Coding : std::uint8_t {
        plain,      ///< Values of `type`.
        padded,     ///< Text padded with zeros, which may also lie inside it.
        spaced,     ///< The same, padded with spaces too.
        terminated, ///< Text that ends at its first zero.
        pointer,    ///< A pointer to such text.
        datetime,   ///< NumPy's 64-bit count of `tick`s.
    };

    std::string name{};
    ColumnType type{};
    Coding coding = Coding::plain;
    std::size_t offset = 0;
    std::size_t bytes = 0;
    bool swapped = false;   ///< In the other byte order than the host's.
    std::int64_t tick = 1;  ///< In nanoseconds.
    std::string encoding{}; ///< Of text, if the file says.
};

/// A column for each field, from records of `record_bytes` each. `encoding` is for text
/// that has none of its own.
std::vector<Column> decode_records(std::span<const std::byte> records, std::size_t record_bytes,
                                   const std::vector<RecordField>& fields,
                                   std::string_view encoding);

/// Items with the first dimension varying fastest, reordered so that the last does.
std::vector<std::byte> to_c_order(std::span<const std::byte> items, const Shape& shape,
                                  std::size_t item_bytes);

/// Makes booleans named NAME_null the null mask of column NAME, as the result writers mean them.
std::vector<Column> fold_null_columns(const std::vector<Column>& columns);

/// A table has nanosecond timestamps only if some value needs them.
Column in_microseconds_if_whole(const Column& column);

/// Element `index` of every `stride`, as a column of its own.
Column strided(const Column& values, std::size_t index, std::size_t stride);
/// The same bytes as another type of the same size.
Column reinterpreted(const Column& values, Type type);
/// Each element of each vector as a row of its own.
Column flattened(const Column& vectors);
/// Every `length` elements as one vector.
Column as_vectors(const Column& values, std::size_t length);

} // namespace texeldb::datasets
