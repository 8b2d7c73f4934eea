#include "layout/records.hpp"

#include "base/parallel.hpp"
#include "column/values.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

namespace texeldb::detail {
namespace {

constexpr std::size_t word_bits = 32;
constexpr std::size_t texel_bits = 128;

/// The least and the greatest of some numbers.
struct Extent {
    std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t greatest = 0;

    void add(std::uint64_t number) {
        least = std::min(least, number);
        greatest = std::max(greatest, number);
    }

    [[nodiscard]] BitField field(std::uint64_t flip) const {
        if (least > greatest) {
            return {};
        }
        const auto bits = static_cast<std::uint32_t>(std::bit_width(greatest - least));
        return bits > word_bits ? BitField{.bits = 64}
                                : BitField{.bits = bits, .base = least ^ flip};
    }
};

/// `add(begin, end, extents)` adds the numbers at some places to theirs.
template <std::size_t numbers, class Add>
std::array<Extent, numbers> extents_of(std::size_t count, const Add& add) {
    std::array<Extent, numbers> whole;
    std::mutex mutex;
    parallel_blocks(count, 1 << 15, [&](std::size_t begin, std::size_t end) {
        std::array<Extent, numbers> part;
        add(begin, end, part);
        const std::scoped_lock lock(mutex);
        std::ranges::transform(whole, part, whole.begin(), [](const Extent& a, const Extent& b) {
            return Extent{std::min(a.least, b.least), std::max(a.greatest, b.greatest)};
        });
    });
    return whole;
}

Extent extent_of(const ColumnView& column) {
    return extents_of<1>(column.size(), [&](std::size_t begin, std::size_t end, auto& extents) {
        visit_storage(column.type().element, [&]<class T>(T) {
            Extent extent;
            for (std::size_t row = begin; row < end; ++row) {
                if (!column.is_null(row)) {
                    extent.add(ordered(load<T>(column.data(), row)));
                }
            }
            extents = {extent};
        });
    })[0];
}

/// Of all the values of an integer type.
Extent extent_of(Type type) {
    const std::size_t bits = type == Type::boolean ? 1 : 8 * size_of(type);
    const std::uint64_t span = ~std::uint64_t{0} >> (64 - bits);
    const bool has_sign = visit_storage(type, []<class T>(T) { return std::is_signed_v<T>; });
    const std::uint64_t least = bits == 64 ? 0 : sign_bit - (has_sign ? span / 2 + 1 : 0);
    return {least, least + span};
}

/// Finds room for fields in a record, given the widest first.
class Shelves {
public:
    std::size_t place(std::size_t bits) {
        if (bits <= word_bits) {
            const auto word =
                std::ranges::find_if(used_,
                                     [&](std::size_t taken) { return taken + bits <= word_bits; }) -
                used_.begin();
            return take(static_cast<std::size_t>(word), bits);
        }
        const std::size_t words = divide_up(bits, word_bits);
        const std::size_t alignment = std::min(std::bit_ceil(words), texel_words);
        std::size_t first = words > 2 ? round_up(used_.size(), alignment) : 0;
        while (!is_free(first, words)) {
            first += alignment;
        }
        for (std::size_t word = 0; word < words; ++word) {
            take(first + word, std::min(word_bits, bits - word * word_bits));
        }
        return first * word_bits;
    }

    [[nodiscard]] std::size_t bits() const {
        return used_.empty() ? 0 : (used_.size() - 1) * word_bits + used_.back();
    }

private:
    [[nodiscard]] bool is_free(std::size_t first, std::size_t words) const {
        for (std::size_t word = first; word < std::min(first + words, used_.size()); ++word) {
            if (used_[word] != 0) {
                return false;
            }
        }
        return true;
    }

    std::size_t take(std::size_t word, std::size_t bits) {
        used_.resize(std::max(used_.size(), word + 1));
        used_[word] += bits;
        return word * word_bits + used_[word] - bits;
    }

