#include "sql/plan/rows.hpp"

#include "base/text.hpp"
#include "sql/limits.hpp"
#include "sql/plan/literals.hpp"

#include <algorithm>
#include <set>

namespace texeldb::detail::sql {
namespace {

/// When a node can be evaluated.
struct Stage {
    std::size_t joins = 0;
    bool samples = false; ///< Conditions on grids come after those that cost no fetch.

    friend auto operator<=>(const Stage&, const Stage&) = default;
};

std::vector<Stage> stages_of(std::span<const Node> nodes, std::span<const NodeId> matches) {
    std::vector<Stage> stages(nodes.size());
    for (NodeId id = 0; id < nodes.size(); ++id) {
        const auto join = std::ranges::find(matches, id);
        Stage& stage = stages[id];
        stage.samples = nodes[id].as<Sample>() != nullptr;
        for (const NodeId argument : nodes[id].arguments()) {
            stage.joins = std::max(stage.joins, stages[argument].joins);
            stage.samples = stage.samples || stages[argument].samples;
        }
        if (join != matches.end()) {
            stage = {static_cast<std::size_t>(join - matches.begin()) + 1};
        }
    }
    return stages;
}

} // namespace

RowPlanner::RowPlanner(const Select& select, Query& query, const std::vector<Table>& tables,
                       Declarations& declarations)
    : graph(query.text, tables), typing(graph, declarations), scope_(graph, query),
      binder_(typing, [this](const Expression& expression) { return resolve(expression); }),
      mentions_(query.input.size()) {
    std::vector where =
        select.where ? conjuncts_of(*select.where) : std::vector<const Expression*>();
    const std::vector<Join> order = in_lookup_order(declare(select.from), where, scope_, tables);
    add_first(order[0], query);
    for (const Join& join : std::span(order).subspan(1)) {
        const PlannedJoin planned = plan_join(join, scope_, binder_, typing);
        matches_.push_back(planned.match);
        std::ranges::copy(planned.conditions, std::back_inserter(conditions_));
        query.joins.push_back(scope_.sources()[join.source].name);
    }
    scope_.show_first(order.size());
    add_items(select.items);
    for (const Expression* const conjunct : where) {
        conditions_.push_back(typing.condition(bind(*conjunct, true)));
    }
}

std::vector<Join> RowPlanner::declare(const std::vector<FromItem>& from) {
    std::vector<Join> joins;
    for (const FromItem& item : from) {
        Join join{&item, joins.size()};
        if (item.condition) {
            join.conjuncts = conjuncts_of(*item.condition);
        }
        for (Expression& condition : scope_.add(item)) {
            join.conjuncts.push_back(&implied_.emplace_back(std::move(condition)));
        }
        joins.push_back(std::move(join));
    }
    return joins;
}

void RowPlanner::add_first(const Join& first, Query& query) {
    Source& source = scope_.source(first.source);
    source.row = graph.add({Position{}, Type::int64});
    if (source.kind == Source::Kind::range) {
        query.rows = count(*first.item->table.count);
    } else if (source.kind == Source::Kind::table) {
        query.rows = Count{graph.tables()[source.table].rows()};
        source.row = graph.add({Match{source.table, {source.row}, true}, Type::uint32});
    }
    first_ = first.source;
}

Count RowPlanner::count(const Expression& expression) {
    if (expression.kind == Expression::Kind::placeholder) {
        typing.as(bind(expression, false), Type::int64);
        return {0, expression.number};
    }
    const std::optional<Datum> number = expression.kind == Expression::Kind::number
                                            ? read_as(Type::int64, expression.name.text)
                                            : std::nullopt;
    if (!number || number->integer() < 0) {
        graph.text().refuse(expression.span, "this is not a number of rows",
                            "write a whole number from 0, such as 1000 or 1e9, or a ?");
    }
    return {number->bits};
}

Item RowPlanner::item_for(const Expression& expression) const {
    if (expression.is_column()) {
        const std::optional<ColumnPlace> place = scope_.find(expression);
        if (place && place->column != ColumnPlace::rowid) {
            return {&expression, scope_.name_of(*place), scope_.unit_of(*place)};
        }
        return {&expression, expression.name.text};
    }
    const bool is_channel = expression.kind == Expression::Kind::call && expression.qualifier;
    return {&expression, is_channel ? expression.qualifier->text
                                    : std::string(graph.text().at(expression.span))};
}

void RowPlanner::add_items(const std::vector<SelectItem>& items) {
    for (const auto& [expression, alias] : items) {
        if (expression.kind == Expression::Kind::star && !alias) {
            for (Expression& column : scope_.expand(expression)) {
                items_.push_back(item_for(implied_.emplace_back(std::move(column))));
            }
        } else {
            Item& item = items_.emplace_back(item_for(expression));
            if (alias) {
                item.name = alias->text;
                Aliases& alike = aliases_[lower_case(item.name)];
                alike.names.push_back(item.name);
                alike.items.push_back(items_.size() - 1);
            }
        }
        if (items_.size() > limits::result_columns) {
            graph.text().refuse(
                expression.span,
                fmt::format("a result has at most {} columns", limits::result_columns),
                "select fewer at a time");
        }
    }
}

void RowPlanner::add_row_ids() {
    items_.push_back(item_for(implied_.emplace_back(Expression{.kind = Expression::Kind::starred,
                                                               .name = {"rowid"},
                                                               .number = ColumnPlace::rowid,
                                                               .source = first_})));
}

void RowPlanner::make_names_distinct() {
    std::set<std::string> taken;
    std::ranges::for_each(items_, [&](const Item& item) { taken.insert(item.name); });
    std::map<std::string, std::size_t> last_numbers;
    for (Item& item : items_) {
        const std::string name = item.name;
        std::size_t& number = last_numbers[name];
        while (++number > 1) {
            item.name = fmt::format("{}_{}", name, number);
            if (taken.insert(item.name).second) {
                break;
            }
        }
    }
}

std::optional<std::size_t> RowPlanner::source_of(const Expression& expression) const {
    if (expression.kind == Expression::Kind::aggregate &&
        (expression.name.text == "min" || expression.name.text == "max")) {
        return source_of(expression.arguments[0]);
    }
    const std::optional<ColumnPlace> place =
        expression.is_column() ? scope_.find(expression) : std::nullopt;
    return place && place->column != ColumnPlace::rowid &&
                   scope_.sources()[place->source].kind == Source::Kind::input
               ? std::optional(place->column)
               : std::nullopt;
}

std::optional<std::size_t> RowPlanner::item_named(const Expression& expression) const {
    if (expression.kind != Expression::Kind::column || expression.qualifier) {
        return std::nullopt;
    }
    const auto alike = aliases_.find(lower_case(expression.name.text));
    if (alike == aliases_.end()) {
        return std::nullopt;
    }
    const auto& [names, items] = alike->second;
    const std::vector<std::size_t> places = places_of(expression.name.text, names);
    if (places.size() != 1) {
        graph.text().refuse(expression.span, fmt::format("'{}' is ambiguous", expression.name.text),
                            "several columns of the result have that name; rename one");
    }
    return items[places[0]];
}

std::optional<std::size_t> RowPlanner::item_meant(const Expression& expression) const {
    return expression.kind == Expression::Kind::column && !scope_.find(expression)
               ? item_named(expression)
               : std::nullopt;
}

std::optional<std::size_t> RowPlanner::item_numbered(const Expression& expression) const {
    if (expression.kind != Expression::Kind::number) {
        return std::nullopt;
    }
    const std::uint64_t number = read_as(Type::uint64, expression.name.text).value_or(Datum{}).bits;
    if (number < 1 || number > items_.size()) {
        graph.text().refuse(expression.span, "the result has no column with this number",
                            fmt::format("they count from 1 to {}", items_.size()));
    }
    return number - 1;
}

Term RowPlanner::bind(const Expression& expression, bool may_name_items) {
    const bool outer = std::exchange(may_name_items_, may_name_items);
    const Term term = binder_.bind(expression);
    may_name_items_ = outer;
    return term;
}

std::optional<Term> RowPlanner::resolve(const Expression& expression) {
    if (expression.kind == Expression::Kind::aggregate) {
        graph.text().refuse(
            expression.span, "an aggregate cannot stand here",
            "aggregates belong in SELECT, HAVING and ORDER BY, and not inside each other");
    }
    if (!expression.is_column()) {
        return std::nullopt;
    }
    const Term term = term_named(expression);
    if (term.field) {
        ++mentions_[*term.field];
    }
    return term;
}

Term RowPlanner::term_named(const Expression& expression) {
    if (const std::optional<ColumnPlace> place = scope_.find(expression)) {
        return scope_.term(*place, expression.span);
    }
    const std::optional<std::size_t> item = may_name_items_ ? item_named(expression) : std::nullopt;
    if (!item) {
        scope_.refuse_unknown(expression);
    }
    return bind(*items_[*item].expression, false);
}

StatementPlan RowPlanner::finish(Plan sink) {
    if (conditions_.empty()) {
        conditions_.push_back(graph.boolean(true));
    }
    const std::vector<Stage> stages = stages_of(graph.nodes(), matches_);
    std::ranges::stable_sort(conditions_, {}, [&](NodeId id) { return stages[id]; });
    std::vector<NodeId> steps;
    auto next = conditions_.begin();
    for (std::size_t joined = 0; joined <= matches_.size(); ++joined) {
        for (; next != conditions_.end() && stages[*next].joins == joined; ++next) {
            steps.push_back(graph.add({Filter{*next}, Type::boolean}));
        }
        if (joined < matches_.size()) {
            steps.push_back(graph.add({Tally{matches_[joined], joined}, Type::boolean}));
        }
    }
    return graph.schedule(steps, std::move(sink));
}

void add_output(Plan& sink, Typing& typing, std::string name, const Term& term) {
    Graph& graph = typing.graph;
    NodeId node = typing.value(term);
    const ColumnType type = graph.nodes()[node].type;
    // The input may hold anything where it is null, but a result holds 0.
    if (graph.nodes()[node].as<Input>() != nullptr && !is_128_bit(type.element)) {
        node = graph.compute(Operator::cast, type.element, {node});
    }
    sink.outputs.push_back({std::move(name), node, type});
}

} // namespace texeldb::detail::sql
