#pragma once

#include "host/texels.hpp"
#include "plan/plan.hpp"

namespace texeldb::detail {

/// Finds and reads the records of a table that is not a grid, as its accessors do.
class HostRows {
public:
    using Places = HostTexels::Places;

    explicit HostRows(const HostTexels& texels)
        : texels_(texels), table_(texels.layout().data()), rows_(texels.layout().rows) {}

    /// Each gives a place for every query, and a null for those that have no row. `leans` are the
    /// values of `Match::lean`, or null.
    void find(const Match& match, Arguments arguments, const std::int8_t* leans,
              std::uint32_t* places, std::uint8_t* nulls) const;
    void find_by_number(const ColumnView& numbers, std::uint32_t* places,
                        std::uint8_t* nulls) const;

    [[nodiscard]] bool places_are_rows() const { return !rows_.row; }
    void read_row_numbers(Places places, void* out) const;
    void read(std::size_t column, Places places, Room room) const;

private:
    struct Queries;

    void take_sought(const ColumnView& values, Queries& queries) const;
    void take_addresses(Arguments halves, std::size_t first, Queries& queries) const;
    void find_cells(Queries& queries) const;
    template <class Search>
    void search(Queries& queries) const;
    void take_last_passed(Queries& queries, const std::int8_t* leans) const;
    [[nodiscard]] dialect::Series series() const;
    void seek(const Match& match, Queries& queries, const std::int8_t* leans) const;

    const HostTexels& texels_;
    const TableData& table_;
    const RowsLayout& rows_;
};

} // namespace texeldb::detail
