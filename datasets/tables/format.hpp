#pragma once

#include "common/input.hpp"

namespace texeldb::datasets {

enum class Format : std::uint8_t { text, npy, npz, hdf5, netcdf, cube };

std::string to_string(Format format);
Format parse_format(std::string_view word);

/// By the content, whatever the name. Refuses well-known formats that cannot be read, saying what
/// to do. netCDF-4 counts as HDF5.
Format detect_format(Input& input);

/// An option that does nothing for this source is a misunderstanding, better told than ignored.
/// `source` says what is being read, as in "this is npy".
void refuse_options(const ReadOptions& given, std::initializer_list<std::string_view> names,
                    std::string_view meant_for, std::string_view source);
/// Refuses every option that only delimited text takes.
void refuse_text_options(const ReadOptions& given, std::string_view source);
/// Refuses every option that does nothing for this format.
void check_applies(Format format, const ReadOptions& options);

/// Text or .npy, the formats that can be streamed; any other is refused.
Format detect_query_format(Input& input, const ReadOptions& options);

} // namespace texeldb::datasets
