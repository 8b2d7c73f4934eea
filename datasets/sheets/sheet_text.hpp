#pragma once

#include "common/sheet_layout.hpp"
#include "sheets/cell_range.hpp"

namespace texeldb::datasets::xlsx {

/// Writes cells as comma-separated text with a line for each row, for `Dialect::is_sheet`.
class SheetText {
public:
    enum class Content : std::uint8_t { text, value, error };

    /// `options` are checked for `--cells` and `--decimal`.
    SheetText(const ReadOptions& options, std::uint64_t most_bytes);

    [[nodiscard]] bool wants(CellPlace place) const { return range_.holds(place); }
    /// Cells come row by row, from left to right. A value has a decimal point.
    void add(CellPlace place, Content content, std::string text);
    /// The smallest block that holds the cells, but from the corner that `--cells` gives.
    std::pair<std::string, SheetLayout> finish();

private:
    struct Row {
        CellPlace first;
        std::size_t last_column;
        std::size_t end; ///< In `cells_`.
    };

    void note_text(CellPlace place, const std::string& text);
    void require_room(std::uint64_t bytes) const;

    CellRange range_;
    CellPlace corner_; ///< As given, with 0 for a part that is not.
    bool has_mark_;
    std::uint64_t most_bytes_;
    std::string cells_; ///< The rows back to back, each from its first cell to its last.
    std::vector<Row> rows_;
    std::vector<SheetColumn> columns_; ///< From column A on.
    bool writes_commas_;
};

} // namespace texeldb::datasets::xlsx
