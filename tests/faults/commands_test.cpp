// What the command line leaves behind when the device or the disk gives out.

#include "cli/shell.hpp"

namespace texeldb::test {
namespace {

class FailingCommand : public Shell {
protected:
    FailingCommand() {
        write("t.csv", "id,v\n1,10\n2,20\n");
        output_of("texeldb pack p.texel t.csv --key id");
        write("out.csv", "old");
    }

    void expect_untouched() const {
        EXPECT_EQ(read("out.csv"), "old");
        EXPECT_THAT(files(), testing::ElementsAre("out.csv", "p.texel", "q.csv", "t.csv"));
    }
};

TEST_F(FailingCommand, ADeviceLostAfterTheFirstAnswersLeavesTheOldFile) {
    output_of("yes 2 | head -n 600000 > q.csv"); // Several blocks of queries.
    const Outcome outcome = run("TEXELDB_FAULT='command 1 clEnqueueNDRangeKernel' "
                                "texeldb lookup p.texel q.csv --storage buffer -o out.csv");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, mentions("table 't'", "CL_OUT_OF_RESOURCES"));
    expect_untouched();
}

TEST_F(FailingCommand, AFullDiskLeavesTheOldFiles) {
    output_of("seq 20000 > q.csv");
    const std::string pack = read("p.texel");
    for (const char* command : {"pack p.texel q.csv", "pack p.texel q.csv --append",
                                "lookup p.texel q.csv --device host -o out.csv"}) {
        const Outcome outcome = run(std::string("trap '' XFSZ; ulimit -f 16; texeldb ") + command);
        EXPECT_EQ(outcome.status, 1) << command;
        EXPECT_THAT(outcome.err, mentions("cannot write", "File too large")) << command;
        EXPECT_EQ(read("p.texel"), pack);
        expect_untouched();
    }
}

} // namespace
} // namespace texeldb::test
