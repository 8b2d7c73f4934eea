#pragma once

#include <texeldb/table.hpp>

namespace texeldb::detail {

/// A column's numbers in one run, with those of each vector together.
struct Elements {
    ColumnView column;

    [[nodiscard]] std::size_t size() const { return column.size() * column.type().length; }
    [[nodiscard]] bool is_null(std::size_t i) const {
        return column.is_null(i / column.type().length);
    }
    double operator[](std::size_t i) const { return column.number(0, i); }
};

/// How a column of floats is kept in fewer bits: as halves, or as integers with a scale. The column
/// holds exactly what its codes stand for, so whoever reads either gets the same answers.
struct Coding {
    static constexpr std::uint32_t none_missing = 1U << 16;

    Precision width = Precision::f16;
    /// A scaled code stands for (code + least) * scale + offset, fused in float32 and not in
    /// float64. kernels/accessors/scaled.cl must agree.
    double scale = 1;
    double offset = 0;
    std::int32_t least = 0;
    std::uint32_t missing = none_missing; ///< The scaled code for NaN.
    Column codes{};                       ///< float16, uint16 or uint8, with the column's nulls.

    [[nodiscard]] Type code_type() const {
        return width == Precision::f16   ? Type::float16
               : width == Precision::i16 ? Type::uint16
                                         : Type::uint8;
    }
    /// The column, as float32 or float64.
    [[nodiscard]] Column decoded(Type real) const;
};

constexpr bool is_narrow(Precision precision) { return precision > Precision::f64; }

/// The nearest that that width gets to the numbers, as float32. A scale spans their whole range.
Coding narrowed(const Column& numbers, Precision width);

/// The floats in the width, scale and offset of `model`, if those hold every one exactly.
std::optional<Coding> coded_like(const Column& floats, const Coding& model);

} // namespace texeldb::detail
