// Arithmetic on dates, and the parts and differences of times.

#include "base/text.hpp"
#include "sql/plan/builtins.hpp"

#include <algorithm>

namespace texeldb::detail::sql {
namespace {

/// One time, counted in any unit.
class Clock {
public:
    /// `otherwise` is the type of a parameter.
    Clock(const Call& call, const Term& term, Type otherwise = Type::timestamp)
        : graph_(call.graph), time_(call.typing.as(term, call.typing.time_type(term, otherwise))) {}

    /// Whole units since 1970, or for a month or more since the year 0. Empty for another word.
    [[nodiscard]] std::optional<NodeId> elapsed(std::string_view unit) const {
        if (unit == "year" || unit == "day") {
            return unit == "year" ? calendar(CalendarPart::year) : days();
        }
        if (unit == "month" || unit == "quarter") {
            const NodeId years = with(Operator::multiply, calendar(CalendarPart::year), 12);
            const NodeId months = graph_.apply(Operator::add, years, months_gone());
            return unit == "month" ? months : with(Operator::floor_quotient, months, 3);
        }
        constexpr auto lengths =
            std::to_array<std::pair<std::string_view, std::int64_t>>({{"hour", 3'600'000'000'000},
                                                                      {"minute", 60'000'000'000},
                                                                      {"second", 1'000'000'000},
                                                                      {"millisecond", 1'000'000},
                                                                      {"microsecond", 1'000},
                                                                      {"nanosecond", 1}});
        for (const auto& [name, nanoseconds] : lengths) {
            if (unit == name) {
                return count_time(graph_, time_, nanoseconds);
            }
        }
        return std::nullopt;
    }

    /// Empty for a word that is not a part.
    [[nodiscard]] std::optional<NodeId> part(std::string_view unit) const {
        if (unit == "year" || unit == "month" || unit == "day") {
            return calendar(unit == "year"    ? CalendarPart::year
                            : unit == "month" ? CalendarPart::month
                                              : CalendarPart::day);
        }
        if (unit == "quarter") {
            return with(Operator::add, with(Operator::quotient, months_gone(), 3), 1);
        }
        if (unit == "dayofweek" || unit == "dow") {
            constexpr std::int64_t thursday = 4; // 1970-01-01, counted from Sunday.
            return cycled(with(Operator::add, days(), thursday), 7);
        }
        if (unit == "hour" || unit == "minute" || unit == "second") {
            return cycled(*elapsed(unit), unit == "hour" ? 24 : 60);
        }
        return std::nullopt;
    }

private:
    [[nodiscard]] NodeId with(Operator op, NodeId a, std::int64_t b) const {
        return graph_.apply(op, a, graph_.integer(b));
    }
    /// From 0 up to the period, for a negative count too.
    [[nodiscard]] NodeId cycled(NodeId count, std::int64_t period) const {
        const NodeId rest = with(Operator::remainder, count, period);
        return with(Operator::remainder, with(Operator::add, rest, period), period);
    }
    [[nodiscard]] NodeId days() const {
        return count_time(graph_, time_, tick_nanoseconds(Type::date));
    }
    [[nodiscard]] NodeId calendar(CalendarPart part) const {
        return graph_.compute(Operator::calendar, Type::int64, {days()},
                              static_cast<std::size_t>(part));
    }
    [[nodiscard]] NodeId months_gone() const {
        return with(Operator::subtract, calendar(CalendarPart::month), 1);
    }

    Graph& graph_;
    NodeId time_;
};

/// In lower case and the singular; empty unless it is literal text.
std::string unit_of(const Term& term) {
    const std::string unit = lower_case(term.text);
    return unit.substr(0, unit.size() - (unit.ends_with('s') ? 1 : 0));
}

} // namespace

NodeId time_arithmetic(const Call& call) {
    Graph& graph = call.graph;
    Typing& typing = call.typing;
    const std::optional<Type> left = typing.own_type(call.terms[0]);
    const std::optional<Type> right = typing.own_type(call.terms[1]);
    const auto days = [&](const Term& date) {
        return graph.cast(typing.as(date, Type::date), Type::int64);
    };
    if (call.name == "-" && left.value_or(Type::date) == Type::date &&
        right.value_or(Type::date) == Type::date) {
        const NodeId later = days(call.terms[0]);
        return graph.apply(Operator::subtract, later, days(call.terms[1]));
    }
    const std::size_t date = left == Type::date || call.name == "-" ? 0 : 1;
    if (typing.own_type(call.terms[date]) != Type::date ||
        !is_integer(typing.own_type(call.terms[1 - date]).value_or(Type::int64))) {
        call.reject("of times, there are only date - date, and date + or - whole days",
                    "write date_diff('second', from, to) for the time between timestamps");
    }
    const NodeId start = days(call.terms[date]);
    return graph.cast(graph.apply(call.name == "+" ? Operator::add : Operator::subtract, start,
                                  typing.as(call.terms[1 - date], Type::int64)),
                      Type::date);
}

NodeId time_part(const Call& call) { return *Clock(call, call.terms[0]).part(call.name); }

NodeId extraction(const Call& call) {
    const std::optional<NodeId> part = Clock(call, call.terms[1]).part(unit_of(call.terms[0]));
    if (!part) {
        call.graph.text().refuse(
            call.terms[0].span, "this is not a part of a time",
            "the parts are year, quarter, month, day, dayofweek, hour, minute and second");
    }
    return *part;
}

NodeId time_difference(const Call& call) {
    const std::string unit = unit_of(call.terms[0]);
    const bool is_fine =
        unit == "nanosecond" || std::ranges::any_of(call.terms.subspan(1), [&](const Term& term) {
            return call.typing.own_type(term) == Type::timestamp_ns;
        });
    const Type type = is_fine ? Type::timestamp_ns : Type::timestamp;
    const std::optional<NodeId> from = Clock(call, call.terms[1], type).elapsed(unit);
    if (!from) {
        call.graph.text().refuse(
            call.terms[0].span, "this is not a unit of time",
            "the units are 'year', 'quarter', 'month', 'day', 'hour', "
            "'minute', 'second', 'millisecond', 'microsecond' and 'nanosecond'");
    }
    return call.graph.apply(Operator::subtract, *Clock(call, call.terms[2], type).elapsed(unit),
                            *from);
}

} // namespace texeldb::detail::sql
