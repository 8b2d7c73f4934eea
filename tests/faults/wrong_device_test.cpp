// Drivers that report no error, and give wrong texels.

#include "faults/rig.hpp"
#include "support/variables.hpp"

namespace texeldb::test {
namespace {

using testing::Not;
using Outcome = CheckReport::Outcome;

/// Each test meets the driver for the first time.
class WrongDevice : public Layered {
protected:
    WrongDevice() { set_variable("TEXELDB_CACHE", cache_.path()); }
    ~WrongDevice() override { set_variable("TEXELDB_CACHE", usual_cache_); }

    static Database opened(const char* device, Storage storage = Storage::automatic) {
        return Database(pack(),
                        {.storage = storage, .device = device, .log = [](std::string_view) {}});
    }

    static Pack pack() {
        return Pack({TableBuilder("t").add({"v", Floats{1, 2, 3, 4}, 4}).build()});
    }

    /// Resident, unless there is no device, so that it cannot go to the host.
    static bool answers_rightly(const Database& db) {
        const OpenTable table = db.table("t");
        const Result row = db.device().kind == DeviceKind::host
                               ? table.lookup(Longs{0})
                               : db.download(table.lookup(db.upload(Longs{0})));
        return std::ranges::equal(row["v"].values<float>(), Floats{1, 2, 3, 4});
    }

private:
    std::string usual_cache_ = std::getenv("TEXELDB_CACHE");
    Scratch cache_;
};

TEST_F(WrongDevice, HasTheStoragePassedOverAndNamedByACheck) {
    layer::wear({.spoils_buffers = true});
    ASSERT_FALSE(answers_rightly(opened("opencl", Storage::buffer)));
    for (int open = 0; open < 2; ++open) {
        const Database db = opened("auto");
        EXPECT_TRUE(answers_rightly(db));
        EXPECT_NE(db.device().kind, DeviceKind::host);
        EXPECT_NE(db.storage(), Storage::buffer) << db.describe();
    }

    const CheckReport report = check({.pack = pack()});
    EXPECT_FALSE(report.passed());
    ASSERT_EQ(report.lines.size(), 3);
    for (const CheckReport::Line& line : report.lines) {
        EXPECT_EQ(line.outcome, line.storage == Storage::buffer ? Outcome::wrong : Outcome::right);
    }
    EXPECT_THAT(to_string(report),
                testing::ContainsRegex("storage buffer\n  t +WRONG: .*4.0000005"));
}

TEST_F(WrongDevice, IsPassedOverIfNoStorageWorksOrRefusedIfItWasNamed) {
    layer::wear({.spoils_buffers = true, .spoils_images = true});
    const Database db = opened("auto");
    EXPECT_TRUE(answers_rightly(db));
    EXPECT_THAT(db.describe(), mentions("device: host", "passed over", "answers wrongly"));
    EXPECT_THAT(error_of([] { return opened("opencl"); }), mentions("answers wrongly", "'t'"));
}

TEST_F(WrongDevice, IsAskedAgainAboutATableThatNeedsOtherArithmetic) {
    const auto curve = [](bool log) {
        // A node fills a texel, whose spoiled bit then changes `v` by more than rounding.
        TableBuilder table("t");
        table.axis({.name = "x", .nodes = {1, 2, 5}});
        table.add({"u", Doubles{1, 2, 4}}).add({"v", Doubles{1, 2, 4}});
        return Database(Pack({(log ? table.log("v") : table).build()}), {.device = "opencl"});
    };
    curve(false);
    layer::wear({.spoils_buffers = true, .spoils_images = true});
    EXPECT_EQ(error_of([&] { return curve(false); }), "(no error)");
    EXPECT_THAT(error_of([&] { return curve(true); }), mentions("answers wrongly"));
}

TEST_F(WrongDevice, IsNotOneThatOnlyLacksImages) {
    layer::wear({.images = false});
    const CheckReport report = check({.pack = pack()});
    EXPECT_TRUE(report.passed());
    EXPECT_THAT(to_string(report), mentions("right", "left out", "no images", "passed"));
    EXPECT_THAT(to_string(report), Not(mentions("FAILED")));
}

} // namespace
} // namespace texeldb::test
