#pragma once

#include "common/base.hpp"

namespace texeldb::datasets {

/// What a workbook says about a column, and its text no longer shows. Rows count from 1.
struct SheetColumn {
    std::uint64_t last_value_row = 0; ///< Of a number, a time or a boolean.
    std::uint64_t last_text_row = 0;
    /// The last text cell that is another number with each decimal mark, such as 1,234.
    std::string doubt{};
    std::uint64_t doubt_row = 0;
};

/// Goes with the text that stands for a sheet, in which line N is the sheet's row N.
struct SheetLayout {
    std::string name{};
    std::string cells{}; ///< Those that were read, such as "B2:F90".
    std::uint64_t rows_above = 0;
    std::vector<SheetColumn> columns{};
};

} // namespace texeldb::datasets
