// How `Options::launch_budget` cuts batches, seen by counting launches instead of timing them.

#include "engine/devices.hpp"
#include "harness/launch_log.hpp"

#ifdef __linux__

namespace texeldb::test {
namespace {

using bench::Launch;
using bench::LaunchLog;
using Seconds = std::chrono::duration<double>;

constexpr std::size_t group = 32;
constexpr std::size_t count = 1000 * group;

class LaunchBudget : public testing::Test {
protected:
    LaunchBudget() {
        std::ranges::generate(rows, [&] { return static_cast<std::int64_t>(random() % 110); });
    }

    [[nodiscard]] Database open(Seconds budget) const {
        Options options = storages[0].options({.work_group_size = group, .queries_per_item = 1});
        options.launch_budget = budget;
        return Database(pack, options);
    }

    /// The work-items of each launch of a call, which must give the host's answers.
    template <class Call>
    std::vector<std::size_t> launches(Seconds budget, const Result& expected, const Call& call) {
        const Database db = open(budget);
        LaunchLog log;
        expect_same(call(db, db.table("t")), expected);
        std::vector<std::size_t> sizes;
        std::ranges::transform(log.take(), std::back_inserter(sizes), &Launch::work_items);
        return sizes;
    }

    std::vector<std::size_t> lookups(Seconds budget, const char* column = "narrow") {
        const LookupOptions options{.columns = {column}};
        return launches(budget, on_host(pack).lookup(rows, options),
                        [&](const Database& db, const OpenTable& table) {
                            return db.download(table.lookup(db.upload(rows), options));
                        });
    }

    /// Cuts the lookups into a few launches, whatever the device is thought capable of.
    Seconds tight_budget() {
        Seconds budget = std::chrono::milliseconds(1);
        while (lookups(budget).size() < 3) {
            budget /= 2;
        }
        return budget;
    }

    std::mt19937_64 random{1};
    Longs rows = Longs(count);
    Pack pack{{TableBuilder("t")
                   .add({"narrow", counting(0, 100)})
                   .add(awkward_column("wide", {Type::uint32, 64}, 100, random))
                   .build()}};
};

TEST_F(LaunchBudget, LeavesAShortBatchWhole) {
    EXPECT_THAT(lookups(Options{}.launch_budget), testing::ElementsAre(count));
    EXPECT_THAT(lookups(Seconds(INFINITY)), testing::ElementsAre(count));
}

TEST_F(LaunchBudget, BoundsEveryLaunchByItsShareOfTheWork) {
    const Seconds budget = tight_budget();
    const std::size_t longest = std::ranges::max(lookups(budget));
    EXPECT_THAT(lookups(budget / 8), testing::Each(testing::Le(longest / 8 + group)));
    EXPECT_THAT(lookups(budget, "wide"), testing::Each(testing::Le(longest / 4)));

    const Bags bags{.ids = rows, .length = 50};
    const BagOptions options{.columns = {"narrow"}};
    const auto of_bags = launches(
        budget, on_host(pack).reduce(bags, options),
        [&](const Database&, const OpenTable& table) { return table.reduce(bags, options); });
    EXPECT_GE(of_bags.size(), count / longest);
}

TEST_F(LaunchBudget, StopsAtOneWorkGroupOnHostArraysToo) {
    const LookupOptions options{.columns = {"narrow"}};
    const auto sizes = launches(
        Seconds(1e-15), on_host(pack).lookup(rows, options),
        [&](const Database&, const OpenTable& table) { return table.lookup(rows, options); });
    EXPECT_EQ(sizes, std::vector(count / group, group));
}

TEST_F(LaunchBudget, MustBeAboveZero) {
    for (const double seconds : {0.0, -1.0, double{NAN}}) {
        EXPECT_THAT(error_of([&] { return open(Seconds(seconds)); }),
                    mentions("launch_budget", "above 0"));
    }
}

} // namespace
} // namespace texeldb::test

#endif
