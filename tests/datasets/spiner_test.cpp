#include "datasets/hdf5_fixture.hpp"

#include <array>
#include <cmath>

namespace texeldb::test {
namespace {

using Values = std::vector<double>;

/// Writes what Spiner's `saveHDF` does.
class Spiner : public Hdf5 {
protected:
    /// `kinds` starts with the last dimension: 0 is interpolated, and 2 indexed.
    void add_box(const std::string& path, const std::vector<hsize_t>& shape, const Values& values,
                 const std::vector<int>& kinds) const {
        add_group(path.c_str());
        set_integers(path, "rank", {static_cast<int>(shape.size())});
        set_integers(path, "dims", std::vector<int>(shape.rbegin(), shape.rend()));
        set_integers(path, "index_types", kinds);
        add((path + "/data").c_str(), H5T_NATIVE_DOUBLE, shape, values.data());
        add_group((path + "/grids").c_str());
    }

    void add_even(const std::string& path, double first, double last, int count) const {
        const std::array range{first, last, (last - first) / (count - 1)};
        add(path.c_str(), H5T_NATIVE_DOUBLE, {3}, range.data());
        set_integers(path, "npoints", {count});
        set_text(path.c_str(), "range columns", "[0]:min [1]:max [2]:dx");
    }

    /// From 0 to 1, and from `middle` to 5.
    void add_two_patches(const std::string& path, double middle = 1) const {
        add_group(path.c_str());
        set_integers(path, "ngrids", {2});
        add_even(path + "/patch_[1]", 0, 1, 2);
        add_even(path + "/patch_[2]", middle, 5, 2);
    }

    void add_curve(const std::string& path, double last, const Values& values) const {
        add_box(path, {values.size()}, values, {0});
        add_even(path + "/grids/grid_[1]", 0, last, static_cast<int>(values.size()));
    }

    void set_integers(const std::string& path, const char* name,
                      const std::vector<int>& values) const {
        EXPECT_GE(H5LTset_attribute_int(file, path.c_str(), name, values.data(), values.size()), 0);
    }

