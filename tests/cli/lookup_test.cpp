#include "cli/shell.hpp"

#include <csignal>

namespace texeldb::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// More queries than one block holds.
constexpr int many = 600'000;

class Lookup : public Shell {
protected:
    Lookup() {
        output_of("texeldb pack parts.texel - --table parts --key code",
                  "price,code,name\n1.5,007,bolt\n0.1,NA,\"nut, \"\"hex\"\"\"\n4,x,\n");
        output_of("texeldb pack rows.texel - --table rows", "a,b\n1.5,10\n2.25,20\n-4,30\n");
    }

    /// What the command line does is the same on any device, and the host builds no kernels.
    static std::string lookup(const std::string& words) {
        return "texeldb lookup --device host " + words;
    }

    void pack_plane() const { // v = 2x + y
        output_of("texeldb pack plane.texel - --table plane --axes x,y --inverse x:v",
                  "x,y,v\n0,0,0\n0,4,4\n2,0,4\n2,4,8\n");
    }

    void write_many_rows(const std::string& last = "") const {
        std::string text = "row\n";
        for (int i = 0; i < many; ++i) {
            text += std::to_string(i % 3) + '\n';
        }
        write("many.csv", text + last);
    }
};

TEST_F(Lookup, PrintsTheQueryThenTheOtherColumnsAndCountsMisses) {
    const Outcome outcome = run(lookup("parts.texel -"), "order,code\n1,NA\n2,7\n3,007\n4,x\n");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out, "order,code,price,name\n1,NA,0.1,\"nut, \"\"hex\"\"\"\n2,7,,\n"
                           "3,007,1.5,bolt\n4,x,4,\n");
    EXPECT_THAT(outcome.err, mentions("4 queries, 1 miss\n"));
}

TEST_F(Lookup, AddsWhetherAndWhichRowMatched) {
    EXPECT_EQ(output_of(lookup("parts.texel - --found --row --values price"), "code\nx\ny\n007\n"),
              "code,found,row,price\nx,1,2,4\ny,0,,\n007,1,0,1.5\n");
}

TEST_F(Lookup, TakesALeftOverColumnWithoutRepeatingTheKey) {
    EXPECT_EQ(output_of(lookup("parts.texel -"), "part\n007\n"), "part,price,name\n007,1.5,bolt\n");
}

TEST_F(Lookup, TakesOtherNamesByPositionOnlyIfAsked) {
    const std::string queries = "part,n\n007,1\n";
    EXPECT_THAT(failure_of(1, lookup("parts.texel -"), queries), mentions("--by-position"));
    EXPECT_EQ(output_of(lookup("parts.texel - --by-position"), queries),
              "part,n,price,name\n007,1,1.5,bolt\n");
}

TEST_F(Lookup, LeavesOutAColumnThatTheQueriesHaveUnlessAsked) {
    const std::string queries = "code,price\n007,99\n";
    const Outcome outcome = run(lookup("parts.texel -"), queries);
    EXPECT_EQ(outcome.out, "code,price,name\n007,99,bolt\n");
    EXPECT_THAT(outcome.err, mentions("'price' is left out"));
    EXPECT_EQ(output_of(lookup("parts.texel - --values price"), queries),
              "code,price,price_2\n007,99,1.5\n");
    EXPECT_EQ(output_of(lookup("parts.texel - --found"), "code,price,name\nx,1,n\n"),
              "code,price,name,found\nx,1,n,1\n");
}

TEST_F(Lookup, ByRowGivesTheKeyToo) {
    EXPECT_EQ(output_of(lookup("parts.texel - --by-row"), "row\n0\n-1\n"),
              "row,price,code,name\n0,1.5,007,bolt\n-1,,,\n");
}

TEST_F(Lookup, NoQueriesGiveAHeaderAlone) {
    EXPECT_EQ(output_of(lookup("parts.texel -"), "code\n"), "code,price,name\n");
    EXPECT_EQ(output_of(lookup("rows.texel - --bag sum"), "ids\n"), "ids,a,b\n");
}

