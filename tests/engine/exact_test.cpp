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

TEST_P(Exact, NanosecondsPassThroughStatements) {
    const Database db =
        open(Pack({TableBuilder("fine").add({"t", Nanos{{0}, {1'100}, {1'900}}}).asof("t").build(),
                   TableBuilder("coarse").add({"t", Micros{{1}, {2}}}).asof("t").build(),
                   TableBuilder("days").add({"d", Dates{{0}}}).key({"d"}).build()}));
    const Columns input{{"ns", Nanos{{1'100}, {0}, {-1}}},
                        {"us", Micros{{1}, {0}, {std::int64_t{1} << 60}}},
                        {"d", Dates{{0}, {-200'000}, {200'000}}}};
    EXPECT_EQ(
        lines(query(db, R"(
        SELECT ns, ns > us, ns = us, i.d < ns, ns < '9999-12-31', us < '1970-01-01 00:00:00.000001001',
               ns = TIMESTAMP '1970-01-01 00:00:00.0000011', us >= ?, ns = ?, ns < ?,
               date_diff('nanosecond', ns, '1970-01-01'), second(ns), ns::DATE, ns::TIMESTAMP,
               a.rowid, b.rowid, c.rowid, days.rowid
        FROM input i
        ASOF LEFT JOIN fine a ON a.t < ns
        ASOF LEFT JOIN fine b ON b.t <= us
        ASOF LEFT JOIN coarse c ON c.t < ns
        LEFT JOIN days ON days.d = ns)",
                    input,
                    {.parameters = {TimestampNs{1'001}, TimestampNs{1'100}, Date{-200'000}}})),
        (Strings{"1970-01-01T00:00:00.0000011Z true false true true true true false true false "
                 "-1100 0 1970-01-01 1970-01-01T00:00:00.000001Z 0 0 0 null",
                 "1970-01-01T00:00:00Z false true true true true false false false false "
                 "0 0 1970-01-01 1970-01-01T00:00:00Z null 0 null 0",
                 "1969-12-31T23:59:59.999999999Z false false false true false false true false "
                 "false 1 59 1969-12-31 1969-12-31T23:59:59.999999Z null 2 null null"}));
    EXPECT_EQ(
        lines(query(db, "SELECT ns, max(least(ns, us)) FROM input WHERE rowid < 2 GROUP BY ns",
                    input)),
        (Strings{"1970-01-01T00:00:00Z 1970-01-01T00:00:00Z",
                 "1970-01-01T00:00:00.0000011Z 1970-01-01T00:00:00.000001Z"}));
    EXPECT_THAT(error_of([&] {
                    return query(db,
                                 "SELECT TIMESTAMP '2024-01-01 00:00:00.0000000001' FROM range(1)");
                }),
                mentions("does not read"));
}

TEST_P(Exact, AddressesStayTextButCompareAsNumbers) {
    const Column addresses("ip", Strings{"10.0.0.10", "9.0.0.1"});
    const Database db = open(
        Pack({TableBuilder("hosts").add(addresses).build(), TableBuilder("nets")
                                                                .add({"first", Longs{10 << 24}})
                                                                .add({"last", Longs{11 << 24}})
                                                                .range("first", "last")
                                                                .build()}));
    const auto from = [](const std::string& source) {
        return "SELECT ip, ip > '10.0.0.9', ip % 256, ip < 'a', nets.rowid FROM " + source +
               " LEFT JOIN nets ON ip BETWEEN first AND last";
    };
    EXPECT_EQ(lines(query(db, from("hosts"))),
              (Strings{"10.0.0.10 true 10 true 0", "9.0.0.1 false 1 true null"}));
    const Statement given =
        db.prepare(from("input"), {{.name = "ip", .type = Type::string, .addresses = true}});
    EXPECT_EQ(lines(given.run(Queries(Strings{"10.0.0.2"}))), Strings{"10.0.0.2 false 2 true 0"});
    EXPECT_THAT(error_of([&] { return given.run(Queries(Strings{"10.0.0.2", "nobody"})); }),
                mentions("IPv4", "row 1"));
}

// With a compiler's time doubling at each level, none of these would ever be built.
TEST_P(Exact, DeepExpressionsCompile) {
    constexpr int depth = 48;
    std::string least = "a";
    std::string nested = "a";
    std::string branches;
    std::string listed = "a";
    std::string either = "a < 0";
    RunOptions options;
    for (int i = 0; i < depth; ++i) {
        const std::string term = "a - " + std::to_string(i);
        least = (i % 8 == 0 ? "greatest(" : "least(") + least + ", " + term + ")";
        nested = (i % 2 == 0 ? "abs(" + nested : "coalesce(" + nested + ", " + term) + ")";
        branches += " WHEN " + term + " < 1 THEN " + std::to_string(i);
        either += " OR " + term + " BETWEEN 100 AND 200";
        listed = i == 0 ? "?" : listed + ", ?";
        options.parameters.emplace_back(std::int64_t{i});
    }
    const std::string sql = "SELECT " + least + ", " + nested + ", CASE" + branches + " END, " +
                            either + ", a IN (" + listed + ") FROM input";
    const Columns input{
        Column("a", std::vector<std::int32_t>{5, 240, 0}).with_nulls(Mask{0, 0, 1})};
    EXPECT_EQ(
        lines(query(open(Pack()), sql, input, options)),
        (Strings{"-42 5 5 false true", "193 240 null true false", "null null null null null"}));
}

TEST(Statements, SayWhereTheirColumnsComeFrom) {
    const Database db(shop(), host.options());
    const Columns input{{"id", Longs{5, 20}}, {"price", Longs{1, 2}}, {"price_2", Longs{3, 4}}};
    const Statement joined = db.prepare(
        "SELECT *, +price_2 AS plus FROM input i JOIN products p ON p.id = i.id", schema_of(input));
    const QueryResult result = joined.with_row_ids().run(Queries(input));
    EXPECT_EQ(texts(result["price"]), Strings{"2"});
    EXPECT_EQ(texts(result["price_3"]), Strings{"4"});
    EXPECT_EQ(texts(result["id_2"]), Strings{"20"});
    expect_same(result.columns.back(), {"rowid", Longs{1}});
    EXPECT_TRUE(joined.drops_rows());
    EXPECT_EQ(joined.source_of(1), 1);
    EXPECT_EQ(joined.source_of(3), std::nullopt);
    EXPECT_EQ(joined.source_of(6), std::nullopt);
    EXPECT_TRUE(joined.computes_with(0) && joined.computes_with(2) && joined.matches_integer(0));
    EXPECT_FALSE(joined.computes_with(1) || joined.matches_integer(1));

    const Statement grouped =
        db.prepare("SELECT price, max(id), sum(id) FROM input GROUP BY price", schema_of(input));
    EXPECT_FALSE(grouped.drops_rows());
    EXPECT_EQ(grouped.source_of(0), 1);
    EXPECT_EQ(grouped.source_of(1), 0);
    EXPECT_EQ(grouped.source_of(2), std::nullopt);
    EXPECT_THAT(error_of([&] { return grouped.with_row_ids(); }), mentions("aggregates"));
}

} // namespace
} // namespace texeldb::test
