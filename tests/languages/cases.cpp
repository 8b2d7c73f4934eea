#include "languages/cases.hpp"

#include <cmath>
#include <limits>

namespace texeldb::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

Trial rows() {
    std::mt19937_64 random(1);
    TableBuilder all("all");
    std::size_t count = 0;
    for (const char* type :
         {"bool",       "int8",      "int16",      "int32",    "int64",      "uint8",
          "uint16",     "uint32",    "uint64",     "float16",  "float32",    "float64",
          "date",       "timestamp", "float32[4]", "uint8[3]", "int8[2]",    "int16[3]",
          "int64[2]",   "uint64[3]", "int32[8]",   "int8[16]", "float16[5]", "float64[3]",
          "float32[6]", "int8[19]"}) {
        const Column column =
            awkward_column("c" + std::to_string(count), parse_type(type), 40, random);
        all.add(count++ % 2 == 0 ? column : column.with_nulls(random_mask(40, random)));
    }
    Trial trial(Pack({all.build(), TableBuilder("bits").add({"v", counting(-3, 12)}).build(),
                      TableBuilder("pairs").add({"v", Floats{1, 2, 3, 4, 5, 6}, 2}).build(),
                      TableBuilder("words").add({"v", Strings{"b", "a", "b"}}).build()}));
    for (const Table& table : trial.pack().tables()) {
        trial.read(table.name());
    }
    return trial;
}

/// Each of the numbers, and its two neighbours.
Longs around(const Longs& numbers) {
    Longs all;
    for (const std::int64_t number : numbers) {
        all.insert(all.end(), {number - 1, number, number + 1});
    }
    return all;
}

Trial keys() {
    std::mt19937_64 random(2);
    Longs sparse(500);
    std::ranges::generate(sparse, [&] { return static_cast<std::int64_t>(random()); });
    const auto keyed = [](const char* name, const Column& key) {
        return TableBuilder(name).add(key).add({"v", counting(7, key.size())}).key({"k"}).build();
    };
    const std::vector<std::uint64_t> huge{0, 1ULL << 63, ~0ULL};
    Trial trial(Pack({keyed("hashed", {"k", sparse}), keyed("dense", {"k", counting(-5, 30)}),
                      keyed("gaps", {"k", Longs{3, 4, 6, 7, 9}}), keyed("huge", {"k", huge}),
                      keyed("named", {"k", Strings{"NOK", "EUR", "é"}}),
                      TableBuilder("both")
                          .add({"a", Strings{"EUR", "EUR", "x"}})
                          .add({"b", Longs{1, -70000, 1}})
                          .add({"v", Doubles{0.1, 0.2, 0.3}})
                          .key({"a", "b"})
                          .build()}));
    trial.find("hashed", {{"k", around({sparse.begin(), sparse.begin() + 32})}});
    trial.find("dense", {{"k", around({-5, 0, 24, 1LL << 32})}});
    trial.find("gaps", {{"k", counting(0, 12)}});
    trial.find("huge", {{"k", std::vector<std::uint64_t>{0, 1, 1ULL << 63, ~0ULL, ~1ULL}}});
    trial.find("named", {{"k", Strings{"é", "x", "NOK", "unheard of", "EUR"}}});
    trial.find("both", {{"a", Strings{"EUR", "x", "NOK"}}, {"b", Longs{1, -70000, 1, 2}}});
    trial.read("hashed");
    return trial;
}

Table rates() {
    return TableBuilder("rates")
        .add({"k", Strings{"a", "b", "b", "b"}})
        .add({"t", Doubles{0, -1, 0.1, 7}})
        .key({"k"})
        .asof("t")
        .tolerance(2)
        .build();
}