TEST_F(Lookup, ReducesBagsAndCountsSkippedIds) {
    const Outcome outcome = run(lookup("rows.texel - --bag max"), "ids\n0 1\n2 9\n\"\"\n");
    EXPECT_EQ(outcome.out, "ids,a,b\n0 1,2.25,20\n2 9,-4,30\n,,\n");
    EXPECT_THAT(outcome.err, mentions("3 bags of 4 ids", "1 miss", "1 id skipped"));
    EXPECT_EQ(output_of(lookup("parts.texel - --bag sum"), "ids,weights\n007 x,2 0.5\n"),
              "ids,weights,price\n007 x,2 0.5,5\n");
}

TEST_F(Lookup, GivesGradientsAndInverses) {
    pack_plane();
    EXPECT_EQ(output_of(lookup("plane.texel - --gradient"), "y,x\n1,0.5\n1,3\n"),
              "y,x,v,dv/dx,dv/dy\n1,0.5,2,2,1\n1,3,,,\n");
    EXPECT_EQ(output_of(lookup("plane.texel - --inverse x:v"), "v,y\n2,1\n"), "v,y,x\n2,1,0.5\n");
    EXPECT_THAT(failure_of(1, lookup("plane.texel - --inverse y:v")),
                mentions("pack it with --inverse y:v", "x:v"));
}

TEST_F(Lookup, RefusesWhatTheTableCannotDo) {
    pack_plane();
    EXPECT_THAT(failure_of(2, lookup("plane.texel - --row")), mentions("--row", "grid"));
    EXPECT_THAT(failure_of(2, lookup("parts.texel - --gradient")), mentions("--gradient", "grid"));
    EXPECT_THAT(failure_of(1, lookup("parts.texel - --values prise")), mentions("mean 'price'?"));
    EXPECT_THAT(failure_of(1, lookup("parts.texel -"), "a,b\n1,2\n"), mentions("code"));
    EXPECT_THAT(failure_of(1, lookup("plane.texel -"), "x,y\n1,1\n1,high\n"),
                mentions("line 3", "'y'", "high"));
    EXPECT_THAT(failure_of(1, lookup("parts.texel absent.csv")), mentions("absent.csv"));
}

TEST_F(Lookup, StrictNamesTheLine) {
    write("q.csv", "# a comment\ncode\n007\n008\n009\n");
    EXPECT_THAT(failure_of(1, lookup("parts.texel q.csv --strict")),
                mentions("q.csv, line 4", "code = '008'"));
    EXPECT_THAT(failure_of(1, lookup("rows.texel - --bag sum --strict"), "ids\n0 1\n\"\"\n7 2\n"),
                mentions("line 4", "id '7'"));
    EXPECT_THAT(failure_of(1, lookup("rows.texel - --bag min --strict"), "ids\n0 1\n\"\"\n"),
                mentions("line 3", "empty bag"));
    EXPECT_EQ(output_of(lookup("rows.texel - --strict"), "row\n2\n"), "row,a,b\n2,-4,30\n");
}

TEST_F(Lookup, StreamsBlocksInOrder) {
    write_many_rows("3\n");
    const std::string answers[] = {"0,1.5,10\n", "1,2.25,20\n", "2,-4,30\n"};
    std::string expected = "row,a,b\n";
    for (int i = 0; i < many; ++i) {
        expected += answers[i % 3];
    }
    const Outcome outcome = run("cat many.csv | " + lookup("rows.texel -"));
    EXPECT_TRUE(outcome.out == expected + "3,,\n");
    EXPECT_THAT(outcome.err, mentions("600,001 queries, 1 miss\n"));
}

TEST_F(Lookup, ALateFailureLeavesTheOldOutputAndNoLitter) {
    write_many_rows("3\n");
    write("out.csv", "old");
    const auto files_before = files();
    EXPECT_THAT(failure_of(1, lookup("rows.texel many.csv --strict -o out.csv")),
                mentions("many.csv, line 600002"));
    EXPECT_THAT(failure_of(1, "ulimit -f 100; " + lookup("rows.texel many.csv -o out.csv")),
                mentions("out.csv"));
    EXPECT_EQ(read("out.csv"), "old");
    EXPECT_EQ(files(), files_before);
}

TEST_F(Lookup, BeingStoppedLeavesTheOldOutputAndNoLitter) {
    write("out.csv", "old");
    const auto files_before = files();
    const Outcome outcome = run("yes 1 | " + lookup("rows.texel - -o out.csv") + R"( &
        until ls -A | grep -q tmp; do kill -0 $! || exit; sleep 0.01; done
        kill $!; wait $!)");
    EXPECT_EQ(outcome.status, 128 + SIGTERM) << outcome.err;
    EXPECT_EQ(read("out.csv"), "old");
    EXPECT_EQ(files(), files_before);
}

