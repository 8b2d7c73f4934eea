#include "datasets/fixture.hpp"

namespace texeldb::test {
namespace {

class DoubtfulRows : public Files {
protected:
    /// How many rows the table has, or else the error.
    std::string rows(const std::string& content, const std::string& options = "") const {
        const std::string table = read(content, options);
        return table.starts_with("error: ") ? table
                                            : std::to_string(load(content, options).table.rows());
    }

    static std::string many(const std::string& row, int count) {
        std::string all;
        while (count-- > 0) {
            all += row;
        }
        return all;
    }
};

TEST_F(DoubtfulRows, TotalsNeedAFlag) {
    for (const std::string label : {"Total", "TOTALS", "Grand Total", "Sum", "total:", "All",
                                    "Summe", "Итого", "合計", "Total (3 shops)", ""}) {
        const std::string content = "shop,n\na,5\nb,2\nc,4\n" + label + ",11\n\n";
        EXPECT_THAT(read(content), fails_with("line 5", "--drop-rows totals", "--keep-rows totals"))
            << label;
        EXPECT_EQ(read(content, "--drop-rows totals"), "shop=string:a|b|c n=int64:5|2|4");
        EXPECT_EQ(rows(content, "--keep-rows totals"), "4");
    }
}

TEST_F(DoubtfulRows, TotalsAreFoundWhereverTheyStand) {
    for (const char* content : {
             "k,n\nTotal,7\na,5\nb,2\n",
             "k,n\na,5\nTotal,7\nb,2\n",
             "k,n\na,5\nb,2\nTotal,7\nAverage,3.5\n",
             "id,n\n1,5\n2,2\nTotal,99\n",
             "day,n\n2024-01-01,5\n2024-01-02,2\nTotal,7\n",
             "k,kind,n\na,x,5\nb,y,2\n,Total,7\n",
             "k,kind,n\na,x,5\nb,y,2\nTotal,,99\n",
             "k,kind,n\na,x,5\nb,y,2\nTotal,7\n",
             "k,n\na,5\nb,2\n\nTotal,99\n",
             "k;n\na;1,5 €\nb;2,25 €\nTotal;3,75 €\n",
             "k,n\na,33.3%\nb,66.6%\nTotal,100%\n",
             "k,n\na,5\nEast Total,5\nb,2\nWest Total,2\nGrand Total,7\n",
         }) {
        EXPECT_THAT(read(content), fails_with("row of totals")) << content;
        EXPECT_EQ(rows(content, "--drop-rows totals"), "2") << content;
    }
    EXPECT_EQ(read("y,k,n\n1,a,5\n1,b,2\n1,Total,7\n2,a,8\n2,b,1\n2,Total,9\n",
                   "--values n --drop-rows totals"),
              "n=int64:5|2|8|1");
    EXPECT_THAT(read("k,n\na,1204\nb,377\nc,52\nKokku,1633\n"), fails_with("line 5", "Kokku"));
    EXPECT_THAT(read("k,n\na,9\nb,7\nc,4\nTotal,35\n"), fails_with("line 5"));
    EXPECT_THAT(read("k,n\n" + many("some name,1\n", 80'000) + "Total,80000\n"),
                fails_with("line 80002", "totals"));
}

TEST_F(DoubtfulRows, ARowThatIsOnlyNamedLikeATotalIsData) {
    for (const char* content : {
             "firm,n\nShell,380\nTotal,263\nBP,241\n",
             "firm,year\nBP,2024\nTotal,2024\nShell,2024\n",
             "film,year\nAlien,1979\nHeat,1995\nTotal Recall,1990\n",
             "grade,n\nPoor,1\nAverage,2\nGood,3\n",
             "word,n\nthe,90\nsubtotal,2\nof,7\n",
             "id,firm,n\n1,BP,5\n2,Total,7\n3,Shell,9\n",
             "code,n\nUSD,1\nEUR,2\nALL,95\n",
             "rule,protocol,port\nweb,tcp,80\ndns,udp,53\nssh,all,22\n",
             "firm,land\nBP,UK\nEni,Italy\nTotal,France\n",
             "k,n\na,1\nb,2\nc,3\n",
             "k,n\na,1\nb,2\n,3\n",
         }) {
        EXPECT_EQ(rows(content), "3") << content;
    }
    EXPECT_EQ(read("firm,n\nShell,380\nTotal,263\nBP,241\nSum,884\n", "--drop-rows totals"),
              "firm=string:Shell|Total|BP n=int64:380|263|241");
}

TEST_F(DoubtfulRows, ATotalAtEitherEndNeedsAFlagWhateverItsNumbers) {
    for (const char* rest :
         {"a,1.4\nb,1.4\nTotal,2.7\n", "a,10\nb,-10\nTotal,0\n", "Total,263\nBP,241\nShell,380\n",
          "a,10\nb,20\nGesamt,25\nSource: ONS,\n", "a,10\nb,20\nTotal (incl. other),25\n"}) {
        EXPECT_THAT(read(std::string("k,n\n") + rest), fails_with("row of totals")) << rest;
    }
    const std::string start =
        "k,kind,n\n" + many("a name that makes the file long,some kind,1\n", 30'000);
    for (const char* end : {",,30000\n", "Total sales,,30000\n", "Total,,30000\n# exported\n",
                            ",Grand Total,30000\nSource: ERP,,\n", "Gesamt,,30000\nMittel,,1\n"}) {
        EXPECT_THAT(read(start + end), fails_with("line 30002", "totals")) << end;
    }
    EXPECT_EQ(rows(start + "Total Recall,film,3\n,,2\n"), "30002");
}

TEST_F(DoubtfulRows, ChanceSumsAreData) {
    EXPECT_EQ(rows("k,n\nA,1024\nB,1024\nC,2048\nD,4096\n"), "4");
    EXPECT_EQ(rows("name,x,y\nA,1,20\nB,2,31\nC,4,17\n,7,3\nE,2,2\n"), "5");
    EXPECT_EQ(rows("code,n\nAED,5\nALL,5\nUSD,2\nTotal,12\n", "--drop-rows totals"), "3");
}

TEST_F(DoubtfulRows, WordsAmongNumbersAreRefusedButCodesAreNot) {
    EXPECT_THAT(read("k,v\na,9\nb,100\nc,5\nfruit,price\nd,5\n"),
                fails_with("line 5", "--missing", "--type v=string"));
    EXPECT_THAT(read("v\n9\n100\n5\n(3 rows)\n"), fails_with("line 5", "(3 rows)"));
    EXPECT_THAT(read("v\n0.5\n1\nT\n"), fails_with("line 4"));
    EXPECT_EQ(read("k,v\na,9\nb,.\nc,..\n"), "k=string:a|b|c v=int64:9|~|~");
    for (const std::string code : {"SW1A 1AA", "12b", "X", "00501\nunknown"}) {
        EXPECT_THAT(read("v\n1\n2\n3\n" + code), testing::StartsWith("v=string:")) << code;
    }
    EXPECT_EQ(read("v\n1\n2\nother\n", "--key v"), "v=string:1|2|other");
}

TEST_F(DoubtfulRows, AHeaderThatComesAgainIsNoRow) {
    EXPECT_EQ(read("k,n\na,1\n\xEF\xBB\xBFk,n\nb,2\n"), "k=string:a|b n=int64:1|2");
    EXPECT_THAT(load("k,n\n" + many("a,1\n", 600) + "k,n\nb,2\n").notes,
                Contains(mentions("header on line 602")));
    const std::string words = "en,fr\nyes,oui\nen,fr\nno,non\n";
    EXPECT_THAT(read(words), fails_with("line 3", "--drop-rows headers", "--keep-rows headers"));
    EXPECT_EQ(rows(words, "--drop-rows headers"), "2");
    EXPECT_EQ(rows(words, "--keep-rows headers"), "3");
}

TEST_F(DoubtfulRows, TwoTablesInOneFileAreRefused) {
    EXPECT_THAT(read("a,b\n1,2\n3,4\nb,a\n5,6\n"), fails_with("line 4", "another header"));
    EXPECT_THAT(read("a,b\n1,2\n3,4\n\nx,y\n5,6\n"), fails_with("line 5", "--skip 4"));
    const std::string wider = "id,n\n1,10\nid,n,more\n1,1,7\n2,1,10\n3,1,13\n";
    EXPECT_THAT(read(wider), fails_with("line 1", "line 3", "--skip 2"));
    EXPECT_EQ(rows(wider, "--skip 2"), "3");
    EXPECT_THAT(read("a,1\nb,2\n\nk,x,y\nc,1,2\nd,3,4\ne,5,6\n"), fails_with("line 1", "--skip 3"));
    EXPECT_THAT(read("rent\nfees,1\ntax,2\n"), fails_with("line 1", "--skip 1"));
    for (const std::string small : {"name,qty\nbolt,10\n", "name,city\nAnn,Rome\nBob,Oslo\n\n"}) {
        EXPECT_THAT(read(small + "id,q,extra\n1,1,7\n2,1,10\n1,1,13\n"),
                    fails_with("line 1", "two tables"));
    }
    const std::string details = "Report,Sales\nRows,2\n\nk,n\na,1\nb,2\n";
    EXPECT_THAT(read(details), fails_with("line 4", "--skip 3"));
    EXPECT_EQ(rows(details, "--key k"), "2");
    EXPECT_EQ(rows("Latitude:,52\nLongitude:,4\n\nk,x,y\nc,1,2\nd,3,4\ne,5,6\n"), "3");
}

TEST_F(DoubtfulRows, AStrayQuoteSwallowsNoRows) {
    const std::string words = "w\tn\n\"open\t1\nplain\t2\nclose\"\t3\nlast\t4\n";
    EXPECT_THAT(read(words), fails_with("line 2", "--quotes literal", "--quotes csv"));
    EXPECT_EQ(read(words, "--quotes literal"),
              "w=string:\"open|plain|close\"|last n=int64:1|2|3|4");
    EXPECT_EQ(rows(words, "--quotes csv"), "2");
    EXPECT_THAT(read("k,same,n\na,x,1\nb,\",2\nc,\",3\n"), fails_with("line 3", "--quotes"));
    EXPECT_THAT(read("w\n\"a\nb\nc\"\n"), fails_with("line 2", "--quotes"));
    EXPECT_THAT(read("w\n\"open\nclose\"\nlast\n"), fails_with("line 2", "--quotes"));
    EXPECT_THAT(read("a,b,n\n\"open, x,1\nplain, y,2\nclose\", z,3\nlast,w,4\n"),
                fails_with("line 2", "--quotes"));
    EXPECT_EQ(rows("name,address\nAl,\"1 Main St\nOslo, Norway\"\nBo,Rome\n"), "2");
    EXPECT_EQ(rows("id,note\n1,\"a\nb,c\"\n2,d\n"), "2");
    EXPECT_EQ(rows("a,b\n1,2\n# so,\"wide\n3,4\n# and\",tall\n"), "2");
}

TEST_F(DoubtfulRows, AHashStartsACommentOnlyIfItCannotStartARow) {
    for (const char* content : {"part,n\nnut,1\n# 5 bolt,2\nnail,3\n", "x,n\n1,1\n#2,2\n3,3\n",
                                "# 5 bolt,2\nnut,1\nnail,3\n", "x,k,n\n1,a,3\n# 2,b,4\n3,c,5\n",
                                "w,n\nplay,1\n##ing,2\nnail,3\n"}) {
        EXPECT_THAT(read(content), fails_with("--drop-rows comments", "--keep-rows comments"))
            << content;
        EXPECT_EQ(rows(content, "--drop-rows comments"), "2") << content;
        EXPECT_EQ(rows(content, "--keep-rows comments --type c0=string"), "3") << content;
    }
    EXPECT_EQ(rows("part,n\nnut,1\n# checked, twice\n\"# 5\",2\n#1 nail,3\n"), "3");
    EXPECT_EQ(read("x,n\n#DIV/0!,1\n2,#REF!\n"), "x=int64:~|2 n=int64:1|~");
    EXPECT_EQ(read("x,n\n1,1\n#N/A,2\n"), "x=int64:1|~ n=int64:1|2");
    for (const std::string cell : {"#DIV/0!", "#REF!", "########"}) {
        EXPECT_EQ(rows("x,k\n1,a\n" + cell + ",b\n3,c\n", "--type x=string --drop-rows comments"),
                  "3")
            << cell;
    }
    EXPECT_THAT(read("x,k\n1,a\n########,b\n3,c\n"), fails_with("line 3", "########"));
    EXPECT_THAT(read("colour,n\n#f00,1\n#0f0\n#00f,3\n"), fails_with("line 3", "1 cell"));
}

TEST_F(DoubtfulRows, AFirstRowIsNeverGuessedAway) {
    EXPECT_EQ(read(",0,1\n0,1.5,2.5\n"), "c0=int64:0 0=float64:1.5 1=float64:2.5");
    for (const char* content :
         {"k,2024-01-31,2024-02-29\na,1,2\nb,3,4\n", "id,2024\n1,5\n2,6\n", ",name\n0,Al\n1,Bo\n",
          "word,tag\nthe,DET\nword,NOUN\n", "ISO,NAME\nFRA,France\nDEU,Germany\n",
          "IATA,City\nEGLL,London\nLFPG,Paris\n", "REF,THING\nABC,foo\nDEF,bar\n"}) {
        EXPECT_EQ(rows(content), "2") << content;
    }
    for (const char* content : {"a,NA\nb,1\nc,2\n", "a,-\nb,1\nc,2\n", "a,1,2\nb,3,4\nc,5,6\n",
                                "a,1990,1995\nb,1985,2003\nc,2001,2002\n"}) {
        EXPECT_EQ(rows(content), "3") << content;
    }
    EXPECT_EQ(rows("a,1\nb,2\n", "--names a,b"), "2");
    for (const char* content :
         {"a,?,1\nb,2,3\nc,4,5\n", "rent,tbd\nfees,2\ntax,3\n", "0,1,2\n1.5,2,3\n3.5,4,5\n",
          "start,1,2\n1,5,6\n2,7,8\n", "a,\nb,1\nc,2\n", "0,1\n0.5,1.5\n2.5,3.5\n",
          "FR,France\nDE,Germany\nNO,Norway\n", "Al,red\nBo,red\nCy,blue\n", "k,2024\na,1\nb,2\n",
          "a,1999,2000\nb,1985,2003\nc,2001,2005\n", ",10,20\n1,5,6\n2,7,8\n"}) {
        EXPECT_THAT(read(content), fails_with("line 1", "--header", "--no-header")) << content;
        EXPECT_EQ(rows(content, "--header"), "2") << content;
        EXPECT_EQ(rows(content, "--no-header --missing ? --missing tbd --missing start"), "3")
            << content;
    }
}

TEST_F(DoubtfulRows, OnlyUnitsAreTakenForUnits) {
    EXPECT_EQ(read("k,n\nrent,(89.2)\nfees,14\n"), "k=string:rent|fees n=float64:-89.2|14");
    for (const char* second : {",km/h", "-,km/h", "[-],[km/h]", "s,km/h"}) {
        const Table table = load("t,v\n" + std::string(second) + "\n1,2\n3,4\n").table;
        EXPECT_EQ(table.rows(), 2U) << second;
        EXPECT_EQ(table.column("v").unit(), "km/h") << second;
    }
    EXPECT_EQ(rows("k,n\nrent,(pending)\nfees,1\ntax,2\n", "--type n=string"), "3");
    for (const char* second : {"tbd,unknown", "(1),(2)", ",(pending)", "-,-", "A,C", ",T"}) {
        const std::string content = "x,y\n" + std::string(second) + "\n1,2\n3,4\n";
        EXPECT_THAT(read(content, "--key x"), fails_with("lines 1 and 2", "--unit-row", "--header"))
            << second;
        EXPECT_EQ(rows(content, "--unit-row"), "2") << second;
        EXPECT_EQ(rows(content, "--header --type x=string,y=string"), "3") << second;
    }
}

TEST_F(DoubtfulRows, FlagsCanMakeEveryLineARow) {
    const std::string content = "k,n\nk,n\n,\n# a,5\nTotal,5\n'=A1,'x\n";
    EXPECT_EQ(read(content, "--header --keep-rows all --defused --type n=string"),
              "k=string:k|~|# a|Total|=A1 n=string:n|~|5|5|'x");
    EXPECT_THAT(read(content, "--keep-rows all --drop-rows totals"), fails_with("not both"));
    EXPECT_THAT(read(content, "--keep-rows total"), fails_with("did you mean 'totals'"));
}

} // namespace
} // namespace texeldb::test
