#include "arrays/selection.hpp"

#include "common/names.hpp"
#include "tables/option_values.hpp"

#include <set>

namespace texeldb::datasets {
namespace {

std::size_t rank(const Variable* variable) { return variable->shape.size(); }

bool is_readable(const Variable* variable) {
    return variable->access == Variable::Access::readable;
}

template <class Test>
Variables those(const Variables& variables, Test test) {
    Variables kept;
    std::ranges::copy_if(variables, std::back_inserter(kept), test);
    return kept;
}

std::string describe(const Variables& variables) {
    Names names;
    for (const Variable* variable : variables) {
        names.push_back(
            fmt::format("{} ({})", variable->path,
                        is_readable(variable) ? describe_shape(variable->shape) : "unreadable"));
    }
    return listed(names);
}

/// An array that cannot be read is passed over only if it is no likelier to be meant than another.
Variables without_unreadable(const Variables& candidates) {
    Variables readable = those(candidates, is_readable);
    const std::size_t highest = readable.empty() ? 0 : rank(std::ranges::max(readable, {}, rank));
    for (const Variable* each : candidates) {
        if (each->access == Variable::Access::unknown || rank(each) > highest) {
            fail(ErrorKind::data, "array '{}': {}{}", each->path, each->problem,
                 readable.empty() ? ""
                                  : "; --dataset or --values picks among " + describe(readable));
        }
    }
    return readable;
}

bool share_coordinates(const Variable* a, const Variable* b) {
    return !a->dimensions.empty() && !b->dimensions.empty() &&
           !a->dimensions[0].coordinate.empty() && a->dimensions[0] == b->dimensions[0];
}

bool are_alike(const Variable* a, const Variable* b) {
    return a->shape == b->shape && a->dimensions == b->dimensions && a->group() == b->group() &&
           !a->has_fields && !b->has_fields;
}

class Selector {
public:
    Selector(const Catalogue& catalogue, ReadOptions& options, Notes& notes)
        : by_length_(catalogue.axes_by_length), options_(options), notes_(notes) {
        for (const Variable& variable : catalogue.variables) {
            if (!variable.shape.empty()) {
                all_.push_back(&variable);
            }
            for (const char* cells : {"bounds", "climatology"}) {
                helpers_.insert(variable.group() + variable.attributes.text(cells));
            }
            for (const Dimension& dimension : variable.dimensions) {
                helpers_.insert(dimension.coordinate);
            }
        }
        if (all_.empty()) {
            fail(ErrorKind::data, "it holds no arrays");
        }
    }

    Selection select() {
        narrow_to_dataset();
        const Variables addressing = named(addressing_columns(options_));
        Selection selection{.data = asked_values()};
        const bool by_default = selection.data.empty();
        if (by_default) {
            selection.data = evident(addressing);
        }
        if (!options_.axes.empty() && rank(selection.data[0]) > 1 && !addressing.empty() &&
            options_.key.empty()) {
            take_named_axes(selection, addressing);
        } else if (addressing_columns(options_).empty() && !selection.data[0]->has_fields) {
            find_axes(selection);
        }
        if (!selection.is_grid) {
            complete_rows(selection.data, addressing, by_default);
        }
        check_shapes(selection);
        if (by_default) {
            note_left_out(selection);
        }
        return selection;
    }

private:
    void narrow_to_dataset() {
        std::string_view wanted = options_.dataset;
        take(wanted, "/");
        if (!wanted.empty()) {
            group_ = std::string(wanted) + (wanted.ends_with('/') ? "" : "/");
        }
        scope_ = those(all_, [&](const Variable* each) { return each->path.starts_with(group_); });
        if (scope_.empty()) {
            group_.clear();
            scope_ = all_;
            scope_ = {&require(wanted)};
        }
    }

    [[nodiscard]] bool is_helper(const Variable* variable) const {
        return helpers_.contains(variable->path) ||
               (!variable->original.empty() && helpers_.contains(variable->original));
    }

    /// A soft link adds nothing where the array that it leads to is in scope too.
    [[nodiscard]] bool is_repeat(const Variable* variable) const {
        return !variable->original.empty() &&
               std::ranges::count(scope_, variable->original, &Variable::path) > 0;
    }

    /// In the group in scope, or else in the nearest one around it.
    [[nodiscard]] const Variable* find_inherited(std::string_view name) const {
        const Variables found = those(all_, [&](const Variable* each) {
            return each->name() == name && group_.starts_with(each->group());
        });
        const auto depth = [](const Variable* each) { return each->path.size(); };
        return found.empty() ? nullptr : std::ranges::max(found, {}, depth);
    }