Trial ranges() {
    Longs starts; // Ever further apart, so that the guide has several levels.
    Longs ends;
    for (std::int64_t i = 0; i < 400; ++i) {
        starts.push_back(i * i * i * i * 5 - 100);
        ends.push_back(starts.back() + i % 4);
    }
    const auto ranged = [](const char* name, const Column& low, const Column& high) {
        return TableBuilder(name).add(low).add(high).range("lo", "hi");
    };
    Trial trial(Pack(
        {ranged("wide", {"lo", starts}, {"hi", ends}).build(),
         ranged("bands", {"lo", Floats{-1, 0, 2.5}}, {"hi", Floats{0, 1, 9}}).half_open().build(),
         ranged("nested", Column("lo", Doubles{0, 1, 1.5}).with_nulls(Mask{1, 0, 0}),
                {"hi", Doubles{5, 2, 1.75}})
             .overlap(Overlap::narrowest)
             .build(),
         TableBuilder("daily").add({"t", Longs{0, 10, 20, 40, 50}}).asof("t").build(), rates()}));
    Longs some{ends.back()};
    for (std::size_t i = 0; i < 31; ++i) {
        some.push_back(starts[i < 10 ? i : 13 * i]);
    }
    trial.find("wide", {{"x", around(some)}});
    trial.find("bands", {{"x", Floats{-2, -1, -0.0F, 1e-42F, 1, 2.5, 8.999F, 9, NAN, INFINITY}}});
    trial.find("nested", {{"x", Doubles{-infinity, 0, 1, 1.5, 1.75, std::nextafter(1.75, 2), 2, 5,
                                        6, no_value}}});
    trial.find("daily", {{"t", around({0, 10, 30, 40, 50, 1LL << 40})}});
    trial.find("rates",
               {{"k", Strings{"a", "b", "c"}}, {"t", Doubles{-1, 0, 0.1, 2, 2.2, 7, 9, 9.5}}});
    trial.read("wide");
    return trial;
}

Trial directions() {
    Trial trial(
        Pack({TableBuilder("daily").add({"t", Longs{0, 10, 20, 60, 70}}).asof("t").build(),
              TableBuilder("single").add({"t", Floats{-1, 0.1F, 7}}).asof("t").build(), rates()}));
    trial.seek("daily", {{"t", around({0, 5, 10, 40, 70, 1LL << 40})}}, false);
    trial.seek("single", {{"t", Floats{-2, -1, 0, 3.5, 3.6F, 9, NAN}}}, true);
    trial.seek("rates",
               {{"k", Strings{"a", "b", "c"}}, {"t", Doubles{-3.1, -2, 0.1, 2, 2.2, 5, 9, 9.5}}},
               true);
    return trial;
}

Trial identifiers() {
    const auto as = [](Type type, const Strings& texts) {
        return convert({"k", texts}, type).column;
    };
    const Column ids = as(Type::uuid, {"123e4567-e89b-12d3-a456-426614174000", std::string(32, 'f'),
                                       std::string(32, '0')});
    const Doubles traits{0.5, -3, 2, 7.25, 1, 0, 4, -1.5, 6, 3};
    Trial trial(Pack({TableBuilder("routes")
                          .add({"net", Strings{"10.0.0.0/8", "10.1.2.3", "2001:db8::/32",
                                               "2001:db8::100/120", "::1"}})
                          .cidr("net")
                          .build(),
                      TableBuilder("users")
                          .add({"k", ColumnView(ids).slice(0, 2)})
                          .add({"score", Doubles{0.1, -7}})
                          .add({"pair", ColumnView({Type::float64, 2}, traits.data(), 2)})
                          .add({"traits", ColumnView({Type::float64, 5}, traits.data(), 2)})
                          .key({"k"})
                          .precision(Precision::i16)
                          .build()}));
    trial.find("routes", {as(Type::ip, {"9.255.255.255", "10.0.0.0", "10.1.2.3", "10.1.2.4",
                                        "::", "::1", "::2", "2001:db8::ff", "2001:db8::100",
                                        "2001:db8::1ff", "2001:db8::200", "2001:db9::"})});
    trial.find("users", {ids});
    return trial;
}

/// Makes grids of one precision, and queries for them.
class Grids {
public:
    explicit Grids(Precision precision) : precision_(precision) {}

