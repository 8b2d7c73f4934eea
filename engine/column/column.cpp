#include "base/fail.hpp"
#include "base/limits.hpp"
#include "column/values.hpp"

#include <texeldb/statement.hpp>

#include <algorithm>

namespace texeldb {

using detail::fail;

namespace {

Column copy_strings(std::string name, const ColumnView& strings) {
    auto dictionary = std::make_shared<Dictionary>();
    std::vector<std::uint32_t> codes(strings.size());
    for (std::size_t row = 0; row < codes.size(); ++row) {
        codes[row] = strings.is_null(row) ? 0 : dictionary->add(strings.text(row));
    }
    return {std::move(name), Type::string, SharedBytes::of(std::move(codes)), dictionary};
}

Column copy_numbers(std::string name, const ColumnView& numbers) {
    const auto* const first = static_cast<const std::byte*>(numbers.data());
    const std::size_t bytes = numbers.size() * numbers.type().bytes();
    return {std::move(name), numbers.type(), SharedBytes::of(std::vector(first, first + bytes))};
}

} // namespace

ColumnView::ColumnView(const Column& column)
    : ColumnView(column.type(), column.bytes().data(), column.size(),
                 column.nulls().empty() ? nullptr : column.nulls().data(),
                 column.dictionary().get()) {}

ColumnView ColumnView::slice(std::size_t begin, std::size_t end) const {
    if (begin > end || end > size_) {
        fail(ErrorKind::usage, "rows {} to {} are not within a column of {}", begin, end, size_);
    }
    ColumnView part = *this;
    part.values_ = static_cast<const std::byte*>(values_) +
                   begin * (holds_text() ? text_bytes_ : type_.bytes());
    part.size_ = end - begin;
    part.nulls_ = nulls_ != nullptr ? nulls_ + begin : nullptr;
    return part;
}

ColumnView ColumnView::with_nulls(std::span<const std::uint8_t> nulls) const {
    if (!nulls.empty() && nulls.size() != size_) {
        fail(ErrorKind::data, "the null mask has {} entries for {} rows", nulls.size(), size_);
    }
    ColumnView masked = *this;
    masked.nulls_ = nulls.empty() ? nullptr : nulls.data();
    return masked;
}

double ColumnView::number(std::size_t row, std::size_t element) const {
    if (type_.element == Type::string) {
        fail(ErrorKind::data, "a string column has no numbers");
    }
    return detail::visit_storage(type_.element, [&]<class T>(T) {
        return detail::to_double(detail::load<T>(values_, row * type_.length + element));
    });
}

std::string_view ColumnView::text(std::size_t row) const {
    if (read_text_ == nullptr && (dictionary_ == nullptr || type_ != Type::string)) {
        fail(ErrorKind::data, "a column of {} has no text{}", to_string(type_),
             type_ == Type::string ? " without its dictionary" : "");
    }
    if (is_null(row)) {
        return {};
    }
    return read_text_ != nullptr ? read_text_(values_, row)
                                 : (*dictionary_)[detail::load<std::uint32_t>(values_, row)];
}

Column::Column(std::string name, ColumnType type, SharedBytes values,
               std::shared_ptr<const Dictionary> dictionary)
    : name_(std::move(name)), type_(type), values_(std::move(values)),
      dictionary_(std::move(dictionary)) {
    if (type.length == 0 || type.length > detail::limits::vector_length ||
        (type.is_vector() && !is_number(type.element))) {
        fail(ErrorKind::data, "column '{}' is {}, but a vector is 1 to {} numbers", name_,
             to_string(type), detail::limits::vector_length);
    }
    if (values_.size % type.bytes() != 0) {
        fail(ErrorKind::data, "column '{}': {} bytes are not whole rows of {}", name_, values_.size,
             to_string(type));
    }
    if (type == Type::string && !dictionary_) {
        fail(ErrorKind::data, "column '{}' holds string codes but has no dictionary", name_);
    }
    size_ = values_.size / type.bytes();
}

Column::Column(std::string name, const ColumnView& values)
    : Column(values.type() == Type::string ? copy_strings(std::move(name), values)
                                           : copy_numbers(std::move(name), values)) {
    if (values.nulls() != nullptr) {
        nulls_ = SharedBytes::of(std::vector(values.nulls(), values.nulls() + size_));
    }
}

Column::Column(std::string name, const std::vector<bool>& values)
    : Column(std::move(name), Type::boolean,
             SharedBytes::of(std::vector<std::uint8_t>(values.begin(), values.end()))) {}

Column Column::with_nulls(SharedBytes nulls) const {
    if (nulls.size != 0 && nulls.size != size_) {
        fail(ErrorKind::data, "column '{}': the null mask has {} entries for {} rows", name_,
             nulls.size, size_);
    }
    Column masked = *this;
    masked.nulls_ = std::move(nulls);
    return masked;
}

Column Column::with_nulls(std::vector<std::uint8_t> nulls) const {
    return with_nulls(SharedBytes::of(std::move(nulls)));
}

Column Column::with_name(std::string name) const {
    Column named = *this;
    named.name_ = std::move(name);
    return named;
}

Column Column::with_unit(std::string unit) const {
    Column measured = *this;
    measured.unit_ = std::move(unit);
    return measured;
}

std::size_t Column::null_count() const {
    return nulls_.size - static_cast<std::size_t>(std::ranges::count(nulls(), 0));
}

void Column::require_element(Type asked) const {
    const auto own_type = []<class T>(T) { return type_of<T>(); };
    if (asked != type_.element &&
        (is_128_bit(type_.element) || asked != detail::visit_storage(type_.element, own_type))) {
        fail(ErrorKind::data, "column '{}' holds {}, not {}", name_, to_string(type_),
             to_string(asked));
    }
}

Value to_value(const ColumnView& cell) {
    if (cell.size() != 1 || cell.type().is_vector()) {
        fail(ErrorKind::usage, "it has {} rows of {}, but a parameter is one value", cell.size(),
             to_string(cell.type()));
    }
    if (cell.is_null(0)) {
        return {};
    }
    switch (const Type type = cell.type().element) {
    case Type::boolean:
        return cell.number(0) != 0;
    case Type::uint64:
        return detail::integer_at(cell, 0);
    case Type::date:
        return detail::load<Date>(cell.data(), 0);
    case Type::timestamp:
        return detail::load<Timestamp>(cell.data(), 0);
    case Type::timestamp_ns:
        return detail::load<TimestampNs>(cell.data(), 0);
    case Type::string:
    case Type::ip:
    case Type::uuid:
        return cell.format(0);
    default:
        return is_float(type) ? Value(cell.number(0))
                              : static_cast<std::int64_t>(detail::integer_at(cell, 0));
    }
}

void detail::refuse_as_number(Type type) {
    fail(ErrorKind::data, "a column of {} has no numbers", to_string(type));
}

Column detail::with_values(const Column& model, ColumnType type, SharedBytes values,
                           std::shared_ptr<const Dictionary> dictionary) {
    return Column(model.name(), type, std::move(values), std::move(dictionary))
        .with_nulls(std::vector(model.nulls().begin(), model.nulls().end()))
        .with_unit(model.unit());
}

Column detail::take(const Column& column, std::span<const std::uint32_t> rows) {
    const std::size_t width = column.type().bytes();
    std::vector<std::byte> values(rows.size() * width);
    std::vector<std::uint8_t> nulls(column.nulls().empty() ? 0 : rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        std::memcpy(&values[i * width], &column.bytes()[rows[i] * width], width);
        if (!nulls.empty()) {
            nulls[i] = column.nulls()[rows[i]];
        }
    }
    return Column(column.name(), column.type(), SharedBytes::of(std::move(values)),
                  column.dictionary())
        .with_nulls(std::move(nulls))
        .with_unit(column.unit());
}

} // namespace texeldb