TEST_F(Lookup, AClosedPipeEndsItQuietlyAndAFullDiskLoudly) {
    const Outcome outcome = run("yes 1 2>&- | " + lookup("rows.texel -") + " | head -n 2");
    EXPECT_EQ(outcome.out, "row,a,b\n1,2.25,20\n");
    EXPECT_THAT(outcome.err, Not(HasSubstr("error")));
    EXPECT_THAT(failure_of(1, lookup("rows.texel - >/dev/full"), "row\n1\n"),
                mentions("No space left"));
}

TEST_F(Lookup, WritesTheFormatOfTheSuffix) {
    const std::pair<std::string, std::string> formats[] = {
        {"out.csv", "row,"}, {"out.tsv", "row\t"}, {"out.npy", "\x93NUMPY"}, {"out.h5", "\x89HDF"}};
    for (const auto& [file, start] : formats) {
        EXPECT_EQ(output_of(lookup("rows.texel - -o " + file), "row\n2\n0\n"), "");
        EXPECT_THAT(read(file), testing::StartsWith(start));
        EXPECT_EQ(output_of("texeldb pack back.texel " + file +
                            " --values row,a,b && texeldb export back.texel"),
                  "row,a,b\n2,-4,30\n0,1.5,10\n");
    }
    EXPECT_THAT(failure_of(2, lookup("rows.texel - -o out.xlsx"), "row\n0\n"), mentions("npy"));
}

class LookupDevice : public Lookup {
protected:
    /// What a lookup, which must answer rightly, says on standard error.
    std::string said(const std::string& environment, const std::string& flags = "") const {
        const Outcome outcome = run("env -u TEXELDB_DEVICE -u TEXELDB_STORAGE " + environment +
                                        " texeldb lookup rows.texel - " + flags,
                                    "row\n1\n");
        EXPECT_EQ(outcome.out, "row,a,b\n1,2.25,20\n") << outcome.err;
        return outcome.err;
    }
};

TEST_F(LookupDevice, FallsBackToTheHostWithoutADriverAndSaysSo) {
    output_of("mkdir none");
    EXPECT_THAT(said("OCL_ICD_VENDORS=none"), mentions("host", "no OpenCL"));
    EXPECT_THAT(
        failure_of(1, "OCL_ICD_VENDORS=none texeldb lookup rows.texel - --device gpu", "0\n"),
        mentions("gpu"));
}

TEST_F(LookupDevice, FlagsWinOverTheEnvironment) {
    EXPECT_THAT(said("TEXELDB_DEVICE=host"), mentions("host"));
    EXPECT_THAT(said("TEXELDB_STORAGE=image-buffer"), mentions("storage: image-buffer"));
    EXPECT_THAT(said("TEXELDB_DEVICE=host TEXELDB_STORAGE=image", "--device auto --storage buffer"),
                mentions("storage: buffer"));
    EXPECT_THAT(said("", "--storage image --image-width 7"),
                mentions("storage: image (", ", 7 x "));
}

TEST_F(LookupDevice, RefusesAWrongEnvironment) {
    EXPECT_THAT(failure_of(2, "TEXELDB_STORAGE=texture texeldb lookup rows.texel -", "0\n"),
                mentions("TEXELDB_STORAGE", "texture"));
    EXPECT_THAT(failure_of(1, "TEXELDB_DEVICE=abacus texeldb lookup rows.texel -", "0\n"),
                mentions("abacus"));
}

TEST_F(LookupDevice, UsesWhatTuneFound) {
    EXPECT_THAT(output_of("TEXELDB_CACHE=own texeldb tune rows.texel --json"),
                mentions("storage=image", "queries_per_item=4", "\"stored\": true"));
    EXPECT_THAT(said("TEXELDB_CACHE=own"), mentions("as tuned"));
    EXPECT_THAT(failure_of(1, "texeldb tune rows.texel --device host"),
                mentions("nothing to tune"));
}

TEST_F(LookupDevice, KeepsItsCacheWhereItIsTold) {
    said("TEXELDB_CACHE=moved");
    EXPECT_NE(output_of("find moved -type f"), "");
}

} // namespace
} // namespace texeldb::test
