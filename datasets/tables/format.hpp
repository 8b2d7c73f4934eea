#pragma once

#include "common/input.hpp"

namespace texeldb::datasets {

enum class Format : std::uint8_t { text, xlsx, npy, npz, safetensors, hdf5, netcdf, cube };

std::string to_string(Format format);
Format parse_format(std::string_view word);

/// By the content, whatever the name. Refuses well-known formats that cannot be read, saying what
/// to do. netCDF-4 counts as HDF5.
Format detect_format(Input& input);

/// An option that does nothing for this source is a misunderstanding, better told than ignored.
/// `source` says what is being read, as in "this is npy".
void refuse_options(const ReadOptions& given, std::initializer_list<std::string_view> names,
                    std::string_view meant_for, std::string_view source);
/// Refuses every option that only delimited text or a sheet takes.
void refuse_text_options(const ReadOptions& given, std::string_view source);

/// Checks that the options and the input suit the format. A workbook becomes the text of a sheet:
/// then the result is `Format::text`, and `options` say how that text is written.
Format open_as(Format format, Input& input, ReadOptions& options);
/// The same for text, .xlsx or .npy, which can be read a block at a time; any other is refused.
Format open_queries(Input& input, ReadOptions& options);

} // namespace texeldb::datasets
