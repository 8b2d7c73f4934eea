#include "datasets/hdf5_fixture.hpp"

#include <sys/file.h>

#include <array>
#include <cstdio>

namespace texeldb::test {
namespace {

using namespace std::string_literals;

TEST_F(Hdf5, DimensionScalesAreAxes) {
    const hid_t values = add("v", H5T_NATIVE_INT32, {2, 3}, six.data());
    H5DSattach_scale(values, add("x", H5T_NATIVE_DOUBLE, {3}, std::array{9.0, 4.0, 1.0}.data()), 1);
    add("y", H5T_NATIVE_INT32, {2}, six.data());
    EXPECT_EQ(read_back(), "axis0=0|1 x=9|4|1 v=float32:1|2|3|4|5|6");
    EXPECT_EQ(read_back("--axes y,x"), "y=1|2 x=9|4|1 v=float32:1|2|3|4|5|6");
    EXPECT_THAT(read_back("--dataset w"), fails_with("no array 'w'"));
}

TEST_F(Hdf5, NamedAxesCannotTransposeASquare) {
    const hid_t values = add("v", H5T_NATIVE_INT32, {2, 2}, six.data());
    H5DSattach_scale(values, add("y", H5T_NATIVE_INT32, {2}, six.data()), 0);
    H5DSattach_scale(values, add("x", H5T_NATIVE_INT32, {2}, six.data()), 1);
    EXPECT_THAT(read_back("--axes x,y"), fails_with("do not fit", "in order"));
}

TEST_F(Hdf5, AScaleOfTheWrongLengthIsRefused) {
    H5DSattach_scale(add("v", H5T_NATIVE_INT32, {6}, six.data()),
                     add("x", H5T_NATIVE_INT32, {5}, six.data()), 0);
    EXPECT_THAT(read_back(), fails_with("axis 'x' is 5", "6 nodes"));
}

TEST_F(Hdf5, CompoundTables) {
    struct Row {
        std::int8_t small;
        const char* name;
        std::array<float, 2> at;
        std::uint64_t id;
    };
    const hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, H5T_VARIABLE);
    H5Tset_cset(text, H5T_CSET_UTF8);
    const hsize_t two = 2;
    const hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(Row));
    H5Tinsert(type, "small", offsetof(Row, small), H5T_NATIVE_INT8);
    H5Tinsert(type, "name", offsetof(Row, name), text);
    H5Tinsert(type, "at", offsetof(Row, at), H5Tarray_create2(H5T_NATIVE_FLOAT, 1, &two));
    H5Tinsert(type, "id", offsetof(Row, id), H5T_NATIVE_UINT64);
    add("t", type, {2},
        std::array{Row{-1, "Zoë", {1, 2}, UINT64_MAX}, Row{2, "", {3, 4}, 0}}.data());
    EXPECT_EQ(read_back("--key id"), "small=int8:-1|2 name=string:Zoë| at=float32[2]:1 2|3 4 "
                                     "id=uint64:18446744073709551615|0");
}

TEST_F(Hdf5, TextEndsAsItsPaddingSays) {
    for (const auto& [name, padding] : {std::pair{"ended", H5T_STR_NULLTERM},
                                        {"padded", H5T_STR_NULLPAD},
                                        {"spaced", H5T_STR_SPACEPAD}}) {
        const hid_t text = H5Tcopy(H5T_C_S1);
        H5Tset_size(text, 5);
        H5Tset_strpad(text, padding);
        add(name, text, {1}, "a\0b \0");
    }
    EXPECT_EQ(read_back(), "ended=string:a padded=string:a\0b  spaced=string:a\0b"s);
}

TEST_F(Hdf5, SoftLinksAreFollowedWithinTheFile) {
    add_group("raw");
    add_group("entry");
    add("raw/v", H5T_NATIVE_INT32, {2}, six.data());
    link("entry/data", "/raw/v");
    link("entry/all", "/raw");
    link("raw/again", "./v");
    link("nowhere", "/gone");
    link("round", "round");
    EXPECT_EQ(read_back(), "v=int32:1|2");
    EXPECT_EQ(read_back("--dataset entry"), "data=int32:1|2");
    EXPECT_EQ(read_back("--dataset /entry/all"), "v=int32:1|2");
    EXPECT_EQ(read_back("--dataset entry/all/again"), "again=int32:1|2");
    EXPECT_THAT(read_back("--dataset round"), fails_with("no array 'round'"));
}

TEST_F(Hdf5, AnUnreadableArrayStopsOnlyThoseWhoWantIt) {
    add("v", H5T_NATIVE_INT32, {2}, six.data());
    add("latin", H5T_NATIVE_INT32, {2}, six.data());
    set_text("latin", "units", "\xB5m");
    H5Lcreate_external((scratch / "other.h5").c_str(), "v", file, "far", H5P_DEFAULT, H5P_DEFAULT);
    link("near", "far");
    EXPECT_EQ(read_back("--values v"), "v=int32:1|2");
    EXPECT_THAT(read_back(), fails_with("'far'", "external link"));
    EXPECT_THAT(read_back("--dataset near"), fails_with("'near'", "external link"));
    EXPECT_THAT(read_back("--dataset latin"), fails_with("'units'", "--encoding"));
    EXPECT_EQ(read_back("--dataset latin --encoding latin1"), "latin=int32:1|2");
}

