#include "datasets/fixture.hpp"

#include <texeldb/pack.hpp>

#include <zlib.h>

#include <charconv>

namespace texeldb::test {
namespace {

class Text : public Files {
protected:
    /// How the cells, with bars between, are read as one column beside another.
    std::string column(const std::string& cells, const std::string& options = "") const {
        std::string content = "n\tv\n";
        std::istringstream parts(cells);
        for (std::string cell; std::getline(parts, cell, '|');) {
            content += "1\t" + cell + "\n";
        }
        const std::string table = read(content, "--values v " + options);
        return table.starts_with("v=") ? table.substr(2) : table;
    }
};

std::string repeated(const std::string& text, int count) {
    std::string all;
    while (count-- > 0) {
        all += text;
    }
    return all;
}

std::string utf16(std::u16string_view text, bool big_endian) {
    std::string bytes;
    for (const char16_t unit : text) {
        bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
        bytes += static_cast<char>(big_endian ? unit : unit >> 8);
    }
    return bytes;
}

TEST_F(Text, EveryTwinGivesTheCleanTable) {
    const std::string clean = "id=int64:1|2 name=string:Zoë|Al x=float64:1234.5|-0.25";
    for (const std::string& twin : std::vector<std::string>{
             "id,name,x\n1,Zoë,1234.5\n2,Al,-0.25\n",
             "id,name,x\r\n1,Zoë,1234.5\r\n2,Al,-0.25",
             "id,name,x\r1,Zoë,1234.5\r2,Al,-0.25\r",
             "\xEF\xBB\xBFid,name,x\n1,Zoë,1234.5\n2,Al,-0.25\n",
             utf16(u"\uFEFFid\tname\tx\r\n1\tZoë\t1234.5\r\n2\tAl\t-0.25\r\n", false),
             utf16(u"\uFEFFid,name,x\n1,Zoë,1234.5\n2,Al,-0.25\n", true),
             "id;name;x\n1;Zoë;1234,5\n2;Al;-0,25\n",
             "id;name;x\n1;Zoë;1.234,5\n2;Al;-0,25\n",
             "id;name;x\n1;Zoë;1\u00A0234,5\n2;Al;\u22120,25\n",
             "sep=;\nid;name;x\n1;Zoë;1'234.5\n2;Al;0.25-\n",
             "id,name,x\n1,Zoë,\"1,234.5\"\n2,Al,-.25\n",
             "id|name|x\n1|Zoë|1.2345D+03\n2|Al|-2.5e-1\n",
             "id | name | x\n1  | Zoë  | 1234.5\n2  | Al   | -0.25\n",
             "  id  name       x\n   1  Zoë   1234.5\n   2  Al     -0.25  \n",
             "id, name, x\n1, Zoë, 1234.5\n2, Al, -0.25\n",
             " id ,name , x\n1,Zoë, 1234.5 \n2,Al,-0.25\n",
             "\"id\",\"name\",\"x\"\n\"1\",\"Zoë\",\"1234.5\"\n\"2\",\"Al\",\"-0.25\"\n",
             "id,name,x,\n1,Zoë,1234.5,\n2,Al,-0.25,\n,,,\n",
             "id,name,x\n1,Zoë,1234.5,\n2,Al,-0.25,\n",
             "\nid,name,x\n\n1,Zoë,1234.5\n  \n,,\n2,Al,-0.25\n\n",
             "Prices, as of \"today\"\n\nid,name,x\n1,Zoë,1234.5\n2,Al,-0.25\n",
             "Prices,,\nExported,2024-01-31,\n,,\nid,name,x\n1,Zoë,1234.5\n2,Al,-0.25\n",
             "# a, \"b, c\n#\nid,name,x\n1,Zoë,1234.5\n# later\n2,Al,-0.25\n",
             "id,name,x\n1,Zoë,1234.5\n# as, wide, too\n2,Al,-0.25\n",
             "# id name x\n1 Zoë 1234.5\n2 Al -0.25\n",
             "#id,name,x\n1,Zoë,1234.5\n2,Al,-0.25\n",
             "id,name,x\n[-],,[m]\n1,Zoë,1234.5\n2,Al,-0.25\n",
             "Who,,What\nid,name,x\n1,Zoë,1234.5\n2,Al,-0.25\n",
         }) {
        EXPECT_EQ(read(twin), clean) << twin;
    }
}

TEST_F(Text, AnEncodingIsMarkedOrNamed) {
    EXPECT_THAT(read("w\nplain\n\xA3\xF3\x64\x9F\n"),
                fails_with("line 3", "0xa3", "--encoding windows-1252"));
    EXPECT_EQ(read("w\n\xA3\xF3\x64\x9F\n", "--encoding windows-1250"), "w=string:Łódź");
    EXPECT_EQ(read("w\n\xCD\xC9\xD2\n", "--encoding KOI8-R"), "w=string:мир");
    EXPECT_EQ(read("w|n\n\x83\x7C|1\n", "--encoding shift_jis"), "w=string:ポ n=int64:1");
    EXPECT_EQ(read("w\n\xE0", "--encoding windows-1255"), "w=string:\u05D0");
    EXPECT_EQ(read(std::string("\xFF\xFE\0\0w\0\0\0\n\0\0\0\xE9\0\0\0", 16)), "w=string:é");
    EXPECT_THAT(read(utf16(u"1\n", false)), fails_with("line 1", "--encoding utf-16le"));
    EXPECT_EQ(read(utf16(u"w\né\n", false), "--encoding utf-16le"), "w=string:é");
    EXPECT_THAT(read("w\n\x81\n", "--encoding cp1252"), fails_with("line 2", "cp1252"));
    EXPECT_THAT(read("w\n\xF4\x90\x80\x80\n"), fails_with("line 2", "0xf4"));
    EXPECT_THAT(read("w\n\xC3"), fails_with("line 2", "0xc3"));
    EXPECT_THAT(read("w\r\n" + repeated("é\r\n", 300'000) + "\xE9\r\n"), fails_with("line 300002"));
    for (const std::string name : {"klingon", "utf-8//IGNORE"}) {
        EXPECT_THAT(read("w\n", "--encoding " + name), fails_with("unknown encoding", name));
    }
}

TEST_F(Text, GzipIsInflatedAndChecked) {
    const auto path = scratch / "prices.csv.gz";
    for (const std::string member : {"a,b\n1,2\n", "3,4\n"}) {
        gzFile file = gzopen(path.c_str(), "ab");
        gzputs(file, member.c_str());
        gzclose(file);
    }
    EXPECT_EQ(read_path(path), "a=int64:1|3 b=int64:2|4");
    EXPECT_EQ(datasets::read_table(path).table.name(), "prices");
    std::string bytes = contents_of(path);
    EXPECT_THAT(read(bytes.substr(0, bytes.size() - 3)), fails_with("cut short"));
    bytes[bytes.size() - 6] ^= 1;
    EXPECT_THAT(read(bytes), fails_with("damaged"));
}

TEST_F(Text, QuotesKeepWhatIsInThem) {
    EXPECT_EQ(read("a,b\n\"x,\"\"y\"\"\r\nz\",1\n\"Bud\" B,2\n5\" disk,3\n"),
              "a=string:x,\"y\"\nz|\"Bud\" B|5\" disk b=int64:1|2|3");
    EXPECT_THAT(read("a,b\nx,1\n\"y,2\nz,3\n"), fails_with("line 3", "quote"));
    EXPECT_THAT(read("a,b\nx,1\n\"y,2\n\"z\",3\n"), fails_with("line 3", "quote"));
}

TEST_F(Text, RowsSurviveEveryBufferBoundary) {
    for (int shift = 0; shift < 13; ++shift) {
        const Table table =
            load("a" + std::string(shift, ' ') + ",b\r\n" + repeated("\"é\"\"\n€\",7\r\n", 90'000))
                .table;
        ASSERT_EQ(table.rows(), 90'000U);
        EXPECT_EQ(table.column("a").dictionary()->size(), 1U);
        EXPECT_EQ(table.column("a").text(89'999), "é\"\n€");
    }
}

TEST_F(Text, TypesComeFromAllRows) {
    EXPECT_EQ(column("1|-2||NA"), "int64:1|-2|~|~");
    EXPECT_EQ(column("1|2.0"), "float64:1|2");
    EXPECT_EQ(column("inf|-Infinity|NaN|1"), "float64:inf|-inf|nan|1");
    EXPECT_EQ(column("9007199254740993|-9223372036854775808"),
              "int64:9007199254740993|-9223372036854775808");
    EXPECT_EQ(column("1|18446744073709551615"), "uint64:1|18446744073709551615");
    EXPECT_EQ(column("1|18446744073709551616"), "string:1|18446744073709551616");
    EXPECT_EQ(column("0.5|9007199254740993"), "string:0.5|9007199254740993");
    EXPECT_EQ(column("1.0|9007199254740993.0"), "int64:1|9007199254740993");
    EXPECT_EQ(column("1.0|9007199254740993.0|0.5"), "float64:1|9007199254740992|0.5");
    EXPECT_EQ(column("1.2345678901234567e18|1e19"), "float64:1234567890123456768|1e+19");
    EXPECT_EQ(column("10001|00501"), "string:10001|00501");
    EXPECT_EQ(column("NA|US|null"), "string:NA|US|null");
    EXPECT_EQ(column("NA|NA"), "string:NA|NA");
    EXPECT_EQ(column("TRUE|false|"), "bool:true|false");
    EXPECT_EQ(column("0x41|U+0042"), "int64:65|66");
    EXPECT_EQ(column("12D3|7"), "string:12D3|7");
}

TEST_F(Text, ManyStringsKeepTheirRowsAndShareTheirCodes) {
    const auto word = [](int i) { return i % 11 == 0 ? "" : "w" + std::to_string(i); };
    constexpr int rows = 100'000;
    std::string content = "n,fresh,again\n";
    for (int i = 0; i < rows; ++i) {
        content += "1," + word(i) + "," + word(i % 3000) + "\n";
    }
    const Table table = Pack({load(content).table}).tables()[0];
    const Column& fresh = table.column("fresh");
    const Column& again = table.column("again");
    for (int i = 0; i < rows; ++i) {
        ASSERT_EQ(fresh.format(i), word(i));
        ASSERT_EQ(again.values<std::uint32_t>()[i], fresh.values<std::uint32_t>()[i % 3000]);
    }
    EXPECT_EQ(fresh.dictionary()->size(), rows - fresh.null_count());
}

TEST_F(Text, ALateCellChangesTheType) {
    const std::string start = "a,b,c\n" + repeated("1,2.50,2024-01-31\n", 70'000);
    const LoadedTable loaded = load(start + "0.5,A7,2024-01-31 12:00\n");
    EXPECT_EQ(loaded.table.column("a").values<double>().back(), 0.5);
    EXPECT_EQ(loaded.table.column("b").text(0), "2.50");
    EXPECT_EQ(loaded.table.column("c").format(0), "2024-01-31T00:00:00Z");
    EXPECT_THAT(loaded.notes, Contains(mentions("'b' is text", "line 70002", "A7")));
    EXPECT_THAT(read(start + "1,oops,\n"), fails_with("line 70002", "oops", "b=string"));
}

TEST_F(Text, KeysAreNeverFloatsOrNull) {
    EXPECT_EQ(column("0E0|0E8|1E3", "--key v"), "string:0E0|0E8|1E3");
    EXPECT_EQ(column("1|NA|null", "--key v"), "string:1|NA|null");
    EXPECT_EQ(column("1.0|2.0", "--key v"), "int64:1|2");
    EXPECT_EQ(column("1.1|1.10", "--key v"), "string:1.1|1.10");
}

TEST_F(Text, DecimalsRoundAsTheStandardLibraryDoes) {
    std::mt19937_64 random(1);
    std::string content = "x\n";
    std::vector<double> expected;
    for (int i = 0; i < 20'000; ++i) {
        std::string digits = std::to_string(random() >> (random() % 60));
        digits.insert(random() % (digits.size() + 1), ".");
        std::from_chars(digits.data(), digits.data() + digits.size(), expected.emplace_back());
        content += digits + "\n";
    }
    EXPECT_TRUE(std::ranges::equal(load(content).table.column("x").values<double>(), expected));
}

TEST_F(Text, AMarkThatCouldBeEitherIsNeverGuessed) {
    EXPECT_THAT(column("1,234|5"), fails_with("line 2", "'1,234'", "--decimal"));
    EXPECT_EQ(column("1,234|5", "--decimal point"), "int64:1234|5");
    EXPECT_EQ(column("1,234|5", "--decimal comma"), "float64:1.234|5");
    EXPECT_EQ(column("1,234|1,234,567"), "int64:1234|1234567");
    EXPECT_EQ(column("1,234|0,5"), "float64:1.234|0.5");
    EXPECT_EQ(column("1.234|5"), "float64:1.234|5");
    EXPECT_EQ(read("a;b\n1.234;0,5\n"), "a=int64:1234 b=float64:0.5");
    EXPECT_EQ(read("a;b\n1.234;0.5\n"), "a=float64:1.234 b=float64:0.5");
    EXPECT_THAT(read("a;b\n1.234;5\n"), fails_with("--decimal"));
    EXPECT_THAT(read("x\n1,5\n2,25\n"), fails_with("--decimal comma"));
    EXPECT_EQ(read("x\n1,5\n2\n", "--decimal comma"), "x=float64:1.5|2");
    EXPECT_EQ(read("1,5;2,5\n3,5;4,5\n"), "c0=float64:1.5|3.5 c1=float64:2.5|4.5");
    EXPECT_EQ(read("1,5 2,5\n3,5 4,5\n"), "c0=float64:1.5|3.5 c1=float64:2.5|4.5");
}

TEST_F(Text, AddressesAreToldFromThousands) {
    EXPECT_EQ(read("a;b\n1.200.100.000;0,5\n"), "a=int64:1200100000 b=float64:0.5");
    EXPECT_EQ(read("a,b\n1.200.100.000,0.5\n", "--key a"), "a=int64:29910016 b=float64:0.5");
    EXPECT_EQ(read("a,b\n1.200.100.000,0.5\n"), "a=string:1.200.100.000 b=float64:0.5");
    EXPECT_THAT(read("a;b\n1.200.100.000;1\n"), fails_with("line 2", "--decimal"));
    for (const char* options : {"--key a", "--key a --decimal comma"}) {
        EXPECT_EQ(read("a;b\n1.200.100.000;0,5\n0.0.1.0;1\n", options),
                  "a=int64:29910016|256 b=float64:0.5|1");
    }
    const Table late = load("a;b\n" + repeated("1.200.100.000;0,5\n", 600) + "0.0.1.0;1\n",
                            "--decimal comma --type a=int64")
                           .table;
    EXPECT_EQ(late.column("a").format(0), "29910016");
}

TEST_F(Text, NumbersAsFortranWindowsAndWebPagesWriteThem) {
    EXPECT_EQ(column("0.125-102|-0.250+101|1.0D+03"), "float64:1.25e-103|-2.5e+100|1000");
    EXPECT_EQ(column("5.4-100"), "string:5.4-100");
    EXPECT_EQ(column("1.#INF|-1.#INF|1.#QNAN"), "float64:inf|-inf|nan");
    EXPECT_EQ(column("\u00A02|3\u00A0"), "int64:2|3");
    EXPECT_EQ(read("id,price,tax\n,$,%\n1,2,3\n4,5,6\n"),
              "id=int64:1|4 price=int64:2|5 tax=int64:3|6");
}

TEST_F(Text, AmountsAreNumbers) {
    EXPECT_EQ(column("9%|1.1 %|-37%|(5%)|0|100%"), "float64:0.09|0.011|-0.37|-0.05|0|1");
    EXPECT_EQ(column("$1,300.00|-$2|$-3|($4)|$ (5.5)|6| $-  "), "float64:1300|-2|-3|-4|-5.5|6|~");
    EXPECT_EQ(column("$900|$1,300"), "int64:900|1300");
    EXPECT_EQ(column("1.234,50\u00A0€|-2 €"), "float64:1234.5|-2");
    EXPECT_EQ(column("CHF 1'234.50|CHF 2"), "float64:1234.5|2");
    EXPECT_EQ(column("(89.2)|-|n/a|\u2014|3"), "float64:-89.2|~|~|~|3");
    EXPECT_EQ(load("price\n£5\n").table.column("price").unit(), "£");
    EXPECT_THAT(column("€1.300"), fails_with("--decimal"));
    for (const std::string text : {"USD5", "(-5)", "$5$", "(020)", "-", "5%|free|gift|$3"}) {
        EXPECT_EQ(column(text), "string:" + text);
    }
    EXPECT_EQ(column("(1)|5%", "--key v"), "string:(1)|5%");
}

TEST_F(Text, NumbersOnTwoScalesAreRefused) {
    EXPECT_THAT(column("$5|6|€7"), fails_with("line 4", "line 2", "currencies", "v=string"));
    EXPECT_THAT(column("5|9%"), fails_with("line 3", "percentages"));
    EXPECT_THAT(column("9%|$5"), fails_with("line 3", "percentages"));
    EXPECT_THAT(read("t,0,1\n0,5%,6\n1,7%,8\n", "--matrix"), fails_with("percentages"));
    EXPECT_THAT(read("lo,hi,r\n$0,€99,1\n$100,€200,2\n", "--range lo,hi"), fails_with("$ and €"));
    EXPECT_EQ(read("rate (%)\n9%\n1.1%\n"), "rate (%)=float64:0.09|0.011");
    EXPECT_EQ(column("$5|€7", "--type v=string"), "string:$5|€7");
}

TEST_F(Text, AddressesAndTelephoneNumbersStayAsTyped) {
    for (const std::string text :
         {"10.0.0.1|192.168.100.200", "+15555550100|+47 123 456 789", "+15555550100|+112"}) {
        EXPECT_EQ(column(text), "string:" + text);
    }
    EXPECT_EQ(column("+15555550100", "--key v"), "string:+15555550100");
    EXPECT_EQ(column("+1.5|+2"), "float64:1.5|2");
    EXPECT_EQ(column("+15000000|-3"), "int64:15000000|-3");
    for (const char* options : {"--key v", "--asof v", "--type v=int64"}) {
        EXPECT_EQ(column("1.0.0.1", options), "int64:16777217");
    }
}

TEST_F(Text, NoIntegerGoesByWayOfAFloat) {
    EXPECT_THAT(column("1|18446744073709551617", "--asof v"), fails_with("line 3", "64 bits"));
    EXPECT_THAT(column("0.5|9007199254740993", "--asof v"), fails_with("line 3", "v=float64"));
    EXPECT_THAT(column("-1|18446744073709551615", "--asof v"), fails_with("line 3", "64 bits"));
    EXPECT_EQ(column("18446744073709551617", "--asof v --type v=float64"),
              "float64:18446744073709551616");
    EXPECT_THAT(read("x,v\n0,18446744073709551617\n", "--axes x"), fails_with("64 bits"));
    EXPECT_EQ(column("3.0|1e+05|9007199254740992.0", "--key v --type v=int64"),
              "int64:3|100000|9007199254740992");
}

TEST_F(Text, TimesKeepTheirNanoseconds) {
    const std::string fine = "2024-01-31T13:05:00.000001001Z";
    EXPECT_EQ(column("2024-01-31|" + fine), "timestamp_ns:2024-01-31T00:00:00Z|" + fine);
    EXPECT_EQ(column("1969-12-31 23:59:59.999999999"),
              "timestamp_ns:1969-12-31T23:59:59.999999999Z");
    EXPECT_EQ(column("2024-01-31 13:05:00.250000000"), "timestamp:2024-01-31T13:05:00.25Z");
    EXPECT_THAT(column(fine, "--type v=timestamp"), fails_with("line 2", "timestamp_ns"));
    EXPECT_THAT(column(fine + "|9999-12-31", "--asof v"), fails_with("line 3", "2261"));
    EXPECT_THAT(column("2024-01-31 13:05:00.0000000001", "--asof v"), fails_with("nine decimals"));
    for (const auto& [age, ticks] : {std::pair("900ns", 900.0), std::pair("1.5s", 1.5e9)}) {
        const Table table = load("t\n" + fine, std::string("--asof t --tolerance ") + age).table;
        EXPECT_EQ(table.definition().tolerance, ticks);
    }
}

TEST_F(Text, WhatASpreadsheetSpoiledIsRefused) {
    for (const char* cells :
         {"7|1.23457E+15", "7|4E+12", "007|1,23457E+15", "7|1.2E+25", "7|9007199254740994.0"}) {
        EXPECT_THAT(column(cells, "--key v"), fails_with("line 3", "lost digits")) << cells;
    }
    EXPECT_THAT(column("4006381333931|4.00639E+12", "--asof v"),
                fails_with("line 3", "lost digits"));
    EXPECT_EQ(column("1.5|4.5E+12", "--asof v"), "float64:1.5|4.5e+12");
    EXPECT_THAT(column("2024-01-31|45323", "--asof v"), fails_with("line 3", "serial number"));
}

TEST_F(Text, DatesInTheirUsualSpellings) {
    for (const char* date :
         {"2024-01-31", "2024/1/31", "31.01.2024", "1/31/2024", "31 Jan 2024", "31-JAN-2024",
          "31st January 2024", "Jan 31st, 2024", "January 31, 2024", "Wed, 31 Jan 2024"}) {
        EXPECT_EQ(column(date), "date:2024-01-31") << date;
    }
    for (const char* time : {"2024-01-31T13:05:00Z", "2024-01-31 13:05", "1/31/2024 1:05 PM",
                             "1/31/2024 1:05 p.m.", "20240131T130500Z", "2024-01-31T14:05:00+01:00",
                             "2024-01-31 08:05:00.000 -0500", "Wed, 31 Jan 2024 13:05:00 GMT"}) {
        EXPECT_EQ(column(time), "timestamp:2024-01-31T13:05:00Z") << time;
    }
    EXPECT_EQ(column("1969-12-31T23:59:59.5"), "timestamp:1969-12-31T23:59:59.5Z");
    EXPECT_EQ(column("2023-02-29"), "string:2023-02-29");
    EXPECT_EQ(column("20240131", "--type v=date"), "date:2024-01-31");
}

TEST_F(Text, DayAndMonthAreNeverGuessed) {
    EXPECT_THAT(column("01/01/2024|01/02/2024"),
                fails_with("line 3", "01/02/2024", "--date-order"));
    EXPECT_EQ(column("01/02/2024", "--date-order mdy"), "date:2024-01-02");
    EXPECT_EQ(column("01/02/2024|13/02/2024"), "date:2024-02-01|2024-02-13");
    EXPECT_EQ(column("01/02/2024|02/13/2024"), "date:2024-01-02|2024-02-13");
    EXPECT_EQ(read("a,b\n01/02/2024,02/13/2024\n"), "a=date:2024-01-02 b=date:2024-02-13");
    EXPECT_THAT(column("13/01/2024|01/13/2024", "--asof v"), fails_with("line 3", "01/13/2024"));
}

TEST_F(Text, TheCenturyIsNeverGuessed) {
    for (const char* date : {"31/01/24", "1/31/24", "31-Jan-24", "24-01-31", "01/02/03 10:00"}) {
        EXPECT_THAT(column(date, "--asof v"), fails_with("line 2", "--first-year")) << date;
    }
    EXPECT_THAT(load("v\n31/01/24\n").notes, Contains(mentions("'v' is text", "--first-year")));
    EXPECT_EQ(column("31/12/49|1/1/50|31-Jan-24|1/2/1900", "--first-year 1950 --date-order dmy"),
              "date:2049-12-31|1950-01-01|2024-01-31|1900-02-01");
    EXPECT_EQ(column("01/02/03", "--first-year 2000 --date-order mdy"), "date:2003-01-02");
    EXPECT_EQ(column("01/02/03|01-Feb-03", "--first-year 2000 --date-order ymd"),
              "date:2001-02-03|2001-02-03");
    EXPECT_EQ(column("29.02.00", "--first-year 1900 --date-order dmy"), "string:29.02.00");
    EXPECT_THAT(column("01/02/03", "--first-year 2000"), fails_with("--date-order"));
    EXPECT_THAT(column("1", "--first-year 50 --date-order dmy"), fails_with("such as 1970"));
    EXPECT_EQ(read("31/01/24,5\n"), "c0=string:31/01/24 c1=int64:5");
}

TEST_F(Text, ZonesAreReadByNameUnlessItIsAmbiguous) {
    for (const char* time :
         {"2024-01-31 08:05 EST", "2024-01-31 14:05:00 CET", "2024-01-31 22:05JST",
          "2024-01-31 14:05:00 +0100 CET", "2024-01-31T14:05+01:00[Europe/Oslo]",
          "2024-01-31 07:05 -0600 (CST)", "2024-01-31 18:35 UTC+05:30", "1/31/2024 5:05 AM PST"}) {
        EXPECT_EQ(column(time), "timestamp:2024-01-31T13:05:00Z") << time;
    }
    EXPECT_THAT(column("2024-01-31 07:05 CST", "--asof v"), fails_with("line 2", "--zone CST="));
    EXPECT_THAT(column("2024-01-31 14:05 Europe/Oslo", "--asof v"), fails_with("in UTC"));
    EXPECT_EQ(column("2024-01-31 07:05 CST|2024-01-31 23:05 EST", "--zone CST=-06:00,EST=+10"),
              "timestamp:2024-01-31T13:05:00Z|2024-01-31T13:05:00Z");
    EXPECT_THAT(column("01/02/2024 07:05 CST", "--zone CST=-6"), fails_with("--date-order"));
    EXPECT_THAT(column("1", "--zone CST=6"), fails_with("CST=-06:00"));
    EXPECT_EQ(column("2024-01-31 12:00 lunch"), "string:2024-01-31 12:00 lunch");
}

TEST_F(Text, HeadersAreToldFromData) {
    EXPECT_EQ(read("1,5,NA\n6,9,US\n"), "c0=int64:1|6 c1=int64:5|9 c2=string:NA|US");
    EXPECT_EQ(read("1,2\n3,4\n", "--names a,b"), "a=int64:1|3 b=int64:2|4");
    EXPECT_EQ(read("x,y\n3,4\n", "--names a,b"), "a=int64:3 b=int64:4");
    EXPECT_EQ(read("1,2\n3,4\n", "--header"), "1=int64:3 2=int64:4");
    EXPECT_EQ(read("x,y\nu,v\n", "--no-header"), "c0=string:x|u c1=string:y|v");
    EXPECT_THAT(read("x,y\nu,v\n", "--names a,b"), fails_with("--header or --no-header"));
    EXPECT_EQ(read("land,2019,2020\nFR,1,2\n"), "land=string:FR 2019=int64:1 2020=int64:2");
    EXPECT_EQ(read(",a,a\n0,1,2\n"), "c0=int64:0 a=int64:1 a_2=int64:2");
    EXPECT_EQ(read("n (rpm, in),t\n1,2\n3,4\n"), "n (rpm, in)=int64:1|3 t=int64:2|4");
    EXPECT_EQ(read("Report,\n,\n1,2\n3,4\n"), "c0=int64:1|3 c1=int64:2|4");
    EXPECT_EQ(read("Who,What\nk,n\na,1\n", "--key k"), "k=string:a n=int64:1");
    EXPECT_EQ(read("junk,1\na,b\n1,2\n", "--skip 1"), "a=int64:1 b=int64:2");
    EXPECT_EQ(read("#f00,1\n#0f0,2\n"), "c0=string:#f00|#0f0 c1=int64:1|2");
    EXPECT_EQ(read("a,b\n"), "a=int64: b=int64:");
    EXPECT_EQ(read("k,a,b,c\nx,?,?,\ny,1,2,3\n", "--key k --values c"), "k=string:x|y c=int64:~|3");
    EXPECT_THAT(read("a,b\nleft,right\n1,2\n"), fails_with("lines 1 and 2", "--skip"));
}

TEST_F(Text, ACommaInEveryRowNeedNotBeTheSeparator) {
    for (const char separator : {';', '\t', '|'}) {
        const auto last_column = [&](const std::string& header, const std::string& row) {
            std::string content = header + repeated(row, 200);
            std::ranges::replace(content, ';', separator);
            const Table table = load(content).table;
            const Column& last = table.columns().back();
            return std::to_string(table.columns().size()) + " " + last.name() + "=" +
                   last.format(0);
        };
        EXPECT_EQ(last_column("a;b;c;x\n", "p;q;r;1,5\n"), "4 x=1.5");
        EXPECT_EQ(last_column("a;b;c;d;e;x;y\n", "p;q;r;s;t;31,95;-89,23\n"), "7 y=-89.23");
        EXPECT_EQ(last_column("a;b;c;x, in m\n", "p;q;r;1,5\n"), "4 x, in m=1.5");
        EXPECT_EQ(last_column("Prices\n\na;b;c;x\n", "p;q;r;1,5\n"), "4 x=1.5");
        EXPECT_EQ(last_column("", "p;q;r;1,5\n"), "4 c3=1.5");
        EXPECT_EQ(last_column("name;address\n", "Al;Main Street, 5\n"), "2 address=Main Street, 5");
        EXPECT_EQ(last_column("name,tags\n", "Al,red;5\n"),
                  std::string("2 tags=red") + separator + "5");
    }
}

TEST_F(Text, OneColumnKeepsItsSpaces) {
    EXPECT_EQ(read("city\nNew York\nLos Angeles\n"), "city=string:New York|Los Angeles");
    EXPECT_EQ(read("road\nRoute 66\nHighway 1\n"), "road=string:Route 66|Highway 1");
    EXPECT_EQ(read("2024-01-31 12:00\n"), "c0=timestamp:2024-01-31T12:00:00Z");
    EXPECT_EQ(read("v\n1\n\"\"\n3\n"), "v=int64:1|~|3");
    EXPECT_EQ(read("v\n1 2\n3 4\n", "--type v=f32[2]"), "v=float32[2]:1 2|3 4");
}

TEST_F(Text, BadFilesNameThePlace) {
    EXPECT_THAT(read(""), fails_with("t.csv", "empty"));
    EXPECT_THAT(read("a,b,c\n1,2,3\n4,5,6\n7,8\n"), fails_with("line 4", "2 cells"));
    EXPECT_THAT(read("a,b\n1,2\n3,4,5\n6,7\n"), fails_with("line 3", "3 cells"));
    EXPECT_THAT(read("1,2\n3,4,5\n6,7,8\n"), fails_with("line 1", "--skip 1"));
    EXPECT_THAT(read("a,b\né,1\n\xE9,2\n"), fails_with("line 3", "--encoding"));
    EXPECT_THAT(read(std::string(100, '\1')), fails_with("neither text"));
    EXPECT_THAT(read(repeated("1,", 5000) + "1\n"), fails_with("4096 columns"));
    EXPECT_THAT(read("a,b\n" + std::string(17 << 20, 'x') + ",1\n"), fails_with("line 2", "limit"));
    EXPECT_THAT(read("a,b\n1,\"" + std::string(80 << 20, 'x')), fails_with("line 2", "quote"));
    EXPECT_THAT(read("\x80\x03]q."), fails_with("pickle"));
    EXPECT_THAT(read("(lp0\n.", "", "list.pkl"), fails_with("pickle"));
    EXPECT_THAT(read_path(scratch / "absent.csv"), fails_with("absent.csv", "No such file"));
    EXPECT_THAT(read_path(scratch.path()), fails_with("folder"));
}

} // namespace
} // namespace texeldb::test
