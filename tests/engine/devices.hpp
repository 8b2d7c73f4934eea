#pragma once

#include "engine/samples.hpp"

#include <cmath>

namespace texeldb::test {

/// Where a test runs: the host, or the device that `TEXELDB_DEVICE` names under one storage.
struct Place {
    std::string name;
    std::optional<Storage> storage;

    [[nodiscard]] Options options(const Tuning& tuning = {}) const {
        return {.storage = storage.value_or(Storage::automatic),
                .device = storage ? "" : "host",
                .tuning = tuning,
                .log = [](std::string_view) {}};
    }
};

inline const Place host{"host", std::nullopt};
inline const std::vector<Place> storages{{"buffer", Storage::buffer},
                                         {"image", Storage::image},
                                         {"image_buffer", Storage::image_buffer}};
inline const std::vector<Place> everywhere{host, storages[0], storages[1], storages[2]};

/// What a GPU would choose, so that a CPU device runs that code too.
inline const Tuning like_a_gpu{.work_group_size = 32, .queries_per_item = 2, .cooperative = true};

inline void PrintTo(const Place& place, std::ostream* out) { *out << place.name; }

/// A test that is written once and replayed in several places.
class Replayed : public testing::TestWithParam<Place> {
protected:
    static Database open(const Pack& pack, const Tuning& tuning = {}) {
        Database db(pack, GetParam().options(tuning));
        EXPECT_EQ(db.device().kind != DeviceKind::host, GetParam().storage.has_value())
            << db.describe();
        return db;
    }
    static OpenTable open(const TableBuilder& builder, const Tuning& tuning = {}) {
        const Table table = builder.build();
        return open(Pack({table}), tuning).table(table.name());
    }
};

#define REPLAY(suite, places)                                                                      \
    INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(places), testing::PrintToStringParamName())

inline OpenTable on_host(const Pack& pack) {
    return Database(pack, host.options()).table(pack.tables()[0].name());
}

inline void expect_same(const Result& actual, const Result& expected) {
    expect_same(actual.missing, expected.missing);
    ASSERT_EQ(actual.columns.size(), expected.columns.size());
    for (std::size_t i = 0; i < expected.columns.size(); ++i) {
        expect_same(actual.columns[i], expected.columns[i]);
    }
    ASSERT_EQ(actual.rows.has_value(), expected.rows.has_value());
    if (expected.rows) {
        expect_same(*actual.rows, *expected.rows);
    }
}

/// The same nulls, and numbers within `tolerance` of the column's largest.
inline void expect_close(const Result& actual, const Result& expected, double tolerance) {
    expect_same(actual.missing, expected.missing);
    for (const Column& wanted : expected.columns) {
        const Column& got = actual[wanted.name()];
        double scale = 0;
        for (std::size_t row = 0; row < wanted.size(); ++row) {
            scale = std::max(scale, std::abs(wanted.number(row)));
        }
        for (std::size_t row = 0; row < wanted.size(); ++row) {
            ASSERT_EQ(got.is_null(row), wanted.is_null(row)) << wanted.name() << " row " << row;
            ASSERT_NEAR(got.number(row), wanted.number(row), tolerance * scale)
                << wanted.name() << " row " << row;
        }
    }
}

/// The matched row of each query, -1 for none.
inline Longs rows_of(const OpenTable& table, const Queries& queries) {
    const Result result = table.lookup(queries, {.values = false, .row_numbers = true});
    Longs rows(result.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i] = result.found(i) ? std::int64_t{result.rows->values<std::uint32_t>()[i]} : -1;
    }
    return rows;
}

} // namespace texeldb::test
