#include "sheets/sheet.hpp"

#include "common/names.hpp"
#include "sheets/sheet_text.hpp"
#include "sheets/workbook.hpp"

#include <utility>

namespace texeldb::datasets {
namespace xlsx {
namespace {

/// Turns the XML of a worksheet into cells.
class CellReader {
public:
    CellReader(const Workbook& book, SheetText& text) : book_(book), text_(text) {}

    void open(const Tag& tag) {
        if (tag.name == "row" && tag.parent == "sheetData") {
            const CellPlace row = place_of(tag, {place_.row + 1, 0});
            move_to({row.row, 0});
        } else if (tag.name == "c" && tag.parent == "row") {
            move_to(place_of(tag, {place_.row, place_.column + 1}));
            cell_ = {.type = std::string(tag["t"]), .style = std::string(tag["s"])};
        }
    }

    void close(std::string_view name, std::string_view parent, std::string_view text) {
        if (is_string_part(name, parent) || (name == "v" && parent == "c")) {
            // Beside an inline string, a value is a copy of it.
            if (name == "t" && !std::exchange(cell_.is_inline, true)) {
                cell_.stored.clear();
            }
            cell_.stored += unescaped(text);
            cell_.has_stored = true;
        } else if (name == "f" && parent == "c") {
            cell_.has_formula = true;
        } else if (name == "c" && parent == "row" && text_.wants(place_)) {
            try {
                add_cell();
            } catch (const Error& error) { // Naming every cell for `at_place` would be slow.
                fail(error.kind(), "cell {}: {}", place_.name(), error.what());
            }
        }
    }

private:
    using Content = SheetText::Content;

    struct Cell {
        std::string type{};
        std::string style{};
        std::string stored{};
        bool has_stored = false;
        bool has_formula = false;
        bool is_inline = false;
    };

    /// Rows and cells need not say where they are.
    static CellPlace place_of(const Tag& tag, CellPlace next) {
        const std::string_view written = tag["r"];
        const auto place = written.empty() ? next : CellPlace::parse(written);
        if (!place || place->row > CellPlace::most_rows ||
            place->column > CellPlace::most_columns || (tag.name == "c" && place->column == 0)) {
            fail(ErrorKind::data, "it is damaged: a sheet has no place {}",
                 excerpt(written.empty() ? next.name() : written));
        }
        return *place;
    }

    void move_to(CellPlace place) {
        if (place <= place_) {
            fail(ErrorKind::data, "it is damaged: {} {} comes after {}",
                 place.column == 0 ? "row" : "cell", place.name(), place_.name());
        }
        place_ = place;
    }

    void require_result(bool is_text) const {
        // Libraries that write formulas store no result, or else a 0 for the time being.
        const bool is_missing = !cell_.has_stored || (cell_.stored.empty() && !is_text);
        if (is_missing || (book_.awaits_calculation() && cell_.stored == "0")) {
            fail(ErrorKind::data,
                 "its formula has {}; open the workbook in a spreadsheet, recalculate and save it",
                 is_missing ? "no stored result" : "not been calculated, and holds a 0 for now");
        }
    }

    void add_cell() {
        const bool is_text = is_one_of(cell_.type, {"str", "inlineStr"});
        if (cell_.has_formula) {
            require_result(is_text);
        }
        if (is_text || cell_.stored.empty()) {
            text_.add(place_, Content::text, std::move(cell_.stored));
        } else if (cell_.type == "s") {
            text_.add(place_, Content::text,
                      std::string(book_.shared_string(trimmed(cell_.stored))));
        } else if (cell_.type == "e") {
            text_.add(place_, Content::error, std::move(cell_.stored));
        } else {
            text_.add(place_, Content::value, value_text(trimmed(cell_.stored)));
        }
    }

    [[nodiscard]] std::string value_text(std::string_view stored) const {
        if (cell_.type.empty() || cell_.type == "n") {
            return book_.format(cell_.style).text(stored, book_.dates());
        }
        if (cell_.type == "b" && is_one_of(stored, {"0", "1", "false", "true"})) {
            return is_one_of(stored, {"1", "true"}) ? "TRUE" : "FALSE";
        }
        if (cell_.type != "d") {
            fail(ErrorKind::data, "it is damaged: {} is stored with the type {}", excerpt(stored),
                 excerpt(cell_.type));
        }
        const bool is_day = book_.format(cell_.style).kind == NumberFormat::Kind::date &&
                            stored.ends_with("T00:00:00");
        return std::string(is_day ? stored.substr(0, stored.find('T')) : stored);
    }

    const Workbook& book_;
    SheetText& text_;
    CellPlace place_;
    Cell cell_;
};

} // namespace
} // namespace xlsx

ReadOptions open_sheet(Input& input, ReadOptions options) {
    xlsx::Workbook book(input.path());
    xlsx::SheetText cells(options, book.most_bytes());
    const xlsx::Sheet& sheet = book.choose(options.sheet);
    auto [text, layout] = at_place("sheet " + excerpt(sheet.name), [&] {
        xlsx::CellReader reader(book, cells);
        book.read(sheet.part, {.open = std::bind_front(&xlsx::CellReader::open, &reader),
                               .close = std::bind_front(&xlsx::CellReader::close, &reader)});
        return cells.finish();
    });
    layout.name = sheet.name;
    input.show_sheet(std::move(text), std::move(layout));

    // Nothing about how this text is written is left to guess.
    options.separator = "comma";
    options.quotes = "csv";
    options.encoding = "utf-8";
    options.decimal = options.decimal.empty() ? "point" : options.decimal;
    return options;
}

} // namespace texeldb::datasets
