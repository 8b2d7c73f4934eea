#pragma once

#include "sql/query.hpp"

namespace texeldb::detail::sql {

/// Puts the rows in that order. Those that it does not tell apart keep theirs.
std::vector<Column> ordered_rows(std::span<const Column> columns, std::span<const Ordering> order,
                                 std::size_t limit);

/// A result's rows, until they can be arranged. It lets go of those that repeat or lie past the
/// limit as it goes, so it holds a few times as many as the result will have.
class HeldRows {
public:
    HeldRows(const Arrangement& arrangement, std::uint64_t limit)
        : arrangement_(arrangement), limit_(limit) {}

    void add(std::vector<Column> columns);
    /// Whether later rows can make no difference.
    [[nodiscard]] bool is_complete() const {
        return arrangement_.order.empty() && settled_rows_ == limit_;
    }
    /// It has no columns if none were added.
    std::vector<Column> arranged() &&;

private:
    void settle();

    const Arrangement& arrangement_;
    std::uint64_t limit_;
    std::vector<std::vector<Column>> pieces_; ///< Of each column.
    std::size_t rows_ = 0;
    std::size_t settled_rows_ = 0; ///< The first rows, which are arranged among themselves.
};

} // namespace texeldb::detail::sql
