#include "queries/text_rows.hpp"

namespace texeldb::datasets {

bool TextRows::hold() {
    while (held_ == nullptr) {
        const TextRecord* record = file_.next();
        if (record == nullptr) {
            return false;
        }
        if (record->is_empty() && file_.choices().drops(RowKind::empty)) {
            continue;
        }
        if (record->cells.size() == 1 && record->is_empty()) {
            blank_lines_ += empty_row_.size() == 1 ? 1 : 0;
        } else {
            held_ = record;
        }
    }
    return true;
}

void TextRows::rewind() {
    file_.rewind();
    held_ = nullptr;
    blank_lines_ = 0;
    empty_rows_ = 0;
    padding_line_ = 0;
}

} // namespace texeldb::datasets
