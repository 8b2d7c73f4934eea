#pragma once

#include "base/memory.hpp"
#include "host/dialect.hpp"
#include "host/values.hpp"
#include "layout/layout.hpp"

namespace texeldb::detail {

/// Searches take this many queries through each of their steps in turn. A step's cache misses do
/// not wait for one another, so a core has many of them under way at once.
inline constexpr std::size_t tile_rows = 256;

template <class T>
using Tile = std::array<T, tile_rows>;

/// One table's own row of texels.
class HostTexels {
public:
    using Places = std::span<const std::uint32_t>;

    explicit HostTexels(const Table& table);

    [[nodiscard]] const TableLayout& layout() const { return layout_; }
    [[nodiscard]] const std::byte* at(std::size_t word) const { return memory_.get() + 4 * word; }
    [[nodiscard]] dialect::TEXELDB db() const { return dialect::texeldb_view(memory_.get()); }

    void fetch_record_soon(const Records& records, std::uint32_t place) const {
        fetch_soon(at(records.first_word + std::uint64_t{place} * records.stride_bits / 32));
    }
    /// A field of up to 64 bits, in the record at a place.
    [[nodiscard]] std::uint64_t number(const BitField& field, std::uint32_t place) const;
    /// The same at each of the places, as integers of that many bytes.
    void read_numbers(const BitField& field, Places places, std::size_t bytes, void* out) const;

    /// For up to a tile of keys: the slot of each, and a null where the table lacks it.
    void find_slots(Arguments keys, std::size_t first, std::span<std::uint32_t> slots,
                    std::uint8_t* nulls) const;

private:
    void follow_hashes(std::span<const std::uint64_t> hashes, std::uint32_t slot_count,
                       std::span<std::uint32_t> slots) const;

    TableLayout layout_;
    std::shared_ptr<std::byte> memory_;
};

/// The search for one run of all the keys.
template <class Search>
Search search_of(const KeyArray& keys, const Guide& guide, std::size_t count) {
    return {keys.first_word,
            keys.stride,
            0,
            static_cast<std::uint32_t>(count),
            guide.roots_texel,
            guide.entries_texel,
            0,
            guide.last_root,
            guide.root_shift,
            static_cast<decltype(Search::root_origin)>(guide.root_origin)};
}

} // namespace texeldb::detail
