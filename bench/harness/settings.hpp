#pragma once

#include <texeldb/database.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace texeldb::bench {

/// One way to open a database, and so one TexelDB contender.
struct Configuration {
    Storage storage = Storage::automatic;
    std::size_t image_width = 0;
    Tuning tuning{};
    std::string device{}; ///< Such as "cuda". Empty for the OpenCL queue that all contenders share.
    std::string label{};  ///< The `--tuning` flag as typed; empty without one.
};

/// What the command line asks for.
struct Settings {
    std::vector<std::string> workloads{};
    std::vector<std::string> contenders{"texeldb", "handwritten", "openmp"};
    std::vector<Configuration> configurations{};
    std::filesystem::path pack{};
    std::string table{};
    std::string device{};
    std::optional<double> scale{};
    std::filesystem::path write_table{};
    double seconds = 120;
    std::filesystem::path plot{};
    std::vector<std::string> first_answer{}; ///< What `startup` tells its child process.
    bool json = false;
    bool list = false;
    bool help = false;
};

Settings parse_settings(const std::vector<std::string>& arguments);
std::string usage();

} // namespace texeldb::bench
