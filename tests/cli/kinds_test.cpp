// The options that make a kind of table, each from a file to its answers.

#include "cli/shell.hpp"

namespace texeldb::test {
namespace {

class Kinds : public Shell {
protected:
    void pack(const std::string& options, std::string_view rows) const {
        output_of("texeldb pack t.texel - --table t " + options, rows);
    }

    std::string answers(const std::string& options, std::string_view queries) const {
        return output_of("texeldb lookup --device host t.texel - " + options, queries);
    }
};

TEST_F(Kinds, TheLongestNetworkWins) {
    pack("--cidr net", "net,owner\n10.0.0.0/8,office\n10.1.0.0/16,lab\n2001:db8::/32,cloud\n");
    EXPECT_EQ(answers("--values owner", "ip\n10.1.2.3\n::ffff:10.2.0.0\n2001:DB8::7\n11.0.0.0\n"),
              "ip,owner\n10.1.2.3,lab\n::ffff:10.2.0.0,office\n2001:DB8::7,cloud\n11.0.0.0,\n");
    EXPECT_THAT(failure_of(1, "texeldb lookup t.texel -", "ip\n10.0.0.1\n10.0.0.256\n"),
                mentions("line 3", "10.0.0.256"));
}

TEST_F(Kinds, AMisspeltFirstAddressIsNoHeader) {
    pack("--cidr net", "net,n\n::/0,1\n");
    for (const std::string first : {"[2001:db8::1]", "fe80::1%eth0"}) {
        EXPECT_THAT(failure_of(1, "texeldb lookup t.texel -", first + "\n10.1.2.3\n"),
                    mentions("line 1", first));
    }
}

TEST_F(Kinds, ATableOfIntegersSaysHowToTakeIpv6) {
    pack("--range a,b", "a,b\n1.0.0.0,1.0.0.255\n");
    EXPECT_THAT(failure_of(1, "texeldb lookup t.texel -", "1.0.0.1\n2001:db8::7\n"),
                mentions("line 2", "--type COL=ip"));
}

TEST_F(Kinds, ABadNetworkIsRefusedByItsLine) {
    for (const std::string network : {"10.1.2.3/8", "10.0.0.0/33", "::/129", "x/8", "10.0.0.0/8"}) {
        EXPECT_THAT(failure_of(1, "texeldb pack t.texel - --table t --cidr net",
                               "net,n\n10.0.0.0/8,1\n" + network + ",2\n"),
                    mentions("3", network));
    }
}

TEST_F(Kinds, RangesOfAddressesAreTheSameAsTextAndAsNumbers) {
    const std::string queries = "ip\n1.0.0.255\n1.0.1.0\n2001:200::ffff\n2001:200::1:0\n";
    const std::string expected = "ip,n\n1.0.0.255,1\n1.0.1.0,\n2001:200::ffff,2\n2001:200::1:0,\n";
    pack("--range a,b", "a,b,n\n1.0.0.0,1.0.0.255,1\n2001:200::,2001:200::ffff,2\n");
    EXPECT_EQ(answers("--values n", queries), expected);
    pack("--range a,b --type a=ip --type b=ip",
         "a,b,n\n16777216,16777471,1\n"
         "42540528726795050063891204319802818560,42540528726795050063891204319802884095,2\n");
    EXPECT_EQ(answers("--values n", queries), expected);
    EXPECT_EQ(output_of("texeldb export t.texel"),
              "a,b,n\n1.0.0.0,1.0.0.255,1\n2001:200::,2001:200::ffff,2\n");
}

TEST_F(Kinds, AUuidMatchesInAnySpelling) {
    pack("--key id", "id,n\n123E4567-E89B-12D3-A456-426614174000,1\n");
    EXPECT_EQ(output_of("texeldb export t.texel"),
              "id,n\n123e4567-e89b-12d3-a456-426614174000,1\n");
    EXPECT_EQ(answers("", "id\n123e4567e89b12d3a456426614174000\n"),
              "id,n\n123e4567e89b12d3a456426614174000,1\n");
}

TEST_F(Kinds, AsOfGoesInEveryDirection) {
    pack("--asof t", "t,v\n10,a\n20,b\n30,c\n");
    const auto found = [&](const std::string& options) {
        std::string letters;
        for (const auto& row :
             parse_csv(answers("--values v " + options, "t\n5\n15\n16\n20\n35\n"))) {
            letters += row[1].empty() ? "-" : row[1];
        }
        return letters.substr(1);
    };
    EXPECT_EQ(found(""), "-aabc");
    EXPECT_EQ(found("--no-exact"), "-aaac");
    EXPECT_EQ(found("--direction forward"), "abbb-");
    EXPECT_EQ(found("--direction forward --no-exact"), "abbc-");
    EXPECT_EQ(found("--direction nearest"), "aabbc");
    EXPECT_EQ(found("--direction nearest --no-exact"), "aabac");
    EXPECT_THAT(failure_of(2, "texeldb lookup t.texel - --direction up"), mentions("nearest"));
    pack("--key t", "t,v\n10,a\n");
    EXPECT_THAT(run("texeldb lookup t.texel - --direction forward", "t\n5\n").err,
                mentions("as-of"));
}

TEST_F(Kinds, EachAxisTakesAMethodFromTheCommandOrAManifest) {
    const std::string rows = "month,lat,v\n1,0,0\n1,10,10\n2,0,100\n2,10,110\n";
    const std::string expected = "month,lat,v\n1.4,2.5,2.5\n";
    pack("--axes month,lat --method month=nearest,lat=linear", rows);
    EXPECT_EQ(answers("", "month,lat\n1.4,2.5\n"), expected);
    write("t.csv", rows);
    write("m.toml", "[[table]]\nfile = 't.csv'\naxes = ['month', 'lat']\n"
                    "method = { month = 'previous' }\n");
    output_of("texeldb pack t.texel --manifest m.toml");
    EXPECT_EQ(answers("", "month,lat\n1.4,2.5\n"), expected);
    EXPECT_THAT(run("texeldb pack t.texel t.csv --axes month,lat --method mnth=next").err,
                mentions("mnth", "month"));
}

TEST_F(Kinds, ANarrowPrecisionSaysItsWorstError) {
    const Outcome packed =
        run("texeldb pack t.texel - --table t --key k --precision f16", "k,v\n1,2049.0\n2,0.5\n");
    EXPECT_THAT(packed.out + packed.err, mentions("worst error 1"));
    EXPECT_EQ(answers("", "k\n1\n2\n"), "k,v\n1,2048\n2,0.5\n");
    pack("--axes k --precision f16", "k,v\n1,0.1\n2,0.5\n");
    EXPECT_THAT(run("texeldb export t.texel").err, mentions("--precision f16"));
}

} // namespace
} // namespace texeldb::test
