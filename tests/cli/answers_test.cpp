// Reproduces the recorded answers for the public sample files, through `pack` and `lookup`.
// TEXELDB_SAMPLE_DATA is their folder. The device is the one that `texeldb` chooses.

#include "cli/shell.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace texeldb::test {
namespace {

namespace fs = std::filesystem;

enum class Match : std::uint8_t {
    exact,
    sum,      ///< Float64 arithmetic.
    grid,     ///< Within a fraction of the greatest answer in the column.
    relative, ///< A grid that spans decades: within a fraction of each answer.
};

struct Case {
    std::string name{};
    std::string answers{};
    std::string file{};
    std::string pack{};
    std::string lookup{};
    Match match = Match::exact;
    /// The output's name for an answer column, where it differs; empty to leave the column out.
    std::map<std::string, std::string> renamed{};

    [[nodiscard]] bool is_grid() const { return match == Match::grid || match == Match::relative; }
    friend std::ostream& operator<<(std::ostream& out, const Case& c) { return out << c.answers; }
};

std::vector<Case> all_cases() {
    const std::string lead = "--names energy,mu,mu_en --axes energy --edge clamp";
    return {
        {"airports", "airports.key.csv", "airports.csv", "--key iata"},
        {"zipcodes_by_key", "zipcodes.key.csv", "zipcodes.csv", "--key zip_code"},
        {"zipcodes_by_row", "zipcodes.gather.csv", "zipcodes.csv"},
        {"countries", "UNSD-en.key.csv", "UNSD-en.csv", "--key 'ISO-alpha2 Code'"},
        {"flights", "flights-airport.key.csv", "flights-airport.csv", "--key origin,destination"},
        {"particles", "ex-noattr.key.csv", "ex-noattr.h5",
         "--dataset /detector/table --key idnumber"},
        {"big_endian", "smpl_SDSextendible.gather.csv", "smpl_SDSextendible.h5"},
        {"fortran_order", "rel_breitwigner_pdf.gather.csv", "rel_breitwigner_pdf.npy"},
        {"bags", "rel_breitwigner_pdf.bag.csv", "rel_breitwigner_pdf.npy", "", "--bag sum",
         Match::sum},
        {"addresses", "asn-country-ipv4-num.interval.csv", "asn-country-ipv4-num.csv",
         "--names first,last,country --range first,last", "--row"},
        {.name = "exchange_rates",
         .answers = "exchange-rates-monthly.asof.csv",
         .file = "exchange-rates-monthly.csv",
         .pack = "--key Country --asof Date",
         .renamed = {{"matched_date", "Date"}}},
        {.name = "sea_months",
         .answers = "ostia_monthly.floor.csv",
         .file = "ostia_monthly.nc",
         .pack = "--values time --asof time",
         .lookup = "--row --values time",
         .renamed = {{"matched", "time_2"}}},
        {.name = "lead",
         .answers = "xray-lead-z82.interp.csv",
         .file = "xray-lead-z82.csv",
         .pack = lead,
         .match = Match::relative,
         .renamed = {{"mu_loglog", ""}, {"mu_en_loglog", ""}}},
        {.name = "lead_log_log",
         .answers = "xray-lead-z82.interp.csv",
         .file = "xray-lead-z82.csv",
         .pack = lead + " --log energy,mu,mu_en",
         .match = Match::relative,
         .renamed = {{"mu", ""}, {"mu_en", ""}, {"mu_loglog", "mu"}, {"mu_en_loglog", "mu_en"}}},
        {"motor", "electric_motor_1800Nm_6000rpm.interp.csv", "electric_motor_1800Nm_6000rpm.csv",
         "--skip 4 --names rpm,torque,efficiency --axes rpm,torque --edge clamp", "", Match::grid},
        {"pedal", "accel_map.interp.csv", "accel_map.csv",
         "--matrix --names pedal,speed,acceleration --edge clamp", "", Match::grid},
        {"magnet", "Bykovskiy_201906.interp.csv", "Bykovskiy_201906.dat",
         "--names x,y,z,Bx,By,Bz --axes x,y,z", "", Match::grid},
        {"sea", "ostia_monthly.interp.csv", "ostia_monthly.nc", "", "", Match::grid},
        {"clouds", "cloud_top_height.interp.csv", "cloud_top_height.nc", "--values HT", "",
         Match::grid},
        {"turbine", "nrel_5MW_demo_cp_ct_surface.interp.csv", "nrel_5MW_demo_cp_ct_surface.npz",
         "--axes tsr_lut,pitch_lut --edge clamp", "--by-position", Match::grid},
        {.name = "altitude",
         .answers = "Altitude.interp.csv",
         .file = "Altitude.h5",
         .pack = "--axis lat=89.95833333333333:-89.95833333333333 "
                 "--axis lon=-179.95833333333334:179.95833333333334 --missing 255 --edge clamp",
         .match = Match::grid,
         .renamed = {{"code", "Altitude"}}},
        {"colour_cube", "17p_cmp.interp.csv", "17p_cmp.cube", "", "", Match::grid},
        {"colour_curves", "Demo.interp.csv", "Demo.cube", "", "", Match::grid},
        {"colour_shaper", "LogC_Video.interp.csv", "LogC_Video.cube", "", "", Match::grid},
    };
}

/// The queries are the columns before the flag. Bags have no flag, but ids and weights.
std::string queries_of(const Rows& answers) {
    const auto flag = std::ranges::find_if(
        answers[0], [](const std::string& name) { return name == "found" || name == "inside"; });
    const std::size_t count = flag == answers[0].end() ? 2 : flag - answers[0].begin();
    std::string text;
    for (const auto& row : answers) {
        for (std::size_t i = 0; i < count; ++i) {
            const bool quote =
                row[i].find(',') != std::string::npos || (count == 1 && row[i].empty());
            text += (quote ? '"' + row[i] + '"' : row[i]) + (i + 1 < count ? ',' : '\n');
        }
    }
    return text;
}

/// NaN for text that is not wholly a number.
double number_in(const std::string& cell) {
    char* end = nullptr;
    const double value = std::strtod(cell.c_str(), &end);
    return !cell.empty() && *end == 0 ? value : NAN;
}

void expect_cell(const std::string& got, const std::string& expected, double tolerance) {
    const bool is_float =
        expected.find_first_of(".e") != std::string::npos && !std::isnan(number_in(expected));
    if (is_float) {
        EXPECT_NEAR(number_in(got), number_in(expected), tolerance)
            << "the cell is '" << got << "'";
    } else {
        EXPECT_EQ(got, expected == "nan" ? "" : expected);
    }
}

double magnitude_of(const Rows& rows, std::size_t column) {
    double magnitude = 0;
    for (const auto& row : rows) {
        magnitude = std::fmax(magnitude, std::abs(number_in(row[column])));
    }
    return magnitude;
}

class Answers : public Shell, public testing::WithParamInterface<Case> {
protected:
    void SetUp() override {
        if (sample_data().empty()) {
            GTEST_SKIP() << "TEXELDB_SAMPLE_DATA names no folder of sample files";
        }
        expected_ = parse_csv(contents_of(sample_data() / "answers" / GetParam().answers));
        ASSERT_GT(expected_.size(), 1U);
        write("queries.csv", queries_of(expected_));
    }

