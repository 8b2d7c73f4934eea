#include "harness/settings.hpp"

#include "base/fail.hpp"
#include "base/os.hpp"
#include "base/text.hpp"

#include <boost/program_options.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

namespace texeldb::bench {
namespace {

namespace po = boost::program_options;
using detail::fail;
using Words = std::vector<std::string>;

po::options_description flags() {
    const auto text = [](const char* name) { return po::value<std::string>()->value_name(name); };
    po::options_description all("Options", 100, 70);
    auto add = all.add_options();
    add("pack", text("PACK"), "run sampler on this pack");
    add("table", text("NAME"), "the pack's table (default: its first that is not a grid)");
    add("scale", po::value<double>()->value_name("FRACTION"),
        "do this fraction of the lookups; below 0.0001 the tables shrink too (default: 1, or "
        "seconds' worth on a CPU)");
    add("device", text("DEVICE"), "gpu, cpu, an index or part of a name (default: the best)");
    add("storage", text("STORAGE"), "auto, image, image-buffer or buffer (default: each in turn)");
    add("tuning", po::value<Words>()->value_name("NAME=VALUE,..."),
        "one TexelDB contender for each use of this flag, in place of the usual ones; the names "
        "are device, storage, image_width, grid_layout, work_group_size, queries_per_item, "
        "cooperative, "
        "cache_bytes and chunk_queries");
    add("only", text("CONTENDER,..."), "any of texeldb, handwritten and openmp");
    add("seconds", po::value<double>()->value_name("N"),
        "how long sustain runs alone; under load it runs a sixth as long (default: 120)");
    add("plot", text("FILE.svg"), "draw sustain's rate and memory over time");
    add("json", "print an array of records, and the tables on standard error");
    add("write-table", text("FILE.npy"), "write the generated 20 MB table and exit");
    add("list", "list the workloads and exit");
    add("help,h", "print this and exit");
    return all;
}

po::variables_map read_flags(const Words& arguments) {
    po::options_description all = flags();
    all.add_options()("workload", po::value<Words>())("first-answer",
                                                      po::value<Words>()->multitoken());
    po::positional_options_description positional;
    positional.add("workload", -1);
    po::variables_map given;
    try {
        const int style =
            po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
        po::store(po::command_line_parser(arguments)
                      .options(all)
                      .positional(positional)
                      .style(style)
                      .run(),
                  given);
    } catch (const po::error& error) {
        fail(ErrorKind::usage, "{}; see --help", error.what());
    }
    return given;
}

template <class T>
T value_of(const po::variables_map& given, const char* name, const T& otherwise = {}) {
    return given.count(name) != 0 ? given[name].as<T>() : otherwise;
}

Words split_at_commas(const std::string& text) {
    Words parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, ',');) {
        parts.push_back(part);
    }
    return parts;
}

std::size_t parse_count(const std::string& text) {
    std::size_t count = 0;
    const char* end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, count);
    if (result.ec != std::errc{} || result.ptr != end) {
        fail(ErrorKind::usage, "'{}' is not a whole number", text);
    }
    return count;
}

bool parse_switch(std::string_view text) {
    constexpr std::array<std::string_view, 6> off_and_on{"false", "true", "0", "1", "off", "on"};
    return detail::index_of_choice(text, off_and_on, "switch") % 2 == 1;
}

void set_field(Configuration& configuration, std::string_view name, const std::string& value) {
    constexpr std::array<std::string_view, 9> names{
        "image_width", "work_group_size", "queries_per_item", "cache_bytes", "chunk_queries",
        "storage",     "grid_layout",     "cooperative",      "device"};
    Tuning& tuning = configuration.tuning;
    const std::array counts{&configuration.image_width, &tuning.work_group_size,
                            &tuning.queries_per_item, &tuning.cache_bytes, &tuning.chunk_queries};
    const std::size_t field = detail::index_of_choice(name, names, "tuning field");
    if (field < counts.size()) {
        *counts.at(field) = parse_count(value);
    } else if (name == "storage") {
        configuration.storage = parse_storage(value);
    } else if (name == "device") {
        configuration.device = value;
    } else if (name == "grid_layout") {
        tuning.grid_layout = parse_grid_layout(value);
    } else {
        tuning.cooperative = parse_switch(value);
    }
}

