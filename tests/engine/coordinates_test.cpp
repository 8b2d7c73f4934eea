// A coordinate finds its cell and its fraction at its own precision, whatever the values' type.

#include "engine/devices.hpp"

namespace texeldb::test {
namespace {

TableBuilder curve(const Axis& axis, const Floats& values) {
    return TableBuilder("t").axis(axis).add({"v", values}).precision(Precision::f32);
}

Axis x_at(const Doubles& nodes) { return {.name = "x", .nodes = nodes}; }

Strings values_of(const OpenTable& table, const Queries& queries) {
    return texts(table.lookup(queries)["v"]);
}

using Coordinates = Replayed;
REPLAY(Coordinates, (std::vector{host, storages[0]}));

TEST_P(Coordinates, Float64FindsItsOwnCellAmongFloat32Values) {
    const TableBuilder builder = curve(x_at({0, 900, 901, 902}), {0, 0, 1, 2});
    EXPECT_EQ(values_of(open(TableBuilder(builder).method(Method::nearest)),
                        Doubles{900.50001, 900.5, 902.00001}),
              (Strings{"1", "0", "null"}));
    const Result result = open(builder).lookup(Doubles{900.00001, 900 - 1e-9}, {.gradient = true});
    EXPECT_NEAR(result["v"].number(0), 1e-5, 1e-11);
    EXPECT_EQ(texts(result["dv/dx"]), (Strings{"1", "0"}));
}

/// Float32 blurs these cells by 3%, and an origin cannot help an axis that starts at 0.
TEST_P(Coordinates, TheFractionIsGoodOnEverySpacingAndMethod) {
    const Doubles uneven{0, 359.997, 359.998, 359.999, 360};
    const Doubles shifted{359.996, 359.997, 359.998, 359.999, 360};
    const Doubles asked{359.9971, 359.99825, 359.99999};
    for (const Doubles& nodes : {uneven, shifted}) {
        for (const Method method : {Method::linear, Method::pchip}) {
            const auto line = [](double x) { return static_cast<float>((x - 359.997) * 1000); };
            Floats values(nodes.size());
            std::ranges::transform(nodes, values.begin(), line);
            const Result result = open(curve(x_at(nodes), values).method(method)).lookup(asked);
            for (std::size_t i = 0; i < asked.size(); ++i) {
                EXPECT_NEAR(result["v"].number(i), line(asked[i]), 1e-6) << asked[i];
            }
        }
    }
}

TEST_P(Coordinates, EachAxisKeepsThePrecisionOfItsOwnQuery) {
    const OpenTable table = open(
        curve(x_at({0.1, 0.7}), {1, 2, 3, 4}).axis({.name = "y", .nodes = {16777216, 16777220}}));
    EXPECT_EQ(values_of(table, {Floats{0.7F, 0.1F}, Longs{16777217, 16777221}}),
              (Strings{"3.25", "null"}));
}

TEST_P(Coordinates, WhatRoundsToANodeGivenInFloat32IsOnIt) {
    const Axis axis = axis_from({"x", Floats{0.1F, 0.3F, 0.7F}});
    const Floats values{1, NAN, 3};
    const Doubles asked{0.1, 0.7, 0.100001, 0.700001};
    const Strings expected{"1", "3", "null", "null"};
    EXPECT_EQ(values_of(open(curve(axis, values)), asked), expected);
    EXPECT_EQ(values_of(open(curve(axis, values).precision(Precision::f64)), asked), expected);
    // The same nodes in float64 are those very numbers.
    EXPECT_EQ(values_of(open(curve(x_at(axis.nodes), values)), asked), Strings(4, "null"));
}

TEST_P(Coordinates, ClampingBeyondAStepAtAnEndGivesTheOuterRow) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
        const auto clamped = [&](const Doubles& nodes) {
            return open(
                curve(x_at(nodes), {5, 6, 7, 8, 9}).edge("", Edge::clamp).precision(precision));
        };
        const OpenTable rising = clamped({2, 2, 3, 4, 4});
        EXPECT_EQ(values_of(rising, Floats{1, 2, 4, 5}), (Strings{"5", "6", "9", "9"}));
        EXPECT_EQ(values_of(rising, Doubles{2 - 1e-12, 2}), (Strings{"5", "6"}));
        const OpenTable falling = clamped({4, 4, 3, 2, 2});
        EXPECT_EQ(values_of(falling, Floats{5, 4, 2, 1}), (Strings{"5", "6", "9", "9"}));
        EXPECT_EQ(values_of(falling, Doubles{4 + 1e-12, 4}), (Strings{"5", "6"}));
    }
}