    /// By its path, or by its own name among those in scope and then among all.
    [[nodiscard]] const Variable* find(std::string_view wanted) const {
        const bool is_absolute = take(wanted, "/");
        for (const Variables* among : {&scope_, &all_}) {
            if (const Variable* inherited =
                    among == &all_ && !is_absolute ? find_inherited(wanted) : nullptr) {
                return inherited;
            }
            const Variables found = those(*among, [&](const Variable* each) {
                return each->path == wanted ||
                       (!is_absolute && lower_case(each->name()) == lower_case(wanted));
            });
            const auto exact = std::ranges::find(found, wanted, &Variable::path);
            if (exact != found.end() || found.size() == 1) {
                return exact != found.end() ? *exact : found[0];
            }
        }
        return nullptr;
    }

    [[nodiscard]] const Variable& require(std::string_view wanted) const {
        const Variable* found = find(wanted);
        if (found == nullptr) {
            Names paths;
            std::ranges::transform(all_, std::back_inserter(paths), &Variable::path);
            fail(ErrorKind::data, "no array '{}'; {}", wanted, detail::suggest(wanted, paths));
        }
        found->require_readable();
        return *found;
    }

    /// The arrays of these names; none if they are the names of columns inside one array.
    [[nodiscard]] Variables named(const Names& names) const {
        Variables found;
        const bool inside_one =
            scope_.size() == 1 &&
            (scope_[0]->has_fields || (all_.size() == 1 && !options_.names.empty()));
        if (!inside_one && std::ranges::any_of(names, [&](auto& name) { return find(name); })) {
            for (const std::string& name : names) {
                found.push_back(&require(name));
            }
        }
        return found;
    }

    Variables asked_values() {
        Variables found = named(options_.values);
        if (!found.empty()) {
            options_.values.clear();
        }
        return found;
    }

    /// A group that is named means its own arrays, rather than those of the groups within it.
    [[nodiscard]] Variables own_if_any(const Variables& arrays) const {
        const Variables own = those(arrays, [&](auto* each) { return each->group() == group_; });
        return group_.empty() || own.empty() ? arrays : own;
    }

    /// The only table of records, or else all the arrays of the highest rank, if they are alike.
    [[nodiscard]] Variables evident(const Variables& addressing) const {
        Variables candidates = those(scope_, [&](const Variable* each) {
            return !is_helper(each) && !is_repeat(each) && !contains(addressing, each);
        });
        if (!addressing.empty() && (options_.axes.empty() || !options_.key.empty())) {
            return {addressing[0]};
        }
        candidates = without_unreadable(candidates.empty() ? scope_ : candidates);
        const Variables tables = those(candidates, [](auto* each) { return each->has_fields; });
        const std::size_t highest = rank(std::ranges::max(candidates, {}, rank));
        Variables best = !tables.empty()
                             ? tables
                             : those(candidates, [&](auto* v) { return rank(v) == highest; });
        const auto joins_first = [&](const Variable* each) {
            const bool same_rows =
                by_length_ && highest == 2 && tables.empty() && each->shape[0] == best[0]->shape[0];
            return each == best[0] || are_alike(each, best[0]) || same_rows;
        };
        if (!std::ranges::all_of(best, joins_first)) {
            best = own_if_any(best);
        }
        if (!std::ranges::all_of(best, joins_first)) {
            fail(ErrorKind::data, "it holds several tables: {}; pick with --dataset or --values",
                 describe(candidates));
        }
        return best;
    }

    void take_named_axes(Selection& selection, const Variables& axes) {
        const Shape& shape = selection.data[0]->shape;
        const std::vector<Dimension>& dimensions = selection.data[0]->dimensions;
        for (std::size_t i = 0; i < axes.size(); ++i) {
            const auto own = std::ranges::find(dimensions, axes[i]->path, &Dimension::coordinate);
            const bool misplaced =
                own != dimensions.end() && static_cast<std::size_t>(own - dimensions.begin()) != i;
            if (axes.size() > shape.size() || axes.size() + 1 < shape.size() ||
                axes[i]->shape != Shape{shape[i]} || misplaced) {
                fail(ErrorKind::data,
                     "the axes {} do not fit {}; --axes takes a 1-D array for each dimension, "
                     "in order",
                     describe(axes), describe({selection.data[0]}));
            }
        }
        selection.coordinates = axes;
        selection.is_grid = true;
        options_.axes.clear();
    }

