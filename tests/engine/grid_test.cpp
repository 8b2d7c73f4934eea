#include "engine/sample_grids.hpp"

#include <limits>

namespace texeldb::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TableBuilder curve(const Doubles& x, const Doubles& values) {
    return TableBuilder("t")
        .axis({.name = "x", .nodes = x})
        .add({"v", values})
        .precision(Precision::f32);
}

Strings values_of(const OpenTable& table, const Queries& queries,
                  const LookupOptions& options = {}) {
    return texts(table.lookup(queries, options).columns.at(0));
}

using Grid = Replayed;
REPLAY(Grid, everywhere);

TEST_P(Grid, BothEndsAreInsideAndEachEdgeHasItsWay) {
    const Doubles asked{0.1, 0.7, 0.0999, 1.3, -infinity, nan};
    const auto under = [&](Edge edge) {
        const Result result =
            open(curve({0.1, 0.4, 0.7}, {10, 20, 40}).edge("x", edge, 0.9)).lookup(asked);
        Doubles values(asked.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = result.found(i) ? result["v"].number(i) : -1;
        }
        return values;
    };
    const auto near = [](const Doubles& expected) {
        return testing::Pointwise(testing::DoubleNear(1e-4), expected);
    };
    EXPECT_THAT(under(Edge::null), near({10, 40, -1, -1, -1, -1}));
    EXPECT_THAT(under(Edge::clamp), near({10, 40, 10, 40, 10, -1}));
    EXPECT_THAT(under(Edge::extrapolate), near({10, 40, 9.996667, 80, -1, -1}));
    EXPECT_THAT(under(Edge::wrap), near({10, 40, 10.01, 20, -1, -1}));
}

TEST_P(Grid, WrapsFloat32CoordinatesOnTheDevice) {
    const OpenTable table =
        open(curve({-180, -90, 0, 90}, {1, 2, 3, 5}).edge("x", Edge::wrap, 360));
    EXPECT_EQ(values_of(table, Floats{135, 180, 270, -225, 36000000, -3600}),
              (Strings{"3", "1", "2", "3", "3", "3"}));
}

TEST_P(Grid, ANodeIsExactEvenBesideAHole) {
    const OpenTable table = open(TableBuilder("t")
                                     .axis({.name = "x", .nodes = {0.1, 0.25, 0.75}})
                                     .axis({.name = "y", .nodes = {7, 5}})
                                     .add({"v", Doubles{0.1, nan, 1e30, 3, infinity, 4}})
                                     .add({"whole", Doubles(6, 2)})
                                     .precision(Precision::f32));
    const Result result =
        table.lookup({Doubles{0.1, 0.25, 0.75, 0.5, 0.1, 0.15}, Doubles{7, 7, 5, 5, 6, 5}});
    EXPECT_EQ(texts(result["v"]), (Strings{"0.1", "1e+30", "4", "3.5", "null", "null"}));
    EXPECT_EQ(texts(result["whole"]), Strings(6, "2"));
    EXPECT_EQ(result.miss_count(), 0);
}

TEST_P(Grid, EveryNodeOfALongAxisIsHitExactly) {
    Doubles logarithmic = evenly(-20, 20, 997);
    std::ranges::transform(logarithmic, logarithmic.begin(),
                           [](double power) { return std::exp(power); });
    for (const Doubles& nodes : {evenly(0, 1, 997), evenly(-3.3, 77.7, 997), logarithmic}) {
        const OpenTable table = open(tabulate({nodes}, {noise(1, 0.3)}));
        const Result result = table.lookup(convert({"", nodes}, Type::float32).column);
        Strings stored = texts(table.table().column("c0"));
        std::ranges::replace(stored, "nan", "null");
        EXPECT_EQ(texts(result["c0"]), stored);
    }
}

TEST_P(Grid, NeverLeavesTheRangeOfItsCorners) {
    const OpenTable table = open(curve({0, 3, 4, 5}, {1e30, 0, -3e38, 3e38}));
    Floats asked{3};
    for (int step = 0; step < 200; ++step) {
        asked.push_back(std::nextafter(asked.back(), 0.0F));
    }
    EXPECT_THAT(table.lookup(asked)["v"].values<float>(),
                testing::Each(testing::AllOf(testing::Ge(0), testing::Le(1e30F))));
    EXPECT_EQ(values_of(table, Floats{4.5}), Strings{"0"});
}

TEST_P(Grid, TheLaterRowHoldsAtAStep) {
    const OpenTable rising = open(curve({0.05, 0.088, 0.088, 0.1}, {2, 2, 7, 7}));
    EXPECT_EQ(values_of(rising, Floats{0.088F, std::nextafter(0.088F, 0.0F)}), (Strings{"7", "2"}));
    EXPECT_EQ(values_of(rising, Doubles{0.088, 0.088 - 1e-13}), (Strings{"7", "2"}));
    const OpenTable falling = open(curve({3, 2, 2, 1, 1}, {7, 7, 2, 2, 5}));
    EXPECT_EQ(values_of(falling, Doubles{2 + 1e-13, 2, 1.5, 1}), (Strings{"7", "2", "2", "5"}));
}

