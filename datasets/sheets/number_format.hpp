#pragma once

#include "common/base.hpp"

namespace texeldb::datasets::xlsx {

/// The day from which a workbook counts its dates.
enum class DateSystem : std::uint8_t {
    from_1900, ///< Excel's: 1 is 1 January 1900, and 60 is a 29 February that never was.
    from_1899, ///< LibreOffice's, which is the same from 1 March 1900 on.
    from_1904,
};

/// What a cell's format says that its number means. How it rounds the number does not count.
struct NumberFormat {
    enum class Kind : std::uint8_t { plain, padded, percent, date, timestamp, time, duration };

    Kind kind = Kind::plain;
    std::size_t digits = 0; ///< Of a padded integer, such as a postal code.

    static NumberFormat built_in(std::size_t id);
    /// From a code such as "d-mmm-yy" or "0.0%".
    static NumberFormat parse(std::string_view code);

    [[nodiscard]] bool is_time() const { return kind >= Kind::date; }
    /// A stored number as text that reads back exactly, with a decimal point. Dates are ISO's.
    [[nodiscard]] std::string text(std::string_view stored, DateSystem dates) const;
};

} // namespace texeldb::datasets::xlsx
