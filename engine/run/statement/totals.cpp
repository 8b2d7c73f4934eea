#include "run/statement/totals.hpp"

#include "base/parallel.hpp"

#include <algorithm>

namespace texeldb::detail::sql {
namespace {

using Function = GroupSink::Aggregate::Function;

} // namespace

Totals::Totals(const Query& query)
    : query_(query), plan_(query.planned.plan), sink_(*plan_.groups), groups_(plan_),
      strings_(std::make_shared<Dictionary>()) {
    // Without keys there is one group, even of no rows.
    if (sink_.keys.empty()) {
        groups_.add_new(std::array<std::uint64_t, 1>{});
    }
}

Totals::Codes Totals::extreme_strings(const Groups& batch, const Aggregate& aggregate,
                                      const Strings& strings,
                                      std::span<const std::uint32_t> ordered) {
    Codes codes(batch.size(), no_row);
    for (std::size_t group = 0; group < batch.size(); ++group) {
        if (batch.measures()[aggregate.count].count(group) != 0) {
            const Datum rank = batch.measures()[aggregate.measure].extreme(group);
            codes[group] = strings_->add(strings[ordered[rank.bits]]);
        }
    }
    return codes;
}

void Totals::offer_strings(std::size_t aggregate, const Codes& offered,
                           std::span<const std::uint32_t> groups) {
    const bool wants_least = sink_.aggregates[aggregate].function == Function::min;
    Codes& best = best_strings_[aggregate];
    best.resize(groups_.size(), no_row);
    for (std::size_t i = 0; i < groups.size(); ++i) {
        std::uint32_t& held = best[groups[i]];
        if (offered[i] != no_row &&
            (held == no_row || ((*strings_)[offered[i]] < (*strings_)[held]) == wants_least)) {
            held = offered[i];
        }
    }
}

void Totals::add(Groups batch, const Strings& strings, std::span<const std::uint32_t> ordered) {
    for (std::size_t part = 0; part < sink_.keys.size(); ++part) {
        if (plan_.nodes[sink_.keys[part].node].type == Type::string) {
            batch.recode(part, [&](std::uint64_t code) {
                return strings_->add(strings[static_cast<std::uint32_t>(code)]);
            });
        }
    }
    std::map<std::size_t, Codes> offered;
    for (std::size_t number = 0; number < sink_.aggregates.size(); ++number) {
        if (sink_.aggregates[number].type == Type::string) {
            offered[number] = extreme_strings(batch, sink_.aggregates[number], strings, ordered);
        }
    }
    const std::vector<std::uint32_t> groups = groups_.add(std::move(batch));
    for (const auto& [aggregate, codes] : offered) {
        offer_strings(aggregate, codes, groups);
    }
}

Datum Totals::sum_of(std::size_t aggregate, std::size_t group, std::uint64_t count) const {
    const auto& [function, type, measure, counted_by] = sink_.aggregates[aggregate];
    std::array<std::int64_t, ExactSum::all_limbs> room; // NOLINT: `sum` fills what it gives.
    const ExactSum sum = groups_.measures()[measure].sum(group, room);
    if (type == Type::float64) {
        return real_datum(type, sum.rounded(function == Function::avg ? count : 1));
    }
    const std::optional<Datum> whole = sum.as_integer(type);
    if (!whole) {
        query_.text.reject(query_.summary->aggregates[aggregate],
                           fmt::format("integer overflow: a sum of {} does not fit in {}",
                                       sum.rounded(), to_string(type)),
                           "CAST its argument AS DOUBLE");
    }
    return *whole;
}

Datum Totals::value_of(std::size_t aggregate, std::size_t group) const {
    const auto& [function, type, measure, counted_by] = sink_.aggregates[aggregate];
    const Accumulators& held = groups_.measures()[measure];
    const std::uint64_t count = groups_.measures()[counted_by].count(group);
    if (function == Function::count || count == 0) {
        return function == Function::count ? Datum{held.count(group)} : null_datum;
    }
    if (function == Function::sum || function == Function::avg) {
        return sum_of(aggregate, group, count);
    }
    if (type == Type::string) {
        return {best_strings_.at(aggregate)[group]};
    }
    const Datum extreme = held.extreme(group);
    return type == Type::float16 ? real_datum(type, real_of(Type::float32, extreme)) : extreme;
}

template <class ValueOf>
Column Totals::column_of(Type type, const ValueOf& value_of_group) const {
    const std::size_t width = size_of(type);
    std::vector<std::byte> values(groups_.size() * width);
    std::vector<std::uint8_t> nulls(groups_.size());
    parallel_blocks(groups_.size(), 1 << 15, [&](std::size_t begin, std::size_t end) {
        for (std::size_t group = begin; group < end; ++group) {
            const Datum value = value_of_group(group);
            std::memcpy(&values[group * width], &value.bits, width);
            nulls[group] = value.null ? 1 : 0;
        }
    });
    return Column("", type, SharedBytes::of(std::move(values)),
                  type == Type::string ? strings_ : nullptr)
        .with_nulls(std::move(nulls));
}

std::vector<Column> Totals::arrays() const {
    std::vector<Column> columns;
    for (std::size_t part = 0; part < sink_.keys.size(); ++part) {
        columns.push_back(column_of(plan_.nodes[sink_.keys[part].node].type.element,
                                    [&](std::size_t group) { return groups_.key(group, part); }));
    }
    for (std::size_t number = 0; number < sink_.aggregates.size(); ++number) {
        columns.push_back(column_of(sink_.aggregates[number].type,
                                    [&](std::size_t group) { return value_of(number, group); }));
    }
    return columns;
}

bool keeps_key_order(const Query& query) {
    const Summary& summary = *query.summary;
    const Plan& plan = summary.planned.plan;
    const Arrangement& arrangement = query.arrangement;
    for (std::size_t key = 0; key < arrangement.order.size(); ++key) {
        const auto [output, descending, nulls_first] = arrangement.order[key];
        const auto* const input = plan.nodes[plan.outputs[output].node].as<Input>();
        if (input == nullptr || summary.planned.fields[input->number] != key || descending ||
            nulls_first || key >= query.planned.plan.groups->keys.size()) {
            return false;
        }
    }
    return !arrangement.distinct && !arrangement.limit &&
           plan.outputs.size() == query.result.size();
}

} // namespace texeldb::detail::sql
