#include "column/identifiers.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/whole_floats.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail {
namespace {

std::optional<Uint128> read_cell(const ColumnView& given, std::size_t row, Type target) {
    if (given.type() == Type::string) {
        return read_128_bits(target, given.text(row));
    }
    if (given.type().is_vector()) {
        return uint128_at(given, row);
    }
    const double number = given.number(row);
    if (number < 0) {
        return std::nullopt;
    }
    if (given.type() != Type::float64) {
        return address_numbered({0, integer_at(given, row)});
    }
    const bool is_exact = number < whole_limit(Type::float64) && number == std::floor(number);
    return is_exact ? std::optional(address_numbered({0, static_cast<std::uint64_t>(number)}))
                    : std::nullopt;
}

bool is_blank(const ColumnView& given, std::size_t row) {
    return given.is_null(row) || (given.type() == Type::string && given.text(row).empty()) ||
           (given.type() == Type::float64 && std::isnan(given.number(row)));
}

} // namespace

std::uint64_t half_at(const ColumnView& column, std::size_t row, std::size_t half) {
    return (is_128_bit(column.type().element) ? uint128_at(column, row)
                                              : address_numbered({0, integer_at(column, row)}))
        .half(half);
}

Column from_halves(const Column& high, const Column& low, Type type) {
    std::vector<std::array<std::uint8_t, 16>> values(high.size());
    std::ranges::transform(high.values<std::uint64_t>(), low.values<std::uint64_t>(),
                           values.begin(),
                           [](std::uint64_t a, std::uint64_t b) { return Uint128{a, b}.bytes(); });
    return with_values(high, type, SharedBytes::of(std::move(values)));
}

bool can_become(Type target, ColumnType given) {
    return given == Type::string || given == ColumnType(Type::uint8, 16) ||
           (target == Type::ip && !given.is_vector() &&
            (is_integer(given.element) || given == Type::float64));
}

Column as_128_bits(const std::string& name, const ColumnView& given, Type target,
                   const Dictionary* strings, std::uint64_t first_row) {
    if (given.type() == Type::string && !given.holds_text() && given.dictionary() == nullptr &&
        strings != nullptr) {
        return as_128_bits(name, {Type::string, given.data(), given.size(), given.nulls(), strings},
                           target, nullptr, first_row);
    }
    std::vector<std::array<std::uint8_t, 16>> values(given.size());
    std::vector<std::uint8_t> nulls(given.size());
    parallel_blocks(given.size(), 1 << 13, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row) {
            if (is_blank(given, row)) {
                nulls[row] = 1;
            } else if (const std::optional<Uint128> value = read_cell(given, row, target)) {
                values[row] = value->bytes();
            } else {
                fail(ErrorKind::data, "{}row {}: '{:.60}' is not {}",
                     name.empty() ? "" : "column '" + name + "', ", first_row + row,
                     given.format(row), name_of_128_bits(target));
            }
        }
    });
    nulls.resize(std::ranges::count(nulls, 1) == 0 ? 0 : nulls.size());
    return Column(name, target, SharedBytes::of(std::move(values))).with_nulls(std::move(nulls));
}

} // namespace texeldb::detail
