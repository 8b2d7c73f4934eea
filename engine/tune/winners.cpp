#include "tune/winners.hpp"

#include "base/fail.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "device/disk_cache.hpp"

#include <algorithm>
#include <bit>
#include <sstream>

namespace texeldb {
namespace {

using detail::Knob;

/// `Field` finds a number or an enumeration in a candidate.
template <class Value, class Field>
Knob knob_for(std::string_view name, std::initializer_list<Value> values, bool only_batches,
              Field /*field*/) {
    return {
        name,
        detail::transformed(values, [](Value value) { return static_cast<std::size_t>(value); }),
        only_batches,
        [](const Candidate& c) { return static_cast<std::size_t>(Field{}(c)); },
        [](Candidate& c, std::size_t value) { Field{}(c) = static_cast<Value>(value); },
        [](std::size_t value) {
            using std::to_string;
            return to_string(static_cast<Value>(value));
        }};
}

std::string shape_of(const std::vector<Table>& tables) {
    std::string shape;
    for (const Table& table : tables) {
        const TableDefinition& rules = table.definition();
        shape +=
            fmt::format("{} {} {} {} {}:", to_string(table.kind()), std::bit_width(table.rows()),
                        rules.key.size(), rules.axes.size(), describe_method(rules));
        for (const Column& column : table.columns()) {
            shape += " " + to_string(column.type());
        }
        shape += '\n';
    }
    return shape;
}

} // namespace

const std::vector<Knob>& detail::knobs() {
    static const std::vector<Knob> all{
        knob_for("storage", {Storage::buffer, Storage::image_buffer, Storage::image}, false,
                 [](auto& c) -> auto& { return c.storage; }),
        knob_for<std::size_t>("image_width", {128, 512, 8192}, false,
                              [](auto& c) -> auto& { return c.image_width; }),
        knob_for("grid_layout", {GridLayout::row_major, GridLayout::bricks, GridLayout::corners},
                 false, [](auto& c) -> auto& { return c.tuning.grid_layout; }),
        {"cooperative",
         {1, 2},
         true,
         [](const Candidate& c) {
             return c.tuning.cooperative ? 1 + std::size_t{*c.tuning.cooperative} : 0;
         },
         [](Candidate& c, std::size_t value) {
             c.tuning.cooperative = value == 0 ? std::nullopt : std::optional(value == 2);
         },
         [](std::size_t value) { return std::string(value == 2 ? "true" : "false"); }},
        knob_for<std::size_t>("work_group_size", {64, 256}, true,
                              [](auto& c) -> auto& { return c.tuning.work_group_size; }),
        knob_for<std::size_t>("queries_per_item", {2, 4}, true,
                              [](auto& c) -> auto& { return c.tuning.queries_per_item; })};
    return all;
}

std::string to_string(const Candidate& candidate) {
    std::vector<std::string> choices;
    for (const Knob& knob : detail::knobs()) {
        if (const std::size_t value = knob.get(candidate); value != 0) {
            choices.push_back(fmt::format("{}={}", knob.name, knob.show(value)));
        }
    }
    return detail::join(choices);
}

std::optional<Candidate> detail::load_winner(const DeviceInfo& device,
                                             const std::vector<Table>& tables) {
    const auto stored = disk_cache::load(device, "winners", shape_of(tables));
    if (!stored) {
        return std::nullopt;
    }
    Candidate winner;
    std::istringstream words(*stored);
    std::string name;
    for (std::size_t value = 0; words >> name >> value;) {
        const auto knob = std::ranges::find(knobs(), name, &Knob::name);
        if (knob != knobs().end() && std::ranges::count(knob->values, value) != 0) {
            knob->set(winner, value);
        }
    }
    return winner;
}

void detail::store_winner(const DeviceInfo& device, const std::vector<Table>& tables,
                          const Candidate& winner) {
    std::string text;
    for (const Knob& knob : knobs()) {
        text += fmt::format("{} {}\n", knob.name, knob.get(winner));
    }
    disk_cache::store(device, "winners", shape_of(tables), text);
}

Options detail::with_winner(Options options, const Candidate& winner) {
    Candidate merged{options.storage, options.image_width, options.tuning};
    for (const Knob& knob : knobs()) {
        if (knob.get(merged) == 0) {
            knob.set(merged, knob.get(winner));
        }
    }
    options.tuning = merged.tuning;
    // A stored width must never make a forced storage fail.
    options.image_width =
        options.storage == Storage::automatic ? merged.image_width : options.image_width;
    return options;
}

} // namespace texeldb
