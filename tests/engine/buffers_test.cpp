// Results on the device in the application's own buffers, and codes from other packs.

#include "engine/devices.hpp"

#include <CL/cl.h>

namespace texeldb::test {
namespace {

Pack animals(const Strings& names) {
    return Pack({TableBuilder("t")
                     .add({"name", names})
                     .add({"legs", Longs{4, 2}})
                     .add(Column("wings", Longs{0, 2}).with_nulls(Mask{1, 0}))
                     .key({"name"})
                     .build()});
}

class OwnBuffers : public testing::Test {
protected:
    /// Every byte is 7.
    [[nodiscard]] Buffer mine(std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
        Mask sevens(bytes, 7);
        return Buffer::adopt(clCreateBuffer(db.context(), flags | CL_MEM_COPY_HOST_PTR, bytes,
                                            sevens.data(), nullptr));
    }
    [[nodiscard]] Strings read(const Buffer& buffer, Type type, std::size_t rows) const {
        return texts(db.download(DeviceColumn{type, rows, buffer}));
    }
    std::string lookup_error(DeviceResult result) const {
        return error_of([&] { table.lookup_into(result, names); });
    }
    [[nodiscard]] Statement select(const std::string& rest) const {
        return db.prepare("SELECT " + rest, {{"name", Type::string}});
    }

