#pragma once

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

#include <texeldb/datasets.hpp>

#include <algorithm>

/// What every file of this library uses.
namespace texeldb::datasets {

namespace fs = std::filesystem;
namespace limits = detail::limits;
using detail::at_place;
using detail::fail;
using detail::is_blank;
using detail::is_digit;
using detail::is_one_of;
using detail::join;
using detail::lower_case;
using detail::trimmed;

using Names = std::vector<std::string>;
using Notes = std::vector<std::string>;
/// Fills the buffer, or as much of it as there are bytes left for, and returns the count.
using ReadBytes = std::function<std::size_t(char* out, std::size_t size)>;

constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Removes `prefix` from the front of `text`, if it is there.
constexpr bool take(std::string_view& text, std::string_view prefix) {
    const bool present = text.starts_with(prefix);
    text.remove_prefix(present ? prefix.size() : 0);
    return present;
}

/// Removes and returns the next run of characters other than blanks; empty after the last.
constexpr std::string_view take_word(std::string_view& text) {
    text = trimmed(text);
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    text.remove_prefix(word.size());
    return word;
}

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
    return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

} // namespace texeldb::datasets
