#include "arrays/spiner.hpp"

#include <cmath>
#include <numeric>
#include <set>

namespace texeldb::datasets::spiner {
namespace {

constexpr double interpolated = 0; ///< Among `index_types`.

std::vector<double> numbers_of(const Column& column) {
    std::vector<double> numbers(column.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        numbers[i] = column.number(i);
    }
    return numbers;
}

std::vector<double> list_in(const Attributes& attributes, std::string_view name) {
    const auto found = attributes.numbers.find(name);
    return found == attributes.numbers.end() ? std::vector<double>{} : numbers_of(found->second);
}

/// A grid of several patches stores the node where two meet once for each.
struct Grid {
    std::vector<double> nodes;
    std::set<std::size_t> repeats; ///< Places along the stored dimension.

    [[nodiscard]] std::size_t stored() const { return nodes.size() + repeats.size(); }

    void append(const std::vector<double>& patch) {
        if (!nodes.empty()) {
            const double step = nodes.size() > 1 ? nodes.back() - nodes.rbegin()[1] : 0;
            if (std::abs(patch[0] - nodes.back()) > 1e-4 * std::abs(step)) {
                fail(ErrorKind::data,
                     "a patch of its grid ends at {:.9g}, but the next begins at {:.9g}",
                     nodes.back(), patch[0]);
            }
            repeats.insert(stored());
            nodes.pop_back();
        }
        nodes.insert(nodes.end(), patch.begin(), patch.end());
    }
};

/// Even nodes are stored as their first, last and step, with their number in an attribute.
std::vector<double> nodes_of(const Variable& patch, std::size_t most) {
    const std::vector<double> given = list_in(patch.attributes, "npoints");
    const bool is_list =
        given.empty() && !patch.attributes.has("range columns") && patch.shape.size() == 1;
    const bool is_even = !given.empty() && patch.shape == Shape{3};
    const double count = is_even ? given[0] : is_list ? static_cast<double>(patch.shape[0]) : 0;
    const bool fits = count >= 1 && count <= static_cast<double>(most);
    if (!patch.holds_numbers || !fits) {
        fail(ErrorKind::data, "'{}' is not a grid of up to {} nodes", patch.path, most);
    }
    patch.require_readable();
    Notes unused;
    std::vector<double> stored = numbers_of(patch.load(unused)[0]);
    return is_even ? even_nodes(stored[0], stored[1], static_cast<std::size_t>(count)) : stored;
}

/// Whether two values could be one function's, at coordinates a rounding apart. Near zero they are
/// uncertain by a share of their neighbours.
bool are_one_value(double a, double b, std::array<double, 2> neighbours, Type type) {
    if (!std::isfinite(a) || !std::isfinite(b)) {
        return a == b || (std::isnan(a) && std::isnan(b));
    }
    double size = std::abs(a);
    for (const double neighbour : neighbours) {
        size = std::isfinite(neighbour) ? std::max(size, std::abs(neighbour) / 1000) : size;
    }
    return std::abs(a - b) <= size * (type == Type::float32 ? 1e-5 : 1e-10);
}

/// Leaves out the repeats of one dimension, along which neighbours lie `stride` apart.
Column without_repeats(const Column& column, const Grid& grid, std::size_t stride) {
    const std::vector<double> values = numbers_of(column);
    std::vector<double> kept;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::size_t place = i / stride % grid.stored();
        if (!grid.repeats.contains(place)) {
            kept.push_back(values[i]);
            continue;
        }
        const std::array neighbours{place > 1 ? values[i - 2 * stride] : 0,
                                    place + 1 < grid.stored() ? values[i + stride] : 0};
        if (!are_one_value(values[i - stride], values[i], neighbours, column.type().element)) {
            const auto passed = std::distance(grid.repeats.begin(), grid.repeats.find(place));
            fail(ErrorKind::data,
                 "it has both {:.9g} and {:.9g} where two patches meet at {:.9g}, and a node can "
                 "have only one value; --values picks other arrays",
                 values[i - stride], values[i],
                 grid.nodes[place - 1 - static_cast<std::size_t>(passed)]);
        }
    }
    return convert(Column(column.name(), kept), column.type().element).column;
}

bool is_box(const Attributes& group) {
    return group.numbers.contains("index_types") && group.has("rank") && group.has("dims");
}

class Boxes {
public:
    Boxes(const std::vector<Variable>& parts, const Groups& groups) : groups_(groups) {
        for (const Variable& part : parts) {
            parts_[part.path] = &part;
        }
    }

    /// What stands in the way of reading a box is left in it, for whoever wants that one.
    Variable join_parts(const Variable& data) {
        const std::string group = data.group();
        Variable box = data;
        box.path = group.empty() ? data.path : group.substr(0, group.size() - 1);
        box.load = [load = data.load, note = offsets_around(group)](Notes& notes) {
            if (!note.empty() && !contains(notes, note)) {
                notes.push_back(note);
            }
            return load(notes);
        };
        try {
            data.require_readable();
            checked_count(data.shape, sizeof(double));
            add_grids(box, group);
        } catch (const Error& error) {
            box.refuse(Variable::Access::unsupported, error.what());
        }
        return box;
    }

