#include "sql/plan/groups.hpp"

#include "base/lists.hpp"
#include "sql/limits.hpp"
#include "sql/plan/arrangement.hpp"
#include "sql/plan/identifiers.hpp"

#include <algorithm>
#include <tuple>

namespace texeldb::detail::sql {
namespace {

using Aggregate = GroupSink::Aggregate;
using Function = Aggregate::Function;
using Measure = GroupSink::Measure;

Function function_named(std::string_view name) {
    constexpr auto names = std::to_array<std::string_view>({"count", "sum", "avg", "min", "max"});
    return static_cast<Function>(std::ranges::find(names, name) - names.begin());
}

GroupSink::Key key_for(Graph& graph, NodeId node) {
    if (const Range range = graph.range(node); range.is_exact()) {
        const auto least = static_cast<std::int64_t>(range.least);
        return {node, static_cast<std::uint64_t>(least),
                static_cast<std::uint64_t>(static_cast<std::int64_t>(range.greatest) - least)};
    }
    return {node, static_cast<std::uint64_t>(extremes_of(graph.type(node)).first),
            ~std::uint64_t{0}};
}

/// Splits a statement in two: what is accumulated for each row, and what follows for each group.
class GroupPlanner {
public:
    GroupPlanner(Query& query, RowPlanner& rows, Declarations& declarations)
        : query_(query), rows_(rows), graph_(query.text, rows.graph.tables()),
          typing_(graph_, declarations),
          binder_(typing_, [this](const Expression& expression) { return resolve(expression); }) {
        measure(Measure::Kind::count, rows_.graph.boolean(true));
    }

    void plan(const Select& select) {
        add_keys(select);
        for (const Item& item : rows_.items()) {
            add_output(result_, typing_, item.name, binder_.bind(*item.expression));
        }
        may_name_items_ = true;
        query_.arrangement = plan_arrangement(select, rows_, result_, typing_,
                                              std::bind_front(&Binder::bind, &binder_));
        const NodeId is_wanted =
            select.having ? typing_.condition(binder_.bind(*select.having)) : graph_.boolean(true);
        const NodeId filter = graph_.add({Filter{is_wanted}, Type::boolean});
        summary_.planned = graph_.schedule({&filter, 1}, std::move(result_));
        query_.summary = std::move(summary_);
        Plan accumulation;
        accumulation.groups = std::move(sink_);
        query_.planned = rows_.finish(std::move(accumulation));
    }

private:
    void add_keys(const Select& select) {
        for (const Item& item : rows_.items()) {
            if (select.group_by_all && !item.expression->has_aggregate &&
                item.expression->has_column) {
                add_key(rows_.bind(*item.expression, false));
            }
        }
        for (const Expression& key : select.group_by) {
            const std::optional<std::size_t> item = rows_.item_numbered(key);
            add_key(rows_.bind(item ? *rows_.items()[*item].expression : key, !item));
        }
    }

    void add_key(const Term& term) {
        if (const std::optional<Type> type = type_of_128_bits(rows_.typing, term)) {
            summary_.joined_keys[sink_.keys.size()] = *type;
            for (const NodeId half : halves_of(rows_.typing, term, *type)) {
                add_key_node(half, term);
            }
            return;
        }
        if (is_float(rows_.typing.own_type(term).value_or(Type::int64))) {
            query_.text.reject(term.span, "floats cannot be grouped by",
                               "make bins of them, as in CAST(floor(x / 10) AS INTEGER)");
        }
        if (term.field && is_float(rows_.graph.type(term.node))) {
            throw Retype(*term.field, Type::string);
        }
        add_key_node(rows_.typing.value(term), term);
    }

    void add_key_node(NodeId node, const Term& term) {
        if (sink_.keys.size() == limits::group_keys) {
            query_.text.refuse(
                term.span, fmt::format("there are at most {} grouping keys", limits::group_keys),
                "leave out the keys that the others decide, and select their min");
        }
        key_numbers_.try_emplace(rows_.typing.value(term), sink_.keys.size());
        sink_.keys.push_back(key_for(rows_.graph, node));
    }

