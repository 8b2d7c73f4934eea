// The harness must catch contenders that are wrong, idle or broken.

#include "harness/batch.hpp"
#include "harness/process.hpp"
#include "support/support.hpp"
#include "workloads/sampler_job.hpp"

#include <cmath>
#include <set>

#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace texeldb::bench {
namespace {

using test::error_of;
using test::mentions;
using testing::ElementsAre;
using testing::Field;

template <class T>
Answers answers_of(const std::vector<T>& values, const std::vector<std::uint8_t>& missing = {}) {
    return {.count = values.size(),
            .parts = {{reinterpret_cast<const std::byte*>(values.data()), sizeof(T)}},
            .missing =
                missing.empty() ? nullptr : reinterpret_cast<const std::byte*>(missing.data())};
}

TEST(Check, NamesTheFirstWrongWordOrMask) {
    const std::vector<int> right{7, 0, 9};
    const Reference reference{.answer_bytes = 4,
                              .exact = [&](std::size_t i) { return i == 1 ? nullptr : &right[i]; }};
    const auto verdict = [&](const std::vector<int>& values,
                             const std::vector<std::uint8_t>& mask) {
        return error_of([&] { return check(answers_of(values, mask), reference); });
    };
    EXPECT_EQ(verdict(right, {0, 1, 0}), "(no error)");
    EXPECT_THAT(verdict({7, 0, 8}, {0, 1, 0}), mentions("query 2", "0x00000008", "0x00000009"));
    EXPECT_THAT(verdict({7, 5, 8}, {0, 1, 0}), mentions("query 1"));
    EXPECT_THAT(verdict(right, {0, 0, 0}), mentions("query 1", "mask"));
    EXPECT_THAT(verdict(right, {poison, 1, 0}), mentions("query 0", "mask"));
    EXPECT_THAT(error_of([&] { return check(answers_of(std::vector<double>(3)), reference); }),
                mentions("8 bytes, not 4"));
}

TEST(Check, AllowsTheToleranceAndNoMore) {
    const Reference reference{.answer_bytes = 4,
                              .close = [](std::size_t, std::span<double> out) { out[0] = 0.5; },
                              .tolerance = 1e-3};
    const auto checksum = [&](float a, float b) {
        return check(answers_of(std::vector{a, b}), reference);
    };
    EXPECT_NE(checksum(0.5F, 0.5005F), checksum(0.5005F, 0.5F));
    EXPECT_NE(checksum(0.5F, 0.5F), checksum(0.5F, std::nextafter(0.5F, 1.0F)));
    EXPECT_THAT(error_of([&] { return checksum(0.5F, 0.502F); }), mentions("query 1", "0.502"));
    EXPECT_THAT(error_of([&] { return checksum(NAN, 0.5F); }), mentions("query 0", "nan"));
}

TEST(SamplerJob, AtFullScaleIsTheWholeJobAndRepeatsNoLaunch) {
    const SamplerJob job = SamplerJob::at_scale(1);
    EXPECT_EQ(job.lookups(), 7600ULL * 512 * 200 * 64);
    std::set<std::uint32_t> starts;
    for (std::size_t launch = 0; launch < job.launches; ++launch) {
        starts.insert(job.first_walk(launch));
    }
    EXPECT_EQ(starts.size(), 7600U);
}

TEST(SamplerJob, ExpectsWhatEveryLaunchAddsOnceThePoolHasWrapped) {
    const SamplerJob job{.launches = 4000, .height = 1};
    ASSERT_GT(job.launches * job.items(), SamplerJob::pool);
    const auto digests =
        generate(1000, [](std::size_t row) { return random_values.index(row, 1 << 30); });
    const auto expected = job.expected_sums(digests);
    for (const std::size_t item : {0, 511}) {
        std::uint32_t sum = SamplerJob::initial_sum;
        for (std::size_t launch = 0; launch < job.launches; ++launch) {
            sum += SamplerJob::follow(job.first_walk(launch) + item, digests.size(),
                                      [&](std::size_t row) { return digests[row]; });
        }
        EXPECT_EQ(expected[item], sum);
    }
}

TEST(Fits, FollowsTheImageLimits) {
    DeviceInfo device{.max_allocation_bytes = 1 << 20,
                      .images = true,
                      .max_image_width = 10,
                      .max_image_height = 10,
                      .max_image_buffer_texels = 50};
    EXPECT_TRUE(fits(device, Storage::image, 1600));
    EXPECT_FALSE(fits(device, Storage::image, 1601));
    EXPECT_FALSE(fits(device, Storage::image, 1600, 9));
    EXPECT_FALSE(fits(device, Storage::image_buffer, 801));
    device.images = false;
    EXPECT_FALSE(fits(device, Storage::image, 16));
    EXPECT_TRUE(fits(device, Storage::buffer, 1601));
}

/// A race to read the rows 0, 1, 2 of a table in which they hold 0, 1, 2.
class SmallRace : public testing::Test {
protected:
    void SetUp() override {
        const DeviceList list = list_devices();
        const DeviceChoice choice = choose_device(list);
        if (!choice.index) {
            GTEST_SKIP() << "there is no OpenCL device";
        }
        session.emplace(list.devices[*choice.index]);
        const Table table =
            TableBuilder("t").add({"v", std::vector{0.0F, 1.0F, 2.0F, 2.001F}}).build();
        const auto row_number = [](std::size_t i, std::span<double> out) { out[0] = i; };
        race.emplace(
            bench::Setup{*session, settings, "small", 1},
            Batch{.pack = Pack({table}),
                  .answers = 3,
                  .reference = {.answer_bytes = 4, .close = row_number, .tolerance = 0.01}});
    }