    std::vector<std::size_t> used_; ///< Bits of each word, from its low end.
};

std::size_t tight_stride(std::size_t bits) {
    return bits <= texel_bits ? std::bit_ceil(bits) : round_up(bits, texel_bits);
}

/// A record that straddles two cache lines costs two requests.
std::size_t padded_stride(std::size_t bits) {
    const std::size_t line_bits = line_words * word_bits;
    return bits < line_bits ? std::bit_ceil(bits) : round_up(bits, line_bits);
}

/// The bits of narrow values, which are then written as numbers are.
RecordPacker::Numbers bits_of(const ColumnView& column, const PlaceRows& rows) {
    return [column, rows](std::size_t first, std::span<std::uint64_t> numbers) {
        visit_storage(column.type().element, [&]<class T>(T) {
            rows.for_each(first, numbers.size(), [&](std::size_t i, std::size_t row) {
                numbers[i] = 0;
                store(&numbers[i], 0, load<T>(column.data(), row));
            });
        });
    };
}

/// One field, and where its values come from.
struct FieldWriter {
    BitField field;
    RecordPacker::Numbers numbers;
    ColumnView vectors; ///< Copied where there are no numbers.

    /// Into `words`, which start with the record at `begin`.
    void write(const PlaceRows& rows, std::size_t begin, std::size_t end,
               std::span<std::uint32_t> words) const {
        if (numbers) {
            write_numbers(begin, end, words);
            return;
        }
        const std::size_t bytes = vectors.type().bytes();
        const auto* const values = static_cast<const std::byte*>(vectors.data());
        rows.for_each(begin, end - begin, [&](std::size_t i, std::size_t row) {
            const std::size_t bit = i * field.records.stride_bits + field.first_bit;
            std::uint32_t& word = words[bit / word_bits];
            if (field.bits > word_bits) {
                std::memcpy(&word, values + row * bytes, bytes);
            } else {
                std::uint32_t narrow = 0;
                std::memcpy(&narrow, values + row * bytes, bytes);
                word |= narrow << bit % word_bits;
            }
        });
    }

