// Aggregates are exact: whatever the order of the rows, the work-groups and the batches.

#include "engine/statements.hpp"
#include "oracle/oracle.hpp"

#include <map>
#include <numeric>

namespace texeldb::test {
namespace {

using testing::ElementsAre;

class Aggregates : public Replayed {};
REPLAY(Aggregates, host_and_device);

/// Values of every size, each with its negative somewhere else, and then `rest`.
template <class Real>
std::vector<Real> cancelling(int largest_exponent, const std::vector<Real>& rest) {
    std::mt19937_64 random(7);
    std::vector<Real> values = rest;
    for (int i = 0; i < 400; ++i) {
        const int exponent = static_cast<int>(random() % (2 * largest_exponent)) - largest_exponent;
        const Real value =
            std::ldexp(std::uniform_real_distribution<Real>(0.5, 1)(random), exponent);
        values.insert(values.end(), {value, -value});
    }
    std::ranges::shuffle(values, random);
    return values;
}

TEST_P(Aggregates, SumExactlyInAnyShape) {
    const float least = std::numeric_limits<float>::denorm_min();
    const Columns input{{"single", cancelling<float>(128, {least, least, least})},
                        // The smallest of the three breaks a tie.
                        {"usual", cancelling<double>(90, {1, 0x1p-53, 0x1p-100})},
                        {"wide", cancelling<double>(1024, {5e-324, 5e-324, 5e-324})}};
    for (const Tuning& tuning :
         {Tuning{}, like_a_gpu, Tuning{.work_group_size = 7, .chunk_queries = 100}}) {
        const Database db = open(Pack(), tuning);
        const QueryResult narrow = query(db, "SELECT sum(single), sum(usual) FROM input", input);
        EXPECT_EQ(narrow.columns[0].number(0), 3 * 0x1p-149);
        EXPECT_EQ(narrow.columns[1].number(0), 1 + 0x1p-52);
    }
    QueryStream stream = open(Pack(), like_a_gpu)
                             .prepare("SELECT sum(wide), count(*) FROM input", schema_of(input))
                             .stream();
    for (std::size_t begin = 0; begin < input[0].size(); begin += 300) {
        EXPECT_EQ(stream.add(slice_of(input, begin, begin + 300)).size(), 0);
    }
    EXPECT_THAT(lines(stream.finish()), ElementsAre("1.5e-323 803"));
}

TEST_P(Aggregates, FollowIeeeAtTheExtremes) {
    const double huge = std::numeric_limits<double>::max();
    const double inf = std::numeric_limits<double>::infinity();
    const Columns input{{"g", std::vector<std::int8_t>{0, 0, 1, 1, 2, 2, 3, 3, 4}},
                        Column("x", Doubles{huge, huge, inf, 1, inf, -inf, std::nan(""), -2, 9})
                            .with_nulls(Mask{0, 0, 0, 0, 0, 0, 0, 0, 1})};
    EXPECT_THAT(lines(query(open(Pack(), like_a_gpu),
                            "SELECT g, sum(x), avg(x) = max(x), min(x) < 0, max(x) > 1e308, "
                            "count(x) FROM input GROUP BY g",
                            input)),
                ElementsAre("0 inf true false true 2", "1 inf true false true 2",
                            "2 nan false true true 2", "3 nan true true true 2",
                            "4 null null null null 0"));
}

TEST_P(Aggregates, OverflowOnlyIfTheTotalDoes) {
    const std::int64_t most = std::numeric_limits<std::int64_t>::max();
    const Statement statement =
        open(Pack(), like_a_gpu).prepare("SELECT sum(x), avg(x) FROM input", {{"x", Type::int64}});
    EXPECT_THAT(lines(statement.run(Longs{most, most, -most, -most - 1, 4})), ElementsAre("3 0.6"));
    EXPECT_THAT(lines(statement.run(Longs{})), ElementsAre("null null"));
    EXPECT_THAT(error_of([&] { (void)statement.run(Longs{most, 1}); }),
                mentions("overflow", "^^^^^^\n"));
}

TEST_P(Aggregates, LeaveIdleWorkItemsOutOfExtremes) {
    const Columns input{{"up", Floats{3, 5, 4}},
                        {"down", Longs{-3, -5, -4}},
                        {"day", std::vector<Date>{{2}, {1}, {3}}}};
    EXPECT_THAT(
        lines(query(open(Pack(), like_a_gpu),
                    "SELECT min(up), max(up), min(down), max(down), min(day), count(*) FROM input",
                    input)),
        ElementsAre("3 5 -5 -3 1970-01-02 3"));
}

/// Few keys stay in local memory, more are numbered in global memory, and wide ones are hashed.
TEST_P(Aggregates, GroupByKeysOfAnySpread) {
    const Database db = open(Pack(), like_a_gpu);
    std::mt19937_64 random(5);
    Longs pool(1500);
    std::ranges::generate(pool, [&] { return static_cast<std::int64_t>(random()); });
    pool[0] = std::numeric_limits<std::int64_t>::min();
    pool[1] = std::numeric_limits<std::int64_t>::max();
    Longs keys(3000);
    std::ranges::generate(keys,
                          [&] { return pool[random() % (random() % 2 == 0 ? 3 : pool.size())]; });
    const Mask nulls = random_mask(keys.size(), random);
    const Columns input{Column("k", keys).with_nulls(nulls)};

    for (const std::int64_t modulus : {5, 20'000, 0}) {
        std::map<std::tuple<bool, std::int64_t, bool>, std::pair<std::size_t, std::size_t>> groups;
        for (std::size_t row = 0; row < keys.size(); ++row) {
            const std::int64_t key = modulus != 0 ? keys[row] % modulus : keys[row];
            auto& [sum, last] = groups[{nulls[row] != 0, nulls[row] != 0 ? 0 : key, row % 2 == 0}];
            sum += last = row;
        }
        Strings expected;
        for (const auto& [key, totals] : groups) {
            expected.push_back((std::get<0>(key) ? "null" : std::to_string(std::get<1>(key))) +
                               (std::get<2>(key) ? " true " : " false ") +
                               std::to_string(totals.first) + " " + std::to_string(totals.second));
        }
        const std::string key = modulus != 0 ? "k % " + std::to_string(modulus) : "k";
        const Statement statement =
            db.prepare("SELECT " + key +
                           ", rowid % 2 = 0, sum(rowid), max(rowid::INT) FROM input GROUP BY 1, 2",
                       schema_of(input));
        EXPECT_EQ(lines(db.device().kind != DeviceKind::host ? statement.run(uploaded(db, input))
                                                             : statement.run(Queries(input))),
                  expected);
    }
}

TEST_P(Aggregates, CarryStringsAcrossBatches) {
    const Statement statement =
        open(shop()).prepare("SELECT a, min(b), max(b), count(*) FROM input GROUP BY a",
                             {{"a", Type::string}, {"b", Type::string}});
    QueryStream stream = statement.stream();
    stream.add({ColumnView(Strings{"jam", "tea", "bun"}), ColumnView(Strings{"m", "tea", "z"})});
    stream.add({ColumnView(Strings{"bun", "fig", "jam", "tea"}),
                ColumnView(Strings{"cups", "a", "n", "te"})});
    EXPECT_THAT(lines(stream.finish()),
                ElementsAre("bun cups z 2", "fig a a 1", "jam m n 2", "tea te tea 2"));
}

TEST_P(Aggregates, CountMissesAndGiveNothingAfterAnError) {
    const Statement statement =
        open(shop(), like_a_gpu)
            .prepare("SELECT sum(a.id * x) FROM input JOIN products a ON a.id = x LEFT JOIN "
                     "products b ON b.id = x + 10 WHERE x > 0",
                     {{"x", Type::int64}});
    QueryStream stream = statement.stream({.count_misses = true});
    stream.add(Longs{10, -1, 20, 30});
    const std::vector<JoinCount> joins = stream.add(Longs{20}).joins;
    ASSERT_EQ(joins.size(), 2);
    EXPECT_EQ(std::tie(joins[0].name, joins[0].rows, joins[0].misses), std::tuple("a", 4, 1));
    EXPECT_EQ(std::tie(joins[1].name, joins[1].rows, joins[1].misses), std::tuple("b", 3, 2));
    EXPECT_THAT(error_of([&] { stream.add(Longs{10, 7'000'000'000}); }),
                mentions("overflow", "at row 6"));
    EXPECT_THAT(error_of([&] { stream.finish(); }), mentions("has failed"));
}

TEST_P(Aggregates, CarryOutOfAFullLimb) {
    const Columns input{{"x", Floats(3000, 0x1.fffffep+22F)},
                        {"n", std::vector<std::uint64_t>(3000, ~0ULL)}};
    EXPECT_THAT(
        lines(query(open(Pack(), like_a_gpu), "SELECT sum(x), sum(-x), avg(n) FROM input", input)),
        ElementsAre("25165822500 -25165822500 18446744073709551616"));
}

class ManyGroups : public Replayed {
protected:
    /// The result on the host and on the device, from arrays on the device.
    static void expect_like_the_oracle(const std::string& sql, const Columns& input) {
        const QueryResult expected = Oracle(shop()).query(sql, input);
        const Database db = open(shop(), {.work_group_size = 16});
        const Statement statement = db.prepare(sql, schema_of(input));
        const DeviceQueries resident = uploaded(db, input);
        expect_same(statement.run(resident), expected);

        DeviceQueryResult left;
        statement.run_into(left, resident);
        QueryResult fetched;
        for (const DeviceColumn& column : left.columns) {
            fetched.columns.push_back(db.download(column));
        }
        expect_same(fetched, expected);
    }
};
REPLAY(ManyGroups, on_the_device);

TEST_P(ManyGroups, AreFinishedOnTheDevice) {
    std::mt19937_64 random(2);
    constexpr std::size_t rows = 2000;
    const auto column = [&](const char* name, Type type) {
        return awkward_column(name, type, rows, random).with_nulls(random_mask(rows, random));
    };
    Longs ids(rows);
    std::ranges::generate(ids, [&] { return random() % 2 == 0 ? 10 : 20; });
    const Columns input{column("k", Type::int8),    column("f", Type::float32),
                        column("d", Type::float64), column("n", Type::int32),
                        column("u", Type::uint16),  {"id", ids}};
    expect_like_the_oracle(
        "SELECT k, u % 3, count(*), count(f), sum(f), avg(d), sum(n), avg(n), min(f), "
        "max(d), min(n), max(u) + 1 FROM input GROUP BY 1, 2 ORDER BY 1",
        input);
    expect_like_the_oracle(
        "SELECT category, k, sum(price), sum(f) FROM input JOIN products p ON p.id = input.id "
        "GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 200",
        input);
}

TEST_P(ManyGroups, AreFinishedFromAHashTableToo) {
    std::mt19937_64 random(6);
    Longs keys(3000);
    std::ranges::generate(keys, [&] { return static_cast<std::int64_t>(random()); });
    expect_like_the_oracle("SELECT k, j, sum(rowid) FROM input GROUP BY 1, 2",
                           {Column("k", keys).with_nulls(random_mask(keys.size(), random)),
                            awkward_column("j", Type::int32, keys.size(), random)});
    // Keys that differ only in their later words, or only in a later part.
    std::ranges::generate(keys, [&] { return (random() % 3 << 62) + random() % 40; });
    expect_like_the_oracle("SELECT k, j, sum(rowid) FROM input GROUP BY 1, 2",
                           {Column("k", keys).with_nulls(random_mask(keys.size(), random)),
                            awkward_column("j", Type::int32, keys.size(), random)});
}

TEST_P(ManyGroups, MayAllBePresentOrAllAbsent) {
    std::vector<std::uint8_t> keys(512);
    std::iota(keys.begin(), keys.end(), 0);
    for (const std::uint8_t wanted : {0, 1}) {
        expect_like_the_oracle(
            "SELECT k, sum(x), avg(-x) FROM input WHERE wanted = 1 GROUP BY k",
            {{"k", keys}, {"x", Floats(512, 0.1F)}, {"wanted", Mask(512, wanted)}});
    }
}

TEST_P(ManyGroups, NameTheSumThatOverflows) {
    const Database db = open(Pack());
    const Columns input{{"k", std::vector<std::int16_t>{7, 7}}, {"n", Longs(2, 1LL << 62)}};
    const Statement statement = db.prepare("SELECT sum(n) FROM input GROUP BY k", schema_of(input));
    EXPECT_THAT(error_of([&] { (void)statement.run(uploaded(db, input)); }),
                mentions("overflow", "^^^^^^\n"));
}

TEST_P(ManyGroups, AreNumberedByTheBoundsOfALargeBatch) {
    if (open(Pack()).device().platform == "Oclgrind") {
        GTEST_SKIP() << "so many rows take Oclgrind minutes";
    }
    std::mt19937_64 random(4);
    Longs keys(70'000);
    std::ranges::generate(keys, [&] { return static_cast<std::int64_t>(random() % 9000) - 5000; });
    const Column nothing = Column("none", keys).with_nulls(Mask(keys.size(), 1));
    const Columns input{Column("k", keys).with_nulls(random_mask(keys.size(), random)), nothing};
    expect_like_the_oracle("SELECT k, sum(rowid) FROM input GROUP BY k", input);
    expect_like_the_oracle("SELECT none, count(*) FROM input GROUP BY none", input);
}

TEST_P(Aggregates, TakeOverAMillionGroups) {
    const Database db = open(Pack());
    if (db.device().platform == "Oclgrind") {
        GTEST_SKIP() << "a million rows take Oclgrind minutes";
    }
    EXPECT_THAT(lines(query(db, "SELECT i FROM range(1100000) GROUP BY i ORDER BY i DESC LIMIT 1")),
                ElementsAre("1099999"));
}

} // namespace
} // namespace texeldb::test
