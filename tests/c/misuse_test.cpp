#include "c/fixture.hpp"

#include <thread>

namespace texeldb::test {
namespace {

TEST_F(CApi, RefusesEveryNullPointer) {
    auto pack_info = sized<texeldb_pack_info>();
    auto table_info = sized<texeldb_table_info>();
    auto database_info = sized<texeldb_database_info>();
    auto result_info = sized<texeldb_result_info>();
    const auto outputs = sized<texeldb_outputs>();
    const auto bags = sized<texeldb_bags>();
    texeldb_pack* new_pack = nullptr;
    texeldb_database* new_db = nullptr;
    texeldb_result* new_result = nullptr;
    texeldb_pinned* pinned = nullptr;
    cl_device_id device = nullptr;
    cl_program program = nullptr;
    texeldb_array array{};
    void* memory = nullptr;
    const char* text = nullptr;
    std::size_t length = 0;
    std::uint32_t code = 0;
    std::array<char, 32> room{};
    lookup("airports", codes);

    expect_nulls_refused(texeldb_pack_open, "absent", &new_pack);
    expect_nulls_refused(texeldb_pack_from_bytes, bytes.data(), bytes.size(), &new_pack);
    expect_nulls_refused(texeldb_pack_inspect, pack, &pack_info);
    expect_nulls_refused(texeldb_table_inspect, pack, "drag", &table_info);
    expect_nulls_refused(texeldb_pack_encode, pack, code_list.data(), 1, &code);
    expect_nulls_refused(texeldb_pack_decode, pack, 0, &text, &length);
    expect_nulls_refused(texeldb_choose_device, nullptr, &device);
    expect_nulls_refused(texeldb_database_open, pack, nullptr, &new_db);
    expect_nulls_refused(texeldb_database_inspect, db, &database_info);
    expect_nulls_refused(texeldb_upload, db, &speeds, &array);
    expect_nulls_refused(texeldb_pinned_allocate, db, 1, &memory, &pinned);
    expect_nulls_refused(texeldb_build, db, "", nullptr, &program);
    expect_nulls_refused(texeldb_build_file, db, "absent", nullptr, &program);
    expect_nulls_refused(texeldb_header, db, &text);
    expect_nulls_refused(texeldb_bind, db, nullptr, 0);
    expect_nulls_refused(texeldb_lookup, db, "drag", &speeds, 1, nullptr, &new_result);
    expect_nulls_refused(texeldb_lookup_into, db, "drag", &speeds, 1, nullptr, &outputs);
    expect_nulls_refused(texeldb_reduce, db, "airports", &bags, nullptr, &new_result);
    expect_nulls_refused(texeldb_reduce_into, db, "airports", &bags, nullptr, &outputs);
    expect_nulls_refused(texeldb_result_inspect, result, &result_info);
    expect_nulls_refused(texeldb_result_column, result, "city", TEXELDB_ANY_TYPE, &array);
    expect_nulls_refused(texeldb_result_text, result, "city", 0, &text, &length);
    expect_nulls_refused(texeldb_result_format, result, "city", 0, room.data(), room.size());
    expect_nulls_refused(texeldb_result_wait, result);
    expect_nulls_refused(texeldb_result_download, result, &new_result);
    EXPECT_THAT(outcome(texeldb_bind(db, nullptr, 0)), mentions("`kernel` is NULL"));
    texeldb_upload_free(nullptr);
}

TEST_F(CApi, RefusesAnotherKindOfHandle) {
    auto* const mistaken = reinterpret_cast<texeldb_database*>(static_cast<texeldb_pack*>(pack));
    EXPECT_THAT(outcome(texeldb_lookup(mistaken, "drag", &speeds, 1, nullptr, result.out())),
                mentions("`database` is not a texeldb_database"));
    texeldb_database_free(mistaken);
    EXPECT_THAT(texeldb_last_error(), mentions("texeldb_database_free", "is not a"));
}

TEST_F(CApi, RefusesWrongArrays) {
    const auto with = [&](auto texeldb_array::* field, auto value, texeldb_array array) {
        array.*field = value;
        return lookup("drag", array);
    };
    using Array = texeldb_array;
    const texeldb_array resident = upload(speeds);
    EXPECT_THAT(with(&Array::type, 0, speeds), mentions("`queries[0]` has the type 0"));
    EXPECT_THAT(with(&Array::type, 20, speeds), mentions("has the type 20"));
    EXPECT_THAT(with(&Array::type, TEXELDB_TEXT, resident), mentions("is text"));
    EXPECT_THAT(with(&Array::rows, SIZE_MAX, speeds), mentions("more than memory can hold"));
    EXPECT_THAT(with(&Array::rows, 3U, resident), mentions("too small for 3 rows"));
    EXPECT_THAT(with(&Array::vector_length, 5000U, speeds), mentions("vectors of 5000 float32"));
    EXPECT_THAT(with(&Array::vector_length, 2U, speeds), mentions("data ", "float32[2]"));
    EXPECT_THAT(with(&Array::values, nullptr, speeds), mentions("2 rows, but its memory is NULL"));
    EXPECT_THAT(with(&Array::values, bytes.data() + 1, speeds), mentions("not aligned"));
    EXPECT_THAT(with(&Array::values, speeds.values, resident), mentions("has host memory"));
    EXPECT_THAT(with(&Array::null_buffer, resident.buffer, speeds), mentions("be on the host"));
    EXPECT_THAT(lookup("drag", codes), mentions("data ", "speed", "string"));
    EXPECT_THAT(lookup("airports", speeds), mentions("data ", "iata", "float32"));
    EXPECT_THAT(lookup("darg", speeds), mentions("data ", "did you mean 'drag'"));
    EXPECT_EQ(lookup("drag", texeldb_host_array(TEXELDB_FLOAT32, nullptr, 0)), "force=");

    const std::array two{speeds, speeds};
    for (const std::size_t count : {0, 2}) {
        EXPECT_THAT(outcome(texeldb_lookup(db, "drag", two.data(), count, nullptr, result.out())),
                    mentions("a query has 1 column (speed)"));
    }
    EXPECT_THAT(outcome(texeldb_lookup(db, "drag", two.data(), SIZE_MAX, nullptr, result.out())),
                mentions("the most is 4096"));
    EXPECT_EQ(static_cast<texeldb_result*>(result), nullptr);
}

TEST_F(CApi, RefusesToWriteAnswersOverQueries) {
    std::array<float, 4> memory{1, 3};
    std::array<std::uint8_t, 2> missing{};
    texeldb_array queries = texeldb_host_array(TEXELDB_FLOAT32, memory.data(), 2);
    const auto answer_at = [&](std::size_t first) {
        const texeldb_output force{TEXELDB_FLOAT32, 1, 2, &memory.at(first), nullptr};
        const texeldb_outputs outputs{sizeof outputs, &force, 1, 2, missing.data(), nullptr};
        return outcome(texeldb_lookup_into(db, "drag", &queries, 1, nullptr, &outputs));
    };
    EXPECT_THAT(answer_at(0), mentions("shares memory with query column 1"));
    EXPECT_THAT(answer_at(1), mentions("shares memory"));
    EXPECT_EQ(answer_at(2), "ok");
    EXPECT_EQ(memory, (std::array<float, 4>{1, 3, 2, 10}));
    queries.nulls = missing.data();
    EXPECT_THAT(answer_at(2), mentions("shares memory"));
}

TEST_F(CApi, RefusesWrongOptions) {
    const auto with = [&](auto texeldb_call_options::* field, auto value) {
        options = sized<texeldb_call_options>();
        options.*field = value;
        return lookup("drag", speeds);
    };
    using Options = texeldb_call_options;
    EXPECT_THAT(with(&Options::struct_size, 0U), mentions("set it to the struct's sizeof"));
    EXPECT_THAT(with(&Options::flags, TEXELDB_COUNT_MISSES), mentions("not apply to a lookup"));
    EXPECT_THAT(with(&Options::flags, 1U << 20), mentions("flags` has 1048576"));
    EXPECT_THAT(with(&Options::column_count, 1U), mentions("`options->columns` is NULL"));
    EXPECT_THAT(with(&Options::wait_count, 1U), mentions("`options->wait_for` is NULL"));
    EXPECT_THAT(with(&Options::inverse_axis, "speed"), mentions("inverse_channel` is NULL"));
    EXPECT_THAT(with(&Options::parameter_count, 1U), mentions("parameters` does not apply"));
    EXPECT_THAT(with(&Options::buffer_count, 1U), mentions("`options->buffers` is NULL"));
    const auto outputs = sized<texeldb_outputs>();
    EXPECT_THAT(outcome(texeldb_lookup_into(db, "drag", &speeds, 1, &options, &outputs)),
                mentions("not apply to a result on the host"));

    auto how = sized<texeldb_options>();
    how.storage = 4;
    EXPECT_THAT(outcome(texeldb_database_open(pack, &how, db.out())), mentions("storage` is 4"));
}

TEST_F(CApi, RefusesWrongReadsOfAResult) {
    lookup("airports", codes);
    texeldb_array column;
    EXPECT_THAT(outcome(texeldb_result_column(result, "elevation", TEXELDB_FLOAT64, &column)),
                mentions("holds float32, not float64"));
    EXPECT_THAT(outcome(texeldb_result_column(result, "cty", TEXELDB_ANY_TYPE, &column)),
                mentions("did you mean 'city'"));
    std::array<char, 14> room{};
    EXPECT_THAT(outcome(texeldb_result_format(result, "city", 0, room.data(), 13)),
                mentions("needs 14 bytes"));
    EXPECT_EQ(outcome(texeldb_result_format(result, "city", 0, room.data(), 14)), "ok");
    const char* text = nullptr;
    std::size_t length = 0;
    EXPECT_THAT(outcome(texeldb_result_text(result, "city", 4, &text, &length)),
                mentions("no row 4"));
    EXPECT_THAT(outcome(texeldb_result_text(result, "elevation", 0, &text, &length)),
                mentions("float32 has no text"));
    EXPECT_THAT(outcome(texeldb_pack_decode(pack, TEXELDB_ABSENT, &text, &length)),
                mentions("is not a code"));
    lookup("airports", upload(codes));
    EXPECT_THAT(outcome(texeldb_result_text(result, "city", 0, &text, &length)),
                mentions("texeldb_result_download first"));
}

TEST_F(CApi, ServesOlderAndNewerHeaders) {
    // An older caller's struct ends early: what lies beyond is neither read nor written.
    options.struct_size = offsetof(texeldb_call_options, columns);
    options.column_count = 99;
    EXPECT_EQ(lookup("drag", speeds), "force=2,10");
    texeldb_pack_info older{};
    older.struct_size = offsetof(texeldb_pack_info, checksum);
    ASSERT_OK(texeldb_pack_inspect(pack, &older));
    EXPECT_EQ(older.table_count, 2);
    EXPECT_EQ(older.checksum, 0);

    struct {
        texeldb_call_options known;
        std::size_t later;
    } newer{};
    newer.known.struct_size = sizeof newer;
    ASSERT_OK(texeldb_lookup(db, "drag", &speeds, 1, &newer.known, result.out()));
    newer.later = 1;
    EXPECT_THAT(outcome(texeldb_lookup(db, "drag", &speeds, 1, &newer.known, result.out())),
                mentions("use a newer library"));
}

TEST_F(CApi, EachFailureHasItsStatusAndEachThreadItsMessage) {
    EXPECT_THAT(outcome(texeldb_pack_open("absent.texel", pack.out())),
                mentions("file texeldb_pack_open:", "absent.texel"));
    std::thread([&] {
        EXPECT_STREQ(texeldb_last_error(), "");
        EXPECT_EQ(texeldb_pack_from_bytes(bytes.data(), 600, pack.out()), TEXELDB_ERROR_DATA);
    }).join();
    EXPECT_THAT(texeldb_last_error(), mentions("absent.texel"));

    options.progress = [](std::size_t, std::size_t, void*) -> int { throw std::bad_alloc(); };
    EXPECT_EQ(lookup("drag", speeds), "memory texeldb_lookup: out of memory");
    options.progress = [](std::size_t, std::size_t, void*) -> int { throw 1; };
    EXPECT_THAT(lookup("drag", speeds), mentions("internal ", "unknown type"));
}

} // namespace
} // namespace texeldb::test
