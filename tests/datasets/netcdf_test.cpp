#include "datasets/fixture.hpp"

#include <netcdf.h>

#include <array>

namespace texeldb::test {
namespace {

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

} // namespace
} // namespace texeldb::test
