// What the specification lets a phone's device lack.

#include "faults/rig.hpp"

namespace texeldb::test {
namespace {

using EmbeddedDevice = Layered;

TEST_F(EmbeddedDevice, ThatRoundsTowardsZeroMovesValuesButComputesNone) {
    layer::wear({.rounds_to_nearest = false});
    const Database db(shop(), quiet_options());
    EXPECT_EQ(db.table("items").lookup(Longs{1}).note, "");
    EXPECT_THAT(db.prepare("SELECT range / 3.0 FROM range(9)").run().note,
                mentions("host", "round"));
    const Database curve(Pack({TableBuilder("t")
                                   .axis({.name = "x", .nodes = {0, 4}})
                                   .add({"v", Floats{1, 3}})
                                   .build()}),
                         quiet_options());
    const Result middle = curve.table("t").lookup(Floats{1});
    EXPECT_EQ(middle["v"].number(0), 1.5);
    EXPECT_THAT(middle.note, mentions("host", "round"));
}

TEST_F(EmbeddedDevice, WithFewArgumentsGivesManyColumnsInSeveralKernels) {
    layer::wear({.argument_bytes = 256});
    TableBuilder builder("t");
    for (std::int64_t column = 0; column < 18; ++column) {
        builder.add(Column("c" + std::to_string(column), Longs{column, 0}).with_nulls(Mask{0, 1}));
    }
    const Result rows =
        Database(Pack({builder.build()}), quiet_options()).table("t").lookup(Longs{0, 1});
    EXPECT_EQ(rows.note, "");
    for (std::size_t column = 0; column < 18; ++column) {
        EXPECT_EQ(texts(rows.columns.at(column)), (Strings{std::to_string(column), "null"}));
    }
}

TEST_F(EmbeddedDevice, WhoseCompilerRefusesLargeWorkGroupsGetsSmallerOnes) {
    layer::wear({.discrete_gpu = true, .required_group_size = 32});
    // A new constant makes a kernel that no cache holds.
    const std::string shift = std::to_string(std::random_device()());
    const QueryResult rows = Database(Pack(), quiet_options())
                                 .prepare("SELECT max(range + " + shift + ") FROM range(1)")
                                 .run();
    EXPECT_EQ(rows.note, "");
    EXPECT_EQ(rows.columns[0].format(0), shift);
}

} // namespace
} // namespace texeldb::test
