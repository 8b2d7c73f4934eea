#include "accessors/grid_writer.hpp"
#include "accessors/record_reader.hpp"
#include "base/text.hpp"

namespace texeldb::detail {

std::string position_type(const TableData& table) {
    return fmt::format("texeldb_position_{}_{}", real_name(table.real_type()),
                       table.definition.axes.size());
}

std::vector<std::string> coordinate_parameters(const TableData& table) {
    const std::vector<std::string> all = grid_parameters(table);
    return {all.begin() + std::ssize(table.definition.key), all.end()};
}

std::string GridWriter::identity() const {
    return layout_.is_portable() ? head_("axes") : u64_literal(axes_identity(table_));
}

/// A curve's hint is what its family keeps for the bin.
std::string GridWriter::hint_for(std::size_t axis) const {
    std::string given = fmt::format("hint.spans[{}].low", axis);
    if (!nodes_.bins) {
        return given;
    }
    return fmt::format("texeldb_word(db, {} + min({}, {} - 1) * {} + slot)", head_("hints"), given,
                       head_("bins.count"), head_("slot_count"));
}

void GridWriter::write_position(bool hinted) {
    const std::string type = position_type(table_);
    const std::vector<std::string> parameters = coordinate_parameters(table_);
    const std::string suffix = hinted ? "_near" : "";
    std::vector<std::string> parts;
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        parts.push_back(fmt::format("{0} high{1}, {0} low{1}", real_, axis));
    }
    out_.open("INLINE {} {}_position{}(TEXELDB db, {}, {}{})", type, prefix_, suffix,
              join(parameters), join(parts), hinted ? ", " + type + " hint" : "");
    out_.line("{} place;", type);
    if (nodes_.bins) {
        const std::string bins = prefix_ + "_bins(db)";
        out_.line("const u32 bin = texeldb_find_cell_{}(db, {}, x0).low;", real_,
                  hinted ? fmt::format("texeldb_hinted_{}({}, hint.spans[0].low)", real_, bins)
                         : bins);
        out_.line("const texeldb_span_{} span = {{false, false, bin, bin, 0, 0, 0, 0}};", real_);
        out_.line("place.axes = u64(0);");
    } else {
        out_.line("const {0}_cell cell = {0}_locate{1}(db, {2}{3});", prefix_, suffix,
                  names_of(parameters), hinted ? ", hint" : "");
        out_.line("place.axes = {};", identity());
    }
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        out_.line("place.coordinate[{0}] = x{0};", axis);
        out_.line("place.origin[{}] = {};", axis, head_("origin", axis));
        out_.line("place.high[{0}] = high{0};", axis);
        out_.line("place.low[{0}] = low{0};", axis);
        out_.line("place.spans[{}] = {};", axis,
                  nodes_.bins ? "span" : fmt::format("cell.spans[{}]", axis));
    }
    out_.line("return place;");
    out_.close();
}

void GridWriter::write_cell_at_position() {
    std::vector<std::string> parameters = key_parameters(table_);
    std::vector<std::string> arguments{"db"};
    if (!parameters.empty()) {
        arguments.push_back(names_of(parameters));
    }
    parameters.push_back(position_type(table_) + " place");
    out_.open("INLINE {0}_cell {0}_cell_at(TEXELDB db, {1})", prefix_, join(parameters));
    if (!nodes_.bins) {
        out_.open("if (place.axes == {})", identity());
        declare_cell();
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            out_.line("cell.spans[{0}] = place.spans[{0}];", axis);
        }
        out_.line("return cell;");
        out_.close();
    }
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        arguments.push_back(fmt::format("texeldb_coordinate_{}_{}(place, {}u, {})", real_, axes_,
                                        axis, head_("origin", axis)));
    }
    out_.line("return {}_locate_near({}, place);", prefix_, join(arguments));
    out_.close();
}

void GridWriter::write_positions() {
    include_for_grid("accessors/position.cl");
    if (nodes_.bins) {
        open_line("bins", nodes_.bins->line, Edge::clamp);
        close_line();
    }
    write_locate(true);
    write_position(false);
    write_position(true);
    write_cell_at_position();
}

} // namespace texeldb::detail
