#pragma once

#include "arrays/npy.hpp"
#include "queries/source.hpp"

namespace texeldb::datasets {

/// The rows of a 1-D or 2-D .npy array, a block at a time.
class NpyRows {
public:
    /// `as_lists` makes one column of vectors of a plain array.
    NpyRows(Input& input, const ReadOptions& options, bool as_lists);

    /// Empty where the array names none.
    [[nodiscard]] const Names& names() const { return names_; }
    /// A column for each name, of up to `most` rows; of none at the end.
    std::vector<Column> next(std::size_t most);

private:
    void lay_out_rows(bool as_lists);
    std::vector<std::byte> read_rows(std::size_t count);

    Input& input_;
    ReadBytes read_;
    NpyHeader header_;
    Names missing_;
    std::string encoding_;
    Names names_;
    std::vector<RecordField> fields_;
    std::size_t row_bytes_ = 0;
    bool by_column_ = false;
    std::size_t done_ = 0;
};

/// Runs `action` on a block that starts at `first_row`, and says so in errors that count its rows.
template <class Action>
auto counting_from(std::size_t first_row, const Action& action) {
    return first_row == 0 ? action()
                          : at_place(fmt::format("counting anew from row {}", first_row), action);
}

} // namespace texeldb::datasets