    /// Each channel is positive, and rises along every axis.
    TableBuilder& add(const std::string& name, const std::vector<Axis>& axes,
                      std::size_t channels = 1, bool with_hole = false) {
        TableBuilder builder(name);
        Doubles levels{1};
        for (const Axis& axis : axes) {
            builder.axis(axis);
            Doubles next;
            for (const double level : levels) {
                for (std::size_t i = 0; i < axis.nodes.size(); ++i) {
                    next.push_back(level * (1 + 0.25 * static_cast<double>(i)) +
                                   static_cast<double>(i * i) / 16);
                }
            }
            levels = next;
        }
        levels[levels.size() / 2] = with_hole ? no_value : levels[levels.size() / 2];
        for (std::size_t channel = 0; channel < channels; ++channel) {
            builder.add({"v" + std::to_string(channel), levels});
            std::ranges::for_each(levels, [](double& level) { level = 3 * level + 1; });
        }
        return builders_.emplace_back(builder.precision(precision_));
    }

    TableBuilder& add(const TableBuilder& builder) {
        return builders_.emplace_back(builder).precision(precision_);
    }

    /// Asks every grid at its nodes, between them, beyond them and at what is no number.
    [[nodiscard]] Trial trial(decltype(&Trial::interpolate) ask = &Trial::interpolate) {
        std::vector<Table> tables;
        std::ranges::transform(builders_, std::back_inserter(tables), &TableBuilder::build);
        Trial trial{Pack(tables)};
        for (const Table& table : tables) {
            const TableDefinition& rules = table.definition();
            std::vector<Column> queries;
            if (!rules.key.empty()) {
                queries.emplace_back("k", Longs{7, -900, 7, -900, 8});
            }
            for (const Axis& axis : rules.axes) {
                queries.push_back(points(axis.input ? axis.input->from : axis.nodes));
            }
            (trial.*ask)(table.name(), queries);
            for (const Inverse& inverse : rules.inverses) {
                const Column& channel = table.column(inverse.channel);
                queries.back() = points({channel.number(0), channel.number(channel.size() - 1)});
                trial.invert(table.name(), inverse, queries);
            }
        }
        return trial;
    }

private:
    Column points(const Doubles& nodes) {
        const auto [least, greatest] = std::ranges::minmax(nodes);
        Doubles xs{no_value, infinity, -infinity, least, greatest};
        while (xs.size() < Trial::items) {
            const double fraction = static_cast<double>(random_() % 1400) / 1000 - 0.2003;
            xs.push_back(random_() % 4 == 0 ? nodes[random_() % nodes.size()]
                                            : least + fraction * (greatest - least));
        }
        std::ranges::shuffle(xs, random_);
        return precision_ == Precision::f64 ? Column("x", xs)
                                            : Column("x", Floats(xs.begin(), xs.end()));
    }

    Precision precision_;
    std::vector<TableBuilder> builders_;
    std::mt19937_64 random_{3};
};

const Axis even{.name = "x", .nodes = {-1, -0.5, 0, 0.5, 1}};
const Axis tenths{.name = "y", .nodes = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7}};
const Axis uneven{.name = "z", .nodes = {0, 0.25, 2, 3, 7}};

TableBuilder family(const char* name = "family", int channels = 1) {
    TableBuilder curves(name);
    curves.add({"k", Longs{7, 7, 7, -900, -900}}).add({"x", Doubles{0, 1, 4, 1, 3}});
    for (int c = 0; c < channels; ++c) {
        curves.add({"v" + std::to_string(c), Doubles{1. + c, 2. - c, 3, 4. * c, 8}});
    }
    return curves.key({"k"}).axes({"x"});
}

