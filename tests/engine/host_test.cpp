// The host engine beside the oracle, on each instruction set that this machine has.

#include "engine/random_packs.hpp"
#include "engine/statements.hpp"
#include "host/simd/grid_loops.hpp"
#include "oracle/oracle.hpp"
#include "plan/accumulators.hpp"

#include <boost/multiprecision/cpp_int.hpp>

namespace texeldb::test {
namespace {

void for_each_instruction_set(const std::function<void()>& check) {
    const std::vector<detail::InstructionSet> sets = detail::instruction_sets();
#ifdef __aarch64__
    ASSERT_NE(sets.front().loops, nullptr);
#endif
    for (const auto& [name, loops] : sets | std::views::reverse) {
        SCOPED_TRACE(name);
        detail::vector_loops() = loops;
        check();
    }
}

/// Enough of them to fill several tiles and end within one.
Columns repeated(Columns queries) {
    std::vector<std::uint32_t> rows(1300);
    for (std::uint32_t i = 0; i < rows.size(); ++i) {
        rows[i] = i * 7 % query_count;
    }
    std::ranges::for_each(queries, [&](Column& each) { each = detail::take(each, rows); });
    return queries;
}

using Schemas = testing::TestWithParam<Recipe>;
INSTANTIATE_TEST_SUITE_P(, Schemas, testing::ValuesIn(recipes()),
                         testing::PrintToStringParamName());

TEST_P(Schemas, GiveTheOraclesAnswers) {
    for (std::uint64_t seed = 0; seed < 40 && !HasFailure(); ++seed) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        const Pack pack = GetParam().pack(seed);
        const Columns queries = repeated(queries_for(pack, seed));
        if (pack.table("t").kind() != TableKind::grid) {
            const Longs rows{3, 0, -1, 39, 6, 299, 300};
            const LookupOptions numbered{.row_numbers = true};
            const LookupOptions by_row{.row_numbers = true, .by_row = true};
            expect_same(on_host(pack).lookup(queries, numbered),
                        Oracle(pack).lookup(queries, numbered));
            expect_same(on_host(pack).lookup(rows, by_row), Oracle(pack).lookup(rows, by_row));
            continue;
        }
        const Result expected = Oracle(pack).lookup(queries);
        for_each_instruction_set(
            [&] { expect_close(on_host(pack).lookup(queries), expected, 1e-5); });
    }
}

/// Even, uneven, or uneven and too long for a binary search.
Doubles plain_nodes(Dice& dice, std::size_t rank) {
    const std::size_t count = rank == 1 ? dice.pick<std::size_t>({2, 50, 3000}) : 2 + dice.below(4);
    const bool is_even = dice.below(2) == 0;
    Doubles nodes(count, dice.pick({0.0, -1.3, 1000.1}));
    for (std::size_t i = 1; i < count; ++i) {
        nodes[i] = nodes[i - 1] + (is_even ? 0.1 : 0.01 + dice.fraction());
    }
    return nodes;
}

Column awkward_coordinates(Dice& dice, const Doubles& nodes, bool as_float32) {
    const double inf = std::numeric_limits<double>::infinity();
    Doubles all(700);
    for (double& x : all) {
        const double node = nodes[dice.below(nodes.size())];
        x = dice.below(50) == 0
                ? dice.pick({inf, -inf, std::nan(""), 1e30})
                : dice.pick({node, std::nextafter(node, inf), node + dice.fraction() / 7,
                             node - dice.fraction() / 7});
    }
    return as_float32 ? Column("", converted<float>(all)) : Column("", all);
}

/// A gradient takes the way that every grid can, and that kernels do.
TEST(VectorLoops, GiveTheBitsOfTheAccessors) {
    for (std::uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        Dice dice(seed);
        const std::size_t rank = dice.pick<std::size_t>({1, 1, 2, 3, 4, 6});
        const Precision precision = dice.pick({Precision::f32, Precision::f64});
        TableBuilder builder = TableBuilder("t").precision(precision);
        Columns points;
        std::size_t count = 1;
        for (std::size_t axis = 0; axis < rank; ++axis) {
            const Doubles nodes = plain_nodes(dice, rank);
            builder.axis({.name = "x" + std::to_string(axis),
                          .nodes = nodes,
                          .edge = dice.pick({Edge::null, Edge::clamp, Edge::extrapolate})});
            points.push_back(awkward_coordinates(
                dice, nodes, precision == Precision::f32 && dice.below(2) == 0));
            count *= nodes.size();
        }
        Floats extreme(count);
        std::ranges::generate(
            extreme, [&] { return dice.pick({0.0F, -0.0F, 3e38F, -3e38F, 1e-42F, 1.0F}); });
        const bool is_spline = rank > 1 && rank < 6 && dice.below(2) == 0;
        builder.method(is_spline ? Method::cubic : Method::linear)
            .add({"v", dice.channel(count, !is_spline)})
            .add({"w", is_spline ? dice.channel(count, false) : extreme});
        const std::size_t channels = dice.pick<std::size_t>({2, 3, 6});
        for (std::size_t more = 2; more < channels; ++more) {
            builder.add({"c" + std::to_string(more), dice.channel(count, !is_spline)});
        }
        const OpenTable table = on_host(Pack({builder.build()}));
        Result expected = table.lookup(points, {.gradient = true});
        expected.columns.resize(channels);
        for_each_instruction_set([&] { expect_same(table.lookup(points), expected); });
    }
}

TEST(Blocks, CloseUpAfterEachFilter) {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        Dice dice(seed);
        const Pack pack({random_keys(dice).build()});
        const Columns input{dice.sometimes_null(repeated(queries_for(pack, seed))[0]),
                            dice.values("a", "int16", 1300), dice.values("b", "float32", 1300)};
        const std::string rows =
            " FROM input i JOIN t ON t.id = i.id LEFT JOIN t u ON u.id = i.id + 1"
            " WHERE i.a % 3 <> 1 AND (t.small < i.a OR i.b >= u.ratio)";
        for (const std::string& sql :
             {"SELECT i.rowid, t.rowid, u.rowid, i.a * t.small, i.b / u.ratio, t.wide, u.label" +
                  rows,
              "SELECT t.flag, u.label, count(*), sum(i.a), avg(i.b), min(u.exact), max(t.day)" +
                  rows + " GROUP BY 1, 2"}) {
            expect_same(query(Database(pack, host.options()), sql, input),
                        Oracle(pack).query(sql, input));
        }
    }
}

