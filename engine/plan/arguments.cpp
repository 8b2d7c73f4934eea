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
    if (parameter.type == Type::uuid) {
        return unless(type == Type::uuid, "UUIDs, or on the host their text,");
    }
    if (parameter.type == Type::ip) {
        return unless(type == Type::ip || is_integer(type),
                      "addresses, integers or, on the host, text");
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

Sought add_halves(Plan& plan, NodeId input) {
    const Type type = plan.nodes[input].type.element;
    const NodeId whole = is_signed(type) ? add_key(plan, input, Type::uint64) : input;
    return {{plan.add({Compute{Operator::half, {whole}, 0}, Type::uint64}),
             plan.add({Compute{Operator::half, {whole}, 1}, Type::uint64})}};
}

/// Places a query among the values of a range or as-of table's type.
class Placer {
public:
    Placer(Plan& plan, NodeId input, Type type)
        : plan_(plan), input_(input), source_(plan.nodes[input].type.element), type_(type) {}

    Sought place(const TableData& table, Direction direction) {
        using enum Floor::Fit;
        const bool looks_ahead = direction != Direction::backward;
        const bool least_will_do = looks_ahead || is_float(type_) || least_is_no_bound(table);
        const NodeId floor = compute(Operator::floor, type_, {input_},
                                     least_will_do ? fits(nan) : fits(nan, below_all));
        const auto fit = [&](Floor::Fit way) {
            return compute(Operator::fit, Type::boolean, {input_, floor}, fits(way));
        };
        if (!looks_ahead) {
            return {{floor}, fit(above)};
        }
        const auto lean = [&](std::int64_t value) { return integer(Type::int8, value); };
        const NodeId between = choose(is_past_halfway(floor), lean(2), lean(1));
        return {{floor}, choose(fit(below_all), lean(-1), choose(fit(above), between, lean(0)))};
    }

private:
    NodeId compute(Operator op, Type type, std::vector<NodeId> arguments, std::size_t detail = 0) {
        return plan_.add({Compute{op, std::move(arguments), detail}, type});
    }
    NodeId integer(Type type, std::int64_t value) {
        return plan_.add({Constant{{static_cast<std::uint64_t>(value)}}, type});
    }
    NodeId less(NodeId a, NodeId b) { return compute(Operator::less, Type::boolean, {a, b}); }
    NodeId choose(NodeId condition, NodeId a, NodeId b) {
        return compute(Operator::choose, plan_.nodes[a].type.element, {condition, a, b});
    }

    /// For a query that lies between its floor and the next value.
    NodeId is_past_halfway(NodeId floor) {
        if (is_float(type_)) {
            return less(floor, compute(Operator::cast, type_, {input_}));
        }
        if (is_float(source_)) {
            const Type real = source_ == Type::float64 ? source_ : Type::float32;
            const NodeId half = plan_.add({Constant{real_datum(real, 0.5)}, real});
            const NodeId middle =
                compute(Operator::add, real, {compute(Operator::cast, real, {floor}), half});
            return less(middle, compute(Operator::cast, real, {input_}));
        }
        const std::int64_t step =
            is_time(type_) ? tick_nanoseconds(type_) / tick_nanoseconds(source_) : 0;
        if (step == 0) {
            return integer(Type::boolean, 0);
        }
        const NodeId ticks = compute(Operator::cast, Type::int64, {input_});
        const NodeId rest =
            compute(Operator::remainder, Type::int64, {ticks, integer(Type::int64, step)});
        const NodeId is_early = less(rest, integer(Type::int64, 0));
        return less(
            choose(is_early, integer(Type::int64, -step / 2), integer(Type::int64, step / 2)),
            rest);
    }

    Plan& plan_;
    NodeId input_;
    Type source_;
    Type type_;
};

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
                    const ColumnView& given, Direction direction) {
    const bool takes_times = parameter.role == Role::coordinate &&
                             table.definition.axes[table.axis_index(parameter.name)].time;
    if (const auto expected = expected_for(parameter, given.type(), takes_times);
        !expected.empty()) {
        refuse_type(parameter.name, given.type(), expected);
    }
    const NodeId input = add_given(plan, given);
    if (is_128_bit(parameter.type)) {
        return add_halves(plan, input);
    }
    if (is_taken_as_it_is(parameter, given.type().element)) {
        return {{input}};
    }
    const Type type = widened(parameter.type);
    return parameter.role == Role::value ? Placer(plan, input, type).place(table, direction)
                                         : Sought{{add_key(plan, input, type)}};
}

NodeId add_numbers(Plan& plan, std::string_view what, Type real, const ColumnView& given) {
    if (given.type().is_vector() || !is_number(given.type().element)) {
        refuse_type(what, given.type(), "numbers");
    }
    const NodeId input = add_given(plan, given);
    return given.type() == real ? input : plan.add({Compute{Operator::cast, {input}}, real});
}

} // namespace texeldb::detail
