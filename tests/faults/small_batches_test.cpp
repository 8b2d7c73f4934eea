// Which batches reach the device, as a device that has stopped working shows.

#include "faults/rig.hpp"

namespace texeldb::test {
namespace {

class SmallBatches : public Layered {
protected:
    static Database opened(const char* device, Storage storage = Storage::automatic) {
        return Database(shop(),
                        {.storage = storage, .device = device, .log = [](std::string_view) {}});
    }

    static bool reaches_device(const std::function<void()>& call) {
        layer::inject({.lasts = true});
        try {
            call();
        } catch (const Error& error) {
            EXPECT_EQ(error.kind(), ErrorKind::device);
        }
        return !layer::heal().empty();
    }

    static bool reaches_device(const Database& db, const Longs& ids) {
        return reaches_device([&] { (void)db.table("items").lookup(ids); });
    }
};

TEST_F(SmallBatches, StayOnTheHostUnlessADeviceOrAStorageWasNamed) {
    const Longs ids = counting(0, 100);
    EXPECT_FALSE(reaches_device(opened("auto"), ids));
    EXPECT_THAT(opened("auto").describe(), mentions("small batches: host"));
    EXPECT_TRUE(reaches_device(opened("opencl"), ids));
    EXPECT_TRUE(reaches_device(opened("auto", Storage::buffer), ids));
}

TEST_F(SmallBatches, AreNotThoseWithFunctionsThatDevicesRoundInTheirOwnWay) {
    const Database db = opened("auto");
    EXPECT_FALSE(
        reaches_device([&] { (void)db.prepare("SELECT 2.5 * range FROM range(9)").run(); }));
    EXPECT_TRUE(reaches_device([&] { (void)db.prepare("SELECT exp(range) FROM range(9)").run(); }));
}

TEST_F(SmallBatches, AreNotThoseThatComputeWithFloatsIfTheDeviceFlushesDenormals) {
    layer::wear({.keeps_denormals = false});
    const Database db = opened("auto");
    EXPECT_FALSE(reaches_device(db, counting(0, 100)));
    EXPECT_TRUE(
        reaches_device([&] { (void)db.prepare("SELECT 2.5 * range FROM range(9)").run(); }));
}

TEST_F(SmallBatches, IncludeLargerOnesUntilCompilingHasBecomeWorthIt) {
    const Database db = opened("auto");
    const Longs ids = counting(0, 500'000);
    std::vector<bool> reached(30);
    std::generate(reached.begin(), reached.end(), [&] { return reaches_device(db, ids); });
    EXPECT_FALSE(reached.front());
    EXPECT_TRUE(reached.back());
    EXPECT_TRUE(std::is_sorted(reached.begin(), reached.end()));
    EXPECT_FALSE(reaches_device(db, counting(0, 100)));
}

} // namespace
} // namespace texeldb::test
