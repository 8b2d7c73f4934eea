#include "text/row_choices.hpp"

namespace texeldb::datasets {
namespace {

constexpr std::array<std::string_view, 5> kind_words{"totals", "headers", "comments", "empty",
                                                     "all"};

std::array<bool, 4> kinds_in(const Names& option) {
    std::array<bool, 4> named{};
    for (const std::string& word : option) {
        if (word == kind_words.back()) {
            named.fill(true);
        } else {
            named.at(detail::index_of_choice(word, kind_words, "kind of row")) = true;
        }
    }
    return named;
}

} // namespace

RowChoices::RowChoices(const ReadOptions& options)
    : drops_(kinds_in(options.drop_rows)), keeps_(kinds_in(options.keep_rows)) {
    for (std::size_t i = 0; i < drops_.size(); ++i) {
        if (drops_.at(i) && keeps_.at(i)) {
            fail(ErrorKind::usage, "give --drop-rows {0} or --keep-rows {0}, not both",
                 kind_words.at(i));
        }
    }
}

void RowChoices::require_dropped(RowKind kind, std::uint64_t line, std::string_view doubt) const {
    if (!drops(kind)) {
        fail(ErrorKind::data,
             "line {0}: {1}; give --drop-rows {2} to leave such rows out, or --keep-rows {2} to "
             "read them as data",
             line, doubt, kind_words.at(index(kind)));
    }
}

} // namespace texeldb::datasets
