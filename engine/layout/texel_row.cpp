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

/// Deferred words are made 8 MB at a time, which is enough to be worth all the cores.
constexpr std::size_t usual_piece_words = std::size_t{2} << 20;
constexpr std::size_t shares_per_piece = 16;

std::span<std::uint32_t> words_in(const std::shared_ptr<std::byte>& memory, std::size_t count) {
    return {reinterpret_cast<std::uint32_t*>(memory.get()), count};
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

TexelRow::Part& TexelRow::add_part(std::size_t words) {
    words = round_up(std::max<std::size_t>(words, 1), line_words);
    if (bytes() + words * sizeof(std::uint32_t) >= limits::device_bytes) {
        fail(ErrorKind::device, "the tables need over {} on the device; split the pack",
             format_bytes(limits::device_bytes));
    }
    parts_.push_back({static_cast<std::uint32_t>(words_), words});
    words_ += words;
    return parts_.back();
}

TexelRow::Block TexelRow::add(std::size_t words) {
    Part& part = add_part(words);
    const std::size_t size = part.words * sizeof(std::uint32_t);
    part.memory = os::allocate(size);
    // Touching new pages is slow enough to be worth several cores.
    parallel_blocks(size, std::size_t{4} << 20, [&](std::size_t begin, std::size_t end) {
        std::memset(part.memory.get() + begin, 0, end - begin);
    });
    return {part.first_word, words_in(part.memory, part.words)};
}

std::uint32_t TexelRow::add_deferred(std::size_t words, std::size_t unit, Fill fill) {
    Part& part = add_part(words);
    part.unit_words = unit * texel_words;
    part.fill = std::move(fill);
    return part.first_word;
}

std::uint32_t TexelRow::add_bytes(std::span<const std::byte> bytes) {
    const Block block = add(divide_up(bytes.size(), sizeof(std::uint32_t)));
    std::ranges::copy(bytes, std::as_writable_bytes(block.words).begin());
    return block.first_word;
}

std::size_t TexelRow::Part::share_words() const {
    return round_up(usual_piece_words / shares_per_piece, unit_words);
}

std::size_t TexelRow::Part::piece_words() const {
    return std::min(words, round_up(usual_piece_words, share_words()));
}

std::span<std::uint32_t> TexelRow::Part::make_piece(std::size_t offset,
                                                    const std::shared_ptr<std::byte>& room) const {
    const std::span piece = words_in(room, std::min(piece_words(), words - offset));
    parallel_blocks(piece.size(), share_words(), [&](std::size_t begin, std::size_t end) {
        const std::span share = piece.subspan(begin, end - begin);
        std::ranges::fill(share, 0);
        fill(offset + begin, share);
    });
    return piece;
}

bool TexelRow::all_pieces(std::span<const Part> parts,
                          const std::function<bool(const Block&)>& holds) {
    std::size_t room_words = 0;
    for (const Part& part : parts) {
        room_words = std::max(room_words, part.fill ? part.piece_words() : 0);
    }
    const std::shared_ptr<std::byte> room = os::allocate(room_words * sizeof(std::uint32_t));
    for (const Part& part : parts) {
        for (std::size_t offset = 0; offset < part.words;) {
            const Block piece{static_cast<std::uint32_t>(part.first_word + offset),
                              part.fill ? part.make_piece(offset, room)
                                        : words_in(part.memory, part.words)};
            if (!holds(piece)) {
                return false;
            }
            offset += piece.words.size();
        }
    }
    return true;
}

void TexelRow::for_each_piece(const std::function<void(const Block&)>& visit) const {
    all_pieces(parts_, [&](const Block& piece) {
        visit(piece);
        return true;
    });
}

bool TexelRow::survives_as_floats() const {
    // An index among the parts at hand usually settles it, before any other need be made.
    std::vector<Part> at_hand_first = parts_;
    std::ranges::stable_partition(at_hand_first, [](const Part& part) { return !part.fill; });
    return all_pieces(at_hand_first, [](const Block& block) {
        return !parallel_find(block.texels(), [&](std::size_t texel) {
            return is_at_risk(block.words.subspan(texel * texel_words).first<texel_words>());
        });
    });
}

} // namespace texeldb::detail