    DeviceColumn ids_ending_in(int last) {
        return race->upload(generate(3, [&](int i) { return i == 2 ? last : i; }));
    }

    void enter_kernel(const std::string& body) {
        race->handwritten({.source = "__kernel void k(__global float* out, uint count) {"
                                     "uint i = get_global_id(0); if (i < count) {" +
                                     body + "}}",
                           .kernel = "k"});
    }

    static auto passes() { return Field(&Record::status, Status::checked); }
    static auto fails_with(const char* text) {
        return testing::AllOf(Field(&Record::status, Status::failed),
                              Field(&Record::reason, mentions(text)));
    }

    Settings settings{.configurations = {{Storage::buffer}}};
    std::optional<Session> session;
    std::optional<BatchRace> race;
};

TEST_F(SmallRace, ReportsEachFailureAndGoesOn) {
    race->texeldb(ids_ending_in(1));
    enter_kernel("not OpenCL");
    enter_kernel("if (i != 0) out[i] = i;");
    enter_kernel("out[i] = i;");
    race->openmp<float>([](std::size_t, float* out) { *out = 0; });
    const WorkloadResults results = race->run();
    EXPECT_THAT(results.records,
                ElementsAre(fails_with("query 2"), fails_with("did not compile"),
                            fails_with("query 0"), passes(), fails_with("query 1")));
    EXPECT_FALSE(results.passed());
}

TEST_F(SmallRace, GivesNoCreditForAnotherContendersAnswers) {
    race->texeldb(ids_ending_in(2));
    enter_kernel("out[i] = i;");
    enter_kernel("");
    EXPECT_THAT(race->run().records, ElementsAre(passes(), passes(), fails_with("query 0")));
}

TEST_F(SmallRace, ChecksTheHostEngineToo) {
    settings.configurations = {{.storage = Storage::buffer, .device = "host"}};
    race->texeldb(ids_ending_in(2));
    race->texeldb(ids_ending_in(1));
    EXPECT_THAT(race->run().records, ElementsAre(passes(), fails_with("query 2")));
}

TEST_F(SmallRace, WantsTheSameBitsFromTexelDB) {
    race->texeldb(ids_ending_in(2));
    race->texeldb(ids_ending_in(3));
    EXPECT_THAT(race->run().records, ElementsAre(passes(), fails_with("not the same bits")));
}

#ifdef __linux__
TEST(PageMerging, ResumesWhenTheOutermostPauseEnds) {
    const auto state = [] { return ::prctl(PR_GET_THP_DISABLE, 0L, 0L, 0L, 0L); };
    if (state() != 0) {
        GTEST_SKIP() << "this process has no huge pages to begin with";
    }
    {
        const PageMergingPause outer;
        EXPECT_EQ(state(), 1);
        {
            const PageMergingPause inner;
        }
        EXPECT_EQ(state(), 1);
    }
    EXPECT_EQ(state(), 0);
}
#endif

} // namespace
} // namespace texeldb::bench