    [[nodiscard]] LoadedTable loaded(const std::string& options = "") const {
        return datasets::read_table(scratch / "t.h5", flags(options));
    }
};

TEST_F(Spiner, TheFirstGridBelongsToTheLastDimension) {
    add_box("databox", {2, 3}, {1, 2, 3, 4, 5, 6}, {0, 0});
    add("databox/grids/grid_[1]", H5T_NATIVE_DOUBLE, {3}, Values{1, 2, 8}.data());
    add_group("databox/grids/grid_[2]");
    add("databox/grids/grid_[2]/nodes", H5T_NATIVE_DOUBLE, {2}, Values{10, 20}.data());
    EXPECT_EQ(read_back(), "x2=10|20 x1=1|2|8 databox=float64:1|2|3|4|5|6");
    EXPECT_EQ(loaded().table.definition().axes[1].edge, Edge::extrapolate);
    EXPECT_EQ(loaded("--edge clamp").table.definition().axes[1].edge, Edge::clamp);
}

TEST_F(Spiner, AnIndexedDimensionCountsFromZero) {
    add_box("v", {2, 3}, {1, 2, 3, 4, 5, 6}, {2, 0});
    add_even("v/grids/grid_[2]", 10, 20, 2);
    EXPECT_EQ(read_back(), "x2=10|20 x1=0|1|2 v=float64:1|2|3|4|5|6");
    EXPECT_EQ(loaded().table.definition().axes[1].edge, Edge::null);
}

TEST_F(Spiner, PatchesShareTheNodeWhereTheyMeet) {
    add_box("v", {4, 4}, {1, 2, 2, 3, 4, 0, 1e-15, 6, 4, 0, 0, 6, 7, 8, 8, 9}, {0, 0});
    add_two_patches("v/grids/grid_[1]");
    add_two_patches("v/grids/grid_[2]");
    EXPECT_EQ(read_back(), "x2=0|1|5 x1=0|1|5 v=float64:1|2|3|4|0|6|7|8|9");
}

TEST_F(Spiner, PatchesMustMeetWithinAShareOfTheirStep) {
    for (const auto& [name, first, next] :
         {std::tuple("near", -1.0, 1e-17), {"far", 1e6, 1e6 + 6}}) {
        const std::string grid = std::string(name) + "/grids/grid_[1]";
        add_box(name, {4}, {1, 2, 2, 4}, {0});
        add_group(grid.c_str());
        add_even(grid + "/patch_[1]", first, first + 1, 2);
        add_even(grid + "/patch_[2]", next, next + 1, 2);
    }
    EXPECT_EQ(read_back("--dataset near"), "x1=-1|1e-17|1 near=float64:1|2|4");
    EXPECT_THAT(read_back("--dataset far"), fails_with("ends at 1000001", "begins at 1000006"));
}

TEST_F(Spiner, BoxesWithTheSameGridsAreChannels) {
    for (const char* group : {"7", "7/cold", "7/cold/ions", "8"}) {
        add_group(group);
    }
    add_curve("7/cold/bulk modulus", 4, {1, 2, 3});
    add_curve("7/cold/pressure", 4, {4, 5, 6});
    add_curve("7/cold/ions/pressure", 4, {0, 0, 0});
    add_curve("8/pressure", 2, {7, 8, 9});
    H5LTset_attribute_double(file, "7", "rhoOffset", Values{0.25}.data(), 1);
    link("air", "7");
    EXPECT_THAT(read_back(), fails_with("several tables", "7/cold/pressure (3)", "8/pressure (3)"));
    EXPECT_EQ(read_back("--dataset air/cold"),
              "x1=0|2|4 bulk modulus=float64:1|2|3 pressure=float64:4|5|6");
    EXPECT_EQ(read_back("--dataset 7/cold/pressure"), "x1=0|2|4 pressure=float64:4|5|6");
    EXPECT_EQ(read_back("--dataset 8"), "x1=0|1|2 pressure=float64:7|8|9");
    EXPECT_THAT(loaded("--dataset air/cold").notes,
                Contains(mentions("rhoOffset is 0.25")).Times(1));
}

TEST_F(Spiner, ABoxThatDoesNotAddUpIsRefused) {
    add_box("jump", {4}, {1, 2, 3, 4}, {0});
    add_two_patches("jump/grids/grid_[1]");
    add_box("gap", {4}, {1, 2, 2, 4}, {0});
    add_two_patches("gap/grids/grid_[1]", 2);
    add_box("wall", {4}, {1, 2, 3, HUGE_VAL}, {0});
    add_two_patches("wall/grids/grid_[1]");
    add_box("uncounted", {3}, {1, 2, 3}, {0});
    add_even("uncounted/grids/grid_[1]", -20, -10, 3);
    H5Adelete_by_name(file, "uncounted/grids/grid_[1]", "npoints", H5P_DEFAULT);
    add_box("huge", {2}, {1, 2}, {0});
    add_even("huge/grids/grid_[1]", 0, 1, 2'000'000'000);
    add_box("bare", {2}, {1, 2}, {0});
    add_box("flat", {2}, {1, 2}, {0, 0});
    add_curve("sound", 1, {1, 2});
    EXPECT_THAT(read_back("--dataset jump"), fails_with("'jump'", "both 2 and 3", "meet at 1"));
    EXPECT_THAT(read_back("--dataset gap"), fails_with("'gap'", "ends at 1", "begins at 2"));
    EXPECT_THAT(read_back("--dataset huge"), fails_with("grid_[1]", "up to 2 nodes"));
    EXPECT_THAT(read_back("--dataset bare"), fails_with("grid_[1]", "is missing"));
    EXPECT_THAT(read_back("--dataset wall"), fails_with("both 2 and 3"));
    EXPECT_THAT(read_back("--dataset uncounted"), fails_with("grid_[1]", "is not a grid"));
    EXPECT_THAT(read_back("--dataset flat"), fails_with("'flat'", "2 dimensions"));
    EXPECT_EQ(read_back("--dataset sound"), "x1=0|1 sound=float64:1|2");
}

} // namespace
} // namespace texeldb::test
