#pragma once

#include "accessors/source.hpp"
#include "layout/quantities.hpp"

namespace texeldb::detail {

/// Gives an expression for any of a table's quantities: a literal or, in a portable layout, a part
/// of a texel of the row's head. Each block of code fetches such a texel once, just before the next
/// line that is written.
class QuantityReader {
public:
    QuantityReader(SourceWriter& out, const TableLayout& layout)
        : out_(out), layout_(layout), quantities_(layout) {}

    std::string operator()(const std::string& name) const;
    /// For one that each axis has.
    std::string operator()(std::string_view name, std::size_t axis) const {
        return (*this)(fmt::format("{}{}", name, axis));
    }

private:
    SourceWriter& out_;
    const TableLayout& layout_;
    Quantities quantities_;
};

} // namespace texeldb::detail
