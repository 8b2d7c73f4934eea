#include "accessors/names.hpp"

#include "base/embedded.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "table/table_data.hpp"

#include <algorithm>
#include <regex>
#include <set>

namespace texeldb::detail {
namespace {

using Names = std::vector<std::string>;

/// A file of kernels/words holds patterns, with spaces between them.
std::regex any_in(std::string_view file) {
    std::string patterns = replace_all(replace_all(kernel_file(file), "\n", "|"), " ", "|");
    patterns.pop_back();
    return std::regex(patterns);
}

/// Each run of other characters becomes one underscore.
std::string spelled(const std::string& name, const std::string& prefix) {
    std::string identifier;
    bool gap = false;
    for (const char c : name.substr(0, 200)) {
        const bool fits =
            (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
        if (fits) {
            identifier.append(gap && !identifier.empty() ? "_" : "").push_back(c);
        }
        gap = !fits;
    }
    if (identifier.empty()) {
        return prefix;
    }
    return identifier[0] == '_' || identifier[0] <= '9' ? prefix + "_" + identifier : identifier;
}

class Namer {
public:
    explicit Namer(std::string_view reserved) {
        if (!reserved.empty()) {
            reserved_ = any_in(reserved);
        }
    }

    void check_prefix(const std::string& prefix) const {
        if (!std::regex_match(prefix, std::regex("[A-Za-z][A-Za-z0-9_]{0,63}")) ||
            prefix.find("__") != std::string::npos) {
            fail(ErrorKind::usage,
                 "a prefix is a letter and then up to 63 letters, digits or single underscores, "
                 "such as 'fields_'; this is '{}'",
                 prefix);
        }
        for (const std::string& global : globals_) {
            const std::string name = prefix + global;
            if (is_reserved(name) || is_built_in_function(name) || all_fields_.contains(name)) {
                fail(ErrorKind::usage,
                     "the prefix '{}' makes the name '{}', which is taken; choose another", prefix,
                     name);
            }
        }
    }

    Names name_tables(const Names& names) {
        return name_all(names, "t", [&](const std::string& table) {
            Names made;
            for (const char* suffix : {"row", "at", "at_unchecked", "find", "interpolate",
                                       "gradient", "gradient_row", "inverse", "ROWS"}) {
                made.push_back(table + "_" + suffix);
            }
            return claim(made, {});
        });
    }

    Names name_axes(const std::string& table, const Names& names) {
        return name_all(names, "a", [&](const std::string& axis) {
            return claim({table + "_" + axis + "_ORIGIN"}, {});
        });
    }

    Names name_columns(const std::string& table, const Names& names) {
        fields_ = {"found", "row"};
        return name_all(names, "c", [&](const std::string& column) {
            return claim({table + "_" + column}, {column, column + "_null", column + "_gradient"});
        });
    }

    Names name_functions(const Names& names) {
        return name_all(names, "f",
                        [&](const std::string& function) { return claim({function}, {}); });
    }

    /// These yield to every other name.
    void name_extras(const TableData& table, TableNames& names) {
        const auto named = [&](const std::string& suffix) {
            return name_all({names.table + "_" + suffix}, "f", [&](const std::string& name) {
                return !all_fields_.contains(name) && claim({name}, {});
            })[0];
        };
        names.row_count = named("row_count");
        if (table.kind() == TableKind::asof) {
            names.directed = {named("find_backward"), named("find_forward"), named("find_nearest")};
        }
        if (table.kind() == TableKind::grid) {
            for (const std::string& channel : names.columns) { // It has no function of its own.
                globals_.erase(names.table + "_" + channel);
            }
            names.grid = {named("position"), named("locate"), named("locate_near"),
                          named("interpolate_at"), named("gradient_at")};
        }
    }

private:
    /// Names that need no change get first pick.
    template <class Claim>
    Names name_all(const Names& names, const std::string& prefix, const Claim& try_claim) const {
        Names chosen(names.size());
        for (std::size_t i = 0; i < names.size(); ++i) {
            chosen[i] =
                spelled(names[i], prefix) == names[i] && try_claim(names[i]) ? names[i] : "";
        }
        for (std::size_t i = 0; i < names.size(); ++i) {
            std::string plain = spelled(names[i], prefix);
            if (chosen[i].empty() && is_reserved("two__underscores")) { // No prefix would help.
                plain = std::regex_replace(plain, std::regex("_+$|_(?=_)"), "");
            }
            const Names first_tries{plain, plain + "_"};
            for (std::size_t attempt = 0; chosen[i].empty(); ++attempt) {
                const std::string name =
                    attempt < first_tries.size()
                        ? first_tries[attempt]
                        : prefix + (attempt > 2 ? std::to_string(attempt - 1) : "") + "_" + plain;
                chosen[i] = try_claim(name) ? name : "";
            }
        }
        return chosen;
    }

    [[nodiscard]] bool is_reserved(const std::string& name) const {
        return is_reserved_word(name) || std::regex_match(name, reserved_);
    }

    bool claim(const Names& globals, const Names& fields) {
        const auto is_taken = [&](const std::string& name) {
            return globals_.contains(name) || is_reserved(name) || is_built_in_function(name);
        };
        const auto is_taken_field = [&](const std::string& name) {
            const bool is_macro = name.ends_with("_ROWS") || name.ends_with("_ORIGIN");
            return fields_.contains(name) || is_reserved(name) ||
                   (is_macro && globals_.contains(name));
        };
        if (std::ranges::any_of(globals, is_taken) || std::ranges::any_of(fields, is_taken_field)) {
            return false;
        }
        globals_.insert(globals.begin(), globals.end());
        fields_.insert(fields.begin(), fields.end());
        all_fields_.insert(fields.begin(), fields.end());
        return true;
    }

    std::regex reserved_; ///< As it is made, it matches nothing.
    std::set<std::string> globals_;
    std::set<std::string> fields_; ///< Of the table in hand.
    std::set<std::string> all_fields_;
};

} // namespace

bool is_reserved_word(const std::string& name) {
    static const std::regex words = any_in("words/opencl.txt");
    return std::regex_match(name, words);
}

bool is_built_in_function(const std::string& name) {
    static const std::regex functions = any_in("words/opencl_functions.txt");
    return std::regex_match(name, functions);
}

TableNames with_prefixes(TableNames names, const std::string& global, const std::string& field) {
    GridNames& grid = names.grid;
    for (std::string* name :
         {&names.table, &names.row_count, &names.db, &grid.position, &grid.locate,
          &grid.locate_near, &grid.interpolate_at, &grid.gradient_at}) {
        name->insert(0, global);
    }
    for (Names* functions : {&names.inverses, &names.directed}) {
        std::ranges::for_each(*functions, [&](std::string& name) { name.insert(0, global); });
    }
    std::ranges::for_each(names.columns, [&](std::string& name) { name.insert(0, field); });
    return names;
}

std::vector<TableNames> name_tables(const std::vector<Table>& tables, std::string_view reserved,
                                    const std::string& prefix) {
    Names given(tables.size());
    std::ranges::transform(tables, given.begin(), &Table::name);
    Namer namer(reserved);
    std::vector<TableNames> all;
    for (const std::string& table : namer.name_tables(given)) {
        all.push_back(
            {table, {}, namer.name_axes(table, tables[all.size()].data()->axis_names()), {}});
    }
    for (std::size_t i = 0; i < tables.size(); ++i) {
        const TableData& table = *tables[i].data();
        TableNames& names = all[i];
        names.columns = namer.name_columns(names.table, table.column_names());
        for (const Inverse& inverse : table.definition.inverses) {
            names.inverses.push_back(names.table + "_" +
                                     names.axes[table.axis_index(inverse.axis)] + "_from_" +
                                     names.columns[table.column_index(inverse.channel)]);
        }
        names.inverses = namer.name_functions(names.inverses);
    }
    for (std::size_t i = 0; i < tables.size(); ++i) {
        namer.name_extras(*tables[i].data(), all[i]);
    }
    if (!prefix.empty()) {
        namer.check_prefix(prefix);
        std::ranges::for_each(all,
                              [&](TableNames& names) { names = with_prefixes(names, prefix, ""); });
    }
    return all;
}

} // namespace texeldb::detail
