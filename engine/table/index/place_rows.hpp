#pragma once

#include "column/values.hpp"

#include <memory>
#include <span>
#include <vector>

namespace texeldb::detail {

/// The row that each of a run of places (records, slots or segments) shows. Copies share the list.
class PlaceRows {
public:
    /// Each place shows its own row.
    explicit PlaceRows(std::size_t places) : places_(places) {}
    /// Borrows a table's list. A place with `no_row` repeats row 0.
    explicit PlaceRows(std::span<const std::uint32_t> rows) : places_(rows.size()), rows_(rows) {}
    /// Shares a list of `std::uint32_t`.
    explicit PlaceRows(const SharedBytes& rows)
        : places_(rows.size / sizeof(std::uint32_t)),
          rows_(static_cast<const std::uint32_t*>(rows.data.get()), places_), owner_(rows.data) {}
    static PlaceRows owning(std::vector<std::uint32_t> rows) {
        return PlaceRows(SharedBytes::of(std::move(rows)));
    }

    [[nodiscard]] std::size_t size() const { return places_; }
    /// Empty where each place shows its own.
    [[nodiscard]] std::span<const std::uint32_t> list() const { return rows_; }
    std::size_t operator()(std::size_t place) const { return row_at(rows_, place); }

    /// Calls `action(i, row)` for `count` places, where place `first + i` shows that row.
    template <class Action>
    void for_each(std::size_t first, std::size_t count, const Action& action) const {
        const std::span rows = rows_; // A copy, which `action` cannot change.
        for (std::size_t i = 0; i < count; ++i) {
            action(i, row_at(rows, first + i));
        }
    }

    /// The `ordered` values that the places from `first` on show.
    void read_ordered(const ColumnView& column, std::size_t first,
                      std::span<std::uint64_t> values) const {
        visit_storage(column.type().element, [&]<class T>(T) {
            for_each(first, values.size(),
                     [values, data = column.data()](std::size_t i, std::size_t row) {
                         values[i] = ordered(load<T>(data, row));
                     });
        });
    }

private:
    static std::size_t row_at(std::span<const std::uint32_t> rows, std::size_t place) {
        if (rows.empty()) {
            return place;
        }
        return rows[place] == no_row ? 0 : rows[place];
    }

    std::size_t places_;
    std::span<const std::uint32_t> rows_;
    std::shared_ptr<const void> owner_;
};

} // namespace texeldb::detail
