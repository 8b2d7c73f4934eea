#include "datasets/fixture.hpp"

#include <texeldb/variables.hpp>

#include <cmath>

namespace texeldb::test {
namespace {

using datasets::Attributes;
using datasets::StoredColumn;

template <class T>
Column of(std::initializer_list<T> values, const char* name = "v") {
    return {name, std::vector<T>(values)};
}

/// What `make` shows, or else its error.
std::string shown(const std::function<std::string()>& make) {
    try {
        return make();
    } catch (const Error& error) {
        return std::string("error: ") + error.what();
    }
}

std::string decoded(const Column& stored, const Attributes& attributes) {
    return shown([&] { return show(datasets::decode_values({stored, attributes})); });
}

std::string declared(const std::vector<StoredColumn>& columns, const std::string& options = "",
                     const std::vector<StoredColumn>& axes = {}) {
    return shown(
        [&] { return show(datasets::declare_variables(columns, flags(options), axes).table); });
}

std::string times(const Column& counts, const std::string& units,
                  const std::string& calendar = "") {
    return declared({{counts, {{{"units", units}, {"calendar", calendar}}}}}).substr(2);
}

TEST(Packing, ValuesGetTheTypeOfTheirAttributesIfThatLosesNothing) {
    const Column shorts = of<std::int16_t>({1, 3});
    const Column half = of({0.5F});
    EXPECT_EQ(decoded(shorts, {{}, {{"scale_factor", half}}}), "float32:0.5|1.5");
    EXPECT_EQ(decoded(shorts, {{}, {{"scale_factor", of({0.5})}}}), "float64:0.5|1.5");
    EXPECT_EQ(decoded(shorts, {{}, {{"scale_factor", half}, {"add_offset", of({0x1p24F})}}}),
              "float64:16777216.5|16777217.5");
    EXPECT_EQ(decoded(of({33'554'433}), {{}, {{"scale_factor", half}}}), "float64:16777216.5");
    EXPECT_EQ(declared({{shorts, {{}, {{"scale_factor", half}}}}}, "--precision f64"),
              "v=float64:0.5|1.5");
    EXPECT_EQ(decoded(shorts, {{}, {{"add_offset", of<std::int64_t>({1LL << 60})}}}),
              "int64:1152921504606846977|1152921504606846979");
    EXPECT_THAT(decoded(shorts, {{}, {{"scale_factor", of<std::int64_t>({1LL << 62})}}}),
                fails_with("element 1", "int64"));
    EXPECT_THAT(decoded(shorts, {{}, {{"scale_factor", of({1.0, 2.0})}}}),
                fails_with("one finite"));
    EXPECT_EQ(decoded({"v", std::vector{2, 4}, 2}, {{}, {{"scale_factor", half}}}),
              "float64[2]:1 2");
}

TEST(Packing, Hdf4SubtractsItsOffsetFirst) {
    const auto calibrated = [](double scale, double offset, const char* sign = "calibrated_nt") {
        return decoded(
            of({100}),
            {{}, {{"scale_factor", of({scale})}, {"add_offset", of({offset})}, {sign, of({5})}}});
    };
    EXPECT_EQ(calibrated(0.5, -400), "float64:250");
    EXPECT_EQ(calibrated(0.5, 0), "float64:50");
    EXPECT_THAT(calibrated(0.002, 0.49), fails_with("HDF4"));
    EXPECT_THAT(calibrated(1, -65), fails_with("HDF4"));
    EXPECT_THAT(calibrated(0.5, -400, "HDF4_OBJECT_TYPE"), fails_with("HDF4"));
}

TEST(Validity, ARangeBoundsStoredOrUnpackedValues) {
    const auto within = [](const Column& range, double scale, double offset) {
        return decoded(of<std::int16_t>({0, 100, 200, 300}), {{},
                                                              {{"valid_range", range},
                                                               {"scale_factor", of({scale})},
                                                               {"add_offset", of({offset})}}});
    };
    EXPECT_EQ(within(of<std::int16_t>({0, 250}), 0.5, 0), "float64:0|50|100|~");
    EXPECT_EQ(within(of<std::int64_t>({0, 100}), 0.25, 0), "float64:0|25|~|~");
    EXPECT_EQ(within(of({0.0, 250.0}), 0.5, 900), "float64:900|950|1000|~");
    EXPECT_EQ(within(of({900.0, 1000.0}), 0.5, 900), "float64:900|950|1000|~");
    EXPECT_EQ(within(of({900, 1000}), 0.5, 900), "float64:900|950|1000|~");
    EXPECT_EQ(within(of({799.9, 899.9}), -0.5, 900), "float64:900|850|800|~");
    EXPECT_THAT(within(of({0.0, 250.0}), 0.5, 0), fails_with("'v'", "valid_range", "unpacked"));
    EXPECT_THAT(within(of<std::int16_t>({9, 1}), 1, 0), fails_with("backwards"));
    EXPECT_EQ(within(of({0.0, 250.5}), 0.5, 900), "float64:900|950|1000|~");
    EXPECT_THAT(within(of<std::int16_t>({900, 1000}), 0.5, 900), fails_with("valid_range"));
    EXPECT_THAT(within(of({9}), 1, 0), fails_with("two numbers"));
}

TEST(Validity, UnsignedAppliesToTheAttributesToo) {
    const Column bytes = of<std::int8_t>({1, -56, -3, -1});
    EXPECT_EQ(decoded(bytes, {{{"_Unsigned", "True"}}, {{"_FillValue", of({-1})}}}),
              "uint8:1|200|253|~");
    EXPECT_EQ(decoded(bytes, {{{"_Unsigned", "true"}, {"missing_value", "255"}}}),
              "uint8:1|200|253|~");
    EXPECT_EQ(decoded(bytes, {{{"_Unsigned", "true"}}, {{"valid_range", of({0, -6})}}}),
              "uint8:1|200|~|~");
    EXPECT_EQ(decoded(bytes, {{}, {{"valid_range", of<std::int16_t>({0, 250})}}}),
              "uint8:1|200|~|~");
    EXPECT_EQ(decoded(bytes, {{}, {{"valid_range", of<std::int8_t>({0, -2})}}}),
              "uint8:1|200|253|~");
    EXPECT_EQ(decoded(of<std::uint8_t>({255}), {{{"_Unsigned", "false"}}}), "int8:-1");
}

TEST(Validity, MissingValuesOfAnyType) {
    const Column floats = of({1.0F, -99.9F, 1e20F});
    EXPECT_EQ(decoded(floats, {{{"missing_value", "-99.9, 1.e+20f"}}}), "float32:1|~|~");
    EXPECT_EQ(decoded(of({1}), {{{"missing_value", "N/A"}}}), "int32:1");
    EXPECT_THAT(decoded(floats, {{{"missing_value", "below 2"}}}), fails_with("missing_value"));
    EXPECT_EQ(decoded(of({1.0, 1e20}), {{}, {{"_FillValue", of({1e20F})}}}), "float64:1|~");
    EXPECT_EQ(
        decoded(of({4, -1998}), {{{"scale_factor", "0.5"}}, {{"missing_value", of({-999.0})}}}),
        "float64:2|~");
    const Column large = of<std::int64_t>({INT64_MAX - 2, INT64_MAX - 1, INT64_MAX});
    EXPECT_EQ(decoded(large, {{{"missing_value", "0 9223372036854775805"},
                               {"valid_max", "9223372036854775806"}}}),
              "int64:~|9223372036854775806|~");
    EXPECT_EQ(decoded({"v", std::vector<std::string>{"a", "?"}}, {{{"_FillValue", "?"}}}),
              "string:a|~");
}

TEST(CfTimes, EpochsAreReadAsUdunitsWritesThem) {
    for (const auto& [epoch, utc] : std::vector<std::pair<std::string, std::string>>{
             {"2000-1-2", "00:00:00"},
             {"2000-01-02 12", "12:00:00"},
             {"2000-01-02T03:04:05.5Z", "03:04:05.5"},
             {"20000102T0304", "03:04:00"},
             {"2000-01-02 6:00:00 +130", "04:30:00"},
             {"2000-01-02 6:00:00 0:00", "06:00:00"},
             {"2000-01-02 6:00 -6", "12:00:00"},
             {"2000-01-02 06:00:00-00:30", "06:30:00"},
             {"2000-01-01 23:00:00.0 -0200", "01:00:00"},
             {"2000-01-02 UTC", "00:00:00"}}) {
        EXPECT_THAT(times(of({0}), "Hours since " + epoch),
                    testing::StartsWith("timestamp:2000-01-02T" + utc))
            << epoch;
    }
}

TEST(CfTimes, WhatIsUncertainStaysNumbers) {
    for (const char* units :
         {"months since 2000-01-01", "years since 2000-01-01", "m since 2000-01-01",
          "days since 01/02/2000", "days since 2000-02-30", "days since 1582-10-10",
          "days since 0000-01-01", "days since 2000-01-01 00:00 EST", "days since 2000-01-01 +1:00",
          "days since launch"}) {
        EXPECT_EQ(times(of({1}), units), "int32:1") << units;
    }
    for (const char* calendar : {"noleap", "360_day", "julian", "tai"}) {
        EXPECT_EQ(times(of({1}), "days since 2000-01-01", calendar), "int32:1") << calendar;
    }
}

TEST(CfTimes, TheStandardCalendarIsJulianBefore1582) {
    EXPECT_EQ(times(of({730'121}), "days since 1-1-1"), "date:2000-01-01");
    EXPECT_EQ(times(of({730'119}), "days since 1-1-1", "proleptic_gregorian"), "date:2000-01-01");
    EXPECT_EQ(times(of({0, 31}), "days since 0850-01-01"), "date:0850-01-01|0850-02-01");
    EXPECT_EQ(times(of({1}), "days since 1582-10-04"), "date:1582-10-15");
    EXPECT_EQ(times(of({-1}), "days since 1582-10-15"), "date:1582-10-04");
    EXPECT_EQ(times(of({1}), "days since 1500-02-29"), "date:1500-03-01");
    EXPECT_EQ(times(of({0, 1}), "days since 1582-10-04"), "int32:0|1");
    EXPECT_EQ(times(of({0, 100}), "days since 1500-01-01"), "int32:0|100");
}

TEST(CfTimes, ValuesBecomeTheTimesThatTheyCount) {
    EXPECT_EQ(times(of<std::int64_t>({1, INT64_MIN}), "days since 2024-01-01"),
              "date:2024-01-02|~");
    EXPECT_EQ(times(of({45'000 + 1.0 / 24, std::nan("")}), "days since 1900-01-01"),
              "timestamp:2023-03-17T01:00:00Z|~");
    EXPECT_EQ(times(of<std::int64_t>({1'700'000'000'000'000'001}), "nanoseconds since 1970-01-01"),
              "timestamp_ns:2023-11-14T22:13:20.000000001Z");
    EXPECT_EQ(times(of({-2}), "ns since 2000-01-01 00:00:00.000000001"),
              "timestamp_ns:1999-12-31T23:59:59.999999999Z");
    EXPECT_EQ(times(of<std::int64_t>({5, INT64_MIN}), "seconds"), "int64:5|~");
    const StoredColumn days{of({1}), {{{"units", "days since 2024-01-01"}}}};
    EXPECT_EQ(declared({days}, "--type v=int32"), "v=int32:1");
    EXPECT_EQ(declared({days}, "--asof v"), "v=int32:1");
    EXPECT_EQ(declared({days}, "--asof v --type v=date"), "v=date:2024-01-02");
}

TEST(CfAxes, KeepThePrecisionThatTheyWereGivenIn) {
    const auto axis = [](const StoredColumn& nodes) {
        return datasets::declare_variables({{of({1.0F, 2.0F})}}, {}, {nodes})
            .table.definition()
            .axes[0];
    };
    EXPECT_EQ(axis({of({0.1F, 0.2F}, "x")}).precision, Precision::f32);
    EXPECT_EQ(axis({of({0.1, 0.2}, "x")}).precision, Precision::f64);
    const Axis packed = axis({of<std::int16_t>({1, 3}, "x"), {{}, {{"scale_factor", of({0.1F})}}}});
    EXPECT_EQ(packed.precision, Precision::f32);
    EXPECT_EQ(packed.nodes[1], 3 * double{0.1F});
    const Axis fine =
        axis({of<std::int64_t>({1'700'000'000'000'000'001, 1'700'000'000'000'000'002}, "t"),
              {{{"units", "nanoseconds since 1970-01-01"}}}});
    EXPECT_NEAR((fine.nodes[1] - fine.nodes[0]) * fine.time->microseconds_per_unit, 1e-3, 1e-9);
}

TEST_F(Files, OptionsForTextAreRefusedForArraysInMemoryOrInAFile) {
    const std::string array = npy("'<i4'", "(1,)", bytes_of({1}));
    for (const std::string option :
         {"--keep-rows all", "--drop-rows all", "--skip 1", "--header", "--no-header", "--unit-row",
          "--quotes csv", "--defused", "--separator tab", "--decimal comma", "--date-order dmy",
          "--first-year 1950", "--zone CST=-06:00", "--matrix"}) {
        const std::string refusal = option.substr(0, option.find(' ')) + " is for files of";
        EXPECT_THAT(declared({{of({1})}}, option), fails_with(refusal, "in memory"));
        EXPECT_THAT(read(array, option), fails_with(refusal, "npy"));
    }
}

TEST(Flags, AreNeverBlended) {
    const StoredColumn x{of({0, 1}, "x")};
    const StoredColumn height{of({5.0F, 6.0F}, "h")};
    const StoredColumn cover{of({1, 3}, "cover"), {{}, {{"flag_values", of({1, 2, 3})}}}};
    const auto method = [&](const std::vector<StoredColumn>& columns, const std::string& options,
                            const std::vector<StoredColumn>& axes) {
        return datasets::declare_variables(columns, flags(options), axes).table.definition().method;
    };
    EXPECT_EQ(method({cover}, "", {x}), Method::nearest);
    EXPECT_EQ(method({x, height, cover}, "--axes x --values cover", {}), Method::nearest);
    EXPECT_EQ(method({cover}, "--type cover=f32", {x}), Method::linear);
    const LoadedTable both = datasets::declare_variables({height, cover}, {}, {x});
    EXPECT_EQ(show(both.table), "x=0|1 h=float32:5|6");
    EXPECT_THAT(both.notes, Contains(mentions("left out cover")));
    EXPECT_EQ(declared({height, cover}, "--method nearest", {x}),
              "x=0|1 h=float32:5|6 cover=float32:1|3");
    EXPECT_EQ(declared({height, cover}), "h=float32:5|6 cover=int32:1|3");
    EXPECT_THAT(declared({height, cover}, "--values h,cover", {x}),
                fails_with("'cover'", "nearest"));
    EXPECT_THAT(declared({cover}, "--method linear", {x}), fails_with("'cover'", "nearest"));
}

TEST(Flags, AmongMeasurementsAreNull) {
    EXPECT_EQ(decoded(of({50, 254}),
                      {{}, {{"flag_values", of({253, 254})}, {"scale_factor", of({0.5})}}}),
              "float64:25|~");
}

} // namespace
} // namespace texeldb::test
