#include "table/schema.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace texeldb::detail {
namespace {

/// One thing that a schema says. Where two lists have agreed so far, they speak of the same next.
struct SchemaFact {
    std::string subject;
    std::string value;
};

using SchemaFacts = std::vector<SchemaFact>;

std::string names_or_none(const std::vector<std::string>& names) {
    return names.empty() ? "none" : "'" + join(names, "', '") + "'";
}

std::string describe_scale(const std::optional<TimeScale>& scale) {
    if (!scale) {
        return "none";
    }
    return fmt::format("units of {} microseconds since {}{}", scale->microseconds_per_unit,
                       ColumnView(std::span(&scale->epoch, 1)).format(0),
                       scale->julian_before_1582 ? ", Julian before 1582" : "");
}

void add_axis_facts(const Axis& axis, SchemaFacts& facts) {
    const auto add = [&](std::string_view what, std::string value) {
        facts.push_back({fmt::format("the {} of axis '{}'", what, axis.name), std::move(value)});
    };
    add("edge", to_string(axis.edge));
    add("scale", axis.log ? "logarithmic" : "linear");
    add("precision", to_string(axis.precision));
    add("input curve", axis.input ? "one with the edge " + to_string(axis.input->edge) : "none");
    add("time scale", describe_scale(axis.time));
}

void add_grid_facts(const TableData& table, SchemaFacts& facts) {
    const TableDefinition& rules = table.definition;
    facts.push_back({"the list of axes", names_or_none(table.axis_names())});
    for (const Axis& axis : rules.axes) {
        add_axis_facts(axis, facts);
    }
    facts.push_back({"the method", describe_method(rules)});
    facts.push_back({"the precision", to_string(rules.precision)});
    std::vector<std::string> names = rules.log_channels;
    std::ranges::sort(names);
    facts.push_back({"the list of logarithmic channels", names_or_none(names)});
    names.clear();
    for (const Inverse& inverse : rules.inverses) {
        names.push_back(inverse.axis + ":" + inverse.channel);
    }
    facts.push_back({"the list of inverses", names_or_none(names)});
}

SchemaFacts facts_of(const TableData& table) {
    const TableDefinition& rules = table.definition;
    SchemaFacts facts{{"the name", names_or_none({table.name})},
                      {"the kind of table", to_string(table.kind())},
                      {"the list of columns", names_or_none(table.column_names())},
                      {"the key", names_or_none(rules.key)}};
    if (table.kind() == TableKind::grid) {
        add_grid_facts(table, facts);
    } else if (table.kind() == TableKind::range) {
        facts.push_back({"the range", names_or_none({rules.low, rules.high})});
    } else if (table.kind() == TableKind::asof) {
        facts.push_back({"the as-of column", names_or_none({rules.asof})});
        facts.push_back({"the tolerance", rules.tolerance ? "set" : "none"});
    }
    for (std::size_t number = 0; number < table.columns.size(); ++number) {
        const Column& column = table.columns[number];
        const Coding* const coding = table.coding_of(number);
        facts.push_back({fmt::format("the type of column '{}'", column.name()),
                         to_string(column.type()) +
                             (coding != nullptr ? " kept as " + to_string(coding->width) : "")});
    }
    return facts;
}

} // namespace

std::string schema_difference(const TableData& old, const TableData& given) {
    const SchemaFacts before = facts_of(old);
    const SchemaFacts after = facts_of(given);
    const auto [was, is] =
        std::ranges::mismatch(before, after, {}, &SchemaFact::value, &SchemaFact::value);
    if (was == before.end() || is == after.end()) {
        return before.size() == after.size() ? "" : "the number of columns differs";
    }
    return fmt::format("{} is {}, but was {}", is->subject, is->value, was->value);
}

std::uint64_t hash_schema(const TableData& table, std::uint64_t seed) {
    for (const SchemaFact& fact : facts_of(table)) {
        seed = hash_text(fact.value, seed);
    }
    return seed;
}

} // namespace texeldb::detail
