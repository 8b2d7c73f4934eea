#include "datasets/fixture.hpp"

namespace texeldb::test {
namespace {

using datasets::QueryOptions;
using datasets::QueryReader;
using datasets::ResultWriter;

class QueryFiles : public Files {
protected:
    Table table(std::string_view content, const std::string& options) const {
        return load(content, options).table;
    }

    /// Each block's parameters, with " / " between blocks; or else the error.
    std::string ask(const Table& asked, std::string_view queries,
                    const QueryOptions& options = {}) {
        try {
            QueryReader reader(scratch.write("q", queries), asked, options);
            names = reader.names();
            std::string text;
            while (const auto block = reader.next()) {
                text += text.empty() ? "" : " /";
                for (const ColumnView& column : block->queries.columns) {
                    text += " " + show(column);
                }
                text += block->offsets ? " at " + show(*block->offsets) : "";
                text += block->weights ? " by " + show(*block->weights) : "";
            }
            return text.substr(1);
        } catch (const Error& error) {
            return std::string("error: ") + error.what();
        }
    }

    std::vector<std::string> names;
    const Table rows = table("v\n1\n", "");
    const Table codes = table("code,v\n00501,1\n", "--key code");
    const Table rates = table("land,day,v\nFR,2024-01-31,1\n", "--key land --asof day");
    const Table ranges = table("lo,hi\n1,5\n", "--range lo,hi");
    const Table networks = table("net,v\n::/0,1\n", "--cidr net");
    const Table grid = table("x,y,v\n0,0,1\n", "--axes x,y");
};

TEST_F(QueryFiles, TimesTakeTheSameOptionsAsInTables) {
    EXPECT_THAT(ask(rates, "land,day\nFR,01/02/24\n"), fails_with("line 2", "--first-year"));
    EXPECT_EQ(ask(rates, "FR,01/02/24\n", {.read = flags("--first-year 1970 --date-order mdy")}),
              "string:FR date:2024-01-02");
    EXPECT_THAT(ask(rates, "FR,2024-02-01 09:00 IST\n"), fails_with("--zone IST="));
    EXPECT_EQ(ask(rates, "FR,2024-02-01 09:00 IST\n", {.read = flags("--zone IST=+05:30")}),
              "string:FR timestamp:2024-02-01T03:30:00Z");
}

TEST_F(QueryFiles, AnAddressStaysOneAmongDecimalCommas) {
    EXPECT_EQ(ask(ranges, "1.200.100.000\n0.0.1.0\n", {.read = flags("--decimal comma")}),
              "int64:29910016|256");
}

TEST_F(QueryFiles, AKeyThatMissesByItsSpacesIsPointedOut) {
    const QueryReader reader(scratch.write("q", "n,code\n1,7\n2,00501 \n"), codes);
    EXPECT_THAT(reader.notes(), ElementsAre(mentions("line 3", "'00501 '")));
}

TEST_F(QueryFiles, AnArrayHeedsOrRefusesEachOption) {
    const std::string array = npy("'<i8'", "(2,)", bytes_of<std::int64_t>({0, -999}));
    EXPECT_EQ(ask(ranges, array, {.read = flags("--missing -999")}), "int64:0|~");
    EXPECT_THAT(ask(ranges, array, {.read = flags("--skip 1")}), fails_with("delimited text"));
    EXPECT_THAT(ask(ranges, npy("'|O'", "(1,)", "x")), fails_with("pickled"));
}

TEST_F(QueryFiles, ColumnsMatchByNameOrHaveNone) {
    const std::string expected = "float64:1 float64:2";
    EXPECT_EQ(ask(grid, "id,Y , x\nq,2,1\n"), expected);
    EXPECT_THAT(names, ElementsAre("id", "Y", "x"));
    EXPECT_THAT(ask(grid, "a,b\n1,2\n"), fails_with("no column 'x'", "--by-position"));
    EXPECT_EQ(ask(grid, "a,b\n1,2\n", {.by_position = true}), expected);
    EXPECT_EQ(ask(grid, "y,other\n2,1\n"), expected);
    EXPECT_EQ(ask(grid, "1 2\n"), expected);
    EXPECT_THAT(names, ElementsAre("x", "y"));
    EXPECT_EQ(ask(grid, "2,1\n", {.read = flags("--names y,x")}), expected);
    EXPECT_EQ(ask(rates, "FR,2024-02-01\n"), "string:FR date:2024-02-01");
    EXPECT_THAT(ask(grid, "x,yy,z\n1,2,3\n"), fails_with("no column 'y'", "x, yy, z"));
    EXPECT_THAT(ask(grid, "1,2,3\n"), fails_with("3 columns", "x, y"));
    EXPECT_THAT(ask(grid, "x,y\nabc,def\n1,2\n"), fails_with("line 2", "a number"));
    EXPECT_EQ(ask(grid, "y,v\n2,1\n", {.inverse = Inverse{"x", "v"}}), expected);
    EXPECT_EQ(ask(codes, "row\n7\n", {.by_row = true}), "int64:7");
}

TEST_F(QueryFiles, StringKeysAreAsTyped) {
    EXPECT_EQ(ask(codes, "code\n00501\n501\nNA\n x \nRoute 66\n\"\"\n"),
              "string:00501|501|NA| x |Route 66|~");
    EXPECT_EQ(ask(codes, "Route 66\nRoute 1\n"), "string:Route 66|Route 1");
    EXPECT_EQ(ask(codes, "Query code\nXX\n"), "string:XX");
    EXPECT_EQ(ask(codes, "key\nXX\n", {.read = flags("--no-header")}), "string:key|XX");
    EXPECT_EQ(ask(table("word\nkey\n", "--key word"), "key\nXX\n"), "string:key|XX");
}

TEST_F(QueryFiles, IntegersAreExact) {
    EXPECT_EQ(ask(rows, "9007199254740993\n-1\n0x41\nU+0041\n0.0.1.2\n3.0\n007\nNA\n"),
              "int64:9007199254740993|-1|65|65|258|3|7|~");
    EXPECT_EQ(ask(rows, "9223372036854775808\n99999999999999999999999\n"), "int64:~|~");
    EXPECT_EQ(ask(table("k\n18446744073709551615\n", "--key k"), "18446744073709551615\n-1\n"),
              "uint64:18446744073709551615|~");
    EXPECT_THAT(ask(rows, "row\n1\n2.5\n"), fails_with("line 3, column 'row'", "'2.5'", "integer"));
}

TEST_F(QueryFiles, ABlockEndsRatherThanRound) {
    EXPECT_EQ(ask(ranges, "1\n3.5\n9007199254740993\n2\n18446744073709551615\n-1\n"),
              "float64:1|3.5 / uint64:9007199254740993|2|18446744073709551615 / int64:-1");
    EXPECT_EQ(ask(ranges, "-9223372036854775809\n"), "float64:-9223372036854777856");
    EXPECT_EQ(ask(table("t\n0.1\n", "--asof t --type t=f32"), "0.1\n0.100000002\n16777217\n"),
              "float64:0.10000000149011612|0.100000002|16777217");
}

TEST_F(QueryFiles, NoIntegerGoesByWayOfAFloat) {
    for (const Table* asked : {&rows, &ranges, &codes}) {
        EXPECT_THAT(ask(*asked, "1\n4.00638E+12\n"), fails_with("line 2", "4.00638E+12"));
    }
    EXPECT_THAT(ask(rows, "9007199254740994.0\n"), fails_with("lost digits"));
    EXPECT_THAT(ask(table("t\n1e30\n", "--asof t"), "18446744073709551617\n"),
                fails_with("64 bits"));
    EXPECT_EQ(ask(grid, "4.00638E+12,0\n"), "float64:4.00638e+12 float64:0");
}

TEST_F(QueryFiles, AmountsKeepToOneScale) {
    EXPECT_EQ(ask(grid, "x,y\n9%,($2.50)\n-,$3\n"), "float64:0.09|~ float64:-2.5|3");
    EXPECT_THAT(ask(grid, "x,y\n9%,1\n9,1\n"), fails_with("line 3", "percentages"));
    const Table bands = table("from,rate\n$0,1\n", "--asof from");
    EXPECT_EQ(ask(bands, "USD 5\n"), "int64:5");
    EXPECT_THAT(ask(bands, "€5\n"), fails_with("€", "$"));
}

TEST_F(QueryFiles, APercentageIsOnTheTablesScale) {
    for (const std::string name : {"load (%)", "load_pct"}) {
        EXPECT_EQ(ask(table(name + ",v\n0,0\n100,1\n", "--axes c0"), "50%\n"), "float64:50");
    }
    const Table fractions = table("load,v\n0%,0\n100%,1\n", "--axes load");
    EXPECT_EQ(ask(fractions, "load\n50%\n"), "float64:0.5");
    EXPECT_EQ(ask(table("load (%),v\n0%,0\n100%,1\n", "--axes c0"), "50%\n"), "float64:0.5");
    EXPECT_EQ(ask(table("load,v\n%,kW\n0%,0\n100%,1\n", "--axes c0"), "50%\n"), "float64:0.5");
    EXPECT_THAT(ask(fractions, "load (%)\n50\n"), fails_with("unit '%'"));
}

TEST_F(QueryFiles, NeitherAnIndexNorAHeaderBecomesAQuery) {
    for (const char* queries : {",y\n0,0.5\n", "Unnamed: 0,y\n0,0.5\n"}) {
        EXPECT_THAT(ask(grid, queries), fails_with("no column 'x'"));
    }
    EXPECT_THAT(ask(grid, "0,1\n1000,0.5\n2000,0.5\n"), fails_with("line 1", "--no-header"));
    EXPECT_THAT(ask(codes, "country\n00501\n"), fails_with("line 1", "--header"));
}

TEST_F(QueryFiles, NamesInACommentCount) {
    const Table map = table("lat,lon,v\n0,0,1\n", "--axes lat,lon");
    for (const char* queries :
         {"# lon lat\n# ---\n10 0\n", "# columns: lon lat\n10 0\n",
          "# longitude (deg) latitude (deg)\n10,0\n", "# lat and lon of towns\n0,10\n"}) {
        EXPECT_EQ(ask(map, queries), "float64:0 float64:10") << queries;
    }
    EXPECT_THAT(ask(map, "# one lon for each lat\n10,0\n"), fails_with("line 1", "--names"));
}

TEST_F(QueryFiles, ANameWithSpacesOrCommasIsOneColumn) {
    const Table curve = table("Altitude (m),v\n0,1\n", "--axes Altitude");
    for (const std::string name :
         {"Altitude (m)", "Height above sea", "Sensor 1", "Height (a, b)"}) {
        EXPECT_EQ(ask(curve, name + "\n50\n", {.by_position = true}), "float64:50") << name;
        EXPECT_THAT(names, ElementsAre(name));
    }
    EXPECT_EQ(ask(grid, "x (m) y (m)\n1 2\n"), "float64:1 float64:2");
}

TEST_F(QueryFiles, TimesKeepTheirNanoseconds) {
    const std::string fine = "2024-01-31T00:00:00.000000001Z";
    EXPECT_EQ(ask(rates, "FR," + fine), "string:FR timestamp_ns:" + fine);
    EXPECT_EQ(ask(table("t,v\n2024-01-31,1\n", "--axes t"), fine), "timestamp_ns:" + fine);
    EXPECT_EQ(ask(table("t\n" + fine, "--asof t"), "9999-12-31"), "timestamp:9999-12-31T00:00:00Z");
    EXPECT_THAT(ask(rates, "FR,9999-12-31\nFR," + fine), fails_with("line 1", "2261"));
}

TEST_F(QueryFiles, Times) {
    EXPECT_EQ(ask(rates, "FR,2024-01-31\nFR,2024-01-31T01:00+02:00\nFR,\n"),
              "string:FR|FR|FR timestamp:2024-01-31T00:00:00Z|2024-01-30T23:00:00Z|~");
    EXPECT_EQ(ask(rates, "FR,1/2/2024\nFR,1/13/2024\n"), "string:FR|FR date:2024-01-02|2024-01-13");
    EXPECT_THAT(ask(rates, "FR,1/2/2024\n"), fails_with("line 1", "--date-order"));
    EXPECT_THAT(ask(rates, "land,day\nFR,45322\n"), fails_with("line 2, column 'day'", "a date"));
    EXPECT_EQ(ask(table("t,v\n1970-01-01,1\n", "--axes t"), "1970-01-02T12:00\n7\n"),
              "float64:1.5|7");
}

TEST_F(QueryFiles, DecimalCommas) {
    EXPECT_EQ(ask(grid, "x;y\n1.234;0,5\n"), "float64:1234 float64:0.5");
    EXPECT_THAT(ask(grid, "x;y\n1,234;5\n"), fails_with("line 2", "--decimal"));
    EXPECT_THAT(ask(grid, "x;y\n0.5;1\n0,5;1\n"), fails_with("line 3", "'0,5'"));
}

TEST_F(QueryFiles, EveryQueryKeepsItsPlace) {
    EXPECT_EQ(ask(rows, "row\n\n1\n\n\n2\n\n", {.block_rows = 3}), "int64:~|1|~ / int64:~|2");
    EXPECT_EQ(ask(grid, "x,y\n1,\n\n,\n"), "float64:1|~ float64:~|~");
    EXPECT_EQ(ask(grid, "x,y\n"), "float64: float64:");
    EXPECT_EQ(ask(grid, ""), "float64: float64:");

    QueryReader reader(scratch.write("q.csv", "# c\nnote,row\n\"a\nb\",0x10\nc,2\n"), rows);
    const auto block = reader.next();
    EXPECT_FALSE(reader.next());
    EXPECT_EQ(show(block->cells[1]), "string:0x10|2");
    EXPECT_EQ(show(block->typed_cells[1]), "int64:16|2");
    EXPECT_THAT(reader.place(*block, 1), mentions("q.csv, line 5"));
}

TEST_F(QueryFiles, Bags) {
    const QueryOptions bags{.bags = true};
    EXPECT_EQ(ask(rows, "1 200\n\n3\n", bags), "int64:1|200|3 at uint64:0|2|2|3");
    EXPECT_EQ(ask(rows, "weights,ids,n\n0.5 2,1 2,a\n,,b\n", bags),
              "int64:1|2 at uint64:0|2|2 by float64:0.5|2");
    EXPECT_EQ(ask(rows, "1 2,3 4\n", bags), "int64:1|2 at uint64:0|2 by float64:3|4");
    EXPECT_EQ(ask(codes, "ids\n00501 NA\n", bags), "string:00501|NA at uint64:0|2");
    EXPECT_THAT(ask(rows, "ids,weights\n1,1\n1 2,1\n", bags), fails_with("line 3", "2 values"));
    EXPECT_EQ(ask(rows, npy("'|u1'", "(2, 2)", "\1\2\3\4"), bags), "uint8:1|2|3|4 at uint64:0|2|4");
}

TEST_F(QueryFiles, Npy) {
    const std::string values = bytes_of({1.0F, 2.0F, 3.0F, 4.0F, 5.0F, 6.5F});
    EXPECT_EQ(ask(grid, npy("'<f4'", "(3, 2)", values), {.block_rows = 2}),
              "float32:1|3 float32:2|4 / float32:5 float32:6.5");
    EXPECT_EQ(ask(grid, npy("'<f4'", "(3, 2)", values, true), {.block_rows = 2}),
              "float32:1|2 float32:4|5 / float32:3 float32:6.5");
    EXPECT_EQ(ask(grid, npy("[('y', '<f4'), ('x', '<f4')]", "(1,)", values)),
              "float32:2 float32:1");
    EXPECT_EQ(ask(rows, npy("'<f4'", "(2,)", values)), "int64:1|2");
    EXPECT_THAT(ask(rows, npy("'<f4'", "(6,)", values)), fails_with("row 5", "6.5"));
    EXPECT_THAT(ask(codes, npy("'<f4'", "(6,)", values)), fails_with("float32", "needs string"));
    EXPECT_THAT(ask(grid, npy("'<f4'", "(4, 2)", values)), fails_with("cut short"));
}

TEST_F(QueryFiles, AFloatThatStandsForSeveralIntegersIsNoKey) {
    for (const Table& asked : {rows, table("id,v\n1,1\n", "--key id"), networks}) {
        EXPECT_EQ(ask(asked, npy("'<f4'", "(1,)", bytes_of({0x1p24F - 1}))), "int64:16777215");
        EXPECT_THAT(ask(asked, npy("'<f4'", "(2,)", bytes_of({1.0F, 0x1p24F})), {.block_rows = 1}),
                    fails_with("row 1", "2^24"));
        EXPECT_THAT(ask(asked, npy("'<f8'", "(1,)", bytes_of({0x1p53}))),
                    fails_with("row 0", "2^53"));
    }
}

TEST_F(QueryFiles, AnArraySpellsAddresses) {
    EXPECT_EQ(ask(networks, npy("'|S7'", "(2,)", "1.2.3.42001::A")), "ip:1.2.3.4|2001::a");
    EXPECT_THAT(ask(networks, npy("'|S3'", "(3,)", "::1::2bad"), {.block_rows = 2}),
                fails_with("anew from row 2", "row 0: 'bad' is not an IP address"));
}

class Results : public Files {
protected:
    std::filesystem::path write(const std::string& name, const std::vector<Column>& columns,
                                const datasets::WriteOptions& options = {}, int blocks = 1) {
        std::vector<std::string> names;
        std::ranges::transform(columns, std::back_inserter(names), &Column::name);
        ResultWriter writer(scratch / name, names, options);
        while (blocks-- > 0) {
            writer.write(std::vector<ColumnView>(columns.begin(), columns.end()));
        }
        notes = writer.finish();
        return scratch / name;
    }

