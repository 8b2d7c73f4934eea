#include "common/names.hpp"

#include <unordered_map>
#include <unordered_set>

namespace texeldb::datasets {
namespace {

/// For the letters that take two bytes in UTF-8.
unsigned small_letter(unsigned code) {
    struct Capitals {
        unsigned first, last, stride, shift;
    };
    constexpr auto capitals = std::to_array<Capitals>({{0xC0, 0xD6, 1, 32},
                                                       {0xD8, 0xDE, 1, 32},
                                                       {0x100, 0x12E, 2, 1},
                                                       {0x132, 0x136, 2, 1},
                                                       {0x139, 0x147, 2, 1},
                                                       {0x14A, 0x176, 2, 1},
                                                       {0x179, 0x17D, 2, 1},
                                                       {0x391, 0x3A9, 1, 32},
                                                       {0x3C2, 0x3C2, 1, 1},
                                                       {0x400, 0x40F, 1, 80},
                                                       {0x410, 0x42F, 1, 32}});
    for (const auto& [first, last, stride, shift] : capitals) {
        if (code >= first && code <= last && (code - first) % stride == 0) {
            return code + shift;
        }
    }
    return code;
}

std::string without_unit(std::string_view name) { return folded(split_unit(name).stem); }

std::optional<std::size_t> only_match(const Names& names, const std::string& wanted,
                                      std::string (*simplify)(std::string_view)) {
    const auto matches = [&](const std::string& name) { return simplify(name) == wanted; };
    if (std::ranges::count_if(names, matches) != 1) {
        return std::nullopt;
    }
    return std::ranges::find_if(names, matches) - names.begin();
}

} // namespace

std::string excerpt(std::string_view text) {
    std::size_t length = std::min<std::size_t>(text.size(), 60);
    while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) {
        --length;
    }
    std::string shown = "'";
    for (const char c : text.substr(0, length)) {
        const auto byte = static_cast<unsigned char>(c);
        shown += byte < ' ' || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
    }
    return shown + (length < text.size() ? "...'" : "'");
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(const Names& names) {
    constexpr std::size_t most = 32;
    if (names.size() <= most) {
        return join(names);
    }
    return fmt::format("{} and {} more", join(std::span(names).first(most)), names.size() - most);
}

std::string suffix_of(const fs::path& file) {
    const std::string suffix = lower_case(file.extension().string());
    return suffix == ".gz" ? lower_case(file.stem().extension().string()) : suffix;
}

Names distinct_names(Names names) {
    std::unordered_set<std::string> taken(names.begin(), names.end());
    std::unordered_map<std::string, std::size_t> uses;
    for (std::size_t i = 0; i < names.size(); ++i) {
        const bool given = !names[i].empty();
        const std::string stem = given ? names[i] : fmt::format("c{}", i);
        std::size_t& use = uses[names[i]];
        if (given && ++use == 1) {
            continue;
        }
        names[i] = stem;
        for (std::size_t n = std::max<std::size_t>(use, 2); !taken.insert(names[i]).second; ++n) {
            names[i] = fmt::format("{}_{}", stem, n);
        }
    }
    return names;
}

Names names_of(const std::vector<Column>& columns) {
    Names names;
    names.reserve(columns.size());
    for (const Column& column : columns) {
        names.push_back(column.name());
    }
    return names;
}

std::string folded(std::string_view name) {
    std::string text = lower_case(name);
    for (std::size_t i = 0; i + 1 < text.size(); ++i) {
        if ((text[i] & 0xE0) == 0xC0) {
            const unsigned code = small_letter((text[i] & 0x1FU) << 6U | (text[i + 1] & 0x3FU));
            text[i] = static_cast<char>(0xC0U | code >> 6U);
            text[++i] = static_cast<char>(0x80U | (code & 0x3FU));
        }
    }
    return text;
}

NameParts split_unit(std::string_view name) {
    name = trimmed(name);
    const std::size_t open = name.find_first_of("([");
    if (open == 0 || open == std::string_view::npos) {
        return {name, {}};
    }
    const std::string_view rest = name.substr(open + 1);
    return {trimmed(name.substr(0, open)), trimmed(rest.substr(0, rest.find_last_of(")]")))};
}

std::optional<std::size_t> find_name(const Names& names, std::string_view wanted) {
    if (const auto exact = std::ranges::find(names, wanted); exact != names.end()) {
        return exact - names.begin();
    }
    const std::string plain = folded(trimmed(wanted));
    const auto other_case = only_match(names, plain, folded);
    return other_case ? other_case : only_match(names, plain, without_unit);
}

std::size_t require_name(const Names& names, std::string_view wanted, std::string_view what) {
    const auto found = find_name(names, wanted);
    if (found) {
        return *found;
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (wanted == fmt::format("c{}", i)) {
            return i;
        }
    }
    return detail::index_of_name(wanted, names, what);
}

Assignment parse_assignment(std::string_view text, std::string_view form) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string_view::npos || equals == 0) {
        fail(ErrorKind::usage, "{} does not fit {}", excerpt(text), form);
    }
    return {std::string(trimmed(text.substr(0, equals))),
            std::string(trimmed(text.substr(equals + 1)))};
}

} // namespace texeldb::datasets
