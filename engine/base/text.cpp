#include "base/text.hpp"

#include "base/fail.hpp"

#include <boost/locale/utf.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace texeldb::detail {
namespace {

/// Letters added, dropped, changed, or swapped with a neighbour.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    std::vector<std::size_t> above;
    for (std::size_t i = 1; i <= a.size(); ++i) {
        const std::vector<std::size_t> two_above = std::exchange(above, row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min(
                {above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1), above[j] + 1, row[j - 1] + 1});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], two_above[j - 2] + 1);
            }
        }
    }
    return row.back();
}

} // namespace

std::string join(std::span<const std::string> parts, std::string_view separator) {
    std::string joined;
    for (const std::string& part : parts) {
        joined.append(&part != parts.data() ? separator : "").append(part);
    }
    return joined;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return lower;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

bool is_utf8(std::string_view text) {
    namespace utf = boost::locale::utf;
    for (auto next = text.begin(); next != text.end();) {
        const utf::code_point point = utf::utf_traits<char>::decode(next, text.end());
        if (point == utf::illegal || point == utf::incomplete) {
            return false;
        }
    }
    return true;
}

std::string format_bytes(double bytes) {
    if (bytes < 1000) {
        return fmt::format("{:.0f} B", bytes);
    }
    constexpr std::array units{"kB", "MB", "GB", "TB"};
    std::size_t unit = 0;
    for (bytes /= 1000; bytes >= 999.95 && unit + 1 < units.size(); ++unit) {
        bytes /= 1000;
    }
    return fmt::format("{:.1f} {}", bytes, units.at(unit));
}

std::string suggest(std::string_view name, std::span<const std::string> known) {
    if (known.empty()) {
        return "there are none";
    }
    const std::string wanted = lower_case(name.substr(0, 256));
    const auto distance = [&](const std::string& other) {
        return edit_distance(wanted, lower_case(other));
    };
    const std::string& nearest = *std::ranges::min_element(known, {}, distance);
    const bool close = distance(nearest) <= (wanted.size() + 2) / 3 && wanted.size() > 1;
    constexpr std::size_t most_listed = 24;
    return fmt::format("{}the choices are: {}{}",
                       close ? fmt::format("did you mean '{}'? ", nearest) : "",
                       join(known.first(std::min(known.size(), most_listed))),
                       known.size() > most_listed ? ", ..." : "");
}

std::size_t index_of_name(std::string_view name, std::span<const std::string> known,
                          std::string_view what) {
    const auto found = std::ranges::find(known, name);
    if (found == known.end()) {
        fail(ErrorKind::data, "no {} '{}'; {}", what, name, suggest(name, known));
    }
    return static_cast<std::size_t>(found - known.begin());
}

std::size_t index_of_choice(std::string_view word, std::span<const std::string_view> choices,
                            std::string_view what) {
    const auto found = std::ranges::find(choices, word);
    if (found == choices.end()) {
        const std::vector<std::string> known(choices.begin(), choices.end());
        fail(ErrorKind::usage, "unknown {} '{}'; {}", what, word, suggest(word, known));
    }
    return static_cast<std::size_t>(found - choices.begin());
}

} // namespace texeldb::detail