    [[nodiscard]] bool names_item(const Expression& expression) const {
        return may_name_items_ &&
               (rows_.item_meant(expression) ||
                std::ranges::any_of(expression.arguments,
                                    [&](const Expression& part) { return names_item(part); }));
    }

    /// One of the arrays that the summary starts from.
    Term array(std::size_t number, Type type, Span span) {
        return {Term::Kind::typed, span, graph_.add({Input{number}, type})};
    }

    std::optional<Term> resolve(const Expression& expression) {
        if (expression.kind == Expression::Kind::aggregate) {
            return aggregate(expression);
        }
        if (const auto item = may_name_items_ ? rows_.item_meant(expression) : std::nullopt) {
            return binder_.bind(*rows_.items()[*item].expression);
        }
        if (expression.has_aggregate || !expression.has_column || names_item(expression)) {
            return std::nullopt;
        }
        const NodeId node = rows_.typing.value(rows_.bind(expression, false));
        if (const auto key = key_numbers_.find(node); key != key_numbers_.end()) {
            return array(key->second, rows_.graph.type(node), expression.span);
        }
        if (const auto item = may_name_items_ ? rows_.item_named(expression) : std::nullopt) {
            return binder_.bind(*rows_.items()[*item].expression);
        }
        if (expression.arguments.empty()) {
            query_.text.refuse(
                expression.span,
                fmt::format("'{}' is neither grouped by nor aggregated", expression.name.text),
                "add it to GROUP BY, or take its min or max");
        }
        return std::nullopt;
    }

    std::size_t measure(Measure::Kind kind, NodeId node) {
        return find_or_add(sink_.measures, {kind, node},
                           [](const Measure& one) { return std::pair(one.kind, one.node); });
    }

    Aggregate aggregate_of(Function function, const Term& term) {
        Typing& typing = rows_.typing;
        if (function == Function::count) {
            return {function, Type::int64, measure(Measure::Kind::count, typing.presence(term))};
        }
        if (function == Function::sum || function == Function::avg) {
            const Type type = typing.number_type({&term, 1}, std::nullopt);
            const NodeId node = typing.as(term, type);
            return {function, is_float(type) || function == Function::avg ? Type::float64 : type,
                    measure(Measure::Kind::sum, node), measure(Measure::Kind::count, node)};
        }
        const bool is_half = typing.own_type(term) == Type::float16;
        const NodeId node = is_half ? typing.as(term, Type::float32) : typing.value(term);
        const auto kind = function == Function::min ? Measure::Kind::min : Measure::Kind::max;
        return {function, is_half ? Type::float16 : rows_.graph.type(node),
                measure(kind, typing.orderable(node)), measure(Measure::Kind::count, node)};
    }

    Term aggregate(const Expression& call) {
        const Function function = function_named(call.name.text);
        const bool counts_rows = function == Function::count && call.arguments.empty();
        if (!counts_rows && call.arguments.size() != 1) {
            query_.text.refuse(call.span, fmt::format("{} takes one argument", call.name.text),
                               "least and greatest choose among several values of one row");
        }
        const Aggregate made = counts_rows
                                   ? Aggregate{}
                                   : aggregate_of(function, rows_.bind(call.arguments[0], false));
        const std::size_t place = find_or_add(sink_.aggregates, made, [](const Aggregate& one) {
            return std::tuple(one.function, one.measure, one.type);
        });
        summary_.aggregates.resize(sink_.aggregates.size(), call.span);
        if (sink_.aggregates.size() > limits::aggregates) {
            query_.text.refuse(call.span,
                               fmt::format("there are at most {} aggregates", limits::aggregates),
                               "compute the others in a second statement");
        }
        return array(sink_.keys.size() + place, made.type, call.span);
    }

    Query& query_;
    RowPlanner& rows_;
    GroupSink sink_;
    std::map<NodeId, std::size_t> key_numbers_; ///< Of the first key that each value became.
    Graph graph_;
    Typing typing_;
    Binder binder_;
    Plan result_;
    Summary summary_;
    bool may_name_items_ = false;
};

} // namespace

void plan_groups(const Select& select, Query& query, RowPlanner& rows, Declarations& declarations) {
    GroupPlanner(query, rows, declarations).plan(select);
}

} // namespace texeldb::detail::sql
