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

Contents read_contents(Input& input, Format format, const ReadOptions& options,
                       const Progress& progress) {
    const fs::path& file = input.path();
    if (format == Format::text) {
        return read_text(input, options, progress);
    }
    if (format == Format::cube) {
        return read_cube(input, options);
    }
    if (format == Format::npy) {
        return read_npy(input, options);
    }
    if (format == Format::safetensors) {
        return read_safetensors(input, options);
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
    std::optional<Input> input;
    ReadOptions settled = options;
    const Format format = at_place(display_name(file), [&] {
        input.emplace(file, Input::Passes::several);
        return open_as(options.format.empty() ? detect_format(*input)
                                              : parse_format(options.format),
                       *input, settled);
    });
    LoadedTable loaded = at_place(input->name(), [&] {
        Contents contents = read_contents(*input, format, settled, progress);
        input.reset(); // A pipe or a sheet is held in memory.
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
