// Each option on each kind of call, and arrays as callers of other versions give them.

#include "c/fixture.hpp"

#include <texeldb/handles.hpp>

extern "C" {
std::int32_t ask_as_released(const void* database, float x, float y, float* answer);
std::int32_t ask_as_later(const void* database, float x, float y, std::uint64_t pointer,
                          float* answer);
}

namespace texeldb::test {
namespace {

enum class CallKind : std::uint8_t { lookup, bags, statement };

/// Each kind of call gives the elevations of airports, from codes on the host or on the device.
class EveryCCall : public CApi, public testing::WithParamInterface<std::tuple<CallKind, bool>> {
protected:
    void SetUp() override {
        CApi::SetUp();
        const texeldb_field field{"code", TEXELDB_TEXT, 0, nullptr};
        ASSERT_OK(texeldb_prepare(db,
                                  "SELECT elevation FROM input LEFT JOIN airports ON iata = code",
                                  &field, 1, statement.out()));
        if (kind != CallKind::statement) {
            options.columns = &column;
            options.column_count = 1;
        }
    }

    texeldb_array placed(const texeldb_array& array) {
        return std::get<bool>(GetParam()) ? upload(array) : array;
    }

    std::string call(const texeldb_array& given) {
        const texeldb_bags bags{sizeof bags, TEXELDB_MAX, &given, 1, 1, nullptr, nullptr};
        const texeldb_status status =
            kind == CallKind::lookup
                ? texeldb_lookup(db, "airports", &given, 1, &options, result.out())
            : kind == CallKind::bags
                ? texeldb_reduce(db, "airports", &bags, &options, result.out())
                : texeldb_statement_run(statement, &given, 1, &options, result.out());
        return status == TEXELDB_OK ? printed(result) : outcome(status);
    }

    texeldb_status call_into(const texeldb_array& given, const texeldb_outputs& outputs) {
        const texeldb_bags bags{sizeof bags, TEXELDB_MAX, &given, 1, 1, nullptr, nullptr};
        return kind == CallKind::lookup
                   ? texeldb_lookup_into(db, "airports", &given, 1, &options, &outputs)
               : kind == CallKind::bags
                   ? texeldb_reduce_into(db, "airports", &bags, &options, &outputs)
                   : texeldb_statement_run_into(statement, &given, 1, &options, &outputs,
                                                result.out());
    }

    const CallKind kind = std::get<CallKind>(GetParam());
    const char* const column = "elevation";
    const std::array<const char*, 2> known_list{"SFO", "LHR"};
    const texeldb_array known = view(TEXELDB_TEXT, known_list);
    Owned<texeldb_statement, texeldb_statement_free> statement;
};

TEST_P(EveryCCall, CanBeStrict) {
    options.flags = TEXELDB_STRICT;
    EXPECT_EQ(call(placed(known)), "elevation=4,25");
    EXPECT_THAT(call(placed(codes)), mentions("data texeldb_", " 1"));
}

TEST_P(EveryCCall, ReportsProgress) {
    std::size_t told = 0;
    options.user = &told;
    options.progress = [](std::size_t done, std::size_t, void* user) {
        *static_cast<std::size_t*>(user) = done;
        return 0;
    };
    EXPECT_EQ(call(placed(known)), "elevation=4,25");
    EXPECT_EQ(told, 2);
}

TEST_P(EveryCCall, WritesYourHostMemory) {
    std::array<float, 2> values{};
    std::array<std::uint8_t, 2> nulls{7, 7};
    std::array<std::uint8_t, 2> missing{};
    const texeldb_output output{TEXELDB_FLOAT32, 1, 2, values.data(), nulls.data()};
    options.flags = kind == CallKind::statement ? TEXELDB_COUNT_MISSES : 0;
    ASSERT_OK(call_into(placed(known),
                        {sizeof(texeldb_outputs), &output, 1, 2, missing.data(), nullptr}));
    EXPECT_THAT(values, testing::ElementsAre(4, 25));
    EXPECT_THAT(nulls, testing::ElementsAre(0, 0));
    if (kind == CallKind::statement) {
        EXPECT_EQ(inspect(result).rows, 2);
        ASSERT_EQ(inspect(result).join_count, 1);
        EXPECT_EQ(inspect(result).joins[0].rows, 2);
    }
}

TEST_P(EveryCCall, WritesYourBuffersIfThereIsOneForEachColumn) {
    const std::array mine{upload(speeds).buffer, upload(speeds).buffer};
    options.buffers = mine.data();
    options.buffer_count = 2;
    EXPECT_THAT(call(placed(known)), mentions("has 2 buffers", "1 columns"));
    options.buffer_count = 1;
    EXPECT_EQ(call(placed(known)), "elevation=4,25");
    EXPECT_EQ(inspect(result).columns[0].buffer, mine[0]);
}

TEST_P(EveryCCall, TakesAnArrayWithDetails) {
    texeldb_array_details details{sizeof details, placed(known), nullptr};
    EXPECT_EQ(call(texeldb_detailed_array(&details)), "elevation=4,25");

    auto info = sized<texeldb_database_info>();
    ASSERT_OK(texeldb_database_inspect(db, &info));
    const Event failed = Event::adopt(clCreateUserEvent(info.context, nullptr));
    clSetUserEventStatus(failed.get(), -1);
    details.written = failed.get();
    EXPECT_THAT(
        call(texeldb_detailed_array(&details)),
        mentions(details.array.buffer != nullptr ? "device texeldb_" : "must be on the host"));
    EXPECT_THAT(call(texeldb_detailed_array(nullptr)), mentions("usage ", "is NULL"));
}

INSTANTIATE_TEST_SUITE_P(, EveryCCall,
                         testing::Combine(testing::Values(CallKind::lookup, CallKind::bags,
                                                          CallKind::statement),
                                          testing::Bool()));

TEST_F(CApi, ServesCallersCompiledForOtherVersions) {
    bytes = Pack({TableBuilder("plane")
                      .axis({.name = "x", .nodes = {0, 1}})
                      .axis({.name = "y", .nodes = {0, 1}})
                      .add({"first", std::vector<float>{0, 0, 0, 0}})
                      .add({"second", std::vector<float>{0, 4, 8, 12}})
                      .build()})
                .to_bytes();
    ASSERT_OK(texeldb_pack_from_bytes(bytes.data(), bytes.size(), pack.out()));
    auto on_host = sized<texeldb_options>();
    on_host.device = "host";
    ASSERT_OK(texeldb_database_open(pack, &on_host, db.out()));

    float answer = 0;
    ASSERT_OK(ask_as_released(db, 0.5, 0.25, &answer));
    EXPECT_EQ(answer, 5);
    ASSERT_OK(ask_as_later(db, 1, 0.5, 0, &answer));
    EXPECT_EQ(answer, 10);
    EXPECT_THAT(outcome(ask_as_later(db, 1, 0.5, 4096, &answer)), mentions("use a newer library"));
}

} // namespace
} // namespace texeldb::test
