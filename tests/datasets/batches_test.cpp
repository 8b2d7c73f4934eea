#include "datasets/fixture.hpp"

namespace texeldb::test {
namespace {

/// More rows than the first look at a file takes in.
std::string many(const std::string& row, int count = 600) {
    std::string rows;
    for (int i = 0; i < count; ++i) {
        rows += row;
    }
    return rows;
}

class Batches : public Files {
protected:
    /// The last row of each batch, of the columns that are read; or else the error.
    std::string last_rows(std::string_view content, const std::string& sql,
                          const std::string& options = "", std::size_t batch_rows = 500) {
        try {
            datasets::BatchReader reader(scratch.write("in", content), db, sql,
                                         {.read = flags(options),
                                          .batch_rows = batch_rows,
                                          .progress = [&](auto, double) { surveyed = true; }});
            notes = reader.notes();
            std::string text;
            while (const auto batch = reader.next()) {
                text += text.empty() ? "" : " /";
                for (const ColumnView column : *batch) {
                    const std::size_t rows = column.size();
                    text += rows == 0 ? "" : " " + show(column.slice(rows - 1, rows));
                }
            }
            return text.empty() ? text : text.substr(1);
        } catch (const Error& error) {
            return std::string("error: ") + error.what();
        }
    }

    const Database db{Pack({load("code,v\n00501,1\n", "--table codes --key code").table,
                            load("id,v\n4006380000000,1\n", "--table ids --key id").table,
                            load("lo,hi\n10.0.0.2,10.0.0.10\n", "--table nets --range lo,hi").table,
                            load("day,v\n2024-01-31,1\n", "--table days --key day").table}),
                      {.device = "host", .log = [](std::string_view) {}}};
    const std::string all = "SELECT * FROM input";
    std::vector<std::string> notes;
    bool surveyed = false;
};

TEST_F(Batches, EveryBatchHasTheTypesOfAllTheRows) {
    EXPECT_EQ(
        last_rows("a,b,c,d\n" + many("1,7,2024-01-31,\n") + "0.5,007,2024-01-31 12:00,true\n", all),
        "float64:1 string:7 timestamp:2024-01-31T00:00:00Z bool:~ / "
        "float64:0.5 string:007 timestamp:2024-01-31T12:00:00Z bool:true");
    EXPECT_THAT(notes, ElementsAre(mentions("'b' is text", "line 602")));
    EXPECT_EQ(last_rows("a,b\n" + many("9007199254740993,NA\n") + "0.5,NA\n", all),
              "string:9007199254740993 string:NA / string:0.5 string:NA");
}

TEST_F(Batches, ALateCellSettlesTheConventions) {
    const std::string start = "d;x\n" + many("01/02/2024;1.234\n");
    for (const char* options : {"", "--type d=date,x=float64"}) {
        EXPECT_EQ(last_rows(start + "01/13/2024;0,5\n", all, options),
                  "date:2024-01-02 float64:1234 / date:2024-01-13 float64:0.5");
    }
    EXPECT_THAT(last_rows(start, "SELECT d FROM input"),
                fails_with("in:", "line 2", "--date-order"));
}

TEST_F(Batches, ColumnsThatAreNotReadAreNotParsed) {
    const std::string content = "d,n\n" + many("01/02/2024,5\n");
    EXPECT_EQ(last_rows(content, "SELECT n FROM input"), "int64:5 / int64:5");
    EXPECT_EQ(last_rows(content, "SELECT count(*) FROM input"), "date:~ / date:~");
}

TEST_F(Batches, DigitsThatMeetAStringKeyKeepTheirSpelling) {
    EXPECT_EQ(last_rows("zip,ip\n" + many("1.50,10.0.0.1\n") + "NA,10.0.0.2\n",
                        "SELECT ip FROM input JOIN codes ON code = zip"),
              "string:1.50 string:10.0.0.1 / string:NA string:10.0.0.2");
    EXPECT_THAT(
        last_rows("zip\n501\n", "SELECT v FROM input JOIN codes ON code = zip", "--type zip=int32"),
        fails_with("zip (int32)", "--type"));
}

TEST_F(Batches, AnAddressComesBackAsTypedAndComparesAsOne) {
    const auto file = scratch.write("in", "ip\n10.0.0.1\n10.0.0.9\n10.0.0.11\n");
    for (const char* sql : {"SELECT ip FROM input JOIN nets ON ip BETWEEN lo AND hi",
                            "SELECT ip FROM input WHERE ip BETWEEN '10.0.0.2' AND '10.0.0.10'"}) {
        datasets::BatchReader reader(file, db, sql);
        EXPECT_EQ(show(reader.statement().stream().add(*reader.next())["ip"]), "string:10.0.0.9");
    }
}

TEST_F(Batches, AnIdThatLostDigitsMeetsNoKey) {
    const std::string content = "ean\n" + many("7\n") + "4.00638E+12\n";
    EXPECT_THAT(last_rows(content, "SELECT v FROM input JOIN ids ON id = ean"),
                fails_with("line 602", "4.00638E+12"));
    EXPECT_EQ(last_rows(content, all, "", 1000), "float64:4.00638e+12");
}

TEST_F(Batches, CellsAndRowsAreReadAsInATable) {
    EXPECT_EQ(last_rows("r,t\n" + many("-,2024-01-31\n") + "9%,2024-01-31 00:00:00.000000001\n",
                        all, "", 1000),
              "float64:0.09 timestamp_ns:2024-01-31T00:00:00.000000001Z");
    const std::string summed = "k,n\n" + many("a,2\n") + "Total,1200\n";
    EXPECT_THAT(last_rows(summed, "SELECT count(*) FROM input"), fails_with("line 602", "totals"));
    EXPECT_EQ(last_rows(summed, all, "--drop-rows totals", 1000), "string:a int64:2");
}

TEST_F(Batches, EmptyRowsAtTheEndAreNotCountedUnasked) {
    const std::string padded = "a,b\n1,2\n,\n,\n";
    const std::string sql = "SELECT count(*), max(a) FROM input";
    EXPECT_THAT(last_rows(padded, sql), fails_with("line 3", "--drop-rows empty"));
    EXPECT_EQ(last_rows(padded, sql, "--drop-rows empty"), "int64:1");
    EXPECT_EQ(last_rows(padded, sql, "--keep-rows empty"), "int64:~");
}

TEST_F(Batches, GivenTypesAndTextNeedNoFirstPass) {
    const std::string content = "n,s,h\n" + many("7,x,ff\n");
    EXPECT_EQ(last_rows(content, "SELECT n, s FROM input", "--type n=uint8", 1000),
              "uint8:7 string:x");
    EXPECT_FALSE(surveyed);
    EXPECT_EQ(last_rows(content, "SELECT h FROM input", "--type h=hex", 1000), "int64:255");
    EXPECT_TRUE(surveyed);
    EXPECT_THAT(last_rows(content + "256,x,0\n", all, "--type n=uint8"),
                fails_with("line 602", "uint8"));
    EXPECT_THAT(last_rows("x;y\n" + many("0.5;0\n") + "0,5;0\n", all, "--type x=float32"),
                fails_with("line 602", "'0,5'"));
    EXPECT_THAT(last_rows("x;y\n" + many("1;0\n") + "0,5;0\n", all, "--type x=float32"),
                fails_with("602", "--decimal"));
    EXPECT_THAT(last_rows(content, all, "--type m=int8"), fails_with("no column 'm'"));
}

TEST_F(Batches, AColumnWithoutValuesTakesAnyType) {
    const std::string sql = "SELECT v FROM input JOIN days ON day = d";
    EXPECT_EQ(last_rows("n,d\n", sql), "");
    EXPECT_EQ(last_rows("n,d\n1,\n", sql), "date:~");
    EXPECT_EQ(
        last_rows("n,d\n" + many("1,\n") + "1,2024-01-31\n", "SELECT d >= '2024-1-5' FROM input"),
        "date:~ / date:2024-01-31");
    EXPECT_THAT(last_rows("", all), fails_with("empty"));
}

TEST_F(Batches, AnErrorOfTypeNamesTheCellThatCausedIt) {
    EXPECT_THAT(last_rows("n,m\n" + many("1,2\n") + "A7,2\n", "SELECT sum(n) FROM input"),
                fails_with("n (string), m (int64)", "line 602 has 'A7'"));
}

TEST_F(Batches, AWordAmongNumbersIsRefusedUnlessTheyMeetText) {
    for (const int rows : {2, 600}) {
        const std::string content = "n\n" + many("1\n", rows) + "oops\n";
        EXPECT_THAT(last_rows(content, "SELECT max(n) FROM input"),
                    fails_with("'oops'", "--type n=string"));
        EXPECT_EQ(last_rows(content, "SELECT v FROM input JOIN codes ON code = n", "", 1000),
                  "string:oops");
    }
}

TEST_F(Batches, BlankLinesAndMissingValuesAreNulls) {
    EXPECT_EQ(last_rows("n\n1\n\n-999\n4\n\n\n", all, "--missing -999", 1),
              "int64:1 / int64:~ / int64:~ / int64:4");
}

TEST_F(Batches, ArraysKeepTheirTypesUnlessTold) {
    const std::string plain = npy("'<f8'", "(2, 2)", bytes_of({1.0, 0.5, 2.0, -9.0}));
    EXPECT_EQ(last_rows(plain, "SELECT c1 FROM input", "", 1), "float64:0.5 / float64:-9");
    EXPECT_EQ(last_rows(plain, all, "--names id,x --type id=int32 --missing -9"),
              "int32:2 float64:~");
    EXPECT_THAT(last_rows(plain, all, "--type c1=int32"), fails_with("'c1', row 0", "0.5"));
    EXPECT_EQ(last_rows(npy("[('s', '|S2'), ('n', '|u1'), ('n_null', '|b1')]", "(2,)",
                            std::string("ab\7\0cd\0\1", 8)),
                        all, "", 1),
              "string:ab uint8:7 / string:cd uint8:~");
}

} // namespace
} // namespace texeldb::test
