#include "datasets/fixture.hpp"

#include <cmath>

namespace texeldb::test {
namespace {

class Samples : public testing::Test {
protected:
    void SetUp() override {
        if (sample_data().empty()) {
            GTEST_SKIP() << "no sample files: set TEXELDB_SAMPLE_DATA";
        }
    }

    static Table read(const std::string& file, const std::string& options = "") {
        return datasets::read_table(sample_data() / file, flags(options)).table;
    }

    /// The first channel at the node nearest to a point.
    static double at_node(const Table& grid, const std::vector<double>& point) {
        std::size_t node = 0;
        for (std::size_t i = 0; i < point.size(); ++i) {
            const std::vector<double>& nodes = grid.definition().axes[i].nodes;
            const auto distance = [&](double x) { return std::abs(x - point[i]); };
            const auto nearest = std::ranges::min_element(nodes, {}, distance);
            EXPECT_NEAR(*nearest, point[i], 1e-9) << "axis " << i;
            node = node * nodes.size() + (nearest - nodes.begin());
        }
        return grid.columns()[0].number(node);
    }
};

TEST_F(Samples, EachReadsWithNoOptions) {
    for (const auto& [file, rows, columns] : std::vector<std::tuple<std::string, int, int>>{
             {"airports.csv", 3376, 7},
             {"zipcodes.csv", 42049, 6},
             {"UNSD-en.csv", 249, 15},
             {"flights-airport.csv", 5366, 3},
             {"exchange-rates-monthly.csv", 17237, 3},
             {"asn-country-ipv4-num.csv", 113813, 3},
             {"xray-lead-z82.csv", 58, 3},
             {"electric_motor_1800Nm_6000rpm.csv", 13 * 17, 3},
             {"accel_map.csv", 6, 12},
             {"Bykovskiy_201906.dat", 15 * 15 * 201, 6},
             {"ostia_monthly.nc", 54 * 18 * 432, 1},
             {"cloud_top_height.nc", 300 * 500, 1},
             {"nrel_5MW_demo_cp_ct_surface.npz", 29 * 36, 2},
             {"rel_breitwigner_pdf.npy", 1203, 4},
             {"Altitude.h5", 2160 * 4320, 1},
             {"ex-noattr.h5", 15, 8},
             {"smpl_SDSextendible.h5", 10, 5},
             {"17p_cmp.cube", 17 * 17 * 17, 3},
             {"Demo.cube", 8, 3},
             {"LogC_Video.cube", 64, 3}}) {
        const Table table = read(file);
        EXPECT_EQ(table.rows(), rows) << file;
        EXPECT_EQ(table.columns().size(), columns) << file;
    }
}

TEST_F(Samples, RowsHoldWhatWasWritten) {
    EXPECT_EQ(read("zipcodes.csv").column("zip_code").text(0), "00501");
    EXPECT_EQ(read("UNSD-en.csv").column("Global Code").text(0), "001");
    EXPECT_EQ(read("airports.csv", "--key iata").column("state").null_count(), 0U);
    EXPECT_EQ(read("asn-country-ipv4-num.csv", "--range c0,c1").column("c2").text(4729), "NA");
    EXPECT_EQ(read("exchange-rates-monthly.csv").column("Date").type(), Type::date);
    EXPECT_EQ(read("rel_breitwigner_pdf.npy").column("c1").number(1), 0.00019095755441600227);
    EXPECT_EQ(read("smpl_SDSextendible.h5").column("c3").number(0), 3);
    const Table particles = read("ex-noattr.h5", "--dataset /detector/table --key idnumber");
    EXPECT_EQ(particles.column("idnumber").format(1), "17179869184");
    EXPECT_EQ(particles.column("name").text(1), "Particle:      1");
}

TEST_F(Samples, GridsHoldTheirNodes) {
    EXPECT_FLOAT_EQ(at_node(read("accel_map.csv", "--matrix"), {0.5, 13.89}), 1.454);
    EXPECT_FLOAT_EQ(at_node(read("electric_motor_1800Nm_6000rpm.csv", "--names n,t,e --axes n,t"),
                            {6000, 1800}),
                    0.954);
    EXPECT_FLOAT_EQ(at_node(read("nrel_5MW_demo_cp_ct_surface.npz"), {10, 30}), -4.08216391184573);
    EXPECT_FLOAT_EQ(at_node(read("cloud_top_height.nc", "--values HT"),
                            {0.0973000053782016, 0.050260002055438235}),
                    11829.390441864729);
    EXPECT_EQ(at_node(read("Altitude.h5", "--axis lat=89.95833333333333:-89.95833333333333 "
                                          "--axis lon=-179.95833333333333:179.95833333333333"),
                      {39.875, -105.125}),
              79);
    const Table sea = read("ostia_monthly.nc");
    EXPECT_FLOAT_EQ(at_node(sea, {318096, -4.999992370605469, 0}), 301.6592712402344);
    EXPECT_EQ(sea.definition().axes[2].period, 360);
}

} // namespace
} // namespace texeldb::test