TEST_P(Grid, SaysWhatIsInsideWithoutReadingAChannel) {
    const Result result =
        open(curve({0, 1}, {5, 6})).lookup(Floats{-1, 0.5, 2, 1}, {.values = false});
    EXPECT_EQ(texts(result.missing), (Strings{"true", "false", "true", "false"}));
}

TEST_P(Grid, AnAxisMayHaveOnePoint) {
    const OpenTable table = open(curve({0, 2}, {10, 20}).axis({.name = "y", .nodes = {5}}));
    EXPECT_EQ(values_of(table, {Doubles{1, 1}, Doubles{5, 5.1}}), (Strings{"15", "null"}));
}

TEST_P(Grid, SecondsSince1970GetAnOrigin) {
    const std::int64_t start = 1'700'000'001;
    const std::vector<Timestamp> times{{start * 1'000'000}, {(start + 2) * 1'000'000}};
    const OpenTable table =
        open(TableBuilder("t").add({"time", times}).add({"v", Floats{0, 8}}).axes({"time"}));
    EXPECT_EQ(values_of(table, Doubles{start + 0.5, start + 2.25}), (Strings{"2", "null"}));
    EXPECT_EQ(values_of(table, std::vector<Timestamp>{{start * 1'000'000 + 1'500'000}}),
              Strings{"6"});
}

TEST_P(Grid, EachCurveOfAFamilyHasItsOwnBreakpoints) {
    const OpenTable table = open(TableBuilder("t")
                                     .add({"x", Doubles{4, 10, 0, 2, 30, 7}})
                                     .add({"v", Floats{0, 1, 0, 8, 3, 9}})
                                     .add({"name", Strings{"a", "b", "a", "a", "b", "point"}})
                                     .key({"name"})
                                     .axes({"x"}));
    EXPECT_EQ(values_of(table, {Strings{"a", "a", "a", "b", "b", "point", "?"},
                                Doubles{1, 3.5, 10, 20, 4, 7, 1}}),
              (Strings{"4", "2", "null", "2", "null", "9", "null"}));
}

TEST_P(Grid, APowerLawIsStraightInLogarithms) {
    const OpenTable table = open(curve({1e-6, 1, 1e9}, {3e12, 3, 3e-18}).log("x").log("v"));
    const Result result = table.lookup(Doubles{1e-3, 50, 1, 1e9}, {.gradient = true});
    EXPECT_NEAR(result["v"].number(0) / 3e6, 1, 1e-5);
    EXPECT_NEAR(result["dv/dx"].number(1) / (-6 / 125e3), 1, 1e-5);
    EXPECT_EQ(result["v"].format(2) + " " + result["v"].format(3), "3 3e-18");
}

TEST_P(Grid, AnInputCurveComesFirst) {
    const Axis axis{.name = "x", .nodes = {0, 1}, .input = InputCurve{{0, 8, 10}, {0, 0.5, 1}}};
    const Result result = open(TableBuilder("t").axis(axis).add({"v", Floats{0, 100}}))
                              .lookup(Doubles{4, 9, 99}, {.gradient = true});
    EXPECT_EQ(texts(result["v"]), (Strings{"25", "75", "100"}));
    EXPECT_EQ(texts(result["dv/dx"]), (Strings{"6.25", "25", "0"}));
}

TEST_P(Grid, NearestTakesTheLowerNodeHalfway) {
    EXPECT_EQ(values_of(open(curve({3, 1, 0}, {30, 10, nan}).method(Method::nearest)),
                        Doubles{2, 2.01, 0.6, 0.5}),
              (Strings{"10", "30", "10", "null"}));
}

TEST_P(Grid, IsExactOnLinearFunctionsGradientsToo) {
    const std::vector<Doubles> axes{{0, 1, 2, 3, 4}, {8, 2, 1}, {1, 2, 4, 8}};
    const auto points = points_near(axes, 50, 0.2);
    for (const Method method : {Method::linear, Method::cubic, Method::tetrahedral}) {
        const auto plane = [](const Doubles& p) { return 1 + 2 * p[0] - 3 * p[1] + p[2] / 2; };
        const Result result =
            open(tabulate(axes, {plane}).method(method).edge("", Edge::extrapolate))
                .lookup(points, {.gradient = true});
        for (std::size_t i = 0; i < result.size(); ++i) {
            ASSERT_NEAR(result["c0"].number(i),
                        plane({points[0].number(i), points[1].number(i), points[2].number(i)}),
                        1e-4)
                << to_string(method);
            ASSERT_NEAR(result["dc0/dx0"].number(i), 2, 1e-4);
            ASSERT_NEAR(result["dc0/dx1"].number(i), -3, 1e-4);
            ASSERT_NEAR(result["dc0/dx2"].number(i), 0.5, 1e-4);
        }
    }
}

