#include "datasets/fixture.hpp"

#include <hdf5.h>
#include <hdf5_hl.h>
#include <netcdf.h>
#include <sys/file.h>
#include <zip.h>

#include <array>
#include <cstdio>
#include <map>

namespace texeldb::test {
namespace {

using namespace std::string_literals;

const std::string six = bytes_of<std::int32_t>({1, 2, 3, 4, 5, 6});

class Npy : public Files {};

TEST_F(Npy, ArraysAreRowsUnlessTheyHaveAxes) {
    const std::string array = npy("'<i4'", "(2, 3)", six);
    EXPECT_EQ(read(array), "c0=int32:1|4 c1=int32:2|5 c2=int32:3|6");
    EXPECT_EQ(read(array, "--names v"), "v=int32[3]:1 2 3|4 5 6");
    EXPECT_EQ(read(array, "--names a,value,b --values value"), "value=int32:2|5");
    EXPECT_EQ(read(array, "--axes c0 --values c2"), "c0=1|4 c2=float32:3|6");
    EXPECT_EQ(read(array, "--axis y=1:0 --axis x=0:5 --missing 4"),
              "y=1|0 x=0|2.5|5 value=float32:1|2|3|nan|5|6");
    EXPECT_EQ(read(npy("'<i4'", "(6,)", six)), "c0=int32:1|2|3|4|5|6");
    EXPECT_EQ(read(npy("'<i4'", "(1, 3, 2)", six), "--axis y=0:0 --axis x=0:2 --names u,v"),
              "y=0 x=0|1|2 u=float32:1|3|5 v=float32:2|4|6");
    EXPECT_THAT(read(array, "--axis a=0:1,b=0:1,c=0:1"), fails_with("2 x 3", "--axis 2 times"));
}

TEST_F(Npy, FortranOrderAndBigEndian) {
    EXPECT_EQ(read(npy("'<i4'", "(2, 3)", six, true)), "c0=int32:1|2 c1=int32:3|4 c2=int32:5|6");
    EXPECT_EQ(read(npy("'|u1'", "(2, 2, 2)", "\0\1\2\3\4\5\6\7"s, true)),
              "axis0=0|1 axis1=0|1 axis2=0|1 value=float32:0|4|2|6|1|5|3|7");
    EXPECT_EQ(read(npy("'>i2'", "(2,)", "\1\2\xFF\xFE")), "c0=int16:258|-2");
}

TEST_F(Npy, Records) {
    const std::string descr = "[('s', '|S3'), ('', '|V1'), ('u', '<U2'), ('v', '<f4', (2,)), "
                              "('in', [('t', '<M8[ns]')])]";
    const std::string row = "ab\0?"s + bytes_of<char32_t>({U'€', 0}) + bytes_of({0.5F, 2.0F});
    EXPECT_EQ(read(npy(descr, "(2,)",
                       row + bytes_of<std::int64_t>({1500}) + row + bytes_of({INT64_MIN}))),
              "s=string:ab|ab u=string:€|€ v=float32[2]:0.5 2|0.5 2 "
              "in.t=timestamp_ns:1970-01-01T00:00:00.0000015Z|~");
}

TEST_F(Npy, NanosecondsAreKeptWhereThereAreAny) {
    EXPECT_EQ(read(npy("'<M8[ns]'", "(1,)", bytes_of<std::int64_t>({-1}))),
              "c0=timestamp_ns:1969-12-31T23:59:59.999999999Z");
    EXPECT_EQ(read(npy("'<M8[ns]'", "(2,)", bytes_of<std::int64_t>({1000, INT64_MIN}))),
              "c0=timestamp:1970-01-01T00:00:00.000001Z|~");
    EXPECT_EQ(read(npy("'<M8[W]'", "(1,)", bytes_of<std::int64_t>({1}))), "c0=date:1970-01-08");
}

TEST_F(Npy, BytesKeepInnerZerosAndHaveNoGuessedEncoding) {
    EXPECT_EQ(read(npy("'|S4'", "(2,)", "a\0b\0a\0c\0"s), "--key c0"), "c0=string:a\0b|a\0c"s);
    const std::string polish = npy("'|S1'", "(2,)", "a\xB3");
    EXPECT_THAT(read(polish), fails_with("element 1", "--encoding"));
    EXPECT_EQ(read(polish, "--encoding windows-1250"), "c0=string:a|ł");
    EXPECT_EQ(read(npy("[('\xE9\\u200b', '|u1')]", "(1,)", "\1")), "é\xE2\x80\x8B=uint8:1");
}

TEST_F(Npy, RefusesPicklesAndFalseSizes) {
    EXPECT_THAT(read(npy("'|O'", "(1,)", "x")), fails_with("pickled"));
    EXPECT_THAT(read(npy("[('a', '|O')]", "(1,)", "x")), fails_with("pickled"));
    EXPECT_THAT(read(npy("'<c8'", "(3,)", six)), fails_with("'<c8'", "not supported"));
    EXPECT_THAT(read(npy("'<f8'", "(900000000,)", six)), fails_with("cut short"));
    EXPECT_THAT(read(npy("'<f8'", "(4294967296, 4294967296)", six)), fails_with("limits"));
    EXPECT_THAT(read(npy("'<i4'", "(5,)", six)), fails_with("more bytes"));
    const std::string whole = npy("[('a', '<i4', (2,))]", "(3,)", six);
    for (std::size_t size = 0; size < whole.size(); ++size) {
        EXPECT_THAT(read(whole.substr(0, size), "", "t.npy"), fails_with("t.npy")) << size;
    }
}

class Npz : public Files {
protected:
    std::string read_members(const std::map<std::string, std::string>& members,
                             const std::string& options = "") const {
        zip_t* zip = zip_open((scratch / "t.npz").c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
        for (const auto& [name, bytes] : members) {
            zip_file_add(zip, (name + ".npy").c_str(),
                         zip_source_buffer(zip, bytes.data(), bytes.size(), 0), 0);
        }
        zip_close(zip);
        return read_path(scratch / "t.npz", options);
    }

    const std::string two = npy("'<f8'", "(2,)", bytes_of({0.5, 1.5}));
    const std::string three = npy("'<i4'", "(3,)", six.substr(0, 12));
    const std::string wide = npy("'<i4'", "(2, 3)", six);
};

TEST_F(Npz, AxesAreFoundByLengthWhereThatIsSure) {
    EXPECT_EQ(read_members({{"a", three}, {"b", two}, {"v", wide}}),
              "b=0.5|1.5 a=1|2|3 v=float32:1|2|3|4|5|6");
    const std::map<std::string, std::string> square{
        {"x", two}, {"y", two}, {"v", npy("'<i4'", "(2, 2)", six.substr(0, 16))}};
    EXPECT_THAT(read_members(square), fails_with("x (2)", "y (2)", "--axes"));
    EXPECT_EQ(read_members(square, "--axes y,x"), "y=0.5|1.5 x=0.5|1.5 v=float32:1|2|3|4");
    EXPECT_THAT(read_members({{"a", three}, {"b", two}, {"v", wide}}, "--axes a,b"),
                fails_with("do not fit", "2 x 3"));
}

TEST_F(Npz, ArraysOfOneLengthAreColumns) {
    EXPECT_EQ(read_members({{"t", two}, {"v", wide}}), "t=float64:0.5|1.5 v=int32[3]:1 2 3|4 5 6");
    EXPECT_EQ(read_members({{"x", two}, {"y", two}}, "--axes x"), "x=0.5|1.5 y=float64:0.5|1.5");
    EXPECT_EQ(read_members({{"k", three}, {"v", three}, {"z", two}}, "--key k"),
              "k=int32:1|2|3 v=int32:1|2|3");
    EXPECT_THAT(read_members({{"a", three}, {"b", two}}), fails_with("a (3)", "--dataset"));
    EXPECT_EQ(read_members({{"a", three}, {"b", two}}, "--dataset b"), "b=float64:0.5|1.5");
}

TEST_F(Npz, AMemberThatNobodyWantsDoesNotMatter) {
    const std::string pickle = npy("'|O'", "()", "x");
    EXPECT_EQ(read_members({{"meta", pickle}, {"v", two}}), "v=float64:0.5|1.5");
    EXPECT_THAT(datasets::read_table(scratch / "t.npz").notes, Contains(mentions("left out meta")));
    EXPECT_EQ(read_members({{"tags", npy("'|O'", "(2,)", "x")}, {"v", two}}), "v=float64:0.5|1.5");
    EXPECT_EQ(read_members({{"junk", "?"}, {"v", two}}, "--values v"), "v=float64:0.5|1.5");
    EXPECT_THAT(read_members({{"junk", "?"}, {"v", two}}), fails_with("'junk'", "--values"));
    EXPECT_THAT(read_members({{"meta", pickle}, {"v", two}}, "--values meta"),
                fails_with("pickled"));
    EXPECT_THAT(read_members({{"z", npy("'<c8'", "(2, 2)", "")}, {"v", two}}), fails_with("'<c8'"));
    EXPECT_THAT(read_members({{"a", three}, {"b", npy("'<m8[s]'", "(2,)", "")}, {"v", wide}}),
                fails_with("'b'", "not supported"));
}

TEST_F(Npz, AChangedByteIsCaught) {
    read_members({{"a", two}});
    std::string bytes = contents_of(scratch / "t.npz");
    bytes[bytes.find("PK\1\2") - 4] ^= 1;
    EXPECT_THAT(read(bytes), fails_with("'a'"));
}

/// Identifiers that a test opens close with the file.
class Hdf5 : public Files {
protected:
    Hdf5() {
        const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
        H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
        file = H5Fcreate((scratch / "t.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
    }

    hid_t add(const char* name, hid_t type, std::vector<hsize_t> shape, const void* values,
              hid_t properties = H5P_DEFAULT) const {
        const hid_t space = H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr);
        const hid_t set = H5Dcreate2(file, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
        EXPECT_GE(set, 0);
        if (values != nullptr) {
            H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
        }
        return set;
    }

    void set_text(const char* path, const char* name, const char* text) const {
        EXPECT_GE(H5LTset_attribute_string(file, path, name, text), 0);
    }

    void add_group(const char* path) const {
        H5Gcreate2(file, path, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    }

    void link(const char* path, const char* target) const {
        EXPECT_GE(H5Lcreate_soft(target, file, path, H5P_DEFAULT, H5P_DEFAULT), 0);
    }

    std::string read_back(const std::string& options = "") {
        if (file >= 0) {
            H5Fclose(std::exchange(file, -1));
        }
        return read_path(scratch / "t.h5", options);
    }

    hid_t file = -1;
    hid_t special = H5Pcreate(H5P_DATASET_CREATE);
};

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

class NetCdf : public Files, public testing::WithParamInterface<int> {
protected:
    std::filesystem::path write_weather(const std::string& units,
                                        const std::string& calendar) const {
        auto path = scratch / "t.nc";
        int file = 0;
        std::array<int, 2> dimensions{};
        std::array<int, 3> ids{};
        const auto put_text = [&](int id, const char* name, const std::string& text) {
            nc_put_att_text(file, id, name, text.size(), text.data());
        };
        EXPECT_EQ(nc_create(path.c_str(), GetParam(), &file), NC_NOERR);
        nc_def_dim(file, "time", NC_UNLIMITED, &dimensions[0]);
        nc_def_dim(file, "lon", 3, &dimensions[1]);
        nc_def_var(file, "time", NC_INT, 1, &dimensions[0], &ids[0]);
        nc_def_var(file, "lon", NC_FLOAT, 1, &dimensions[1], &ids[1]);
        nc_def_var(file, "t", NC_SHORT, 2, dimensions.data(), &ids[2]);
        put_text(ids[0], "units", units);
        put_text(ids[0], "calendar", calendar);
        put_text(ids[1], "units", "degrees_east");
        put_text(ids[2], "units", "K");
        nc_put_att_double(file, ids[2], "scale_factor", NC_DOUBLE, 1, std::array{0.5}.data());
        nc_put_att_double(file, ids[2], "add_offset", NC_DOUBLE, 1, std::array{100.0}.data());
        nc_put_att_int(file, ids[2], "missing_value", NC_SHORT, 2, std::array{7, 8}.data());
        nc_put_att_int(file, ids[2], "valid_max", NC_SHORT, 1, std::array{50}.data());
        nc_enddef(file);
        const std::array<std::size_t, 2> start{0, 0};
        const std::array<std::size_t, 2> count{2, 3};
        nc_put_vara_int(file, ids[0], start.data(), count.data(), std::array{0, 6}.data());
        nc_put_var_int(file, ids[1], std::array{120, 0, -120}.data());
        nc_put_vara_int(file, ids[2], start.data(), count.data(),
                        std::array{1, 8, 51, -32767, -2, 50}.data());
        EXPECT_EQ(nc_close(file), NC_NOERR);
        return path;
    }
};

TEST_P(NetCdf, FollowsTheConventions) {
    const auto path = write_weather("hours since 1970-1-2 0:0:0", "gregorian");
    const Table table = datasets::read_table(path, flags("--edge clamp")).table;
    EXPECT_EQ(show(table), "time=0|6 lon=120|0|-120 t=float64:100.5|nan|nan|nan|99|125");
    EXPECT_EQ(table.column("t").unit(), "K");
    const std::vector<Axis>& axes = table.definition().axes;
    EXPECT_EQ(axes[0].time->epoch.microseconds, microseconds_per_day);
    EXPECT_EQ(axes[0].time->microseconds_per_unit, 3600e6);
    EXPECT_EQ(axes[0].edge, Edge::clamp);
    EXPECT_EQ(axes[1].edge, Edge::wrap);
    EXPECT_EQ(axes[1].period, 360);
    EXPECT_EQ(datasets::read_table(path, flags("--edge lon=null")).table.definition().axes[1].edge,
              Edge::null);
    EXPECT_EQ(read_path(path, "--values time --asof time"), "time=int32:0|6");
}

TEST_P(NetCdf, Calendars) {
    const auto time_scale = [&](const std::string& calendar) {
        const auto path = write_weather("days since 1-1-1 00:00:0.0", calendar);
        return datasets::read_table(path).table.definition().axes[0].time;
    };
    EXPECT_EQ(time_scale("proleptic_gregorian")->epoch.microseconds,
              -719'162 * microseconds_per_day);
    EXPECT_EQ(time_scale("standard")->epoch.microseconds, -719'162 * microseconds_per_day);
    EXPECT_FALSE(time_scale("360_day"));
}

TEST_P(NetCdf, ACutFileIsRefused) {
    const std::string whole = contents_of(write_weather("s", ""));
    for (const std::size_t lost : {3, 8, 40}) {
        EXPECT_THAT(read(whole.substr(0, whole.size() - lost), "", "cut.nc"), fails_with("cut.nc"))
            << lost;
    }
}

INSTANTIATE_TEST_SUITE_P(Formats, NetCdf,
                         testing::Values(NC_CLOBBER, NC_64BIT_OFFSET, NC_64BIT_DATA, NC_NETCDF4));

class NetCdf4 : public Files {
protected:
    NetCdf4() { nc_create((scratch / "t.nc").c_str(), NC_NETCDF4, &root); }

    static int add_group(int parent, const char* name) {
        int group = 0;
        EXPECT_EQ(nc_def_grp(parent, name, &group), NC_NOERR);
        return group;
    }

    static void add(int group, const char* name, int dimension, std::array<int, 2> values,
                    nc_type type = NC_INT) {
        int id = 0;
        EXPECT_EQ(nc_def_var(group, name, type, 1, &dimension, &id), NC_NOERR);
        EXPECT_EQ(nc_put_var(group, id, values.data()), NC_NOERR);
    }

    int root = 0;
    int x = 0;
};

TEST_F(NetCdf4, AGroupInheritsTheNearestCoordinates) {
    nc_def_dim(root, "x", 2, &x);
    add(root, "x", x, {0, 1});
    const int a = add_group(root, "a");
    add(a, "x", x, {10, 20});
    add(add_group(a, "inner"), "u", x, {1, 2});
    add(add_group(root, "b"), "v", x, {3, 4});
    nc_close(root);
    const auto path = scratch / "t.nc";
    EXPECT_EQ(read_path(path, "--dataset b"), "x=0|1 v=float32:3|4");
    EXPECT_EQ(read_path(path, "--dataset a/inner"), "x=10|20 u=float32:1|2");
    EXPECT_EQ(read_path(path, "--dataset a/inner --key x"), "x=int32:10|20 u=int32:1|2");
}

TEST_F(NetCdf4, AnEnumerationIsNotBlended) {
    nc_type cover = NC_NAT;
    nc_def_dim(root, "x", 2, &x);
    nc_def_enum(root, NC_INT, "cover_type", &cover);
    nc_insert_enum(root, cover, "sea", std::array{0}.data());
    nc_insert_enum(root, cover, "ice", std::array{4}.data());
    add(root, "x", x, {0, 1});
    add(root, "cover", x, {0, 4}, cover);
    nc_close(root);
    for (const char* options : {"", "--format hdf5"}) {
        const Table table = datasets::read_table(scratch / "t.nc", flags(options)).table;
        EXPECT_EQ(show(table), "x=0|1 cover=float32:0|4");
        EXPECT_EQ(table.definition().method, Method::nearest);
    }
}

class BinaryResults : public Files {
protected:
    /// A column written a block at a time, as it reads back from both formats.
    std::string round_trip(const std::vector<Column>& blocks) const {
        for (const char* name : {"r.npy", "r.h5"}) {
            datasets::ResultWriter writer(scratch / name, {"v"});
            for (const Column& block : blocks) {
                writer.write(std::vector<ColumnView>{block});
            }
            writer.finish();
        }
        EXPECT_EQ(read_path(scratch / "r.h5"), read_path(scratch / "r.npy"));
        return read_path(scratch / "r.npy");
    }
};

TEST_F(BinaryResults, NothingIsRounded) {
    const Column large("v", std::vector{INT64_MAX});
    EXPECT_EQ(round_trip({large, {"v", std::vector{UINT64_MAX}}}),
              "v=uint64:9223372036854775807|18446744073709551615");
    EXPECT_EQ(round_trip({large, {"v", std::vector{2.0}}}), "v=int64:9223372036854775807|2");
    EXPECT_EQ(round_trip({large, {"v", std::vector{0.5}}}), "v=string:9223372036854775807|0.5");
    EXPECT_EQ(round_trip({{"v", std::vector{Date{1}}},
                          Column("v", std::vector<TimestampNs>{{1}, {2}})
                              .with_nulls(std::vector<std::uint8_t>{0, 1})}),
              "v=timestamp_ns:1970-01-02T00:00:00Z|1970-01-01T00:00:00.000000001Z|~");
}

TEST_F(Npy, QueriesKeepTheirNanosecondsAndTheirKeys) {
    const auto first_block = [&](const Table& table, const std::string& queries) {
        datasets::QueryReader reader(scratch.write("q.npy", queries), table);
        return show(reader.next()->queries.columns[0]);
    };
    const Table series = TableBuilder("s").add({"t", std::vector{Date{0}}}).asof("t").build();
    EXPECT_EQ(first_block(series, npy("'<M8[ns]'", "(1,)", bytes_of<std::int64_t>({-1}))),
              "timestamp_ns:1969-12-31T23:59:59.999999999Z");
    const Table keys = TableBuilder("k").add({"id", std::vector{1}}).key({"id"}).build();
    EXPECT_EQ(first_block(keys, npy("'<f8'", "(1,)", bytes_of({0x1p53}))),
              "int64:9007199254740992");
    EXPECT_THAT(
        error_of([&] { return first_block(keys, npy("'<f8'", "(1,)", bytes_of({0x1p60}))); }),
        mentions("row 0", "2^53"));
}

} // namespace
} // namespace texeldb::test
