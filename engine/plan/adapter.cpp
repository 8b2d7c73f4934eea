#include "plan/adapter.hpp"

#include "base/fail.hpp"
#include "column/encode.hpp"
#include "column/exact.hpp"

#include <algorithm>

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

void convert_exactly(const TableData& table, const Parameter& parameter, const ColumnView& given,
                     AdaptedInputs& adapted) {
    const Type target = widened(parameter.type);
    const std::size_t width = size_of(target);
    const bool is_key = parameter.role != Role::value;
    std::vector<std::byte> values(given.size() * width);
    std::vector<std::uint8_t> nulls(given.size());
    std::vector<std::uint8_t> above(given.size());
    std::optional<bool> least_will_do;
    for (std::size_t i = 0; i < given.size(); ++i) {
        if (is_key && is_float(given.type().element) && is_blurred(given, i)) {
            fail(ErrorKind::data,
                 "query column '{}' holds {}, and {}; give integers, from a source that has all "
                 "their digits",
                 parameter.name, given.format(i), why_blurred(given.type().element));
        }
        const Floor floor = floor_in(target, given, i);
        std::memcpy(&values[i * width], &floor.bits, width);
        above[i] = floor.fit == Floor::Fit::above ? 1 : 0;
        bool answerable = floor.fit == Floor::Fit::exact || (above[i] != 0 && !is_key);
        if (floor.fit == Floor::Fit::below_all && !is_key) {
            least_will_do = least_will_do ? *least_will_do : least_is_no_bound(table);
            answerable = *least_will_do;
        }
        nulls[i] = given.is_null(i) || !answerable ? 1 : 0;
    }
    adapted.add(
        Column("", target, SharedBytes::of(std::move(values))).with_nulls(std::move(nulls)));
    if (!is_key) {
        adapted.add(Column("", Type::boolean, SharedBytes::of(std::move(above))));
    }
}

template <class Real>
Column rounded_to(const ColumnView& given) {
    std::vector<Real> values(given.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = static_cast<Real>(given.number(i));
    }
    return {"", std::move(values)};
}

void add_rounded(Type real, const ColumnView& given, AdaptedInputs& adapted) {
    adapted.add(real == Type::float32 ? rounded_to<float>(given) : rounded_to<double>(given));
    if (given.nulls() != nullptr) {
        adapted.views.back() = adapted.views.back().with_nulls({given.nulls(), given.size()});
    }
}

} // namespace

bool least_is_no_bound(const TableData& table) {
    if (table.kind() != TableKind::range) {
        return false;
    }
    const auto has_least = [](const ColumnView& bounds) {
        for (std::size_t row = 0; row < bounds.size(); ++row) {
            if (!bounds.is_null(row) && ordered_at(bounds, row) == 0) {
                return true;
            }
        }
        return false;
    };
    return !has_least(table.column(table.definition.low)) &&
           !(table.definition.half_open && has_least(table.column(table.definition.high)));
}

InputAdapter::Added InputAdapter::add_parameter(Plan& plan, const TableData& table,
                                                const Parameter& parameter,
                                                const ColumnView& given) {
    const bool is_coordinate = parameter.role == Role::coordinate;
    const std::size_t axis = is_coordinate ? table.axis_index(parameter.name) : 0;
    const bool takes_times = is_coordinate && table.definition.axes[axis].time;
    if (const auto expected = expected_for(parameter, given.type(), takes_times);
        !expected.empty()) {
        refuse_type(parameter.name, given.type(), expected);
    }
    if (is_coordinate) {
        return {add_direct(plan, given)};
    }
    if (needs_encoding(given, *dictionary_)) {
        conversions_.emplace_back([codes = dictionary_](const ColumnView& text, AdaptedInputs& to) {
            to.add(encode_strings(text, codes));
        });
        return {plan.add_input({Type::string, given.nulls() != nullptr})};
    }
    const Type type = given.type().element;
    const bool direct = (parameter.role == Role::row && is_integer(type)) ||
                        widened(type) == widened(parameter.type) ||
                        (parameter.type == Type::uint64 && is_unsigned(type));
    return direct ? Added{add_direct(plan, given)} : add_exact(plan, table, parameter);
}

NodeId InputAdapter::add_numbers(Plan& plan, std::string_view what, Type real,
                                 const ColumnView& given) {
    if (given.type().is_vector() || !is_number(given.type().element)) {
        refuse_type(what, given.type(), "numbers");
    }
    if (given.type() == real) {
        return add_direct(plan, given);
    }
    conversions_.emplace_back([real](const ColumnView& numbers, AdaptedInputs& adapted) {
        add_rounded(real, numbers, adapted);
    });
    return plan.add_input({real, given.nulls() != nullptr});
}

NodeId InputAdapter::add_direct(Plan& plan, const ColumnView& given) {
    conversions_.emplace_back();
    return plan.add_input({given.type(), given.nulls() != nullptr});
}

InputAdapter::Added InputAdapter::add_exact(Plan& plan, const TableData& table,
                                            const Parameter& parameter) {
    conversions_.emplace_back([&table, parameter](const ColumnView& given, AdaptedInputs& adapted) {
        convert_exactly(table, parameter, given, adapted);
    });
    Added added{plan.add_input({widened(parameter.type), true})};
    if (parameter.role == Role::value) {
        added.just_above = plan.add_input({Type::boolean, false});
    }
    return added;
}

bool InputAdapter::is_direct() const {
    return std::ranges::none_of(conversions_, [](const Conversion& step) { return bool(step); });
}

AdaptedInputs InputAdapter::adapt(std::span<const ColumnView> given, std::size_t begin,
                                  std::size_t end) const {
    AdaptedInputs adapted;
    for (std::size_t i = 0; i < given.size(); ++i) {
        if (i < conversions_.size() && conversions_[i]) {
            conversions_[i](given[i].slice(begin, end), adapted);
        } else {
            adapted.views.push_back(given[i].slice(begin, end));
        }
    }
    return adapted;
}

} // namespace texeldb::detail
