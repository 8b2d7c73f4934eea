// Small batches may go to the host only where that changes no bit.

#include "engine/random_packs.hpp"
#include "engine/statements.hpp"

namespace texeldb::test {
namespace {

Database opened(const Pack& pack, const char* device) {
    return Database(pack, {.device = device, .log = [](std::string_view) {}});
}

std::vector<Recipe> with_float64_grids() {
    using enum Edge;
    std::vector<Recipe> all = recipes();
    const auto add = [&](const char* name, GridRecipe recipe) {
        recipe.precision = Precision::f64;
        all.push_back({name, [recipe](Dice& dice) { return random_grid(dice, recipe); }});
    };
    add("wide_curve", {.edges = {extrapolate}, .method = Method::cubic});
    add("wide_spline", {.edges = {null, clamp, extrapolate}, .method = Method::cubic});
    add("wide_tetrahedral",
        {.edges = {clamp, null, clamp}, .method = Method::tetrahedral, .shaped = true});
    return all;
}

using Routed = testing::TestWithParam<Recipe>;
INSTANTIATE_TEST_SUITE_P(, Routed, testing::ValuesIn(with_float64_grids()),
                         testing::PrintToStringParamName());

TEST_P(Routed, GivesTheBitsOfTheDevice) {
    const Pack pack = GetParam().pack(3);
    const OpenTable chosen = opened(pack, "auto").table("t");
    const OpenTable named = opened(pack, "opencl").table("t");
    const LookupOptions options{.gradient = pack.table("t").kind() == TableKind::grid};
    for (std::uint64_t seed = 0; seed < 20 && !HasFailure(); ++seed) {
        const Columns queries = queries_for(pack, seed);
        expect_same(chosen.lookup(queries, options), named.lookup(queries, options));
    }
}

TEST(RoutedStatements, GiveTheBitsOfTheDevice) {
    Dice dice(1);
    const Floats x = dice.channel(200, false);
    const Floats y = dice.channel(200, false);
    const Columns input{{"x", x}, {"y", y}, {"z", converted<double>(y)}};
    const Database chosen = opened(Pack(), "auto");
    const Database named = opened(Pack(), "opencl");
    for (const char* const sql :
         {"SELECT x * y + x, z * z - x / z, CAST(z / 3 AS FLOAT) FROM input",
          "SELECT x / y FROM input", "SELECT exp(x), ln(z) FROM input"}) {
        expect_same(query(chosen, sql, input), query(named, sql, input));
    }
}

} // namespace
} // namespace texeldb::test
