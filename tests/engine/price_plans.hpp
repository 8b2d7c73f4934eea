#pragma once

#include "engine/statements.hpp"

/// Every kind of plan. Each asks for the prices of a list of items in its own way, and gives one
/// column, `price`.
namespace texeldb::test::prices {

inline constexpr std::size_t stocked = 50;  ///< The tables hold the items from 0 up to this.
inline constexpr std::int64_t unknown = -1; ///< An item that they lack.
inline constexpr std::size_t batch = 1000;
inline constexpr std::size_t chunk = 128;
inline constexpr float null = -1; ///< Stands for a null among prices.
inline constexpr float untouched = -2;

/// A batch of known items, but for the 600th and the 900th if it has `misses`.
inline Longs items(bool misses) {
    Longs all(batch);
    for (std::size_t i = 0; i < batch; ++i) {
        all[i] = misses && (i == 600 || i == 900) ? unknown : std::int64_t(i * 7 % stocked);
    }
    return all;
}

/// 0 for the unknown item.
inline float price_of(std::int64_t item) { return 10 * float(item + 1); }

/// Each item's number, scaled and shifted, in that type.
template <class T>
inline Column numbers(const std::string& name, const Longs& items, std::int64_t step,
                      std::int64_t shift = 0) {
    std::vector<T> values;
    for (const std::int64_t item : items) {
        values.push_back(T(item * step + shift));
    }
    return {name, std::move(values)};
}

/// The same numbers as dates or timestamps.
inline Column retyped(const Column& column, Type time) {
    return {column.name(), ColumnView(time, column.bytes().data(), column.size())};
}

inline Column ids(const Longs& items) { return numbers<std::int64_t>("id", items, 977); }

inline Column names(const Longs& items) {
    Strings all;
    for (const std::int64_t item : items) {
        all.push_back("item " + std::to_string(item));
    }
    return {"name", all};
}

inline Column midnights(const Longs& items) {
    return retyped(numbers<std::int64_t>("time", items, microseconds_per_day), Type::timestamp);
}

inline Pack price_lists() {
    const Longs all = counting(0, stocked);
    const auto list = [&](const char* name) {
        return TableBuilder(name).add(numbers<float>("price", all, 10, 10));
    };
    return Pack({list("by_id").add(ids(all)).add(names(all)).key({"id"}).build(),
                 list("by_name").add(names(all)).key({"name"}).build(),
                 list("by_size")
                     .add(numbers<float>("least", all, 10))
                     .add(numbers<float>("most", all, 10, 5))
                     .range("least", "most")
                     .build(),
                 list("by_time").add(midnights(all)).asof("time").build(),
                 list("by_place").axis(axis_from(numbers<float>("x", all, 1))).build()});
}

// The kinds of plan.

struct Plan {
    enum class Kind : std::uint8_t { lookup, fixed_bags, ragged_bags, statement };

    std::string name;
    Kind kind;
    std::string subject; ///< A table, or SQL.
    std::function<Columns(const Longs& items)> input;
    std::function<Floats(const Longs& items)> prices;
    Strings first_miss; ///< What a strict call says of it.
};

inline Floats each_price(const Longs& items) {
    Floats prices;
    for (const std::int64_t item : items) {
        prices.push_back(item == unknown ? null : price_of(item));
    }
    return prices;
}

inline Plan lookup(const char* name, const char* table,
                   const std::function<Column(const Longs&)>& query) {
    return {name,       Plan::Kind::lookup,
            table,      [=](const Longs& i) { return Columns{query(i)}; },
            each_price, {table, "query 600 "}};
}

inline Plan statement(const char* name, const char* sql, Floats (*prices)(const Longs&)) {
    return {name,   Plan::Kind::statement, sql, [](const Longs& i) { return Columns{ids(i)}; },
            prices, {"row 600", "stock"}};
}

/// Each bag has its item twice.
inline Plan fixed_bags() {
    const auto input = [](const Longs& items) {
        Longs twice;
        for (const std::int64_t item : items) {
            twice.insert(twice.end(), 2, item);
        }
        return Columns{ids(twice)};
    };
    const auto sums = [](const Longs& items) {
        Floats all;
        for (const std::int64_t item : items) {
            all.push_back(2 * price_of(item));
        }
        return all;
    };
    return {"fixed_bags", Plan::Kind::fixed_bags, "by_id", input, sums, {"by_id", "query 1200 "}};
}

/// Bags have their item one, two and three times in turn, with a float64 weight of a half.
inline Plan ragged_bags() {
    const auto input = [](const Longs& items) {
        Longs repeated;
        std::vector<std::int32_t> offsets{0};
        for (std::size_t i = 0; i < items.size(); ++i) {
            repeated.insert(repeated.end(), 1 + i % 3, items[i]);
            offsets.push_back(std::int32_t(repeated.size()));
        }
        return Columns{ids(repeated), {"offsets", offsets}, {"w", Doubles(repeated.size(), 0.5)}};
    };
    const auto sums = [](const Longs& items) {
        Floats all;
        for (std::size_t i = 0; i < items.size(); ++i) {
            all.push_back(float(1 + i % 3) * price_of(items[i]) / 2);
        }
        return all;
    };
    return {"ragged_bags", Plan::Kind::ragged_bags, "by_id", input, sums, {"by_id", "query 1200 "}};
}

inline Floats prices_over_200(const Longs& items) {
    Floats prices = each_price(items);
    std::erase_if(prices, [](float price) { return price <= 200; });
    return prices;
}

inline Floats total_of_each_item(const Longs& items) {
    Floats totals;
    for (const std::int64_t item : counting(0, stocked)) {
        totals.push_back(price_of(item) * float(std::ranges::count(items, item)));
    }
    return totals;
}

inline std::vector<Plan> plans() {
    using Items = const Longs&;
    return {
        lookup("key", "by_id", ids),
        lookup("string_key", "by_name", names),
        lookup("range", "by_size", [](Items i) { return numbers<float>("", i, 10, 5); }),
        lookup("asof", "by_time", midnights),
        lookup("grid", "by_place", [](Items i) { return numbers<float>("", i, 1); }),
        lookup("float64_for_key", "by_id", [](Items i) { return numbers<double>("", i, 977); }),
        lookup("int64_for_range", "by_size",
               [](Items i) { return numbers<std::int64_t>("", i, 10, 5); }),
        lookup("date_for_asof", "by_time",
               [](Items i) { return retyped(numbers<std::int32_t>("", i, 1), Type::date); }),
        lookup("float64_for_grid", "by_place", [](Items i) { return numbers<double>("", i, 1); }),
        fixed_bags(),
        ragged_bags(),
        statement("rows", "SELECT price FROM input LEFT JOIN by_id stock ON stock.id = input.id",
                  each_price),
        statement("filter",
                  "SELECT price FROM input JOIN by_id stock ON stock.id = input.id "
                  "WHERE price > 200",
                  prices_over_200),
        statement("groups",
                  "SELECT CAST(sum(price) AS FLOAT) AS price "
                  "FROM input JOIN by_id stock ON stock.id = input.id GROUP BY stock.id",
                  total_of_each_item),
    };
}

} // namespace texeldb::test::prices