    void find_axes(Selection& selection) const {
        const Variable& data = *selection.data[0];
        Variables found(data.shape.size());
        for (std::size_t i = 0; i < data.dimensions.size(); ++i) {
            const auto named =
                std::ranges::find(all_, data.dimensions[i].coordinate, &Variable::path);
            found[i] = named != all_.end() && *named != &data ? *named : nullptr;
            if (found[i] != nullptr && options_.axis.empty()) {
                found[i]->require_readable();
            }
        }
        if (by_length_ && options_.axis.empty() && found.size() > 1) {
            found = axes_of_equal_length(data);
        }
        const bool has_nodes = std::ranges::any_of(found, [](auto* each) { return each; });
        const bool all_numbers = std::ranges::all_of(selection.data, &Variable::holds_numbers) &&
                                 (found[0] == nullptr || found[0]->holds_numbers);
        const bool too_big_for_rows =
            data.shape.size() > 2 || (data.shape.size() == 2 && data.shape[1] > limits::columns);
        selection.is_grid =
            !options_.axis.empty() || too_big_for_rows || (has_nodes && all_numbers);
        selection.coordinates = selection.is_grid ? found : Variables{};
    }

    /// Nulls unless every dimension has an axis, apart from a last one of channels.
    [[nodiscard]] Variables axes_of_equal_length(const Variable& data) const {
        std::vector<Variables> fitting;
        for (const std::size_t extent : data.shape) {
            fitting.push_back(those(all_, [&](const Variable* each) {
                return each->shape == Shape{extent} && each->holds_numbers && !is_repeat(each);
            }));
        }
        if (fitting.size() > 2 && fitting.back().empty()) {
            fitting.pop_back();
        }
        if (std::ranges::any_of(fitting, &Variables::empty)) {
            return Variables(data.shape.size());
        }
        Variables axes;
        for (const Variables& choices : fitting) {
            if (choices.size() > 1 || contains(axes, choices[0])) {
                fail(ErrorKind::data,
                     "cannot tell which of {} goes with which dimension of {}; name them in order "
                     "with --axes",
                     describe(choices), describe({&data}));
            }
            axes.push_back(choices[0]);
        }
        return axes;
    }

    /// Adds the arrays that run along the same rows, in the file's order.
    void complete_rows(Variables& data, const Variables& addressing, bool by_default) const {
        const Variable* first = data[0];
        const auto runs_along = [&](const Variable* each) {
            const bool same_dimension = each->dimensions.empty() || first->dimensions.empty() ||
                                        each->dimensions[0].name == first->dimensions[0].name;
            const bool is_bounds = rank(each) == 2 && is_helper(each);
            const bool is_near = each->group() == first->group() ||
                                 (!group_.empty() && share_coordinates(each, first));
            return each->shape[0] == first->shape[0] && rank(each) <= 2 && !each->has_fields &&
                   is_near && same_dimension && !is_bounds && is_readable(each) && !is_repeat(each);
        };
        Variables whole = those(all_, [&](const Variable* each) {
            const bool is_inherited = !group_.empty() && !first->dimensions.empty() &&
                                      each->path == first->dimensions[0].coordinate;
            const bool joins =
                by_default && !first->has_fields && (contains(scope_, each) || is_inherited);
            return contains(addressing, each) || (joins && runs_along(each));
        });
        std::ranges::copy(those(data, [&](auto* each) { return !contains(whole, each); }),
                          std::back_inserter(whole));
        data = std::move(whole);
    }

    static void check_shapes(const Selection& selection) {
        const Variable* first = selection.data[0];
        for (const Variable* each : selection.data) {
            const bool fits = selection.is_grid ? each->shape == first->shape &&
                                                      each->dimensions == first->dimensions
                                                : each->shape[0] == first->shape[0];
            if (!fits) {
                fail(ErrorKind::data,
                     "{} differ in their dimensions or nodes, so they cannot share a table",
                     describe({first, each}));
            }
            if (!selection.is_grid && rank(each) > (each->has_fields ? 1 : 2)) {
                fail(ErrorKind::data, "{} has too many dimensions to be rows", describe({each}));
            }
        }
    }

    void note_left_out(const Selection& selection) {
        const Variables others = those(scope_, [&](const Variable* each) {
            return !contains(selection.data, each) && !contains(selection.coordinates, each) &&
                   !is_helper(each) && !is_repeat(each);
        });
        if (!others.empty()) {
            notes_.push_back(
                fmt::format("left out {}; --dataset or --values picks others", describe(others)));
        }
    }

    bool by_length_;
    ReadOptions& options_;
    Notes& notes_;
    Variables all_;
    std::string group_;             ///< The one that `--dataset` names, with a slash after it.
    Variables scope_;               ///< What `--dataset` leaves.
    std::set<std::string> helpers_; ///< The paths of coordinates and cell bounds.
};

} // namespace

Selection select_variables(const Catalogue& catalogue, ReadOptions& options, Notes& notes) {
    return Selector(catalogue, options, notes).select();
}

} // namespace texeldb::datasets