    void pack(const std::string& flags = "") const {
        const fs::path file = fs::absolute(sample_data() / GetParam().file);
        output_of("texeldb pack t.texel " + shell_quoted(file) + " " + GetParam().pack + flags);
    }

    /// `where` is "host" or a storage.
    std::string look_up(const std::string& where, double precision) const {
        SCOPED_TRACE(where);
        const Outcome outcome =
            run("texeldb lookup t.texel queries.csv --found " + GetParam().lookup +
                (where == "host" ? " --device " : " --storage ") + where);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(outcome.err, testing::ContainsRegex("storage: " + where + "[ ,]"));
        const Rows got = parse_csv(outcome.out);
        EXPECT_EQ(got.size(), expected_.size()) << outcome.out;
        for (std::size_t i = 0; i < expected_[0].size() && got.size() == expected_.size(); ++i) {
            expect_column(got, i, precision);
        }
        return outcome.out;
    }

    void expect_column(const Rows& got, std::size_t column, double precision) const {
        const Case& test = GetParam();
        const std::string& title = expected_[0][column];
        const std::string name = test.renamed.contains(title) ? test.renamed.at(title) : title;
        if (name.empty() || name == "inside") {
            return;
        }
        const auto found = std::ranges::find(got[0], name);
        ASSERT_NE(found, got[0].end()) << name << " is not in " << testing::PrintToString(got[0]);
        const double magnitude = test.match == Match::exact ? 0 : magnitude_of(expected_, column);
        for (std::size_t row = 1; row < got.size(); ++row) {
            SCOPED_TRACE(title + " on line " + std::to_string(row + 1));
            const std::string& expected = expected_[row][column];
            expect_cell(got[row].at(found - got[0].begin()), expected,
                        precision * (test.match == Match::relative ? std::abs(number_in(expected))
                                                                   : magnitude));
        }
    }

    [[nodiscard]] static double default_precision() { return GetParam().is_grid() ? 1e-5 : 1e-12; }

private:
    Rows expected_;
};

TEST_P(Answers, OnTheHost) {
    pack();
    look_up("host", default_precision());
}

TEST_P(Answers, TheSameUnderEveryStorage) {
    pack();
    const std::string first = look_up("buffer", default_precision());
    EXPECT_EQ(look_up("image", default_precision()), first);
    EXPECT_EQ(look_up("image-buffer", default_precision()), first);
}

class GridAnswers : public Answers {};

TEST_P(GridAnswers, InFloat64) {
    pack(" --precision f64");
    look_up("host", 1e-12);
    look_up("buffer", 1e-12);
}

std::vector<Case> grid_cases() {
    std::vector<Case> cases = all_cases();
    std::erase_if(cases, [](const Case& c) { return !c.is_grid(); });
    return cases;
}

std::string name_of(const testing::TestParamInfo<Case>& info) { return info.param.name; }

INSTANTIATE_TEST_SUITE_P(Samples, Answers, testing::ValuesIn(all_cases()), name_of);
INSTANTIATE_TEST_SUITE_P(Samples, GridAnswers, testing::ValuesIn(grid_cases()), name_of);

TEST(RecordedAnswers, EveryFileHasACase) {
    if (sample_data().empty()) {
        GTEST_SKIP() << "TEXELDB_SAMPLE_DATA names no folder of sample files";
    }
    std::set<std::string> recorded;
    for (const fs::directory_entry& entry : fs::directory_iterator(sample_data() / "answers")) {
        if (entry.path().extension() == ".csv") {
            recorded.insert(entry.path().filename());
        }
    }
    std::set<std::string> covered;
    for (const Case& test : all_cases()) {
        covered.insert(test.answers);
    }
    EXPECT_EQ(covered, recorded);
}

} // namespace
} // namespace texeldb::test
