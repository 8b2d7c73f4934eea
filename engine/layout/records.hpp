#pragma once

#include "layout/texel_row.hpp"
#include "table/batches.hpp"
#include "table/index/place_rows.hpp"

#include <array>
#include <string_view>

namespace texeldb::detail {

/// An array of equal records: a power of two of bits up to a texel, or else whole texels.
struct Records {
    std::string_view name{}; ///< That of its first word among the table's `Quantities`.
    std::uint32_t first_word = 0;
    std::uint32_t stride_bits = 0;
    bool may_be_absent = false; ///< A first word of 0 then means that every field is 0.

    friend bool operator==(const Records&, const Records&) = default;
};

/// A value in each of an array's records. Up to 32 bits lie within one word, up to 128 within one
/// texel, and more start a texel.
struct BitField {
    Records records{};
    std::uint32_t first_bit = 0;
    std::uint32_t bits = 0;
    std::uint64_t base = 0; ///< An integer is stored as its distance from this.

    friend bool operator==(const BitField&, const BitField&) = default;
};

/// Packs fields tightly into records. Each `BitField` given is filled in by `write`. The records
/// are made only when the texels are read, so what the columns and functions refer to must last as
/// long.
class RecordPacker {
public:
    using Numbers = BatchReader<std::uint64_t>;
    using Pair = std::array<std::uint64_t, 2>;

    /// Integers take only the bits that their range needs, unless the records are to be portable.
    RecordPacker(std::string_view name, PlaceRows rows, bool portable)
        : name_(name), rows_(std::move(rows)), portable_(portable) {}

    void add_values(BitField& field, const ColumnView& column);
    void add_null_flags(BitField& field, const ColumnView& column);
    /// An unsigned number for each place, of that many bits at most.
    template <class NumberAt>
    void add_numbers(BitField& field, std::uint32_t most_bits, NumberAt number_at) {
        add_batches(field, most_bits, one_by_one<std::uint64_t>(std::move(number_at)));
    }
    /// Two that are worked out together.
    void add_pairs(BitField& first, BitField& second, std::array<std::uint32_t, 2> most_bits,
                   const BatchReader<Pair>& pairs);

    /// Wide records are padded to cache lines if `spare` can pay, or in a portable layout always.
    Records write(TexelRow& row, SpareCache& spare);
    /// Never pads.
    Records write_tightly(TexelRow& row);
    /// The same, but the records take no room unless they are `needed`.
    Records write_if(bool needed, TexelRow& row);

private:
    struct Source {
        BitField* field;
        Numbers numbers;
        ColumnView column; ///< Copied where there are no numbers.
    };

    void add_batches(BitField& field, std::uint32_t most_bits, Numbers numbers);
    std::size_t arrange();
    [[nodiscard]] Records describe(const TexelRow& row, std::size_t stride) const;
    Records write_as(const Records& records, TexelRow& row);

    std::string_view name_;
    PlaceRows rows_;
    bool portable_;
    std::vector<Source> sources_;
};

} // namespace texeldb::detail