Configuration parse_tuning(const std::string& flag, Storage storage) {
    Configuration configuration{.storage = storage, .label = flag};
    for (const std::string& field : split_at_commas(flag)) {
        const std::size_t equals = field.find('=');
        if (equals == std::string::npos) {
            fail(ErrorKind::usage, "'{}' is not NAME=VALUE", field);
        }
        set_field(configuration, field.substr(0, equals), field.substr(equals + 1));
    }
    return configuration;
}

std::vector<Configuration> parse_configurations(const po::variables_map& given) {
    const auto forced = value_of(given, "storage", detail::os::environment("TEXELDB_STORAGE"));
    const Storage storage = forced.empty() ? Storage::automatic : parse_storage(forced);
    std::vector<Configuration> configurations;
    for (const std::string& flag : value_of<Words>(given, "tuning")) {
        configurations.push_back(
            detail::at_place("--tuning " + flag, [&] { return parse_tuning(flag, storage); }));
    }
    if (!configurations.empty()) {
        return configurations;
    }
    if (!forced.empty()) {
        return {{storage}};
    }
    return {{Storage::automatic}, {Storage::image}, {Storage::image_buffer}, {Storage::buffer}};
}

Words parse_contenders(const std::string& list) {
    constexpr std::array<std::string_view, 3> known{"texeldb", "handwritten", "openmp"};
    Words contenders = list.empty() ? Words{""} : split_at_commas(list);
    for (const std::string& name : contenders) {
        detail::index_of_choice(name, known, "contender");
    }
    return contenders;
}

} // namespace

Settings parse_settings(const Words& arguments) {
    const po::variables_map given = read_flags(arguments);
    Settings settings{.workloads = value_of<Words>(given, "workload"),
                      .configurations = parse_configurations(given),
                      .pack = value_of<std::string>(given, "pack"),
                      .table = value_of<std::string>(given, "table"),
                      .device = value_of<std::string>(given, "device"),
                      .write_table = value_of<std::string>(given, "write-table"),
                      .seconds = value_of(given, "seconds", Settings{}.seconds),
                      .plot = value_of<std::string>(given, "plot"),
                      .first_answer = value_of<Words>(given, "first-answer"),
                      .json = given.count("json") != 0,
                      .list = given.count("list") != 0,
                      .help = given.count("help") != 0};
    if (given.count("only") != 0) {
        settings.contenders = parse_contenders(given["only"].as<std::string>());
    }
    if (given.count("scale") != 0) {
        const double scale = given["scale"].as<double>();
        const bool is_fraction = scale > 0 && scale <= 1;
        if (!is_fraction) {
            fail(ErrorKind::usage, "--scale is {}; it must be above 0 and at most 1", scale);
        }
        settings.scale = scale;
    }
    if (!std::isfinite(settings.seconds) || settings.seconds <= 0) {
        fail(ErrorKind::usage, "--seconds is {}; it must be above 0", settings.seconds);
    }
    if (given.count("seconds") + given.count("plot") != 0 &&
        std::ranges::count(settings.workloads, "sustain") == 0) {
        fail(ErrorKind::usage, "--seconds and --plot belong to sustain; name that workload");
    }
    if (!settings.table.empty() && settings.pack.empty()) {
        fail(ErrorKind::usage, "--table names a table of a pack, so it needs --pack");
    }
    return settings;
}

std::string usage() {
    std::ostringstream text;
    text << "Usage: texeldb-bench [WORKLOAD...] [OPTIONS]\n\n"
            "Times TexelDB beside a hand-written OpenCL kernel and an OpenMP loop, and checks\n"
            "every answer. With no workload named, runs those that --list gives before\n"
            "limits, or sampler alone on a pack.\n\n"
         << flags();
    return text.str();
}

} // namespace texeldb::bench
