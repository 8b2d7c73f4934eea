#include "layout/layout.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace texeldb {
namespace {

constexpr detail::EnumWords<GridLayout, 4> layout_words{"grid layout",
                                                        {"auto", "row-major", "bricks", "corners"}};

} // namespace

std::string to_string(GridLayout layout) { return layout_words.word(layout); }
GridLayout parse_grid_layout(std::string_view text) { return layout_words.parse(text); }

namespace detail {

std::string TableLayout::describe() const {
    std::vector<std::string> parts;
    if (data().keys) {
        parts.emplace_back(data().keys->hash ? "perfect hash" : "dense keys");
    }
    if (table.kind() == TableKind::grid) {
        parts.push_back(
            (nodes.kind == GridLayout::bricks && nodes.axes.back().overlaps ? "overlapping " : "") +
            to_string(nodes.kind));
    } else {
        if (rows.cell_step != 0) {
            parts.emplace_back("even cells");
        } else if (!data().segments.begins.empty()) {
            parts.push_back(
                fmt::format("guided search of {}-bit bounds", rows.firsts.wide ? 64 : 32));
        }
        parts.push_back(fmt::format("{}-bit records", rows.hot.stride_bits));
    }
    return join(parts);
}

std::size_t plain_bytes(const std::vector<Table>& tables) {
    std::size_t bytes = 0;
    for (const Table& table : tables) {
        for (const Column& column : table.columns()) {
            bytes += column.bytes().size();
        }
        for (const AxisKnots& axis : table.data()->lattice.axes) {
            bytes += axis.count * size_of(table.data()->real_type());
        }
    }
    return bytes;
}

} // namespace detail
} // namespace texeldb
