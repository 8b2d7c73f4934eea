#pragma once

#include "arrays/fields.hpp"
#include "common/contents.hpp"

#include <texeldb/variables.hpp>

namespace texeldb::datasets {

struct Dimension {
    std::string name{};
    std::string coordinate{};   ///< The path of the array of its nodes, if the file names one.
    std::optional<Edge> edge{}; ///< If the format says what lies beyond the nodes.

    friend bool operator==(const Dimension&, const Dimension&) = default;
};

/// An array in a file, not yet read.
struct Variable {
    /// What stands in the way of reading it matters only to someone who wants it.
    enum class Access : std::uint8_t {
        readable,
        unsupported, ///< No column can hold its type.
        unknown,     ///< Not even its shape can be told.
    };

    std::string path{}; ///< With slashes between groups, and none in front.
    Shape shape{};
    std::vector<Dimension> dimensions{}; ///< One for each extent, or none.
    bool has_fields = false;             ///< Its elements are records.
    bool holds_numbers = true;
    Attributes attributes{};
    /// Its elements, last dimension varying fastest: one column, or one for each field.
    std::function<std::vector<Column>(Notes&)> load{};
    std::string original{}; ///< For a soft link, the path that it leads to.
    Access access = Access::readable;
    std::string problem{}; ///< The error for loading it.

    void refuse(Access how, std::string why);
    /// Throws its problem, if it has one.
    void require_readable() const;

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

/// The attributes that a reader should look for.
inline constexpr std::array known_attributes{"units",
                                             "standard_name",
                                             "calendar",
                                             "month_lengths",
                                             "bounds",
                                             "climatology",
                                             "_FillValue",
                                             "missing_value",
                                             "valid_range",
                                             "valid_min",
                                             "valid_max",
                                             "_Unsigned",
                                             "_Encoding",
                                             "scale_factor",
                                             "add_offset",
                                             "calibrated_nt",
                                             "scale_factor_err",
                                             "add_offset_err",
                                             "HDF4_OBJECT_TYPE",
                                             "flag_values",
                                             "flag_masks",
                                             "flag_meanings",
                                             "dtype",
                                             "texeldb_type",
                                             "MATLAB_class",
                                             "MATLAB_empty",
                                             "MATLAB_sparse",
                                             "MATLAB_object_decode",
                                             "index_types",
                                             "rank",
                                             "dims",
                                             "npoints",
                                             "range columns",
                                             "rhoOffset",
                                             "TOffset",
                                             "sieOffset",
                                             "log_type"};

/// Keeps a text, or a list of texts or of numbers.
void add_attribute(Attributes& attributes, const std::string& name, const Column& value);
/// For the integers of an enumerated type.
void mark_as_flags(Attributes& attributes);

/// Reads the arrays that the options pick, or else the evident ones, as rows or as a grid.
Contents read_catalogue(const Catalogue& catalogue, const ReadOptions& options);

} // namespace texeldb::datasets
