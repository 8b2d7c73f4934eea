#pragma once

#include "common/base.hpp"

#include <map>

namespace texeldb::datasets {

/// How a column's values came from the integers that a file stores.
struct StoredScale {
    Precision width = Precision::i16;
    double scale = 1;
    double offset = 0;
};

/// What a reader found in a file, before the options make a table of it.
struct Contents {
    std::vector<Column> columns{};
    /// For a gridded file, whose columns are then channels, last axis varying fastest.
    std::vector<Axis> axes{};
    /// The float64 columns were decimals in a text, so they need only read back as written.
    bool decimals_are_text = false;
    Notes notes{};
    std::function<std::string(std::size_t row)> row_name{};
    /// The options that are still to be applied: a reader clears those that it has used up.
    ReadOptions options{};
    std::map<std::string, StoredScale> scales{}; ///< By column.
};

/// Evenly spaced, with both ends exactly as given.
std::vector<double> even_nodes(double first, double last, std::size_t count);

/// Makes null the rows for which `is_missing` holds, besides those that are null already.
Column with_nulls_where(const Column& column, const std::function<bool(std::size_t)>& is_missing);

/// Makes null the strings or numbers that `missing` spells.
Column without_missing(const Column& column, const std::string& missing);
Column as_text(const Column& column);

} // namespace texeldb::datasets
