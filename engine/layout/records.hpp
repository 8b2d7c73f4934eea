#pragma once

#include "layout/texel_row.hpp"
#include "table/batches.hpp"
#include "table/index/place_rows.hpp"

#include <array>

namespace texeldb::detail {

/// An array of equal records: a power of two of bits up to a texel, or else whole texels.
struct Records {
    std::uint32_t first_word = 0;
    std::uint32_t stride_bits = 0;
};

/// A value in each of an array's records. Up to 32 bits lie within one word, up to 128 within one
/// texel, and more start a texel.
struct BitField {
    Records records{};
    std::uint32_t first_bit = 0;
    std::uint32_t bits = 0;
    std::uint64_t base = 0; ///< An integer is stored as its distance from this.
};

/// Packs fields tightly into records. Each `BitField` given is filled in by `write`. The records
/// are made only when the texels are read, so what the columns and functions refer to must last as
/// long.
class RecordPacker {
public:
    using Numbers = BatchReader<std::uint64_t>;
    using Pair = std::array<std::uint64_t, 2>;

    explicit RecordPacker(PlaceRows rows) : rows_(std::move(rows)) {}

    /// Integers take only the bits that their range needs; floats and vectors are copied.
    void add_values(BitField& field, const ColumnView& column);
    void add_null_flags(BitField& field, const ColumnView& column);
    /// An unsigned number for each place.
    template <class NumberAt>
    void add_numbers(BitField& field, NumberAt number_at) {
        add_batches(field, one_by_one<std::uint64_t>(std::move(number_at)));
    }
    /// Two that are worked out together.
    void add_pairs(BitField& first, BitField& second, const BatchReader<Pair>& pairs);

    Records write(TexelRow& row, SpareCache& spare);

private:
    struct Source {
        BitField* field;
        Numbers numbers;
        ColumnView column; ///< Copied where there are no numbers.
    };

    void add_batches(BitField& field, Numbers numbers);
    std::size_t arrange();

    PlaceRows rows_;
    std::vector<Source> sources_;
};

} // namespace texeldb::detail
