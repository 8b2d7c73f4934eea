// How a grid lies on a device: the room that it takes, and that no answer depends on it.

#include "engine/sample_grids.hpp"
#include "oracle/oracle.hpp"

namespace texeldb::test {
namespace {

struct Case {
    std::string name;
    std::vector<Doubles> axes;
    std::vector<Function> channels;
    Method method = Method::linear;
    Precision precision = Precision::f32;
    std::optional<Method> first_method{};
};

void PrintTo(const Case& shown, std::ostream* out) { *out << shown.name; }

std::vector<Case> cases() {
    const Doubles even = evenly(-1, 2, 7);
    const Doubles uneven{9, 7.5, 4, 3.75, 1};
    const Doubles two{0, 1};
    return {
        {"volume", {even, uneven, evenly(0, 1, 9)}, {noise(1, 0.05)}},
        {"even_volume", {evenly(-1, 2, 7), evenly(0, 8, 5), evenly(0, 1, 9)}, {noise(1, 0.05)}},
        {"even_pair", {evenly(-1, 2, 7), evenly(0, 8, 5)}, {noise(1), noise(2, 0.1)}},
        {"two_channels", {uneven, even}, {noise(1), noise(2, 0.1)}},
        {"five_channels", {even, two, uneven}, {noise(1), noise(2), noise(3), noise(4), noise(5)}},
        {"four_channels",
         {even, evenly(0, 1, 8), evenly(0, 1, 9)},
         {noise(1), noise(2), noise(3), noise(4)}},
        {"six_axes", {two, uneven, two, two, {3}, even}, {noise(1)}},
        {"doubles",
         {even, uneven},
         {noise(1), noise(2), noise(3, 0.1)},
         Method::linear,
         Precision::f64},
        {"colours", {even, even, uneven}, {noise(1), noise(2), noise(3)}, Method::tetrahedral},
        {"spline", {even, {3}, uneven}, {noise(1), noise(2)}, Method::cubic},
        {"tricubic", {uneven, evenly(0, 1, 6), evenly(0, 1, 13)}, {noise(1)}, Method::cubic},
        {"bicubic",
         {evenly(0, 1, 13), evenly(0, 1, 6)},
         {noise(1), noise(2), noise(3)},
         Method::cubic,
         Precision::f64},
        {"cubic_curve", {evenly(0, 5, 30)}, {noise(1, 0.1), noise(2), noise(3)}, Method::cubic},
        {"pchip_curve", {uneven}, {noise(1)}, Method::pchip},
        {"makima_curve", {even}, {noise(1, 0.1)}, Method::makima},
        {"steps", {uneven, even}, {noise(1, 0.1)}, Method::linear, Precision::f32, Method::next},
        {"pchip_sheet", {uneven, even}, {noise(1, 0.1), noise(2)}, Method::pchip, Precision::f64},
        {"mixed", {even, {3}, uneven}, {noise(1)}, Method::akima, Precision::f64, Method::quintic},
        {"halves",
         {even, uneven, evenly(0, 1, 9)},
         {noise(1, 0.05)},
         Method::linear,
         Precision::f16},
        {"scaled",
         {even, even, uneven},
         {noise(1), noise(2), noise(3)},
         Method::linear,
         Precision::i16},
        {"bytes", {uneven, even}, {noise(1, 0.1)}, Method::linear, Precision::u8},
        {"scaled_spline",
         {even, uneven},
         std::vector<Function>(9, noise(1)),
         Method::cubic,
         Precision::u8},
        {"halved_pchip", {uneven, even}, {noise(1, 0.1), noise(2)}, Method::pchip, Precision::f16},
        {"many_bytes",
         {even, two, uneven},
         std::vector<Function>(17, noise(1)),
         Method::tetrahedral,
         Precision::u8}};
}

using GridOnDevice = testing::TestWithParam<Case>;
INSTANTIATE_TEST_SUITE_P(, GridOnDevice, testing::ValuesIn(cases()),
                         testing::PrintToStringParamName());

TEST_P(GridOnDevice, AgreesWithTheOracleAndGivesTheSameBitsHoweverItRuns) {
    const Case& grid = GetParam();
    const Pack pack({tabulate(grid.axes, grid.channels)
                         .method(grid.method)
                         .method("x0", grid.first_method.value_or(grid.method))
                         .precision(grid.precision)
                         .edge("x0", Edge::clamp)
                         .build()});
    // Float64 coordinates take another way to their cell, which grids of two axes try.
    auto points = points_near(grid.axes, 301, 0.05);
    for (std::size_t axis = grid.axes.size() == 2 ? 1 : 0; axis < points.size(); ++axis) {
        points[axis] = convert(points[axis], pack.tables()[0].columns()[0].type().element).column;
    }
    const auto run = [&](const Place& place, GridLayout layout, Tuning tuning) {
        tuning.grid_layout = layout;
        return Database(pack, place.options(tuning)).table("t").lookup(points, {.gradient = true});
    };
    const Result plain = run(storages[0], GridLayout::row_major, {.cooperative = false});
    const Result expected = Oracle(pack).lookup(points, {.gradient = true});
    // The oracle takes the gradients of the local cubics from differences.
    const double in_float64 = grid.method >= Method::pchip ? 1e-8 : 1e-14;
    for (const Result& found : {plain, run(host, {}, {})}) {
        expect_close(found, expected, grid.precision == Precision::f64 ? in_float64 : 3e-6);
    }
    EXPECT_THAT(plain.miss_count(), testing::Lt(100));
    expect_same(run(storages[1], GridLayout::bricks, like_a_gpu), plain);
    if (grid.axes.size() == 3) {
        expect_same(run(storages[0], GridLayout::bricks, {.cache_bytes = 1}), plain); // No overlap.
    }
    expect_same(
        run(storages[2], GridLayout::corners, {.work_group_size = 48, .chunk_queries = 100}),
        plain);
}

/// Bricks of 2×2×2 would take twice the room if they overlapped, and those of 1×2×4 take 4/3.
TEST(GridLayouts, BricksOverlapAsFarAsTheCacheAllows) {
    const std::vector axes(3, evenly(0, 1, 24));
    const Pack pack({tabulate(axes, {noise(1), noise(2), noise(3), noise(4)}).build()});
    const auto points = points_near(axes, 301, 0);
    const Result plain = Database(pack, storages[0].options({.grid_layout = GridLayout::row_major}))
                             .table("t")
                             .lookup(points);
    constexpr double plain_bytes = 24 * 24 * 24 * 16;
    for (const double growth : {1.0, 4.0 / 3, 2.0}) {
        const auto cache_bytes = static_cast<std::size_t>(plain_bytes * (growth + 0.1));
        const Database db(pack, storages[0].options({.grid_layout = GridLayout::bricks,
                                                     .cache_bytes = cache_bytes}));
        EXPECT_NEAR(db.placements()[0].bytes / plain_bytes, growth, 0.01);
        expect_same(db.table("t").lookup(points), plain);
    }
}

TEST(NarrowValues, LieAsCodesOnADevice) {
    const auto saved_by_bytes = [](TableBuilder table) {
        const auto bytes = [&](Precision precision) {
            const Database db(Pack({table.precision(precision).build()}),
                              storages[0].options({.grid_layout = GridLayout::row_major}));
            return static_cast<double>(db.placements()[0].bytes);
        };
        return bytes(Precision::f32) - bytes(Precision::u8);
    };
    constexpr std::size_t side = 64;
    const Floats values(side * side, 0.5F);
    const double three_bytes_each = 3.0 * static_cast<double>(values.size());
    for (const Method method : {Method::linear, Method::akima, Method::cubic, Method::quintic}) {
        const TableBuilder sheet =
            tabulate(std::vector(2, evenly(0, 1, side)), {noise(1)}).method(method);
        EXPECT_NEAR(saved_by_bytes(sheet), three_bytes_each, 256) << to_string(method);
    }
    const ColumnView vectors({Type::float32, side}, values.data(), side);
    EXPECT_NEAR(saved_by_bytes(TableBuilder("t").add({"v", vectors})), three_bytes_each, 256);

    // Floats would also have a copy of the knot beside them.
    const TableBuilder family = TableBuilder("t")
                                    .add({"k", Longs(values.size(), 7)})
                                    .add({"x", evenly(0, 1, values.size())})
                                    .add({"u", values})
                                    .add({"v", values})
                                    .key({"k"})
                                    .axes({"x"});
    EXPECT_GT(saved_by_bytes(family), 2 * three_bytes_each);
}

} // namespace
} // namespace texeldb::test
