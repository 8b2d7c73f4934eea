#pragma once

// Tables of one schema whose data differ in every way that a layout could depend on.

#include "engine/samples.hpp"

#include <cmath>
#include <functional>
#include <limits>

namespace texeldb::test {

class Dice {
public:
    explicit Dice(std::uint64_t seed) : random_(seed) {}

    std::size_t below(std::size_t bound) { return random_() % bound; }
    /// From 0 to 1, and a float32.
    double fraction() { return static_cast<double>(below(1 << 24)) / (1 << 24); }
    template <class T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

    std::size_t rows() { return pick<std::size_t>({0, 1, 7, 40, 300, 300}); }

    Column sometimes_null(const Column& column) {
        return below(2) == 0 ? column : column.with_nulls(random_mask(column.size(), random_));
    }

    Column values(const std::string& name, const char* type, std::size_t rows) {
        return sometimes_null(awkward_column(name, parse_type(type), rows, random_));
    }

    /// Ascending: dense, evenly apart, with a few gaps, or scattered.
    Longs integers(std::size_t count, std::int64_t widest_gap) {
        const std::size_t style = below(4);
        auto next = pick<std::int64_t>({0, -20, 1000});
        Longs numbers(count);
        for (std::int64_t& number : numbers) {
            const std::array<std::size_t, 4> gaps{1, 7, 1 + below(10) / 9, 1 + below(widest_gap)};
            number = next += static_cast<std::int64_t>(gaps.at(style));
        }
        return numbers;
    }

    Longs shuffled(Longs numbers) {
        if (below(2) == 0) {
            std::ranges::shuffle(numbers, random_);
        }
        return numbers;
    }

    Strings words(const Longs& numbers) {
        const auto stem = pick<std::string>({"", "a", "Å"});
        Strings all;
        for (const std::int64_t number : numbers) {
            all.push_back(stem + std::to_string(number));
        }
        return all;
    }

    /// Float32s above zero that are even, nearly even, even in logarithms, uneven, or far from
    /// zero. They may descend.
    Doubles nodes(std::size_t count, bool may_need_origin) {
        const std::size_t style = below(may_need_origin ? 6 : 5);
        double uneven = 0.25;
        Doubles all(count);
        for (std::size_t i = 0; i < count; ++i) {
            const auto n = static_cast<double>(i);
            uneven += 0.05 + fraction();
            const std::array styles{0.5 + n / 4,       1 + n / 3, 1 + n + fraction() / 500,
                                    std::pow(1.04, n), uneven,    65536 + n / 2};
            all[i] = static_cast<float>(styles.at(style));
        }
        if (below(4) == 0) {
            std::ranges::reverse(all);
        }
        return all;
    }

