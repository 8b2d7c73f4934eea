#pragma once

#include "common/input.hpp"

namespace texeldb::datasets {

/// Positions among a file's columns.
using Positions = std::vector<std::size_t>;

/// Consecutive rows of some of a file's columns.
struct ColumnBatch {
    std::size_t rows = 0;
    std::vector<Column> columns{};
    Notes notes{};
};

/// A file in one format, as batches whose types never change.
class BatchSource {
public:
    BatchSource() = default;
    virtual ~BatchSource() = default;
    BatchSource(const BatchSource&) = delete;
    BatchSource& operator=(const BatchSource&) = delete;

    /// By the rows seen so far.
    [[nodiscard]] virtual Schema schema() const = 0;
    /// Reads as far ahead as it takes to make the types of these columns final.
    virtual void survey(const Positions& /*columns*/) {}
    /// For a column whose type was a guess.
    virtual void retype(std::size_t /*column*/, ColumnType /*type*/) {}
    /// For a column that meets integer keys: throws if a value read so far may have lost digits.
    virtual void require_exact(std::size_t /*column*/) const {}
    /// After the last batch of rows that are counted: throws if the last of them may be no rows.
    virtual void require_no_padding() const {}
    /// What the user should know about how these columns are read.
    [[nodiscard]] virtual Notes notes_on(const Positions& /*columns*/) const { return {}; }
    /// Of surveyed columns. No rows at the end.
    virtual ColumnBatch next(const Positions& columns) = 0;
};

/// For each of `names`, what `--type` says of it; empty for nothing.
Names types_given(const Names& names, const ReadOptions& options);

std::unique_ptr<BatchSource> text_batches(Input& input, const BatchOptions& options);
std::unique_ptr<BatchSource> npy_batches(Input& input, const BatchOptions& options);

} // namespace texeldb::datasets
