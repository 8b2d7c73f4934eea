// Key, range and as-of tables.

#include "engine/devices.hpp"
#include "oracle/oracle.hpp"

#include <limits>
#include <map>
#include <set>

namespace texeldb::test {
namespace {

constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TableBuilder keyed(const Column& key) {
    return TableBuilder("t").add(key).add({"v", counting(100, key.size())}).key({key.name()});
}

TableBuilder ranged(const Column& low, const Column& high) {
    return TableBuilder("t").add(low.with_name("lo")).add(high.with_name("hi")).range("lo", "hi");
}

using Keys = Replayed;
REPLAY(Keys, everywhere);

TEST_P(Keys, NoIntegerIsReserved) {
    const OpenTable table = open(keyed({"k", Longs{0, -1, least, most}}));
    EXPECT_EQ(rows_of(table, Longs{most, least, -1, 0, 1, most - 1}), (Longs{3, 2, 1, 0, -1, -1}));
    // These bits are those of -1 and of the least int64.
    EXPECT_EQ(rows_of(table, std::vector<std::uint64_t>{~0ULL, 1ULL << 63, 0}), (Longs{-1, -1, 0}));
}

TEST_P(Keys, NoStringIsReserved) {
    const OpenTable table = open(keyed({"k", Strings{"NA", "null", "00501", ""}}));
    const Strings asked{"", "00501", "501", "null", "NA", "na", "NA"};
    EXPECT_EQ(rows_of(table, ColumnView(asked).with_nulls(Mask{0, 0, 0, 0, 0, 0, 1})),
              (Longs{3, 2, -1, 1, 0, -1, -1}));
    EXPECT_THAT(error_of([&] { return table.lookup(asked, {.strict = true}); }),
                mentions("query 2", "k = 501"));
    EXPECT_THAT(error_of([&] { return table.lookup(Longs{501}); }),
                mentions("'k'", "int64", "strings"));
}

TEST_P(Keys, AWideQueryIsNotCutToANarrowKey) {
    const OpenTable table = open(keyed({"k", std::vector<std::uint8_t>{5, 255, 7}}));
    EXPECT_EQ(rows_of(table, Longs{5, 261, -1, 255, 6, 5 + (1LL << 32)}),
              (Longs{0, -1, -1, 1, -1, -1}));
    EXPECT_THAT(placements(Pack({table.table()}))[0].layout, mentions("perfect hash"));
}

TEST_P(Keys, DenseKeysNeedNoHash) {
    const Pack pack({keyed({"k", Longs{-2, 3, 0, 1}}).build()});
    EXPECT_EQ(rows_of(open(pack).table("t"), counting(-3, 8)), (Longs{-1, 0, -1, 2, 3, -1, 1, -1}));
    EXPECT_THAT(placements(pack)[0].layout, mentions("dense"));
}

TEST_P(Keys, WithoutAGapAreNotStoredBesideTheirValues) {
    const Pack pack({TableBuilder("t")
                         .add({"k", Longs{1, -1, 2, 0}})
                         .add({"v", Doubles{5, 6, 7, 8}})
                         .key({"k"})
                         .build()});
    const Database db = open(pack);
    EXPECT_EQ(rows_of(db.table("t"), Longs{least, -2, -1, 0, 1, 2, 3, 1LL << 32, most}),
              (Longs{-1, -1, 1, 3, 0, 2, -1, -1, -1}));
    EXPECT_EQ(texts(db.table("t").lookup(Longs{2, 3}, {.columns = {"k"}})["k"]),
              (Strings{"2", "null"}));
    EXPECT_EQ(placements(pack)[0].layout, "dense keys, 64-bit records");
}

TEST_P(Keys, CombineInOrderAndDatesMatchTheirMidnight) {
    const OpenTable table = open(TableBuilder("t")
                                     .add({"from", Strings{"A", "B"}})
                                     .add({"to", Strings{"B", "C"}})
                                     .add({"day", std::vector<Date>{{-1}, {2}}})
                                     .key({"from", "to", "day"}));
    const std::vector<Timestamp> times{
        {-microseconds_per_day}, {-microseconds_per_day}, {2 * microseconds_per_day + 1}};
    EXPECT_EQ(rows_of(table, {Strings{"A", "B", "B"}, Strings{"B", "A", "C"}, times}),
              (Longs{0, -1, -1}));
}

TEST_P(Keys, ADuplicateThatLosesKeepsItsRow) {
    const TableBuilder builder = keyed({"k", Longs{7000, 9, 7000}});
    EXPECT_EQ(rows_of(open(TableBuilder(builder).duplicates(Duplicates::first)), Longs{7000}),
              Longs{0});
    const OpenTable last = open(TableBuilder(builder).duplicates(Duplicates::last));
    EXPECT_EQ(rows_of(last, Longs{7000}), Longs{2});
    EXPECT_EQ(texts(last.lookup(counting(0, 4), {.by_row = true})["v"]),
              (Strings{"100", "101", "102", "null"}));
}

TEST_P(Keys, AgreeWithAMapOnPatternedKeys) {
    std::mt19937_64 random(1);
    std::map<std::int64_t, std::int64_t> expected;
    Longs keys;
    for (std::int64_t i = 0; i < 1500; ++i) {
        for (const std::int64_t key : {i, i * 4096, i << 52, static_cast<std::int64_t>(random())}) {
            if (expected.emplace(key, keys.size()).second) {
                keys.push_back(key);
            }
        }
    }
    Longs asked = keys;
    std::ranges::transform(keys, std::back_inserter(asked),
                           [&](std::int64_t key) { return key ^ 1LL << random() % 63; });
    Longs rows(asked.size());
    std::ranges::transform(asked, rows.begin(), [&](std::int64_t key) {
        return expected.contains(key) ? expected[key] : -1;
    });
    EXPECT_EQ(rows_of(open(keyed({"k", keys})), asked), rows);
}

TEST_P(Keys, GoInBagsAndCanBeEncodedOnce) {
    const Pack pack({TableBuilder("other").add({"s", Strings{"x", "b"}}).build(),
                     keyed({"k", Strings{"a", "b"}}).build()});
    const Column codes = pack.encode(Strings{"a", "b", "x", "?"});
    EXPECT_EQ(texts(open(pack).table("t").reduce({.ids = codes, .length = 2})["v"]),
              (Strings{"201", "0"}));
}

TEST_P(Keys, AnEmptyTableMatchesNothing) {
    EXPECT_EQ(rows_of(open(keyed({"k", Longs{}})), Longs{0, least}), (Longs{-1, -1}));
    EXPECT_EQ(rows_of(open(keyed({"k", Longs{}}).add({"t", Doubles{}}).asof("t")),
                      {Longs{0}, Doubles{0}}),
              Longs{-1});
}

TEST(KeyIndex, BuildsForEverySmallSizeAndPattern) {
    for (std::size_t count = 1; count < 300; ++count) {
        Longs keys = counting(0, count);
        std::ranges::transform(keys, keys.begin(),
                               [&](std::int64_t key) { return key << (8 + count % 46); });
        ASSERT_NO_THROW((void)keyed({"k", keys}).build()) << count;
    }
}

using Ranges = Replayed;
REPLAY(Ranges, everywhere);

TEST_P(Ranges, HoldBothEndsUnlessHalfOpen) {
    const TableBuilder builder = ranged({"", std::vector<std::uint32_t>{3'000'000'000, 10}},
                                        {"", std::vector<std::uint32_t>{4'294'967'295, 20}});
    const Longs asked{-1, 9, 10, 20, 21, 3'000'000'000, 4'294'967'295, 4'294'967'306};
    EXPECT_EQ(rows_of(open(builder), asked), (Longs{-1, -1, 1, 1, -1, 0, 0, -1}));
    EXPECT_EQ(rows_of(open(TableBuilder(builder).half_open()), asked),
              (Longs{-1, -1, 1, -1, -1, 0, -1, -1}));
}

TEST_P(Ranges, AnEmptyBoundIsOpenEnded) {
    const OpenTable table = open(ranged(Column("", Longs{0, 10}).with_nulls(Mask{1, 0}),
                                        Column("", Longs{5, 0}).with_nulls(Mask{0, 1})));
    EXPECT_EQ(rows_of(table, Longs{least, 5, 6, 10, most}), (Longs{0, 0, -1, 1, 1}));
    EXPECT_EQ(rows_of(table, Doubles{-infinity, 4.5, 5.5, 9.5, 1e300, nan}),
              (Longs{0, 0, -1, -1, 1, -1}));
}

TEST_P(Ranges, CompareExactlyInSixtyFourBits) {
    const double next = std::nextafter(1.0, 2.0);
    const OpenTable reals =
        open(ranged({"", Doubles{0.0, next, 5e-324}}, {"", Doubles{0.0, infinity, 1}}));
    EXPECT_EQ(rows_of(reals, Doubles{-5e-324, -0.0, 5e-324, 1, next, infinity, nan, -nan}),
              (Longs{-1, 0, 2, 2, 1, 1, -1, -1}));
    const OpenTable integers =
        open(ranged({"", Longs{most - 1, least}}, {"", Longs{most - 1, least}}));
    EXPECT_EQ(rows_of(integers, Longs{most, most - 1, most - 2, least, least + 1}),
              (Longs{-1, 0, -1, 1, -1}));
    const OpenTable singles = open(ranged({"", Floats{0.1F}}, {"", Floats{0.2F}}));
    EXPECT_EQ(rows_of(singles, Doubles{0.1, 0.1F, 0.2F, std::nextafter(double{0.2F}, 1)}),
              (Longs{-1, 0, 0, -1}));
}

TEST_P(Ranges, ADateIsItsMidnight) {
    const OpenTable table =
        open(ranged({"", std::vector<Date>{{-3}}}, {"", std::vector<Date>{{-1}}}));
    const std::int64_t day = microseconds_per_day;
    EXPECT_EQ(
        rows_of(table,
                std::vector<Timestamp>{{-3 * day - 1}, {-3 * day}, {-day - 1}, {-day}, {-day + 1}}),
        (Longs{-1, 0, 0, 0, -1}));
    EXPECT_THAT(error_of([&] { return table.lookup(Longs{1}); }),
                mentions("'value'", "dates or timestamps"));
}

/// Short overlapping ranges for a few keys, and the answer by looking at every one.
struct Tangle {
    Longs keys;
    Longs lows;
    Longs highs;

    Tangle() {
        std::mt19937_64 random(2);
        for (int row = 0; row < 120; ++row) {
            keys.push_back(static_cast<std::int64_t>(random() % 3));
            lows.push_back(static_cast<std::int64_t>(random() % 100));
            highs.push_back(lows.back() +
                            static_cast<std::int64_t>(random() % (row % 9 == 0 ? 30 : 4)));
        }
    }

    [[nodiscard]] std::int64_t answer(std::int64_t key, double value, Overlap rule,
                                      bool half_open) const {
        std::int64_t best = -1;
        for (std::int64_t row = 0; row < std::ssize(keys); ++row) {
            const auto high = static_cast<double>(highs[row]);
            if (keys[row] != key || value < static_cast<double>(lows[row]) || value > high ||
                (half_open && value == high)) {
                continue;
            }
            const bool wins =
                best < 0 || rule == Overlap::last ||
                (rule == Overlap::narrowest && highs[row] - lows[row] < highs[best] - lows[best]);
            best = wins ? row : best;
        }
        return best;
    }
};

TEST_P(Ranges, SettleOverlapsAsALinearScanDoes) {
    const Tangle tangle;
    for (const auto& [rule, half_open] :
         {std::pair(Overlap::first, false), {Overlap::last, true}, {Overlap::narrowest, false}}) {
        Longs keys;
        Doubles values;
        Longs expected;
        for (int i = 0; i < 4 * 270; ++i) {
            keys.push_back(i / 270);
            values.push_back(0.5 * (i % 270) - 1);
            expected.push_back(tangle.answer(keys.back(), values.back(), rule, half_open));
        }
        const OpenTable table = open(ranged({"", tangle.lows}, {"", tangle.highs})
                                         .add({"k", tangle.keys})
                                         .key({"k"})
                                         .overlap(rule)
                                         .half_open(half_open));
        EXPECT_EQ(rows_of(table, {keys, values}), expected) << to_string(rule);
    }
}

/// That stretch starts at the same whole number as the next range.
TEST_P(Ranges, ALoserStillHoldsBetweenTwoWholeNumbers) {
    const OpenTable table =
        open(ranged({"", Longs{0, 3, 0}}, {"", Longs{2, 4, 5}}).overlap(Overlap::first));
    EXPECT_EQ(rows_of(table, Doubles{2, 2.5, 3, 4, 4.5, 5, 5.5}), (Longs{0, 2, 1, 1, 2, 2, -1}));
}

using AsOf = Replayed;
REPLAY(AsOf, everywhere);

TEST_P(AsOf, GivesTheLastRowPerKeyWithinTheTolerance) {
    const TableBuilder rates = TableBuilder("t")
                                   .add({"day", std::vector<Date>{{20}, {10}, {15}, {20}}})
                                   .add({"currency", Strings{"EUR", "EUR", "NOK", "EUR"}})
                                   .key({"currency"})
                                   .asof("day")
                                   .duplicates(Duplicates::last);
    const Strings currencies{"EUR", "EUR", "EUR", "EUR", "EUR", "NOK", "NOK", "XXX"};
    const std::vector<Date> days{{9}, {10}, {13}, {14}, {999}, {14}, {15}, {15}};
    EXPECT_EQ(rows_of(open(rates), {currencies, days}), (Longs{-1, 1, 1, 1, 3, -1, 2, -1}));
    const OpenTable recent = open(TableBuilder(rates).tolerance(3));
    EXPECT_EQ(rows_of(recent, {currencies, days}), (Longs{-1, 1, 1, -1, -1, -1, 2, -1}));
    EXPECT_EQ(recent.lookup({currencies, days})["day"].format(2), "1970-01-11");
}

template <class T>
void expect_upper_bound(const auto& open, const std::set<T>& distinct, const auto& next_to) {
    const std::vector<T> times(distinct.begin(), distinct.end());
    std::vector<T> asked;
    for (const T time : times) {
        asked.insert(asked.end(), {time, next_to(time, -1), next_to(time, 1)});
    }
    Longs expected(asked.size());
    std::ranges::transform(asked, expected.begin(), [&](T value) {
        return std::ranges::upper_bound(times, value) - times.begin() - 1;
    });
    const OpenTable table = open(TableBuilder("t").add({"t", times}).asof("t"));
    EXPECT_EQ(rows_of(table, asked), expected);
    expect_same(table.lookup(times)["t"], table.table().column("t"));
}

/// Series that fill most of an even grid get a record for each step, and are not searched.
TEST_P(AsOf, AgreesWithTheHostOnRegularSeries) {
    constexpr std::int64_t hour = 3600;
    Longs keys;
    Longs times;
    Longs asked_keys;
    Longs asked_times;
    for (const std::int64_t key : {7, 1'000'003, -5}) {
        for (std::int64_t step = 0; step < (key == -5 ? 1 : 40); ++step) {
            if (step % 7 < 5) {
                keys.push_back(key);
                times.push_back(key % 100 + step * hour);
            }
            for (const std::int64_t off : {-1, 0, 1, 5400, 5401, 1'000'000}) {
                asked_keys.push_back(off == 1 && step == 3 ? 8 : key);
                asked_times.push_back(key % 100 + step * hour + off);
            }
        }
    }
    const auto series = TableBuilder("t").add({"k", keys}).add({"t", times}).key({"k"}).asof("t");
    for (const Table& table : {series.build(), TableBuilder(series).tolerance(5400).build()}) {
        const Pack pack({table});
        EXPECT_THAT(placements(pack)[0].layout, mentions("even cells"));
        const OpenTable opened = open(pack).table("t");
        expect_same(opened.lookup({asked_keys, asked_times}, {.row_numbers = true}),
                    Oracle(pack).lookup({asked_keys, asked_times}, {.row_numbers = true}));
        const Longs rows = counting(-1, keys.size() + 2);
        expect_same(opened.lookup(rows, {.by_row = true}),
                    Oracle(pack).lookup(rows, {.by_row = true}));
    }
}

/// Keys that share a mark in the guide, and cells with more keys than marks, need the scan.
TEST_P(AsOf, TellsCloseKeysApart) {
    Longs times;
    Longs asked;
    for (std::int64_t cluster = 0; cluster < 200; ++cluster) {
        for (std::int64_t member = 0; member <= cluster % 19; ++member) {
            times.push_back(cluster * 1'000'003 + member * (cluster % 2 == 0 ? 2 : 20'011));
            asked.insert(asked.end(),
                         {times.back() - 1, times.back(), times.back() + 1, times.back() + 9000});
        }
    }
    Longs expected;
    for (const std::int64_t time : asked) {
        expected.push_back(std::ranges::upper_bound(times, time) - times.begin() - 1);
    }
    EXPECT_EQ(rows_of(open(TableBuilder("t").add({"t", times}).asof("t")), asked), expected);
}

/// In cells up to 256 wide a mark is its key, so a tie needs no scan; 255 is also the padding.
TEST_P(AsOf, FindsEveryValueAmongDenseKeys) {
    std::mt19937 random(5);
    Longs times{1000};
    for (const unsigned gap : {9, 30, 70, 120, 260}) {
        for (int i = 0; i < 400; ++i) {
            times.push_back(times.back() + 1 + static_cast<std::int64_t>(random() % gap));
        }
    }
    const Longs asked = counting(700, static_cast<std::size_t>(times.back()));
    Longs expected;
    for (const std::int64_t time : asked) {
        expected.push_back(std::ranges::upper_bound(times, time) - times.begin() - 1);
    }
    EXPECT_EQ(rows_of(open(TableBuilder("t").add({"t", times}).asof("t")), asked), expected);
}

TEST_P(AsOf, AgreesWithUpperBoundOnSkewedData) {
    std::mt19937_64 random(3);
    std::set<std::int64_t> integers{least + 1, most - 1};
    std::set<float> floats{-1e30F, 1e-42F};
    for (int i = 0; i < 3000; ++i) {
        const auto cluster = static_cast<std::int64_t>(1ULL << random() % 62);
        integers.insert(cluster + static_cast<std::int64_t>(random() % 200));
        floats.insert(std::lognormal_distribution<float>(0, i % 2 == 0 ? 8 : 1e-4F)(random));
    }
    const auto opener = [](const TableBuilder& builder) { return open(builder); };
    expect_upper_bound(opener, integers, [](std::int64_t value, int step) { return value + step; });
    expect_upper_bound(opener, floats, [](float value, int step) {
        return std::nextafter(value, 1e38F * static_cast<float>(step));
    });
}

} // namespace
} // namespace texeldb::test
