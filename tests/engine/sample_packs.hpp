#pragma once

#include "engine/samples.hpp"

namespace texeldb::test {

inline Table small(const std::string& name) {
    return TableBuilder(name).add({"code", Strings{name, "shared"}}).key({"code"}).build();
}

inline Pack one_of_each_kind() {
    const Axis shaped{.name = "y",
                      .nodes = {0, 1},
                      .unit = "m",
                      .time = TimeScale{{5}, 1e3},
                      .input = InputCurve{{0, 1, 4}, {0, 0.5, 1}}};
    return Pack({every_type("rows", 20).build(),
                 TableBuilder("keys").add({"id", Longs{7, -900000, 1LL << 40}}).key({"id"}).build(),
                 TableBuilder("ranges")
                     .add({"lo", Doubles{0, 1}})
                     .add({"hi", Doubles{5, 2}})
                     .range("lo", "hi")
                     .half_open()
                     .overlap(Overlap::narrowest)
                     .build(),
                 TableBuilder("series").add({"t", Longs{1, 5}}).asof("t").tolerance(2).build(),
                 TableBuilder("a/grid.")
                     .axis({.name = "x", .nodes = {1, 2}})
                     .axis(shaped)
                     .add(Column("%v/", Doubles{1, 2, 3, 4}).with_unit("K"))
                     .precision(Precision::f32)
                     .log("%v/")
                     .inverse({"x", "%v/"})
                     .build()});
}

/// The types, methods and precisions that came with version 2 of the format.
inline std::vector<Table> tables_of_version_2() {
    const auto sheet = [](const char* name) {
        return TableBuilder(name)
            .axis({.name = "x", .nodes = {0, 1}})
            .axis({.name = "y", .nodes = {1, 2, 4}, .precision = Precision::f32})
            .add({"v", Doubles{0.5, -1, 2.25, 300, 7, 0.1}});
    };
    const Column ids("id", Strings{"123e4567-e89b-12d3-a456-426614174000", std::string(32, 'f')});
    return {TableBuilder("routes")
                .add({"net", Strings{"10.0.0.0/8", "2001:db8::/126"}})
                .cidr("net")
                .build(),
            TableBuilder("users")
                .add(convert(ids, Type::uuid).column)
                .add({"seen", std::vector<TimestampNs>{{1}, {-1}}})
                .add(Column("score", Doubles{0.25, 0}).with_nulls(Mask{0, 1}))
                .key({"id"})
                .precision(Precision::u8)
                .build(),
            TableBuilder("embeddings")
                .add({"v", Floats{0.5, -1, 2.25, 30, 7, 0.1F}, 3})
                .precision(Precision::i16)
                .build(),
            TableBuilder("family")
                .add({"k", Longs{3, 3, 3, 9, 9}})
                .add({"x", Doubles{0, 1, 4, 1, 3}})
                .add({"v", Doubles{1, 2, 8, 4, 0.1}})
                .key({"k"})
                .axes({"x"})
                .method(Method::makima)
                .build(),
            sheet("mixed").method(Method::quintic).method("x", Method::previous).build(),
            sheet("halves").precision(Precision::f16).build(),
            sheet("scaled").precision(Precision::i16).build()};
}

inline constexpr std::int64_t numbered_rows = 500;

/// What tests/packs/version-2.texel holds. Row `n` of each further table has that number.
inline Pack with_numbered_tables() {
    const Longs numbers = counting(0, numbered_rows);
    const auto column = [&](const char* name, const auto& value_of) {
        std::vector<decltype(value_of(0))> values(numbers.size());
        std::ranges::transform(numbers, values.begin(), value_of);
        return Column(name, values);
    };
    const auto table = [&](const char* name) { return TableBuilder(name).add({"n", numbers}); };
    return one_of_each_kind()
        .with(tables_of_version_2())
        .with(
            {table("ids")
                 .add(column("id", [](std::int64_t n) { return n * n * n - 9; }))
                 .key({"id"})
                 .build(),
             table("words")
                 .add(column("word", [](std::int64_t n) { return "\xC3\x85" + std::to_string(n); }))
                 .key({"word"})
                 .build(),
             table("bands")
                 .add(column("low", [](std::int64_t n) { return static_cast<double>(n * n); }))
                 .add(column("high",
                             [](std::int64_t n) { return static_cast<double>(n * n) + 0.5; }))
                 .range("low", "high")
                 .build()});
}

} // namespace texeldb::test
