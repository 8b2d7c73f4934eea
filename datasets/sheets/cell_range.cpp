#include "sheets/cell_range.hpp"

#include "common/names.hpp"
#include "sheets/xml.hpp"

namespace texeldb::datasets::xlsx {

std::optional<CellPlace> CellPlace::parse(std::string_view text) {
    CellPlace place;
    take(text, "$");
    for (; !text.empty() && is_letter(text[0]) && place.column <= most_columns;
         text.remove_prefix(1)) {
        place.column = place.column * 26 + ((text[0] | ' ') - 'a' + 1);
    }
    take(text, "$");
    place.row = number_in<std::size_t>(text).value_or(0);
    const bool is_whole = text.empty() ? place.column != 0 : place.row != 0;
    return is_whole && place.row <= most_rows && place.column <= most_columns ? std::optional(place)
                                                                              : std::nullopt;
}

std::string CellPlace::name() const {
    std::string letters;
    for (std::size_t rest = column; rest > 0; rest = (rest - 1) / 26) {
        letters += static_cast<char>('A' + (rest - 1) % 26);
    }
    std::ranges::reverse(letters);
    return letters + std::to_string(row);
}

CellRange CellRange::parse(std::string_view option) {
    CellRange range;
    if (option.empty()) {
        return range;
    }
    const std::size_t colon = option.find(':');
    const auto first = CellPlace::parse(option.substr(0, colon));
    const auto last = CellPlace::parse(option.substr(colon + 1));
    const auto narrow = [](CellPlace& corner, CellPlace given) {
        corner = {given.row != 0 ? given.row : corner.row,
                  given.column != 0 ? given.column : corner.column};
    };
    narrow(range.first, first.value_or(CellPlace{}));
    narrow(range.last, last.value_or(CellPlace{}));
    if (colon == std::string_view::npos || !first || !last || !range.holds(range.first)) {
        fail(ErrorKind::usage,
             "--cells needs the top left and the bottom right, as in B2:F90, B2:F or B:F, not {}",
             excerpt(option));
    }
    return range;
}

} // namespace texeldb::datasets::xlsx
