#include "text/commented_names.hpp"

#include "common/names.hpp"
#include "text/cells.hpp"

#include <set>

namespace texeldb::datasets {
namespace {

/// Whatever separates them, each with its unit.
Names words_in(std::string text) {
    std::ranges::replace_if(
        text, [](char c) { return contains(std::string_view(",;|:#\t"), c); }, ' ');
    Names words;
    for (std::string_view rest = text; !trimmed(rest).empty();) {
        words.emplace_back(take_word(rest));
    }
    return join_brackets(words, ' ');
}

std::string plain_name(std::string_view name) {
    const std::string plain = folded(split_unit(name).stem);
    if (is_one_of(plain, {"lng", "long", "longitude"})) {
        return "lon";
    }
    return plain == "latitude" ? "lat" : plain;
}

/// Where each parameter is first named; empty unless all are.
std::vector<std::size_t> places_of(const Names& parameters, Names words) {
    std::ranges::transform(words, words.begin(), plain_name);
    std::vector<std::size_t> places;
    for (const std::string& parameter : parameters) {
        const auto word = std::ranges::find(words, plain_name(parameter));
        if (word == words.end()) {
            return {};
        }
        places.push_back(word - words.begin());
    }
    return places;
}

/// As NumPy writes its header.
Names cells_as_names(const SampleRow& row, std::size_t width) {
    if (!row.is_comment || row.used() != width || width < 2) {
        return {};
    }
    Names names;
    for (const std::string& cell : std::span(row.cells).first(width)) {
        names.emplace_back(trimmed(cell));
    }
    if (!std::ranges::all_of(names, is_label) ||
        std::set(names.begin(), names.end()).size() != width) {
        return {};
    }
    names[0].insert(0, names[0].starts_with("of ") ? "# " : ""); // # of items
    return names;
}

} // namespace

Names commented_names(std::span<const SampleRow> above, std::size_t width,
                      const Names& parameters) {
    const SampleRow* crossed = nullptr;
    for (std::size_t i = above.size(); i-- > 0 && parameters.size() > 1;) {
        const std::string text = join(above[i].cells, " ");
        const std::string after_caption = text.substr(text.find(':') + 1);
        for (const Names& names : {words_in(after_caption), cells_as_names(above[i], width)}) {
            if (names.size() == width && !places_of(parameters, names).empty()) {
                return names;
            }
        }
        crossed =
            std::ranges::is_sorted(places_of(parameters, words_in(text))) ? crossed : &above[i];
    }
    if (crossed != nullptr) {
        fail(ErrorKind::data,
             "line {} names the parameters in another order than the table's ({}); give --names "
             "for the columns' order, or --by-position if it is the table's",
             crossed->line, listed(parameters));
    }
    return cells_as_names(above.back(), width);
}

} // namespace texeldb::datasets