Trial methods(Precision precision) {
    Grids grids(precision);
    grids.add("trilinear", {even, tenths, uneven}, 2);
    grids.add("holed", {even, tenths}, 1, true);
    grids.add("nearest", {even, uneven}).method(Method::nearest);
    grids.add("tetra", {even, tenths, uneven}, 1, true)
        .method(Method::tetrahedral)
        .edge("", Edge::clamp);
    grids.add("cubic", {uneven}).method(Method::cubic);
    grids.add("pchip", {even}).method(Method::pchip);
    grids.add("bicubic", {even, uneven}).method(Method::cubic);
    return grids.trial();
}

Trial mixed_methods(Precision precision) {
    Grids grids(precision);
    grids.add("steps", {even, uneven}).method("x", Method::previous).edge("", Edge::extrapolate);
    grids.add("pchip", {even, uneven}, 1, true).method(Method::pchip);
    grids.add("mixed", {tenths, uneven}).method(Method::quintic).method("z", Method::makima);
    return grids.trial();
}

Trial narrow_grids() {
    Grids grids(Precision::f32);
    grids.add("halves", {even, tenths, uneven}, 1, true).precision(Precision::f16);
    grids.add("scaled", {even, uneven}, 3, true).precision(Precision::i16);
    grids.add("bytes", {uneven}).precision(Precision::u8);
    grids.add("spline", {even, uneven}).method(Method::cubic).precision(Precision::f16);
    grids.add("pchip", {even, uneven}).method(Method::pchip).precision(Precision::u8);
    grids.add(family("family", 2)).precision(Precision::i16);
    return grids.trial();
}

Trial axes(Precision precision) {
    Grids grids(precision);
    grids.add("clamped", {uneven}).edge("", Edge::clamp);
    grids.add("extended", {even}).edge("", Edge::extrapolate);
    grids.add("wrapped", {uneven}).edge("", Edge::wrap, 7.5);
    grids.add("falling", {{.name = "x", .nodes = {9, 4, 3}}});
    grids.add("stepped", {{.name = "x", .nodes = {0, 1, 1, 3}}});
    grids.add("logs", {{.name = "x", .nodes = {1, 4, 16, 64}, .log = true}}).log("v0");
    grids.add("shaped",
              {{.name = "x", .nodes = {0, 0.375, 1}, .input = InputCurve{{0, 1, 4}, {0, 0.5, 1}}}});
    grids.add(family()).inverse({"x", "v0"});
    return grids.trial();
}

Trial inverses(Precision precision) {
    Grids grids(precision);
    grids.add("plane", {even, uneven}).inverse({"z", "v0"});
    grids.add("smooth", {uneven}).method(Method::pchip).edge("", Edge::clamp).inverse({"z", "v0"});
    grids.add("logs", {{.name = "x", .nodes = {1, 4, 50}, .log = true}})
        .log("v0")
        .edge("", Edge::extrapolate)
        .inverse({"x", "v0"});
    return grids.trial();
}

Trial positions() {
    Grids grids(Precision::f32);
    grids.add("plane", {even, uneven});
    return grids.trial(&Trial::interpolate_at);
}

Trial family_positions() {
    Grids grids(Precision::f32);
    grids.add(family());
    grids.add(family("wide", 5));
    return grids.trial(&Trial::interpolate_at);
}

} // namespace

const std::vector<Case>& cases() {
    static const std::vector<Case> all{
        {"rows", rows},
        {"keys", keys},
        {"ranges", ranges},
        {"directions", directions},
        {"identifiers", identifiers},
        {"narrow_grids", narrow_grids},
        {"mixed_methods", [] { return mixed_methods(Precision::f32); }},
        {"mixed_methods_f64", [] { return mixed_methods(Precision::f64); }},
        {"positions", positions},
        {"family_positions", family_positions},
        {"methods", [] { return methods(Precision::f32); }},
        {"methods_f64", [] { return methods(Precision::f64); }},
        {"axes", [] { return axes(Precision::f32); }},
        {"axes_f64", [] { return axes(Precision::f64); }},
        {"inverses", [] { return inverses(Precision::f32); }},
        {"inverses_f64", [] { return inverses(Precision::f64); }}};
    return all;
}

} // namespace texeldb::test
