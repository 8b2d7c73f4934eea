#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <span>

/// Opening passes over millions of values whose source and type are known only at run time. Taking
/// them a batch at a time spreads the cost of finding out, and lets their cache misses overlap.
namespace texeldb::detail {

inline constexpr std::size_t batch_size = 256;

/// Gives the values at the places from `first` on, at most `batch_size` of them.
template <class Value>
using BatchReader = std::function<void(std::size_t first, std::span<Value> values)>;

template <class Value, class ValueAt>
BatchReader<Value> one_by_one(ValueAt value_at) {
    return [value_at = std::move(value_at)](std::size_t first, std::span<Value> values) {
        for (Value& value : values) {
            value = value_at(first++);
        }
    };
}

/// Calls `action(place, value)` for the places from `begin` to `end`, in order.
template <class Value, class Action>
void for_each_read(const BatchReader<Value>& read, std::size_t begin, std::size_t end,
                   Action&& action) {
    std::array<Value, batch_size> room; // NOLINT(*-member-init): a single value must be cheap too.
    while (begin < end) {
        const std::span batch = std::span(room).first(std::min(batch_size, end - begin));
        read(begin, batch);
        for (const Value& value : batch) {
            action(begin++, value);
        }
    }
}

} // namespace texeldb::detail
