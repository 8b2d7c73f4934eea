#include "engine/samples.hpp"
#include "fuzz/targets.hpp"

#include <limits>

namespace texeldb::test::fuzz {
namespace {

constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t greatest = std::numeric_limits<std::int64_t>::max();

Pack tables() {
    return Pack({every_type("w", 4).build(),
                 TableBuilder("k")
                     .add({"id", Longs{1, least, 900}})
                     .add(Column("c", Strings{"a", "b", "a"}).with_nulls(Mask{0, 0, 1}))
                     .add({"v", Floats{1, 2, 3, 4, 5, 6}, 2})
                     .key({"id"})
                     .build(),
                 TableBuilder("r")
                     .add({"lo", Longs{0, 5}})
                     .add({"hi", Longs{4, greatest}})
                     .range("lo", "hi")
                     .build(),
                 TableBuilder("a")
                     .add({"c", Strings{"a", "a"}})
                     .add({"day", std::vector{Date{0}, Date{19000}}})
                     .add({"rate", Doubles{0.5, 1e308}})
                     .key({"c"})
                     .asof("day")
                     .build(),
                 TableBuilder("g")
                     .axis({.name = "x", .nodes = {0, 1}})
                     .axis({.name = "y", .nodes = {0, 2}})
                     .add({"h", Floats{1, 2, 3, 4}})
                     .build()});
}

/// The first row is ordinary, the next ones are extreme, and the last is null.
std::vector<Column> input_rows() {
    using Int32 = std::numeric_limits<std::int32_t>;
    using Double = std::numeric_limits<double>;
    std::vector<Column> columns{
        {"n", Longs{1, least, greatest, 0}},
        {"m", std::vector<std::int8_t>{2, -1, 0, 0}},
        {"u", std::vector<std::uint64_t>{3, 0, ~std::uint64_t{0}, 0}},
        {"x", Doubles{0.5, Double::quiet_NaN(), -Double::infinity(), 0}},
        {"f", Floats{1.5F, 3e38F, -0.0F, 0}},
        {"b", std::vector{true, false, true, false}},
        {"s", Strings{"a", "", "absent", ""}},
        {"d", std::vector{Date{19000}, Date{Int32::min()}, Date{Int32::max()}, Date{}}},
        {"t", std::vector{Timestamp{1}, Timestamp{least}, Timestamp{greatest}, Timestamp{}}}};
    for (Column& column : columns) {
        column = column.with_nulls(Mask{0, 0, 0, 1});
    }
    return columns;
}

void check_rows(const QueryResult& result, const Schema& schema) {
    const auto fits = [&](const Column& column, const Field& field) {
        (void)texts(column);
        return column.type() == field.type && column.size() == result.size();
    };
    if (!std::ranges::equal(result.columns, schema, fits)) {
        throw std::logic_error("the result is not as its schema says");
    }
}

void run_statement(std::string_view sql) {
    static const Database db(tables(), {.device = "host"});
    static const std::vector<Column> input = input_rows();
    Schema schema;
    for (const Column& column : input) {
        schema.push_back({column.name(), column.type()});
    }
    const Statement statement = db.prepare(sql, schema);
    (void)statement.explain();

    // A long range would take as long as it asks for.
    const RunOptions options{
        .parameters = std::vector<Value>(statement.parameter_types().size(), std::string("1")),
        .count_misses = sql.size() % 2 == 0,
        .progress = [](std::size_t, std::size_t total) { return total <= 1000; }};
    QueryStream stream = statement.stream(options);
    if (statement.takes_input()) {
        for (const std::size_t rows : {1, 4}) {
            Queries batch;
            for (const ColumnView column : input) {
                batch.columns.push_back(column.slice(0, rows));
            }
            check_rows(stream.add(batch), statement.result_schema());
        }
    }
    while (const auto rows = statement.takes_input() ? std::nullopt : stream.next()) {
        check_rows(*rows, statement.result_schema());
    }
    check_rows(stream.finish(), statement.result_schema());
}

} // namespace

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long seeds take several lines.

Target sql_target() {
    return {
        run_statement,
        {"SELECT k.c, sum(i.m * k.v[1] * a.rate) AS total FROM input i JOIN k ON k.id = i.n "
         "ASOF JOIN a ON a.c = k.c AND a.day <= i.d LEFT JOIN r ON i.n BETWEEN r.lo AND r.hi "
         "WHERE k.c <> 'z' AND g(i.x, i.f).h > 0 GROUP BY k.c ORDER BY 2 DESC NULLS FIRST LIMIT 5",
         "SELECT w.*, rowid FROM w WHERE NOT \"bool\" OR string IN ('w1', NULL) -- comment",
         "SELECT 4 * avg(CAST(random(1, i) ^ 2 < ? AS INTEGER)) FROM range(10)",
         "SELECT j % 3, count(*), min(j), max(j // 2) FROM range(?) t(j) GROUP BY ALL",
         "SELECT CASE WHEN b THEN m + 1 ELSE -m END, CASE s WHEN 'a' THEN 1.5e0 END FROM input",
         "SELECT coalesce(x, f), ifnull(n, 0), nullif(m, 2), least(n, m), greatest(f, 1) FROM "
         "input",
         "SELECT m::SMALLINT, CAST(u AS DOUBLE), b::UTINYINT, n::FLOAT, m::BOOLEAN FROM input",
         "SELECT abs(m), sign(n), floor(x), ceil(f), trunc(x), round(x, 2), mod(m, 2) FROM input",
         "SELECT sqrt(x), ln(f), pow(x, 2), atan2(x, pi()), isnan(x), exp(m) / 2 FROM input",
         "SELECT year(d), hour(t), EXTRACT(month FROM d), d + 1, d - DATE '2024-02-29', "
         "date_diff('second', t, TIMESTAMP '2024-02-29 12:00:00+01:00') FROM input WHERE n = 1",
         "SELECT s, b, count(x), sum(f) FROM input WHERE d IS NOT NULL AND u >= 0 GROUP BY s, b",
         "SELECT w.int8 FROM input LEFT OUTER JOIN w ON w.rowid = m AND s NOT BETWEEN 'a' AND "
         "'b'"}};
}

// NOLINTEND(bugprone-suspicious-missing-comma)

} // namespace texeldb::test::fuzz
