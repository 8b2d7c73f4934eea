#pragma once

#include "common/base.hpp"

namespace texeldb::datasets {

/// Text from a file, in quotes, made short and printable enough for a message.
std::string excerpt(std::string_view text);
/// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view noun);
/// The names with commas between, cut short if there are very many.
std::string listed(const Names& names);
/// In lower case, with its dot, and looking through ".gz".
std::string suffix_of(const fs::path& file);

/// Numbers the empty names by their position, and gives repeats a suffix: x, x_2.
Names distinct_names(Names names);
Names names_of(const std::vector<Column>& columns);

/// In lower case, for comparing names: Latin, Greek and Cyrillic letters, whatever the locale.
std::string folded(std::string_view name);

/// "Altitude (m)" and "Altitude[m]" have the stem "Altitude" and the unit "m".
struct NameParts {
    std::string_view stem;
    std::string_view unit;
};
NameParts split_unit(std::string_view name);

/// The name that `wanted` means: itself, or else the only one that differs from it in letter
/// case or by a unit in brackets.
std::optional<std::size_t> find_name(const Names& names, std::string_view wanted);
/// The same, also taking c0, c1... as positions. Throws "no `what`" with a suggestion.
std::size_t require_name(const Names& names, std::string_view wanted, std::string_view what);

/// The two sides of an option's "NAME=VALUE".
struct Assignment {
    std::string name;
    std::string value;
};
/// `form` is what the option takes, for the error: "--type COL=TYPE".
Assignment parse_assignment(std::string_view text, std::string_view form);

/// An option's list. A comma inside quotes or brackets is part of its item, as in
/// "torque (Nm, input)". Inside quotes, two quotes stand for one.
Names split_items(std::string_view text);

} // namespace texeldb::datasets
