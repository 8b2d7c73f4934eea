#pragma once

#include "accessors/quantity_reader.hpp"

namespace texeldb::detail {

/// Writes the fetches for the records at one place, each texel once and only if a field needs it,
/// and gives expressions for the fields. It serves one block of generated code.
class RecordReader {
public:
    /// `place` names a u32 variable.
    RecordReader(SourceWriter& out, const QuantityReader& head, std::string place)
        : out_(out), head_(head), place_(std::move(place)) {}

    /// A u32 or u64: an integer, extended to 64 bits by its base, or a float's bits.
    std::string number(const BitField& field);
    /// A u32x4 with a field of up to 128 bits at its start.
    std::string bits(const BitField& field);
    /// Where in the row a field starts, counted in units of that many bits: words or texels.
    [[nodiscard]] std::string start(const BitField& field, std::uint32_t unit_bits) const;

private:
    std::string texel(const Records& records, std::size_t number);
    std::string word(const BitField& field, std::size_t after = 0);

    SourceWriter& out_;
    const QuantityReader& head_;
    std::string place_;
    std::set<std::string> fetched_;
};

/// Writes `u32 PREFIX_row_count(db)`.
void write_row_count(SourceWriter& out, const QuantityReader& head, const std::string& prefix);

/// "i64 key0", "u32 key1": the parameters for a table's key.
std::vector<std::string> key_parameters(const TableData& table);

/// Declares the u64 `hash` from those parameters.
void write_hash(SourceWriter& out, const QuantityReader& head, const TableData& table);

/// Declares the u32 `slot` from those parameters, and clears the bool `found` if the key is
/// absent. `reader` must read at that slot.
void write_slot_search(SourceWriter& out, const QuantityReader& head, const TableLayout& layout,
                       const std::string& slot, RecordReader& reader);

/// Fills in a `texeldb_search_KEY` variable for all the keys, from the quantities of that name.
void write_search_fields(SourceWriter& out, const QuantityReader& head, const std::string& variable,
                         const std::string& name, const KeyArray& keys);

/// An argument list: "db, a, b". Parameter declarations give their names.
std::string names_of(const std::vector<std::string>& parameters);

} // namespace texeldb::detail
