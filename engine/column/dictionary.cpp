#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/limits.hpp"
#include "base/memory.hpp"

#include <texeldb/dictionary.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

namespace texeldb {
namespace {

/// About as many cache misses as a core keeps in flight, twice over.
constexpr std::size_t group_size = 32;

std::uint32_t hash_of(std::string_view text) {
    return static_cast<std::uint32_t>(detail::hash_text(text));
}

/// Where the search for a hash starts.
std::size_t home_of(std::uint32_t hash, std::size_t slots) {
    return static_cast<std::size_t>(std::uint64_t{hash} * slots >> 32);
}

std::size_t after(std::size_t slot, std::size_t slots) { return slot + 1 == slots ? 0 : slot + 1; }

std::size_t slots_for(std::size_t strings) { return strings * 3 / 2 + 1; }

void check_length(std::size_t bytes) {
    if (bytes > detail::limits::string_bytes) {
        detail::fail(ErrorKind::data, "a string of {} bytes is over the limit of {}", bytes,
                     detail::limits::string_bytes);
    }
}

void check_count(std::size_t strings) {
    if (strings > detail::limits::rows) {
        detail::fail(ErrorKind::data, "there are over {} distinct strings", detail::limits::rows);
    }
}

[[noreturn]] void refuse_string(std::size_t code) {
    detail::fail(ErrorKind::data, "string {} of the dictionary is misplaced or repeated", code);
}

} // namespace

Dictionary::Dictionary(SharedBytes text, SharedBytes ends)
    : lent_text_(std::move(text)), lent_ends_(std::move(ends)) {
    check_count(size());
    std::uint64_t begin = 0;
    for (std::size_t code = 0; code < size(); ++code) {
        const std::uint64_t end = this->ends()[code];
        if (end < begin || end > lent_text_.size) {
            refuse_string(code);
        }
        check_length(end - std::exchange(begin, end));
    }
    lent_text_.size = begin;
    index_lent_strings();
}

/// Which of several strings gets a slot depends on the order in which the cores arrive. No code
/// does.
void Dictionary::index_lent_strings() {
    slots_ = detail::large_vector<Slot>(slots_for(size()));
    const auto claim = [&](Slot wanted) {
        for (std::size_t at = home_of(wanted.hash, slots_.size());; at = after(at, slots_.size())) {
            Slot held;
            if (std::atomic_ref(slots_[at]).compare_exchange_strong(held, wanted)) {
                return;
            }
            if (held.hash == wanted.hash && (*this)[held.code] == (*this)[wanted.code]) {
                refuse_string(std::max(held.code, wanted.code));
            }
        }
    };
    detail::parallel_blocks(size(), 1 << 15, [&](std::size_t begin, std::size_t end) {
        std::array<Slot, group_size> group;
        for (std::size_t first = begin; first < end; first += group_size) {
            const std::size_t count = std::min(group_size, end - first);
            for (std::size_t i = 0; i < count; ++i) {
                const auto code = static_cast<std::uint32_t>(first + i);
                group[i] = {hash_of((*this)[code]), code};
                detail::fetch_soon(&slots_[home_of(group[i].hash, slots_.size())]);
            }
            std::ranges::for_each(std::span(group).first(count), claim);
        }
    });
}

std::uint32_t Dictionary::add(std::string_view text) {
    own_with_room_for(1);
    return add_hashed(text, hash_of(text));
}

std::vector<std::uint32_t> Dictionary::add_all(std::span<const std::string_view> texts) {
    std::vector<std::uint32_t> codes(texts.size());
    std::array<std::uint32_t, group_size> hashes{};
    for (std::size_t first = 0; first < texts.size(); first += group_size) {
        const auto group = texts.subspan(first, std::min(group_size, texts.size() - first));
        own_with_room_for(group.size());
        std::ranges::transform(group, hashes.begin(), hash_of);
        prefetch(std::span(hashes).first(group.size()));
        for (std::size_t i = 0; i < group.size(); ++i) {
            codes[first + i] = add_hashed(group[i], hashes[i]);
        }
    }
    return codes;
}

void Dictionary::reserve(std::size_t strings, std::size_t bytes) {
    own_with_room_for(strings);
    ends_.reserve(ends_.size() + strings);
    text_.reserve(text_.size() + bytes);
}

/// A slot leads to a string's bounds, and those to its text.
void Dictionary::prefetch(std::span<const std::uint32_t> hashes) const {
    for (const std::uint32_t hash : hashes) {
        detail::fetch_soon(&slots_[home_of(hash, slots_.size())]);
    }
    std::array<std::uint32_t, group_size + 1> known{};
    std::size_t count = 0;
    for (const std::uint32_t hash : hashes) {
        const Slot& slot = slots_[home_of(hash, slots_.size())];
        known[count] = slot.code;
        count += slot.hash == hash && slot.code != absent ? 1 : 0;
    }
    for (const std::uint32_t code : std::span(known).first(count)) {
        detail::fetch_soon(text_.data() + ends_[code]);
    }
}

std::uint32_t Dictionary::add_hashed(std::string_view text, std::uint32_t hash) {
    Slot& slot = slots_[slot_of(text, hash)];
    if (slot.code != absent) {
        return slot.code;
    }
    check_length(text.size());
    check_count(ends_.size() + 1);
    text_.append(text);
    ends_.push_back(text_.size());
    slot = {hash, static_cast<std::uint32_t>(ends_.size() - 1)};
    return slot.code;
}

std::uint32_t Dictionary::find(std::string_view text) const {
    if (slots_.empty()) {
        return absent;
    }
    return slots_[slot_of(text, hash_of(text))].code;
}

std::string_view Dictionary::operator[](std::uint32_t code) const {
    const std::span<const std::uint64_t> all = ends();
    if (code >= all.size()) {
        return {};
    }
    const std::uint64_t begin = code == 0 ? 0 : all[code - 1];
    return {text().data() + begin, all[code] - begin};
}

std::size_t Dictionary::slot_of(std::string_view text, std::uint32_t hash) const {
    std::size_t at = home_of(hash, slots_.size());
    while (slots_[at].code != absent &&
           (slots_[at].hash != hash || (*this)[slots_[at].code] != text)) {
        at = after(at, slots_.size());
    }
    return at;
}

void Dictionary::own_with_room_for(std::size_t more) {
    if (is_lent()) {
        text_ = text();
        ends_ = std::vector(ends().begin(), ends().end());
    }
    const std::size_t needed = slots_for(ends_.size() + more);
    if (needed <= slots_.size()) {
        return;
    }
    const std::size_t size = std::max(needed, 2 * slots_.size());
    for (const Slot& slot : std::exchange(slots_, detail::large_vector<Slot>(size))) {
        if (slot.code != absent) {
            std::size_t at = home_of(slot.hash, size);
            while (slots_[at].code != absent) {
                at = after(at, size);
            }
            slots_[at] = slot;
        }
    }
}

} // namespace texeldb
