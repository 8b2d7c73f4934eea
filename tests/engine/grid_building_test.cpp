// What the builder makes of a grid's rows, and the type that it chooses for their values.

#include "engine/samples.hpp"

namespace texeldb::test {
namespace {

TableBuilder curve(const Column& x, const Column& values) {
    return TableBuilder("t").add(x.with_name("x")).add(values.with_name("v")).axes({"x"});
}

TableBuilder rows(const Doubles& x, const Doubles& values) { return curve({"", x}, {"", values}); }

Type type_of_values(const TableBuilder& builder) {
    return builder.build().column("v").type().element;
}

Doubles nodes_of(const TableBuilder& builder) { return builder.build().definition().axes[0].nodes; }

TEST(GridPrecision, IsTheNarrowestThatRoundsNothing) {
    const Column x{"", Longs{0, 1}};
    EXPECT_EQ(type_of_values(curve(x, {"", Floats{0.1F, 2}})), Type::float32);
    EXPECT_EQ(type_of_values(curve(x, {"", Doubles{1, 2}})), Type::float64);
    EXPECT_EQ(type_of_values(curve(x, {"", Longs{-16777216, 2}})), Type::float32);
    EXPECT_EQ(texts(curve(x, {"", Longs{16777217, 2}}).build().column("v")),
              (Strings{"16777217", "2"}));
    EXPECT_EQ(type_of_values(curve(x, {"", Doubles{0.1, 2}}).precision(Precision::f32)),
              Type::float32);
    EXPECT_THAT(refusal(curve(x, {"", Longs{1, (1LL << 53) + 1}})),
                mentions("9007199254740993", "x = 1", "--precision f64"));
}

TEST(GridPrecision, TextIsFloat32OnlyIfEveryValueReadsBack) {
    const auto type_for = [](double value) {
        return type_of_values(rows({0, 1}, {0.1, value}).from_text());
    };
    for (const double value : {1234.567, 1e-30, 16777216.0, -0.0, HUGE_VAL, std::nan("")}) {
        EXPECT_EQ(type_for(value), Type::float32) << value;
    }
    for (const double value : {6378137.123, 2e-50, 3e-44, 1e39, 16777217.0, 0.100000001}) {
        EXPECT_EQ(type_for(value), Type::float64) << value;
    }
}

TEST(GridPrecision, NodesThatFloat32CannotServeKeepTheValuesAsWritten) {
    const Table close = rows({0, 1, 1 + 1e-12}, {0.1, 0.2, 0.3}).from_text().build();
    EXPECT_EQ(close.column("v").number(0), 0.1);
    EXPECT_EQ(type_of_values(rows({0, 1.23456789}, {1, 2}).from_text().inverse({"x", "v"})),
              Type::float64);
    EXPECT_EQ(type_of_values(rows({1e-60, 1}, {1, 2}).from_text().log("x")), Type::float64);
}

TEST(GridRows, AnIntegerNodeIsNeverRounded) {
    EXPECT_THAT(refusal(curve({"", Longs{0, (1LL << 60) + 1}}, {"", Longs{1, 2}})),
                mentions("row 1", "1152921504606846977", "--type x=float64"));
}

TEST(GridRows, IdenticalRowsAreOneNode) {
    EXPECT_EQ(nodes_of(rows({1, 2, 1, 2, 2}, {5, 6, 5, 6, 6})), (Doubles{1, 2}));
    EXPECT_EQ(nodes_of(rows({1, 2, 2, 3, 1, 2, 2, 3}, {5, 6, 7, 8, 5, 6, 7, 8})),
              (Doubles{1, 2, 2, 3}));
    EXPECT_EQ(nodes_of(rows({3, 2, 2, 1, 3}, {30, 20, 5, 0, 30})), (Doubles{3, 2, 2, 1}));
    const Table square = TableBuilder("t")
                             .add({"x", Longs{0, 0, 1, 1, 0}})
                             .add({"y", Longs{0, 1, 0, 1, 1}})
                             .add({"v", Longs{1, 2, 3, 4, 2}})
                             .axes({"x", "y"})
                             .build();
    EXPECT_EQ(texts(square.column("v")), (Strings{"1", "2", "3", "4"}));
}

TEST(GridRows, NodesThatDifferByRoundingAreOne) {
    const Table table =
        TableBuilder("t")
            .add({"x", Doubles{-1, 0, 0.3, 1, -1, 0.1 + 0.2 - 0.3, 0.1 + 0.2, 1 + 2e-16}})
            .add({"y", Longs{0, 0, 0, 0, 1, 1, 1, 1}})
            .add({"v", counting(0, 8)})
            .axes({"x", "y"})
            .build();
    EXPECT_EQ(table.definition().axes[0].nodes, (Doubles{-1, 0, 0.3, 1 + 2e-16}));
    for (const Doubles& apart : {Doubles{0, 1e-30, 1}, Doubles{1e15, 1e15 + 1, 1e15 + 2},
                                 Doubles{1.7e9, 1.7e9 + 1e-6, 1.7e9 + 2e-6}}) {
        EXPECT_EQ(nodes_of(rows(apart, {1, 2, 3})), apart);
    }
}

TEST(GridRows, AForgottenAxisIsNoStaircase) {
    EXPECT_THAT(refusal(rows({1, 2, 3, 1}, {5, 6, 7, 8})),
                mentions("row 0 and row 3", "x = 1", "--axes"));
    EXPECT_THAT(refusal(rows({1, 1, 2, 2}, {5, 6, 7, 8})),
                mentions("row 0 and row 1", "every other"));
    EXPECT_THAT(refusal(rows({0, 0, 1, 1, 2, 2}, {0, 0, 1, 2, 2, 4})),
                mentions("x = 1", "every other"));
    EXPECT_THAT(refusal(rows({0, 1, 1, 1}, {5, 6, 7, 8})), mentions("row 1 and row 2", "row 3"));
    EXPECT_EQ(nodes_of(rows({3, 1, 1, 0}, {5, 6, 7, 8})), (Doubles{3, 1, 1, 0}));
    // The curves of a family may take turns.
    EXPECT_EQ(
        nodes_of(
            rows({0, 0, 1, 1, 1}, {1, 2, 3, 4, 5}).add({"k", Longs{7, 8, 7, 8, 7}}).key({"k"})),
        (Doubles{0, 1, 1, 0, 1}));
}

TEST(GridRows, OnlyALongitudeWrapsWithoutAPeriod) {
    const auto wrapped = [](const Axis& axis) {
        return TableBuilder("t").axis(axis).add({"v", Longs{1, 2, 1}}).edge("", Edge::wrap);
    };
    const auto period = [&](const Axis& axis) {
        return wrapped(axis).build().definition().axes[0].period;
    };
    EXPECT_EQ(period({.name = "LON", .nodes = {0, 120, 240}}), 360);
    EXPECT_EQ(period({.name = "x", .nodes = {0, 1, 2}, .unit = "degrees_east"}), 360);
    EXPECT_NEAR(period({.name = "lon", .nodes = {0, 2, 4}, .unit = "rad"}), 6.283185, 1e-6);
    for (const Axis& axis :
         {Axis{.name = "hour", .nodes = {0, 8, 16}}, Axis{.name = "lon", .nodes = {0, 2, 4}},
          Axis{.name = "long", .nodes = {0, 20, 40}, .unit = "m"}}) {
        EXPECT_THAT(refusal(wrapped(axis)), mentions(axis.name + "=wrap:PERIOD"));
    }
}

} // namespace
} // namespace texeldb::test
