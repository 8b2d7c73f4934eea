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

/// A database's one logical row of texels, as blocks that follow one another without gaps.
class TexelRow {
public:
    struct Block {
        std::uint32_t first_word = 0;
        std::span<std::uint32_t> words;

        [[nodiscard]] std::size_t first_texel() const { return first_word / texel_words; }
        [[nodiscard]] std::size_t texels() const { return words.size() / texel_words; }
    };

    /// Fills in some zeroed words of a block, which start `offset` words into it.
    using Fill = std::function<void(std::size_t offset, std::span<std::uint32_t> words)>;

    /// At least that many words of zeros, in whole cache lines.
    Block add(std::size_t words);
    /// The same, but made only when they are read, a piece at a time, so that the host never holds
    /// them all. Many threads call `fill` at once, at multiples of `unit` texels. Gives the first
    /// word.
    std::uint32_t add_deferred(std::size_t words, std::size_t unit, Fill fill);

    /// Adds a copy of the values and gives their first word.
    template <class T>
    std::uint32_t add_copy(const std::vector<T>& values) {
        return add_bytes(std::as_bytes(std::span(values)));
    }

    /// Shows all of the row, in order. A piece is whole texels, and lasts only for its call.
    void for_each_piece(const std::function<void(const Block&)>& visit) const;
    [[nodiscard]] std::size_t texels() const { return words_ / texel_words; }
    [[nodiscard]] std::size_t bytes() const { return texels() * texel_bytes; }
    /// Whether no word looks like a NaN or a denormal, which a float image is allowed to change.
    [[nodiscard]] bool survives_as_floats() const;

private:
    struct Part {
        std::uint32_t first_word = 0;
        std::size_t words = 0;
        std::shared_ptr<std::byte> memory{}; ///< Unless it is deferred.
        std::size_t unit_words = 0;
        Fill fill{};

        /// What one thread makes at a time, and what all make together.
        [[nodiscard]] std::size_t share_words() const;
        [[nodiscard]] std::size_t piece_words() const;
        /// Makes the piece at `offset` in `room`.
        [[nodiscard]] std::span<std::uint32_t>
        make_piece(std::size_t offset, const std::shared_ptr<std::byte>& room) const;
    };

    Part& add_part(std::size_t words);
    std::uint32_t add_bytes(std::span<const std::byte> bytes);
    static bool all_pieces(std::span<const Part> parts,
                           const std::function<bool(const Block&)>& holds);

    std::vector<Part> parts_;
    std::size_t words_ = 0;
};

/// The cache that the tables leave free, which layouts may spend on speed.
class SpareCache {
public:
    explicit SpareCache(std::size_t bytes) : bytes_(bytes) {}

    bool spend(std::size_t bytes) {
        const bool affordable = bytes <= bytes_;
        bytes_ -= affordable ? bytes : 0;
        return affordable;
    }

private:
    std::size_t bytes_;
};

} // namespace texeldb::detail
