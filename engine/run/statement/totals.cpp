#include "run/statement/totals.hpp"

#include "base/lists.hpp"

#include <algorithm>

namespace texeldb::detail::sql {
namespace {

using Function = Aggregate::Function;

/// An unsigned integer in the order of the column's values.
std::uint64_t sort_key(const ColumnView& column, std::size_t row) {
    const Type type = column.type().element;
    return is_float(type) ? order_key(Type::float64, real_datum(Type::float64, column.number(row)))
                          : order_key(type, datum_at(column, row));
}

/// Keeps the order of the rows that it does not tell apart.
void sort_rows(std::span<std::uint32_t> rows, const ColumnView& column, const Ordering& ordering) {
    const auto sort_by = [&](const auto& key_of) {
        std::vector keyed = transformed(rows, [&](std::uint32_t row) {
            return std::pair(column.is_null(row) ? decltype(key_of(0)){} : key_of(row), row);
        });
        std::ranges::stable_sort(keyed, [&](const auto& a, const auto& b) {
            return ordering.descending ? b.first < a.first : a.first < b.first;
        });
        std::ranges::copy(keyed | std::views::values, rows.begin());
    };
    if (column.type() == Type::string) {
        sort_by([&](std::uint32_t row) { return column.text(row); });
    } else {
        sort_by([&](std::uint32_t row) { return sort_key(column, row); });
    }
    std::ranges::stable_partition(
        rows, [&](std::uint32_t row) { return column.is_null(row) == ordering.nulls_first; });
}

bool holds_ranks(const Node& node) {
    return node.as<Compute>() != nullptr && node.as<Compute>()->op == Operator::rank;
}

} // namespace

Totals::Totals(const Query& query)
    : query_(query), plan_(query.planned.plan), groups_(plan_),
      strings_(std::make_shared<Dictionary>()) {
    // Without keys there is one group, even of no rows.
    if (plan_.groups->keys.empty()) {
        groups_.at({});
    }
}

/// The accumulator holds one more than the string's code.
void Totals::offer_string(Accumulator& held, MeasureKind kind, std::string_view text) {
    const std::string_view best = (*strings_)[static_cast<std::uint32_t>(held.number - 1)];
    if (held.number == 0 || (kind == MeasureKind::min ? text < best : text > best)) {
        held.number = std::uint64_t{strings_->add(text)} + 1;
    }
}

void Totals::add(const Groups& batch, const Strings& strings,
                 std::span<const std::uint32_t> ordered) {
    const GroupSink& sink = *plan_.groups;
    for (std::size_t group = 0; group < batch.size(); ++group) {
        std::vector key(batch.key(group).begin(), batch.key(group).end());
        for (std::size_t part = 0; part < key.size(); ++part) {
            if (plan_.nodes[sink.keys[part].node].type == Type::string && !key[part].null) {
                key[part].bits = strings_->add(strings[static_cast<std::uint32_t>(key[part].bits)]);
            }
        }
        const std::span own = groups_.at(key);
        const std::span added = batch.measures(group);
        for (std::size_t m = 0; m < own.size(); ++m) {
            if (!holds_ranks(plan_.nodes[sink.measures[m].node])) {
                own[m].add(sink.measures[m].kind, added[m]);
            }
        }
        for (const Aggregate& aggregate : query_.summary->aggregates) {
            if (aggregate.type == Type::string && added[aggregate.count].number != 0) {
                const MeasureKind kind = sink.measures[aggregate.measure].kind;
                const Datum rank = added[aggregate.measure].extreme(kind, Type::uint32);
                offer_string(own[aggregate.measure], kind, strings[ordered[rank.bits]]);
            }
        }
    }
}

Datum Totals::value_of(const Aggregate& aggregate, std::span<const Accumulator> measures) const {
    const Accumulator& held = measures[aggregate.measure];
    const std::uint64_t count = measures[aggregate.count].number;
    if (aggregate.function == Function::count || count == 0) {
        return aggregate.function == Function::count ? Datum{held.number} : null_datum;
    }
    if (aggregate.function == Function::min || aggregate.function == Function::max) {
        const GroupSink::Measure& measure = plan_.groups->measures[aggregate.measure];
        const Type measured = plan_.nodes[measure.node].type.element;
        const Datum extreme = held.extreme(measure.kind, measured);
        return aggregate.type == Type::string ? Datum{held.number - 1}
               : aggregate.type == Type::float16
                   ? real_datum(Type::float16, real_of(measured, extreme))
                   : extreme;
    }
    if (aggregate.type == Type::float64) {
        return real_datum(Type::float64,
                          held.sum.rounded(aggregate.function == Function::avg ? count : 1));
    }
    const std::optional<Datum> sum = held.sum.as_integer(aggregate.type);
    if (!sum) {
        query_.text.reject(aggregate.span,
                           fmt::format("integer overflow: a sum of {} does not fit in {}",
                                       held.sum.rounded(), to_string(aggregate.type)),
                           "CAST its argument AS DOUBLE");
    }
    return *sum;
}

template <class ValueOf>
Column Totals::column_of(Type type, const ValueOf& value_of_group) const {
    const std::size_t width = size_of(type);
    std::vector<std::byte> values(size() * width);
    std::vector<std::uint8_t> nulls(size());
    for (std::size_t group = 0; group < size(); ++group) {
        const Datum value = value_of_group(group);
        std::memcpy(&values[group * width], &value.bits, width);
        nulls[group] = value.null ? 1 : 0;
    }
    return Column("", type, SharedBytes::of(std::move(values)),
                  type == Type::string ? strings_ : nullptr)
        .with_nulls(std::move(nulls));
}

std::vector<Column> Totals::arrays() const {
    std::vector<Column> columns;
    std::vector<Ordering> by_keys;
    for (const GroupSink::Key& key : plan_.groups->keys) {
        const std::size_t part = columns.size();
        columns.push_back(column_of(plan_.nodes[key.node].type.element,
                                    [&](std::size_t group) { return groups_.key(group)[part]; }));
        by_keys.push_back({part});
    }
    for (const Aggregate& aggregate : query_.summary->aggregates) {
        columns.push_back(column_of(aggregate.type, [&](std::size_t group) {
            return value_of(aggregate, groups_.measures(group));
        }));
    }
    return ordered_rows(columns, by_keys, size());
}

std::vector<Column> ordered_rows(std::span<const Column> columns, std::span<const Ordering> order,
                                 std::size_t limit) {
    std::vector rows = numbers_below<std::uint32_t>(columns.empty() ? 0 : columns[0].size());
    for (const Ordering& ordering : order | std::views::reverse) {
        sort_rows(rows, columns[ordering.output], ordering);
    }
    rows.resize(std::min(rows.size(), limit));
    return transformed(columns, [&](const Column& column) { return take(column, rows); });
}

} // namespace texeldb::detail::sql
