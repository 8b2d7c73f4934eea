#pragma once

#include "base/lazy.hpp"
#include "table/coding.hpp"
#include "table/grid/lattice.hpp"
#include "table/index/address_line.hpp"
#include "table/index/key_index.hpp"
#include "table/index/segments.hpp"

#include <texeldb/table.hpp>

#include <map>

namespace texeldb::detail {

/// Says "row 10" or "line 12" in errors.
using RowNamer = std::function<std::string(std::size_t row)>;

struct TableData {
    // What a pack holds.
    std::string name{};
    TableDefinition definition{};
    std::vector<Column> columns{};
    /// For the columns of floats that are kept narrower, by name. They hold what the codes mean.
    std::map<std::string, Coding, std::less<>> codings{};

    std::vector<std::string> notes{};
    /// Whether its float32 channels stand for decimals, which were narrowed since they read back.
    bool holds_decimals = false;

    // What `index_table` works out from that.
    std::vector<Column> key_parts{}; ///< The key's columns; one of 128 bits as its two halves.
    std::optional<KeyIndex> keys{};
    std::optional<AddressLine> addresses{}; ///< Of a range table of them.
    Segments segments{};                    ///< Of a range or as-of table.
    Lazy<bool> lacks_least_bound{};
    Lattice lattice{}; ///< Of a grid.

    [[nodiscard]] TableKind kind() const;
    [[nodiscard]] std::size_t rows() const { return columns.empty() ? 0 : columns[0].size(); }
    [[nodiscard]] std::vector<std::string> column_names() const;
    [[nodiscard]] std::vector<std::string> axis_names() const;
    [[nodiscard]] std::size_t column_index(std::string_view column_name) const;
    [[nodiscard]] std::size_t axis_index(std::string_view axis_name) const;
    [[nodiscard]] const Column& column(std::string_view column_name) const {
        return columns[column_index(column_name)];
    }
    [[nodiscard]] bool is_key(std::size_t column_number) const;
    /// The columns that are not keys: a grid's channels.
    [[nodiscard]] std::vector<std::size_t> value_columns() const;
    [[nodiscard]] std::vector<ColumnView> key_views() const {
        return {key_parts.begin(), key_parts.end()};
    }
    /// Null unless the column has one.
    [[nodiscard]] const Coding* coding_of(std::size_t column_number) const;
    /// 0 without a key. Only while `KeyIndex::slot_of_row` is kept.
    [[nodiscard]] std::uint32_t slot_of(std::size_t row) const {
        return keys ? keys->slot_of_row[row] : 0;
    }
    /// The column that a range or as-of query is compared with.
    [[nodiscard]] const Column& searched_column() const;
    /// The same as it is indexed: addresses are their codes.
    [[nodiscard]] const Column& indexed_column() const {
        return addresses ? addresses->low : searched_column();
    }
    [[nodiscard]] std::vector<Parameter> parameters() const;
    [[nodiscard]] bool is_log_channel(std::size_t column_number) const;
    /// float32 or float64: what a grid stores and computes in.
    [[nodiscard]] Type real_type() const {
        return definition.precision == Precision::f64 ? Type::float64 : Type::float32;
    }
    /// Of a grid's axis.
    [[nodiscard]] Knots knots(std::size_t axis) const;
    /// The same as they were given: unrounded, and with no origin taken off.
    [[nodiscard]] Knots exact_knots(std::size_t axis) const;
    /// "iata =  'SFO'".
    [[nodiscard]] std::string describe_key(std::size_t row) const;
};

/// Calls `action` with a zero of the type that a grid is stored in.
template <class Action>
decltype(auto) visit_real(const TableData& table, const Action& action) {
    return table.definition.precision == Precision::f32 ? action(float{}) : action(double{});
}

std::string name_row_by_number(std::size_t row);

/// As `TableData::key_parts` and `TableData::keys`, for a table that is still being built.
std::vector<Column> split_keys(const TableData& table);
KeyIndex index_keys_of(const TableData& table);

/// Checks the names, the lengths and the keys. These hold before a grid's rows are arranged too.
void check_columns(const TableData& table, const RowNamer& name_row);

/// What a pack keeps only to save time. Each is used if it proves to fit its table.
struct StoredIndexes {
    std::optional<PerfectHash> hash{};
    PlaceRows order{0}; ///< See `Segments::order`.
};

/// Checks everything that the rest of the engine relies on, and builds the indexes. Every table
/// passes through here, whether it was just built or read from a pack.
void index_table(TableData& table, const RowNamer& name_row, StoredIndexes stored = {});
/// The same, and then the table can no longer change.
Table finish_table(TableData table, const RowNamer& name_row = name_row_by_number,
                   StoredIndexes stored = {});

/// Adds a table's strings to `dictionary`, key columns first so that their codes are dense,
/// and gives its string columns those codes.
void recode_strings(TableData& table, const std::shared_ptr<Dictionary>& dictionary);

} // namespace texeldb::detail
