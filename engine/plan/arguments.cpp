#include "plan/arguments.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace texeldb::detail {
namespace {

using Role = Parameter::Role;

[[noreturn]] void refuse_type(std::string_view name, ColumnType given, std::string_view expected) {
    fail(ErrorKind::data, "query column '{}' holds {}, but {} were expected", name,
         to_string(given), expected);
}

/// Empty if the type will do.
std::string_view expected_for(const Parameter& parameter, ColumnType given, bool takes_times) {
    const auto unless = [&](bool fits, std::string_view expected) {
        return fits && !given.is_vector() ? std::string_view() : expected;
    };
    const Type type = given.element;
    if (parameter.type == Type::string) {
        return unless(type == Type::string, "strings");
    }
    if (is_time(parameter.type)) {
        return unless(is_time(type), "dates or timestamps");
    }
    if (parameter.role == Role::row) {
        return unless(is_number(type), "integer row numbers");
    }
    if (parameter.role == Role::key) {
        return unless(is_number(type) || type == Type::boolean, "integers");
    }
    return takes_times ? unless(is_number(type) || is_time(type), "numbers, dates or timestamps")
                       : unless(is_number(type), "numbers");
}

NodeId add_given(Plan& plan, const ColumnView& given) {
    return plan.add_input({given.type(), given.nulls() != nullptr});
}

bool is_taken_as_it_is(const Parameter& parameter, Type type) {
    return parameter.role == Role::coordinate ||
           (parameter.role == Role::row && is_integer(type)) ||
           widened(type) == widened(parameter.type) ||
           (parameter.type == Type::uint64 && is_unsigned(type));
}

/// Null where no value of the key's type equals the input.
NodeId add_key(Plan& plan, NodeId input, Type type) {
    Compute key{Operator::floor, {input}, as_key};
    if (is_float(plan.nodes[input].type.element)) {
        key.detail |= fails_if_blurred;
        key.check = plan.inputs.size() - 1;
        plan.reporting.checks = plan.inputs.size();
    }
    return plan.add({key, type});
}

Sought add_place(Plan& plan, NodeId input, Type type, const TableData& table) {
    using enum Floor::Fit;
    const bool least_will_do = is_float(type) || least_is_no_bound(table);
    const NodeId floor = plan.add(
        {Compute{Operator::floor, {input}, least_will_do ? fits(nan) : fits(nan, below_all)},
         type});
    return {floor, plan.add({Compute{Operator::fit, {input, floor}, fits(above)}, Type::boolean})};
}

} // namespace

bool least_is_no_bound(const TableData& table) {
    const auto has_least = [&](const std::string& name) {
        const ColumnView bounds = table.column(name);
        return parallel_find(bounds.size(),
                             [&](std::size_t row) {
                                 return !bounds.is_null(row) && ordered_at(bounds, row) == 0;
                             })
            .has_value();
    };
    const TableDefinition& rules = table.definition;
    return table.kind() == TableKind::range && table.lacks_least_bound.get([&] {
        return !has_least(rules.low) && !(rules.half_open && has_least(rules.high));
    });
}

Sought add_argument(Plan& plan, const TableData& table, const Parameter& parameter,
                    const ColumnView& given) {
    const bool takes_times = parameter.role == Role::coordinate &&
                             table.definition.axes[table.axis_index(parameter.name)].time;
    if (const auto expected = expected_for(parameter, given.type(), takes_times);
        !expected.empty()) {
        refuse_type(parameter.name, given.type(), expected);
    }
    const NodeId input = add_given(plan, given);
    if (is_taken_as_it_is(parameter, given.type().element)) {
        return {input};
    }
    const Type type = widened(parameter.type);
    return parameter.role == Role::value ? add_place(plan, input, type, table)
                                         : Sought{add_key(plan, input, type)};
}

NodeId add_numbers(Plan& plan, std::string_view what, Type real, const ColumnView& given) {
    if (given.type().is_vector() || !is_number(given.type().element)) {
        refuse_type(what, given.type(), "numbers");
    }
    const NodeId input = add_given(plan, given);
    return given.type() == real ? input : plan.add({Compute{Operator::cast, {input}}, real});
}

} // namespace texeldb::detail
