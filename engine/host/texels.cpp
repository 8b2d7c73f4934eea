#include "host/texels.hpp"

#include "base/limits.hpp"
#include "layout/texels.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// Calls `action` with a function from a place to the field's number there.
template <class Action>
void visit_field(const HostTexels& texels, const BitField& field, const Action& action) {
    const std::byte* const records = texels.at(field.records.first_word);
    const std::uint64_t stride = field.records.stride_bits;
    const std::uint64_t first_bit = field.first_bit;
    const std::uint64_t base = field.base;
    if (field.bits == 0) {
        action([=](std::uint32_t /*place*/) { return base; });
    } else if (field.bits == 64) {
        action([=](std::uint32_t place) {
            return base + load<std::uint64_t>(records + (place * stride + first_bit) / 8, 0);
        });
    } else {
        action([=, mask = (std::uint64_t{1} << field.bits) - 1](std::uint32_t place) {
            const std::uint64_t bit = place * stride + first_bit;
            return base + (load<std::uint32_t>(records, bit / 32) >> bit % 32 & mask);
        });
    }
}

} // namespace

HostTexels::HostTexels(const Table& table) : layout_{table} {
    const Texels texels(
        {table}, {.grid_layout = GridLayout::row_major, .for_gpu = false, .keeps_codes = false});
    layout_ = texels.layouts[0];
    memory_ = os::allocate(texels.row.bytes());
    texels.row.write_to(memory_.get());
}

std::uint64_t HostTexels::number(const BitField& field, std::uint32_t place) const {
    std::uint64_t found = 0;
    visit_field(*this, field, [&](auto number_at) { found = number_at(place); });
    return found;
}

void HostTexels::read_numbers(const BitField& field, Places places, std::size_t bytes,
                              void* out) const {
    visit_field(*this, field, [=](auto number_at) {
        visit_width(bytes, [=]<class T>(T) {
            for (std::size_t i = 0; i < places.size(); ++i) {
                store(out, i, static_cast<T>(number_at(places[i])));
            }
        });
    });
}

void HostTexels::follow_hashes(std::span<const std::uint64_t> hashes, std::uint32_t slot_count,
                               std::span<std::uint32_t> slots) const {
    const auto buckets = static_cast<std::uint32_t>(layout_.data().keys->hash->pilots.size());
    const std::uint32_t pilots = layout_.slots.pilots_word;
    const Records records = layout_.slots.keys[0].records;
    for (const std::uint64_t hash : hashes) {
        fetch_soon(at(pilots + dialect::texeldb_bucket(hash, buckets) / 2));
    }
    for (std::size_t i = 0; i < hashes.size(); ++i) {
        slots[i] = dialect::texeldb_slot(db(), hashes[i], pilots, buckets, slot_count);
        fetch_record_soon(records, slots[i]);
    }
}

void HostTexels::find_slots(Arguments keys, std::size_t first, std::span<std::uint32_t> slots,
                            std::uint8_t* nulls) const {
    const TableData& table = layout_.data();
    const KeyIndex& index = *table.keys;
    const std::size_t count = slots.size();
    const std::uint32_t slot_count = table.rows() == 0 ? 1 : index.slots();
    if (table.rows() == 0) {
        std::fill_n(nulls, count, 1);
    }

    std::array<Tile<std::uint64_t>, limits::key_parts> parts; // NOLINT: filled as far as needed.
    Tile<std::uint64_t> numbers;                              // NOLINT: the same.
    std::fill_n(numbers.begin(), count, index.hash ? index.hash->seed : 0);
    for (std::size_t part = 0; part < keys.size(); ++part) {
        const std::uint64_t flip = order_flip(table.key_parts[part].type().element);
        widen_integers(keys[part].slice(first, first + count), parts[part].data());
        for (std::size_t i = 0; i < count; ++i) {
            numbers[i] = index.hash ? dialect::texeldb_mix(numbers[i], parts[part][i] ^ flip)
                                    : (parts[part][i] ^ flip) - index.dense_first;
        }
    }
    if (index.hash) {
        follow_hashes({numbers.data(), count}, slot_count, slots);
    } else {
        for (std::size_t i = 0; i < count; ++i) {
            slots[i] =
                static_cast<std::uint32_t>(std::min<std::uint64_t>(numbers[i], slot_count - 1));
            nulls[i] |= numbers[i] >= slot_count ? 1 : 0;
        }
    }
    for (std::size_t part = 0; part < layout_.slots.keys.size(); ++part) {
        read_numbers(layout_.slots.keys[part], slots, sizeof(std::uint64_t), numbers.data());
        for (std::size_t i = 0; i < count; ++i) {
            nulls[i] |= numbers[i] != parts[part][i] ? 1 : 0;
        }
    }
}

} // namespace texeldb::detail
