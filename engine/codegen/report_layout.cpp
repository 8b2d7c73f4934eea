#include "codegen/report_layout.hpp"

#include "base/lists.hpp"
#include "layout/texel_row.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

bool is_long_extreme(const Plan& plan, const GroupSink::Measure& measure) {
    return (measure.kind == MeasureKind::min || measure.kind == MeasureKind::max) &&
           size_of(plan.nodes[measure.node].type.element) == 8;
}

/// Eleven limbs, five of them fractions, hold every float32 and the float64s of usual size.
ReportLayout::Measure room_for_sum(Type type, bool wide) {
    if (!is_float(type)) {
        return {.limbs = 3};
    }
    return type == Type::float64 && wide
               ? ReportLayout::Measure{.limbs = ExactSum::all_limbs, .first_limb = 0}
               : ReportLayout::Measure{.limbs = 11, .first_limb = ExactSum::unit_limb - 5};
}

/// Gives the words of a row.
std::size_t place_measures(const Plan& plan, std::vector<ReportLayout::Measure>& places) {
    std::size_t words = 0;
    for (const auto& [kind, node, nullable] : plan.groups->measures) {
        ReportLayout::Measure& place = places.emplace_back();
        if (kind == MeasureKind::sum) {
            place = room_for_sum(plan.nodes[node].type.element, plan.groups->wide_sums);
        }
        place.shared = kind == MeasureKind::count && !nullable && words != 0;
        place.word = place.shared ? 0 : std::exchange(words, words + 1 + place.limbs);
    }
    return words;
}

double combinations(const GroupSink& sink) {
    double rows = 1;
    for (const GroupSink::Key& key : sink.keys) {
        rows *= static_cast<double>(key.span) + (key.nullable ? 2 : 1);
    }
    return rows;
}

} // namespace

bool needs_long_atomics(const Plan& plan) {
    return plan.groups && std::ranges::any_of(plan.groups->measures, [&](const auto& measure) {
               return is_long_extreme(plan, measure);
           });
}

double ReportLayout::numbered_bytes(const Plan& plan) {
    std::vector<Measure> places;
    return 8 * static_cast<double>(place_measures(plan, places)) * combinations(*plan.groups);
}

ReportLayout::ReportLayout(const Plan& plan)
    : tallies_word(1 + plan.reporting.checks + plan.reporting.joins),
      groups_word(round_up(tallies_word + 2 * plan.reporting.joins + 1, 2)) {
    if (!plan.groups) {
        return;
    }
    row_words = place_measures(plan, measures);
    hashed = numbered_bytes(plan) > static_cast<double>(plan.groups->most_numbered_bytes);
    numbered_rows = hashed ? 0 : static_cast<std::size_t>(combinations(*plan.groups));
    for (const GroupSink::Key& key : plan.groups->keys) {
        const std::size_t words = hashed ? std::bit_width(key.span) / key_bits + 1 : 0;
        keys.push_back(
            {key_words, words, static_cast<std::size_t>(key.span) + (key.nullable ? 2 : 1)});
        key_words += words;
    }
}

/// As `Groups::Key`.
void ReportLayout::read_key(const GroupSink& sink, std::span<const std::uint64_t> report,
                            std::size_t slot, std::span<std::uint64_t> key) const {
    constexpr std::uint32_t null_bit = 1U << (key_bits - 1);
    const auto word_at = [&, first = groups_word + slot * key_words](std::size_t word) {
        return load<std::uint32_t>(report.data(), first + word);
    };
    key.back() = 0;
    for (std::size_t part = keys.size(); part-- > 0;) {
        const auto [first_word, words, values] = keys[part];
        std::uint64_t offset = hashed ? 0 : std::exchange(slot, slot / values) % values;
        for (std::size_t word = 0; word < words; ++word) {
            offset = offset << key_bits | (word_at(first_word + word) & (2 * null_bit - 1));
        }
        const bool null =
            hashed ? (word_at(first_word) & null_bit) != 0 : offset > sink.keys[part].span;
        key[part] = null ? 0 : sink.keys[part].least + offset;
        key.back() |= std::uint64_t{null} << part;
    }
}

void ReportLayout::read_groups(const GroupSink& sink, std::span<const std::uint64_t> report,
                               std::size_t slots, Groups& groups) const {
    const std::span rows = report.last(row_words * slots);
    std::vector<std::size_t> used;
    std::vector<std::uint64_t> key(groups.key_words());
    for (std::size_t slot = 0; slot < slots; ++slot) {
        if (rows[slot] != 0) {
            read_key(sink, report, slot, key);
            groups.add_new(key);
            used.push_back(slot);
        }
    }
    const std::vector numbers = numbers_below<std::uint32_t>(used.size());
    const auto words_at = [&](std::size_t word) {
        return transformed(used, [&](std::size_t slot) { return rows[word * slots + slot]; });
    };
    for (std::size_t m = 0; m < measures.size(); ++m) {
        groups.measures()[m].merge_words(numbers, words_at(measures[m].word));
        for (std::size_t limb = 0; limb < measures[m].limbs; ++limb) {
            groups.measures()[m].merge_limbs(numbers, measures[m].first_limb + limb,
                                             words_at(measures[m].word + 1 + limb));
        }
    }
}

Report ReportLayout::read(const Plan& plan, std::span<const std::uint64_t> report,
                          std::size_t slots, std::uint64_t position) const {
    std::vector<std::uint32_t> head(groups_word);
    std::memcpy(head.data(), report.data(), bytes(0));
    Report found(plan);
    const std::span faults = std::span(head).subspan(1, tallies_word - 1);
    if (const auto first = std::ranges::max_element(faults); first != faults.end() && *first != 0) {
        found.fault = {position + ~*first, static_cast<std::size_t>(first - faults.begin())};
    }
    for (std::size_t join = 0; join < found.joins.size(); ++join) {
        found.joins[join] = {head[tallies_word + 2 * join], head[tallies_word + 2 * join + 1]};
    }
    if (plan.groups) {
        read_groups(*plan.groups, report, slots, found.groups);
    }
    return found;
}

} // namespace texeldb::detail
