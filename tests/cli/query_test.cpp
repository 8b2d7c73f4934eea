#include "cli/shell.hpp"

#include <csignal>

namespace texeldb::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Query : public Shell {
protected:
    Query() {
        output_of("texeldb pack p.texel - --table parts --key code",
                  "code,price,name\n007,1.5,=bolt\n42,4,\"nut, hex\"\n");
        write("orders.csv", "part,n\n42,1\n7,2\n42,3\n");
    }

    /// What the command line does is the same on any device, and the host builds no kernels.
    static std::string query(const std::string& sql, const std::string& words = "") {
        return "texeldb query --device host p.texel " + shell_quoted(sql) + " " + words;
    }

    const std::string cost =
        "SELECT name, n * price AS cost FROM input JOIN parts p ON code = part";
    /// Several batches, and more than a pipe's copy keeps in memory.
    const std::string long_input = "{ echo n,x; yes 1,0123456789 | head -n 600000; echo 0.5,0; }";
};

TEST_F(Query, StrictNamesTheFirstRowThatAJoinMisses) {
    EXPECT_THAT(failure_of(1, query(cost, "orders.csv --strict -o out.csv")),
                mentions("row 1", "'p'"));
    EXPECT_THAT(files(), Not(testing::Contains("out.csv")));
    EXPECT_EQ(output_of(query(cost, "- --strict"), "part,n\n42,2\n"),
              "name,cost\n\"nut, hex\",8\n");
}

TEST_F(Query, PrintsTheRowsAndCountsEachJoinsMisses) {
    const Outcome outcome = run(query(cost, "orders.csv"));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out, "name,cost\n\"nut, hex\",4\n\"nut, hex\",12\n");
    EXPECT_THAT(outcome.err, HasSubstr("join p: 3 rows, 1 miss\n3 rows in, 2 rows out\n"));

    const Outcome quiet = run(query(cost, "- --no-summary"), read("orders.csv"));
    EXPECT_EQ(quiet.out, outcome.out);
    EXPECT_THAT(quiet.err, Not(HasSubstr("rows")));
}

TEST_F(Query, SaysThatEmptyRowsCount) {
    const Outcome outcome =
        run(query("SELECT count(*) AS a, sum(n) AS b FROM input", "- --keep-rows empty"),
            "part,n\n42,1\n\n,\n,\n");
    EXPECT_EQ(outcome.out, "a,b\n3,1\n");
    EXPECT_THAT(outcome.err, HasSubstr("2 empty rows read as nulls"));
}

TEST_F(Query, RunsOnTheDeviceAndStorageAskedFor) {
    const Outcome outcome =
        run("texeldb query p.texel 'SELECT sum(price) AS s FROM parts' --storage image");
    EXPECT_EQ(outcome.out, "s\n5.5\n");
    EXPECT_THAT(outcome.err, HasSubstr("storage: image"));
}

TEST_F(Query, TakesInputOnlyIfTheStatementReadsIt) {
    EXPECT_EQ(output_of(query("-- a comment, x=1\nSELECT i FROM range(2)")), "i\n0\n1\n");
    EXPECT_THAT(failure_of(2, query(cost)), mentions("none was given"));
    EXPECT_THAT(failure_of(2, query("SELECT count(*) FROM input")), mentions("none was given"));
    EXPECT_THAT(failure_of(2, query("SELECT * FROM parts", "orders.csv")), mentions("FROM input"));
    EXPECT_THAT(failure_of(1, query(cost, "absent.csv")), mentions("absent.csv"));
}

TEST_F(Query, CallsItsInputWhatItIsTold) {
    const std::string sql = "SELECT n FROM orders ORDER BY n DESC LIMIT 2";
    EXPECT_EQ(output_of(query(sql, "- --input-name orders"), "n\n2\n1\n3\n"), "n\n3\n2\n");
    EXPECT_THAT(failure_of(1, query(sql, "orders.csv")), mentions("the input is called input"));
}

TEST_F(Query, GivesEachParameterInOrder) {
    const std::string sql = "SELECT price + ? AS a, price * ? AS b FROM parts WHERE code = ?";
    EXPECT_EQ(output_of(query(sql, "--param -2 --param '' --param 007")), "a,b\n-0.5,\n");
    EXPECT_THAT(failure_of(2, query(sql, "--param 1")), mentions("3 parameters", "1 time"));
    EXPECT_THAT(failure_of(1, query(sql, "--param x --param 1 --param 1")), mentions("'x'"));
}

