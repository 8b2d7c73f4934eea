#pragma once

#include "base/memory.hpp"
#include "table/values.hpp"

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
    static PlaceRows owning(std::vector<std::uint32_t> rows) {
        const auto owner = std::make_shared<const std::vector<std::uint32_t>>(std::move(rows));
        PlaceRows places(*owner);
        places.owner_ = owner;
        return places;
    }

    [[nodiscard]] std::size_t size() const { return places_; }
    /// Empty where each place shows its own.
    [[nodiscard]] std::span<const std::uint32_t> list() const { return rows_; }
    std::size_t operator()(std::size_t place) const {
        if (rows_.empty()) {
            return place;
        }
        return rows_[place] == no_row ? 0 : rows_[place];
    }

    /// For a walk along the places: starts to read the value, `bytes` wide, of a later one.
    void fetch_ahead(const void* values, std::size_t bytes, std::size_t place) const {
        constexpr std::size_t places_ahead = 24;
        if (place + places_ahead < rows_.size()) {
            fetch_soon(static_cast<const std::byte*>(values) +
                       (*this)(place + places_ahead) * bytes);
        }
    }

private:
    std::size_t places_;
    std::span<const std::uint32_t> rows_;
    std::shared_ptr<const void> owner_;
};

} // namespace texeldb::detail
