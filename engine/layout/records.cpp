#include "layout/records.hpp"

#include "base/parallel.hpp"
#include "table/values.hpp"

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

    [[nodiscard]] Field field(std::uint64_t flip) const {
        if (least > greatest) {
            return {};
        }
        const auto bits = static_cast<std::uint32_t>(std::bit_width(greatest - least));
        return bits > word_bits ? Field{.bits = 64} : Field{.bits = bits, .base = least ^ flip};
    }
};

/// `number_at` gives nothing for a place that does not count.
template <class NumberAt>
Extent extent_of(std::size_t count, const NumberAt& number_at) {
    Extent whole;
    std::mutex mutex;
    parallel_blocks(count, 1 << 17, [&](std::size_t begin, std::size_t end) {
        Extent part;
        for (std::size_t i = begin; i < end; ++i) {
            if (const std::optional<std::uint64_t> number = number_at(i)) {
                part.add(*number);
            }
        }
        const std::scoped_lock lock(mutex);
        whole = {std::min(whole.least, part.least), std::max(whole.greatest, part.greatest)};
    });
    return whole;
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

/// A record that straddles two cache lines costs two requests, so it is padded if there is room.
std::size_t choose_stride(std::size_t bits, std::size_t places, SpareCache& spare) {
    if (bits <= texel_bits) {
        return std::bit_ceil(bits);
    }
    const std::size_t line_bits = line_words * word_bits;
    const std::size_t tight = round_up(bits, texel_bits);
    const std::size_t padded = bits < line_bits ? std::bit_ceil(bits) : round_up(bits, line_bits);
    return spare.spend((padded - tight) / 8 * places) ? padded : tight;
}

/// One field, and where its values come from.
struct FieldWriter {
    Field field;
    RecordPacker::NumberAt number_at;
    ColumnView column; ///< If they come from one. It is copied where there is no `number_at`.

    /// Into `words`, which start with the record at `begin`.
    void write(const PlaceRows& row_at, std::size_t begin, std::size_t end,
               std::span<std::uint32_t> words) const;
};

void FieldWriter::write(const PlaceRows& row_at, std::size_t begin, std::size_t end,
                        std::span<std::uint32_t> words) const {
    const std::size_t bytes = column.type().bytes();
    const auto* const values = static_cast<const std::byte*>(column.data());
    for (std::size_t place = begin; place < end; ++place) {
        if (values != nullptr) {
            row_at.fetch_ahead(values, bytes, place);
        }
        const std::size_t bit = (place - begin) * field.records.stride_bits + field.first_bit;
        std::uint32_t* const word = &words[bit / word_bits];
        if (field.bits > word_bits && !number_at) {
            std::memcpy(word, values + row_at(place) * bytes, bytes);
            continue;
        }
        std::uint64_t number = 0;
        if (number_at) {
            number = number_at(place) - field.base;
        } else {
            std::memcpy(&number, values + row_at(place) * bytes, bytes);
        }
        word[0] |= static_cast<std::uint32_t>(number << bit % word_bits);
        if (field.bits > word_bits) {
            word[1] = static_cast<std::uint32_t>(number >> word_bits);
        }
    }
}

} // namespace

void RecordPacker::add_values(Field& field, const ColumnView& column) {
    const Type type = column.type().element;
    if (column.type().is_vector() || is_float(type)) {
        field = {.bits = static_cast<std::uint32_t>(8 * column.type().bytes())};
        sources_.push_back({&field, {}, column});
        return;
    }
    const Extent extent = extent_of(column.size(), [&](std::size_t row) {
        return column.is_null(row) ? std::nullopt : std::optional(ordered_at(column, row));
    });
    field = extent.field(order_flip(type));
    const NumberAt number_at = [row_at = rows_, column, base = field.base](std::size_t place) {
        return column.is_null(row_at(place)) ? base : integer_at(column, row_at(place));
    };
    sources_.push_back({&field, number_at, column});
}

void RecordPacker::add_null_flags(Field& field, const ColumnView& column) {
    add_numbers(field, [row_at = rows_, column](std::size_t place) {
        return column.is_null(row_at(place));
    });
}

void RecordPacker::add_numbers(Field& field, NumberAt number_at) {
    field = extent_of(rows_.size(), number_at).field(0);
    sources_.push_back({&field, std::move(number_at), {}});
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

Records RecordPacker::write(TexelRow& row, SpareCache& spare) {
    const std::size_t bits = arrange();
    if (bits == 0) {
        return {};
    }
    const std::size_t stride = choose_stride(bits, rows_.size(), spare);
    const Records records{static_cast<std::uint32_t>(row.texels() * texel_words),
                          static_cast<std::uint32_t>(stride)};
    std::vector<FieldWriter> writers;
    for (const Source& source : sources_) {
        source.field->records = records;
        writers.push_back({*source.field, source.number_at, source.column});
    }
    // A query with no answer reads place 0, so there is one even in an empty table.
    row.add_deferred(
        divide_up(std::max<std::size_t>(rows_.size(), 1) * stride, word_bits),
        divide_up(stride, texel_bits),
        [rows = rows_, writers, stride](std::size_t offset, std::span<std::uint32_t> words) {
            const std::size_t begin = offset * word_bits / stride;
            const std::size_t end =
                std::min(rows.size(), begin + words.size() * word_bits / stride);
            for (const FieldWriter& writer : writers) {
                writer.write(rows, begin, end, words);
            }
        });
    return records;
}

} // namespace texeldb::detail
