#include "queries/npy_rows.hpp"

#include "common/contents.hpp"
#include "common/names.hpp"

#include <cstring>

namespace texeldb::datasets {

NpyRows::NpyRows(Input& input, const ReadOptions& options, bool as_lists)
    : input_(input), read_([&input](char* out, std::size_t n) { return input.read(out, n); }),
      header_(read_npy_header(read_)), missing_(options.missing), encoding_(options.encoding) {
    lay_out_rows(as_lists);
    names_ = names_of(next(0));
    if (!options.names.empty() && options.names.size() != names_.size()) {
        fail(ErrorKind::data, "--names gives {} but the array has {}",
             counted(options.names.size(), "name"), counted(names_.size(), "column"));
    }
    names_ = options.names.empty() ? names_ : options.names;
}

std::vector<Column> NpyRows::next(std::size_t most) {
    const std::size_t fitting = std::max<std::size_t>(block_bytes / row_bytes_, 1);
    const std::size_t count = std::min({most, fitting, header_.shape[0] - done_});
    std::vector<Column> columns =
        fold_null_columns(decode_records(read_rows(count), row_bytes_, fields_, encoding_));
    for (const std::string& missing : missing_) {
        for (Column& column : columns) {
            column = without_missing(column, missing);
        }
    }
    done_ += count;
    return columns;
}

/// A row of a 2-D array is read as a record: of its values, or of one list.
void NpyRows::lay_out_rows(bool as_lists) {
    const Shape& shape = header_.shape;
    const std::size_t width = shape.size() == 2 ? shape[1] : 1;
    if (shape.empty() || shape.size() > (header_.has_fields ? 1 : 2) || width == 0 ||
        width > limits::columns) {
        fail(ErrorKind::data, "it is {}, but queries are a 1-D array, or 2-D with a row each",
             describe_shape(shape));
    }
    row_bytes_ = checked_count({width}, header_.item_bytes) * header_.item_bytes;
    by_column_ = header_.fortran_order && width > 1 && shape[0] > 1;
    if (by_column_ && !input_.is_plain_file()) {
        fail(ErrorKind::data, "it is in Fortran order, which cannot be streamed from a pipe or "
                              "gzip; save numpy.ascontiguousarray of it");
    }
    fields_ = header_.fields;
    if (as_lists && !header_.has_fields && is_number(fields_[0].type.element)) {
        fields_[0].type.length = static_cast<std::uint32_t>(width);
        fields_[0].bytes = row_bytes_;
        return;
    }
    for (std::size_t i = 1; i < width; ++i) {
        fields_.push_back(fields_[0]);
        fields_.back().offset = i * header_.item_bytes;
    }
}

std::vector<std::byte> NpyRows::read_rows(std::size_t count) {
    if (!by_column_) {
        return read_exactly(read_, count * row_bytes_);
    }
    const std::size_t item = header_.item_bytes;
    std::vector<std::byte> rows(count * row_bytes_);
    for (std::size_t column = 0; column < header_.shape[1]; ++column) {
        input_.seek(header_.data_offset + (column * header_.shape[0] + done_) * item);
        const std::vector<std::byte> items = read_exactly(read_, count * item);
        for (std::size_t row = 0; row < count; ++row) {
            std::memcpy(&rows[row * row_bytes_ + column * item], &items[row * item], item);
        }
    }
    return rows;
}

} // namespace texeldb::datasets
