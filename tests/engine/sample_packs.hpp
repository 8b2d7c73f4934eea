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

} // namespace texeldb::test
