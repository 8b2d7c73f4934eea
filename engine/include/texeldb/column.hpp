#pragma once

#include <texeldb/dictionary.hpp>
#include <texeldb/types.hpp>

#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace texeldb {

class Column;

template <class R>
concept ScalarArray = std::ranges::contiguous_range<R> && Scalar<std::ranges::range_value_t<R>>;

template <class R>
concept StringArray = std::ranges::contiguous_range<R> &&
                      std::is_convertible_v<const std::ranges::range_value_t<R>&, std::string_view>;

/// Someone else's array in host memory, which must outlive the view. Cheap to copy.
class TEXELDB_API ColumnView {
public:
    ColumnView() = default;
    ColumnView(const Column& column);
    /// `nulls`, if given, has a byte for each row, not 0 where the row is null.
    ColumnView(ColumnType type, const void* values, std::size_t rows,
               const std::uint8_t* nulls = nullptr, const Dictionary* dictionary = nullptr)
        : type_(type), values_(values), size_(rows), nulls_(nulls), dictionary_(dictionary) {}

    template <ScalarArray R>
    ColumnView(const R& values)
        : ColumnView(type_of<std::ranges::range_value_t<R>>(), std::ranges::data(values),
                     std::ranges::size(values)) {}

    /// Strings as they are, not yet codes.
    template <StringArray R>
    ColumnView(const R& strings)
        : type_(Type::string), values_(std::ranges::data(strings)),
          size_(std::ranges::size(strings)),
          read_text_([](const void* array, std::size_t row) -> std::string_view {
              return static_cast<const std::ranges::range_value_t<R>*>(array)[row];
          }),
          text_bytes_(sizeof(std::ranges::range_value_t<R>)) {}

    /// Rows `begin` up to `end`.
    [[nodiscard]] ColumnView slice(std::size_t begin, std::size_t end) const;
    [[nodiscard]] ColumnView with_nulls(std::span<const std::uint8_t> nulls) const;

    [[nodiscard]] ColumnType type() const { return type_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] const void* data() const { return values_; }
    /// Null when there is no mask.
    [[nodiscard]] const std::uint8_t* nulls() const { return nulls_; }
    /// What the codes of a string column stand for. Without one they are the pack's codes.
    [[nodiscard]] const Dictionary* dictionary() const { return dictionary_; }
    /// Whether `data()` points at string objects instead of codes.
    [[nodiscard]] bool holds_text() const { return read_text_ != nullptr; }

    [[nodiscard]] bool is_null(std::size_t row) const {
        return nulls_ != nullptr && nulls_[row] != 0;
    }
    /// A number, date or timestamp as a double, which may round a 64-bit integer.
    [[nodiscard]] double number(std::size_t row, std::size_t element = 0) const;
    [[nodiscard]] std::string_view text(std::size_t row) const;
    /// Appends a value as text: floats in the shortest form that reads back the same, times in
    /// ISO 8601, booleans as `true` and `false`, vectors with spaces between, nulls as nothing.
    void format_to(std::string& out, std::size_t row) const;
    [[nodiscard]] std::string format(std::size_t row) const;

private:
    ColumnType type_;
    const void* values_ = nullptr;
    std::size_t size_ = 0;
    const std::uint8_t* nulls_ = nullptr;
    const Dictionary* dictionary_ = nullptr;
    std::string_view (*read_text_)(const void*, std::size_t) = nullptr;
    std::size_t text_bytes_ = 0;
};

/// A named, typed, immutable array in host memory. Copies share the values, across threads too.
class TEXELDB_API Column {
public:
    Column() = default;
    /// `values` holds whole rows of `type`; a string column needs its `dictionary`.
    Column(std::string name, ColumnType type, SharedBytes values,
           std::shared_ptr<const Dictionary> dictionary = {});
    /// Copies what `values` shows.
    Column(std::string name, const ColumnView& values);

    /// Takes the vector over. With a `length` above 1, each row is a vector of that many values.
    template <Scalar T>
        requires(!std::is_same_v<T, bool>)
    Column(std::string name, std::vector<T> values, std::uint32_t length = 1)
        : Column(std::move(name), ColumnType(type_of<T>(), length),
                 SharedBytes::of(std::move(values))) {}
    Column(std::string name, const std::vector<bool>& values);

    /// `nulls` has a byte for each row, not 0 where the row is null; or is empty.
    [[nodiscard]] Column with_nulls(SharedBytes nulls) const;
    [[nodiscard]] Column with_nulls(std::vector<std::uint8_t> nulls) const;
    [[nodiscard]] Column with_name(std::string name) const;
    [[nodiscard]] Column with_unit(std::string unit) const;

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const std::string& unit() const { return unit_; }
    [[nodiscard]] ColumnType type() const { return type_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] const std::shared_ptr<const Dictionary>& dictionary() const {
        return dictionary_;
    }

    [[nodiscard]] std::span<const std::byte> bytes() const {
        return {static_cast<const std::byte*>(values_.data.get()), values_.size};
    }
    /// Every element of every row. `T` is the column's type, or `std::uint32_t` for string codes.
    template <Scalar T>
    [[nodiscard]] std::span<const T> values() const {
        require_element(type_of<T>());
        return {static_cast<const T*>(values_.data.get()), values_.size / sizeof(T)};
    }
    /// Empty when there is no mask.
    [[nodiscard]] std::span<const std::uint8_t> nulls() const {
        return {static_cast<const std::uint8_t*>(nulls_.data.get()), nulls_.size};
    }
    [[nodiscard]] std::size_t null_count() const;

    [[nodiscard]] bool is_null(std::size_t row) const {
        return nulls_.size != 0 && nulls()[row] != 0;
    }
    [[nodiscard]] double number(std::size_t row, std::size_t element = 0) const {
        return ColumnView(*this).number(row, element);
    }
    [[nodiscard]] std::string_view text(std::size_t row) const {
        return ColumnView(*this).text(row);
    }
    [[nodiscard]] std::string format(std::size_t row) const {
        return ColumnView(*this).format(row);
    }

private:
    void require_element(Type asked) const;

    std::string name_;
    std::string unit_;
    ColumnType type_;
    std::size_t size_ = 0;
    SharedBytes values_;
    SharedBytes nulls_;
    std::shared_ptr<const Dictionary> dictionary_;
};

/// A column in another type, and what the change cost.
struct Converted {
    Column column;
    double worst_error = 0;    ///< The largest absolute change of a value.
    double worst_relative = 0; ///< The largest change relative to the value.
};

/// Converts among numbers and booleans, or between dates and timestamps. Addresses and UUIDs
/// convert to and from strings, and from `uint8[16]`; an integer below 2^32 is an IPv4 address.
/// Only a float target rounds: a value that the target cannot hold is an error that names the row.
TEXELDB_API Converted convert(const Column& column, Type target);

} // namespace texeldb
