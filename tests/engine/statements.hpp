#pragma once

#include "engine/devices.hpp"

namespace texeldb::test {

using Columns = std::vector<Column>;

/// What statements are replayed on, where the storage makes no difference.
inline const std::vector<Place> host_and_device{host, storages[0]};
inline const std::vector<Place> on_the_device{storages[0]};

inline Schema schema_of(const Columns& input) {
    Schema schema;
    for (const Column& column : input) {
        schema.push_back({column.name(), column.type()});
    }
    return schema;
}

inline QueryResult query(const Database& db, const std::string& sql, const Columns& input = {},
                         const RunOptions& options = {}) {
    return db.prepare(sql, schema_of(input)).run(Queries(input), options);
}

inline DeviceQueries uploaded(const Database& db, const Columns& input) {
    DeviceQueries arrays;
    for (const Column& column : input) {
        arrays.columns.push_back(db.upload(column));
    }
    return arrays;
}

inline Queries slice_of(const Columns& input, std::size_t begin, std::size_t end) {
    Queries slices;
    for (const Column& column : input) {
        slices.columns.push_back(ColumnView(column).slice(begin, std::min(end, column.size())));
    }
    return slices;
}

/// Each row as text, with spaces between its values.
inline Strings lines(const QueryResult& result) {
    Strings all(result.size());
    for (const Column& column : result.columns) {
        const Strings cells = texts(column);
        for (std::size_t row = 0; row < all.size(); ++row) {
            all[row] += (&column == result.columns.data() ? "" : " ") + cells[row];
        }
    }
    return all;
}

/// As text, which tells any two numbers apart but no two NaNs.
inline void expect_same(const QueryResult& actual, const QueryResult& expected) {
    ASSERT_EQ(actual.columns.size(), expected.columns.size());
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t i = 0; i < expected.columns.size(); ++i) {
        const Strings got = texts(actual.columns[i]);
        const Strings wanted = texts(expected.columns[i]);
        const auto [wrong, right] = std::ranges::mismatch(got, wanted);
        EXPECT_TRUE(wrong == got.end())
            << expected.columns[i].name() << ", row " << wrong - got.begin() << ": " << *wrong
            << " instead of " << *right;
    }
}

/// Three products, one of them without a category.
inline Pack shop() {
    return Pack({TableBuilder("products")
                     .add({"id", Longs{10, 20, 7'000'000'000}})
                     .add(Column("category", Strings{"tea", "cups", ""}).with_nulls(Mask{0, 0, 1}))
                     .add(Column("price", Floats{1.5, 4, 0.25}).with_unit("GBP"))
                     .key({"id"})
                     .build()});
}

} // namespace texeldb::test