    [[nodiscard]] const std::vector<Variable>& axes() const { return axes_; }

private:
    /// Spiner counts dimensions from 1, and from the last.
    void add_grids(Variable& box, const std::string& group) {
        const std::vector<double> kinds = list_in(groups_.at(group), "index_types");
        const std::size_t rank = box.shape.size();
        if (kinds.size() != rank || !box.holds_numbers) {
            fail(ErrorKind::data, "its data is not an array of numbers with {} dimensions",
                 kinds.size());
        }
        box.dimensions.resize(rank);
        for (std::size_t i = 0; i < rank; ++i) {
            box.dimensions[i] = {.name = fmt::format("x{}", rank - i)};
            if (kinds[rank - 1 - i] == interpolated) {
                const std::string path = fmt::format("{}grids/grid_[{}]", group, rank - i);
                add_grid(box, i, read_grid(path, box.shape[i]));
            }
        }
    }

    void add_grid(Variable& box, std::size_t dimension, const Grid& grid) {
        box.dimensions[dimension].coordinate = axis_for(box, box.dimensions[dimension].name, grid);
        box.dimensions[dimension].edge = Edge::extrapolate;
        box.shape[dimension] = grid.nodes.size();
        const auto later = std::span(box.shape).subspan(dimension + 1);
        const auto stride =
            std::accumulate(later.begin(), later.end(), std::size_t{1}, std::multiplies());
        if (!grid.repeats.empty()) {
            box.load = [grid, stride, load = box.load](Notes& notes) {
                return std::vector{without_repeats(load(notes)[0], grid, stride)};
            };
        }
    }

    [[nodiscard]] Grid read_grid(const std::string& path, std::size_t extent) const {
        Grid grid;
        for (const Variable* patch : patches_of(path)) {
            grid.append(nodes_of(*patch, extent - grid.stored()));
        }
        if (grid.nodes.empty()) {
            fail(ErrorKind::data, "its grid '{}' is missing, or is a link", path);
        }
        if (grid.stored() != extent) {
            fail(ErrorKind::data, "'{}' has {} nodes, but the data has {}", path, grid.stored(),
                 extent);
        }
        return grid;
    }

    /// A grid is an array, or a group of patches, or a group around one array.
    [[nodiscard]] std::vector<const Variable*> patches_of(const std::string& grid) const {
        if (parts_.contains(grid)) {
            return {parts_.at(grid)};
        }
        std::vector<const Variable*> patches;
        for (auto part = parts_.lower_bound(grid + "/");
             part != parts_.end() && part->first.starts_with(grid + "/"); ++part) {
            patches.push_back(part->second);
        }
        // So that patch_[10] follows patch_[9].
        std::ranges::stable_sort(patches, {},
                                 [](const Variable* each) { return each->path.size(); });
        return patches;
    }

    /// The path of an array of the nodes. It is beside the box, which must not look like a group.
    std::string axis_for(const Variable& box, const std::string& name, const Grid& grid) {
        const auto [known, is_new] = axis_paths_.try_emplace(
            {box.group(), name, grid.nodes}, fmt::format("{}.grids/{}", box.path, name));
        if (is_new) {
            const auto load = [nodes = Column(name, grid.nodes)](Notes&) {
                return std::vector{nodes};
            };
            axes_.push_back({.path = known->second, .shape = {grid.nodes.size()}, .load = load});
        }
        return known->second;
    }

    /// In an equation of state, an axis is a logarithm of a quantity plus an offset.
    [[nodiscard]] std::string offsets_around(const std::string& group) const {
        Names found;
        std::size_t length = 0;
        do {
            const Attributes& attributes = groups_.at(group.substr(0, length));
            for (const char* name : {"log_type", "rhoOffset", "TOffset", "sieOffset"}) {
                for (const double value : list_in(attributes, name)) {
                    found.push_back(fmt::format("{} is {}", name, value));
                }
            }
            length = group.find('/', length) + 1;
        } while (length != 0);
        return found.empty()
                   ? ""
                   : "the axes are singularity-eos's logarithms, which may be approximate; " +
                         join(found, ", ");
    }

    const Groups& groups_;
    std::map<std::string, const Variable*> parts_;
    std::map<std::tuple<std::string, std::string, std::vector<double>>, std::string> axis_paths_;
    std::vector<Variable> axes_;
};

} // namespace

void interpret(std::vector<Variable>& variables, const Groups& groups) {
    const auto has_box_at = [&](const std::string& group) {
        return groups.contains(group) && is_box(groups.at(group));
    };
    Boxes boxes(variables, groups);
    std::vector<Variable> joined;
    for (const Variable& part : variables) {
        if (part.name() == "data" && has_box_at(part.group())) {
            joined.push_back(boxes.join_parts(part));
        } else if (!has_box_at(part.path.substr(0, part.path.rfind("grids/grid_[")))) {
            joined.push_back(part);
        }
    }
    std::ranges::copy(boxes.axes(), std::back_inserter(joined));
    variables = std::move(joined);
}

} // namespace texeldb::datasets::spiner
