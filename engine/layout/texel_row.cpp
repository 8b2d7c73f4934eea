#include "layout/texel_row.hpp"

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/os.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <cstring>

namespace texeldb::detail {
namespace {

/// Deferred words are made 2 MB at a time, which is enough to be worth all the cores.
constexpr std::size_t usual_piece_words = std::size_t{1} << 19;
constexpr std::size_t shares_per_piece = 32;

std::span<std::uint32_t> words_in(std::byte* memory, std::size_t count) {
    return {reinterpret_cast<std::uint32_t*>(memory), count};
}

/// Whether some word looks like a NaN or a denormal.
bool is_at_risk(std::span<const std::uint32_t, texel_words> texel) {
    std::uint32_t at_risk = 0;
    for (const std::uint32_t word : texel) {
        const std::uint32_t magnitude = word & 0x7FFFFFFF;
        at_risk |= static_cast<std::uint32_t>(magnitude - 1 < 0x007FFFFF) |
                   static_cast<std::uint32_t>(magnitude > 0x7F800000);
    }
    return at_risk != 0;
}

} // namespace

bool TexelRow::Block::survives_as_floats() const {
    return !parallel_find(texels(), [&](std::size_t texel) {
        return is_at_risk(words.subspan(texel * texel_words).first<texel_words>());
    });
}

TexelRow::Part& TexelRow::add_part(std::size_t words) {
    words = round_up(std::max<std::size_t>(words, 1), line_words);
    if (bytes() + words * sizeof(std::uint32_t) >= limits::device_bytes) {
        fail(ErrorKind::device, "the tables need over {}; split the pack or the table",
             format_bytes(limits::device_bytes));
    }
    parts_.push_back({static_cast<std::uint32_t>(words_), words});
    words_ += words;
    return parts_.back();
}

TexelRow::Block TexelRow::add(std::size_t words) {
    Part& part = add_part(words);
    const std::size_t size = part.words * sizeof(std::uint32_t);
    part.memory = os::allocate_scratch(size);
    // Touching new pages is slow enough to be worth several cores.
    parallel_blocks(size, std::size_t{2} << 20, [&](std::size_t begin, std::size_t end) {
        std::memset(part.memory.get() + begin, 0, end - begin);
    });
    return {part.first_word, words_in(part.memory.get(), part.words)};
}

std::uint32_t TexelRow::add_deferred(std::size_t words, std::size_t unit, Fill fill) {
    const std::size_t share = round_up(usual_piece_words / shares_per_piece, unit * texel_words);
    const auto fill_shares = [share, fill = std::move(fill)](std::size_t offset,
                                                             std::span<std::uint32_t> piece) {
        parallel_blocks(piece.size(), share, [&](std::size_t begin, std::size_t end) {
            std::ranges::fill(piece.subspan(begin, end - begin), 0);
            fill(offset + begin, piece.subspan(begin, end - begin));
        });
    };
    return add_in_pieces(words, round_up(usual_piece_words, share), fill_shares);
}

std::uint32_t TexelRow::add_in_pieces(std::size_t words, std::size_t piece_words, Fill fill) {
    Part& part = add_part(words);
    part.piece_words = std::min(piece_words, part.words);
    part.fill = std::move(fill);
    return part.first_word;
}

std::uint32_t TexelRow::add_bytes(std::span<const std::byte> bytes) {
    const Block block = add(divide_up(bytes.size(), sizeof(std::uint32_t)));
    std::ranges::copy(bytes, std::as_writable_bytes(block.words).begin());
    return block.first_word;
}

std::size_t TexelRow::piece_bytes() const {
    std::size_t words = 0;
    for (const Part& part : parts_) {
        words = std::max(words, part.piece_words);
    }
    return words * sizeof(std::uint32_t);
}

bool TexelRow::for_each_piece(const std::function<std::byte*()>& room,
                              const std::function<bool(const Block&)>& visit) const {
    for (const Part& part : parts_) {
        for (std::size_t offset = 0; offset < part.words;) {
            const std::span words =
                part.fill ? words_in(room(), std::min(part.piece_words, part.words - offset))
                          : words_in(part.memory.get(), part.words);
            if (part.fill) {
                part.fill(offset, words);
            }
            if (!visit({static_cast<std::uint32_t>(part.first_word + offset), words})) {
                return false;
            }
            offset += words.size();
        }
    }
    return true;
}

void TexelRow::write_to(std::byte* all) const {
    for (const Part& part : parts_) {
        const std::span words = words_in(all + part.first_word * sizeof(std::uint32_t), part.words);
        if (!part.fill) {
            std::ranges::copy(words_in(part.memory.get(), part.words), words.begin());
        }
        for (std::size_t offset = 0; part.fill && offset < part.words; offset += part.piece_words) {
            part.fill(offset,
                      words.subspan(offset, std::min(part.piece_words, part.words - offset)));
        }
    }
}

std::vector<std::byte> TexelRow::to_bytes() const {
    std::vector<std::byte> all(bytes());
    write_to(all.data());
    return all;
}

bool TexelRow::may_survive_as_floats() const {
    return std::ranges::all_of(parts_, [](const Part& part) {
        return part.fill || Block{0, words_in(part.memory.get(), part.words)}.survives_as_floats();
    });
}

} // namespace texeldb::detail
