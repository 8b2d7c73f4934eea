#include "table/lookup_columns.hpp"

#include "base/fail.hpp"
#include "column/exact.hpp"
#include "column/identifiers.hpp"

#include <algorithm>
#include <cmath>

namespace texeldb::detail {
namespace {

Column whole_key(const Column& key, const RowNamer& name_row) {
    const ColumnView view = key;
    std::vector<std::uint8_t> nulls(key.size());
    for (std::size_t row = 0; row < key.size(); ++row) {
        nulls[row] = view.is_null(row) || std::isnan(view.number(row)) ? 1 : 0;
        if (is_blurred(view, row)) {
            fail(ErrorKind::data,
                 "{}: key column '{}' holds {}, and {}; give the keys as integers, from a source "
                 "that has all their digits",
                 name_row(row), key.name(), view.format(row), why_blurred(key.type().element));
        }
        if (nulls[row] == 0 && floor_in(Type::int64, view, row).fit != Floor::Fit::exact) {
            fail(
                ErrorKind::data,
                "{0}: key column '{1}' holds the {2} {3}, but a key is a whole number, a string, a "
                "date or a timestamp; to match it as text, use --type {1}=string",
                name_row(row), key.name(), to_string(key.type()), view.format(row));
        }
    }
    return convert(key.with_nulls(std::move(nulls)), Type::int64).column;
}

/// In order of preference.
std::vector<Type> shared_types(Type a, Type b) {
    if (is_time(a)) {
        return {finer(a, b), Type::timestamp};
    }
    if (is_float(a) || is_float(b)) {
        return {Type::float64, Type::int64, Type::uint64};
    }
    if (a == Type::uint64 || b == Type::uint64) {
        return {Type::uint64, Type::int64};
    }
    return {Type::int64};
}

/// Says which bound the type cannot hold; empty if it holds them all.
std::string first_misfit(const Column& bounds, Type type, const RowNamer& name_row) {
    const ColumnView view = bounds;
    for (std::size_t row = 0; row < view.size(); ++row) {
        const Floor::Fit fit = floor_in(type, view, row).fit;
        const bool is_held = fit == Floor::Fit::exact || (fit == Floor::Fit::nan && is_float(type));
        if (!is_held && !view.is_null(row)) {
            return fmt::format("{} cannot hold {} ({}, '{}')", to_string(type), view.format(row),
                               name_row(row), bounds.name());
        }
    }
    return "";
}

/// Two numbers mean another address as a bound than by themselves. Files that number IPv6's
/// addresses start at 0, and those with half-open ranges of IPv4's end at 2^32.
void unify_addresses(Column& low, Column& high, bool half_open) {
    high = convert(high, Type::ip).column;
    low = convert(low, Type::ip).column;
    std::vector<Ip> firsts(low.values<Ip>().begin(), low.values<Ip>().end());
    std::vector<Ip> lasts(high.values<Ip>().begin(), high.values<Ip>().end());
    constexpr std::uint64_t ipv4_count = std::uint64_t{1} << 32;
    for (std::size_t row = 0; row < firsts.size(); ++row) {
        const Uint128 first = Uint128::at(firsts.data(), row);
        const Uint128 last = Uint128::at(lasts.data(), row);
        if (half_open && is_ipv4(first) && last == Uint128{0, ipv4_count}) {
            lasts[row].bytes = Uint128{0, first_ipv4 + ipv4_count}.bytes();
        } else if (first == Uint128{0, first_ipv4} && !high.is_null(row) && !is_ipv4(last) &&
                   last != Uint128{0, first_ipv4 + ipv4_count}) {
            firsts[row] = {};
        }
    }
    low = with_values(low, Type::ip, SharedBytes::of(std::move(firsts)));
    high = with_values(high, Type::ip, SharedBytes::of(std::move(lasts)));
}

} // namespace

void make_keys_whole(TableData& table, const RowNamer& name_row) {
    for (Column& column : table.columns) {
        if (is_float(column.type().element) && !column.type().is_vector() &&
            std::ranges::count(table.definition.key, column.name()) != 0) {
            column = whole_key(column, name_row);
        }
    }
}

void unify_bounds(TableData& table, const RowNamer& name_row) {
    Column& low = table.columns[table.column_index(table.definition.low)];
    Column& high = table.columns[table.column_index(table.definition.high)];
    const Type a = low.type().element;
    const Type b = high.type().element;
    if (a == Type::ip || b == Type::ip) {
        unify_addresses(low, high, table.definition.half_open);
        return;
    }
    if (a == b) {
        return;
    }
    // A bound that is empty in every row says nothing by its type.
    for (auto [empty, other] : {std::pair(&low, b), std::pair(&high, a)}) {
        if (empty->null_count() == empty->size() && other != Type::string) {
            std::vector<std::byte> zeros(empty->size() * size_of(other));
            *empty = Column(empty->name(), other, SharedBytes::of(std::move(zeros)))
                         .with_nulls(std::vector<std::uint8_t>(empty->size(), 1));
            return;
        }
    }
    if (!comparable(a, b) || low.type().is_vector() || high.type().is_vector()) {
        return; // The check of the ranges refuses these.
    }
    std::string misfits;
    for (const Type type : shared_types(a, b)) {
        std::string misfit = first_misfit(low, type, name_row);
        misfit = misfit.empty() ? first_misfit(high, type, name_row) : misfit;
        if (misfit.empty()) {
            low = convert(low, type).column;
            high = convert(high, type).column;
            return;
        }
        misfits += "; " + misfit;
    }
    fail(ErrorKind::data,
         "no type holds both bounds exactly{}. Give both columns one type, and leave a bound "
         "empty for an open end",
         misfits);
}

} // namespace texeldb::detail
