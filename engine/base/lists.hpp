#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <ranges>
#include <vector>

namespace texeldb::detail {

/// 0, 1, 2 and so on.
template <class Number>
std::vector<Number> numbers_below(std::size_t end) {
    std::vector<Number> numbers(end);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

/// What `make`, a function or a member, gives for each item. It takes them in order.
template <std::ranges::sized_range Items, class Make>
auto transformed(const Items& items, const Make& make) {
    std::vector<std::remove_cvref_t<decltype(std::invoke(make, *std::ranges::begin(items)))>> made;
    made.reserve(std::ranges::size(items));
    for (const auto& item : items) {
        made.push_back(std::invoke(make, item));
    }
    return made;
}

/// The place of the first item whose `key` equals the wanted one's, which is added if there is
/// none.
template <class Item, class Key = std::identity>
std::size_t find_or_add(std::vector<Item>& items, std::type_identity_t<Item> wanted, Key key = {}) {
    const auto found = std::ranges::find(items, std::invoke(key, wanted), key);
    const auto place = static_cast<std::size_t>(found - items.begin());
    if (place == items.size()) {
        items.push_back(std::move(wanted));
    }
    return place;
}

} // namespace texeldb::detail