    /// From 1 to 2.
    Floats channel(std::size_t count, bool may_have_holes) {
        const bool has_holes = may_have_holes && below(2) == 0;
        Floats all(count);
        for (float& value : all) {
            value = has_holes && below(20) == 0 ? std::numeric_limits<float>::quiet_NaN()
                                                : static_cast<float>(1 + fraction());
        }
        return all;
    }

private:
    std::mt19937_64 random_;
};

template <class To>
std::vector<To> converted(const auto& numbers) {
    return {numbers.begin(), numbers.end()};
}

inline TableBuilder with_values(Dice& dice, std::size_t rows) {
    TableBuilder builder("t");
    for (const auto& [name, type] : {std::pair{"flag", "bool"},
                                     {"small", "int8"},
                                     {"count", "uint32"},
                                     {"day", "date"},
                                     {"big", "int64"},
                                     {"ratio", "float32"},
                                     {"exact", "float64"},
                                     {"colour", "uint8[3]"},
                                     {"wide", "float32[9]"}}) {
        builder.add(dice.values(name, type, rows));
    }
    return builder.add(dice.sometimes_null({"label", dice.words(dice.integers(rows, 3))}));
}

/// Keys that each hold a run of rows.
inline Longs series_keys(Dice& dice, std::size_t rows) {
    const auto length = dice.pick<std::size_t>({3, 25, 1000});
    const Longs distinct = dice.shuffled(dice.integers(rows / length + 1, 1LL << 40));
    Longs keys(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        keys[row] = distinct[row / length];
    }
    return keys;
}

inline TableBuilder random_keys(Dice& dice) {
    const std::size_t rows = dice.rows();
    Longs keys = dice.shuffled(dice.integers(rows, 1LL << 40));
    if (rows > 1 && dice.below(2) == 0) {
        keys.back() = keys.front();
    }
    return with_values(dice, rows)
        .add({"id", keys})
        .key({"id"})
        .duplicates(dice.pick({Duplicates::first, Duplicates::last}));
}

inline TableBuilder random_word_keys(Dice& dice) {
    const std::size_t rows = dice.rows();
    return with_values(dice, rows)
        .add({"word", dice.words(series_keys(dice, rows))})
        .add({"number", converted<std::int16_t>(dice.integers(rows, 50))})
        .key({"word", "number"});
}

template <class Bound>
TableBuilder random_ranges(Dice& dice) {
    const std::size_t rows = dice.rows();
    const Longs lows = dice.shuffled(dice.integers(rows, 1000));
    const auto longest = dice.pick<std::size_t>({1, 30});
    Longs highs = lows;
    for (std::int64_t& high : highs) {
        high += static_cast<std::int64_t>(dice.below(longest));
    }
    return with_values(dice, rows)
        .add(dice.sometimes_null({"low", converted<Bound>(lows)}))
        .add(dice.sometimes_null({"high", converted<Bound>(highs)}))
        .range("low", "high")
        .half_open(dice.below(2) == 0)
        .overlap(dice.pick({Overlap::first, Overlap::narrowest}));
}

template <class Time>
TableBuilder random_history(Dice& dice) {
    const std::size_t rows = dice.rows();
    return with_values(dice, rows)
        .add({"series", series_keys(dice, rows)})
        .add({"time", converted<Time>(dice.integers(rows, sizeof(Time) == 4 ? 999 : 1LL << 36))})
        .key({"series"})
        .asof("time");
}

struct GridRecipe {
    std::vector<Edge> edges;
    std::size_t channels = 1;
    Method method = Method::linear;
    Precision precision = Precision::f32;
    bool shaped = false; ///< Its first axis has an input curve.
    bool inverse = false;
};

inline TableBuilder random_grid(Dice& dice, const GridRecipe& recipe) {
    TableBuilder builder("t");
    std::size_t count = 1;
    Doubles last;
    for (std::size_t i = 0; i < recipe.edges.size(); ++i) {
        const std::size_t length = recipe.edges.size() == 1
                                       ? dice.pick<std::size_t>({1, 2, 9, 70})
                                       : dice.pick<std::size_t>({1, 2, 5, 8, 12, 12});
        Axis axis{.name = "x" + std::to_string(i),
                  .nodes = dice.nodes(length, !recipe.inverse && !recipe.shaped),
                  .edge = recipe.edges[i]};
        const auto [least, greatest] = std::ranges::minmax(axis.nodes);
        axis.period = axis.edge == Edge::wrap ? std::ceil(greatest - least + 0.25) : 0;
        if (recipe.shaped && i == 0) {
            Doubles from = dice.nodes(3, false);
            std::ranges::sort(from);
            axis.input = InputCurve{from, {least, (3 * least + greatest) / 4, greatest}};
        }
        builder.axis(axis);
        count *= length;
    }
    for (std::size_t channel = 0; channel < recipe.channels; ++channel) {
        Floats values = dice.channel(count, !recipe.inverse && recipe.method != Method::cubic);
        if (recipe.inverse) {
            std::partial_sum(values.begin(), values.end(), values.begin());
        }
        builder.add({"c" + std::to_string(channel), values});
    }
    if (recipe.inverse) {
        builder.inverse({"x0", "c0"});
    }
    return builder.method(recipe.method).precision(recipe.precision);
}

/// Curves of very different lengths, some with a step.
inline TableBuilder random_family(Dice& dice, std::size_t channels, Method method,
                                  Precision precision) {
    Longs keys;
    Doubles knots;
    const std::size_t curves = dice.pick<std::size_t>({1, 4, 30});
    for (const std::int64_t key : dice.shuffled(dice.integers(curves, 1LL << 40))) {
        Doubles nodes = dice.nodes(dice.pick<std::size_t>({1, 2, 6, 40, 120}), false);
        if (nodes.size() > 1 && dice.below(3) == 0) {
            const std::size_t step = dice.below(nodes.size());
            nodes.insert(nodes.begin() + static_cast<std::ptrdiff_t>(step), double{nodes[step]});
        }
        keys.insert(keys.end(), nodes.size(), key);
        knots.insert(knots.end(), nodes.begin(), nodes.end());
    }
    TableBuilder builder("t");
    builder.add({"id", keys}).add({"x0", knots}).key({"id"}).axes({"x0"});
    for (std::size_t channel = 0; channel < channels; ++channel) {
        builder.add({"c" + std::to_string(channel), dice.channel(keys.size(), true)});
    }
    return builder.method(method).precision(precision).edge("", channels > 1 ? Edge::clamp
                                                                             : Edge::null);
}

/// One schema.
struct Recipe {
    std::string name;
    std::function<TableBuilder(Dice&)> make;

