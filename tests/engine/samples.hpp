#pragma once

#include "support/support.hpp"

#include <texeldb/texeldb.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

namespace texeldb::test {

using Strings = std::vector<std::string>;
using Longs = std::vector<std::int64_t>;
using Floats = std::vector<float>;
using Doubles = std::vector<double>;
using Mask = std::vector<std::uint8_t>;

/// Every row as text, "null" for a null.
inline Strings texts(const Column& column) {
    Strings all(column.size());
    for (std::size_t row = 0; row < all.size(); ++row) {
        all[row] = column.is_null(row) ? "null" : column.format(row);
    }
    return all;
}

inline Longs counting(std::int64_t first, std::size_t count) {
    Longs numbers(count);
    std::iota(numbers.begin(), numbers.end(), static_cast<std::uint64_t>(first)); // It may wrap.
    return numbers;
}

/// Random bits, but the first values are those that float hardware likes to change: NaNs of both
/// kinds, denormals, -0, infinities and the extreme integers.
inline Column awkward_column(const std::string& name, ColumnType type, std::size_t rows,
                             std::mt19937_64& random) {
    const std::size_t size = size_of(type.element);
    const std::uint64_t top = std::uint64_t{1} << (8 * size - 1);
    std::uint64_t infinity = 0x7C00;
    if (size > 2) {
        infinity = size == 4 ? 0x7F800000 : 0x7FF0000000000000;
    }
    const std::vector<std::uint64_t> special{
        0, 1, top, top - 1, top + 1, ~std::uint64_t{0}, infinity, infinity + 1, top | infinity};
    std::vector<std::byte> bytes(rows * type.bytes());
    for (std::size_t i = 0; i < rows * type.length; ++i) {
        std::uint64_t bits = i < special.size() ? special[i] : random();
        bits = type == Type::boolean ? bits & 1 : bits;
        std::memcpy(&bytes[i * size], &bits, size);
    }
    return {name, type, SharedBytes::of(std::move(bytes))};
}

inline Mask random_mask(std::size_t rows, std::mt19937_64& random) {
    Mask nulls(rows);
    std::ranges::generate(nulls, [&] { return random() % 5 == 0; });
    return nulls;
}

/// A column of every type, and vectors of several shapes; every other one has nulls.
inline TableBuilder every_type(const std::string& name, std::size_t rows) {
    std::mt19937_64 random(rows);
    TableBuilder builder(name);
    std::size_t count = 0;
    for (const char* type :
         {"bool",        "int8",      "int16",      "int32",    "int64",      "uint8",
          "uint16",      "uint32",    "uint64",     "float16",  "float32",    "float64",
          "date",        "timestamp", "float32[4]", "uint8[3]", "float16[5]", "int64[2]",
          "float32[19]", "int16[3]",  "float64[3]", "int8[37]"}) {
        const Column column = awkward_column(type, parse_type(type), rows, random);
        builder.add(count++ % 2 == 0 ? column : column.with_nulls(random_mask(rows, random)));
    }
    Strings words(rows);
    std::ranges::generate(words, [&] { return "w" + std::to_string(random() % 50); });
    return builder.add(Column("string", words).with_nulls(random_mask(rows, random)));
}

/// Same type, same nulls, same bits.
inline void expect_same(const Column& actual, const Column& expected) {
    SCOPED_TRACE("column " + expected.name());
    EXPECT_EQ(actual.name(), expected.name());
    ASSERT_EQ(to_string(actual.type()), to_string(expected.type()));
    ASSERT_EQ(actual.size(), expected.size());
    const std::size_t width = expected.type().bytes();
    for (std::size_t row = 0; row < expected.size(); ++row) {
        if (actual.is_null(row) != expected.is_null(row) ||
            std::memcmp(&actual.bytes()[row * width], &expected.bytes()[row * width], width) != 0) {
            FAIL() << "row " << row << ": " << texts(actual)[row] << " instead of "
                   << texts(expected)[row];
        }
    }
}

inline std::string refusal(const TableBuilder& builder) {
    return error_of([&] { return builder.build(); });
}

} // namespace texeldb::test
