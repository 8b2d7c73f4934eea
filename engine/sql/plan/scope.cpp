#include "sql/plan/scope.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace texeldb::detail::sql {

Source Scope::source_for(const TableReference& reference) const {
    const Name& name = reference.table;
    if (reference.count) {
        return {Source::Kind::range, name.text, {reference.column ? reference.column->text : "i"}};
    }
    const std::vector<std::string> known = transformed(graph_.tables(), &Table::name);
    const std::vector<std::size_t> places = places_of(name.text, known);
    // A table that has the input's name is reached by quoting it.
    if (lower_case(name.text) == lower_case(input_name_) && (!reference.quoted || places.empty())) {
        if (input_.empty()) {
            graph_.text().refuse(name.span, "the statement reads input, but none was given",
                                 "give the input's columns, or select FROM a table or range(n)");
        }
        return {Source::Kind::input, name.text, transformed(input_, &Field::name)};
    }
    if (places.size() != 1) {
        graph_.text().reject(
            name.span, fmt::format("no table '{}'", name.text),
            suggest(name.text, known) +
                (input_.empty() ? "" : "; the input is called " + spelled(input_name_)));
    }
    const TableData& table = *graph_.tables()[places[0]].data();
    if (table.kind() == TableKind::grid) {
        graph_.text().reject(name.span,
                             fmt::format("'{}' is a grid, which has no rows", table.name),
                             fmt::format("call it as a function: {}({}).{}", spelled(table.name),
                                         join(transformed(table.parameters(), &Parameter::name)),
                                         spelled(table.columns.back().name())));
    }
    return {Source::Kind::table, name.text, table.column_names(), places[0]};
}

std::vector<Expression> Scope::add(const FromItem& item) {
    const TableReference& reference = item.table;
    Source source = source_for(reference);
    const Name& name = reference.alias ? *reference.alias : reference.table;
    if (std::ranges::count(sources_, name.text, &Source::name) != 0) {
        graph_.text().refuse(name.span, fmt::format("two tables are called '{}'", name.text),
                             "give one an alias, as in JOIN airports AS origin");
    }
    source.name = name.text;
    const std::size_t own = sources_.size();
    sources_.push_back(std::move(source));

    std::vector<Expression> conditions;
    for (const Name& shared : item.shared) {
        const Expression column{Expression::Kind::column, shared.span, shared};
        show_first(own);
        const std::optional<ColumnPlace> earlier = find(column);
        const std::vector<std::size_t> places = places_of(shared.text, sources_[own].columns);
        if (!earlier || places.size() != 1) {
            graph_.text().reject(
                shared.span,
                fmt::format("{} no column '{}'",
                            earlier ? "'" + name.text + "' has" : "the tables before it have",
                            shared.text),
                "USING needs it on both sides; write ON for names that differ");
        }
        sources_[own].merged.push_back(places[0]);
        const bool is_time = item.asof && &shared == &item.shared.back();
        conditions.push_back({.kind = Expression::Kind::operation,
                              .span = shared.span,
                              .name = {is_time ? ">=" : "="},
                              .arguments = {column_at(*earlier, shared.span),
                                            column_at({own, places[0]}, shared.span)}});
    }
    show_first(sources_.size());
    return conditions;
}

Expression Scope::column_at(ColumnPlace place, Span span) const {
    return {.kind = Expression::Kind::starred,
            .span = span,
            .name = {name_of(place), span},
            .number = place.column,
            .source = place.source};
}

bool Scope::is_merged(const Expression& column, ColumnPlace place) const {
    return !column.qualifier &&
           std::ranges::count(sources_[place.source].merged, place.column) != 0;
}

std::vector<std::size_t> Scope::sources_for(const Expression& column) const {
    if (!column.qualifier) {
        return numbers_below<std::size_t>(visible_);
    }
    const Name& table = *column.qualifier;
    const std::vector<std::string> known =
        transformed(std::span(sources_).first(visible_), &Source::name);
    std::vector<std::size_t> places = places_of(table.text, known);
    if (places.empty()) {
        graph_.text().reject(table.span, fmt::format("no table is called '{}' here", table.text),
                             suggest(table.text, known));
    }
    return places;
}

