#pragma once

#include "layout/layout.hpp"

#include <map>

namespace texeldb::detail {

/// A number that accessors need, and that the table's schema does not settle.
struct Quantity {
    Type type = Type::uint32; ///< Or uint64, float32 or float64.
    std::uint64_t bits = 0;
    std::uint32_t word = 0; ///< Where a portable row keeps it, from the start of the table's head.

    friend bool operator==(const Quantity&, const Quantity&) = default;
};

/// All of a table's quantities, by name. A specialised header has them as literals, and a portable
/// one fetches them. Those that one step of a lookup needs share as few texels as they can.
class Quantities {
public:
    explicit Quantities(const TableLayout& layout);

    /// The room that they get in the head of a portable row.
    static std::size_t most_words(const TableData& table);

    [[nodiscard]] const Quantity& operator[](const std::string& name) const {
        return by_name_.at(name);
    }
    [[nodiscard]] std::uint64_t hash(std::uint64_t seed) const;
    void write(std::span<std::uint32_t> head) const;

    friend bool operator==(const Quantities&, const Quantities&) = default;

private:
    void add(const std::string& name, std::uint64_t bits, Type type = Type::uint32);
    void add_real(const std::string& name, double value, Type type);
    void start_texel();

    void add_keys(const TableLayout& layout);
    void add_search(const std::string& name, const KeyArray& keys, const Guide& guide,
                    std::size_t count);
    void add_rows(const TableLayout& layout);
    void add_line(const std::string& name, const LineLayout& line, Type real);
    void add_even_lines(const TableLayout& layout);
    void add_axis(const TableLayout& layout, std::size_t axis);
    void add_grid(const TableLayout& layout);

    std::map<std::string, Quantity> by_name_;
    std::uint32_t words_ = 0;
};

/// Equal for two grids on whose axes every point has the same position. Never 0.
std::uint64_t axes_identity(const TableData& table);

} // namespace texeldb::detail
