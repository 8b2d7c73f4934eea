#include "cli/shell.hpp"

#include <nlohmann/json.hpp>

namespace texeldb::test {
namespace {

using ProbeCommand = Shell;

TEST_F(ProbeCommand, GivesJsonAndAPage) {
    const auto report = nlohmann::json::parse(output_of("texeldb probe --json -o cache.html"));
    const nlohmann::json& curves = report.at("curves");
    if (curves.at(0).at("latency").at("points").empty()) {
        // On a busy machine the probe runs out of time, and must say so.
        EXPECT_FALSE(report.at("notes").empty());
        GTEST_SKIP() << report.at("notes");
    }
    EXPECT_EQ(curves.at(0).at("storage"), "buffer");
    EXPECT_EQ(curves.at(0).at("latency").at("points").at(0).at("bytes"), 4096);

    const std::string page = read("cache.html");
    EXPECT_THAT(page,
                mentions("<svg", "Throughput", "Latency", report.at("advice").get<std::string>()));
    EXPECT_THAT(page, testing::Not(testing::ContainsRegex("src=|href=")));
}

TEST_F(ProbeCommand, RefusesBeforeItMeasures) {
    EXPECT_THAT(failure_of(2, "texeldb probe -o cache.json"), mentions("cache.json", ".html"));
    EXPECT_THAT(failure_of(1, "texeldb probe -o no/cache.html"), mentions("no folder no"));
    EXPECT_THAT(failure_of(1, "texeldb probe --device host"), mentions("needs an OpenCL device"));
    EXPECT_THAT(files(), testing::IsEmpty());
}

} // namespace
} // namespace texeldb::test
