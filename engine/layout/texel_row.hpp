#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace texeldb::detail {

inline constexpr std::size_t texel_bytes = 16;
inline constexpr std::size_t texel_words = 4;
inline constexpr std::size_t line_words = 32; ///< A GPU's cache line: 128 bytes.

constexpr std::size_t divide_up(std::size_t value, std::size_t unit) {
    return (value + unit - 1) / unit;
}
constexpr std::size_t round_up(std::size_t value, std::size_t unit) {
    return divide_up(value, unit) * unit;
}

/// A database's one logical row of texels, as blocks that follow one another.
class TexelRow {
public:
    struct Block {
        std::uint32_t first_word = 0;
        std::span<std::uint32_t> words;

        [[nodiscard]] std::size_t first_texel() const { return first_word / texel_words; }
        [[nodiscard]] std::size_t texels() const { return words.size() / texel_words; }
        /// Whether no word looks like a NaN or a denormal, which a float image may change.
        [[nodiscard]] bool survives_as_floats() const;
    };

    /// Fills in some words of a block, which start `offset` words into it.
    using Fill = std::function<void(std::size_t offset, std::span<std::uint32_t> words)>;

    /// At least that many words of zeros, in whole cache lines.
    Block add(std::size_t words);
    /// The same, but made only when they are read, a piece at a time, so that the host never holds
    /// them all. Many threads call `fill` at once, on zeros, at multiples of `unit` texels. Gives
    /// the first word.
    std::uint32_t add_deferred(std::size_t words, std::size_t unit, Fill fill);
    /// The same, but one call of `fill` writes every word of a piece, which is whole texels.
    std::uint32_t add_in_pieces(std::size_t words, std::size_t piece_words, Fill fill);

    /// Adds a copy of the values and gives their first word.
    template <class T>
    std::uint32_t add_copy(const std::vector<T>& values) {
        return add_bytes(std::as_bytes(std::span(values)));
    }
    std::uint32_t add_bytes(std::span<const std::byte> bytes);
    /// Leaves a gap, in a row that is only some changes to another.
    void skip_to(std::uint32_t word) { words_ = word; }

    /// Shows the row in order, until `visit` returns false, and says whether it got to the end.
    /// A piece is whole texels. Each deferred one is made where `room` says, which must have
    /// `piece_bytes()`.
    bool for_each_piece(const std::function<std::byte*()>& room,
                        const std::function<bool(const Block&)>& visit) const;
    /// `all` has room for `bytes()`.
    void write_to(std::byte* all) const;
    [[nodiscard]] std::vector<std::byte> to_bytes() const;
    /// The most that is made at a time.
    [[nodiscard]] std::size_t piece_bytes() const;
    [[nodiscard]] std::size_t texels() const { return words_ / texel_words; }
    [[nodiscard]] std::size_t bytes() const { return texels() * texel_bytes; }
    /// Whether the words that are not deferred survive as floats. An index among them seldom does.
    [[nodiscard]] bool may_survive_as_floats() const;

private:
    struct Part {
        std::uint32_t first_word = 0;
        std::size_t words = 0;
        std::shared_ptr<std::byte> memory{}; ///< Unless it is deferred.
        std::size_t piece_words = 0;
        Fill fill{};
    };

    Part& add_part(std::size_t words);

    std::vector<Part> parts_;
    std::size_t words_ = 0;
};

/// The cache that the tables leave free, which layouts may spend on speed.
class SpareCache {
public:
    explicit SpareCache(std::size_t bytes) : bytes_(bytes) {}

    [[nodiscard]] std::size_t bytes() const { return bytes_; }

    bool spend(std::size_t bytes) {
        const bool affordable = bytes <= bytes_;
        bytes_ -= affordable ? bytes : 0;
        return affordable;
    }

private:
    std::size_t bytes_;
};

} // namespace texeldb::detail
