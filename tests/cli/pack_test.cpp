// The program's usage, and the commands that make, describe and take apart packs.

#include "cli/shell.hpp"

#include <nlohmann/json.hpp>

namespace texeldb::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Usage = Shell;

TEST_F(Usage, EveryCommandHasHelpWithAnExample) {
    const std::string overview = output_of("texeldb --help");
    for (const std::string name :
         {"pack", "lookup", "info", "verify", "export", "header", "plot", "devices"}) {
        EXPECT_THAT(overview, HasSubstr("\n  " + name + " "));
        const std::string help = output_of("texeldb " + name + " --help");
        EXPECT_THAT(help, mentions("Usage: texeldb " + name, "Example", "  texeldb " + name));
        EXPECT_EQ(output_of("texeldb help " + name), help);
    }
}

TEST_F(Usage, PrintsItsVersion) {
    EXPECT_THAT(output_of("texeldb --version"),
                testing::MatchesRegex("texeldb [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_F(Usage, MistakesEndWithStatus2BeforeAnyFileIsRead) {
    const std::pair<std::string, std::string> mistakes[] = {
        {"", "Usage:"},
        {"lokup", "did you mean 'lookup'?"},
        {"lookup p.texel", "QUERIES is missing"},
        {"info a b", "unexpected argument 'b'"},
        {"info ''", "PACK is an empty name"},
        {"info p.texel --jsn", "did you mean '--json'?"},
        {"info p.texel --js", "unknown flag --js"},
        {"info p.texel -x", "unknown flag -x"},
        {"info p.texel --table", "--table"},
        {"info p.texel --table a --table b", "--table is given more than once"},
        {"pack p.texel", "either INPUT or --manifest"},
        {"pack p.texel a.csv --manifest m.toml", "either INPUT or --manifest"},
        {"pack p.texel --manifest m.toml --key a", "--key does not go with --manifest"},
        {"pack - a.csv", "standard output"},
        {"lookup p.texel q.csv --storage texture", "image-buffer"},
        {"lookup p.texel q.csv --image-width -3", "--image-width"},
        {"lookup p.texel q.csv --bag median", "mean"},
        {"lookup p.texel q.csv --bag sum --row", "--row does not go with --bag"},
        {"plot p.texel -o p.png", "SVG"},
    };
    for (const auto& [words, message] : mistakes) {
        EXPECT_THAT(failure_of(2, "texeldb " + words), HasSubstr(message));
    }
}

class Packing : public Shell {
protected:
    Packing() {
        write("parts.csv", "code,unit price,stock\n007,1.5,3\nNA,0.1,\n\"a,b\",-2e-7,12\n");
        write("field.csv", "x,y,b\n0,10,0.1\n0,20,2\n1,10,3\n1,20,\n4,10,5\n4,20,6\n");
        output_of("texeldb pack p.texel parts.csv --key code");
    }

    json info(const std::string& arguments) const {
        return json::parse(output_of("texeldb info --json " + arguments));
    }

    /// Exports the pack, runs the command that `export` suggests, and compares the two packs.
    void expect_round_trip(const std::string& flags, const std::string& file = "out.csv") const {
        SCOPED_TRACE(flags + " through " + file);
        output_of("texeldb pack first.texel " + flags);
        const Outcome exported = run("texeldb export first.texel -o " + file);
        const std::size_t recipe = exported.err.find("texeldb pack OUT");
        ASSERT_NE(recipe, std::string::npos) << exported.err;
        output_of(exported.err.substr(recipe, exported.err.find('\n', recipe) - recipe));
        EXPECT_EQ(info("OUT")["tables"], info("first.texel")["tables"]);
        EXPECT_EQ(output_of("texeldb export OUT --raw-text"),
                  output_of("texeldb export first.texel --raw-text"));
    }
};

TEST_F(Packing, SaysWhatItUnderstoodOnStandardError) {
    const Outcome outcome = run("texeldb pack f.texel field.csv --axes x,y --edge y=wrap:20");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, mentions("table field", "grid", "3 x 2 = 6 nodes", "uneven",
                                      "wrap, period 20", "note:", "float32", "wrote f.texel"));
}

TEST_F(Packing, GivesTheSameBytesFromAFileOrAPipe) {
    output_of("texeldb pack piped.texel - --table parts --key code", read("parts.csv"));
    EXPECT_EQ(read("piped.texel"), read("p.texel"));
}

TEST_F(Packing, AFailureLeavesTheOldPackAndNoLitter) {
    write("ragged.csv", "a,b\n1,2\n3,4,5\n");
    write("twice.csv", "a,b\n1,2\n7,3\n1,4\n");
    const std::string before = read("p.texel");
    const auto files_before = files();
    const auto failure = [&](const std::string& words) {
        return failure_of(1, "texeldb pack p.texel " + words);
    };
    EXPECT_THAT(failure("absent.csv"), mentions("absent.csv"));
    EXPECT_THAT(failure("ragged.csv"), mentions("ragged.csv", "line 3"));
    EXPECT_THAT(failure("parts.csv --key cod"), mentions("'cod'", "did you mean 'code'?"));
    EXPECT_THAT(failure("twice.csv --key a"), mentions("line 2", "line 4", "duplicates"));
    EXPECT_THAT(failure("parts.csv --append"), mentions("'parts'"));
    EXPECT_THAT(failure_of(1, "ulimit -f 2; texeldb pack p.texel field.csv"),
                mentions("cannot write p.texel"));
    EXPECT_EQ(read("p.texel"), before);
    EXPECT_EQ(files(), files_before);
}

TEST_F(Packing, NeverReplacesTheUsersData) {
    const std::string before = read("parts.csv");
    EXPECT_THAT(failure_of(2, "texeldb pack parts.csv p.texel"), mentions("not a pack"));
    EXPECT_THAT(failure_of(2, "texeldb pack parts.csv ./parts.csv"), mentions("replace the input"));
    EXPECT_THAT(failure_of(2, "texeldb export p.texel -o p.texel"), mentions("replace the input"));
    EXPECT_EQ(read("parts.csv"), before);
}

TEST_F(Packing, EveryCommandRefusesADamagedPack) {
    EXPECT_THAT(output_of("texeldb verify p.texel"), mentions("p.texel: ok", "1 table"));
    std::string flipped = read("p.texel");
    const std::string cut = flipped.substr(0, flipped.size() / 2);
    flipped[flipped.size() / 2] ^= 1;
    for (const std::string& bytes : {cut, flipped, read("parts.csv"), std::string()}) {
        write("bad.texel", bytes);
        for (const std::string words : {"verify", "info", "export", "header", "plot"}) {
            EXPECT_THAT(failure_of(1, "texeldb " + words + " bad.texel"), mentions("bad.texel"));
        }
        EXPECT_THAT(failure_of(1, "texeldb lookup bad.texel -"), mentions("bad.texel"));
        EXPECT_THAT(failure_of(1, "texeldb pack bad.texel field.csv --append"),
                    mentions("bad.texel"));
        EXPECT_EQ(read("bad.texel"), bytes);
    }
}

TEST_F(Packing, AppendsAndReadsManifests) {
    output_of("texeldb pack p.texel field.csv --axes x,y --append");
    write("tables.toml", "[[table]]\nfile = 'parts.csv'\nkey = ['code']\n"
                         "[[table]]\nfile = 'field.csv'\naxes = ['x', 'y']\n");
    output_of("texeldb pack m.texel --manifest tables.toml");
    EXPECT_EQ(info("p.texel")["tables"].size(), 2U);
    EXPECT_EQ(info("m.texel")["tables"], info("p.texel")["tables"]);

    EXPECT_THAT(failure_of(2, "texeldb export p.texel"), mentions("--table", "parts, field"));
    EXPECT_THAT(failure_of(1, "texeldb info p.texel --table feld"), mentions("mean 'field'?"));
    EXPECT_THAT(output_of("texeldb info p.texel --table field"), Not(HasSubstr("parts")));
}

TEST_F(Packing, InfoGivesTypesSizesAndIdentifiers) {
    EXPECT_THAT(output_of("texeldb info p.texel"),
                mentions("table parts", "3 rows", "on a device", "parts_find", "unit_price"));
    const json pack = info("p.texel");
    EXPECT_EQ(pack["bytes"], read("p.texel").size());
    const json& table = pack["tables"][0];
    EXPECT_EQ(table["kind"], "key");
    EXPECT_EQ(table["key"], json::array({"code"}));
    EXPECT_GT(table["device_bytes"], 0);
    EXPECT_EQ(table["columns"][0]["type"], "string");
    EXPECT_EQ(table["columns"][1]["identifier"], "unit_price");
    EXPECT_EQ(table["columns"][2]["nulls"], 1);
}

TEST_F(Packing, NamesCannotSteerTheTerminal) {
    write("odd.csv", "a\x1b[2J,b\n1,2\n");
    const Outcome outcome = run("texeldb pack o.texel odd.csv && texeldb info o.texel");
    EXPECT_THAT(outcome.out + outcome.err,
                testing::AllOf(HasSubstr("a\\x1b[2J"), Not(HasSubstr("\x1b"))));
}

TEST_F(Packing, NamesStayTextInJson) {
    write("odd.csv", "\"a\"\"},\\\x1b\",b\n1,2\n");
    output_of("texeldb pack o.texel odd.csv");
    EXPECT_EQ(info("o.texel")["tables"][0]["columns"][0]["name"], "a\"},\\\x1b");
}

TEST_F(Packing, ExportsRowsAndNodes) {
    EXPECT_EQ(output_of("texeldb export p.texel"),
              "code,unit price,stock\n007,1.5,3\nNA,0.1,\n\"a,b\",-2e-07,12\n");
    output_of("texeldb pack f.texel field.csv --axes x,y");
    EXPECT_EQ(output_of("texeldb export f.texel"), read("field.csv"));
}

TEST_F(Packing, AnExportPacksToTheSameTable) {
    write("odd names.csv", "\"it's, low\",hi=gh,v\n1,5,10\n3,,20\n");
    write("rates.csv", "day,at,who,rate\n2020-01-01,2020-01-01T10:00:00Z,a,1\n"
                       "2020-03-01,2020-01-01T11:00:00Z,a,2\n");
    write("curves.csv", "e,metal,mu\n1,Pb,9\n2,Pb,4\n2,Pb,8\n5,Pb,1\n1,Fe,3\n3,Fe,2\n");
    for (const std::string file : {"out.csv", "out.tsv", "out.npy", "out.h5"}) {
        expect_round_trip("parts.csv --key code --type stock=uint8", file);
        expect_round_trip("field.csv --axes x,y --edge y=wrap:25 --unit b=T --unit x=mm", file);
    }
    expect_round_trip("'odd names.csv' --range '\"it'\\''s, low\",hi=gh' --half-open "
                      "--overlap narrowest --type v=string");
    write("pipes.csv", "\"bore 3\"\"\",\"\"\"a\"\", b\"\n1,2\n");
    expect_round_trip(R"(pipes.csv --key '"bore 3""","""a"", b"')");
    expect_round_trip("rates.csv --key who --asof day --tolerance 30");
    expect_round_trip("rates.csv --asof at --tolerance 90s --duplicates last");
    expect_round_trip("rates.csv --axes day --values rate");
    EXPECT_EQ(read("out.csv"), "day,rate\n2020-01-01,1\n2020-03-01,2\n");
    expect_round_trip("rates.csv --axes at --values rate");
    expect_round_trip("curves.csv --key metal --axes e --log e,mu --precision f64");
}

TEST_F(Packing, TextThatLooksLikeSomethingElseSurvivesAnExport) {
    write("formulas.csv", "=k,'@v\n=1,'=1\n'=1,''-x\n-f(1),-dash\n'tis,\n");
    write("words.csv",
          "2019,\"two\nlines\"\n(m),(s)\n9%,$5\n007,n/a\n-,1.234\n,\na;b,# c\nTotal,3\n");
    write("one.csv", "a b\n\"1,5\"\n\"\"\n2;3\n");
    for (const std::string file :
         {"out.csv", "out.tsv", "out.csv --defuse-formulas", "out.csv --raw-text", "out.npy"}) {
        expect_round_trip("formulas.csv --key =k", file);
    }
    for (const std::string file : {"out.csv", "out.tsv"}) {
        expect_round_trip("words.csv --keep-rows totals --header --type c0=string,c1=string --key "
                          "c0 --missing none",
                          file);
        expect_round_trip("one.csv --header --separator comma --type c0=string", file);
    }
    write("cube.csv", "a\nLUT_3D_SIZE 2\n");
    expect_round_trip("cube.csv --format text --header --separator comma --names '#tag'");
}

TEST_F(Packing, PrecisionSurvivesAnExport) {
    write("fine.csv", "x,v,gaps\n0.1,0.1234567890123,\n0.7,0.5,\n");
    write("ticks.csv",
          "at,v\n2024-01-01T00:00:00.000000001Z,1\n2024-01-01T00:00:00.000000004Z,2\n");
    for (const std::string file : {"out.csv", "out.npy", "out.h5"}) {
        expect_round_trip("fine.csv --axes x --values v,gaps", file);
        expect_round_trip("fine.csv --axes x --values v --type x=float32 --precision f32", file);
        EXPECT_EQ(info("OUT")["tables"][0]["axes"][0]["precision"], "f32");
        expect_round_trip("field.csv --axes x,y --precision f64", file);
        expect_round_trip("ticks.csv --axes at", file);
        expect_round_trip("ticks.csv --asof at --tolerance 2ns", file);
        EXPECT_EQ(info("OUT")["tables"][0]["columns"][0]["type"], "timestamp_ns");
        EXPECT_EQ(info("OUT")["tables"][0]["tolerance"], 2);
    }
}

TEST_F(Packing, AFullDiskIsAnError) {
    for (const std::string command : {"info", "export", "verify"}) {
        EXPECT_THAT(failure_of(1, "texeldb " + command + " p.texel >/dev/full"),
                    mentions("standard output", "No space left"));
    }
}

TEST_F(Packing, TheHeaderFollowsTheStorage) {
    EXPECT_THAT(output_of("texeldb header p.texel --storage image"),
                mentions("parts_find", "image2d_t"));
    EXPECT_EQ(output_of("texeldb header p.texel --storage buffer -o texeldb.cl"), "");
    EXPECT_THAT(read("texeldb.cl"), mentions("parts_find"));
    EXPECT_THAT(read("texeldb.cl"), Not(HasSubstr("image2d_t")));
}

using Devices = Shell;

TEST_F(Devices, MarksTheChoiceAndSaysWhy) {
    const json list = json::parse(output_of("texeldb devices --json --device auto"));
    const json& chosen = list["devices"].at(list["chosen"].get<std::size_t>());
    EXPECT_EQ(chosen["chosen"], true);
    EXPECT_EQ(chosen["usable"], true);
    EXPECT_THAT(output_of("texeldb devices --device auto"),
                mentions("* " + chosen["index"].dump() + ": " + chosen["name"].get<std::string>(),
                         list["reason"].get<std::string>()));
}

TEST_F(Devices, AreCheckedOnAPackThatWasUpgraded) {
    write("old.texel", contents_of(TEXELDB_TEST_PACKS "/version-1-axes.texel"));
    EXPECT_EQ(output_of("texeldb upgrade old.texel"), "old.texel: upgraded to format version 2\n");
    EXPECT_EQ(output_of("texeldb upgrade old.texel"), "old.texel: already has format version 2\n");
    EXPECT_THAT(output_of("texeldb check old.texel"),
                mentions("driver: ", "storage image-buffer", "right", "The device passed"));
    EXPECT_THAT(output_of("texeldb check --device host"), mentions("no device to check"));
}

TEST_F(Devices, NoDriverIsNoError) {
    const std::string command =
        "mkdir -p none; TEXELDB_DEVICE= OCL_ICD_VENDORS=none texeldb devices";
    EXPECT_THAT(output_of(command), mentions("no OpenCL devices", "the host"));
    const json list = json::parse(output_of(command + " --json"));
    EXPECT_THAT(list["devices"], ElementsAre());
    EXPECT_TRUE(list["chosen"].is_null());
}

} // namespace
} // namespace texeldb::test
