// All that the runtime is for, on the device that `TEXELDB_DEVICE` names. It runs on each platform,
// on one pack that was written on Linux for x86-64.

#include "engine/sample_packs.hpp"
#include "support/variables.hpp"

#include <texeldb/texeldb.h>

#include <map>

namespace texeldb::test {
namespace {

namespace fs = std::filesystem;

fs::path fixture(const char* name = "version-2.texel") {
    return fs::path(TEXELDB_TEST_PACKS) / name;
}

const Database& shipped() {
    static const Database* const db = new Database(Pack::open(fixture()));
    return *db;
}

TEST(Runtime, ReadsRowsOfEveryTypeBitForBit) {
    const Result found = shipped().table("rows").lookup(counting(0, 20));
    const Table expected = every_type("rows", 20).build();
    for (const Column& column : expected.columns()) {
        EXPECT_EQ(texts(found[column.name()]), texts(column));
        if (column.type() != Type::string && column.nulls().empty()) {
            expect_same(found[column.name()], column);
        }
    }
}

TEST(Runtime, FindsKeysAndRanges) {
    Longs ids;
    Strings words;
    Doubles values;
    Strings expected;
    for (std::int64_t n = 0; n < numbered_rows; ++n) {
        ids.insert(ids.end(), {n * n * n - 9, n * n * n - 7});
        words.insert(words.end(), {"Å" + std::to_string(n), "A" + std::to_string(n)});
        values.insert(values.end(), {double(n * n) + 0.5, double(n * n) + 0.75});
        expected.insert(expected.end(), {std::to_string(n), "null"});
    }
    EXPECT_EQ(texts(shipped().table("ids").lookup(ids)["n"]), expected);
    EXPECT_EQ(texts(shipped().table("words").lookup(words)["n"]), expected);
    EXPECT_EQ(texts(shipped().table("bands").lookup(values)["n"]), expected);
    EXPECT_EQ(texts(shipped().table("series").lookup(Longs{0, 3, 4, 5})["t"]),
              (Strings{"null", "1", "null", "5"}));
}

TEST(Runtime, FindsAddressesAndUuids) {
    const Strings addresses{"10.9.8.7", "::ffff:10.0.0.0", "2001:DB8::3", "2001:db8::4"};
    EXPECT_EQ(texts(shipped().table("routes").lookup(addresses)["net_last"]),
              (Strings{"10.255.255.255", "10.255.255.255", "2001:db8::3", "null"}));
    const Result users =
        shipped().table("users").lookup(Strings{"123E4567-E89B-12D3-A456-426614174000"});
    EXPECT_EQ(users["score"].number(0), 0.25);
}

TEST(Runtime, RunsSql) {
    const QueryResult rows =
        shipped()
            .prepare("SELECT ids.n % 2, count(*), sum(high) FROM ids JOIN bands ON ids.n * ids.n "
                     "BETWEEN low AND high WHERE ids.n < 4 GROUP BY 1")
            .run();
    EXPECT_EQ(texts(rows.columns[1]), (Strings{"2", "2"}));
    EXPECT_EQ(rows.columns[2].number(0), 5);
    EXPECT_EQ(rows.columns[2].number(1), 11);
}

TEST(Runtime, InterpolatesAndUpdates) {
    const Database db(Pack(
        {TableBuilder("t").axis({.name = "x", .nodes = {0, 4}}).add({"v", Floats{1, 3}}).build()}));
    EXPECT_EQ(db.table("t").lookup(Floats{1})["v"].number(0), 1.5);
    db.update("t", Floats{10, 30});
    EXPECT_EQ(db.table("t").lookup(Floats{1})["v"].number(0), 15);
}

TEST(Runtime, MakesHeadersAndTexels) {
    const Pack pack = shipped().pack();
    EXPECT_THAT(header_of(pack, {Language::cpp}), mentions("ids_find("));
    EXPECT_EQ(texels_of(pack), texels_of(with_numbered_tables()));
}

TEST(Runtime, SaysWhatNeedsTheWholeLibrary) {
    EXPECT_THAT(error_of([] { return Pack::open(fixture("version-1.texel")); }),
                mentions("version-1.texel", "texeldb upgrade PACK"));
    EXPECT_THAT(error_of([] { return Pack().to_bytes(); }), mentions("TexelDB::texeldb"));
}

TEST(Runtime, OpensPathsOutsideAsciiAndLetsGoOfTheFile) {
    const Scratch scratch;
    const fs::path file = scratch.path() / u8"Ålesund 東京.texel";
    fs::copy_file(fixture(), file);
    const std::u8string utf8 = file.u8string();
    const auto* const path = reinterpret_cast<const char*>(utf8.c_str());
    texeldb_pack* from_c = nullptr;
    ASSERT_EQ(texeldb_pack_open(path, &from_c), TEXELDB_OK) << texeldb_last_error();
    const Database db(Pack::open(file));

    fs::rename(scratch.write("next", "not a pack"), file);
    EXPECT_EQ(db.table("ids").lookup(Longs{-1})["n"].number(0), 2);
    texeldb_pack_free(from_c);
    EXPECT_EQ(texeldb_pack_open(path, &from_c), TEXELDB_ERROR_DATA);
    EXPECT_THAT(texeldb_last_error(), mentions("Ålesund 東京.texel", "not a TexelDB pack"));
}

TEST(Runtime, KeepsItsProgramsInACacheOutsideAscii) {
    if (shipped().device().kind == DeviceKind::host) {
        GTEST_SKIP() << "the host compiles nothing";
    }
    const Scratch scratch;
    const fs::path programs = scratch.path() / u8"кэш" / "programs";
    const char* const usual = std::getenv("TEXELDB_CACHE");
    const std::string restored = usual != nullptr ? usual : "";
    set_variable("TEXELDB_CACHE", programs.parent_path());
    const auto look_up_and_list = [&] {
        const Database db(shipped().pack(), {.storage = Storage::buffer});
        EXPECT_EQ(db.table("ids").lookup(Longs{-1})["n"].number(0), 2);
        std::map<fs::path, fs::file_time_type> written;
        for (const fs::directory_entry& entry : fs::directory_iterator(programs)) {
            written[entry.path()] = entry.last_write_time();
        }
        return written;
    };
    const auto first = look_up_and_list();
    EXPECT_FALSE(first.empty());
    EXPECT_TRUE(look_up_and_list() == first);
    set_variable("TEXELDB_CACHE", restored);
}

} // namespace
} // namespace texeldb::test
