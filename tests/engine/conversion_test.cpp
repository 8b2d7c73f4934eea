// Queries of one type against tables of another, at the values where the types part company.
// The host and the device must both give what exact arithmetic gives.

#include "engine/statements.hpp"

#include <bit>
#include <limits>
#include <set>

namespace texeldb::test {
namespace {

using enum Type;
using Types = std::vector<Type>;
using Bits = std::vector<std::uint64_t>;
using Real = long double;

const Types integers{int8, int16, int32, int64, uint8, uint16, uint32, uint64};
const Types numbers{int8,   int16,  int32,   int64,   uint8,  uint16,
                    uint32, uint64, float16, float32, float64};
const Types times{date, timestamp, timestamp_ns};

/// A number, or a time's microseconds and nanoseconds. A NaN is unordered.
using Exact = std::pair<Real, std::int64_t>;

std::int64_t sign_extended(Type type, std::uint64_t bits) {
    const std::size_t unused = 64 - 8 * size_of(type);
    return static_cast<std::int64_t>(bits << unused) >> unused;
}

Exact exact(Type type, std::uint64_t bits) {
    if (is_float(type)) {
        return {ColumnView(type, &bits, 1).number(0), 0};
    }
    if (is_unsigned(type)) {
        return {Real(bits), 0};
    }
    const std::int64_t value = sign_extended(type, bits);
    if (type == timestamp_ns) {
        const std::int64_t rest = value % 1000;
        return rest < 0 ? Exact(value / 1000 - 1, rest + 1000) : Exact(value / 1000, rest);
    }
    return {Real(value) * (type == date ? microseconds_per_day : 1), 0};
}

/// The type's value that is next to `x`, or the end of its range.
std::uint64_t bits_near(Type type, Real x) {
    if (is_float(type)) {
        return type == float16   ? to_half(double(x)).bits
               : type == float32 ? std::bit_cast<std::uint32_t>(float(x))
                                 : std::bit_cast<std::uint64_t>(double(x));
    }
    const Real count = std::ldexp(Real{1}, int(8 * size_of(type)));
    return is_unsigned(type)
               ? std::uint64_t(std::clamp<Real>(x, 0, count - 1))
               : std::uint64_t(std::int64_t(std::clamp(x, -count / 2, count / 2 - 1)));
}

/// Where some type begins, ends or starts to round, and random numbers of every size.
std::vector<Real> landmarks() {
    std::vector<Real> all{0, 0.1L, 2.5, 3};
    for (const int power : {-1074, -1022, -149, -126, -24, -14, -1, 0,  7,   8,   11,
                            15,    16,    24,   31,   32,  53,  63, 64, 128, 1024}) {
        all.push_back(std::ldexp(Real{1}, power));
    }
    std::mt19937_64 random(18);
    for (int digits = 1; digits <= 64; digits += 3) {
        all.push_back(Real(random() >> (64 - digits)));
    }
    return all;
}

/// The values at and beside each landmark, of either sign. Beside the infinities lie NaNs.
Bits edge_values(Type type) {
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * size_of(type));
    std::set<std::uint64_t> values;
    const auto add_around = [&](Real x) {
        for (const std::uint64_t bits : {bits_near(type, x), bits_near(type, -x)}) {
            values.insert({(bits - 1) & mask, bits & mask, (bits + 1) & mask});
        }
    };
    for (const Real landmark : landmarks()) {
        add_around(landmark);
        for (const Type unit : is_time(type) ? times : Types{}) {
            add_around(landmark * Real(tick_nanoseconds(unit)) / Real(tick_nanoseconds(type)));
        }
    }
    return {values.begin(), values.end()};
}

/// Ascending, with no NaN and only one zero.
Bits ordered_values(Type type) {
    Bits values = edge_values(type);
    const auto value = [&](std::uint64_t bits) { return exact(type, bits); };
    std::erase_if(values, [&](std::uint64_t bits) { return std::isnan(value(bits).first); });
    std::ranges::sort(values, {}, value);
    values.erase(std::ranges::unique(values, {}, value).begin(), values.end());
    return values;
}

/// Whether it is a float that stands for several integers.
bool is_blurred(Type type, std::uint64_t bits) {
    const Real size = std::abs(exact(type, bits).first);
    const int digits = type == float16 ? 11 : type == float32 ? 24 : 53;
    return is_float(type) && std::isfinite(size) && size >= std::ldexp(Real{1}, digits);
}

Column column_of(const std::string& name, Type type, const Bits& values) {
    std::vector<std::byte> bytes(values.size() * size_of(type));
    for (std::size_t i = 0; i < values.size(); ++i) {
        std::memcpy(&bytes[i * size_of(type)], &values[i], size_of(type));
    }
    return {name, type, SharedBytes::of(std::move(bytes))};
}

/// A table, queries for it, and the row that each should find: -1 for none.
struct Case {
    Table table;
    Columns queries;
    Longs rows;
};

/// A key with a column of each type, so that one kernel tries them all. Each row and each query
/// is 0 in all columns but one.
Case keys(Type asked, const Types& held) {
    std::vector<Bits> stored(held.size(), Bits{0});
    std::vector<Bits> queries(held.size());
    const auto add = [](std::vector<Bits>& columns, std::size_t column, std::uint64_t bits) {
        for (std::size_t c = 0; c < columns.size(); ++c) {
            columns[c].push_back(c == column ? bits : 0);
        }
    };
    Bits values = edge_values(asked);
    std::erase_if(values, [&](std::uint64_t bits) { return is_blurred(asked, bits); });

    Longs rows;
    for (std::size_t c = 0; c < held.size(); ++c) {
        for (const std::uint64_t bits : edge_values(held[c])) {
            if (bits != 0) {
                add(stored, c, bits);
            }
        }
        std::vector<Exact> column;
        std::ranges::transform(stored[c], std::back_inserter(column),
                               [&](std::uint64_t bits) { return exact(held[c], bits); });
        for (const std::uint64_t bits : values) {
            add(queries, c, bits);
            const auto found = std::ranges::find(column, exact(asked, bits));
            rows.push_back(found == column.end() ? -1 : found - column.begin());
        }
    }

    TableBuilder builder("t");
    Strings key;
    Columns columns;
    for (std::size_t c = 0; c < held.size(); ++c) {
        key.push_back(to_string(held[c]));
        builder.add(column_of(key[c], held[c], stored[c]));
        columns.push_back(column_of(key[c], asked, queries[c]));
    }
    return {builder.key(key).build(), columns, rows};
}

/// Closed ranges, with gaps, from one edge value to itself or to one of the next two.
Case ranges(Type asked, Type held) {
    std::mt19937_64 random(100 * unsigned(asked) + unsigned(held));
    const Bits bounds = ordered_values(held);
    Bits lows;
    Bits highs;
    for (std::size_t i = random() % 2; i < bounds.size(); i += 1 + random() % 2) {
        lows.push_back(bounds[i]);
        i = std::min<std::size_t>(i + random() % 3, bounds.size() - 1);
        highs.push_back(bounds[i]);
    }
    Mask no_low(lows.size());
    Mask no_high(lows.size());
    no_low.front() = random() % 2;
    no_high.back() = random() % 2;

    const Bits values = edge_values(asked);
    Longs rows(values.size(), -1);
    for (std::size_t row = 0; row < lows.size(); ++row) {
        const Exact low = exact(held, lows[row]);
        const Exact high = exact(held, highs[row]);
        for (std::size_t i = 0; i < values.size(); ++i) {
            const Exact x = exact(asked, values[i]);
            if ((no_low[row] != 0 || low <= x) && (no_high[row] != 0 || x <= high) &&
                !std::isnan(x.first)) {
                rows[i] = std::int64_t(row);
            }
        }
    }
    return {TableBuilder("t")
                .add(column_of("low", held, lows).with_nulls(no_low))
                .add(column_of("high", held, highs).with_nulls(no_high))
                .range("low", "high")
                .build(),
            {column_of("x", asked, values)},
            rows};
}

Case row_numbers(Type asked) {
    constexpr std::size_t count = 300;
    Bits values = edge_values(asked);
    std::erase_if(values, [&](std::uint64_t bits) { return is_blurred(asked, bits); });
    Longs rows;
    for (const std::uint64_t bits : values) {
        const Real x = exact(asked, bits).first;
        rows.push_back(x >= 0 && x < count && x == std::floor(x) ? std::int64_t(x) : -1);
    }
    return {TableBuilder("t").add({"v", Floats(count)}).build(),
            {column_of("row", asked, values)},
            rows};
}

void expect_rows(const Result& result, const Case& test) {
    EXPECT_EQ(result.note, "");
    for (std::size_t i = 0; i < test.rows.size(); ++i) {
        if (const double row = result.found(i) ? result.rows->number(i) : -1;
            row != double(test.rows[i])) {
            std::string query;
            for (const Column& column : test.queries) {
                query += " " + column.format(i);
            }
            FAIL() << "the query" << query << " finds row " << row << ", not " << test.rows[i];
        }
    }
}

const LookupOptions only_rows{.values = false, .row_numbers = true};

void check_on_host(const Case& test) {
    ASSERT_GE(std::ranges::max(test.rows), 0);
    expect_rows(on_host(Pack({test.table})).lookup(test.queries, only_rows), test);
}

void check_on_both(const Case& test) {
    check_on_host(test);
    SCOPED_TRACE("resident");
    const Database db(Pack({test.table}), storages[0].options());
    const DeviceResult result = db.table("t").lookup(uploaded(db, test.queries), only_rows);
    EXPECT_EQ(result.note, "");
    expect_rows(db.download(result), test);
}

std::vector<std::pair<Type, Type>> comparable_pairs() {
    std::vector<std::pair<Type, Type>> pairs;
    for (const Types& family : {numbers, times}) {
        for (const Type asked : family) {
            for (const Type held : family) {
                pairs.emplace_back(asked, held);
            }
        }
    }
    std::erase_if(pairs, [](const auto& pair) { return pair.second == float16; }); // Never a bound.
    return pairs;
}

class Conversion : public testing::Test {
protected:
    void SetUp() override {
        if (std::numeric_limits<Real>::digits < 64) {
            GTEST_SKIP() << "long double does not hold every 64-bit integer";
        }
    }
};

TEST_F(Conversion, FindsExactlyTheEqualKey) {
    for (const Type asked : numbers) {
        SCOPED_TRACE(to_string(asked));
        check_on_both(keys(asked, integers));
    }
    for (const Type asked : times) {
        SCOPED_TRACE(to_string(asked));
        check_on_both(keys(asked, times));
    }
}

TEST_F(Conversion, FindsExactlyTheRowOfThatNumber) {
    for (const Type asked : numbers) {
        SCOPED_TRACE(to_string(asked));
        (is_float(asked) ? check_on_both : check_on_host)(row_numbers(asked));
    }
}

/// Each pair costs a kernel. Only the widest integers round or overflow in ways of their own, so
/// the narrower ones are left to the slow test.
bool is_telling(Type asked, Type held) {
    const auto is_wide = [](Type type) { return !is_integer(type) || size_of(type) == 8; };
    return asked != held && is_wide(asked) && is_wide(held);
}

TEST_F(Conversion, FindsExactlyTheRangeThatHoldsAValue) {
    for (const auto& [asked, held] : comparable_pairs()) {
        SCOPED_TRACE(to_string(asked) + " among " + to_string(held));
        (is_telling(asked, held) ? check_on_both : check_on_host)(ranges(asked, held));
    }
}

TEST_F(Conversion, SlowlyTriesTheOtherRangesOnTheDevice) {
    for (const auto& [asked, held] : comparable_pairs()) {
        SCOPED_TRACE(to_string(asked) + " among " + to_string(held));
        if (!is_telling(asked, held)) {
            check_on_both(ranges(asked, held));
        }
    }
}

TEST_F(Conversion, RefusesAFloatThatStandsForSeveralKeys) {
    for (const Type asked : {float16, float32, float64}) {
        const Pack pack({keys(asked, integers).table});
        const Database db(pack, storages[0].options());
        for (const std::uint64_t bits : edge_values(asked)) {
            if (!is_blurred(asked, bits)) {
                continue;
            }
            Columns queries(integers.size(), column_of("", asked, {0, 0, 0}));
            queries[bits % queries.size()] = column_of("", asked, {0, bits, 0});
            const std::string error =
                error_of([&] { return on_host(pack).lookup(queries, only_rows); });
            ASSERT_THAT(error, mentions("give integers"));
            ASSERT_EQ(
                error_of([&] { db.table("t").lookup(uploaded(db, queries), only_rows).wait(); }),
                error);
        }
    }
}

TEST_F(Conversion, RoundsWeightsOnceAndAlikeEverywhere) {
    const Pack pack({TableBuilder("t").add({"one", Floats{1}}).build()});
    const Database db(pack, storages[0].options());
    for (const Type asked : {int32, int64, uint64, float16, float64}) {
        SCOPED_TRACE(to_string(asked));
        Bits values = edge_values(asked);
        // Through float64, this would be rounded down twice.
        values.push_back(bits_near(asked, 0x1p60L + 0x1p36L + 1));
        // A device may flush a denormal product.
        std::erase_if(values, [&](std::uint64_t bits) {
            return std::fpclassify(float(exact(asked, bits).first)) == FP_SUBNORMAL;
        });
        Floats rounded;
        for (const std::uint64_t bits : values) {
            const auto weight = float(exact(asked, bits).first);
            rounded.push_back(std::isnan(weight) ? std::nanf("") : 0 + weight);
        }
        const Longs ids(values.size());
        const Column weights = column_of("w", asked, values);

        const Result sums = on_host(pack).reduce({.ids = ids, .length = 1, .weights = weights});
        const DeviceResult resident = db.table("t").reduce(
            DeviceBags{.ids = db.upload(ids), .length = 1, .weights = db.upload(weights)});
        EXPECT_EQ(resident.note, "");
        expect_same(sums["one"], Column("one", rounded));
        expect_same(db.download(resident), sums);
    }
}

} // namespace
} // namespace texeldb::test
