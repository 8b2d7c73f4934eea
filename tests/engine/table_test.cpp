#include "engine/samples.hpp"

#include <cmath>
#include <limits>

namespace texeldb::test {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TableBuilder ranges(const Longs& low, const Longs& high) {
    return TableBuilder("t").add({"lo", low}).add({"hi", high}).range("lo", "hi");
}

TableBuilder curve(const Doubles& x) {
    return TableBuilder("t").axis({.name = "x", .nodes = x}).add({"v", Floats(x.size(), 1)});
}

TableBuilder nodes(const Doubles& x, const Doubles& y) {
    return TableBuilder("t")
        .add({"x", x})
        .add({"y", y})
        .add({"v", counting(0, x.size())})
        .axes({"x", "y"});
}

TEST(Types, NamesReadBack) {
    for (const char* name : {"bool", "uint16", "float16", "timestamp", "string", "int8[37]"}) {
        EXPECT_EQ(to_string(parse_type(name)), name);
    }
    EXPECT_EQ(parse_type("f32[4]"), ColumnType(Type::float32, 4));
    EXPECT_THAT(error_of([] { return parse_type("flaot32"); }), mentions("'float32'"));
    EXPECT_THAT(error_of([] { return parse_type("string[2]"); }), mentions("not a type"));
}

TEST(Types, EveryHalfSurvivesADouble) {
    for (std::uint32_t bits = 0; bits <= 0xFFFF; ++bits) {
        const Half half{static_cast<std::uint16_t>(bits)};
        ASSERT_TRUE(std::isnan(to_float(half)) || to_half(to_float(half)) == half) << bits;
    }
    EXPECT_EQ(to_half(2049).bits, to_half(2048).bits); // Ties go to even.
    EXPECT_EQ(to_half(65520).bits, 0x7C00);
}

TEST(Column, PrintsTheShortestTextThatReadsBack) {
    EXPECT_EQ(texts({"", Floats{0.1F, -0.0F, 1e30F}}), (Strings{"0.1", "-0", "1e+30"}));
    EXPECT_EQ(texts({"", std::vector{to_half(0.1), to_half(1000)}}), (Strings{"0.1", "1000"}));
    EXPECT_EQ(texts({"", std::vector<Date>{{-1}, {11016}}}), (Strings{"1969-12-31", "2000-02-29"}));
    EXPECT_EQ(texts({"", std::vector<Timestamp>{{-500000}, {61000000}}}),
              (Strings{"1969-12-31T23:59:59.5Z", "1970-01-01T00:01:01Z"}));
    EXPECT_EQ(texts({"", Longs{1, 2, 3, 4}, 2}), (Strings{"1 2", "3 4"}));
}

TEST(Column, RefusesWhatDoesNotAddUp) {
    EXPECT_THAT(error_of([] { return Column("v", Floats(7), 4); }), mentions("'v'", "whole rows"));
    EXPECT_THAT(error_of([] { return Column("v", Floats(3)).with_nulls(Mask(2)); }),
                mentions("2 entries for 3 rows"));
    EXPECT_THAT(error_of([] { return Column("v", Floats(3)).values<double>(); }),
                mentions("float32, not float64"));
}

TEST(Convert, ReportsRoundingAndRefusesLoss) {
    EXPECT_EQ(convert({"v", Doubles{0.5, 16777217}}, Type::float32).worst_error, 1);
    EXPECT_EQ(convert({"v", Longs{(1LL << 60) + 3}}, Type::float64).worst_error, 3);
    EXPECT_EQ(texts(convert({"v", Doubles{-3}}, Type::int8).column), Strings{"-3"});
    const auto converting = [](const Column& column, Type type) {
        return error_of([&] { return convert(column, type); });
    };
    EXPECT_THAT(converting({"v", Longs{1, 256}}, Type::uint8), mentions("row 1", "256", "uint8"));
    EXPECT_THAT(converting({"v", Longs{-1}}, Type::uint64), mentions("-1"));
    EXPECT_THAT(converting({"v", Doubles{0.5}}, Type::int32), mentions("0.5"));
    EXPECT_THAT(converting({"v", Doubles{1e300}}, Type::float32), mentions("1e+300"));
}

TEST(Builder, RefusesBadColumns) {
    EXPECT_THAT(refusal(TableBuilder("t")), mentions("table 't'", "0 columns"));
    EXPECT_THAT(refusal(TableBuilder("t").add({"a", Longs(2)}).add({"a", Longs(2)})),
                mentions("'a' is given twice"));
    EXPECT_THAT(refusal(TableBuilder("t").add({"a", Longs(2)}).add({"b", Longs(3)})),
                mentions("'b' has 3 rows"));
    EXPECT_THAT(refusal(TableBuilder("t").add({"\xFF", Longs(2)})), mentions("UTF-8"));
    EXPECT_THAT(refusal(TableBuilder("t").add({"iata", Longs(1)}).key({"IATA"})),
                mentions("did you mean 'iata'"));
    EXPECT_THAT(refusal(TableBuilder("t").add({"a", Longs(1)}).half_open()),
                mentions("needs a range"));
}

TEST(Builder, RefusesBadKeysNamingTheRows) {
    const auto keyed = [](const Column& key) { return TableBuilder("t").add(key).key({"k"}); };
    EXPECT_THAT(refusal(keyed({"k", Strings{"a", "b", "a"}})),
                mentions("row 0 and row 2", "k = 'a'", "--duplicates"));
    EXPECT_THAT(refusal(keyed({"k", Longs{1LL << 50, 3, 9, 3}}).name_rows([](std::size_t row) {
                    return "line " + std::to_string(row + 2);
                })),
                mentions("line 3 and line 5", "k = 3"));
    EXPECT_THAT(refusal(keyed(Column("k", Longs{1, 2}).with_nulls(Mask{0, 1}))),
                mentions("row 1", "null"));
    EXPECT_THAT(refusal(keyed({"k", Doubles{1, 1.5}})),
                mentions("row 1", "float64", "--type k=string"));
    EXPECT_THAT(refusal(keyed({"k", Doubles{1, nan}})), mentions("row 1", "null"));
    EXPECT_THAT(refusal(keyed({"k", Doubles{1, -0x1p53}})), mentions("row 1", "2^53"));
    EXPECT_THAT(refusal(keyed({"k", Floats{0x1p24F}})), mentions("row 0", "2^24"));
}

TEST(Builder, RefusesBadRangesNamingTheRows) {
    EXPECT_THAT(refusal(ranges({0, 20, 5}, {9, 30, 12})),
                mentions("row 0 (0 to 9) and row 2 (5 to 12) overlap", "--overlap"));
    EXPECT_THAT(refusal(ranges({0, 10}, {10, 20})), mentions("--half-open"));
    EXPECT_NO_THROW((void)ranges({0, 10}, {10, 20}).half_open().build());
    EXPECT_THAT(refusal(ranges({0, 9}, {1, 3})), mentions("row 1", "9 to 3", "reversed"));
    EXPECT_THAT(refusal(TableBuilder("t").add({"t", Doubles{1, nan}}).asof("t")),
                mentions("row 1", "NaN"));
    EXPECT_THAT(refusal(TableBuilder("t").add({"t", Longs{4, 1, 4}}).asof("t")),
                mentions("row 0 and row 2", "t = 4"));
    EXPECT_THAT(refusal(TableBuilder("t").add({"t", Longs{1}}).asof("t").tolerance(0.5)),
                mentions("whole"));
}

TEST(Builder, RefusesBadAxesNamingThePlace) {
    EXPECT_THAT(refusal(curve({0, 2, 1, 3})), mentions("axis 'x'", "node 2", "out of order"));
    EXPECT_THAT(refusal(curve({0, nan})), mentions("axis 'x'", "node 1", "nan"));
    EXPECT_THAT(refusal(curve({0, 1, 1, 1})), mentions("nodes 1 to 3"));
    EXPECT_THAT(refusal(curve({0, 1}).log("x")), mentions("axis 'x'", "node 0", "above zero"));
    EXPECT_THAT(refusal(curve({0, 1, 1 + 1e-12}).precision(Precision::f32)),
                mentions("node 2", "--precision f64"));
    EXPECT_THAT(refusal(curve({0, 1}).axis({.name = "y", .nodes = {1, 2, 3}})),
                mentions("x (2) x y (3)", "6 nodes", "2 values"));
    EXPECT_THAT(refusal(curve({0, 0}).axis({.name = "y", .nodes = {1}})), mentions("both 0"));
    EXPECT_THAT(refusal(curve({0, 9}).edge("x", Edge::wrap, 5)), mentions("period of 5"));
    EXPECT_THAT(refusal(curve({0, 1}).method(Method::tetrahedral)), mentions("exactly 3 axes"));
}

TEST(Builder, RefusesMissingAndRepeatedNodes) {
    EXPECT_THAT(refusal(nodes({0, 1, 1}, {5, 5, 6})), mentions("x = 0, y = 6", "2 x 2"));
    EXPECT_THAT(refusal(nodes({0, 0, 1}, {5, 6, 5})), mentions("x = 1, y = 6"));
    EXPECT_THAT(refusal(nodes({0, 0, 1, 1, 0}, {5, 6, 5, 6, 6})),
                mentions("row 1 and row 4", "x = 0, y = 6"));
    EXPECT_THAT(refusal(nodes({0, nan}, {5, 6})), mentions("row 1", "axis 'x'"));
}

TEST(Builder, RefusesChannelsThatAMethodCannotUse) {
    const auto with = [](const Doubles& values) {
        return TableBuilder("t").axis({.name = "x", .nodes = {1, 2, 3}}).add({"v", values});
    };
    EXPECT_THAT(refusal(with({1, 0, 2}).log("v")), mentions("'v' is 0 at x = 2"));
    EXPECT_THAT(refusal(with({1, 3, 2}).inverse({"x", "v"})), mentions("turns back", "x = 3"));
    EXPECT_THAT(refusal(with({1, nan, 2}).axis({.name = "y", .nodes = {0}}).method(Method::cubic)),
                mentions("missing at x = 2, y = 0"));
}

TEST(Builder, RecognisesAxes) {
    EXPECT_EQ(curve({3, 2, 1}).build().spacing(0), Spacing::uniform);
    EXPECT_EQ(curve({1, 10, 100}).build().spacing(0), Spacing::logarithmic);
    EXPECT_EQ(curve({1, 2, 9}).build().spacing(0), Spacing::uneven);
    EXPECT_EQ(curve({100, 101}).build().origin(0), 0);
    EXPECT_EQ(curve({1.7e9, 1.7e9 + 1}).build().origin(0), 1.7e9);
}

Dictionary lent(std::string_view text, std::vector<std::uint64_t> ends) {
    return {SharedBytes::of(std::vector(text.begin(), text.end())),
            SharedBytes::of(std::move(ends))};
}

TEST(Dictionary, ReadsLentArraysUntilItGrows) {
    const Dictionary first = lent("onetwo and some spare bytes", {3, 3, 6});
    Dictionary second = first;
    EXPECT_EQ(second.add("two"), 2);
    EXPECT_EQ(second.add(second[0].substr(1)), 3);
    EXPECT_EQ(second.text(), "onetwone");
    EXPECT_EQ(second.find(""), 1);
    EXPECT_EQ(first.text(), "onetwo");
    EXPECT_EQ(first.find("two"), 2);
    EXPECT_EQ(first.find("ne"), Dictionary::absent);
    EXPECT_EQ(lent("", {}).add("a"), 0);

    EXPECT_THAT(error_of([] { return lent("aba", {1, 2, 3}); }), mentions("string 2", "repeated"));
    EXPECT_THAT(error_of([] { return lent("ab", {2, 1}); }), mentions("string 1", "misplaced"));
    EXPECT_THAT(error_of([] { return lent("ab", {3}); }), mentions("string 0", "misplaced"));
}

TEST(Dictionary, FindsEveryStringThatSeveralCoresIndexed) {
    Dictionary grown;
    for (int number = 0; number < 200'000; ++number) {
        grown.add(std::to_string(number));
    }
    const Dictionary indexed = lent(grown.text(), {grown.ends().begin(), grown.ends().end()});
    for (std::uint32_t code = 0; code < grown.size(); ++code) {
        ASSERT_EQ(indexed.find(std::to_string(code)), code);
    }
    EXPECT_EQ(indexed.find("-1"), Dictionary::absent);
}

TEST(Builder, ReportsNarrowing) {
    const Table table = TableBuilder("t")
                            .axis({.name = "x", .nodes = {0}})
                            .add({"v", Doubles{16777217}})
                            .precision(Precision::f32)
                            .build();
    EXPECT_THAT(table.notes(), testing::ElementsAre(mentions("'v'", "float32", "worst error 1 ")));
}

} // namespace
} // namespace texeldb::test
