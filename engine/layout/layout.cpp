#include "layout/layout.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "table/grid/methods.hpp"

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
            to_string(nodes.kind) +
            (nodes.stored.is_coded() ? " of " + to_string(data().codings.begin()->second.width)
                                     : ""));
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

bool can_lie_as_codes(const TableData& grid) {
    return !grid.codings.empty() && blending_of(grid.definition) != Blending::hermite;
}

std::size_t plain_bytes(const std::vector<Table>& tables) {
    std::size_t bytes = 0;
    for (const Table& table : tables) {
        for (std::size_t number = 0; number < table.columns().size(); ++number) {
            const Coding* const coding = table.data()->coding_of(number);
            const bool is_coded = coding != nullptr && (table.kind() != TableKind::grid ||
                                                        can_lie_as_codes(*table.data()));
            bytes += (is_coded ? coding->codes : table.columns()[number]).bytes().size();
        }
        for (const AxisKnots& axis : table.data()->lattice.axes) {
            bytes += axis.count * size_of(table.data()->real_type());
        }
    }
    return bytes;
}

} // namespace detail
} // namespace texeldb