TEST_F(Hdf5, MatlabArraysAreAsMatlabShowsThem) {
    const auto add_matlab = [&](const char* name, const char* kind, hid_t type,
                                const std::vector<hsize_t>& shape, const void* values) {
        add(name, type, shape, values);
        set_text(name, "MATLAB_class", kind);
    };
    add_matlab("A", "int32", H5T_NATIVE_INT32, {3, 2}, six.data());
    add_matlab("x", "int32", H5T_NATIVE_INT32, {3, 1}, six.data());
    add_matlab("y", "single", H5T_NATIVE_FLOAT, {1, 2}, std::array{7.0F, 8.0F}.data());
    add_matlab("ok", "logical", H5T_NATIVE_UINT8, {1, 2}, "\1");
    add_matlab("who", "char", H5T_NATIVE_UINT16, {2, 2}, u"aé€ ");
    add_matlab("when", "datetime", H5T_NATIVE_INT32, {1, 6}, six.data());
    add_matlab("none", "double", H5T_NATIVE_UINT64, {2}, std::array<std::uint64_t, 2>{0, 3}.data());
    set_text("none", "MATLAB_empty", "1");
    add_group("#refs#");
    add_matlab("#refs#/a", "int32", H5T_NATIVE_INT32, {2, 3}, six.data());
    EXPECT_EQ(read_back(), "y=7|8 x=1|2|3 A=float32:1|3|5|2|4|6");
    EXPECT_EQ(read_back("--values who,ok"), "who=string:a€|é ok=bool:true|false");
    EXPECT_THAT(read_back("--values when"), fails_with("MATLAB datetime"));
    EXPECT_THAT(read_back("--dataset none"), fails_with("no array 'none'"));
}

TEST_F(Hdf5, ASparseMatrixIsNotTakenForItsParts) {
    add_group("S");
    set_text("S", "MATLAB_class", "double");
    set_text("S", "MATLAB_sparse", "2");
    add("S/data", H5T_NATIVE_INT32, {2}, six.data());
    EXPECT_THAT(read_back(), fails_with("'S'", "sparse"));
}

TEST_F(Hdf5, AFileThatIsBeingWrittenIsRefused) {
    add("v", H5T_NATIVE_INT32, {2}, six.data());
    ASSERT_EQ(read_back(), "v=int32:1|2");
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> writer(
        std::fopen((scratch / "t.h5").c_str(), "r+"), std::fclose);
    ASSERT_EQ(flock(fileno(writer.get()), LOCK_EX), 0);
    EXPECT_THAT(read_back(), fails_with("still be writing"));
    EXPECT_THAT(read_back("--format netcdf"), fails_with("still be writing"));
}

TEST_F(Hdf5, RefusesExternalStorage) {
    H5Pset_external(special, scratch.write("other", six).c_str(), 0, six.size());
    add("v", H5T_NATIVE_INT32, {6}, nullptr, special);
    EXPECT_THAT(read_back(), fails_with("'v'", "external storage"));
    EXPECT_THAT(read_back("--format netcdf"), fails_with("'v'", "external storage"));
}

TEST_F(Hdf5, RefusesVirtualData) {
    const hsize_t count = 6;
    const hid_t space = H5Screate_simple(1, &count, nullptr);
    H5Pset_virtual(special, space, (scratch / "other.h5").c_str(), "v", space);
    add("v", H5T_NATIVE_INT32, {6}, nullptr, special);
    EXPECT_THAT(read_back(), fails_with("'v'", "virtual"));
}

TEST_F(Hdf5, RefusesExternalLinks) {
    H5Lcreate_external((scratch / "other.h5").c_str(), "v", file, "v", H5P_DEFAULT, H5P_DEFAULT);
    EXPECT_THAT(read_back(), fails_with("'v'", "external link"));
}

TEST_F(Hdf5, RefusesPluginFilters) {
    const hsize_t count = 6;
    H5Pset_chunk(special, 1, &count);
    H5Pset_filter(special, 32000, H5Z_FLAG_OPTIONAL, 0, nullptr);
    add("v", H5T_NATIVE_INT32, {6}, six.data(), special);
    EXPECT_THAT(read_back(), fails_with("'v'", "filter 32000"));
}

TEST_F(Hdf5, RefusesSizesThatTheFileDoesNotBackAndSurvivesCycles) {
    add("huge", H5T_NATIVE_DOUBLE, {hsize_t{1} << 40}, nullptr);
    add("hollow", H5T_NATIVE_DOUBLE, {500'000'000}, nullptr);
    H5Lcreate_hard(file, "/", file, "loop", H5P_DEFAULT, H5P_DEFAULT);
    EXPECT_THAT(read_back("--dataset huge"), fails_with("limits"));
    EXPECT_THAT(read_back("--dataset hollow"), fails_with("4.0 GB", "never written"));
}

} // namespace
} // namespace texeldb::test