    static Column texts(const std::string& name, const std::vector<std::string>& values) {
        return {name, ColumnView(values)};
    }

    std::vector<std::string> notes;
    const std::vector<std::uint8_t> second_null{0, 1};
};

TEST_F(Results, TextStaysText) {
    const std::vector columns{texts("a,b", {"x\"y", "l\nm", "=1+1", "-2", "# c"}),
                              Column("n", std::vector{0.1F, -1.0F, 1e20F, 0.0F, 5.0F})};
    EXPECT_EQ(contents_of(write("r.csv", columns)),
              "\"a,b\",n\n\"x\"\"y\",0.1\n\"l\nm\",-1\n\"'=1+1\",1e+20\n-2,0\n\"# c\",5\n");
    EXPECT_THAT(contents_of(write("r.TSV", columns, {.defuse_formulas = true})),
                mentions("a,b\tn\n", "\n\"'=1+1\"\t", "\n-2\t", "\t-1\n"));
    EXPECT_EQ(contents_of(write("r.csv", {texts("s", {"a", "b"}).with_nulls(second_null)})),
              "s\na\n\"\"\n");
}

TEST_F(Results, ManyRowsKeepTheirOrder) {
    std::vector<int> values(100'000);
    std::string expected = "n\n";
    for (int i = 0; i < 100'000; ++i) {
        expected += std::to_string(values[i] = i) + "\n";
    }
    EXPECT_TRUE(contents_of(write("r.csv", {Column("n", values)})) == expected);
}

TEST_F(Results, BinaryFilesKeepTypesAndNulls) {
    const std::vector columns{
        texts("né's", {"Zoë 😀", "x"}).with_nulls(second_null),
        Column("id", std::vector<std::uint64_t>{UINT64_MAX, 7}).with_nulls(second_null),
        Column("v", std::vector{to_half(0.5), to_half(1), to_half(2), to_half(3)}, 2),
        Column("day", std::vector{Date{-1}, Date{0}}).with_nulls(second_null),
        Column("at", std::vector{Timestamp{1}, Timestamp{2}}),
        Column("ok", std::vector{true, false})};
    for (const char* name : {"r.npy", "r.h5"}) {
        const Table back = datasets::read_table(write(name, columns, {}, 2)).table;
        EXPECT_THAT(notes, ElementsAre(mentions("id, day", "NAME_null")));
        ASSERT_EQ(back.columns().size(), columns.size()) << name;
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const std::string once = show(columns[i]);
            EXPECT_EQ(back.columns()[i].name(), columns[i].name());
            EXPECT_EQ(show(back.columns()[i]), once + "|" + once.substr(once.find(':') + 1));
        }
    }
}

TEST_F(Results, BlocksOfDifferentTypesAreUnified) {
    ResultWriter writer(scratch / "r.npy", {"x", "x"});
    const std::vector whole{1};
    const std::vector real{2.5};
    writer.write(std::vector<ColumnView>{whole, whole});
    writer.write(std::vector<ColumnView>{real, whole});
    writer.finish();
    EXPECT_EQ(read_path(scratch / "r.npy"), "x=float64:1|2.5 x_2=int32:1|1");
}

TEST_F(Results, AnUnfinishedFileLeavesTheOldOneAndNoLitter) {
    const std::vector values{1};
    for (const char* name : {"r.csv", "r.npy", "r.h5"}) {
        const auto path = scratch.write(name, "old");
        ResultWriter(path, {"x"}).write(std::vector<ColumnView>{values});
        EXPECT_EQ(contents_of(path), "old");
    }
    EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(scratch.path())), 3);
    EXPECT_THAT(error_of([&] { return ResultWriter(scratch / "r.xlsx", {"x"}); }),
                mentions(".npy"));
}

} // namespace
} // namespace texeldb::test
