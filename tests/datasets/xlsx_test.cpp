#include "datasets/fixture.hpp"

#include <zip.h>

#include <map>

namespace texeldb::test {
namespace {

/// Workbooks written part by part, for what no program at hand would save.
class Xlsx : public Files {
protected:
    static std::string text(const std::string& content) {
        return R"(<c t="inlineStr"><is><t>)" + content + "</t></is></c>";
    }
    static std::string value(const std::string& stored, const std::string& attributes = "") {
        return "<c " + attributes + "><v>" + stored + "</v></c>";
    }
    static std::string row(const std::string& cells, int number = 0) {
        return (number == 0 ? "<row>" : "<row r='" + std::to_string(number) + "'>") + cells +
               "</row>";
    }
    /// One column, called x.
    static std::string column(const std::vector<std::string>& cells) {
        std::string rows = row(text("x"));
        for (const std::string& cell : cells) {
            rows += row(cell);
        }
        return rows;
    }

    /// The sheets are called S1, S2 and so on.
    std::filesystem::path book(const std::vector<std::string>& sheets) const {
        const auto link = [](const std::string& type, const std::string& name) {
            return "<Relationship Id='" + name + "' Type='/" + type + "' Target='" + name +
                   ".xml'/>";
        };
        std::map<std::string, std::string> parts{
            {"xl/strings.xml", "<sst>" + strings + "</sst>"},
            {"xl/styles.xml", "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='" +
                                  format_code + "'/></numFmts><cellXfs><xf/><xf numFmtId='" +
                                  format_id + "'/></cellXfs></styleSheet>"}};
        std::string links = link("sharedStrings", "strings") + link("styles", "styles");
        std::string list;
        for (std::size_t i = 0; i < sheets.size(); ++i) {
            const std::string name = "S" + std::to_string(i + 1);
            links += link("worksheet", name);
            list += "<sheet name='" + name + "' r:id='" + name + "'/>";
            parts["xl/" + name + ".xml"] =
                prolog + "<x:worksheet><x:sheetData>" + sheets[i] + "</x:sheetData></x:worksheet>";
        }
        parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + links + "</Relationships>";
        parts["xl/workbook.xml"] =
            "<workbook>" + settings + "<sheets>" + list + "</sheets></workbook>";
        zip_t* zip = zip_open((scratch / "t.xlsx").c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
        for (const auto& [name, bytes] : parts) {
            zip_file_add(zip, name.c_str(), zip_source_buffer(zip, bytes.data(), bytes.size(), 0),
                         0);
        }
        zip_close(zip);
        return scratch / "t.xlsx";
    }

    std::string sheet(const std::string& rows, const std::string& options = "") const {
        return read_path(book({rows}), options);
    }

    /// A number under a format's code, or under the id of a built-in one.
    std::string formatted(const std::string& stored, const std::string& code, int id = 164) {
        format_code = code;
        format_id = std::to_string(id);
        return sheet(column({value(stored, "s='1'")}), "--header");
    }

    const std::filesystem::path files = TEXELDB_TEST_FILES;
    std::string strings;
    std::string settings;
    std::string prolog;
    std::string format_code;
    std::string format_id = "0";
};

TEST_F(Xlsx, WorkbooksFromOtherProgramsGiveTheTableOfTheirCsv) {
    const Table csv = datasets::read_table(files / "prices.csv", flags("--key code")).table;
    EXPECT_THAT(show(csv),
                mentions("code=string:007|012|450|451", "float64:1.234|0.1|~|", "date:"));
    for (const char* name : {"libreoffice.xlsx", "openpyxl.xlsx"}) {
        const Table table = datasets::read_table(files / name, flags("--key code")).table;
        ASSERT_EQ(show(table), show(csv)) << name;
        for (std::size_t i = 0; i < csv.columns().size(); ++i) {
            EXPECT_EQ(table.columns()[i].unit(), csv.columns()[i].unit()) << name;
        }
    }
}

TEST_F(Xlsx, SeveralSheetsNeedAChoice) {
    const std::string styled = row("<c s='1'/>");
    EXPECT_EQ(read_path(book({styled, column({value("1")})})), "x=int64:1");
    const auto file = book({column({value("1")}), styled, column({value("3")})});
    EXPECT_THAT(read_path(file), fails_with("'S1', 'S3'", "--sheet"));
    EXPECT_EQ(read_path(file, "--sheet s3"), "x=int64:3");
    EXPECT_EQ(read_path(file, "--sheet 1"), "x=int64:1");
    EXPECT_THAT(read_path(file, "--sheet 2"), fails_with("sheet 'S2'", "empty"));
    EXPECT_THAT(read_path(file, "--sheet 4"), fails_with("no sheet '4'", "S1, S2, S3"));
    EXPECT_THAT(read_path(file, "--separator tab"), fails_with("--separator", "xlsx"));
    EXPECT_THAT(read("x\n1\n", "--cells A1:B2"), fails_with("--cells", ".xlsx"));
    const auto manifest =
        scratch.write("m.toml", "[table.t]\nfile = 't.xlsx'\nsheet = 3\ncells = 'A:A'\n");
    EXPECT_EQ(show(datasets::read_manifest(manifest).at(0).table), "x=int64:3");
}

TEST_F(Xlsx, CellsKeepTheirPlacesAcrossGaps) {
    const std::string rows = row("<c r='B2'/>" + text("a") + text("b") + text("c"), 2) +
                             row(value("1", "r='C3'") + value("3", "r='E3'")) +
                             row(value("4", "r='C6'") + value("5") + value("6"), 6);
    EXPECT_EQ(sheet(rows), "a=int64:1|4 b=int64:~|5 c=int64:3|6");
    EXPECT_EQ(sheet(rows, "--cells $E$2:F3"), "c=int64:3");
    EXPECT_EQ(sheet(rows, "--cells d6:e"), "c0=int64:5 c1=int64:6");
    EXPECT_EQ(sheet(rows, "--cells C:C --keep-rows empty"), "a=int64:1|~|~|4");
    EXPECT_THAT(sheet(rows, "--cells G:H"), fails_with("--cells", "empty"));
    for (const std::string bad : {"B2", "C3:B4", "A0:B2", "A1:ZZZZ9", ":"}) {
        EXPECT_THAT(sheet(rows, "--cells " + bad), fails_with("B2:F90")) << bad;
    }
}

TEST_F(Xlsx, StringsOfEveryKind) {
    strings = "<si><r><t>ri</t></r><r><rPr><b/></rPr><t>ch</t></r><rPh><t>sound</t></rPh></si><si/>"
              "<si><t>a_x000A_b_x005F_x0041__xD83D__xDE00__x</t></si>";
    EXPECT_EQ(
        sheet(column({value("0", "t='s'"), value("2", "t='s'"), text("\\n,\"&lt;"), text("# 1")})),
        "x=string:rich|a\nb_x0041_😀_x|\\n,\"<|# 1");
    EXPECT_THAT(sheet(column({value("3", "t='s'")})), fails_with("cell A2", "no shared string"));
}

TEST_F(Xlsx, TextCellsStayTextUnlessNumbersAreWanted) {
    const std::string codes = column({text("1.10"), text("12E3"), text("7")});
    EXPECT_EQ(sheet(codes), "x=string:1.10|12E3|7");
    EXPECT_EQ(sheet(codes, "--type x=float64"), "x=float64:1.1|12000|7");
    EXPECT_EQ(sheet(column({text("007"), value("8")})), "x=string:007|8");
    EXPECT_EQ(sheet(column({text("7"), value("8")})), "x=int64:7|8");
    EXPECT_EQ(sheet(column({text("31.01.2024")})), "x=date:2024-01-31");
}

TEST_F(Xlsx, NumbersAreExactAndSayNothingOfMarksInText) {
    EXPECT_EQ(sheet(column({value("1.1000000000000001"), value("0.30000000000000004")})),
              "x=float64:1.1|0.30000000000000004");
    const std::string beside = row(text("a") + text("b")) + row(value("1.234") + text("0,5"));
    EXPECT_EQ(sheet(beside), "a=float64:1.234 b=string:0,5");
    const std::string mixed = column({value("1.234"), value("0.5"), text("2,500")});
    EXPECT_THAT(sheet(mixed), fails_with("line 4", "'2,500'", "--decimal"));
    EXPECT_EQ(sheet(mixed, "--decimal comma"), "x=float64:1.234|0.5|2.5");
    EXPECT_EQ(sheet(mixed, "--decimal point"), "x=float64:1.234|0.5|2500");
    EXPECT_EQ(sheet(column({value("4.006381333931E+12"), value("9007199254740993")}), "--key x"),
              "x=int64:4006381333931|9007199254740993");
    EXPECT_THAT(sheet(column({value("4111111111111110")}), "--key x"), fails_with("lost digits"));
}

TEST_F(Xlsx, FormatsSayWhatANumberMeans) {
    EXPECT_EQ(formatted("45322", "", 14), "x=date:2024-01-31");
    EXPECT_EQ(formatted("45322.75", "", 14), "x=timestamp:2024-01-31T18:00:00Z");
    EXPECT_EQ(formatted("45322", "", 22), "x=timestamp:2024-01-31T00:00:00Z");
    EXPECT_EQ(formatted("45322", "[$-407]d\\. mmmm yyyy;@"), "x=date:2024-01-31");
    EXPECT_EQ(formatted("0.5451388889", "h:mm AM/PM"), "x=string:13:05:00");
    EXPECT_EQ(formatted("0.00001736111", "mm:ss.0"), "x=string:00:00:01.500");
    EXPECT_EQ(formatted("1.5", "[h]:mm"), "x=string:36:00:00");
    EXPECT_EQ(formatted("501", "00000"), "x=string:00501");
    for (const char* code :
         {"General", "0.0 \"days\"", "[Red]General\\h", "0.0 mm", "0.00E+00", "0\"%\""}) {
        EXPECT_EQ(formatted("45322.5", code), "x=float64:45322.5") << code;
    }
    for (const std::string ratio :
         {"0.07", "-1.5", "0.001", "0.14285714285714285", "0.9500000000000001"}) {
        EXPECT_EQ(formatted(ratio, "", 9), "x=float64:" + ratio);
    }
    EXPECT_THAT(formatted("3e6", "", 14), fails_with("cell A2", "out of range"));
}

TEST_F(Xlsx, DatesCountFromTheWorkbooksEpoch) {
    EXPECT_EQ(formatted("59", "", 14), "x=date:1900-02-28");
    EXPECT_EQ(formatted("60", "", 14), "x=string:1900-02-29");
    EXPECT_EQ(formatted("61", "", 14), "x=date:1900-03-01");
    settings = "<workbookPr date1904='1'/>";
    EXPECT_EQ(formatted("43860", "", 14), "x=date:2024-01-31");
    EXPECT_EQ(sheet(column({value("2024-01-31T00:00:00", "t='d' s='1'")})), "x=date:2024-01-31");
}

TEST_F(Xlsx, FormulasGiveTheirStoredResults) {
    const std::string zero = "<c><f>1-1</f><v>0</v></c>";
    EXPECT_EQ(sheet(column({zero, "<c t='e'><f>1/0</f><v>#DIV/0!</v></c>", value("2")})),
              "x=int64:0|~|2");
    EXPECT_EQ(sheet(column({"<c t='str'><f>A1</f><v>y</v></c>", "<c t='str'><f/><v/></c>"})),
              "x=string:y");
    const std::string open = column({value("1"), "<c><f>A2</f><v/></c>"});
    EXPECT_THAT(sheet(open), fails_with("sheet 'S1'", "cell A3", "no stored result"));
    EXPECT_EQ(sheet(open, "--cells 1:2"), "x=int64:1");
    settings = "<calcPr fullCalcOnLoad='1'/>";
    EXPECT_THAT(sheet(column({zero})), fails_with("cell A2", "not been calculated"));
}

TEST_F(Xlsx, TheRulesForTextApplyAndCountTheSheetsRows) {
    const std::string rows = row(text("item") + text("n"), 3) + row(text("a\nb") + value("1")) +
                             row(text("c") + value("2")) + row(text("Total") + value("3"));
    EXPECT_THAT(sheet(rows), fails_with("t.xlsx: sheet 'S1': line 6", "totals"));
    EXPECT_EQ(sheet(rows, "--drop-rows totals"), "item=string:a\nb|c n=int64:1|2");
    EXPECT_EQ(
        sheet(row("<c/>" + value("0") + value("5")) + row(value("1") + value("7") + value("8")),
              "--matrix"),
        "down=1 across=0|5 value=float32:7|8");
}

TEST_F(Xlsx, ASheetGivesQueriesAndAStatementsInput) {
    const Table table = load("x,v\n1,5\n", "--key x").table;
    const auto file =
        book({column({text("1,000"), value("1")}), row(value("1"), 4) + row(value("2"))});
    datasets::QueryReader queries(file, table, {.read = flags("--sheet 2")});
    const auto block = queries.next().value();
    EXPECT_EQ(show(block.queries.columns[0]), "int64:1|2");
    EXPECT_THAT(queries.place(block, 1), mentions("sheet 'S2', line 5"));
    EXPECT_THAT(
        error_of([&] { return datasets::QueryReader(file, table, {.read = flags("--sheet 1")}); }),
        mentions("sheet 'S1'", "--decimal"));

    const Database db(Pack({table}), {.device = "host", .log = [](std::string_view) {}});
    datasets::BatchReader batches(file, db, "SELECT * FROM input",
                                  {.read = flags("--sheet 1 --decimal point")});
    EXPECT_EQ(show(batches.next().value().at(0)), "int64:1000|1");
}

TEST_F(Xlsx, DamageIsRefused) {
    EXPECT_THAT(sheet("<row><c>"), fails_with("sheet 'S1'", "XML is damaged"));
    EXPECT_THAT(sheet(column({value("1x")})), fails_with("cell A2", "'1x'"));
    EXPECT_THAT(sheet(column({value("1", "s='2'")})), fails_with("cell A2", "no style"));
    EXPECT_THAT(sheet(row(value("1", "r='B1'") + value("2", "r='A1'"))),
                fails_with("A1 comes after B1"));
    EXPECT_THAT(sheet(row(value("1", "r='ZZZZ1'"))), fails_with("no place 'ZZZZ1'"));

    const std::string whole = contents_of(files / "openpyxl.xlsx");
    EXPECT_THAT(read(whole.substr(0, whole.size() / 2)), fails_with("cut short"));
    std::string flipped = whole;
    flipped[whole.find("xl/worksheets/sheet1.xml") + 200] ^= 1;
    EXPECT_THAT(read(flipped), fails_with("sheet 'Sheet'", "damaged"));
}

TEST_F(Xlsx, WhatWouldFillMemoryIsRefused) {
    EXPECT_THAT(sheet(row(value("1")) + row(value("1", "r='XFD1048576'"), 1048576)),
                fails_with("XFD1048576", "--cells"));
    std::string deep;
    for (int i = 0; i < 100; ++i) {
        deep += "<a>";
    }
    EXPECT_THAT(sheet(deep), fails_with("nested"));

    const std::string bomb = contents_of(book({std::string(std::size_t{96} << 20, ' ')}));
    EXPECT_THAT(read(bomb), fails_with("xl/S1.xml", "unzips to more than"));
    std::string understated = bomb;
    constexpr std::size_t size_before_name = 22; // In an entry of the archive's directory.
    understated.replace(bomb.rfind("xl/S1.xml") - size_before_name, 4,
                        bytes_of<std::uint32_t>({1U << 25}));
    EXPECT_THAT(read(understated), fails_with("sheet 'S1'", "limit"));

    strings = "<si><t>" + std::string(1U << 20, 'a') + "</t></si>";
    EXPECT_THAT(sheet(column(std::vector(100, value("0", "t='s'")))),
                fails_with("come to more than"));
    prolog = "<!DOCTYPE a [<!ENTITY b 'c'>]>";
    EXPECT_THAT(sheet(""), fails_with("document type"));
}

} // namespace
} // namespace texeldb::test
