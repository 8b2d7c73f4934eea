// texeldb-bench as its user sees it, at a tiny scale.

#include "harness/data.hpp"
#include "harness/process.hpp"
#include "harness/timeline.hpp"
#include "program.hpp"
#include "support/support.hpp"
#include "workloads/workloads.hpp"

#include <nlohmann/json.hpp>

#include <cstring>
#include <set>
#include <sstream>

namespace texeldb::bench {
namespace {

using test::mentions;
using testing::ElementsAre;
using testing::SizeIs;
using Words = std::vector<std::string>;

struct Output {
    int status;
    std::string out;
    std::string err;
};

Output run(const Words& arguments) {
    std::ostringstream out;
    std::ostringstream err;
    const int status = run_program(arguments, out, err);
    return {status, out.str(), err.str()};
}

/// Runs workloads that must pass, and gives their records.
nlohmann::json records_of(Words arguments) {
    arguments.insert(arguments.end(), {"--scale", "1e-6", "--json"});
    const Output output = run(arguments);
    EXPECT_EQ(output.status, 0) << output.err;
    auto records = nlohmann::json::parse(output.out);
    for (const auto& record : records) {
        EXPECT_EQ(record.at("checked"), true) << record;
        EXPECT_GT(record.at("per_second"), 0) << record;
        EXPECT_GE(record.at("rounds"), 7) << record;
        EXPECT_NE(record.at("device"), "") << record;
    }
    return records;
}

Words each(const nlohmann::json& records, const char* field) {
    Words values;
    for (const auto& record : records) {
        values.push_back(record.at(field).is_null() ? "" : record.at(field));
    }
    return values;
}

std::set<std::string> distinct(const Words& words) { return {words.begin(), words.end()}; }

/// Arbitrary bits in every type, with nulls and with names that OpenCL would not accept.
Table awkward_table() {
    constexpr std::size_t rows = 501;
    TableBuilder builder("17p-cmp");
    std::uint64_t seed = 0;
    for (const char* name : {"i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32",
                             "f64", "i8[3]", "f32[16]", "f32[5]", "i64[2]", "f16[2]", "f64[3]"}) {
        const ColumnType type = parse_type(name);
        const Random random(++seed);
        const auto bytes = generate(rows * type.bytes(), [&](std::size_t i) {
            return static_cast<std::uint8_t>(random.bits(i));
        });
        builder.add(bytes.column(name, type));
    }
    std::vector<std::uint8_t> nulls(rows);
    std::vector<bool> flags(rows);
    std::vector<Date> dates(rows);
    std::vector<Timestamp> times(rows);
    Words keys(rows);
    for (int row = 0; row < static_cast<int>(rows); ++row) {
        nulls[row] = row % 7 == 0;
        flags[row] = row % 3 == 0;
        dates[row] = {row - 100};
        times[row] = {(row * 37 % 501 - 100) * microseconds_per_day};
        keys[row] = std::to_string(row % 11);
    }
    return builder.add(Column("float", flags))
        .add(Column("x*/y", dates).with_nulls(nulls))
        .add(Column("row", times))
        .add(Column("db", ColumnView(keys)))
        .key({"db"})
        .asof("row")
        .build();
}

class OnDevice : public testing::Test {
protected:
    void SetUp() override {
        if (!choose_device(list_devices()).index) {
            GTEST_SKIP() << "there is no OpenCL device";
        }
    }
};

TEST_F(OnDevice, EveryUsualWorkloadGivesCheckedRecords) {
    const auto records = records_of({"--storage", "buffer"});
    EXPECT_THAT(distinct(each(records, "workload")),
                SizeIs(std::ranges::count(all_workloads(), false, &Workload::only_if_named)));
    EXPECT_THAT(distinct(each(records, "contender")),
                ElementsAre("handwritten", "openmp", "texeldb", "unfused"));
}

TEST_F(OnDevice, StarGivesTheSameSumsFusedOrNot) {
    const auto records = records_of({"star", "--storage", "buffer", "--only", "texeldb"});
    EXPECT_THAT(each(records, "contender"), ElementsAre("texeldb", "unfused"));
    EXPECT_THAT(distinct(each(records, "checksum")), SizeIs(1));
}

TEST_F(OnDevice, SamplerGivesOneChecksumUnderEveryStorage) {
    const auto records = records_of({"sampler"});
    EXPECT_THAT(each(records, "storage"), ElementsAre("auto", "image", "image-buffer", "buffer",
                                                      "image", "image-buffer", "buffer", ""));
    EXPECT_THAT(distinct(each(records, "checksum")), SizeIs(1));
    EXPECT_NE(records.at(0).at("chosen_storage"), "auto");
    EXPECT_EQ(records.at(1).at("image_format"), "RGBA float");
    EXPECT_EQ(records.at(4).at("image_format"), "RGBA float");
}

TEST_F(OnDevice, TuningFlagsReplaceTheUsualContenders) {
    const Words flags{"storage=image,image_width=70,grid_layout=bricks",
                      "work_group_size=32,queries_per_item=2,cooperative=false"};
    const auto records = records_of({"trilinear", "--only", "texeldb", "--storage", "buffer",
                                     "--tuning", flags[0], "--tuning", flags[1]});
    EXPECT_EQ(each(records, "tuning"), flags);
    EXPECT_THAT(each(records, "storage"), ElementsAre("image", "buffer"));
    EXPECT_THAT(distinct(each(records, "checksum")), SizeIs(1));
}

TEST_F(OnDevice, AStorageThatDoesNotFitIsSkipped) {
    const Output output = run({"gather", "--scale", "1e-6", "--tuning", "storage=buffer",
                               "--tuning", "storage=image,image_width=100000000"});
    EXPECT_EQ(output.status, 0) << output.out;
    EXPECT_THAT(output.out, mentions("skipped", "handwritten", "1.00x", "checked exactly"));
}

TEST_F(OnDevice, SamplerReadsAnyTableOfAPackButAGrid) {
    const test::Scratch scratch;
    const std::string path = (scratch / "my pack.texel").string();
    const Table grid =
        TableBuilder("grid").axis({"x", {0, 1}}).add({"y", std::vector{1.0F, 2.0F}}).build();
    Pack({grid, awkward_table()}).save(path);

    const auto records = records_of({"--pack", path, "--storage", "image"});
    EXPECT_THAT(each(records, "contender"), ElementsAre("texeldb", "handwritten", "openmp"));
    EXPECT_EQ(records.at(0).at("rows"), 501);

    const Output refused = run({"sampler", "--pack", path, "--table", "grid"});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.out + refused.err, mentions("table 'grid' is a grid"));
}

TEST_F(OnDevice, AFailedWorkloadDoesNotStopTheNext) {
    const test::Scratch scratch;
    const Output output = run({"sampler", "gather", "--pack", (scratch / "none.texel").string(),
                               "--scale", "1e-6", "--only", "openmp", "--json"});
    EXPECT_EQ(output.status, 1);
    const auto records = nlohmann::json::parse(output.out);
    ASSERT_THAT(each(records, "workload"), ElementsAre("sampler", "gather"));
    EXPECT_THAT(records[0].at("error"), mentions("none.texel"));
    EXPECT_EQ(records[0].at("checked"), false);
    EXPECT_EQ(records[1].at("checked"), true);
}

TEST_F(OnDevice, LimitsGivesThePartsAndEachWorkloadWithATarget) {
    const auto records = records_of({"limits"});
    EXPECT_THAT(each(records, "variant"),
                ElementsAre("first-level", "second-level", "reads", "writes", "sampler", "gather",
                            "bag", "key", "range", "range-skewed", "curve", "trilinear",
                            "trilinear4", "star"));
    EXPECT_EQ(records.at(5).at("bytes_out"), 17);
}

TEST_F(OnDevice, SweepComparesAutoWithTheBestStorageAtEveryPoint) {
    const Output output = run({"sweep", "--scale", "2e-5", "--json"});
    ASSERT_EQ(output.status, 0) << output.err;
    const auto records = nlohmann::json::parse(output.out);
    ASSERT_THAT(records, SizeIs(2 * 4 * 4)); // Two sizes, at this scale.
    EXPECT_EQ(records.back().at("rows"), 12'500);
    EXPECT_THAT(distinct(each(records, "variant")),
                ElementsAre("clustered", "random", "sorted", "zipf"));
    EXPECT_THAT(distinct(each(records, "checksum")), SizeIs(2 * 4));
    for (std::size_t first = 0; first < records.size(); first += 4) {
        const auto rate = [&](std::size_t i) -> double {
            return records[first + i].at("per_second");
        };
        const double gap = 1 - rate(0) / std::max({rate(0), rate(1), rate(2), rate(3)});
        EXPECT_EQ(records[first].at("storage"), "auto");
        EXPECT_DOUBLE_EQ(records[first].at("behind_best"), gap);
        EXPECT_EQ(records[first].contains("warnings"), gap > 0.05);
    }
}

TEST_F(OnDevice, LatencyRacesTheHostAtEverySize) {
    const auto records = records_of({"latency", "--storage", "buffer"});
    EXPECT_THAT(distinct(each(records, "variant")), ElementsAre("as-of", "gather", "grid", "key"));
    ASSERT_THAT(records, SizeIs(4 * 5 * 2)); // Batches of 1 to 256, at this scale.
    EXPECT_EQ(records[0].at("device"), "host");
    EXPECT_EQ(records[1].at("contender"), "texeldb");
    EXPECT_EQ(records[9].at("lookups"), 256);
    EXPECT_DOUBLE_EQ(records[9].at("call_seconds"),
                     256 / records[9].at("per_second").get<double>());
}

#ifdef __linux__

TEST_F(OnDevice, StreamHasAYardstickForEachKindOfMemory) {
    const auto records = records_of({"stream", "--storage", "buffer"});
    EXPECT_THAT(each(records, "variant"),
                ElementsAre("pinned", "pinned", "ordinary", "ordinary", "resident", "background"));
    ASSERT_THAT(each(records, "contender"),
                ElementsAre("link", "texeldb", "driver-copy", "texeldb", "texeldb", "texeldb"));
    EXPECT_THAT(distinct(each(records, "checksum")), SizeIs(1));
    EXPECT_DOUBLE_EQ(records[3].at("to_yardstick"), records[3].at("per_second").get<double>() /
                                                        records[2].at("per_second").get<double>());
    EXPECT_GT(records[4].at("wait_seconds"), 0);
    EXPECT_GT(records[5].at("wait_seconds"), 0);
}

TEST_F(OnDevice, BudgetTimesTheLaunchesUnderEachBudget) {
    const auto records = records_of({"budget", "--storage", "buffer"});
    ASSERT_THAT(records, SizeIs(5 * 4));
    for (const auto& record : records) {
        EXPECT_GE(record.at("launches"), 1);
        EXPECT_GT(record.at("longest_launch_seconds"), 0);
        EXPECT_EQ(record.contains("warnings"),
                  record.at("longest_launch_seconds") > record.at("budget_seconds"));
    }
}

TEST_F(OnDevice, SustainGivesSamplesAndAPlot) {
    const test::Scratch scratch;
    const auto sustain = [](const std::filesystem::path& plot) {
        return run({"sustain", "--seconds", "0.1", "--scale", "1e-6", "--storage", "buffer",
                    "--json", "--plot", plot.string()});
    };
    const Output output = sustain(scratch / "plot.svg");
    ASSERT_EQ(output.status, 0) << output.err;
    const auto records = nlohmann::json::parse(output.out);
    ASSERT_THAT(each(records, "variant"), ElementsAre("alone", "loaded"));
    EXPECT_GE(records[0].at("samples").back().at("seconds"), 0.09);
    EXPECT_GT(records[1].at("samples").at(1).at("resident_bytes"), 1e6);
    EXPECT_THAT(test::contents_of(scratch / "plot.svg"),
                mentions("class=\"curve\"", "loaded", "</svg>"));

    const Output unwritten = sustain(scratch / "no folder" / "plot.svg");
    EXPECT_EQ(unwritten.status, 1);
    EXPECT_THAT(unwritten.err, mentions("no folder", "alone", "loaded"));
}

TEST_F(OnDevice, StartupAsksNewProcesses) {
    const auto records = nlohmann::json::parse(
        output_of({TEXELDB_BENCH, "startup", "--scale", "1e-6", "--storage", "buffer", "--json"}));
    EXPECT_THAT(each(records, "variant"),
                ElementsAre("gather", "key", "as-of", "grid", "string key", "sorted floats",
                            "mixed series", "ranges", "shuffled ranges", "nested ranges", "curve",
                            "cubic curve", "cubic grid"));
    for (const auto& record : records) {
        EXPECT_EQ(record.at("checked"), true);
        EXPECT_GT(record.at("first_answer_seconds"), record.at("database_seconds"));
        EXPECT_GT(record.at("added_bytes"), record.at("pack_bytes"));
    }
}

#endif

/// A hundred samples that change evenly by that much, and one stray among the last.
Record judged(double rate_change, double memory_change) {
    Record record;
    for (int i = 0; i < 100; ++i) {
        record.samples.push_back(
            {i + 1.0, 1 + rate_change * i / 100, 1e8 + memory_change * i / 100});
    }
    record.samples[97] = {98, 0.1, 1e9};
    judge_timeline(record);
    return record;
}

TEST(Timeline, FlagsDriftAndGrowthButNotAStraySample) {
    EXPECT_THAT(judged(-0.03, 5e5).warnings, SizeIs(0));
    EXPECT_THAT(judged(-0.04, 0).warnings, ElementsAre(mentions("drifted by -3.6%")));
    EXPECT_THAT(judged(0.04, -5e6).warnings, ElementsAre(mentions("drifted by +3.6%")));
    EXPECT_THAT(judged(0, 2e6).warnings, ElementsAre(mentions("grew by 1.8 MB")));
}

TEST(BenchProgram, RefusesBadUsage) {
    const std::vector<std::pair<Words, std::string>> cases{
        {{"gathr"}, "gather"},
        {{"--frobnicate"}, "--help"},
        {{"--scale", "0"}, "above 0"},
        {{"--scale", "nan"}, "above 0"},
        {{"--storage", "texture"}, "image-buffer"},
        {{"--only", "cuda"}, "openmp"},
        {{"--tuning", "cooperative"}, "NAME=VALUE"},
        {{"--tuning", "work_group=64"}, "work_group_size"},
        {{"--tuning", "cache_bytes=-1"}, "whole number"},
        {{"sustain", "--seconds", "0"}, "above 0"},
        {{"sustain", "--seconds", "inf"}, "above 0"},
        {{"gather", "--plot", "x.svg"}, "sustain"},
        {{"--table", "t"}, "--pack"},
        {{"gather", "--pack", "x.texel"}, "only sampler"},
    };
    for (const auto& [arguments, hint] : cases) {
        const Output output = run(arguments);
        EXPECT_EQ(output.status, 2) << arguments[0];
        EXPECT_THAT(output.err, mentions(hint));
        EXPECT_EQ(output.out, "");
    }
}

TEST(BenchProgram, ListsItsWorkloadsAndFlags) {
    EXPECT_THAT(run({"--list"}).out, mentions("sampler", "range-skewed", "key-256"));
    EXPECT_THAT(run({"--help"}).out, mentions("--pack", "--tuning", "--write-table"));
}

TEST(BenchProgram, WritesTheGeneratedTable) {
    const test::Scratch scratch;
    ASSERT_EQ(run({"--write-table", (scratch / "t.npy").string()}).status, 0);
    const std::string file = test::contents_of(scratch / "t.npy");
    ASSERT_EQ(file.size(), 128 + full_table_bytes);
    EXPECT_THAT(file.substr(0, 128), mentions("\x93NUMPY", "'<f4'", "(1250000, 4)"));
    EXPECT_EQ(file[127], '\n');
    EXPECT_EQ(std::memcmp(&file[128], random_values.floats(100).bytes().data(), 400), 0);
}

} // namespace
} // namespace texeldb::bench
