// Aggregates are exact: whatever the order of the rows, the work-groups and the batches.

#include "engine/statements.hpp"

#include <map>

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

TEST_P(Aggregates, RefuseTooManyGroups) {
    const Database db = open(Pack());
    if (db.device().platform == "Oclgrind") {
        GTEST_SKIP() << "a million rows take Oclgrind minutes";
    }
    const Statement statement =
        db.prepare("SELECT i FROM range(?) GROUP BY i ORDER BY i DESC LIMIT 1");
    EXPECT_THAT(lines(statement.run({.parameters = {"1048576"}})), ElementsAre("1048575"));
    EXPECT_THAT(error_of([&] { (void)statement.run({.parameters = {"1048577"}}); }),
                mentions("more than 1048576 groups"));
}

} // namespace
} // namespace texeldb::test
