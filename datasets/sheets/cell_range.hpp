#pragma once

#include "common/base.hpp"

#include <compare>

namespace texeldb::datasets::xlsx {

/// Both count from 1.
struct CellPlace {
    static constexpr std::size_t most_rows = 1 << 24; ///< As in LibreOffice's largest sheets.
    static constexpr std::size_t most_columns = 1 << 14;

    std::size_t row = 0;
    std::size_t column = 0;

    /// From "B2". A part that is left out is 0.
    static std::optional<CellPlace> parse(std::string_view text);
    [[nodiscard]] std::string name() const;
    friend auto operator<=>(const CellPlace&, const CellPlace&) = default;
};

struct CellRange {
    CellPlace first{1, 1};
    CellPlace last{CellPlace::most_rows, CellPlace::most_columns};

    /// From `--cells`: B2:F90, B2:F, B:F or 2:90. Every cell if that is empty.
    static CellRange parse(std::string_view option);
    [[nodiscard]] bool holds(CellPlace cell) const {
        return cell.row >= first.row && cell.row <= last.row && cell.column >= first.column &&
               cell.column <= last.column;
    }
};

} // namespace texeldb::datasets::xlsx
