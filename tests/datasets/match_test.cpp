#include "datasets/fixture.hpp"

#include <texeldb/match.hpp>

namespace texeldb::test {
namespace {

using datasets::QueryOptions;
using Labels = std::vector<datasets::ColumnLabel>;

Table grid_over(const Labels& axes) {
    TableBuilder builder("t");
    for (const auto& [name, unit] : axes) {
        builder.axis({.name = name, .nodes = {0, 1}, .unit = unit});
    }
    const Column values("v", std::vector<float>(std::size_t{1} << axes.size()));
    return builder.add(values.with_unit("K")).build();
}

/// Each parameter's column, then that of the weights; or else the error.
std::string pairing(const Table& table, const Labels& columns, const QueryOptions& options = {}) {
    try {
        const datasets::Match match = datasets::match_columns(columns, table, options);
        std::string text;
        for (const std::size_t column : match.parameters) {
            text += std::to_string(column);
        }
        return text + (match.weights ? " by " + std::to_string(*match.weights) : "");
    } catch (const Error& error) {
        return std::string("error: ") + error.what();
    }
}

TEST(Match, NamesMayDifferInCaseAndUnit) {
    const Table table = grid_over({{"Altitude (m)"}, {"mach"}});
    EXPECT_EQ(pairing(table, {{"MACH [-]"}, {"id"}, {" altitude "}}), "20");
    EXPECT_EQ(pairing(table, {{"Mach"}, {"id"}, {"ALTITUDE[metres]"}}), "20");
    EXPECT_EQ(pairing(table, {{"mach"}, {"id"}, {"altitude_m"}}), "20");
    EXPECT_EQ(pairing(table, {{"Altitude (ft)"}, {"mach"}, {"Altitude [m]"}}), "21");
    EXPECT_EQ(pairing(grid_over({{"t"}, {"T"}}), {{"T (K)"}, {"t (s)"}}), "10");
    EXPECT_EQ(pairing(grid_over({{"x[0]"}, {"x[1]"}}), {{"X[1]"}, {"X[0]"}}), "10");
    EXPECT_EQ(pairing(grid_over({{"höhe"}, {"Высота"}, {"łódź"}}),
                      {{"ŁÓDŹ"}, {"n"}, {"HÖHE"}, {"высота"}}),
              "230");
    EXPECT_THAT(pairing(grid_over({{"t"}}), {{"t_min"}, {"t_max"}}), fails_with("no column 't'"));
}

TEST(Match, LatitudeAndLongitudeHaveShortNames) {
    for (const char* given : {"lon", "LNG", "long (deg)", "Longitude"}) {
        for (const char* own : {"lon", "lng", "Long", "longitude"}) {
            EXPECT_EQ(pairing(grid_over({{"latitude"}, {own}}), {{given}, {"n"}, {"Lat"}}), "20");
            EXPECT_EQ(pairing(grid_over({{"lat"}, {own}}), {{given}, {"n"}, {"latitude"}}), "20");
        }
    }
    EXPECT_EQ(pairing(grid_over({{"y", "degrees_north"}, {"x", "degreesE"}}), {{"lon"}, {"lat"}}),
              "10");
}

TEST(Match, OnlyOneColumnMayBeLeftOver) {
    const Table table = grid_over({{"lat"}, {"height"}});
    EXPECT_EQ(pairing(table, {{"z"}, {"lat"}}), "10");
    for (const Labels& columns : {Labels{{"b"}, {"a"}}, Labels{{"lat"}, {"a"}, {"b"}},
                                  Labels{{"lon"}, {"height"}}, Labels{{"lat"}, {"latitude"}},
                                  Labels{{"lat"}, {"lat"}, {"height"}}, Labels{{""}, {"a"}}}) {
        EXPECT_THAT(pairing(table, columns), fails_with("lat, height", "--by-position"));
        EXPECT_EQ(pairing(table, columns, {.by_position = true}), "01");
    }
    EXPECT_EQ(pairing(table, {{"height"}, {"lat"}}, {.by_position = true}), "01");
    EXPECT_EQ(pairing(table, Labels(2)), "01");
    EXPECT_THAT(pairing(table, Labels(3)), fails_with("3 columns", "--by-position"));
    EXPECT_THAT(pairing(table, {{"a"}}, {.by_position = true}), fails_with("1 column", "2 values"));
    EXPECT_THAT(error_of([&] { return datasets::match_columns(Labels(3), table, {}, "in_order"); }),
                testing::AllOf(mentions("in_order"), testing::Not(mentions("--"))));
}

TEST(Match, SpellingsOfOneUnitAgree) {
    const std::vector<std::vector<std::string>> units{
        {"m", "metres", "Meter", "M"},
        {"km", "kilometers", "KM"},
        {"ft", "feet"},
        {"mW", "milliwatts"},
        {"MW", "megawatt"},
        {"deg", "degrees_north", "°", "degree_N", "Degrees", "°N", "decimal degrees"},
        {"rad", "radians"},
        {"K", "kelvin", "degK"},
        {"degC", "°C", "degrees Celsius", "deg C", "C"},
        {"degF", "°F"},
        {"m/s", "m s-1", "m.s^-1", "m*s**-1", "metres per second", "m·s⁻¹"},
        {"ms", "msec", "milliseconds"},
        {"kg/m3", "kg m-3", "kg/m³"},
        {"J/(kg K)", "J kg-1 K-1", "J/kg/K"},
        {"Nm", "N m", "N-m"},
        {"nm", "nanometre"},
        {"rpm", "1/min", "rev/min", "RPM"},
        {"hPa", "mbar", "millibars", "mb"},
        {"Pa", "pascal"},
        {"%", "percent"},
        {"1", "-"},
        {"days since 1970-01-01", "day since 1970-1-1T00:00:00Z"},
        {"days since 2000-01-01"},
        {"furlong", "Furlong"}};
    for (const auto& spellings : units) {
        const Table table = grid_over({{"q", spellings[0]}});
        for (const auto& others : units) {
            for (const std::string& unit : others) {
                const std::string got = pairing(table, {{"q (" + unit + ")"}});
                EXPECT_EQ(got == "0", &others == &spellings) << spellings[0] << ", " << unit;
            }
        }
    }
}

TEST(Match, UnitsThatDisagreeAreRefusedHoweverColumnsPair) {
    const auto refusal = fails_with("unit 'ft'", "unit 'm'");
    const Table table = grid_over({{"altitude_m"}});
    EXPECT_THAT(pairing(table, {{"altitude_ft"}}), refusal);
    EXPECT_THAT(pairing(table, {{"height (ft)"}}), refusal);
    EXPECT_THAT(pairing(table, {{"", "ft"}}), refusal);
    EXPECT_THAT(pairing(table, {{"height (ft)"}}, {.by_position = true}), refusal);
    EXPECT_THAT(pairing(table, {{"v (degC)"}}, {.inverse = Inverse{"altitude_m", "v"}}),
                fails_with("unit 'K'"));
    EXPECT_THAT(pairing(grid_over({{"lon", "degrees_east"}}), {{"lon (°W)"}}), fails_with("unit"));

    const Table metres = grid_over({{"z", "m"}});
    EXPECT_THAT(pairing(metres, {{"z (masl)"}}), fails_with("unit", "--by-position"));
    EXPECT_EQ(pairing(metres, {{"z (masl)"}}, {.by_position = true}), "0");
}

TEST(Match, ALeftOverColumnMustNotSayThatItIsSomethingElse) {
    const Table table = grid_over({{"Altitude (m)"}});
    for (const char* name :
         {"Altitude.ft.", "Altitude-ft", "AltitudeFt", "Altitude_ft_msl", "Altitude {ft}", "ft"}) {
        EXPECT_THAT(pairing(table, {{name}}), fails_with("unit")) << name;
    }
    EXPECT_EQ(pairing(table, {{"height in m msl"}}), "0");
    const Table map = grid_over({{"lat"}, {"lon"}});
    EXPECT_THAT(pairing(map, {{"lat"}, {"pickup_latitude"}}), fails_with("no column 'lon'"));
    EXPECT_EQ(pairing(map, {{"lat"}, {"pickup_longitude"}}), "01");
    EXPECT_THAT(pairing(map, {{"lon (°W)"}, {"lat (°S)"}}), fails_with("unit '°S'"));
}

class MatchInFiles : public Files {};

TEST_F(MatchInFiles, EveryKindOfParameterHasAUnit) {
    const auto refusal = fails_with("unit 'ft'", "unit 'm'");
    EXPECT_THAT(pairing(load("lo (m),hi (m)\n1,2\n", "--range lo,hi").table, {{"depth (ft)"}}),
                refusal);
    EXPECT_THAT(pairing(load("z,v\n1,2\n", "--asof z --unit z=m").table, {{"z (ft)"}}), refusal);
    EXPECT_THAT(pairing(load("z [m],v\n1,2\n", "--key z").table, {{"z (ft)"}}), refusal);

    const Table days = load("t,v\n2024-01-01,1\n", "--axes t").table;
    EXPECT_EQ(pairing(days, {{"t (UTC)"}}), "0");
    EXPECT_EQ(pairing(days, {{"t (d)"}}), "0");
    EXPECT_THAT(pairing(days, {{"t (h)"}}), fails_with("unit 'h'"));
}

TEST_F(MatchInFiles, Bags) {
    const Table rows = load("v\n1\n").table;
    const QueryOptions bags{.bags = true};
    EXPECT_EQ(pairing(rows, {{"Weight"}, {"n"}, {"IDs"}}, bags), "2 by 0");
    EXPECT_EQ(pairing(rows, {{"weights"}, {"items"}}, bags), "1 by 0");
    EXPECT_EQ(pairing(rows, Labels(2), bags), "0 by 1");
    EXPECT_THAT(pairing(rows, {{"w"}, {"items"}}, bags), fails_with("--by-position"));
    EXPECT_EQ(pairing(rows, {{"items"}, {"w"}}, {.by_position = true, .bags = true}), "0 by 1");
}

TEST_F(MatchInFiles, ReadersRefuseOtherNames) {
    const auto error_in = [&](const Table& table, const std::string& queries) {
        return error_of([&] { return datasets::QueryReader(scratch.write("q", queries), table); });
    };
    const Table grid = grid_over({{"x", "m"}, {"y"}});
    EXPECT_THAT(error_in(grid, npy("[('b', '<f4'), ('a', '<f4')]", "(0,)", "")),
                mentions("--by-position"));
    EXPECT_THAT(error_in(grid, "x,y\n(ft),(s)\n1,2\n3,4\n"), mentions("unit 'ft'"));
    const Table flights = load("origin,destination\nABE,ATL\n", "--key origin,destination").table;
    EXPECT_THAT(error_in(flights, "dest,orig\nATL,ABE\n"), mentions("--by-position"));
    EXPECT_EQ(error_in(flights, "XXX,YYY\nABE,ATL\n"), "(no error)");
}

} // namespace
} // namespace texeldb::test