TEST_P(Grid, TheInverseUndoesTheLookup) {
    const std::vector<Doubles> axes{{1, 2, 4, 5}, {1, 10, 100, 1000}};
    const auto falling = [](const Doubles& p) { return 1 + p[0] / std::sqrt(p[1]); };
    const Inverse inverse{"x1", "c0"};
    const auto points = points_near(axes, 40, 0);
    const OpenTable table = open(tabulate(axes, {falling}).log("x1").log("c0").inverse(inverse));
    const Result back = table.lookup({points[0], table.lookup(points)["c0"]}, {.inverse = inverse});
    for (std::size_t i = 0; i < back.size(); ++i) {
        ASSERT_NEAR(back["x1"].number(i) / points[1].number(i), 1, 1e-4) << i;
    }
    EXPECT_EQ(
        table.lookup({Doubles{2, 2, 9}, Doubles{99, nan, 2}}, {.inverse = inverse}).miss_count(),
        3);
}

TEST_P(Grid, TheInverseHandlesFlatsStepsAndEdges) {
    const LookupOptions inverted{.inverse = Inverse{"x", "v"}};
    const TableBuilder builder =
        curve({0, 1, 2, 2, 4}, {0, 4, 4, 6, 10}).inverse(*inverted.inverse);
    const Doubles asked{2, 4, 5, 8, 12, -4};
    EXPECT_EQ(values_of(open(TableBuilder(builder).edge("", Edge::extrapolate)), asked, inverted),
              (Strings{"0.5", "1", "2", "3", "5", "-1"}));
    const Result smooth = open(TableBuilder(builder).method(Method::pchip).edge("", Edge::clamp))
                              .lookup(asked, inverted);
    const Result again = open(TableBuilder(builder).method(Method::pchip)).lookup(smooth["x"]);
    EXPECT_NEAR(again["v"].number(0), 2, 1e-5);
    EXPECT_EQ(smooth["x"].format(4) + " " + smooth["x"].format(5), "4 0");
}

TEST_P(Grid, EachCurveOfAFamilyInvertsItsOwnWay) {
    const Inverse inverse{"x", "v"};
    const OpenTable table = open(TableBuilder("t")
                                     .add({"k", Longs{7, 7, -900, -900, -900}})
                                     .add({"x", Doubles{0, 8, 1, 2, 4}})
                                     .add({"v", Floats{0, 4, 9, 5, 1}})
                                     .key({"k"})
                                     .axes({"x"})
                                     .inverse(inverse));
    EXPECT_EQ(values_of(table, {Longs{7, -900, 7, 8}, Doubles{3, 3, 5, 3}}, {.inverse = inverse}),
              (Strings{"6", "3", "null", "null"}));
}

TEST_P(Grid, Float64KeepsItsDigits) {
    const TableBuilder builder =
        curve({0.05, 0.088, 0.088, 1}, {1, 1 + 1e-12, 7, 7}).precision(Precision::f64);
    const OpenTable table = open(builder);
    EXPECT_NEAR(table.lookup(Doubles{0.069})["v"].number(0), 1 + 5e-13, 1e-15);
    EXPECT_EQ(values_of(table, Floats{0.088F, 0.05F}), (Strings{"7", "1"}));
}

/// The power of the cell's width that the worst error falls with.
double order_of(Method method, std::size_t dimensions) {
    const auto wave = [](const Doubles& p) {
        return std::sin(std::accumulate(p.begin(), p.end(), 0.1));
    };
    const auto worst_error = [&](std::size_t cells) {
        const std::vector<Doubles> axes(
            dimensions, evenly(0, 1.2 / static_cast<double>(dimensions), cells + 1));
        const auto points = points_near(axes, 3000, 0);
        const Result result =
            on_host(Pack({tabulate(axes, {wave}).method(method).precision(Precision::f64).build()}))
                .lookup(points);
        double worst = 0;
        for (std::size_t i = 0; i < result.size(); ++i) {
            Doubles point(dimensions);
            std::ranges::transform(points, point.begin(),
                                   [&](const Column& axis) { return axis.number(i); });
            worst = std::max(worst, std::abs(result["c0"].number(i) - wave(point)));
        }
        return worst;
    };
    return std::log2(worst_error(8) / worst_error(32)) / 2;
}

TEST(GridMethods, ConvergeAtTheirOrder) {
    EXPECT_NEAR(order_of(Method::nearest, 1), 1, 0.2);
    EXPECT_NEAR(order_of(Method::linear, 2), 2, 0.2);
    EXPECT_NEAR(order_of(Method::tetrahedral, 3), 2, 0.2);
    EXPECT_NEAR(order_of(Method::pchip, 1), 3, 0.4);
    EXPECT_NEAR(order_of(Method::cubic, 1), 4, 0.3);
    EXPECT_NEAR(order_of(Method::cubic, 2), 4, 0.45);
    EXPECT_NEAR(order_of(Method::previous, 1), 1, 0.2);
    EXPECT_NEAR(order_of(Method::quintic, 1), 6, 0.6);
}

} // namespace
} // namespace texeldb::test
