#include "c/fixture.hpp"

namespace texeldb::test {
namespace {

using CStatement = Owned<texeldb_statement, texeldb_statement_free>;
using CStream = Owned<texeldb_stream, texeldb_stream_free>;

class CSql : public CApi {
protected:
    std::string prepare(const char* sql, std::size_t fields = 1) {
        return outcome(texeldb_prepare(db, sql, &code, fields, statement.out()));
    }

    std::string run(const texeldb_array* input) {
        const texeldb_status status = texeldb_statement_run(
            statement, input, input != nullptr ? 1 : 0, &options, result.out());
        return status == TEXELDB_OK ? printed(result) : outcome(status);
    }

    std::string run_with(const texeldb_array& parameter, const texeldb_array* input = nullptr) {
        options.parameters = &parameter;
        options.parameter_count = 1;
        return run(input);
    }

    texeldb_field code{"code", TEXELDB_TEXT, 0, nullptr};
    CStatement statement;
    CStream stream;
};

TEST_F(CSql, DescribesAStatementThatOutlivesItsDatabase) {
    ASSERT_EQ(prepare("SELECT city FROM input JOIN airports ON iata = code WHERE elevation < ?"),
              "ok");
    db.reset();
    auto info = sized<texeldb_statement_info>();
    ASSERT_OK(texeldb_statement_inspect(statement, &info));
    ASSERT_EQ(info.input_count, 1);
    EXPECT_EQ(info.input[0].type, TEXELDB_STRING);
    ASSERT_EQ(info.column_count, 1);
    EXPECT_STREQ(info.columns[0].name, "city");
    ASSERT_EQ(info.parameter_count, 1);
    EXPECT_EQ(info.parameters[0].type, TEXELDB_FLOAT32);
    EXPECT_TRUE(info.takes_input && !info.aggregates);
    const char* plan = nullptr;
    ASSERT_OK(texeldb_statement_explain(statement, &plan));
    EXPECT_THAT(plan, mentions("airports", "KERNEL_OF_SIZE("));
    EXPECT_EQ(run_with(view(TEXELDB_INT16, std::array<std::int16_t, 1>{10}), &codes),
              "city=San Francisco");
}

TEST_F(CSql, RunsInEitherPlaceAndCountsMisses) {
    ASSERT_EQ(prepare("SELECT elevation FROM input LEFT JOIN airports a ON iata = code"), "ok");
    options.flags = TEXELDB_COUNT_MISSES;
    for (const texeldb_array& input : {codes, upload(codes)}) {
        EXPECT_EQ(run(&input), "elevation=4,,,25");
        const texeldb_result_info info = inspect(result);
        EXPECT_EQ(info.columns[0].buffer != nullptr, input.buffer != nullptr);
        EXPECT_EQ(info.missing, nullptr);
        ASSERT_EQ(info.join_count, 1);
        EXPECT_STREQ(info.joins[0].name, "a");
        EXPECT_EQ(info.joins[0].rows, 4);
        EXPECT_EQ(info.joins[0].misses, 2);
    }

    const texeldb_array input = upload(codes);
    cl_mem mine = upload(view(TEXELDB_FLOAT32, std::array<float, 4>{})).buffer;
    options.buffers = &mine;
    options.buffer_count = 1;
    EXPECT_EQ(run(&input), "elevation=4,,,25");
    EXPECT_EQ(inspect(result).columns[0].buffer, mine);
}

TEST_F(CSql, GivesBackStringsThatThePackLacks) {
    ASSERT_EQ(prepare("SELECT code FROM input"), "ok");
    EXPECT_EQ(run(&codes), "code=SFO,XXX,,LHR");
}

TEST_F(CSql, GivesThePacksCodesEvenBesideStringsThatItLacks) {
    const auto expect_pack_codes = [&](const texeldb_result* rows) {
        texeldb_array column;
        ASSERT_OK(texeldb_result_column(rows, "code", TEXELDB_STRING, &column));
        const std::span given(static_cast<const std::uint32_t*>(column.values), column.rows);
        EXPECT_EQ(given[1], TEXELDB_ABSENT);
        EXPECT_EQ(given[2], 0);
        EXPECT_EQ(printed(rows), "code=SFO,XXX,,LHR");
        EXPECT_EQ(lookup("airports", column), "city=San Francisco,,, elevation=4,,,25");
    };
    ASSERT_EQ(prepare("SELECT code FROM input"), "ok");
    CResult rows;
    ASSERT_OK(texeldb_statement_run(statement, &codes, 1, nullptr, rows.out()));
    expect_pack_codes(rows);
    CResult copy;
    ASSERT_OK(texeldb_result_download(rows, copy.out()));
    expect_pack_codes(copy);
    ASSERT_OK(texeldb_stream_open(statement, nullptr, stream.out()));
    ASSERT_OK(texeldb_stream_add(stream, &codes, 1, rows.out()));
    expect_pack_codes(rows);
}

TEST_F(CSql, TakesEveryKindOfParameter) {
    const auto echoed = [&](const char* type, const texeldb_array& value) {
        const std::string sql = std::string("SELECT CAST(? AS ") + type + ") AS x FROM range(1)";
        EXPECT_EQ(prepare(sql.c_str(), 0), "ok");
        return run_with(value);
    };
    const auto one = [](texeldb_type type, const auto& value) {
        return texeldb_host_array(type, static_cast<const void*>(&value), 1);
    };
    const char* const day = "2024-02-29";
    const char* const nothing = nullptr;
    EXPECT_EQ(echoed("BOOLEAN", one(TEXELDB_BOOL, true)), "x=true");
    EXPECT_EQ(echoed("BIGINT", one(TEXELDB_INT64, INT64_MAX)), "x=9223372036854775807");
    EXPECT_EQ(echoed("UBIGINT", one(TEXELDB_UINT64, UINT64_MAX)), "x=18446744073709551615");
    EXPECT_EQ(echoed("DOUBLE", one(TEXELDB_FLOAT32, 0.5F)), "x=0.5");
    EXPECT_EQ(echoed("DATE", one(TEXELDB_DATE, 1)), "x=1970-01-02");
    EXPECT_EQ(echoed("DATE", one(TEXELDB_TEXT, day)), "x=2024-02-29");
    EXPECT_EQ(echoed("DATE", one(TEXELDB_TEXT, nothing)), "x=");
    EXPECT_THAT(echoed("TIMESTAMP", one(TEXELDB_TIMESTAMP, std::int64_t{1'000'000})),
                mentions("00:00:01"));
    EXPECT_THAT(echoed("DOUBLE", speeds),
                mentions("has 2 rows of float32, but a parameter is one"));
    EXPECT_THAT(echoed("VARCHAR", one(TEXELDB_STRING, 0)), mentions("as TEXELDB_TEXT"));
}

TEST_F(CSql, StreamsBatchesFromBothPlaces) {
    ASSERT_EQ(prepare("SELECT sum(elevation) AS total FROM input JOIN airports ON iata = code"),
              "ok");
    ASSERT_OK(texeldb_stream_open(statement, nullptr, stream.out()));
    statement.reset();
    for (const texeldb_array& input : {codes, upload(codes)}) {
        ASSERT_OK(texeldb_stream_add(stream, &input, 1, result.out()));
        EXPECT_EQ(inspect(result).rows, 0);
    }
    ASSERT_OK(texeldb_stream_finish(stream, result.out()));
    EXPECT_EQ(printed(result), "total=58");
}

TEST_F(CSql, StreamsATableToItsEnd) {
    ASSERT_EQ(prepare("SELECT iata FROM airports", 0), "ok");
    ASSERT_OK(texeldb_stream_open(statement, nullptr, stream.out()));
    ASSERT_OK(texeldb_stream_next(stream, result.out()));
    EXPECT_EQ(printed(result), "iata=OSL,SFO,LHR");
    ASSERT_OK(texeldb_stream_next(stream, result.out()));
    EXPECT_EQ(static_cast<texeldb_result*>(result), nullptr);
}

TEST_F(CSql, CallsItsInputWhatItIsTold) {
    const texeldb_field field{"code", TEXELDB_TEXT, 0, nullptr};
    const char* const sql = "SELECT code FROM trips";
    EXPECT_EQ(outcome(texeldb_prepare_named(db, sql, "trips", &field, 1, statement.out())), "ok");
    EXPECT_THAT(outcome(texeldb_prepare(db, sql, &field, 1, statement.out())),
                mentions("no table 'trips'"));
}

TEST_F(CSql, RefusesMisuse) {
    EXPECT_THAT(prepare("SELECT count(DISTINCT code) FROM input"), mentions("usage ", "DISTINCT"));
    EXPECT_THAT(prepare("SELECT cod FROM input"), mentions("data ", "cod"));
    ASSERT_EQ(prepare("SELECT code FROM input"), "ok");
    EXPECT_THAT(run(&speeds), mentions("texeldb_statement_run:", "code", "float32"));
    EXPECT_THAT(run(nullptr), mentions("texeldb_statement_run:", "input"));
    EXPECT_THAT(run_with(view(TEXELDB_INT32, std::array{1}), &codes), mentions("parameter"));

    ASSERT_OK(texeldb_stream_open(statement, nullptr, stream.out()));
    auto info = sized<texeldb_statement_info>();
    texeldb_statement* new_statement = nullptr;
    texeldb_stream* new_stream = nullptr;
    texeldb_result* new_result = nullptr;
    const char* text = nullptr;
    expect_nulls_refused(texeldb_prepare, db, "SELECT code FROM input", &code, 1, &new_statement);
    expect_nulls_refused(texeldb_statement_inspect, statement, &info);
    expect_nulls_refused(texeldb_statement_explain, statement, &text);
    expect_nulls_refused(texeldb_statement_run, statement, &codes, 1, nullptr, &new_result);
    expect_nulls_refused(texeldb_stream_open, statement, nullptr, &new_stream);
    expect_nulls_refused(texeldb_stream_add, stream, &codes, 1, &new_result);
    expect_nulls_refused(texeldb_stream_next, stream, &new_result);
    expect_nulls_refused(texeldb_stream_finish, stream, &new_result);
    code.name = nullptr;
    EXPECT_THAT(prepare("SELECT 1 FROM input"), mentions("`input[0].name` is NULL"));
}

} // namespace
} // namespace texeldb::test