TEST_F(Query, PointsAtWhatItRefuses) {
    EXPECT_THAT(failure_of(2, query("SELECT name FROM parts OFFSET 1")),
                testing::ContainsRegex("\n *SELECT name FROM parts OFFSET 1\n +\\^"));
    EXPECT_THAT(failure_of(1, query("SELECT m FROM input", "orders.csv")),
                mentions("'m'", "orders.csv has part (int64), n (int64)"));
    EXPECT_THAT(failure_of(1, query("SELECT \"\x1b[2J\" FROM parts")), Not(HasSubstr("\x1b")));
}

TEST_F(Query, ExplainsWithoutRunning) {
    const std::string overflows = "SELECT 9223372036854775807 + n, price FROM input "
                                  "JOIN parts ON code = part";
    EXPECT_THAT(output_of(query(overflows, "orders.csv --explain")),
                mentions("look up parts", "Bytes fetched", "KERNEL_OF_SIZE("));
    EXPECT_THAT(failure_of(1, query(overflows, "orders.csv")), mentions("overflow"));
}

TEST_F(Query, WritesEveryFormatEvenWithoutRows) {
    output_of(query("SELECT name, price FROM parts", "-o out.tsv --defuse-formulas"));
    EXPECT_EQ(read("out.tsv"), "name\tprice\n\"'=bolt\"\t1.5\nnut, hex\t4\n");
    output_of(query(cost, "orders.csv -o out.npy"));
    EXPECT_EQ(output_of(query("SELECT sum(cost) AS s FROM input", "out.npy")), "s\n16\n");
    EXPECT_EQ(output_of(query(cost, "-"), "part,n\n"), "name,cost\n");
    output_of(query(cost + " WHERE n > 9", "orders.csv -o none.h5"));
    EXPECT_THAT(run("texeldb pack none.texel none.h5").err, mentions("0 rows", "float64"));
    EXPECT_THAT(failure_of(2, query(cost, "orders.csv -o orders.csv")), mentions("replace"));
}

TEST_F(Query, ReadsAPipeTwiceThroughATemporaryFile) {
    const std::string sum = query("SELECT sum(n) AS s FROM input", "-");
    EXPECT_EQ(output_of(long_input + " | TMPDIR=. " + sum), "s\n600000.5\n");
    EXPECT_EQ(output_of(long_input + " | gzip -1 | " + sum), "s\n600000.5\n");
    EXPECT_THAT(files(), testing::ElementsAre("orders.csv", "p.texel"));
    EXPECT_THAT(failure_of(1, long_input + " | TMPDIR=absent " + sum),
                mentions("TMPDIR", "--type"));
    EXPECT_EQ(output_of(long_input + " | TMPDIR=absent " + sum + " --type n=float32"),
              "s\n600000.5\n");
}

TEST_F(Query, AnInterruptLeavesTheOldFile) {
    write("out.csv", "old");
    const Outcome outcome =
        run(query("SELECT sum(i % 2) FROM range(1000000000000000)", "-o out.csv") +
            " & until ls -a | grep -q tmp; do sleep 0.05; done; kill $!; wait $!");
    EXPECT_EQ(outcome.status, 128 + SIGTERM);
    EXPECT_EQ(read("out.csv"), "old");
    EXPECT_THAT(files(), testing::ElementsAre("orders.csv", "out.csv", "p.texel"));
}

TEST_F(Query, LongWorkShowsProgressOnATerminalOnly) {
    write("slow", "echo part; yes x | head -n 600000; sleep 1.2; yes x | head -n 300000");
    const std::string count = "sh slow | " + query("SELECT count(part) FROM input", "- -o out.csv");
    const std::string lookup = "sh slow | texeldb lookup --device host p.texel - -o out.csv";
    const auto on_terminal = [&](const std::string& command) {
        return output_of("script -qec " + shell_quoted(command) + " /dev/null");
    };
    EXPECT_THAT(on_terminal(count), testing::ContainsRegex("read [0-9,]+ rows[^\n]*\r +\r"));
    EXPECT_THAT(on_terminal(lookup), testing::ContainsRegex("looked up [0-9,]+ rows\r +\r"));
    EXPECT_THAT(run(count).err, Not(HasSubstr("\r")));
}

} // namespace
} // namespace texeldb::test
