#include "common/names.hpp"
#include "tables/format.hpp"
#include "tables/option_values.hpp"
#include "tables/readers.hpp"

namespace texeldb::datasets {
namespace {

std::string default_name(const fs::path& file) {
    if (file == "-") {
        return "table";
    }
    const bool compressed = lower_case(file.extension().string()) == ".gz";
    return (compressed ? file.stem() : file).stem().string();
}

Contents read_contents(const fs::path& file, const ReadOptions& options, const Progress& progress) {
    Input input(file, Input::Passes::several);
    const Format format =
        options.format.empty() ? detect_format(input) : parse_format(options.format);
    check_applies(format, options);
    if (format == Format::text) {
        return read_text(input, options, progress);
    }
    if (format == Format::cube) {
        return read_cube(input, options);
    }
    if (format == Format::npy) {
        return read_npy(input, options);
    }
    if (!input.is_plain_file()) {
        fail(ErrorKind::file, "{} must be in a file of its own, not a pipe or gzip",
             to_string(format));
    }
    if (format == Format::npz) {
        return read_npz(file, options);
    }
    const bool netcdf = format == Format::netcdf || (options.format.empty() && is_netcdf4(file));
    return netcdf ? read_netcdf(file, options) : read_hdf5(file, options);
}

} // namespace

LoadedTable read_table(const fs::path& file, const ReadOptions& options, const Progress& progress) {
    check_options(options);
    LoadedTable loaded = at_place(display_name(file), [&] {
        Contents contents = read_contents(file, options, progress);
        if (progress) {
            progress("reading", 1);
        }
        return declare_table(options.table.empty() ? default_name(file) : options.table,
                             std::move(contents));
    });
    loaded.file = file;
    return loaded;
}

} // namespace texeldb::datasets
