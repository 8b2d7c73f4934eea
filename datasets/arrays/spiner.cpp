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

std::vector<double> numbers_of(const Attributes& attributes, std::string_view name) {
    const auto found = attributes.numbers.find(name);
    return found == attributes.numbers.end() ? std::vector<double>{} : numbers_of(found->second);
}

/// How far two values may differ that were computed alike, at coordinates a rounding apart.
double rounding_of(Type type) { return type == Type::float32 ? 1e-5 : 1e-10; }

/// A grid of several patches stores the node where two meet once for each.
struct Grid {
    std::vector<double> nodes;
    std::set<std::size_t> repeats; ///< Places along the stored dimension.

    [[nodiscard]] std::size_t stored() const { return nodes.size() + repeats.size(); }

    void append(const std::vector<double>& patch) {
        if (!nodes.empty()) {
            if (std::abs(patch[0] - nodes.back()) >
                rounding_of(Type::float32) * std::abs(patch[0])) {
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
    const std::vector<double> given = numbers_of(patch.attributes, "npoints");
    const bool is_list = given.empty() && patch.shape.size() == 1;
    const bool is_even = !given.empty() && patch.shape == Shape{3};
    const double count = is_even ? given[0] : is_list ? static_cast<double>(patch.shape[0]) : 0;
    if (!patch.holds_numbers || !(count >= 1 && count <= static_cast<double>(most))) {
        fail(ErrorKind::data, "'{}' is not a grid of up to {} nodes", patch.path, most);
    }
    patch.require_readable();
    Notes unused;
    std::vector<double> stored = numbers_of(patch.load(unused)[0]);
    return is_even ? even_nodes(stored[0], stored[1], static_cast<std::size_t>(count)) : stored;
}

/// Leaves out the repeats of one dimension, along which neighbours lie `stride` apart.
Column without_repeats(const Column& column, const Grid& grid, std::size_t stride) {
    const double rounding = rounding_of(column.type().element);
    const std::vector<double> values = numbers_of(column);
    std::vector<double> kept;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::size_t place = i / stride % grid.stored();
        if (!grid.repeats.contains(place)) {
            kept.push_back(values[i]);
            continue;
        }
        const double first = values[i - stride];
        // A value near zero is as uncertain as its neighbour is large.
        const double next = place + 1 < grid.stored() ? values[i + stride] : 0;
        if (std::isnan(first) != std::isnan(values[i]) ||
            std::abs(first - values[i]) > rounding * std::fmax(std::abs(first), std::abs(next))) {
            const auto passed = std::distance(grid.repeats.begin(), grid.repeats.find(place));
            fail(ErrorKind::data,
                 "it has both {:.9g} and {:.9g} where two patches meet at {:.9g}, and a node can "
                 "have only one value; --values picks other arrays",
                 first, values[i], grid.nodes[place - 1 - static_cast<std::size_t>(passed)]);
        }
    }
    return convert(Column(column.name(), kept), column.type().element).column;
}

class Boxes {
public:
    Boxes(const std::vector<Variable>& parts, const Groups& groups) : groups_(groups) {
        for (const Variable& part : parts) {
            parts_[part.path] = &part;
        }
    }

    /// The box's path, if this is a box's `data`.
    [[nodiscard]] std::optional<std::string> box_of(const Variable& part) const {
        const auto group = groups_.find(part.path.substr(0, part.path.rfind('/')));
        const bool is_box = part.name() == "data" && group != groups_.end() &&
                            group->second.has("index_types") &&
                            groups_.contains(group->first + "/grids");
        return is_box ? std::optional(group->first) : std::nullopt;
    }

    /// What stands in the way of reading a box is left in it, for whoever wants that one.
    Variable join_parts(const std::string& path, const Variable& data) {
        Variable box = data;
        box.path = path;
        try {
            data.require_readable();
            checked_count(data.shape, sizeof(double));
            add_grids(box);
        } catch (const Error& error) {
            box.refuse(Variable::Access::unsupported, error.what());
        }
        return box;
    }

    [[nodiscard]] const std::vector<Variable>& axes() const { return axes_; }

private:
    /// Spiner counts dimensions from 1, and from the last.
    void add_grids(Variable& box) {
        const std::vector<double> kinds = numbers_of(groups_.at(box.path), "index_types");
        const std::size_t rank = box.shape.size();
        if (kinds.size() != rank || !box.holds_numbers) {
            fail(ErrorKind::data, "its data is not an array of numbers with {} dimensions",
                 kinds.size());
        }
        box.dimensions.resize(rank);
        for (std::size_t i = 0; i < rank; ++i) {
            box.dimensions[i] = {.name = fmt::format("x{}", rank - i)};
            if (kinds[rank - 1 - i] == interpolated) {
                const std::string path = fmt::format("{}/grids/grid_[{}]", box.path, rank - i);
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
        box.load = [grid, stride, load = box.load, note = offsets_around(box.path)](Notes& notes) {
            if (!note.empty() && !contains(notes, note)) {
                notes.push_back(note);
            }
            const Column values = load(notes)[0];
            return std::vector{grid.repeats.empty() ? values
                                                    : without_repeats(values, grid, stride)};
        };
    }

    [[nodiscard]] Grid read_grid(const std::string& path, std::size_t extent) const {
        Grid grid;
        for (const Variable* patch : patches_of(path)) {
            grid.append(nodes_of(*patch, extent - grid.stored()));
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
    [[nodiscard]] std::string offsets_around(std::string path) const {
        Names found;
        while (!path.empty()) {
            const std::size_t slash = path.rfind('/');
            path.resize(slash == std::string::npos ? 0 : slash);
            for (const char* name : {"rhoOffset", "TOffset", "sieOffset", "log_type"}) {
                for (const double value : numbers_of(groups_.at(path), name)) {
                    found.push_back(fmt::format("{} is {}", name, value));
                }
            }
        }
        return found.empty() ? ""
                             : "the axes are logarithms, as they were stored; " + join(found, ", ");
    }

    const Groups& groups_;
    std::map<std::string, const Variable*> parts_;
    std::map<std::tuple<std::string, std::string, std::vector<double>>, std::string> axis_paths_;
    std::vector<Variable> axes_;
};

} // namespace

void interpret(std::vector<Variable>& variables, const Groups& groups) {
    Boxes boxes(variables, groups);
    std::set<std::string> grid_groups;
    std::vector<Variable> joined;
    for (const Variable& part : variables) {
        const auto path = boxes.box_of(part);
        joined.push_back(path ? boxes.join_parts(*path, part) : part);
        if (path) {
            grid_groups.insert(*path);
        }
    }
    std::erase_if(joined, [&](const Variable& part) {
        return grid_groups.contains(part.path.substr(0, part.path.rfind("/grids/"))) &&
               !grid_groups.contains(part.path);
    });
    std::ranges::copy(boxes.axes(), std::back_inserter(joined));
    variables = std::move(joined);
}

} // namespace texeldb::datasets::spiner
