// All that the headers allow several threads to do at once. `tools/sanitize thread` looks for
// races.

#include "engine/sample_packs.hpp"
#include "faults/rig.hpp"

#include <latch>
#include <thread>

namespace texeldb::test {
namespace {

constexpr std::size_t thread_count = 4;

void at_once(const std::function<void(std::size_t thread)>& work) {
    std::latch start(thread_count);
    std::vector<std::jthread> threads;
    for (std::size_t thread = 0; thread < thread_count; ++thread) {
        threads.emplace_back([&, thread] {
            start.arrive_and_wait();
            EXPECT_NO_THROW(work(thread));
        });
    }
}

using Threads = Layered;

TEST_F(Threads, ShareADatabaseFromItsFirstCall) {
    layer::wear({.discrete_gpu = true});
    const Database alone(shop(), quiet_options());
    const Database shared(shop(), quiet_options());
    for (const Use& use : uses()) {
        const Answers right = use.run(alone);
        at_once([&](std::size_t) { EXPECT_EQ(use.run(shared), right) << use.name; });
    }
}

TEST_F(Threads, OpenDatabasesOnOnePack) {
    const Use& use = use_named("lookup");
    const Answers right = use.run(Database(shop(), {.device = "host"}));
    at_once([&](std::size_t) { EXPECT_EQ(use.run(Database(shop(), quiet_options())), right); });
}

TEST_F(Threads, AllHearOfALostDevice) {
    const Database db(shop(), quiet_options());
    layer::inject({.stage = layer::Stage::command, .spared = 2, .lasts = true});
    at_once([&](std::size_t) {
        EXPECT_THAT(error_of([&] { return use_named("lookup").run(db); }), mentions("CL_"));
    });
}

// These tables are large enough for building, laying out and answering to use every core.
TEST_F(Threads, BuildAndAnswerLargeTablesOnTheHost) {
    constexpr std::size_t rows = 140000;
    const Longs numbers = counting(0, rows);
    Longs groups = numbers;
    std::ranges::transform(groups, groups.begin(), [](auto number) { return number % 1000; });
    const auto table = [&](const char* name) {
        return TableBuilder(name).add({"group", groups}).add({"n", numbers});
    };
    const Pack pack(
        {table("keys").key({"n"}).build(), table("series").key({"group"}).asof("n").build()});
    const Database host(pack, {.device = "host"});
    at_once([&](std::size_t thread) {
        if (thread == 0) {
            EXPECT_EQ(host.placements().size(), 2);
        } else if (thread == 1) {
            EXPECT_THAT(host.header(), mentions("series_"));
        } else if (thread == 2) {
            EXPECT_EQ(host.table("keys").lookup(numbers).miss_count(), 0);
        } else {
            EXPECT_EQ(host.table("series").lookup({groups, numbers}).miss_count(), 0);
        }
    });
}

TEST_F(Threads, AppendToOneFileAndReadIt) {
    const Scratch scratch;
    at_once([&](std::size_t thread) {
        const std::string name = std::to_string(thread);
        Pack::append(scratch / "p.texel", {small(name)});
        EXPECT_EQ(Pack::open(scratch / "p.texel").table(name).rows(), 2);
    });
    EXPECT_EQ(Pack::open(scratch / "p.texel").tables().size(), thread_count);
}

} // namespace
} // namespace texeldb::test
