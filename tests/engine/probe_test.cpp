#include "device/opencl/backend.hpp"
#include "probe/budget.hpp"
#include "probe/inference.hpp"

#include <texeldb/texeldb.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <random>

namespace texeldb::test {
namespace {

using namespace detail;
using Points = std::vector<CostCurve::Point>;
using testing::AllOf;
using testing::Ge;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Le;

Points curve_of(const std::function<double(double)>& cost, std::size_t most = 256 << 20) {
    Points points;
    for (const std::size_t bytes : table_sizes(4096, most, 6)) {
        points.push_back({bytes, cost(static_cast<double>(bytes))});
    }
    return points;
}

/// The share of random reads that miss a cache.
double misses(double table, double cache) { return std::max(0.0, 1 - cache / table); }

double two_caches(double bytes) { return 1 + 4 * misses(bytes, 200e3) + 12 * misses(bytes, 30e6); }

/// Every sample is a little off, and one in twenty was interrupted.
class Noise {
public:
    Noise(unsigned seed, double size) : random_(seed), factor_(1 - size, 1 + size) {}

    double operator()(double value) {
        return value * factor_(random_) * (random_() % 20 == 0 ? 3 : 1);
    }

private:
    std::mt19937 random_;
    std::uniform_real_distribution<double> factor_;
};

auto about(double value, double ratio) { return AllOf(Ge(value / ratio), Le(value * ratio)); }

TEST(CacheLevels, AreWhereTheCurveSteps) {
    const std::vector<CacheLevel> levels = find_levels(curve_of(two_caches));
    ASSERT_EQ(levels.size(), 2U);
    EXPECT_THAT(levels[0].bytes, about(200e3, 1.13));
    EXPECT_THAT(levels[0].seconds_per_read, about(1, 1.02));
    EXPECT_THAT(levels[1].bytes, about(30e6, 1.13));
    EXPECT_THAT(levels[1].seconds_per_read, about(5, 1.04));
    EXPECT_EQ(last_cache_bytes(curve_of(two_caches)), levels[1].bytes);
}

TEST(CacheLevels, SurviveNoise) {
    for (unsigned seed = 0; seed < 100; ++seed) {
        Noise noise(seed, 0.04);
        const auto levels = find_levels(curve_of([&](double at) { return noise(two_caches(at)); }));
        ASSERT_EQ(levels.size(), 2U) << seed;
        EXPECT_THAT(levels[0].bytes, about(200e3, 1.45)) << seed;
        EXPECT_THAT(levels[1].bytes, about(30e6, 1.45)) << seed;
    }
}

TEST(CacheLevels, AreNotFoundInNoise) {
    for (unsigned seed = 0; seed < 100; ++seed) {
        Noise noise(seed, 0.1);
        EXPECT_THAT(find_levels(curve_of([&](double) { return noise(1); })), IsEmpty()) << seed;
    }
}

TEST(CacheLevels, AreNotFoundOnASlope) {
    for (int percent = -20; percent < 100; percent += 2) {
        const double power = percent / 100.0;
        const Points slope = curve_of([&](double bytes) { return std::pow(bytes, power); });
        EXPECT_THAT(find_levels(slope), IsEmpty()) << power;
        EXPECT_FALSE(last_cache_bytes(slope)) << power;
    }
}

TEST(CacheLevels, NeedPointsOnBothSides) {
    EXPECT_THAT(find_levels({}), IsEmpty());
    EXPECT_THAT(find_levels(Points{{4096, 1}, {8192, 9}}), IsEmpty());
    EXPECT_THAT(find_levels(curve_of([](double bytes) { return bytes > 200e6 ? 9 : 1; })),
                IsEmpty());
}

TEST(LastCache, IsNotTakenFromACurveThatEndsEarly) {
    const Points points = curve_of(two_caches, 16 << 20);
    EXPECT_EQ(find_levels(points).size(), 1U);
    EXPECT_FALSE(last_cache_bytes(points));
}

TEST(LastCache, IsNotOneThatAGradualRiseFollows) {
    const Points points = curve_of([](double bytes) {
        return (1 + 4 * misses(bytes, 200e3)) * std::pow(std::max(1.0, bytes / 500e3), 0.3);
    });
    EXPECT_EQ(find_levels(points).size(), 1U);
    EXPECT_FALSE(last_cache_bytes(points));
}

/// The map of a cache where the read after a miss costs `share(x, y)` of another miss.
MissMap map_of(const std::function<double(std::size_t, std::size_t)>& share, double penalty = 100) {
    Noise noise(1, 0.02);
    PairTimings timings{.columns = 32, .most_miss_seconds = 150};
    timings.near.resize(32 * 8);
    for (std::size_t sample = 0; sample < 7 * timings.near.size(); ++sample) {
        const std::size_t cell = sample % timings.near.size();
        timings.hit.push_back(noise(300));
        timings.miss.push_back(noise(300 + penalty));
        timings.near[cell].push_back(noise(300 + penalty * share(cell % 32, cell / 32)));
    }
    MissMap map;
    read_misses(timings, map);
    return map;
}

TEST(MissMaps, ShowTheBlockThatComesIn) {
    for (const auto& shape : {std::pair{1U, 1U}, {2U, 1U}, {8U, 1U}, {2U, 2U}, {4U, 4U}}) {
        const auto outside = [&](std::size_t x, std::size_t y) {
            return x / shape.first != 10 / shape.first || y >= shape.second;
        };
        const MissMap map = map_of(outside);
        EXPECT_EQ(map.bytes, 16 * shape.first * shape.second);
        EXPECT_NEAR(map.miss_seconds, 100, 5);
        ASSERT_EQ(map.texels.size(), 256U);
        for (const MissMap::Texel& texel : map.texels) {
            EXPECT_EQ(texel.presence,
                      outside(texel.x, texel.y) ? Presence::absent : Presence::cached);
        }
    }
}

TEST(MissMaps, AreEmptyWhenAMissIsLostInTheNoise) {
    for (const double penalty : {-50, 0, 8}) {
        const MissMap map = map_of([](std::size_t x, std::size_t) { return x != 10; }, penalty);
        EXPECT_THAT(map.texels, IsEmpty()) << penalty;
        EXPECT_FALSE(map.bytes) << penalty;
    }
}

TEST(MissMaps, AreEmptyWhenOneMissCostsAsMuchAsTwo) {
    EXPECT_THAT(map_of([](std::size_t x, std::size_t) { return x != 10; }, 200).texels, IsEmpty());
}

TEST(MissMaps, ArePlannedFromTheLatencyCurve) {
    const Points points = curve_of(two_caches);
    const Eviction eviction = plan_eviction({points, find_levels(points)});
    EXPECT_THAT(eviction.bytes, about(800e3, 1.13));
    EXPECT_THAT(eviction.most_miss_seconds, AllOf(Ge(4), Le(7))) << "one miss costs 4";
    EXPECT_EQ(plan_eviction({}).bytes, 1U << 20);
}

TEST(MissMaps, GiveNoSizeWhileATexelIsInDoubt) {
    const MissMap map = map_of([](std::size_t x, std::size_t) { return x == 11 ? 0.5 : x != 10; });
    EXPECT_EQ(map.texels.at(11).presence, Presence::unclear);
    EXPECT_FALSE(map.bytes);
    EXPECT_FALSE(map_of([](std::size_t, std::size_t) { return 0; }).bytes);
}

TEST(MissMaps, AreEmptyWhenTimeRanOutBeforeEveryTexel) {
    MissMap map;
    read_misses({.columns = 2, .hit = {1}, .miss = {2}, .near = {{1}, {}}}, map);
    EXPECT_THAT(map.texels, IsEmpty());
}

TEST(CacheBudget, IsEstimatedOnceAndGivesWayToAProbe) {
    const DeviceList list = list_devices();
    DeviceInfo info = list.devices.at(choose_device(list).index.value());
    info.driver = std::to_string(std::random_device{}()); // Nothing is stored for this one.
    const auto opened = opencl::open(info);
    const Device& device = *opened;
    const std::size_t estimate = cache_budget(device);
    EXPECT_THAT(estimate, AllOf(Ge(512U << 10), Le(conclusive_bytes / 2)));
    EXPECT_EQ(cache_budget(device), estimate);
    remember_cache_budget(info, 1234567);
    EXPECT_EQ(cache_budget(device), 1234567U);
}

Error failure_of(const ProbeOptions& options) {
    try {
        probe(options);
    } catch (const Error& error) {
        return error;
    }
    return {ErrorKind::data, "it did not fail"};
}

TEST(Probe, MeasuresEveryStorage) {
    std::vector<double> fractions;
    const ProbeReport report = probe({.largest_table_bytes = 64 << 10,
                                      .time_limit = std::chrono::minutes(20),
                                      .progress = [&](std::string_view, double fraction) {
                                          fractions.push_back(fraction);
                                          return true;
                                      }});
    EXPECT_THAT(report.notes, IsEmpty());
    ASSERT_EQ(report.curves.size(), 3U);
    for (const StorageCurves& curves : report.curves) {
        for (const CostCurve& curve : {curves.throughput, curves.latency}) {
            ASSERT_EQ(curve.points.size(), 25U);
            EXPECT_EQ(curve.points.back().bytes, 64U << 10);
            EXPECT_THAT(curve.points, testing::Each(testing::Field(
                                          &CostCurve::Point::seconds_per_read, testing::Gt(0))));
        }
    }
    ASSERT_EQ(report.misses.size(), 3U);
    EXPECT_EQ(report.misses[0].width, 7000U);
    EXPECT_EQ(report.misses[0].height, 1U);
    EXPECT_FALSE(report.cache_bytes) << "so short a curve cannot show the last cache";
    EXPECT_TRUE(std::ranges::is_sorted(fractions));
    EXPECT_THAT(fractions.back(), AllOf(Ge(0.99), Le(1)));
}

TEST(Probe, StopsWhenTold) {
    const auto early = [](std::string_view, double fraction) { return fraction == 0; };
    EXPECT_EQ(failure_of({.largest_table_bytes = 64 << 10, .progress = early}).kind(),
              ErrorKind::cancelled);
}

TEST(Probe, SaysWhyItCannotRun) {
    using std::chrono::nanoseconds;
    EXPECT_THAT(failure_of({.device = "host"}).what(), HasSubstr("needs an OpenCL device"));
    EXPECT_THAT(failure_of({.largest_table_bytes = 100}).what(), HasSubstr("largest table"));
    EXPECT_THAT(failure_of({.time_limit = nanoseconds(0)}).what(), HasSubstr("time limit"));
    EXPECT_THAT(failure_of({.time_limit = nanoseconds(1)}).what(), HasSubstr("out of time"));
}

} // namespace
} // namespace texeldb::test
