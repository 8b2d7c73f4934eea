#pragma once

#include "layout/texel_row.hpp"
#include "table/place_rows.hpp"

#include <functional>

namespace texeldb::detail {

/// An array of equal records: a power of two of bits up to a texel, or else whole texels.
struct Records {
    std::uint32_t first_word = 0;
    std::uint32_t stride_bits = 0;
};

/// A value in each of an array's records. Up to 32 bits lie within one word, up to 128 within one
/// texel, and more start a texel.
struct Field {
    Records records{};
    std::uint32_t first_bit = 0;
    std::uint32_t bits = 0;
    std::uint64_t base = 0; ///< An integer is stored as its distance from this.
};

/// Packs fields tightly into records. Each `Field` given is filled in by `write`. The records are
/// made only when the texels are read, so what the columns and functions refer to must last as
/// long.
class RecordPacker {
public:
    using NumberAt = std::function<std::uint64_t(std::size_t place)>;

    explicit RecordPacker(PlaceRows rows) : rows_(std::move(rows)) {}

    /// Integers take only the bits that their range needs; floats and vectors are copied.
    void add_values(Field& field, const ColumnView& column);
    void add_null_flags(Field& field, const ColumnView& column);
    /// An unsigned number for each place.
    void add_numbers(Field& field, NumberAt number_at);

    Records write(TexelRow& row, SpareCache& spare);

private:
    struct Source {
        Field* field;
        NumberAt number_at;
        ColumnView column;
    };

    std::size_t arrange();

    PlaceRows rows_;
    std::vector<Source> sources_;
};

} // namespace texeldb::detail