std::optional<ColumnPlace> Scope::find(const Expression& column) const {
    if (column.kind == Expression::Kind::starred) {
        return ColumnPlace{column.source, column.number};
    }
    const std::string lower = lower_case(column.name.text);
    std::vector<ColumnPlace> found;
    std::vector<ColumnPlace> hidden;
    for (const std::size_t source : sources_for(column)) {
        for (const std::size_t place : places_of(column.name.text, sources_[source].columns)) {
            if (!is_merged(column, {source, place})) {
                found.push_back({source, place});
            }
        }
        if (lower == "rowid" ||
            (lower == "range" && sources_[source].kind == Source::Kind::range)) {
            hidden.push_back({source, ColumnPlace::rowid});
        }
    }
    found = found.empty() ? hidden : found;
    if (found.size() > 1) {
        const auto qualified = [&](ColumnPlace place) {
            return spelled(sources_[place.source].name) + "." + spelled(name_of(place));
        };
        graph_.text().reject(column.span, fmt::format("'{}' is ambiguous", column.name.text),
                             qualified(found[0]) == qualified(found[1])
                                 ? "two columns of the input have that name; rename one"
                                 : "write " + join(transformed(found, qualified), " or "));
    }
    return found.empty() ? std::nullopt : std::optional(found[0]);
}

void Scope::refuse_unknown(const Expression& column) const {
    std::vector<std::string> known;
    for (const std::size_t source : sources_for(column)) {
        std::ranges::copy(sources_[source].columns, std::back_inserter(known));
    }
    const bool may_be_text = graph_.text().at(column.span).starts_with('"') && !column.qualifier;
    graph_.text().reject(column.span, fmt::format("no column '{}'", column.name.text),
                         (may_be_text ? "text goes in single quotes; " : "") +
                             suggest(column.name.text, known));
}

const Expression* Scope::unknown_column_in(const Expression& expression) const {
    for (const Expression& part : expression.arguments) {
        if (const Expression* const unknown = unknown_column_in(part)) {
            return unknown;
        }
    }
    return expression.kind == Expression::Kind::column && !find(expression) ? &expression : nullptr;
}

SourceSet Scope::sources_in(const Expression& expression) const {
    if (expression.is_column()) {
        const std::optional<ColumnPlace> place = find(expression);
        if (!place) {
            refuse_unknown(expression);
        }
        return SourceSet{1} << place->source;
    }
    SourceSet all = 0;
    for (const Expression& part : expression.arguments) {
        all |= sources_in(part);
    }
    return all;
}

std::vector<Expression> Scope::expand(const Expression& star) const {
    std::vector<Expression> columns;
    for (const std::size_t source : sources_for(star)) {
        for (std::size_t column = 0; column < sources_[source].columns.size(); ++column) {
            if (!is_merged(star, {source, column})) {
                columns.push_back(column_at({source, column}, star.span));
            }
        }
    }
    return columns;
}

const std::string& Scope::name_of(ColumnPlace place) const {
    static const std::string rowid = "rowid";
    return place.column == ColumnPlace::rowid ? rowid
                                              : sources_[place.source].columns[place.column];
}

std::string Scope::unit_of(ColumnPlace place) const {
    const Source& source = sources_[place.source];
    return source.kind == Source::Kind::table && place.column != ColumnPlace::rowid
               ? graph_.tables()[source.table].columns()[place.column].unit()
               : "";
}

Term Scope::term(ColumnPlace place, Span span) {
    const Source& source = sources_[place.source];
    Term made{.span = span};
    if (place.column == ColumnPlace::rowid || source.kind == Source::Kind::range) {
        made.node = graph_.cast(source.row, Type::int64);
    } else if (source.kind == Source::Kind::table) {
        made.node = graph_.add({Cell{source.row, place.column},
                                graph_.tables()[source.table].columns()[place.column].type()});
    } else if (const Field& field = input_[place.column]; field.type.is_vector()) {
        graph_.text().reject(
            span,
            fmt::format("input column '{}' is a vector, {}", field.name, to_string(field.type)),
            "give its elements as columns of their own");
    } else {
        made.node = graph_.add({Input{place.column}, field.type});
        made.field = place.column;
    }
    return made;
}

} // namespace texeldb::detail::sql
