#include "engine/sample_packs.hpp"

#include <thread>

namespace texeldb::test {
namespace {

namespace fs = std::filesystem;

TEST(Pack, KeepsEveryTableThroughAFile) {
    const Scratch scratch;
    const Pack pack = one_of_each_kind();
    pack.save(scratch / "all.texel");
    const Pack opened = Pack::open(scratch / "all.texel");

    ASSERT_EQ(opened.tables().size(), pack.tables().size());
    for (const Table& table : pack.tables()) {
        for (const Column& column : table.columns()) {
            expect_same(opened.table(table.name()).column(column.name()), column);
        }
    }
    const TableDefinition& grid = opened.table("a/grid.").definition();
    EXPECT_EQ(grid.axes[1].input->from, (Doubles{0, 1, 4}));
    EXPECT_EQ(grid.axes[1].time->epoch.microseconds, 5);
    EXPECT_EQ(opened.table("a/grid.").column("%v/").unit(), "K");
    EXPECT_EQ(opened.table("series").definition().tolerance, 2);
    EXPECT_EQ(opened.file()->bytes, fs::file_size(scratch / "all.texel"));
    EXPECT_EQ(opened.to_bytes(), pack.to_bytes());
}

// A file in tests/packs stays as it is for good once its version of the format is released.
TEST(Pack, OpensAVersion1FileWhole) {
    const Pack old = Pack::open(fs::path(TEXELDB_TEST_PACKS) / "version-1.texel");
    EXPECT_EQ(old.file()->format_version, 1);
    EXPECT_EQ(old.to_bytes(), one_of_each_kind().to_bytes());
    const Result found =
        Database(old, {.device = "host"}).table("keys").lookup(Longs{1LL << 40, 8});
    EXPECT_TRUE(found.found(0) && !found.found(1));
}

TEST(Pack, OpensAVersion2FileWhole) {
    const Pack old = Pack::open(fs::path(TEXELDB_TEST_PACKS) / "version-2.texel");
    EXPECT_EQ(old.file()->format_version, 2);
    EXPECT_EQ(old.to_bytes(), with_numbered_tables().to_bytes());
}

TEST(Pack, IsUpgradedOnceAndLosesNothing) {
    const Scratch scratch;
    for (const char* const name : {"version-1.texel", "version-1-axes.texel"}) {
        const fs::path old = fs::path(TEXELDB_TEST_PACKS) / name;
        const fs::path file = scratch.write("pack.texel", contents_of(old));
        EXPECT_TRUE(Pack::upgrade(file));
        EXPECT_EQ(Pack::open(file).file()->format_version, pack_format_version);
        EXPECT_EQ(Pack::open(file).to_bytes(), Pack::open(old).to_bytes());
        EXPECT_FALSE(Pack::upgrade(file));
        EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
    }
}

TEST(Pack, IsLeftAloneByAnUpgradeThatFails) {
    const Scratch scratch;
    const std::string damaged =
        contents_of(fs::path(TEXELDB_TEST_PACKS) / "version-1.texel").replace(600, 2, "zz");
    const fs::path file = scratch.write("pack.texel", damaged);
    EXPECT_THAT(error_of([&] { return Pack::upgrade(file); }), mentions("checksum"));
    EXPECT_EQ(contents_of(file), damaged);
}

TEST(Pack, KnowsTheFloat32AxesOfAVersion1File) {
    const Database db(Pack::open(fs::path(TEXELDB_TEST_PACKS) / "version-1-axes.texel"),
                      {.device = "host"});
    EXPECT_EQ(texts(db.table("single").lookup(Doubles{0.1, 0.7})["v"]), (Strings{"1", "2"}));
    EXPECT_NEAR(db.table("whole").lookup(Doubles{900.00001})["v"].number(0), 1e-5, 1e-11);
    EXPECT_EQ(texts(db.table("pacific").lookup(Doubles{175, 0})["v"]), (Strings{"2.5", "null"}));
}

TEST(Pack, KeepsWhatAnAxisWasGivenIn) {
    const Pack pack(
        {TableBuilder("t").add({"x", Floats{1, 2}}).add({"v", Floats{1, 2}}).axes({"x"}).build()});
    EXPECT_EQ(Pack::from_bytes(pack.to_bytes()).table("t").definition().axes[0].precision,
              Precision::f32);
}

TEST(Pack, GivesTheSameBytesAtAnotherTime) {
    const auto before = one_of_each_kind().to_bytes();
    std::this_thread::sleep_for(std::chrono::milliseconds(1100)); // HDF5 would note the second.
    EXPECT_EQ(one_of_each_kind().to_bytes(), before);
}

TEST(Pack, MayBeEmptyOrHoldEmptyTables) {
    EXPECT_TRUE(Pack::from_bytes(Pack().to_bytes()).tables().empty());
    const Pack pack({every_type("none", 0).key({"int64"}).build()});
    EXPECT_EQ(Pack::from_bytes(pack.to_bytes()).table("none").rows(), 0);
}

TEST(Pack, RefusesEveryTruncationAndEveryChangedByte) {
    std::vector<std::byte> bytes = Pack({small("t")}).to_bytes();
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        ASSERT_THROW(Pack::from_bytes(std::span(bytes).first(at)), Error) << at;
        bytes[at] ^= std::byte{1};
        ASSERT_THROW(Pack::from_bytes(bytes), Error) << at;
        bytes[at] ^= std::byte{1};
    }
    EXPECT_NO_THROW(Pack::from_bytes(bytes));
}

TEST(Pack, SaysWhatIsWrongWithAFile) {
    const Scratch scratch;
    Pack({small("t")}).save(scratch / "good.texel");
    const std::string good = contents_of(scratch / "good.texel");
    const auto opening = [&](const std::string& bytes) {
        return error_of([&] { return Pack::open(scratch.write("bad.texel", bytes)); });
    };
    EXPECT_THAT(opening(good.substr(0, 1000)), mentions("bad.texel", "truncated", "1000"));
    EXPECT_THAT(opening("a,b\n1,2\n"), mentions("not a TexelDB pack"));
    EXPECT_THAT(opening(std::string(good).replace(12, 1, "\x09")),
                mentions("version 9", "upgrade"));
    EXPECT_THAT(opening(std::string(good).replace(600, 2, "zz")), mentions("checksum"));
    EXPECT_THAT(error_of([&] { return Pack::open(scratch / "none"); }), mentions("No such file"));
    EXPECT_THAT(error_of([&] { return Pack::open(scratch.path()); }), mentions("directory"));
}

TEST(Pack, AppendingKeepsCodesAndSharesStrings) {
    const Scratch scratch;
    const Pack first = Pack::append(scratch / "p.texel", {small("a")});
    Pack::append(scratch / "p.texel", {small("b")});
    const Pack both = Pack::open(scratch / "p.texel");
    expect_same(both.table("a").column("code"), first.table("a").column("code"));
    EXPECT_EQ(texts(both.table("b").column("code")), (Strings{"b", "shared"}));
    EXPECT_EQ(both.dictionary().size(), 3);
}

TEST(Pack, AFailedAppendLeavesTheFileAndNothingElse) {
    const Scratch scratch;
    Pack({small("a")}).save(scratch / "p.texel");
    const std::string before = contents_of(scratch / "p.texel");
    EXPECT_THAT(error_of([&] { return Pack::append(scratch / "p.texel", {small("a")}); }),
                mentions("p.texel", "already has a table 'a'"));
    EXPECT_EQ(contents_of(scratch / "p.texel"), before);
    EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST(Pack, AppendersAtOnceLoseNoTable) {
    const Scratch scratch;
    {
        std::vector<std::jthread> appenders;
        for (const char* name : {"a", "b", "c", "d", "e", "f"}) {
            appenders.emplace_back([&, name] { Pack::append(scratch / "p.texel", {small(name)}); });
        }
    }
    EXPECT_EQ(Pack::open(scratch / "p.texel").tables().size(), 6);
}

TEST(Pack, EncodesStringsOnce) {
    const Pack pack({small("a")});
    const Strings words{"shared", "nowhere", "a"};
    const auto expected = testing::ElementsAre(1, Dictionary::absent, 0);
    const Column from_text = pack.encode(words);
    const Column from_codes = pack.encode(Column("other", words));
    EXPECT_THAT(std::vector(from_text.values<std::uint32_t>().begin(),
                            from_text.values<std::uint32_t>().end()),
                expected);
    expect_same(from_codes, from_text);
}

TEST(Pack, SuggestsTheNearestName) {
    const Pack pack({small("airports")});
    EXPECT_THAT(error_of([&] { return pack.table("airport"); }),
                mentions("did you mean 'airports'"));
    EXPECT_THAT(error_of([&] { return pack.table("airports").column("cod"); }),
                mentions("table 'airports'", "did you mean 'code'"));
}

} // namespace
} // namespace texeldb::test
