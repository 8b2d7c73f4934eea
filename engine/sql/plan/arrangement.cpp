#include "sql/plan/arrangement.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace texeldb::detail::sql {
namespace {

void require_single_values(const Text& text, const Output& output, Span span) {
    if (output.type.is_vector()) {
        text.reject(span,
                    fmt::format("vectors such as {} cannot be compared", to_string(output.type)),
                    "use their elements, as in v[1]");
    }
}

std::size_t output_for(const Term& term, Plan& result, Typing& typing) {
    add_output(result, typing, "", term);
    const auto first = std::ranges::find(result.outputs, result.outputs.back().node, &Output::node);
    const auto number = static_cast<std::size_t>(first - result.outputs.begin());
    if (number + 1 != result.outputs.size()) {
        result.outputs.pop_back();
    }
    return number;
}

/// A bare name is the result's column before it is any table's.
std::optional<std::size_t> item_for(const Expression& expression, const RowPlanner& rows) {
    if (const std::optional<std::size_t> named = rows.item_named(expression)) {
        return named;
    }
    if (expression.kind != Expression::Kind::column || expression.qualifier) {
        return rows.item_numbered(expression);
    }
    const std::vector names = transformed(rows.items(), [](const Item& item) {
        return item.expression->is_column() ? item.expression->name.text : item.name;
    });
    const std::vector<std::size_t> places = places_of(expression.name.text, names);
    return places.size() == 1 &&
                   lower_case(rows.items()[places[0]].name) == lower_case(expression.name.text)
               ? std::optional(places[0])
               : std::nullopt;
}

} // namespace

Arrangement plan_arrangement(const Select& select, RowPlanner& rows, Plan& result, Typing& typing,
                             const std::function<Term(const Expression&)>& bind) {
    const Text& text = typing.graph.text();
    Arrangement arrangement{select.distinct};
    for (std::size_t item = 0; select.distinct && item < rows.items().size(); ++item) {
        require_single_values(text, result.outputs[item], rows.items()[item].expression->span);
    }
    for (const auto& [expression, descending, nulls_first] : select.order_by) {
        const std::optional<std::size_t> item = item_for(expression, rows);
        const std::size_t output = item ? *item : output_for(bind(expression), result, typing);
        require_single_values(text, result.outputs[output], expression.span);
        if (select.distinct && output >= rows.items().size()) {
            text.refuse(expression.span, "DISTINCT rows can be ordered only by what is selected",
                        "GROUP BY the selected columns, and order by the min or max of this");
        }
        arrangement.order.push_back({output, descending, nulls_first});
    }
    if (select.limit) {
        arrangement.limit = rows.count(*select.limit);
    }
    return arrangement;
}

} // namespace texeldb::detail::sql
