// What the fuzzers start from, and each input that they once failed on.

#include "fuzz/targets.hpp"
#include "support/support.hpp"

namespace texeldb::test::fuzz {
namespace {

std::string outcome(const Target& target, std::string_view input) {
    return error_of([&] { target.run(input); });
}

TEST(Fuzzing, StartsFromInputsThatAreAccepted) {
    for (const auto& [name, make] : targets) {
        const Target target = make();
        EXPECT_FALSE(target.seeds.empty()) << name;
        for (const std::string& seed : target.seeds) {
            EXPECT_EQ(outcome(target, seed), "(no error)") << name << ": " << seed;
        }
    }
}

TEST(Findings, QueriesWithNothingInThem) {
    for (const char* file : {",", ",\n,\n", "\n\n"}) {
        EXPECT_EQ(outcome(csv_target(), std::string("queries grid\n") + file), "(no error)");
    }
    EXPECT_EQ(outcome(csv_target(), "bags rows\n\n\n"), "(no error)");
}

} // namespace
} // namespace texeldb::test::fuzz
