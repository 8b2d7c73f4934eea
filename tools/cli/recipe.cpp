#include "recipe.hpp"

#include "base/text.hpp"
#include "columns.hpp"
#include "console.hpp"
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
    explicit Recipe(std::vector<std::string> columns) : columns_(std::move(columns)) {}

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

    /// By its position if its name cannot be typed, as when it holds a line break.
    [[nodiscard]] std::string column(const std::string& name) const {
        return printable(name) == name
                   ? name
                   : fmt::format("c{}", std::ranges::find(columns_, name) - columns_.begin());
    }

    void columns(std::string_view name, std::vector<std::string> names) {
        std::ranges::transform(names, names.begin(), [&](auto& each) { return column(each); });
        list(name, std::move(names));
    }

    void unit(const std::string& name, const std::string& unit) {
        flag("unit", unit.empty() ? "" : column(name) + '=' + unit);
    }

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    std::vector<std::string> columns_;
    std::string text_;
};

void add_search(Recipe& recipe, const Table& table) {
    const TableDefinition& definition = table.definition();
    recipe.columns("key", definition.key);
    if (table.kind() == TableKind::range) {
        recipe.columns("range", {definition.low, definition.high});
    }
    if (definition.half_open) {
        recipe.flag("half-open");
    }
    recipe.flag("asof", recipe.column(definition.asof));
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

void add_grid(Recipe& recipe, const Table& table) {
    const TableDefinition& definition = table.definition();
    std::vector<std::string> edges;
    std::vector<std::string> logs = definition.log_channels;
    std::vector<std::string> methods{to_string(definition.method)};
    for (const Axis& axis : definition.axes) {
        if (axis.method) {
            methods.push_back(recipe.column(axis.name) + '=' + to_string(*axis.method));
        }
        recipe.unit(axis.name, axis.unit);
        edges.push_back(recipe.column(axis.name) + '=' + to_string(axis.edge) +
                        (axis.edge == Edge::wrap ? fmt::format(":{}", axis.period) : ""));
        if (axis.log) {
            logs.push_back(axis.name);
        }
    }
    recipe.columns("axes", names_of(definition.axes));
    recipe.list("edge", edges);
    recipe.columns("log", logs);
    recipe.list("method", methods);
    // A new scale would round the values a second time.
    const bool has_halves = table.kept_as(table.columns().back().name()) == Precision::f16;
    recipe.flag("precision", to_string(has_halves ? Precision::f16 : definition.precision));
    for (const Inverse& inverse : definition.inverses) {
        recipe.list("inverse",
                    {spelling_of({recipe.column(inverse.axis), recipe.column(inverse.channel)})});
    }
}

void add_types(Recipe& recipe, const Table& table) {
    std::vector<std::string> types;
    for (const Axis& axis : table.definition().axes) {
        types.push_back(recipe.column(axis.name) + '=' + to_string(nodes_of(axis).type()));
    }
    for (const Column& column : table.columns()) {
        recipe.unit(column.name(), column.unit());
        types.push_back(recipe.column(column.name()) + '=' + to_string(column.type()));
    }
    recipe.list("type", types);
}

} // namespace

std::string pack_recipe(const Table& table, const Export& exported) {
    Recipe recipe(exported.names);
    recipe.flag("table", table.name());
    add_search(recipe, table);
    if (table.kind() == TableKind::grid) {
        add_grid(recipe, table);
    }
    add_types(recipe, table);
    if (!exported.separator.empty()) {
        recipe.flag("format", "text");
        recipe.flag("header");
        if (exported.names[0].starts_with('#')) { // In a header, it would be the mark of a comment.
            recipe.list("names", exported.names);
        }
        recipe.flag("separator", exported.separator);
        recipe.flag("decimal", "point");
        recipe.flag("quotes", "csv");
        recipe.flag("keep-rows", "all");
    }
    if (exported.defused) {
        recipe.flag("defused");
    }
    const std::string& file = exported.file;
    return fmt::format("texeldb pack OUT {}{}",
                       shell_word(file.starts_with('-') ? "./" + file : file), recipe.text());
}

} // namespace texeldb::cli
