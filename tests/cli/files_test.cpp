// What the commands do to files that are there already, and who may read what they write.

#include "cli/shell.hpp"

#include <unistd.h>

namespace texeldb::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Writing : public Shell {
protected:
    Writing() {
        write("t.csv", "x,v\n0,1\n1,2\n");
        write("q.csv", "x\n0.5\n");
        output_of("texeldb pack p.texel t.csv --axes x");
    }

    /// Each ends in the name of the file that it writes.
    const std::vector<std::string> writers{
        "texeldb lookup p.texel q.csv --device host -o out.csv",
        "texeldb query p.texel 'SELECT x FROM input' q.csv --device host -o out.npy",
        "texeldb export p.texel -o out.h5", "texeldb plot p.texel -o out.svg",
        "texeldb pack --manifest m.toml out.texel"};

    /// What `stat` says in that format about each writer's file.
    std::vector<std::string> status_after(const std::string& before,
                                          const std::string& format) const {
        write("m.toml", "[[table]]\nfile = 't.csv'\n");
        std::vector<std::string> results;
        for (const std::string& writer : writers) {
            results.push_back(output_of("f=" + writer.substr(writer.rfind(' ') + 1) + "; " +
                                        before + " && " + writer +
                                        " && test -s $f && stat --printf " + format + " $f"));
        }
        return results;
    }
};

TEST_F(Writing, ANewFileFollowsTheUmaskAndAReplacedOneKeepsItsMode) {
    EXPECT_THAT(status_after("umask 027", "%a"), testing::Each("640"));
    EXPECT_THAT(status_after(": >$f; chmod 600 $f", "%a"), testing::Each("600"));
    EXPECT_THAT(status_after("umask 077; : >$f; chmod 664 $f", "%a"), testing::Each("664"));
    EXPECT_THAT(files(), testing::Each(Not(HasSubstr(".tmp"))));
}

TEST_F(Writing, AReplacedFileKeepsItsOwnerAndGroup) {
    if (::geteuid() != 0) {
        GTEST_SKIP() << "only the superuser can give a file away";
    }
    EXPECT_THAT(status_after(": >$f; chown 1234:5678 $f; chmod 640 $f", "%u:%g:%a"),
                testing::Each("1234:5678:640"));
}

TEST_F(Writing, TemporaryFilesArePrivate) {
    // The writer's files are there from its first block on, and the queries end only after `stat`.
    const std::string queries = "{ echo x; yes 0.5 | head -n 400000; "
                                "until stat -c %a .out.*.tmp >modes; do sleep 0.1; done; }";
    output_of("umask 0; " + queries + " | texeldb lookup p.texel - --device host -o out.npy");
    EXPECT_THAT(read("modes"), testing::MatchesRegex("(600\n)+"));
}

TEST_F(Writing, NoOutputIsAnInputByAnyName) {
    output_of("ln q.csv hard.csv; ln -s q.csv soft.csv; cp p.texel copy.texel");
    for (const std::string words :
         {"lookup p.texel - -o q.csv <q.csv", "lookup p.texel - -o hard.csv <soft.csv",
          "lookup p.texel /dev/stdin -o q.csv <q.csv", "lookup p.texel q.csv -o soft.csv",
          "lookup p.texel q.csv >>hard.csv", "lookup p.texel - <q.csv >>q.csv",
          "query p.texel 'SELECT * FROM input' - -o q.csv <q.csv", "info p.texel >>p.texel",
          "pack p.texel - <p.texel"}) {
        EXPECT_THAT(failure_of(2, "texeldb " + words), HasSubstr("the input")) << words;
    }
    EXPECT_EQ(read("q.csv"), "x\n0.5\n");
    EXPECT_EQ(read("p.texel"), read("copy.texel"));
    output_of("texeldb lookup p.texel - --device host -o /dev/null </dev/null");
}

TEST_F(Writing, StandardOutputByAnotherNameIsNotReplaced) {
    write("log", "earlier\n");
    output_of("texeldb export p.texel -o /dev/stdout >>log");
    EXPECT_EQ(read("log"), "earlier\n" + read("t.csv"));
}

TEST_F(Writing, ReplacingAPackNamesTheTablesThatGo) {
    EXPECT_THAT(run("texeldb pack p.texel q.csv --append").err, Not(HasSubstr("removed")));
    EXPECT_THAT(run("texeldb pack p.texel q.csv").err,
                mentions("replaced 1 table: q", "removed 1 table: t", "--append"));
}

TEST_F(Writing, FormulasAreDefusedInCellsQueriesAndHeaders) {
    write("notes.csv", "k,=h\n@a,+cmd|x\nb,-Sheet!A1\nc,-f(1)\nd,-dash\ne,'=1\n");
    output_of("texeldb pack n.texel notes.csv --key k");
    const auto answers = [&](const std::string& flags) {
        return output_of("texeldb lookup n.texel - --device host " + flags, "k\n@a\nb\nc\nd\ne\n");
    };
    const Rows defused{{"k", "'=h"},    {"'@a", "'+cmd|x"}, {"b", "'-Sheet!A1"},
                       {"c", "'-f(1)"}, {"d", "-dash"},     {"e", "'=1"}};
    EXPECT_EQ(parse_csv(answers("")), defused);
    EXPECT_THAT(answers("--output-format tsv"), HasSubstr("\t\"'+cmd|x\"\n"));
    EXPECT_EQ(answers("--raw-text"), read("notes.csv"));
    EXPECT_THAT(answers("--defuse-formulas"), mentions("'-dash", "'-f(1)", "'=h"));
    EXPECT_THAT(failure_of(2, "texeldb export n.texel --raw-text --defuse-formulas"),
                HasSubstr("not both"));
}

} // namespace
} // namespace texeldb::test
