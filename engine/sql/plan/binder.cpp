#include "sql/plan/binder.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "sql/plan/arguments.hpp"
#include "sql/plan/builtins.hpp"
#include "sql/plan/literals.hpp"

#include <algorithm>

namespace texeldb::detail::sql {

Term Binder::bind(const Expression& expression) {
    auto known = bound_.find(&expression);
    if (known == bound_.end()) {
        known = bound_.emplace(&expression, make(expression)).first;
    }
    typing_.graph.here = expression.span;
    return known->second;
}

Term Binder::make(const Expression& expression) {
    Graph& graph = typing_.graph;
    graph.here = expression.span;
    if (const std::optional<Term> resolved = resolver_(expression)) {
        return *resolved;
    }
    const std::vector terms =
        transformed(expression.arguments, [&](const Expression& part) { return bind(part); });
    graph.here = expression.span;
    switch (expression.kind) {
    case Expression::Kind::number:
        return number(expression);
    case Expression::Kind::text:
        return {.kind = Term::Kind::text, .span = expression.span, .text = expression.name.text};
    case Expression::Kind::null:
        return {Term::Kind::null, expression.span};
    case Expression::Kind::placeholder:
        return {.kind = Term::Kind::placeholder,
                .span = expression.span,
                .placeholder = expression.number};
    case Expression::Kind::cast:
        return apply_cast(typing_, terms[0], expression.type);
    case Expression::Kind::operation:
        return apply_operation({typing_, graph, expression.name.text, terms});
    case Expression::Kind::call:
        return call(expression, terms);
    default:
        graph.text().refuse(expression.span, "* cannot stand here",
                            "it stands alone in SELECT, or in count(*)");
    }
}

Term Binder::number(const Expression& literal) {
    const std::string& digits = literal.name.text;
    const bool scientific = digits.find_first_of("eE") != std::string::npos;
    const bool whole = !scientific && digits.find('.') == std::string::npos;
    const std::optional<Value> value = read_value(whole ? Type::int64 : Type::float64, digits);
    if (!value) {
        typing_.graph.text().refuse(literal.span,
                                    whole ? "this integer does not fit in 64 bits"
                                          : "a float64 cannot hold this number",
                                    whole ? "put .0 after it for the nearest float"
                                          : "write infinity as CAST('inf' AS DOUBLE)");
    }
    Term term = typing_.literal(*value, literal.span);
    term.kind = scientific ? Term::Kind::scientific : Term::Kind::number;
    term.text = digits;
    return term;
}

Term Binder::call(const Expression& expression, std::span<const Term> terms) {
    Graph& graph = typing_.graph;
    const Name& name = expression.name;
    const std::vector<std::size_t> tables =
        places_of(name.text, transformed(graph.tables(), &Table::name));
    if (tables.size() == 1 && graph.tables()[tables[0]].kind() == TableKind::grid) {
        return sample(expression, tables[0], terms);
    }
    const std::string lower = lower_case(name.text);
    if (const auto term =
            expression.qualifier ? std::nullopt : apply_function({typing_, graph, lower, terms})) {
        return *term;
    }
    std::vector<std::string> known;
    for (const Table& table : graph.tables()) {
        if (table.kind() == TableKind::grid) {
            known.push_back(table.name());
        }
    }
    if (!expression.qualifier) {
        std::ranges::move(function_names(), std::back_inserter(known));
    }
    graph.text().reject(
        name.span,
        fmt::format("no {}grid '{}'", expression.qualifier ? "" : "function or ", name.text),
        tables.empty() ? suggest(name.text, known) : "that table has rows: JOIN it");
}

std::size_t Binder::channel_of(const Expression& expression, const TableData& grid) const {
    const std::vector<std::size_t> channels = grid.value_columns();
    const std::vector names =
        transformed(channels, [&](std::size_t column) { return grid.columns[column].name(); });
    const Text& text = typing_.graph.text();
    if (!expression.qualifier) {
        if (channels.size() != 1) {
            text.reject(
                expression.span, fmt::format("grid '{}' has several channels", grid.name),
                fmt::format("put .{} after it, or another of: {}", spelled(names[0]), join(names)));
        }
        return channels[0];
    }
    const Name& channel = *expression.qualifier;
    const std::vector<std::size_t> places = places_of(channel.text, names);
    if (places.size() != 1) {
        text.reject(channel.span,
                    fmt::format("grid '{}' has no channel '{}'", grid.name, channel.text),
                    suggest(channel.text, names));
    }
    return channels[places[0]];
}

Term Binder::sample(const Expression& expression, std::size_t table, std::span<const Term> terms) {
    Graph& graph = typing_.graph;
    const TableData& grid = *graph.tables()[table].data();
    const std::vector<Parameter> parameters = grid.parameters();
    if (terms.size() != parameters.size()) {
        const std::vector names = transformed(parameters, &Parameter::name);
        graph.text().reject(expression.span,
                            fmt::format("grid '{}' takes {} argument{}, not {}", grid.name,
                                        names.size(), names.size() == 1 ? "" : "s", terms.size()),
                            fmt::format("write {}({})", spelled(grid.name), join(names)));
    }
    const std::size_t keys = grid.definition.key.size();
    Sample point{table};
    for (std::size_t i = 0; i < terms.size(); ++i) {
        std::ranges::copy(
            i < keys ? key_argument(typing_, terms[i], parameters[i])
                     : std::vector{coordinate_argument(typing_, terms[i], table, i - keys)},
            std::back_inserter(point.arguments));
    }
    const Channel channel{graph.add({point, grid.real_type()}), channel_of(expression, grid)};
    return typing_.typed(graph.add({channel, grid.real_type()}));
}

std::vector<const Expression*> conjuncts_of(const Expression& condition) {
    if (!condition.is("and")) {
        return {&condition};
    }
    std::vector<const Expression*> all;
    for (const Expression& part : condition.arguments) {
        std::ranges::copy(conjuncts_of(part), std::back_inserter(all));
    }
    return all;
}

} // namespace texeldb::detail::sql