TEST_P(Coordinates, AFamilysCurvesKeepTheirOwnNodes) {
    const OpenTable table = open(TableBuilder("t")
                                     .add({"k", Longs{1, 1, 1, 2, 2}})
                                     .add({"x", Doubles{0, 500.1, 500.101, 0.1, 0.3}})
                                     .add({"v", Floats{0, 0, 8, 1, 3}})
                                     .key({"k"})
                                     .axes({"x"}));
    const Result result = table.lookup({Longs{1, 2, 2}, Doubles{500.10025, 0.3, 0.3 + 1e-12}});
    EXPECT_NEAR(result["v"].number(0), 2, 1e-6);
    EXPECT_EQ(texts(result["v"])[1] + " " + texts(result["v"])[2], "3 null");
}

TEST_P(Coordinates, TimesResolveMinutesAfterDecades) {
    constexpr std::int64_t late = 1'733'011'200'000'000;
    const std::vector<Timestamp> times{{1'072'915'200'000'000}, {late}, {late + 60'000'000}};
    const OpenTable table =
        open(TableBuilder("t").add({"t", times}).add({"v", Floats{0, 0, 100}}).axes({"t"}));
    EXPECT_EQ(values_of(table, std::vector<Timestamp>{{late + 15'000'000}, {late + 60'000'001}}),
              (Strings{"25", "null"}));
    constexpr std::int64_t end = (late + 60'000'000) * 1000;
    EXPECT_EQ(values_of(table, std::vector<TimestampNs>{{end}, {end + 1}}),
              (Strings{"100", "null"}));
}

TEST_P(Coordinates, TimesResolveNanoseconds) {
    constexpr std::int64_t start = 1'733'011'200'000'000'100;
    const std::vector<TimestampNs> times{{start}, {start + 4}, {start + 8}};
    const OpenTable table =
        open(TableBuilder("t").add({"t", times}).add({"v", Floats{0, 4, 0}}).axes({"t"}));
    EXPECT_EQ(table.table().definition().axes[0].unit, "seconds since 2024-12-01T00:00:00Z");
    EXPECT_EQ(values_of(table, std::vector<TimestampNs>{{start + 1}, {start + 8}, {start + 9}}),
              (Strings{"1", "0", "null"}));
}

TEST_P(Coordinates, AnAxisMayHaveJulianDatesBefore1582) {
    constexpr std::int32_t october_15_1582 = -141'427;
    Axis axis = x_at({-128, 128});
    axis.time = TimeScale{{october_15_1582 * microseconds_per_day}, microseconds_per_day, true};
    EXPECT_EQ(values_of(open(curve(axis, {-128, 128})),
                        std::vector<Date>{{october_15_1582 - 11}, {october_15_1582}}),
              (Strings{"-1", "0"}));
}

TEST_P(Coordinates, LongitudesAcrossTheSeamAreOneRun) {
    const Floats asked{175, -175, 185, -160, 0, 150};
    const Strings expected{"2.5", "3.5", "3.5", "5", "null", "null"};
    const auto over = [&](const Doubles& nodes, const Floats& values) {
        return open(curve({.name = "lon", .nodes = nodes}, values));
    };
    EXPECT_EQ(values_of(over({160, 170, -180, -170, -160}, {1, 2, 3, 4, 5}), asked), expected);
    EXPECT_EQ(values_of(over({-160, -170, 180, 170, 160}, {5, 4, 3, 2, 1}), asked), expected);
    EXPECT_EQ(values_of(over({160, 170, 180, 190, 200}, {1, 2, 3, 4, 5}), asked), expected);
    EXPECT_EQ(values_of(over({-180, -170, -160, 160, 170, 180}, {3, 4, 5, 1, 2, 3}), asked),
              expected);
    EXPECT_EQ(values_of(over({0, 10, 350}, {2, 3, 1}), Doubles{-5, 355, 5, 180}),
              (Strings{"1.5", "1.5", "2.5", "null"}));
}

TEST_P(Coordinates, AGridAcrossTheSeamKeepsItsEndsAndClampsToTheNearer) {
    const TableBuilder builder =
        curve({.name = "lat", .nodes = {0, 1}}, {3, 4, 1, 2, 7, 8, 5, 6})
            .axis({.name = "Longitude (deg)", .nodes = {-179.9, -170.1, 160.1, 170.1}});
    EXPECT_EQ(values_of(open(builder), {Floats{0, 1}, Floats{-170.1F, 160.1F}}),
              (Strings{"4", "5"}));
    EXPECT_EQ(values_of(open(TableBuilder(builder).edge("", Edge::clamp)),
                        {Doubles{0, 0, 1}, Doubles{-100, 100, -170.1}}),
              (Strings{"4", "1", "8"}));
}

TEST(Longitudes, ARegionTakesEitherConventionButNoFillValue) {
    for (const char* name : {"nav_lon", "Longitude (decimal degrees)", "LONG"}) {
        const Table table = curve({.name = name, .nodes = {-130, -100, -70}}, {0, 3, 6}).build();
        EXPECT_EQ(values_of(on_host(Pack({table})), Doubles{240, -9820}), (Strings{"1", "null"}))
            << name;
    }
}

TEST(Longitudes, AWideCellAndTheNextCurveAreNoSeam) {
    const Table wide = curve({.name = "long", .nodes = {10, 20, 300}}, {0, 0, 28}).build();
    EXPECT_EQ(values_of(on_host(Pack({wide})), Doubles{100, 330}), (Strings{"8", "null"}));
    const Table family = curve({.name = "lon", .nodes = {0, 100, 200, 0, 100}}, {0, 10, 20, 5, 6})
                             .add({"k", Longs{1, 1, 1, 2, 2}})
                             .key({"k"})
                             .build();
    EXPECT_EQ(values_of(on_host(Pack({family})), {Longs{1, 1}, Doubles{150, 300}}),
              (Strings{"15", "null"}));
}

TEST(Longitudes, AMeridianWithTwoValuesIsAStep) {
    const Table table =
        curve({.name = "lon", .nodes = {170, 180, -180, -170}}, {1, 2, 4, 5}).build();
    EXPECT_EQ(values_of(on_host(Pack({table})), Doubles{175, -175}), (Strings{"1.5", "4.5"}));
}

TEST(Longitudes, AMeridianWithTwoValuesIsRefusedWhereItCanBeNoStep) {
    const auto spline = [](float at_minus_180) {
        return curve({.name = "lat", .nodes = {0, 1}}, {1, 2, 2, 3, 5, 6, at_minus_180, 7})
            .axis({.name = "lon", .nodes = {170, 180, -180, -170}})
            .method(Method::cubic)
            .build();
    };
    EXPECT_EQ(values_of(on_host(Pack({spline(6)})), {Doubles{1}, Doubles{-180}}), Strings{"6"});
    EXPECT_THAT(error_of([&] { return spline(9); }),
                mentions("axis 'lon'", "180 and -180", "different values", "leave one"));

    const TableBuilder thrice =
        curve({.name = "lon", .nodes = {170, 180, 180, -180, -170}}, {1, 2, 3, 4, 5});
    EXPECT_THAT(refusal(thrice), mentions("180 and -180", "only twice"));
}

TEST(Longitudes, OnlyALongitudeHasASeam) {
    const Table table = curve(x_at({-170, -160, 160, 170}), {0, 0, 8, 8}).build();
    EXPECT_EQ(values_of(on_host(Pack({table})), Doubles{0, 180}), (Strings{"4", "null"}));
}

} // namespace
} // namespace texeldb::test