    void write_numbers(std::size_t begin, std::size_t end, std::span<std::uint32_t> words) const {
        for_each_read(
            numbers, begin, end, [=, field = field](std::size_t place, std::uint64_t number) {
                const std::size_t bit =
                    (place - begin) * field.records.stride_bits + field.first_bit;
                number -= field.base;
                words[bit / word_bits] |= static_cast<std::uint32_t>(number << bit % word_bits);
                if (field.bits > word_bits) {
                    words[bit / word_bits + 1] = static_cast<std::uint32_t>(number >> word_bits);
                }
            });
    }
};

} // namespace

void RecordPacker::add_values(BitField& field, const ColumnView& column) {
    const Type type = column.type().element;
    if (is_compound(column.type()) || is_float(type)) {
        field = {.bits = static_cast<std::uint32_t>(8 * column.type().bytes())};
        sources_.push_back(
            {&field, is_compound(column.type()) ? Numbers() : bits_of(column, rows_), column});
        return;
    }
    field = (portable_ ? extent_of(type) : extent_of(column)).field(order_flip(type));
    const auto integers = [rows = rows_, column, base = field.base, flip = order_flip(type)](
                              std::size_t first, std::span<std::uint64_t> numbers) {
        rows.read_ordered(column, first, numbers);
        rows.for_each(first, numbers.size(), [&](std::size_t i, std::size_t row) {
            numbers[i] = column.is_null(row) ? base : numbers[i] ^ flip;
        });
    };
    sources_.push_back({&field, integers, {}});
}

void RecordPacker::add_null_flags(BitField& field, const ColumnView& column) {
    add_numbers(field, 1, [row_at = rows_, column](std::size_t place) {
        return column.is_null(row_at(place));
    });
}

void RecordPacker::add_batches(BitField& field, std::uint32_t most_bits, Numbers numbers) {
    const auto [extent] = extents_of<1>(
        portable_ ? 0 : rows_.size(), [&](std::size_t begin, std::size_t end, auto& extents) {
            for_each_read(numbers, begin, end,
                          [&](std::size_t, std::uint64_t number) { extents[0].add(number); });
        });
    field = portable_ ? BitField{.bits = most_bits} : extent.field(0);
    sources_.push_back({&field, std::move(numbers), {}});
}

void RecordPacker::add_pairs(BitField& first, BitField& second,
                             std::array<std::uint32_t, 2> most_bits,
                             const BatchReader<Pair>& pairs) {
    const auto whole = extents_of<2>(
        portable_ ? 0 : rows_.size(), [&](std::size_t begin, std::size_t end, auto& extents) {
            for_each_read(pairs, begin, end, [&](std::size_t, const Pair& pair) {
                extents[0].add(pair[0]);
                extents[1].add(pair[1]);
            });
        });
    for (const std::size_t side : {0U, 1U}) {
        BitField& field = side == 0 ? first : second;
        field = portable_ ? BitField{.bits = most_bits.at(side)} : whole.at(side).field(0);
        const auto one_side = [pairs, side](std::size_t begin, std::span<std::uint64_t> numbers) {
            for_each_read(
                pairs, begin, begin + numbers.size(),
                [&](std::size_t place, const Pair& pair) { numbers[place - begin] = pair[side]; });
        };
        sources_.push_back({&field, one_side, {}});
    }
}

std::size_t RecordPacker::arrange() {
    std::erase_if(sources_, [](const Source& source) { return source.field->bits == 0; });
    std::ranges::stable_sort(sources_, std::greater{},
                             [](const Source& source) { return source.field->bits; });
    Shelves shelves;
    for (const Source& source : sources_) {
        source.field->first_bit = static_cast<std::uint32_t>(shelves.place(source.field->bits));
    }
    return shelves.bits();
}

Records RecordPacker::describe(const TexelRow& row, std::size_t stride) const {
    return {name_, static_cast<std::uint32_t>(row.texels() * texel_words),
            static_cast<std::uint32_t>(stride)};
}

Records RecordPacker::write(TexelRow& row, SpareCache& spare) {
    const std::size_t bits = arrange();
    const std::size_t padding = (padded_stride(bits) - tight_stride(bits)) / 8 * rows_.size();
    const bool pads = portable_ || spare.spend(padding);
    return write_as(describe(row, pads ? padded_stride(bits) : tight_stride(bits)), row);
}

Records RecordPacker::write_tightly(TexelRow& row) {
    return write_as(describe(row, tight_stride(arrange())), row);
}

Records RecordPacker::write_if(bool needed, TexelRow& row) {
    Records records = describe(row, tight_stride(arrange()));
    records.may_be_absent = true;
    records.first_word = needed ? records.first_word : 0;
    return write_as(records, row);
}

Records RecordPacker::write_as(const Records& records, TexelRow& row) {
    std::vector<FieldWriter> writers;
    for (const Source& source : sources_) {
        source.field->records = records;
        writers.push_back({*source.field, source.numbers, source.column});
    }
    if (writers.empty() || records.first_word == 0) {
        return {};
    }
    const std::size_t stride = records.stride_bits;
    // A query with no answer reads place 0, so there is one even in an empty table.
    row.add_deferred(
        divide_up(std::max<std::size_t>(rows_.size(), 1) * stride, word_bits),
        divide_up(stride, texel_bits),
        [rows = rows_, writers, stride](std::size_t offset, std::span<std::uint32_t> words) {
            const std::size_t begin = offset * word_bits / stride;
            const std::size_t end =
                std::min(rows.size(), begin + words.size() * word_bits / stride);
            for (const FieldWriter& writer : writers) {
                writer.write(rows, std::min(begin, end), end, words);
            }
        });
    return records;
}

} // namespace texeldb::detail
