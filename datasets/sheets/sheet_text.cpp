#include "sheets/sheet_text.hpp"

#include "text/cells.hpp"

namespace texeldb::datasets::xlsx {
namespace {

void append_quoted(std::string& out, std::string_view text) {
    out += '"';
    while (!text.empty()) {
        if (take(text, "\r\n") || take(text, "\n")) {
            out += "\\n";
        } else if (take(text, "\r")) {
            out += "\\r";
        } else {
            out.append(text[0] == '"' || text[0] == '\\' ? 2 : 1, text[0]);
            text.remove_prefix(1);
        }
    }
    out += '"';
}

CellPlace corner_of(std::string_view cells) {
    return CellPlace::parse(cells.substr(0, cells.find(':'))).value_or(CellPlace{});
}

} // namespace

SheetText::SheetText(const ReadOptions& options, std::uint64_t most_bytes)
    : range_(CellRange::parse(options.cells)), corner_(corner_of(options.cells)),
      has_mark_(!options.decimal.empty()), most_bytes_(most_bytes),
      writes_commas_(Conventions::from(options).decimal == DecimalMark::comma) {}

/// One long string in every cell, or one cell far from the rest, takes next to no room in a file.
void SheetText::require_room(std::uint64_t bytes) const {
    if (bytes > most_bytes_) {
        fail(ErrorKind::data,
             "the cells up to {} come to more than {}, the limit for a workbook of this size; "
             "pick fewer with --cells",
             CellPlace{rows_.back().first.row, columns_.size()}.name(),
             detail::format_bytes(static_cast<double>(most_bytes_)));
    }
}

void SheetText::note_text(CellPlace place, const std::string& text) {
    columns_[place.column - 1].last_text_row = place.row;
    if (has_mark_ || text.find_first_of(".,") == std::string::npos) {
        return;
    }
    Witness witness;
    witness.see_number(text, place.row);
    if (!witness.decimal.doubt.empty()) {
        columns_[place.column - 1].doubt = text;
        columns_[place.column - 1].doubt_row = place.row;
    }
}

void SheetText::add(CellPlace place, Content content, std::string text) {
    if (text.empty()) {
        return;
    }
    if (rows_.empty() || rows_.back().first.row != place.row) {
        rows_.push_back({place, place.column, 0});
    }
    columns_.resize(std::max(columns_.size(), place.column));
    if (content == Content::text) {
        note_text(place, text);
    } else if (content == Content::value) {
        columns_[place.column - 1].last_value_row = place.row;
        if (writes_commas_ && !contains(text, ':')) {
            std::ranges::replace(text, '.', ',');
        }
    }
    Row& row = rows_.back();
    cells_.append(place.column - row.last_column, ',');
    if (content == Content::value && text.find_first_of(",\"\r\n") == std::string::npos) {
        cells_ += text;
    } else {
        append_quoted(cells_, text);
    }
    row.last_column = place.column;
    row.end = cells_.size();
    require_room(cells_.size());
}

std::pair<std::string, SheetLayout> SheetText::finish() {
    if (rows_.empty()) {
        fail(ErrorKind::data, "{}",
             corner_ == CellPlace{} ? "it is empty" : "the cells that --cells picks are empty");
    }
    const auto column_of = [](const Row& row) { return row.first.column; };
    const CellPlace first{corner_.row != 0 ? corner_.row : rows_[0].first.row,
                          corner_.column != 0 ? corner_.column
                                              : column_of(std::ranges::min(rows_, {}, column_of))};
    const CellPlace last{rows_.back().first.row, columns_.size()};
    const std::size_t commas = last.column - first.column;
    require_room(cells_.size() + (last.row - first.row + 1) * (commas + 1));
    if (commas >= limits::columns) {
        fail(ErrorKind::data,
             "the cells {}:{} span more than the limit of {} columns; pick fewer with --cells",
             first.name(), last.name(), limits::columns);
    }

    std::string text(first.row - 1, '\n');
    std::size_t line = first.row;
    std::size_t start = 0;
    for (const Row& row : rows_) {
        for (; line < row.first.row; ++line) {
            text.append(commas, ',') += '\n';
        }
        text.append(row.first.column - first.column, ',').append(cells_, start, row.end - start);
        text.append(last.column - row.last_column, ',') += '\n';
        start = row.end;
        ++line;
    }
    return {std::move(text), SheetLayout{.cells = first.name() + ":" + last.name(),
                                         .rows_above = first.row - 1,
                                         .columns = {columns_.end() - 1 - commas, columns_.end()}}};
}

} // namespace texeldb::datasets::xlsx
