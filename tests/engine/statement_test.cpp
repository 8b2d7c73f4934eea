// The C++ face of SQL, and what kernels compute against the host. tests/sql has the language.

#include "engine/statements.hpp"
#include "oracle/oracle.hpp"

#include <thread>

namespace texeldb::test {
namespace {

using testing::ElementsAre;

class Statements : public Replayed {};
REPLAY(Statements, host_and_device);

class Kernels : public Replayed {
protected:
    static void expect_like_the_oracle(const Pack& pack, const std::string& sql,
                                       const Columns& input, const Tuning& tuning = {}) {
        const QueryResult expected = Oracle(pack).query(sql, input);
        expect_same(query(open(pack, tuning), sql, input), expected);
        expect_same(query(Database(pack, host.options()), sql, input), expected);
    }
};
REPLAY(Kernels, on_the_device);

/// Two columns, a and b, in which each awkward value meets every other.
Columns pairs_of(Type first, Type second) {
    constexpr std::size_t values = 14;
    std::mt19937_64 random(1);
    Columns columns;
    for (const Type type : {first, second}) {
        const Column few = awkward_column("", type, values, random);
        std::vector<std::byte> bytes;
        Mask nulls;
        for (std::size_t row = 0; row < values * values; ++row) {
            const std::size_t chosen = columns.empty() ? row / values : row % values;
            const auto value = few.bytes().subspan(chosen * size_of(type), size_of(type));
            bytes.insert(bytes.end(), value.begin(), value.end());
            nulls.push_back(chosen == values - 1 ? 1 : 0);
        }
        columns.push_back(
            Column(columns.empty() ? "a" : "b", type, SharedBytes::of(bytes)).with_nulls(nulls));
    }
    return columns;
}

TEST_P(Kernels, ComputeWithIntegersLikeTheHost) {
    expect_like_the_oracle(
        Pack(),
        "SELECT a = b, a < b, b < a, a <= b, b <= a, a % 7, a // 3, b // 5, b % 9, sign(a), "
        "a::FLOAT, b::FLOAT, a::DOUBLE, b::DOUBLE, a::BOOLEAN, random(a, b), "
        "CASE WHEN a BETWEEN -128 AND 127 THEN a::TINYINT END, "
        "CASE WHEN a > 0 THEN a % (b % 5)::BIGINT END, (a // 2) // ((b % 3)::BIGINT - 1), "
        "a IN (0, 1, 2, 3, 4, 5, 6, 7, -1, -9223372036854775808), "
        "b IN (0, 1, 2, 3, 4, 5, 6, 7, -1, 18446744073709551615), "
        "a > 0 AND b > 0, a > 0 OR b > 0, coalesce(a, 5), least(a, 1), a IS NULL FROM input",
        pairs_of(Type::int64, Type::uint64));
}

TEST_P(Kernels, CompareAndConvertFloatsLikeTheHost) {
    for (const Type narrow : {Type::float16, Type::float32}) {
        expect_like_the_oracle(
            Pack(),
            "SELECT a, a = b, a < b, b <= a, a::DOUBLE, b::FLOAT, -a, -b, isnan(a), "
            "isinf(b), isfinite(a), sign(b), a::BOOLEAN, b::BOOLEAN, greatest(a, b), "
            "b + b * b, b / 3, floor(b), round(b), abs(b), "
            "CASE WHEN abs(b) < 9e18 THEN b::BIGINT END, "
            "CASE WHEN a BETWEEN 0 AND 255 THEN a::UTINYINT END FROM input",
            pairs_of(narrow, Type::float64));
    }
}

TEST_P(Kernels, KnowTheCalendarLikeTheHost) {
    expect_like_the_oracle(
        Pack(),
        "SELECT year(a), month(a), day(a), quarter(a), dayofweek(a), b::DATE, hour(b), "
        "minute(b), second(b), day(b), date_diff('month', a, b), a - b::DATE FROM input",
        pairs_of(Type::date, Type::timestamp));
    const std::string day = "(DATE '1999-01-01' + i * 7 % 1500 + i // 100 * 36524)";
    expect_like_the_oracle(
        Pack(), "SELECT year" + day + ", month" + day + ", day" + day + " FROM range(600)", {});
}

TEST_P(Kernels, GiveEveryTypeOfColumnThroughAFilter) {
    const Pack pack({every_type("all", 300).build()});
    const std::string sql =
        R"(SELECT *, "float32[19]"[19], "uint8[3]"[2], "float16[5]"[5] FROM "all" WHERE rowid % 3 <> 1)";
    expect_like_the_oracle(pack, sql, {}, like_a_gpu);
    const Result looked_up = on_host(pack).lookup(Longs{0, 2, 3});
    const QueryResult selected = query(open(pack, like_a_gpu), sql);
    for (const Column& column : looked_up.columns) {
        Strings first = texts(selected[column.name()]);
        first.resize(column.size());
        EXPECT_EQ(first, texts(column));
    }
}

TEST_P(Kernels, SplitWhereTheResultIsWide) {
    std::string sql = "SELECT input.rowid";
    for (int column = 0; column < 50; ++column) {
        sql += ", price * " + std::to_string(column);
    }
    const Columns input{{"product", Longs{20, 5, 10}}};
    const QueryResult result =
        query(open(shop()), sql + " FROM input JOIN products ON id = product", input,
              {.count_misses = true});
    EXPECT_THAT(texts(result.columns.back()), ElementsAre("196", "73.5"));
    EXPECT_EQ(result.joins.at(0).rows, 3);
    EXPECT_EQ(result.joins.at(0).misses, 1);
}

TEST_P(Statements, JoinAsALookupDoesWhateverTheTypes) {
    const Pack pack(
        {TableBuilder("whole")
             .add({"low", Longs{-5, 1, 1000}})
             .add(Column("high", Longs{0, 1, 0}).with_nulls(Mask{0, 0, 1}))
             .range("low", "high")
             .build(),
         TableBuilder("unsigned")
             .add({"t", std::vector<std::uint64_t>{0, 1, 1ULL << 63}})
             .asof("t")
             .build(),
         TableBuilder("single").add({"t", Floats{-1, 0, 0.1F, 1e30F}}).asof("t").build()});
    const Database db = open(pack);
    const Columns input = pairs_of(Type::float64, Type::uint64);
    const QueryResult result =
        query(db,
              "SELECT w.rowid AS wa, v.rowid AS wb, u.rowid AS ua, s.rowid AS sa FROM input "
              "LEFT JOIN whole w ON a BETWEEN w.low AND w.high LEFT JOIN whole v ON b BETWEEN "
              "v.low AND v.high "
              "ASOF LEFT JOIN unsigned u ON u.t <= a ASOF LEFT JOIN single s ON s.t <= a",
              input);
    const auto rows = [&](const char* table, const Column& values) {
        return texts(*Database(pack, host.options())
                          .table(table)
                          .lookup(values, {.row_numbers = true})
                          .rows);
    };
    EXPECT_EQ(texts(result["wa"]), rows("whole", input[0]));
    EXPECT_EQ(texts(result["wb"]), rows("whole", input[1]));
    EXPECT_EQ(texts(result["ua"]), rows("unsigned", input[0]));
    EXPECT_EQ(texts(result["sa"]), rows("single", input[0]));
}

TEST_P(Statements, InterpolateAsALookupDoesWhateverTheTypes) {
    const auto curve = [](const char* name, Axis axis) {
        return TableBuilder(name).add({"y", Floats{1, 2, 7, 3}}).axis(std::move(axis));
    };
    const Pack pack(
        {curve("stepped", {"x", {0, 0.088, 0.088, 1}}).build(),
         curve("circle",
               {.name = "x", .nodes = {0, 90, 180, 270}, .edge = Edge::wrap, .period = 360})
             .build(),
         curve(
             "far",
             {.name = "x", .nodes = {1.7e9, 1.7e9 + 1, 1.7e9 + 2, 1.7e9 + 4}, .time = TimeScale{}})
             .build(),
         curve("fine", {"x", {0, 0.088, 0.088, 0.7}}).precision(Precision::f64).build()});
    const Doubles wide{0.088, 0.08799999999, 0.08800000001, 0.7,         -1,
                       1e300, 36000000045.5, 1.7e9 + 2.5,   std::nan("")};
    std::vector<Timestamp> times;
    for (std::int64_t i = 0; i < std::ssize(wide); ++i) {
        times.push_back({1'700'000'000'000'000 + i * 600'001});
    }

    Floats narrow(wide.size());
    std::ranges::transform(wide, narrow.begin(),
                           [](double x) { return static_cast<float>(std::min(x, 1e30)); });
    const Columns given{{"d", wide}, {"f", narrow}, {"t", times}};

    const Database db = open(pack);
    const QueryResult result = query(
        db, "SELECT stepped(d), circle(d), far(d), far(f), far(t), fine(f), fine(d) FROM input",
        given);
    for (const Column& column : result.columns) {
        const std::string& call = column.name();
        const Column& argument =
            *std::ranges::find(given, call.substr(call.size() - 2, 1), &Column::name);
        const Database& reference = result.note.empty() ? db : Database(pack, host.options());
        expect_same(
            column,
            reference.table(call.substr(0, call.size() - 3)).lookup(argument)["y"].with_name(call));
    }
}

TEST_P(Statements, NameTheFirstRowThatOverflows) {
    Longs values(5000, 1);
    values[4999] = values[3217] = values[100] = std::int64_t{1} << 62;
    const Database db = open(Pack(), {.chunk_queries = 500});
    EXPECT_THAT(
        error_of([&] {
            query(db, "SELECT x + 1,\n  x * 2 FROM input WHERE rowid <> 100", {{"x", values}});
        }),
        mentions("line 2, column 3", "overflow", "at row 3217", "  x * 2 FROM", "\n    ^^^^^\n"));
}

TEST_P(Statements, KeepStringsThatThePackLacks) {
    const Statement statement = open(shop()).prepare(
        "SELECT word, word < 'd', word = ?, CASE WHEN word = 'tea' THEN 'hot' END FROM input",
        {{"word", Type::string}});
    QueryStream stream = statement.stream({.parameters = {"jam"}});
    EXPECT_THAT(lines(stream.add(Strings{"tea", "jam", "bun"})),
                ElementsAre("tea false false hot", "jam false true null", "bun true false null"));
    EXPECT_THAT(lines(stream.add(Strings{"dill", "cups"})),
                ElementsAre("dill false false null", "cups true false null"));
    EXPECT_EQ(stream.finish().size(), 0);
    EXPECT_THAT(error_of([&] { stream.finish(); }), mentions("is finished"));
}

TEST_P(Statements, StreamARangeInPieces) {
    std::size_t reported = 0;
    const Statement statement = open(Pack()).prepare("SELECT i FROM range(?) WHERE i % 1000 = 7");
    EXPECT_THAT(
        lines(statement.run(
            {.parameters = {std::int64_t{2100}},
             .progress = [&](std::size_t done, std::size_t) { return (reported = done) > 0; }})),
        ElementsAre("7", "1007", "2007"));
    EXPECT_EQ(reported, 2100);
    EXPECT_EQ(statement.run({.parameters = {"0"}}).size(), 0);
    EXPECT_THAT(error_of([&] {
                    (void)statement.run({.parameters = {std::int64_t{5}},
                                         .progress = [](auto...) { return false; }});
                }),
                mentions("cancelled"));
    EXPECT_THAT(error_of([&] { (void)statement.run({.parameters = {2.5}}); }),
                mentions("parameter 1 is 2.5", "int64"));
    EXPECT_THAT(error_of([&] { (void)statement.run({.parameters = {"-1"}}); }),
                mentions("not a number of rows"));
    EXPECT_THAT(error_of([&] { (void)statement.run(); }), mentions("1 parameter"));
}

TEST_P(Kernels, LeaveTheirRowsOnTheDevice) {
    const Database db = open(shop(), like_a_gpu);
    std::mt19937_64 random(3);
    Longs products(5000);
    std::ranges::generate(products, [&] { return 10 * (random() % 4); });
    const Columns input{
        Column("product", products).with_nulls(random_mask(products.size(), random))};
    DeviceQueryResult result;
    for (const char* const join : {"JOIN", "LEFT JOIN"}) {
        const Statement statement = db.prepare("SELECT i.rowid, category, price FROM input i " +
                                                   std::string(join) + " products ON id = product",
                                               schema_of(input));
        const QueryResult expected = statement.run(Queries(input));
        expect_same(statement.run(uploaded(db, input)), expected);
        statement.run_into(result, uploaded(db, input));
        const Buffer first = result["price"].values;
        statement.run_into(result, uploaded(db, input));
        EXPECT_EQ(result["price"].values.get(), first.get());
        result.wait();
        for (const Column& column : expected.columns) {
            expect_same(db.download(result[column.name()]), column);
        }
        statement.run_into(result, uploaded(db, {Column("", Longs{}).with_nulls(Mask{})}));
        EXPECT_EQ(result.size(), 0);
    }
}

TEST_P(Kernels, RefuseResidentStringsThatLostTheirText) {
    const Database db = open(shop());
    const Columns input{{"word", Strings{"tea", "jam"}}};
    const auto run = [&](const char* sql) {
        return db.prepare(sql, schema_of(input)).run(uploaded(db, input));
    };
    EXPECT_THAT(lines(run("SELECT word = 'tea' FROM input")), ElementsAre("true", "false"));
    EXPECT_THAT(error_of([&] { run("SELECT word = 'jam' FROM input"); }),
                mentions("at row 1", "from the host"));
    DeviceQueryResult result;
    EXPECT_THAT(error_of([&] { db.prepare("SELECT 'jam' FROM range(1)").run_into(result, {}); }),
                mentions("'jam'", "no code"));
}

TEST_P(Statements, ServeManyThreads) {
    if (open(shop()).device().platform == "Oclgrind") {
        GTEST_SKIP() << "Oclgrind is not thread-safe";
    }
    const Statement statement = open(shop()).prepare(
        "SELECT sum(i * ?), max(category) FROM range(1000) JOIN products ON id = i % 30");
    std::vector<Strings> results(4);
    {
        std::vector<std::jthread> threads;
        for (std::int64_t factor = 0; factor < std::ssize(results); ++factor) {
            threads.emplace_back(
                [&, factor] { results[factor] = lines(statement.run({.parameters = {factor}})); });
        }
    }
    EXPECT_THAT(results, ElementsAre(Strings{"0 tea"}, Strings{"32670 tea"}, Strings{"65340 tea"},
                                     Strings{"98010 tea"}));
}

class Preparing : public testing::Test {
protected:
    Database db{shop(), host.options()};
};

TEST_F(Preparing, TellsWhatAStatementTakesAndGives) {
    const Statement statement =
        db.prepare("SELECT price, price * ? AS due FROM input JOIN products ON id = product",
                   {{"note", Type::string}, {"product", Type::int32}});
    EXPECT_TRUE(statement.takes_input() && statement.reads(1));
    EXPECT_FALSE(statement.aggregates() || statement.reads(0));
    EXPECT_THAT(statement.parameter_types(), ElementsAre(Type::float32));
    EXPECT_EQ(statement.result_schema().at(1).name, "due");
    const std::vector<std::int32_t> products{20};
    const QueryResult result =
        statement.run({ColumnView(), ColumnView(products)}, {.parameters = {0.5}});
    EXPECT_THAT(lines(result), ElementsAre("4 2"));
    EXPECT_EQ(result["price"].unit(), "GBP");

    const auto error_for = [&](const Queries& input) {
        return error_of([&] { (void)statement.run(input, {.parameters = {1.0}}); });
    };
    EXPECT_THAT(error_for({ColumnView(), ColumnView(Longs{1})}),
                mentions("'product' holds int64", "int32"));
    EXPECT_THAT(error_for({ColumnView(Strings{"a", "b"}), ColumnView(products)}),
                mentions("'product' has 1 rows", "2"));
    EXPECT_THAT(error_for(products), mentions("2 columns (note, product)"));
    EXPECT_THAT(error_for({}), mentions("none was given"));
}

TEST_F(Preparing, SettlesGuessedTypesByTheirUse) {
    const Schema schema = db.prepare("SELECT year(c) FROM input JOIN products ON id = 1 WHERE a = "
                                     "category AND b > '10.0.0.1'",
                                     {{"a", Type::int64, true},
                                      {"b", Type::int64, true},
                                      {"c", Type::string, false, true}})
                              .input_schema();
    EXPECT_EQ(schema[0].type, Type::string);
    EXPECT_EQ(schema[1].type, Type::int64);
    EXPECT_EQ(schema[2].type, Type::timestamp);
}

TEST_F(Preparing, FiltersBeforeLaterLookupsAndFetchesOnlyWhatIsUsed) {
    const std::string text = db.prepare("SELECT b.price FROM range(9) JOIN products a ON a.id = i "
                                        "LEFT JOIN products unused ON unused.id = 3 JOIN products "
                                        "b ON b.id = i + 1 WHERE a.price > 1 AND i > 2")
                                 .explain();
    EXPECT_THAT(text,
                testing::ContainsRegex(
                    "2 < rowid.*look up products.*1 < \\$[0-9]+\\.price.*drop.*look up products"));
    EXPECT_THAT(text, testing::Not(testing::HasSubstr("(3)")));
    EXPECT_THAT(text,
                mentions("Bytes fetched per row", "from products, for price\n", "KERNEL_OF_SIZE("));
}

TEST_F(Preparing, KeepsNamesAndLiteralsOutOfTheKernel) {
    const std::string text =
        db.prepare(R"(SELECT "*/sly" = '*/sly;' AS "sly\" FROM input sly GROUP BY ALL)",
                   {{"*/sly", Type::string}})
            .explain();
    const std::string source = text.substr(text.find("the kernel would be"));
    EXPECT_THAT(text, mentions("sly"));
    EXPECT_THAT(source, mentions("KERNEL_OF_SIZE("));
    EXPECT_THAT(source, testing::Not(testing::HasSubstr("sly;")));
    EXPECT_THAT(source, testing::Not(testing::HasSubstr("/sly")));
}

TEST_F(Preparing, TellsAliasesApartByCaseOrRefuses) {
    EXPECT_THAT(
        lines(query(
            db, R"(SELECT i AS a, -i AS "A" FROM range(3) WHERE "A" < 0 GROUP BY i ORDER BY "A")")),
        ElementsAre("2 -2", "1 -1"));
    EXPECT_THAT(error_of([&] { query(db, "SELECT i a, -i a FROM range(3) WHERE a > 0"); }),
                mentions("'a' is ambiguous"));
}

TEST_F(Preparing, RaisesNoOverflowThatAJoinsOwnConditionRulesOut) {
    EXPECT_THAT(lines(query(db,
                            "SELECT price FROM input LEFT JOIN products ON id = k AND x * x > 4 "
                            "AND x <> 9000000000000",
                            {{"k", Longs{10, 11, 20}},
                             {"x", Longs{9'000'000'000'000, 8'000'000'000'000, 3}}})),
                ElementsAre("null", "null", "4"));
}

TEST_F(Preparing, RefusesAParameterThatAFloatCannotHold) {
    EXPECT_THAT(
        error_of([&] { query(db, "SELECT price * ? FROM products", {}, {.parameters = {1e300}}); }),
        mentions("parameter 1", "float32"));
}

TEST_F(Preparing, GroupsByAllOnlyIfThereIsAKey) {
    EXPECT_EQ(query(db, "SELECT 1 FROM range(3) GROUP BY ALL").size(), 3);
    EXPECT_EQ(query(db, "SELECT * FROM range(3) GROUP BY ALL ORDER BY 1 LIMIT 2").size(), 2);
}

TEST_F(Preparing, RefusesWhatIsPastTheLimits) {
    const auto repeated = [](const std::string& piece, std::size_t times) {
        std::string all;
        for (std::size_t i = 0; i < times; ++i) {
            all += piece;
            std::ranges::replace(all.end() - std::ssize(piece), all.end(), '#', ' ');
            all += piece.ends_with('#') ? std::to_string(i) : "";
        }
        return all;
    };
    const auto refusal = [&](const std::string& select, const std::string& rest = "") {
        const std::string message =
            error_of([&] { (void)db.prepare("SELECT " + select + " FROM range(1) " + rest); });
        EXPECT_LT(message.size(), 500);
        return message;
    };
    EXPECT_THAT(refusal("1" + std::string(300'000, ' ')), mentions("262144"));
    for (const char* const opening : {"(", "NOT ", "- ", "abs(", "CASE WHEN ", "CAST("}) {
        EXPECT_THAT(refusal(repeated(opening, 20'000) + "i"), mentions("nested over 128"))
            << opening;
    }
    for (const char* const link : {" + i", "::INT", " IS NULL", "[1]"}) {
        EXPECT_THAT(refusal("i" + repeated(link, 20'000)), mentions("nested over 128")) << link;
    }
    EXPECT_THAT(refusal("i", "WHERE i = 1" + repeated(" OR i =#", 5000)),
                mentions("4096 operations"));
    EXPECT_THAT(refusal("i" + repeated(", i", 5000)), mentions("4096 columns"));
    EXPECT_THAT(refusal("i", repeated(" JOIN products ON id =#", 33)), mentions("32 joins"));
    EXPECT_THAT(refusal("1", "GROUP BY i" + repeated(", i +#", 16)), mentions("16 grouping keys"));
    EXPECT_THAT(refusal("count(*)", "ORDER BY 1" + repeated(", 1", 64)),
                mentions("64 expressions"));
    EXPECT_THAT(
        lines(query(db, "SELECT coalesce(i" + repeated(", i", 4000) + ") + 1 FROM range(1)")),
        ElementsAre("1"));
    EXPECT_THAT(lines(query(db, "SELECT " + repeated("(", 120) + "i" + repeated(")", 120) +
                                    " IN (0" + repeated(",#", 30'000) + ") FROM range(1)")),
                ElementsAre("true"));
}

} // namespace
} // namespace texeldb::test
