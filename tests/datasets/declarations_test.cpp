#include "datasets/fixture.hpp"

namespace texeldb::test {
namespace {

class Options : public Files {};
class Cube : public Files {};

class Manifest : public Files {
protected:
    std::vector<LoadedTable> tables(const std::string& text) const {
        scratch.write("in/data/p.csv", "id,lo,hi\n1,0,5\n2,5,9\n");
        return datasets::read_manifest(scratch.write("in/m.toml", text));
    }
    std::string error(const std::string& text) const {
        return error_of([&] { return tables(text); });
    }
};

TEST_F(Options, PickAndTypeColumns) {
    const std::string file = "Id,a,b\n7,0.1,-999.0\n8,2,5\n";
    EXPECT_EQ(read(file, "--key id --values b,A --missing -999"),
              "Id=int64:7|8 b=float64:~|5 a=float64:0.1|2");
    EXPECT_EQ(read(file, "--values c1,Id --type id=string --precision f32"),
              "a=float32:0.1|2 Id=string:7|8");
    EXPECT_THAT(load(file, "--type a=f16").notes,
                Contains(mentions("'a'", "worst error 2.44e-05")));
    EXPECT_EQ(load(file, "--unit a=m/s").table.column("a").unit(), "m/s");
    EXPECT_THAT(read(file, "--type b=uint8"), fails_with("line 2, column 'b'", "uint8"));
    EXPECT_THAT(read(file, "--key idd"), fails_with("did you mean 'Id'"));
    EXPECT_THAT(read(file, "--names a,b"), fails_with("2 names", "3 columns"));
}

TEST_F(Options, ErrorsNameLines) {
    EXPECT_THAT(read("# c\nk,v\n1,\"a\nb\"\n\n2,c\n1,d\n", "--key k"),
                fails_with("line 3", "line 7"));
    EXPECT_THAT(read("lo,hi\n1,2\n3,x!\n", "--range lo,hi"), fails_with("line 3, column 'hi'"));
}

TEST_F(Options, Ranges) {
    EXPECT_EQ(read("lo,hi\n,010\n10.0.0.0,\n", "--range lo,hi"),
              "lo=int64:~|167772160 hi=int64:10|~");
    const std::string blocks = "lo,hi\n0000,007F\n0080,00FF\n";
    EXPECT_THAT(read(blocks, "--range lo,hi"), fails_with("=hex"));
    EXPECT_EQ(read(blocks, "--range lo,hi --type lo=hex,hi=hex"),
              "lo=int64:0|128 hi=int64:127|255");
    EXPECT_EQ(read("lo,hi\n0080,008F\n", "--range lo,hi --type hi=hex"),
              "lo=int64:128 hi=int64:143");
    EXPECT_THAT(read("lo,hi\n00E0,00E9\n", "--range lo,hi"), fails_with("lo=hex"));
}

TEST_F(Options, ToleranceIsInTheColumnsUnit) {
    const auto tolerance = [&](const std::string& time, const std::string& age) {
        return *load("t,v\n" + time + ",1\n", "--asof t --tolerance " + age)
                    .table.definition()
                    .tolerance;
    };
    EXPECT_EQ(tolerance("2024-01-31", "30"), 30);
    EXPECT_EQ(tolerance("2024-01-31", "2w"), 14);
    EXPECT_EQ(tolerance("2024-01-31T00:00", "1.5h"), 5400e6);
    EXPECT_EQ(tolerance("5.5", "1e-3"), 1e-3);
    EXPECT_THAT(error_of([&] { return tolerance("5", "3d"); }), mentions("plain number"));
    EXPECT_THAT(error_of([&] { return tolerance("2024-01-31T00:00", "3"); }), mentions("3s"));
    EXPECT_THAT(error_of([&] { return tolerance("5", "soon"); }), mentions("30d"));
}

TEST_F(Options, SenselessOnesAreBadUsage) {
    for (const char* options :
         {"--half-open", "--range a", "--range a,b --asof a", "--tolerance 1", "--edge clamp",
          "--axes a --edge clmap", "--axes a --edge clamp:3", "--type a", "--type a=int7",
          "--dataset x", "--skip -1", "--header --no-header", "--separator commas"}) {
        try {
            load("a,b\n1,2\n", options);
            ADD_FAILURE() << options;
        } catch (const Error& error) {
            EXPECT_EQ(error.kind(), ErrorKind::usage) << options << ": " << error.what();
        }
    }
}

TEST_F(Options, GridFromRowsInAnyOrder) {
    const LoadedTable grid = load("x,y,v,note\n1,5,3,c\n0,7,2,b\n0,5,1,a\n1,7,,d\n",
                                  "--axes x,y --edge clamp,Y=wrap:4 --method nearest");
    EXPECT_EQ(show(grid.table), "x=0|1 y=5|7 v=float32:1|2|3|nan");
    EXPECT_EQ(grid.table.definition().axes[0].edge, Edge::clamp);
    EXPECT_EQ(grid.table.definition().axes[1].period, 4);
    EXPECT_EQ(grid.table.definition().method, Method::nearest);
    EXPECT_THAT(grid.notes, Contains(mentions("left out 'note'")));
    EXPECT_THAT(read("x,v,w\n0,1,1\n1,2,2\n2,broken,3\n", "--axes x"),
                fails_with("line 4", "broken"));
}

TEST_F(Options, CurveWithLogsAndAnInverse) {
    const Table curve =
        load("x,v\n1,1\n2,4\n", "--axes x --log x,v --inverse x:v --precision f64").table;
    EXPECT_EQ(show(curve), "x=1|2 v=float64:1|4");
    EXPECT_TRUE(curve.definition().axes[0].log);
    EXPECT_THAT(curve.definition().log_channels, ElementsAre("v"));
    EXPECT_THAT(curve.definition().inverses, ElementsAre(Inverse{"x", "v"}));
}

TEST_F(Options, Matrix) {
    const std::string expected = "down=0|0.5 across=1|2|4 value=float32:1|2|3|4|nan|6";
    EXPECT_EQ(read("default,1,2,4\n0,1,2,3\n0.5,4,,6\n", "--matrix"), expected);
    EXPECT_EQ(read("Map;;;\n;1;2;4\n0;1;2;3\n0,5;4;;6\n", "--matrix"), expected);
    EXPECT_EQ(read("   1 2 4\n0  1 2 3\n.5 4 NA 6\n", "--matrix"), expected);
    EXPECT_EQ(read(",1,2\n0,3,4\n", "--matrix --names p,s,a"), "p=0 s=1|2 a=float32:3|4");
    EXPECT_THAT(read(",1,fast\n0,3,4\n", "--matrix"), fails_with("line 1", "'fast'"));
}

TEST_F(Cube, RedVariesFastest) {
    std::string file = "TITLE \"t\"\r\nLUT_3D_SIZE 2\r\nDOMAIN_MAX 1 2 4\r\n";
    for (int row = 0; row < 8; ++row) {
        file += std::to_string(row) + " -1 +2 # note\r\n";
    }
    const Table cube = load(file, "--values out_r", "t.cube").table;
    EXPECT_EQ(show(cube), "r=0|1 g=0|2 b=0|4 out_r=float32:0|4|2|6|1|5|3|7");
    EXPECT_EQ(cube.definition().axes[2].edge, Edge::clamp);
    EXPECT_THAT(read(file + "0 0 0\n"), fails_with("line 12", "more"));
    EXPECT_THAT(read(file.substr(0, file.rfind("7 "))), fails_with("7 rows", "8"));
    EXPECT_THAT(read("LUT_3D_INPUT_RANGE 0 1\n" + file), fails_with("twice"));
}

TEST_F(Cube, CurvesStandBeforeTheIdentity) {
    const Table cube = load("LUT_1D_SIZE 3\nLUT_1D_INPUT_RANGE -1 1\n0 0 0\n1 2 3\n4 5 6\n").table;
    const Axis& green = cube.definition().axes[1];
    EXPECT_THAT(green.input->from, ElementsAre(-1, 0, 1));
    EXPECT_THAT(green.input->to, ElementsAre(0, 2, 5));
    EXPECT_EQ(green.edge, Edge::extrapolate);
    EXPECT_EQ(show(cube.column("out_g")), "float32:0|0|1|1|0|0|1|1");
}

TEST_F(Cube, RefusesNonsense) {
    EXPECT_THAT(read("LUT_3D_SIZE 100000\n"), fails_with("line 1", "256"));
    EXPECT_THAT(read("LUT_3D_SIZE 2\nLUT_IN_VIDEO_RANGE\n"), fails_with("line 2", "video levels"));
    EXPECT_THAT(read("LUT_2D_SIZE 2\n", "", "t.cube"), fails_with("LUT_2D_SIZE"));
    EXPECT_THAT(read("LUT_1D_SIZE 2\n0 0\n"), fails_with("line 2", "3 numbers"));
}

TEST_F(Manifest, DeclaresTablesInOrderWithPathsBesideIt) {
    const auto loaded = tables(R"(
[[table]]
name = "bands"
file = "data/p.csv"
range = ["lo", "hi"]
half-open = true
type = { id = "uint8" }

[[table]]
file = "data/p.csv"
key = "id"
values = "hi"
missing = [9]
)");
    ASSERT_EQ(loaded.size(), 2U);
    EXPECT_EQ(loaded[0].table.name(), "bands");
    EXPECT_TRUE(loaded[0].table.definition().half_open);
    EXPECT_EQ(show(loaded[0].table.column("id")), "uint8:1|2");
    EXPECT_EQ(loaded[1].table.name(), "p");
    EXPECT_EQ(show(loaded[1].table), "id=int64:1|2 hi=int64:5|~");
    EXPECT_EQ(tables("[table.z]\nfile='data/p.csv'\n[table.a]\nfile='data/p.csv'")[0].table.name(),
              "z");
}

TEST_F(Manifest, ErrorsNameTheFileAndLine) {
    const std::string start = "[[table]]\nfile = 'data/p.csv'\n";
    EXPECT_THAT(error(start + "keys = 'id'"), mentions("m.toml, line 3", "did you mean 'key'"));
    EXPECT_THAT(error(start + "matrix = 'yes'"), mentions("line 3", "true or false"));
    EXPECT_THAT(error(start + "key = "), mentions("m.toml, line 3"));
    EXPECT_THAT(error(start + "key = 'nope'"), mentions("m.toml, line 1", "p.csv", "'nope'"));
    EXPECT_THAT(error(start + start), mentions("line 3", "'p' already"));
    EXPECT_THAT(error("[[table]]\nkey = 'id'"), mentions("line 1", "needs a file"));
    EXPECT_THAT(error("[[tabel]]\n"), mentions("line 1", "[[table]]"));
    EXPECT_THAT(error(""), mentions("no table"));
}

} // namespace
} // namespace texeldb::test
