#pragma once

#include "common/contents.hpp"
#include "common/input.hpp"

/// A reader for each format. Their errors leave it to the caller to name the file.
namespace texeldb::datasets {

Contents read_text(Input& input, const ReadOptions& options, const Progress& progress);
Contents read_cube(Input& input, const ReadOptions& options);
Contents read_npy(Input& input, const ReadOptions& options);
Contents read_npz(const fs::path& file, const ReadOptions& options);
Contents read_safetensors(Input& input, const ReadOptions& options);
Contents read_hdf5(const fs::path& file, const ReadOptions& options);
Contents read_netcdf(const fs::path& file, const ReadOptions& options);

/// Whether an HDF5 file says that the netCDF library wrote it.
bool is_netcdf4(const fs::path& file);

/// Applies what remains of the options, and builds the table.
LoadedTable declare_table(const std::string& name, Contents contents);

} // namespace texeldb::datasets
