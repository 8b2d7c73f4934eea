#include "sql/query.hpp"

#include "base/lists.hpp"
#include "sql/plan/arrangement.hpp"
#include "sql/plan/groups.hpp"

#include <algorithm>

namespace texeldb::detail::sql {
namespace {

bool aggregates(const Select& select) {
    const auto has_aggregate = [](const auto& item) { return item.expression.has_aggregate; };
    const auto has_column = [](const SelectItem& item) { return item.expression.has_column; };
    return (select.group_by_all && std::ranges::any_of(select.items, has_column)) ||
           !select.group_by.empty() || select.having ||
           std::ranges::any_of(select.items, has_aggregate) ||
           std::ranges::any_of(select.order_by, has_aggregate);
}

void plan_rows(const Select& select, Query& query, RowPlanner& rows) {
    Plan sink;
    for (const Item& item : rows.items()) {
        add_output(sink, rows.typing, item.name, rows.bind(*item.expression, false));
    }
    query.arrangement =
        plan_arrangement(select, rows, sink, rows.typing,
                         [&](const Expression& part) { return rows.bind(part, true); });
    query.planned = rows.finish(std::move(sink));
}

void plan_once(const Select& select, Query& query, const std::vector<Table>& tables,
               const Dictionary& dictionary, bool row_ids) {
    Declarations declarations{query.input, dictionary, query.literals, query.matched, {}};
    declarations.slots.resize(select.placeholders.size());
    RowPlanner rows(select, query, tables, declarations);
    if (row_ids) {
        rows.add_row_ids();
    }
    rows.make_names_distinct();
    if (aggregates(select)) {
        plan_groups(select, query, rows, declarations);
    } else {
        plan_rows(select, query, rows);
    }
    const Plan& last = (query.summary ? query.summary->planned : query.planned).plan;
    for (const Item& item : rows.items()) {
        query.result.push_back({item.name, last.outputs[query.result.size()].type});
        query.units.push_back(item.unit);
        query.sources.push_back(rows.source_of(*item.expression));
    }
    query.placeholders = select.placeholders;
    query.mentions = rows.mentions();
    for (const Ordering& ordering : query.arrangement.order) {
        if (ordering.output < query.sources.size() && query.sources[ordering.output]) {
            ++query.mentions[*query.sources[ordering.output]];
        }
    }
    query.slots = transformed(declarations.slots, [](const auto& slot) { return slot.value(); });
    for (const Slot& slot : std::span(query.slots).first(select.placeholders.size())) {
        query.parameters.emplace_back(slot.type);
    }
}

} // namespace

Query plan_query(const Request& request, const std::vector<Table>& tables,
                 const Dictionary& dictionary) {
    const Text text(request.sql);
    const Select select = parse(text);
    for (Schema fields = request.input;;) {
        try {
            Query query{text, fields, request.input_name};
            plan_once(select, query, tables, dictionary, request.row_ids);
            return query;
        } catch (const Retype& change) {
            fields[change.field] = {fields[change.field].name, change.type};
        }
    }
}

} // namespace texeldb::detail::sql
