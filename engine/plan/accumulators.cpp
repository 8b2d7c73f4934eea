#include "plan/accumulators.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace texeldb::detail {
namespace {

/// Calls `action(group, value)` for each row that is not null.
template <class Action>
void for_each_value(Accumulators::GroupNumbers groups, const ColumnView& values,
                    const Action& action) {
    visit_storage(values.type().element, [&]<class T>(T) {
        if constexpr (!std::is_same_v<T, Half>) { // The planner has widened those.
            for (std::size_t row = 0; row < groups.size(); ++row) {
                if (!values.is_null(row)) {
                    action(groups[row], load<T>(values.data(), row));
                }
            }
        }
    });
}

/// As `order_key`, for a type that is known at compile time.
template <class T>
std::uint64_t order_key_of_value(T value) {
    using Key = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    if constexpr (std::is_floating_point_v<T>) {
        return std::isnan(value) ? std::numeric_limits<Key>::max() : ordered(value);
    } else {
        constexpr Key top = std::numeric_limits<Key>::max() / 2 + 1;
        return static_cast<Key>(static_cast<Key>(value) + (std::is_signed_v<T> ? top : 0));
    }
}

} // namespace

std::uint64_t extreme_flip(MeasureKind kind, Type type) {
    return kind == MeasureKind::min ? ~std::uint64_t{0} >> (size_of(type) == 8 ? 0 : 32) : 0;
}

Accumulators::Accumulators(MeasureKind kind, Type type)
    : kind_(kind), type_(type), limbs_(kind == MeasureKind::sum ? ExactSum::all_limbs : 0) {}

void Accumulators::make_room(std::size_t groups) {
    words_.resize(groups);
    for (std::vector<std::uint64_t>& limb : limbs_) {
        limb.resize(limb.empty() ? 0 : groups);
    }
}

void Accumulators::use_limb(std::size_t limb) {
    limbs_.at(limb).resize(words_.size());
    first_limb_ = std::min(first_limb_, limb);
    end_limb_ = std::max(end_limb_, limb + 1);
}

inline void Accumulators::add_to_limb(std::uint32_t group, std::size_t limb, std::int64_t amount) {
    for (; amount != 0; limb += 2) {
        if (limbs_[limb].empty()) {
            use_limb(limb);
        }
        const auto added = static_cast<std::uint64_t>(amount);
        const std::uint64_t old = limbs_[limb][group];
        const std::uint64_t total = limbs_[limb][group] = old + added;
        if (((old ^ total) & (added ^ total)) < sign_bit) {
            return;
        }
        amount = amount < 0 ? -1 : 1;
    }
}

/// kernels/batch/groups.cl does the same.
template <class Value>
void Accumulators::add_to_sum(std::uint32_t group, Value value) {
    if constexpr (std::is_integral_v<Value>) {
        const auto amount = static_cast<std::int64_t>(+value);
        add_to_limb(group, ExactSum::unit_limb, amount);
        add_to_limb(group, ExactSum::unit_limb + 2, std::is_unsigned_v<Value> && amount < 0);
    } else if (!std::isfinite(value)) {
        words_[group] |= std::isnan(value) ? ExactSum::nan
                         : value > 0       ? ExactSum::infinity
                                           : ExactSum::minus_infinity;
    } else {
        using Limits = std::numeric_limits<Value>;
        using Bits = std::conditional_t<sizeof(Value) == 8, std::uint64_t, std::uint32_t>;
        const std::uint64_t bits = std::bit_cast<Bits>(std::abs(value));
        const std::uint64_t exponent = std::max<std::uint64_t>(bits >> (Limits::digits - 1), 1);
        const std::uint64_t digits = bits - ((exponent - 1) << (Limits::digits - 1));
        const std::size_t first_bit =
            32 * ExactSum::unit_limb + exponent - (Limits::digits - Limits::min_exponent + 1);
        const std::int64_t sign = std::signbit(value) ? -1 : 1;
        const std::uint64_t moved = digits << first_bit % 32;
        if constexpr (sizeof(Value) == 4) {
            add_to_limb(group, first_bit / 32, sign * static_cast<std::int64_t>(moved));
        } else {
            add_to_limb(group, first_bit / 32, sign * static_cast<std::uint32_t>(moved));
            add_to_limb(group, first_bit / 32 + 1,
                        sign * static_cast<std::int64_t>(digits >> (32 - first_bit % 32)));
        }
    }
}

void Accumulators::add(GroupNumbers groups, const ColumnView& values) {
    if (kind_ == MeasureKind::count) {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            words_[groups[row]] += values.is_null(row) ? 0 : 1;
        }
    } else if (kind_ == MeasureKind::sum) {
        for_each_value(groups, values,
                       [&](std::uint32_t group, auto value) { this->add_to_sum(group, value); });
    } else {
        const std::uint64_t flip = extreme_flip(kind_, type_);
        const std::uint64_t most = type_ == Type::boolean ? 1 : ~std::uint64_t{0};
        for_each_value(groups, values, [&](std::uint32_t group, auto value) {
            words_[group] =
                std::max(words_[group], std::min(order_key_of_value(value), most) ^ flip);
        });
    }
}

void Accumulators::merge_words(GroupNumbers groups, Words words) {
    for (std::size_t i = 0; i < groups.size(); ++i) {
        std::uint64_t& own = words_[groups[i]];
        own = kind_ == MeasureKind::count ? own + words[i]
              : kind_ == MeasureKind::sum ? own | words[i]
                                          : std::max(own, words[i]);
    }
}

void Accumulators::merge_limbs(GroupNumbers groups, std::size_t limb, Words amounts) {
    for (std::size_t i = 0; i < groups.size(); ++i) {
        add_to_limb(groups[i], limb, static_cast<std::int64_t>(amounts[i]));
    }
}

void Accumulators::merge(GroupNumbers groups, const Accumulators& other) {
    merge_words(groups, other.words_);
    for (std::size_t limb = other.first_limb_; limb < other.end_limb_; ++limb) {
        if (!other.limbs_[limb].empty()) {
            merge_limbs(groups, limb, other.limbs_[limb]);
        }
    }
}

Datum Accumulators::extreme(std::size_t group) const {
    return from_order_key(type_, words_[group] ^ extreme_flip(kind_, type_));
}

ExactSum Accumulators::sum(std::size_t group,
                           std::span<std::int64_t, ExactSum::all_limbs> room) const {
    for (std::size_t limb = first_limb_; limb < end_limb_; ++limb) {
        room[limb] = limbs_[limb].empty() ? 0 : static_cast<std::int64_t>(limbs_[limb][group]);
    }
    return {room.subspan(first_limb_, end_limb_ - first_limb_), first_limb_,
            static_cast<std::uint32_t>(words_[group])};
}

} // namespace texeldb::detail
