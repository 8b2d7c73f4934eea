// String codes mean something only to the pack that gave them.

#include "c/fixture.hpp"

namespace texeldb::test {
namespace {

/// Beside the usual pack, one with the same airports under other codes, in the same context.
class TwoPacks : public CApi {
protected:
    void SetUp() override {
        CApi::SetUp();
        const std::vector<std::byte> file =
            Pack({TableBuilder("airports")
                      .add({"iata", std::vector<std::string>{"LHR", "OSL", "SFO"}})
                      .add({"gates", std::vector{115, 72, 121}})
                      .key({"iata"})
                      .build()})
                .to_bytes();
        ASSERT_OK(texeldb_pack_from_bytes(file.data(), file.size(), other_pack.out()));
        auto info = sized<texeldb_database_info>();
        ASSERT_OK(texeldb_database_inspect(db, &info));
        auto how = sized<texeldb_options>();
        how.queue = info.queue;
        ASSERT_OK(texeldb_database_open(other_pack, &how, other.out()));
    }

    std::string ask_other(const texeldb_array& array) const {
        CResult answers;
        return outcome(texeldb_lookup(other, "airports", &array, 1, nullptr, answers.out()));
    }

    static auto refused() { return mentions("data ", "another pack"); }

    CPack other_pack;
    CDatabase other;
    const std::array<const char*, 2> texts{"OSL", "SFO"};
    std::array<std::uint32_t, 2> encoded{};
    const texeldb_array encoded_array = view(TEXELDB_STRING, encoded);
};

TEST_F(TwoPacks, RefuseWhatTheOtherEncodedInEveryCall) {
    ASSERT_OK(texeldb_pack_encode(pack, texts.data(), 2, encoded.data()));
    db.reset();
    pack.reset();
    EXPECT_THAT(ask_other(encoded_array), refused());

    texeldb_array resident{};
    EXPECT_THAT(outcome(texeldb_upload(other, &encoded_array, &resident)), refused());
    const texeldb_bags bags{sizeof bags, TEXELDB_SUM, &encoded_array, 1, 2, nullptr, nullptr};
    EXPECT_THAT(outcome(texeldb_reduce(other, "airports", &bags, nullptr, result.out())),
                refused());
    const texeldb_field field{"iata", TEXELDB_STRING, 0, nullptr};
    Owned<texeldb_statement, texeldb_statement_free> statement;
    ASSERT_OK(texeldb_prepare(other, "SELECT iata FROM input", &field, 1, statement.out()));
    EXPECT_THAT(outcome(texeldb_statement_run(statement, &encoded_array, 1, nullptr, result.out())),
                refused());

    ASSERT_OK(texeldb_pack_encode(other_pack, texts.data(), 2, encoded.data()));
    EXPECT_EQ(ask_other(encoded_array), "ok");
}

TEST_F(TwoPacks, TakeMemoryThatHasBeenFilledAgain) {
    ASSERT_OK(texeldb_pack_encode(pack, texts.data(), 2, encoded.data()));
    encoded = {2, TEXELDB_ABSENT};
    EXPECT_EQ(ask_other(encoded_array), "ok");
    encoded = {2, 3};
    EXPECT_THAT(ask_other(encoded_array), mentions("data ", "row 1", "3", "another pack"));
    const std::array<std::uint8_t, 2> nulls{0, 1};
    texeldb_array masked = encoded_array;
    masked.nulls = nulls.data();
    EXPECT_EQ(ask_other(masked), "ok");
}

TEST_F(TwoPacks, RefuseTheOthersResultsTablesAndUploads) {
    const char* const key = "iata";
    options.columns = &key;
    options.column_count = 1;
    const texeldb_array uploaded = upload(view(TEXELDB_TEXT, texts));
    EXPECT_THAT(ask_other(uploaded), refused());
    for (const texeldb_array& queries : {view(TEXELDB_TEXT, texts), uploaded}) {
        EXPECT_EQ(lookup("airports", queries), "iata=OSL,SFO");
        EXPECT_THAT(ask_other(inspect(result).columns[0]), refused());
    }
    auto table = sized<texeldb_table_info>();
    ASSERT_OK(texeldb_table_inspect(pack, "airports", &table));
    const auto* const stored = static_cast<const std::uint32_t*>(table.column_values[0].values);
    EXPECT_THAT(ask_other(texeldb_host_array(TEXELDB_STRING, stored + 1, 1)), refused());
}

TEST_F(TwoPacks, AreOneIfOpenedFromTheSameFile) {
    ASSERT_OK(texeldb_pack_from_bytes(bytes.data(), bytes.size(), other_pack.out()));
    ASSERT_OK(texeldb_pack_encode(other_pack, texts.data(), 2, encoded.data()));
    EXPECT_EQ(lookup("airports", encoded_array), "city=Oslo,San Francisco elevation=208,4");
}

} // namespace
} // namespace texeldb::test