TEST(Blocks, PassAFailureThroughEveryKindOfNode) {
    const Pack pack({TableBuilder("t")
                         .add({"id", std::vector<std::int64_t>{1, 2, 3}})
                         .add({"s", std::vector<std::string>{"c", "b", "a"}})
                         .key({"id"})
                         .build()});
    const Columns input{{"a", std::vector<std::int64_t>{1, std::int64_t{1} << 62, -3}}};
    const Database database(pack, host.options());
    for (const char* const sql : {
             "SELECT count(*) FROM input JOIN t ON id = a * 4 - 3 WHERE s < 'd'",
             "SELECT a FROM input WHERE CASE WHEN a * 4 > 0 THEN 'a' ELSE 'c' END < 'b'",
             "SELECT a * 4 IN (1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17) FROM input",
             "SELECT CAST(a * 4 AS DOUBLE) + 1 FROM input",
             "SELECT a * 4 IS NULL FROM input",
         }) {
        EXPECT_THAT(error_of([&] { (void)query(database, sql, input); }),
                    mentions("overflow", "at row 1"))
            << sql;
    }
    const std::string unused = "SELECT CASE WHEN a < 9 THEN a * 4 ELSE 0 END FROM input";
    expect_same(query(database, unused, input), Oracle(pack).query(unused, input));
}

using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                          boost::multiprecision::et_off>;

/// In units of the least float64.
Big exactly(double value) {
    int exponent = 0;
    const Big digits(static_cast<std::int64_t>(std::ldexp(std::frexp(value, &exponent), 53)));
    return digits * (Big(1) << (exponent + 1074)) / (Big(1) << 53);
}

/// The oracle has the same accumulators, so they are checked apart.
TEST(ExactSums, RoundToTheNearestFloat64) {
    using namespace detail;
    std::mt19937_64 random(3);
    for (int round = 0; round < 3000; ++round) {
        const int scale = static_cast<int>(random() % 2000) - 1100;
        Doubles values(1 + random() % 4);
        Big total = 0;
        for (double& value : values) {
            const auto digits =
                static_cast<double>(static_cast<std::int64_t>(random()) >> random() % 64);
            total +=
                exactly(value = std::ldexp(digits, scale - static_cast<int>(random() % 3) * 50));
        }
        Accumulators sums(MeasureKind::sum, Type::float64);
        sums.make_room(1);
        sums.add(std::vector<std::uint32_t>(values.size()), values);
        std::array<std::int64_t, ExactSum::all_limbs> room{};
        const std::uint64_t divisor = round % 2 == 0 ? 1 : (random() >> random() % 64) | 2;
        const double found = sums.sum(0, room).rounded(divisor);

        const auto error = [&](double near) { return Big(abs(exactly(near) * divisor - total)); };
        const bool is_even = std::bit_cast<std::uint64_t>(found) % 2 == 0;
        for (const double other :
             {std::nextafter(found, HUGE_VAL), std::nextafter(found, -HUGE_VAL)}) {
            ASSERT_TRUE(error(found) < error(other) || (error(found) == error(other) && is_even))
                << "round " << round;
        }
    }
}

} // namespace
} // namespace texeldb::test