    [[nodiscard]] Pack pack(std::uint64_t seed) const {
        Dice dice(seed);
        return Pack({make(dice).build()});
    }
};

inline void PrintTo(const Recipe& recipe, std::ostream* out) { *out << recipe.name; }

inline std::vector<Recipe> recipes() {
    using enum Edge;
    const auto grid = [](const GridRecipe& recipe) {
        return [recipe](Dice& dice) { return random_grid(dice, recipe); };
    };
    const auto family = [](std::size_t channels, Method method, Precision precision) {
        return [=](Dice& dice) { return random_family(dice, channels, method, precision); };
    };
    return {
        {"rows", [](Dice& dice) { return with_values(dice, dice.rows()); }},
        {"keys", random_keys},
        {"word_keys", random_word_keys},
        {"integer_ranges", random_ranges<std::int32_t>},
        {"float_ranges", random_ranges<float>},
        {"history", random_history<std::int64_t>},
        {"fresh_history",
         [](Dice& dice) {
             return random_history<std::int32_t>(dice).tolerance(dice.pick({0.0, 3.0, 400.0}));
         }},
        {"curve", grid({.edges = {extrapolate}, .inverse = true})},
        {"pchip", grid({.edges = {clamp}, .channels = 2, .method = Method::pchip})},
        {"nearest", grid({.edges = {null, wrap}, .channels = 2, .method = Method::nearest})},
        {"bilinear", grid({.edges = {wrap, clamp}, .channels = 3, .precision = Precision::f64})},
        {"trilinear", grid({.edges = {null, clamp, null}})},
        {"tetrahedral", grid({.edges = {clamp, clamp, clamp},
                              .channels = 3,
                              .method = Method::tetrahedral,
                              .shaped = true})},
        {"spline", grid({.edges = {null, clamp}, .method = Method::cubic})},
        {"family", family(1, Method::linear, Precision::f32)},
        {"wide_family", family(5, Method::linear, Precision::f32)},
        {"smooth_family", family(1, Method::pchip, Precision::f64)},
    };
}

inline constexpr std::size_t query_count = 192;

inline Column coordinates_for(const Table& table, std::size_t number, Dice& dice) {
    const Axis& axis = table.definition().axes[number];
    const Doubles& nodes = axis.input ? axis.input->from : axis.nodes;
    Doubles all(query_count);
    for (double& x : all) {
        const double node = nodes[dice.below(nodes.size())];
        x = static_cast<float>(dice.below(4) == 0 ? node : node + dice.fraction() - 0.5);
    }
    return table.definition().precision == Precision::f32 ? Column(axis.name, converted<float>(all))
                                                          : Column(axis.name, all);
}

inline Column values_near(const Column& column, const Longs& rows, Dice& dice) {
    Longs numbers;
    Strings words;
    for (const std::int64_t row : rows) {
        const bool exists = column.size() != 0;
        const int miss = dice.pick({0, 0, 0, 0, 0, 1, -1, 5});
        if (column.type() == Type::string) {
            words.push_back(exists && miss == 0 ? column.format(row) : "absent");
        } else {
            numbers.push_back(std::llround(exists ? column.number(row) : 0) + miss);
        }
    }
    if (column.type() == Type::string) {
        return {column.name(), words};
    }
    return column.type() == Type::float32 ? Column(column.name(), converted<float>(numbers))
                                          : Column(column.name(), numbers);
}

/// At and around what the table `t` holds.
inline std::vector<Column> queries_for(const Pack& pack, std::uint64_t seed) {
    const Table& table = pack.table("t");
    Dice dice(~seed);
    Longs rows(query_count);
    std::ranges::generate(rows, [&] { return dice.below(std::max<std::size_t>(table.rows(), 1)); });
    std::vector<Column> queries;
    std::size_t axis = 0;
    for (const Parameter& parameter : table.parameters()) {
        if (parameter.role == Parameter::Role::coordinate) {
            queries.push_back(coordinates_for(table, axis++, dice));
        } else if (parameter.role == Parameter::Role::row) {
            rows.back() = static_cast<std::int64_t>(table.rows());
            queries.emplace_back("row", rows);
        } else {
            const std::string name = table.kind() == TableKind::range ? "low" : parameter.name;
            const Column near = values_near(table.column(name), rows, dice);
            queries.push_back(near.type() == Type::string ? pack.encode(near) : near);
        }
    }
    return queries;
}

} // namespace texeldb::test