    const Database db{animals({"cat", "hen"}), storages[0].options()};
    const OpenTable table = db.table("t");
    const DeviceColumn names = db.upload(Strings{"hen", "elk", "cat"});
    const std::string joined = " FROM input i JOIN t ON t.name = i.name";
};

TEST_F(OwnBuffers, AreAllWrittenMasksIncluded) {
    const Buffer legs = mine(24);
    const Buffer legs_nulls = mine(3);
    const Buffer wings_nulls = mine(3);
    const Buffer missing = mine(3);
    DeviceResult result{.columns = {{.values = legs, .nulls = legs_nulls}, {.nulls = wings_nulls}},
                        .missing = {.values = missing}};
    for (int call = 0; call < 2; ++call) {
        table.lookup_into(result, names);
        result.wait();
        EXPECT_EQ(read(legs, Type::int64, 3), (Strings{"2", "0", "4"}));
        EXPECT_EQ(read(missing, Type::uint8, 3), (Strings{"0", "1", "0"}));
        EXPECT_EQ(read(legs_nulls, Type::uint8, 3), (Strings{"0", "1", "0"}));
        EXPECT_EQ(read(wings_nulls, Type::uint8, 3), (Strings{"0", "1", "1"}));
        EXPECT_EQ(result["legs"].nulls.get(), legs_nulls.get());
    }
}

TEST_F(OwnBuffers, AreRefusedIfTooSmallAndNothingIsWritten) {
    const Buffer first = mine(24);
    EXPECT_THAT(lookup_error({.columns = {{.values = first}, {.values = mine(23)}}}),
                mentions("`columns[1].values` is too small for 'wings'", "24 bytes", "23"));
    EXPECT_THAT(lookup_error({.columns = {{.values = first, .nulls = mine(2)}}}),
                mentions("`columns[0].nulls` is too small"));
    EXPECT_THAT(lookup_error({.missing = {.values = mine(2)}}), mentions("`missing", "too small"));
    EXPECT_EQ(read(first, Type::uint8, 24), Strings(24, "7"));

    DeviceResult sums{.columns = {{.values = mine(8)}}};
    EXPECT_THAT(error_of([&] { table.reduce_into(sums, {.ids = names, .length = 1}); }),
                mentions("too small"));
}

TEST_F(OwnBuffers, AreRefusedIfTheyCannotOrWouldNotBeWritten) {
    const Buffer whole = mine(4096);
    const cl_buffer_region start{0, 24};
    const auto part = Buffer::adopt(
        clCreateSubBuffer(whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &start, nullptr));
    EXPECT_THAT(lookup_error({.columns = {{.values = whole}, {.values = whole}}}),
                mentions("another use"));
    EXPECT_THAT(lookup_error({.columns = {{.values = whole}, {.values = part}}}),
                mentions("another use"));
    EXPECT_THAT(lookup_error({.missing = {.values = names.values}}), mentions("another use"));
    EXPECT_THAT(lookup_error({.columns = {{.values = mine(24, CL_MEM_READ_ONLY)}}}),
                mentions("read-only"));
    EXPECT_THAT(lookup_error({.columns = {{}, {}, {.values = whole}}}),
                mentions("`columns[2]", "would not be written"));
    EXPECT_THAT(lookup_error({.rows = DeviceColumn{.values = whole}}),
                mentions("`rows", "would not be written"));
}

TEST_F(OwnBuffers, LeaveTheEnginesOwnFreeToGrow) {
    DeviceResult result = table.lookup(db.upload(Strings{"cat"}));
    table.lookup_into(result, names);
    EXPECT_EQ(texts(db.download(result)["legs"]), (Strings{"2", "null", "4"}));
    result.columns[0].values = mine(8);
    EXPECT_THAT(lookup_error(result), mentions("too small"));
}

TEST_F(OwnBuffers, AreNotMistakenForAnotherColumnsMask) {
    const Buffer missing = mine(3);
    DeviceResult result{.missing = {.values = missing}};
    table.lookup_into(result, names, {.columns = {"legs"}});
    result.missing.values = mine(3);
    table.lookup_into(result, names, {.columns = {"wings"}});
    EXPECT_EQ(texts(db.download(result)["wings"]), (Strings{"2", "null", "null"}));
    EXPECT_EQ(read(missing, Type::uint8, 3), (Strings{"0", "1", "0"}));
}

TEST_F(OwnBuffers, TakeTheRowsOfEveryKindOfStatement) {
    const std::vector<std::pair<std::string, Strings>> cases{
        {"rowid FROM input", {"0", "1", "2"}},
        {"legs" + joined, {"2", "4"}},
        {"count(*)" + joined + " GROUP BY legs", {"1", "1"}}};
    for (const auto& [sql, right] : cases) {
        const Buffer values = mine(8 * right.size());
        const Buffer nulls = mine(right.size());
        DeviceQueryResult result{.columns = {{.values = values, .nulls = nulls}}};
        select(sql).run_into(result, names);
        result.wait();
        EXPECT_EQ(read(values, Type::int64, right.size()), right) << sql;
        EXPECT_EQ(read(nulls, Type::uint8, right.size()), Strings(right.size(), "0")) << sql;

        DeviceQueryResult small{.columns = {{.values = mine(8)}}};
        EXPECT_THAT(error_of([&] { select(sql).run_into(small, names); }), mentions("too small"))
            << sql;
    }
}

TEST_F(OwnBuffers, OnTheHostMayNotOverlapEachOther) {
    const Strings asked{"cat", "elk"};
    Longs legs(2);
    Longs wings(2);
    Mask missing(2);
    Mask wings_nulls(2);
    const auto answer = [&](Longs& second, Mask& its_nulls) {
        return error_of([&] {
            return table.lookup_into(
                {.columns = {{Type::int64, legs.data(), 2, missing.data()},
                             {Type::int64, second.data(), 2, its_nulls.data()}},
                 .missing = missing},
                asked);
        });
    };
    EXPECT_EQ(answer(wings, wings_nulls), "(no error)");
    EXPECT_THAT(answer(legs, wings_nulls), mentions("shares memory"));
    EXPECT_THAT(answer(wings, missing), mentions("shares memory"));
}

TEST_F(OwnBuffers, HoldCodesThatOnlyTheirOwnPackTakes) {
    const Database other(animals({"hen", "cat"}), {.queue = db.queue()});
    const DeviceColumn answered = table.lookup(names, {.columns = {"name"}})["name"];
    for (const DeviceColumn& codes : {names, answered}) {
        EXPECT_THAT(error_of([&] { return other.table("t").lookup(codes); }),
                    mentions("codes of another pack"));
        EXPECT_THAT(
            error_of([&] {
                return other.prepare("SELECT name FROM input", {{"name", Type::string}}).run(codes);
            }),
            mentions("codes of another pack"));
        EXPECT_EQ(other.download(codes).text(0), "hen");
    }
    const Database twin(animals({"cat", "hen"}), {.queue = db.queue()});
    EXPECT_EQ(twin.download(twin.table("t").lookup(names))["legs"].number(0), 2);
}

} // namespace
} // namespace texeldb::test
