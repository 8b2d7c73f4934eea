// Values of one type among those of another: no digit is lost on the way.

#include "engine/statements.hpp"

#include <limits>

namespace texeldb::test {
namespace {

using Nanos = std::vector<TimestampNs>;
using Micros = std::vector<Timestamp>;
using Dates = std::vector<Date>;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::int64_t two_53 = std::int64_t{1} << 53;
constexpr std::int64_t day = tick_nanoseconds(Type::date);

TEST(Nanoseconds, PrintAndConvertWhole) {
    const Column times("t",
                       Nanos{{-1}, {1'000}, {day}, {std::numeric_limits<std::int64_t>::min()}});
    EXPECT_EQ(texts(times),
              (Strings{"1969-12-31T23:59:59.999999999Z", "1970-01-01T00:00:00.000001Z",
                       "1970-01-02T00:00:00Z", "1677-09-21T00:12:43.145224192Z"}));
    EXPECT_THAT(error_of([&] { return convert(times, Type::timestamp); }), mentions("row 0"));
    expect_same(convert({"t", Nanos{{-2'000}}}, Type::timestamp).column, {"t", Micros{{-2}}});
    expect_same(convert({"t", Dates{{-1}}}, Type::timestamp_ns).column, {"t", Nanos{{-day}}});
    EXPECT_THAT(error_of([] { return convert({"t", Dates{{0}, {200'000}}}, Type::timestamp_ns); }),
                mentions("row 1", "does not fit"));
}

TEST(Bounds, OfTwoTypesGetOneThatHoldsBoth) {
    const auto unified = [](const Column& low, const Column& high) {
        const Table table = TableBuilder("t").add(low).add(high).range("lo", "hi").build();
        EXPECT_EQ(table.column("lo").type(), table.column("hi").type());
        return to_string(table.column("lo").type()) + " " + table.column("lo").format(0);
    };
    EXPECT_EQ(unified({"lo", Longs{1}}, {"hi", Doubles{1.5}}), "float64 1");
    EXPECT_EQ(unified({"lo", Longs{two_53 + 1}}, {"hi", Doubles{1e18}}), "int64 9007199254740993");
    EXPECT_EQ(unified({"lo", Longs{-1}}, {"hi", std::vector<std::uint64_t>{5}}), "int64 -1");
    EXPECT_EQ(unified({"lo", Nanos{{1}}}, {"hi", Dates{{1}}}),
              "timestamp_ns 1970-01-01T00:00:00.000000001Z");
    EXPECT_EQ(unified({"lo", Nanos{{0}}}, {"hi", Dates{{200'000}}}),
              "timestamp 1970-01-01T00:00:00Z");
    EXPECT_THAT(error_of([&] { return unified({"lo", Longs{-two_53 - 1}}, {"hi", Doubles{0.5}}); }),
                mentions("float64 cannot hold -9007199254740993 (row 0, 'lo')",
                         "int64 cannot hold 0.5 (row 0, 'hi')"));
}

using Exact = Replayed;
REPLAY(Exact, host_and_device);

TEST_P(Exact, TimesOfAnyTwoTypesCompareToTheNanosecond) {
    const TableBuilder quotes = TableBuilder("t").add({"t", Nanos{{0}, {1'900}, {day}}});
    const OpenTable asof = open(TableBuilder(quotes).asof("t"));
    EXPECT_EQ(rows_of(asof, Nanos{{-1}, {1'100}, {1'899}, {1'900}}), (Longs{-1, 0, 0, 1}));
    EXPECT_EQ(rows_of(asof, Micros{{1}, {2}}), (Longs{0, 1}));
    EXPECT_EQ(rows_of(asof, Dates{{-200'000}, {0}, {200'000}}), (Longs{-1, 0, 2}));

    const OpenTable keyed = open(TableBuilder(quotes).key({"t"}));
    EXPECT_EQ(rows_of(keyed, Nanos{{1'100}, {1'900}}), (Longs{-1, 1}));
    EXPECT_EQ(rows_of(keyed, Dates{{1}, {200'000}}), (Longs{2, -1}));

    const OpenTable recent = open(TableBuilder("t").add({"t", Micros{{1}}}).asof("t").tolerance(2));
    EXPECT_EQ(rows_of(recent, Nanos{{999}, {1'000}, {3'000}, {3'001}}), (Longs{-1, 0, 0, -1}));
}

TEST_P(Exact, WholeFloatsServeAsKeysAndRowNumbers) {
    const OpenTable table = open(TableBuilder("t")
                                     .add({"id", Doubles{7, -0.0, 0x1p53 - 1}})
                                     .add({"v", Longs{1, 10, 100}})
                                     .key({"id"}));
    expect_same(table.table().column("id"), {"id", Longs{7, 0, two_53 - 1}});
    EXPECT_EQ(rows_of(table, Doubles{0x1p53 - 1, nan, 7.5, 7, infinity, 0}),
              (Longs{2, -1, -1, 0, -1, 1}));
    EXPECT_EQ(texts(table.lookup(Floats{2, 0.5, -1, 0}, {.by_row = true})["v"]),
              (Strings{"100", "null", "null", "1"}));
    EXPECT_EQ(texts(table.reduce({.ids = Doubles{7, nan, 0, 7.5}, .length = 4})["v"]),
              Strings{"11"});

    EXPECT_THAT(error_of([&] { return table.lookup(Doubles{7, 0x1p53}); }),
                mentions("'id'", "9007199254740992", "2^53"));
    EXPECT_THAT(error_of([&] { return table.lookup(Floats{0x1p24F}, {.by_row = true}); }),
                mentions("'row'", "2^24"));
    EXPECT_EQ(rows_of(table, ColumnView(Doubles{1e300}).with_nulls(Mask{1})), Longs{-1});
}

} // namespace
} // namespace texeldb::test
