#include "plan/groups.hpp"

#include "base/fail.hpp"
#include "base/lists.hpp"
#include "base/memory.hpp"
#include "table/index/perfect_hash.hpp"

#include <algorithm>
#include <numeric>

namespace texeldb::detail {

namespace {

/// So many keys stay in a core's own cache.
constexpr std::size_t cached_groups = 1 << 14;

} // namespace

Groups::Groups(const Plan& plan) {
    if (plan.groups) {
        key_words_ += plan.groups->keys.size();
        measures_ = transformed(plan.groups->measures, [&](const GroupSink::Measure& measure) {
            return Accumulators(measure.kind, plan.nodes[measure.node].type.element);
        });
    }
}

inline std::uint32_t& Groups::slot_for(Key wanted, std::uint64_t hash) {
    for (;; ++hash) {
        std::uint32_t& slot = slots_[hash & (slots_.size() - 1)];
        std::uint64_t differences = 0;
        for (std::size_t word = 0; slot != no_row && word < key_words_; ++word) {
            differences |= wanted[word] ^ keys_[slot * key_words_ + word];
        }
        if (differences == 0) {
            return slot;
        }
    }
}

/// Calls `action(number, key, slot)`, having asked for a few slots ahead.
template <class Action>
void Groups::for_each_slot(std::span<const std::uint64_t> keys, const Action& action) {
    std::array<std::uint64_t, 32> hashes{};
    const std::size_t count = keys.size() / key_words_;
    const auto key_at = [&](std::size_t i) { return keys.subspan(i * key_words_, key_words_); };
    for (std::size_t first = 0; first < count; first += hashes.size()) {
        const std::size_t size = std::min(hashes.size(), count - first);
        for (std::size_t i = 0; i < size; ++i) {
            const Key key = key_at(first + i);
            hashes[i] =
                std::accumulate(key.begin(), key.end() - 1, key.back(),
                                [](auto hash, auto word) { return PerfectHash::mix(hash, word); });
            fetch_soon(&slots_[hashes[i] & (slots_.size() - 1)]);
        }
        for (std::size_t i = 0; size_ > cached_groups && i < size; ++i) {
            const std::uint32_t group = slots_[hashes[i] & (slots_.size() - 1)];
            fetch_soon(&keys_[group == no_row ? 0 : group * key_words_]);
        }
        for (std::size_t i = 0; i < size; ++i) {
            action(first + i, key_at(first + i), slot_for(key_at(first + i), hashes[i]));
        }
    }
}

/// With room for that many more groups.
void Groups::index(std::size_t more) {
    if (indexed_ == size_ && 2 * (size_ + more) <= slots_.size()) {
        return;
    }
    slots_ = large_vector(std::bit_ceil(4 * size_ + 2 * more), no_row);
    for_each_slot(std::span(keys_).first(size_ * key_words_),
                  [](std::size_t group, Key, std::uint32_t& slot) {
                      slot = static_cast<std::uint32_t>(group);
                  });
    indexed_ = size_;
}

std::uint32_t Groups::add_new(Key key) {
    if (size_ == GroupSink::most_groups) {
        refuse_too_many_groups();
    }
    if (keys_.size() == size_ * key_words_) {
        const std::size_t room = std::max<std::size_t>(2 * size_, 16);
        keys_.resize(room * key_words_);
        std::ranges::for_each(measures_, [&](Accumulators& each) { each.make_room(room); });
    }
    std::ranges::copy(key, &keys_[size_ * key_words_]);
    return static_cast<std::uint32_t>(size_++);
}

void Groups::find_or_add(std::span<const std::uint64_t> keys, std::span<std::uint32_t> groups) {
    index(groups.size());
    for_each_slot(keys, [&](std::size_t i, Key key, std::uint32_t& slot) {
        groups[i] = slot = slot == no_row ? add_new(key) : slot;
    });
    indexed_ = size_;
}

std::vector<std::uint32_t> Groups::add(Groups other) {
    if (size_ == 0) {
        *this = std::move(other);
        return numbers_below<std::uint32_t>(size_);
    }
    std::vector<std::uint32_t> numbers(other.size());
    find_or_add(std::span(other.keys_).first(other.size() * key_words_), numbers);
    for (std::size_t m = 0; m < measures_.size(); ++m) {
        measures_[m].merge(numbers, other.measures_[m]);
    }
    return numbers;
}

void Groups::recode(std::size_t part, const std::function<std::uint64_t(std::uint64_t)>& new_bits) {
    for (std::size_t group = 0; group < size_; ++group) {
        if (const Datum old = key(group, part); !old.null) {
            keys_[group * key_words_ + part] = new_bits(old.bits);
        }
    }
    slots_.clear();
}

void refuse_too_many_groups() {
    fail(ErrorKind::data,
         "the rows fall into more than {} groups, which is the limit; group by fewer or coarser "
         "keys",
         GroupSink::most_groups);
}

Datum Groups::key(std::size_t group, std::size_t part) const {
    const Key words = key_of(group);
    return {words[part], (words.back() >> part & 1) != 0};
}

} // namespace texeldb::detail
