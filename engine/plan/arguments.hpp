#pragma once

#include "plan/plan.hpp"

/// A caller's arrays as the arguments of a lookup. They may have any type that compares with the
/// table's: nodes convert them exactly, wherever the plan runs.
namespace texeldb::detail {

/// A key, a coordinate, or a place among a table's bounds.
struct Sought {
    std::vector<NodeId> values{}; ///< One, or the halves of 128 bits.
    std::optional<NodeId> lean{}; ///< As `Match::lean`.

    friend bool operator==(const Sought&, const Sought&) = default;
};

/// Declares the plan's next input, of which only the type and the mask matter here. The check that
/// refuses a float too large for a key has the number of that input.
Sought add_argument(Plan& plan, const TableData& table, const Parameter& parameter,
                    const ColumnView& given, Direction direction = Direction::backward);
/// The same for numbers that are to be rounded to `real`.
NodeId add_numbers(Plan& plan, std::string_view what, Type real, const ColumnView& given);

/// Whether a query below every value of the bounds' type may be asked as the least of them:
/// it may, unless some bound is that very value.
bool least_is_no_bound(const TableData& table);

} // namespace texeldb::detail
