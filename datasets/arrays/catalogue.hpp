#pragma once

#include "arrays/fields.hpp"
#include "common/contents.hpp"

#include <texeldb/variables.hpp>

namespace texeldb::datasets {

struct Dimension {
    std::string name{};
    std::string coordinate{}; ///< The path of the array of its nodes, if the file names one.

    friend bool operator==(const Dimension&, const Dimension&) = default;
};

/// An array in a file, not yet read.
struct Variable {
    std::string path{}; ///< With slashes between groups, and none in front.
    Shape shape{};
    std::vector<Dimension> dimensions{}; ///< One for each extent, or none.
    bool has_fields = false;             ///< Its elements are records.
    bool holds_numbers = true;
    Attributes attributes{};
    /// Its elements, last dimension varying fastest: one column, or one for each field.
    std::function<std::vector<Column>(Notes&)> load{};

    [[nodiscard]] std::string name() const { return path.substr(path.rfind('/') + 1); }
    [[nodiscard]] std::string group() const { return path.substr(0, path.rfind('/') + 1); }
};

/// The arrays of one file.
struct Catalogue {
    std::string format{};
    std::vector<Variable> variables{};
    /// The format cannot name axes, so a 1-D array as long as a dimension is taken for one.
    bool axes_by_length = false;
};

/// Reads the arrays that the options pick, or else the evident ones, as rows or as a grid.
Contents read_catalogue(const Catalogue& catalogue, const ReadOptions& options);

} // namespace texeldb::datasets
