#pragma once

#include <texeldb/datasets.hpp>

#include <map>

/// Arrays in memory that still carry the attributes of the Climate and Forecast conventions.
namespace texeldb::datasets {

/// The attributes of an array, by name. Those that no convention knows are ignored.
struct Attributes {
    std::map<std::string, std::string, std::less<>> texts{};
    /// Each in the type that it was given in, which is part of its meaning.
    std::map<std::string, Column, std::less<>> numbers{};

    [[nodiscard]] bool has(std::string_view name) const {
        return texts.contains(name) || numbers.contains(name);
    }
    /// Empty if there is none.
    [[nodiscard]] std::string text(std::string_view name) const {
        const auto found = texts.find(name);
        return found == texts.end() ? "" : found->second;
    }
};

/// An array as a netCDF file stores it.
struct StoredColumn {
    Column values{};
    Attributes attributes{};
};

/// Makes fill values and values outside the valid range null, then applies scale and offset.
/// `Precision::f64` unpacks to float64 even where the attributes ask for float32.
TEXELDB_API Column decode_values(const StoredColumn& stored, Precision least = Precision::f32);

/// Makes a table of arrays in memory, as `read_table` does of the variables of a netCDF file:
/// values are decoded, times are understood, and flags are not blended. `options.table` names it,
/// and the options that say how to read a file are refused.
///
/// With `axes`, each an array of nodes, it is a grid: `columns` are its channels, last axis varying
/// fastest.
TEXELDB_API LoadedTable declare_variables(const std::vector<StoredColumn>& columns,
                                          const ReadOptions& options,
                                          const std::vector<StoredColumn>& axes = {});

} // namespace texeldb::datasets
