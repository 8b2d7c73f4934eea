// Tables too large for a core's cache, for which a CPU's kernels look ahead.

#include "engine/statements.hpp"
#include "oracle/oracle.hpp"

namespace texeldb::test {
namespace {

constexpr std::size_t rows = 700'000;

template <class Make>
auto generate(std::size_t count, Make make) {
    std::vector<decltype(make(count))> values(count);
    for (std::size_t i = 0; i < count; ++i) {
        values[i] = make(i);
    }
    return values;
}

/// Ascending, and with no step in common.
std::int64_t uneven(std::size_t i) { return static_cast<std::int64_t>(20 * i + i * i % 17); }

Column floats(const std::string& name, std::size_t count) {
    std::minstd_rand random(name[0]);
    return {name, generate(count, [&](auto) { return static_cast<float>(random() % 4096) / 64; })};
}

/// Integers from a little below 0 to a little above `limit`. Every seventh is null.
Column asked(const std::string& name, std::int64_t limit, std::size_t count = 1001) {
    std::mt19937_64 random(name[0]);
    std::uniform_int_distribution<std::int64_t> draw(-limit / 50 - 1, limit + limit / 50);
    return Column(name, generate(count, [&](auto) { return draw(random); }))
        .with_nulls(generate(count, [](std::size_t i) -> std::uint8_t { return i % 7 == 3; }));
}

Table keyed() {
    return TableBuilder("keyed")
        .add({"id", generate(rows, [](std::size_t i) { return uneven(i) / 6; })})
        .add({"series", generate(rows, [](std::size_t i) { return std::int64_t(i % 110); })})
        .add(floats("price", rows))
        .key({"id"})
        .build();
}

Table history() {
    return TableBuilder("history")
        .add(
            {"series", generate(rows / 4, [](std::size_t i) { return std::int64_t(i / 7 % 100); })})
        .add({"time", generate(rows / 4, uneven)})
        .add(floats("rate", rows / 4))
        .key({"series"})
        .asof("time")
        .build();
}

Table spans() {
    return TableBuilder("spans")
        .add({"low", generate(rows / 4, uneven)})
        .add({"high", generate(rows / 4, [](std::size_t i) { return uneven(i) + 3; })})
        .add(floats("weight", rows / 4))
        .range("low", "high")
        .build();
}

Table grid(const std::vector<std::size_t>& shape, const Strings& channels,
           Method method = Method::linear) {
    TableBuilder builder("grid");
    std::size_t nodes = 1;
    char name = 'x';
    for (const std::size_t size : shape) {
        const auto node = [&](std::size_t i) {
            return static_cast<double>(nodes == 1 ? uneven(i) : static_cast<std::int64_t>(i));
        };
        builder.axis({.name = std::string(1, name++), .nodes = generate(size, node)});
        nodes *= size;
    }
    for (const std::string& channel : channels) {
        builder.add(floats(channel, nodes));
    }
    return builder.method(method).build();
}

class Large : public Replayed {
protected:
    static void expect_like_the_host(const Table& table, const Columns& queries,
                                     const Tuning& tuning = {}) {
        const Pack pack = Pack::from_bytes(Pack({table}).to_bytes());
        const OpenTable on_device = open(pack, tuning).table(table.name());
        for (const std::size_t count : {std::size_t{1}, queries[0].size()}) {
            const Queries some = slice_of(queries, 0, count);
            const Result expected = Oracle(pack).lookup(some);
            for (const Result& found : {on_device.lookup(some), on_host(pack).lookup(some)}) {
                table.kind() == TableKind::grid ? expect_close(found, expected, 1e-5)
                                                : expect_same(found, expected);
            }
            EXPECT_TRUE(count == 1 || expected.miss_count() < count * 9 / 10);
        }
    }
};
REPLAY(Large, on_the_device);

TEST_P(Large, KeysRangesAndSeriesAnswerAsOnTheHost) {
    expect_like_the_host(keyed(), {asked("id", uneven(rows) / 6)});
    expect_like_the_host(spans(), {asked("value", uneven(rows / 4))}, {.chunk_queries = 100});
    expect_like_the_host(history(), {asked("series", 100), asked("time", uneven(rows / 4))});
}

/// These are sorted and grouped on all cores.
TEST_P(Large, RowsInNoOrderAnswerAsOnTheHost) {
    Longs lows = generate(rows / 2, uneven);
    std::ranges::shuffle(lows, std::mt19937_64(1));
    const auto reaching = [&](std::int64_t length) {
        return TableBuilder("t")
            .add({"low", lows})
            .add({"high", generate(lows.size(), [&](std::size_t i) { return lows[i] + length; })})
            .range("low", "high");
    };
    const Column values = asked("value", uneven(lows.size()));
    expect_like_the_host(reaching(3).build(), {values});
    expect_like_the_host(reaching(50).overlap(Overlap::last).build(), {values});

    const auto series = generate(lows.size(), [&](std::size_t i) { return lows[i] % 3; });
    const auto times = generate(lows.size(), [&](std::size_t i) { return lows[i] / 100; });
    TableBuilder ticks("t");
    ticks.add({"series", series}).add({"time", times}).add({"low", lows});
    ticks.key({"series"}).asof("time").duplicates(Duplicates::first);
    expect_like_the_host(ticks.build(),
                         {asked("series", 3), asked("time", uneven(lows.size()) / 100)});
}

/// Each core settles its own share, knowing the ranges that reach into it.
TEST_P(Large, LongRangesHoldAcrossManyShortOnes) {
    constexpr std::size_t count = 80'000;
    const auto expect_settled = [](std::size_t long_one_in, Overlap rule) {
        const Longs lows = generate(count, uneven);
        const Longs highs = generate(count, [&](std::size_t i) {
            return i % long_one_in == 0 ? uneven(i + i * i % count) : lows[i] + lows[i] % 31;
        });
        TableBuilder builder("t");
        builder.add({"k", generate(count, [](std::size_t i) { return std::int64_t(i % 3); })});
        builder.add({"low", lows}).add({"high", highs}).key({"k"}).range("low", "high");
        const Table table = builder.overlap(rule).half_open(rule == Overlap::last).build();
        expect_like_the_host(table, {asked("k", 3), asked("value", uneven(count))});
    };
    for (const Overlap rule : {Overlap::first, Overlap::last, Overlap::narrowest}) {
        expect_settled(7001, rule);
    }
    expect_settled(2, Overlap::narrowest);
}

/// Each core finds the step of its own share of the times.
TEST_P(Large, ASeriesMayChangeItsStep) {
    const auto time = [](std::size_t i) {
        return std::int64_t(i < rows / 4 ? 6 * i : 4 * i + rows / 2);
    };
    const Table table = TableBuilder("t")
                            .add({"time", generate(rows / 2, time)})
                            .add(floats("v", rows / 2))
                            .asof("time")
                            .build();
    EXPECT_THAT(open(Pack({table}), {.cache_bytes = 1 << 30}).placements()[0].layout,
                mentions("even cells"));
    expect_like_the_host(table, {asked("time", time(rows / 2))}, {.cache_bytes = 1 << 30});
}

TEST(LargeErrors, NameTheFirstBadRow) {
    Doubles lows = generate(rows, [](std::size_t i) { return static_cast<double>(i); });
    const Doubles highs = lows;
    const auto build = [&] {
        return TableBuilder("t")
            .add({"low", lows})
            .add({"high", highs})
            .range("low", "high")
            .build();
    };
    lows[262'143] = lows[262'144] = lows[rows - 1] = 1e9;
    EXPECT_THAT(error_of(build), mentions("row 262143", "reversed"));
    lows[400'000] = lows[600'000] = NAN;
    EXPECT_THAT(error_of(build), mentions("row 400000", "NaN"));

    lows = highs;
    lows[rows - 1] = lows[rows - 2];
    lows[rows / 8] = lows[rows / 8 - 1];
    EXPECT_THAT(error_of(build), mentions("row 87499 (", "and row 87500 (", "overlap"));

    const Longs keys = generate(rows, [](std::size_t i) { return uneven(i % 500'000); });
    EXPECT_THAT(error_of([&] { return TableBuilder("t").add({"k", keys}).key({"k"}).build(); }),
                mentions("row 0 and row 500000"));
}

TEST_P(Large, EveryRowOfAKeyTableIsAtItsNumber) {
    const Table table = keyed();
    const Result all =
        open(Pack({table})).table("keyed").lookup(counting(0, rows), {.by_row = true});
    EXPECT_TRUE(std::ranges::equal(all["price"].bytes(), table.column("price").bytes()));
}

TEST_P(Large, CurvesAndGridsAnswerAsOnTheHost) {
    expect_like_the_host(grid({100'000}, {"a"}), {asked("x", uneven(100'000))});
    expect_like_the_host(grid({100'000}, {"a", "b"}), {asked("x", uneven(100'000))});
    expect_like_the_host(grid({30, 31, 32}, {"a", "b", "c"}),
                         {asked("x", uneven(30)), asked("y", 31), asked("z", 32)});
}

/// The device's coefficients are fitted a slab at a time, and the host's all at once.
TEST_P(Large, SplinesAnswerAsOnTheHost) {
    expect_like_the_host(grid({100'000}, {"a", "b"}, Method::cubic), {asked("x", uneven(100'000))});
    expect_like_the_host(grid({61, 45, 43}, {"a", "b", "c"}, Method::cubic),
                         {asked("x", uneven(60)), asked("y", 44), asked("z", 42)});
    const Column only = Column("x", Longs(1001));
    expect_like_the_host(grid({1, 601, 599}, {"a"}, Method::cubic),
                         {only, asked("y", uneven(600)), asked("z", 598)});
}

/// Its texels are made in several pieces, each by several threads.
TEST_P(Large, EveryLayoutOfAGridAnswersAsOnTheHost) {
    const Table table = grid({103, 101, 107}, {"a"});
    for (const GridLayout layout :
         {GridLayout::row_major, GridLayout::bricks, GridLayout::corners}) {
        expect_like_the_host(table, {asked("x", uneven(102)), asked("y", 100), asked("z", 106)},
                             {.grid_layout = layout, .cache_bytes = 1 << 30});
    }
}

TEST(LargeImage, KeepsADenormalFoundLateInTheUpload) {
    Floats values(1'100'000, 1);
    values.back() = 1e-42F;
    const Database db(Pack({TableBuilder("t").add({"v", values}).build()}), storages[1].options());
    EXPECT_EQ(db.image_format(), "RGBA uint32");
    const Result result = db.table("t").lookup(Longs{0, std::ssize(values) - 1});
    EXPECT_THAT(result.columns[0].values<float>(), testing::ElementsAre(1, 1e-42F));
}

/// A CPU takes these eight at a time, and 2,048 to a work-item.
TEST_P(Large, AnEvenGridGivesTheSameBitsVectorised) {
    const Longs integers = counting(0, 700);
    const Doubles nodes(integers.begin(), integers.end());
    TableBuilder builder("t");
    builder.axis({.name = "x", .nodes = nodes, .edge = Edge::extrapolate});
    builder.axis({.name = "y", .nodes = nodes}).add(floats("v", nodes.size() * nodes.size()));
    const Pack pack({builder.build()});
    std::minstd_rand random(1);
    const auto near_a_node = [&](std::size_t i) {
        const auto node = static_cast<float>(random() % 720) - 10;
        const std::array points{node, std::nextafter(node, 1e3F), std::nextafter(node, -1e3F),
                                node + 0.5F, NAN};
        return points.at(i % 11 % points.size());
    };
    const Columns points{{"x", generate(4099, near_a_node)}, {"y", generate(4099, near_a_node)}};
    const auto run = [&](std::size_t work_group_size) {
        const Tuning tuning{.grid_layout = GridLayout::row_major,
                            .work_group_size = work_group_size};
        return open(pack, tuning).table("t").lookup(points, {.gradient = true});
    };
    expect_same(run(0), run(32));
    expect_close(run(0), Oracle(pack).lookup(points, {.gradient = true}), 1e-5);
}

/// So are records of up to two words, by a loop of their own until near the batch's end.
TEST_P(Large, NarrowRowsAndDenseKeysAnswerAsOnTheHost) {
    constexpr std::size_t count = 140'000;
    std::mt19937_64 random(1);
    for (const Type type : {Type::boolean, Type::float16, Type::int32, Type::float64}) {
        SCOPED_TRACE(to_string(type));
        const Column values = awkward_column("v", type, count, random);
        const Column maybe =
            type == Type::float64 ? values : values.with_nulls(random_mask(count, random));
        const Table by_row = TableBuilder("t").add(maybe).build();
        const Table by_key =
            TableBuilder("t").add({"id", counting(-5, count)}).add(maybe).key({"id"}).build();
        expect_like_the_host(by_row, {asked("row", count, 2048 + 47)});
        expect_like_the_host(by_key, {asked("id", count, 2048 + 57)});
    }
}

TEST_P(Large, BagsSumAsOnTheHost) {
    const Pack pack({TableBuilder("t").add(floats("v", rows)).build()});
    const Column ids = asked("row", rows, 1000);
    const Longs offsets{0, 0, 3, 500, 999, 1000};
    for (const Bags& bags :
         {Bags{.ids = ids, .length = 10}, Bags{.ids = ids, .offsets = offsets}}) {
        expect_same(open(pack).table("t").reduce(bags), Oracle(pack).reduce(bags));
    }
}

TEST_P(Large, ChainedJoinsAnswerAsOnTheHost) {
    const Pack pack({keyed(), history(), spans()});
    const Database db = open(pack);
    const Columns input{asked("id", uneven(rows) / 6), asked("time", uneven(rows / 4))};
    const std::string joins =
        " FROM input i JOIN keyed k ON k.id = i.id"
        " ASOF JOIN history h ON h.series = k.series AND h.time <= i.time"
        " LEFT JOIN spans s ON h.time // (i.time % 3) BETWEEN s.low AND s.high";
    for (const std::string& sql :
         {"SELECT k.price, h.rate, s.weight" + joins + " WHERE i.id % 5 <> 1",
          "SELECT k.series, sum(s.weight), count(*)" + joins + " GROUP BY 1 ORDER BY 1"}) {
        const QueryResult expected = Oracle(pack).query(sql, input);
        EXPECT_GT(expected.size(), 50);
        expect_same(query(db, sql, input), expected);
        expect_same(query(Database(pack, host.options()), sql, input), expected);
        EXPECT_EQ(db.prepare(sql, schema_of(input)).explain().find("texeldb_stage3") !=
                      std::string::npos,
                  db.device().platform == "Portable Computing Language");
    }
}

TEST_P(Large, RefusesTooManyGroups) {
    for (const Place& place : {GetParam(), host}) {
        const Statement statement = Database(Pack(), place.options())
                                        .prepare("SELECT max(0) FROM range(?) GROUP BY i LIMIT 1");
        EXPECT_EQ(lines(statement.run({.parameters = {"16777216"}})), Strings{"0"});
        EXPECT_THAT(error_of([&] { (void)statement.run({.parameters = {"16777217"}}); }),
                    mentions("more than 16777216 groups"));
    }
}

/// Mesa's driver for CPUs silently ends a work-item's loops after 65,535 turns in all.
TEST_P(Large, AnAggregateCountsEveryRowOfALongLaunch) {
    Options options = GetParam().options();
    options.launch_budget = std::chrono::seconds(100);
    const Database db(Pack({spans()}), options);
    const std::string sql = "SELECT count(*), count(weight) FROM range(3000000) "
                            "LEFT JOIN spans ON i BETWEEN low AND high";
    expect_same(query(db, sql), Oracle(db.pack()).query(sql));
}

TEST_P(Large, ALongBagIsSummedWhole) {
    const Database db = open(Pack({TableBuilder("t").add({"v", Longs{1}}).build()}));
    const Longs ids(1'000'000);
    EXPECT_EQ(db.table("t").reduce({.ids = ids, .length = ids.size()})["v"].number(0), 1e6);
    const DeviceBags ragged{.ids = db.upload(ids), .offsets = db.upload(Longs{0, 1'000'000})};
    EXPECT_EQ(db.download(db.table("t").reduce(ragged))["v"].number(0), 1e6);
}

} // namespace
} // namespace texeldb::test
