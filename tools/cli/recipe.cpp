#include "recipe.hpp"

#include "base/text.hpp"
#include "columns.hpp"
#include "describe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace texeldb::cli {
namespace {

using detail::replace_all;

std::string shell_word(const std::string& word) {
    const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("_-+=:,./").find(static_cast<char>(letter)) != std::string::npos;
    });
    return plain ? word : '\'' + replace_all(word, "'", "'\\''") + '\'';
}

/// Collects flags, leaving out those that have nothing to say.
class Recipe {
public:
    void flag(std::string_view name) { text_ += fmt::format(" --{}", name); }

    void flag(std::string_view name, const std::string& value) {
        if (!value.empty()) {
            text_ += fmt::format(" --{}{}{}", name, value[0] == '-' ? '=' : ' ', shell_word(value));
        }
    }

    void list(std::string_view name, std::vector<std::string> items) {
        for (std::string& item : items) {
            if (item.find_first_of(",()\"") != std::string::npos) {
                item = '"' + replace_all(item, "\"", "\"\"") + '"';
            }
        }
        flag(name, detail::join(items, ","));
    }

    void unit(const std::string& name, const std::string& unit) {
        flag("unit", unit.empty() ? "" : name + '=' + unit);
    }

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    std::string text_;
};

void add_search(Recipe& recipe, const Table& table) {
    const TableDefinition& definition = table.definition();
    recipe.list("key", definition.key);
    if (table.kind() == TableKind::range) {
        recipe.list("range", {definition.low, definition.high});
    }
    if (definition.half_open) {
        recipe.flag("half-open");
    }
    recipe.flag("asof", definition.asof);
    if (definition.tolerance) {
        recipe.flag("tolerance", spelling_of_tolerance(table));
    }
    if (definition.duplicates != Duplicates::refuse) {
        recipe.flag("duplicates", to_string(definition.duplicates));
    }
    if (definition.overlap != Overlap::refuse) {
        recipe.flag("overlap", to_string(definition.overlap));
    }
}

void add_grid(Recipe& recipe, const TableDefinition& definition) {
    std::vector<std::string> edges;
    std::vector<std::string> logs = definition.log_channels;
    for (const Axis& axis : definition.axes) {
        recipe.unit(axis.name, axis.unit);
        edges.push_back(axis.edge == Edge::wrap ? fmt::format("{}=wrap:{}", axis.name, axis.period)
                                                : axis.name + '=' + to_string(axis.edge));
        if (axis.log) {
            logs.push_back(axis.name);
        }
    }
    recipe.list("axes", names_of(definition.axes));
    recipe.list("edge", edges);
    recipe.list("log", logs);
    recipe.flag("method", to_string(definition.method));
    recipe.flag("precision", to_string(definition.precision));
    for (const Inverse& inverse : definition.inverses) {
        recipe.list("inverse", {spelling_of(inverse)});
    }
}

} // namespace

std::string pack_recipe(const Table& table, const std::string& file) {
    Recipe recipe;
    recipe.flag("table", table.name());
    add_search(recipe, table);
    if (table.kind() == TableKind::grid) {
        add_grid(recipe, table.definition());
    }
    std::vector<std::string> types;
    for (const Column& column : table.columns()) {
        recipe.unit(column.name(), column.unit());
        if (table.kind() != TableKind::grid || is_key(table, column.name())) {
            types.push_back(column.name() + '=' + to_string(column.type()));
        }
    }
    recipe.list("type", types);
    return fmt::format("texeldb pack OUT {}{}", shell_word(file), recipe.text());
}

std::vector<std::string> beyond_recipe(const Table& table) {
    std::vector<std::string> notes;
    std::vector<std::string> shaped;
    for (const Axis& axis : table.definition().axes) {
        if (axis.input) {
            shaped.push_back(axis.name);
        }
        if (axis.time && !is_time(nodes_of(axis).type().element)) {
            notes.push_back(fmt::format(
                "axis '{}' is exported as numbers, so packed again it takes no dates", axis.name));
        }
    }
    if (!shaped.empty()) {
        notes.push_back(
            fmt::format("the input curves of {} are not exported: the rows are the grid "
                        "behind them, which alone gives other answers",
                        detail::join(shaped)));
    }
    return notes;
}

} // namespace texeldb::cli
