#include "tables/format.hpp"

#include "common/archive.hpp"
#include "common/names.hpp"
#include "sheets/sheet.hpp"

namespace texeldb::datasets {
namespace {

using namespace std::string_view_literals;

constexpr detail::EnumWords<Format, 8> formats{
    "format", {"text", "xlsx", "npy", "npz", "safetensors", "hdf5", "netcdf", "cube"}};

struct Unreadable {
    std::string_view signature;
    std::string_view advice;
};

constexpr std::array<Unreadable, 11> unreadables{{
    {"\x89TEXELDB", "a pack already; 'texeldb export' writes its tables to files"},
    {"\xD0\xCF\x11\xE0", "an old or encrypted spreadsheet; save it as plain .xlsx or CSV"},
    {"PAR1\x15", "Parquet; convert it to CSV, .npy or HDF5"},
    {"ARROW1\0"sv, "Arrow; convert it to CSV, .npy or HDF5"},
    {"SQLite format 3\0"sv, "an SQLite database; export the table as CSV"},
    {"\x0E\x03\x13\x01", "HDF4; convert it with h4toh5"},
    {"MATLAB 5.0 MAT-file", "a MATLAB file older than 7.3; save it with save -v7.3"},
    {"\xFD\x37zXZ", "compressed with xz; decompress it first"},
    {"\x28\xB5\x2F\xFD", "compressed with zstd; decompress it first"},
    {"BZh91AY", "compressed with bzip2; decompress it first"},
    {"version https://git-lfs", "a Git LFS pointer; fetch the data with 'git lfs pull'"},
}};

/// The signature may follow a user block of 512 bytes times a power of two.
bool is_hdf5(std::string_view start) {
    for (std::size_t at = 0; at < start.size(); at = std::max<std::size_t>(512, 2 * at)) {
        if (start.substr(at).starts_with("\x89HDF\r\n\x1a\n")) {
            return true;
        }
    }
    return false;
}

/// Protocols 0 and 1 have no signature.
bool is_pickle(std::string_view start, std::string_view suffix) {
    return is_one_of(start.substr(0, 2), {"\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"}) ||
           is_one_of(suffix, {".pkl", ".pickle"});
}

/// It has no signature, but starts with the length of a JSON object in 64 bits.
bool is_safetensors(std::string_view start) {
    return start.size() > 8 && start.substr(4, 5) == "\0\0\0\0{"sv;
}

/// A zip file lists its members at its end, which a pipe does not show.
bool is_workbook(const Input& input, std::string_view start) {
    return input.is_plain_file() ? Archive(input.path()).find("xl/workbook.xml").has_value()
                                 : start.find("xl/work") != std::string_view::npos;
}

bool has_cube_keyword(std::string_view start) {
    return std::ranges::any_of(std::array{"\nLUT_1D_SIZE ", "\nLUT_3D_SIZE "},
                               [text = "\n" + std::string(start)](const char* keyword) {
                                   return text.find(keyword) != std::string::npos;
                               });
}

bool is_given(const Option& option, const ReadOptions& given) {
    if (option.flag != nullptr) {
        return given.*option.flag;
    }
    return option.text != nullptr ? !(given.*option.text).empty() : !(given.*option.list).empty();
}

void check_applies(Format format, const ReadOptions& options) {
    const std::string source = "this is " + to_string(format);
    if (format == Format::text || format == Format::cube) {
        refuse_options(options, {"dataset", "axis"}, "files of arrays",
                       "this is text; see --axes and --matrix");
    }
    if (format == Format::xlsx) {
        refuse_options(options, {"dataset", "axis"}, "files of arrays",
                       source + "; see --sheet, --axes and --matrix");
        refuse_options(options, {"quotes", "separator", "encoding"}, "files of delimited text",
                       source);
    } else if (format == Format::text) {
        refuse_options(options, {"sheet", "cells"}, ".xlsx workbooks", source);
    } else {
        refuse_text_options(options, source);
    }
}

} // namespace

std::string to_string(Format format) { return formats.word(format); }

Format parse_format(std::string_view word) {
    return is_one_of(word, {"csv", "tsv"}) ? Format::text : formats.parse(word);
}

Format detect_format(Input& input) {
    const std::string_view start = input.peek((1U << 16) + 8);
    const std::string suffix = suffix_of(input.path());
    if (is_safetensors(start)) { // First, since that length may look like any short signature.
        return Format::safetensors;
    }
    for (const Unreadable& format : unreadables) {
        if (start.starts_with(format.signature)) {
            fail(ErrorKind::data, "it is {}", format.advice);
        }
    }
    if (is_pickle(start, suffix)) {
        fail(ErrorKind::data,
             "it is a pickle, which can run code and is never read; save it with numpy.save");
    }
    if (start.starts_with("\x93NUMPY")) {
        return Format::npy;
    }
    if (is_one_of(start.substr(0, 4), {"PK\x03\x04", "PK\x05\x06"})) {
        return is_workbook(input, start) ? Format::xlsx : Format::npz;
    }
    if (is_one_of(start.substr(0, 4), {"CDF\x01", "CDF\x02", "CDF\x05"})) {
        return Format::netcdf;
    }
    if (is_hdf5(start)) {
        return Format::hdf5;
    }
    if (is_one_of(suffix, {".xlsx", ".npy", ".npz", ".safetensors", ".h5", ".hdf5", ".sp5", ".nc",
                           ".nc4"})) {
        fail(ErrorKind::data,
             "it does not start as a {} file does; it is damaged, or if it is "
             "text, give --format text",
             suffix);
    }
    if (is_one_of(suffix, {".json", ".jsonl", ".toml", ".xml", ".html"})) {
        fail(ErrorKind::data, "{} files are not read as tables; {}", suffix,
             suffix == ".toml" ? "give a manifest with --manifest" : "convert it to CSV");
    }
    return suffix == ".cube" || has_cube_keyword(start.substr(0, 4096)) ? Format::cube
                                                                        : Format::text;
}

void refuse_options(const ReadOptions& given, std::initializer_list<std::string_view> names,
                    std::string_view meant_for, std::string_view source) {
    for (const Option& option : options()) {
        if (is_one_of(option.name, names) && is_given(option, given)) {
            fail(ErrorKind::usage, "--{} is for {}, and {}", option.name, meant_for, source);
        }
    }
}

void refuse_text_options(const ReadOptions& given, std::string_view source) {
    refuse_options(given,
                   {"matrix", "skip", "header", "no-header", "unit-row", "drop-rows", "keep-rows",
                    "quotes", "defused", "separator", "decimal", "date-order", "first-year",
                    "zone"},
                   "files of delimited text", source);
    refuse_options(given, {"sheet", "cells"}, ".xlsx workbooks", source);
}

Format open_as(Format format, Input& input, ReadOptions& options) {
    check_applies(format, options);
    const bool streams = format == Format::text || format == Format::npy || format == Format::cube;
    if (!streams && !input.is_plain_file()) {
        fail(ErrorKind::file, "{} must be in a file of its own, not a pipe or gzip",
             to_string(format));
    }
    if (format != Format::xlsx) {
        return format;
    }
    options = open_sheet(input, options);
    return Format::text;
}

Format open_queries(Input& input, ReadOptions& options) {
    const Format format = detect_format(input);
    if (format != Format::text && format != Format::xlsx && format != Format::npy) {
        fail(ErrorKind::data, "queries are read from .xlsx, text or .npy, and this is {}",
             to_string(format));
    }
    return open_as(format, input, options);
}

} // namespace texeldb::datasets
