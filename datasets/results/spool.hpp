#pragma once

#include "results/sink.hpp"

#include <set>

namespace texeldb::datasets {

/// A column of a binary result file.
struct Stored {
    std::string name{};
    ColumnType type = Type::float64;
    std::size_t longest_bytes = 0; ///< Of its strings.
    std::size_t longest_characters = 0;
};

/// Keeps results in a temporary file until all are known, since binary formats need the row count,
/// the types and the longest string first.
class Spool {
public:
    Spool(const fs::path& target, const Names& names);

    void add(std::span<const ColumnView> columns);

    [[nodiscard]] std::size_t rows() const { return rows_; }
    /// The columns, each followed by NAME_null if it holds nulls. One that came in several
    /// types gets one that rounds nothing.
    [[nodiscard]] std::vector<Stored> layout();
    /// Gives the blocks again as `layout` has them, and returns what the user should know.
    /// Null floats are NaN, null timestamps are NumPy's NaT, and other nulls are 0 or empty.
    Notes replay(const std::function<void(const std::vector<Column>&)>& take);

private:
    struct Seen {
        Stored stored;
        bool has_nulls = false;
        std::set<Type> types{};

        [[nodiscard]] bool became_text() const {
            return types.size() > 1 && stored.type == Type::string;
        }
    };

    void put(const void* bytes, std::size_t size);
    template <class T>
    std::vector<T> get(std::size_t count);
    void put_column(const ColumnView& column, Seen& seen);
    Column get_column(const std::string& name, std::size_t rows);
    void each_block(const std::function<void(const std::vector<Column>&)>& take);
    void unify_types(std::size_t index);
    void require_good() const;

    fs::path target_;
    detail::os::Replacement scratch_; ///< Never committed, so it is removed.
    std::fstream file_;
    std::vector<Seen> seen_;
    std::size_t rows_ = 0;
    std::size_t blocks_ = 0;
};

} // namespace texeldb::datasets
