#include "codegen/report_layout.hpp"

#include "layout/texel_row.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

bool is_long_extreme(const Plan& plan, const GroupSink::Measure& measure) {
    return (measure.kind == MeasureKind::min || measure.kind == MeasureKind::max) &&
           size_of(plan.nodes[measure.node].type.element) == 8;
}

ReportLayout::Measure room_for(const Plan& plan, const GroupSink::Measure& measure) {
    if (measure.kind != MeasureKind::sum) {
        return {.words = is_long_extreme(plan, measure) ? 2U : 1U};
    }
    // Ten limbs, five of them fractions, hold every float32 and the float64s of usual size.
    const Type type = plan.nodes[measure.node].type.element;
    const bool wide = type == Type::float64 && plan.groups->wide_sums;
    const std::size_t limbs = wide ? 67 : is_float(type) ? 10 : 3;
    const std::size_t fractions = wide ? ExactSum::unit_limb : is_float(type) ? 5 : 0;
    return {.words = 1 + 2 * limbs, .limbs = limbs, .first_limb = ExactSum::unit_limb - fractions};
}

Accumulator accumulator_at(const ReportLayout::Measure& measure,
                           std::span<const std::uint32_t> row) {
    const std::span words = row.subspan(measure.first_word, measure.words);
    Accumulator found;
    if (measure.limbs == 0) {
        std::memcpy(&found.number, words.data(), words.size_bytes());
        return found;
    }
    found.sum.add_specials(words[0]);
    for (std::size_t limb = 0; limb < measure.limbs; ++limb) {
        found.sum.add_to_limb(measure.first_limb + limb,
                              std::int64_t{words[1 + limb]} - words[1 + measure.limbs + limb]);
    }
    return found;
}

} // namespace

bool needs_long_atomics(const Plan& plan) {
    return plan.groups && std::ranges::any_of(plan.groups->measures, [&](const auto& measure) {
               return is_long_extreme(plan, measure);
           });
}

ReportLayout::ReportLayout(const Plan& plan)
    : tallies_word(1 + plan.reporting.checks + plan.reporting.joins),
      rows_word(round_up(tallies_word + 2 * plan.reporting.joins, 2)) {
    if (!plan.groups) {
        return;
    }
    // All the rows are cleared and read back for each chunk, whether they are used or not.
    constexpr double most_numbered_words = 1 << 20;
    double rows = 1;
    for (const GroupSink::Key& key : plan.groups->keys) {
        rows *= static_cast<double>(key.span) + (key.nullable ? 2 : 1);
    }
    place_words(plan);
    hashed = rows * static_cast<double>(row_words) > most_numbered_words;
    if (hashed) {
        place_words(plan);
    } else {
        numbered_rows = static_cast<std::size_t>(rows);
    }
}

void ReportLayout::place_words(const Plan& plan) {
    keys.clear();
    measures.clear();
    row_words = 0;
    for (const GroupSink::Key& key : plan.groups->keys) {
        const std::size_t words = hashed ? std::bit_width(key.span) / key_bits + 1 : 0;
        keys.push_back(
            {row_words, words, static_cast<std::size_t>(key.span) + (key.nullable ? 2 : 1)});
        row_words += words;
    }
    key_words = row_words;
    for (const GroupSink::Measure& measure : plan.groups->measures) {
        Measure place = room_for(plan, measure);
        place.shared = measure.kind == MeasureKind::count && !measure.nullable && !measures.empty();
        place.first_word =
            place.shared ? count_word() : round_up(row_words, place.words == 2 ? 2 : 1);
        row_words = std::max(row_words, place.first_word + place.words);
        measures.push_back(place);
    }
    row_words = round_up(row_words, 2);
}

std::vector<Datum> ReportLayout::key_of(const GroupSink& sink, std::size_t number,
                                        std::span<const std::uint32_t> row) const {
    constexpr std::uint32_t null_bit = 1U << (key_bits - 1);
    std::vector<Datum> key(keys.size());
    for (std::size_t part = keys.size(); part-- > 0;) {
        const Key& place = keys[part];
        std::uint64_t offset = 0;
        bool null = false;
        if (hashed) {
            const std::span words = row.subspan(place.first_word, place.words);
            for (const std::uint32_t word : words | std::views::reverse) {
                offset = offset << key_bits | (word & (2 * null_bit - 1));
            }
            null = (words.back() & null_bit) != 0;
        } else {
            offset = std::exchange(number, number / place.values) % place.values;
            null = offset > sink.keys[part].span;
        }
        key[part] = null ? null_datum : Datum{sink.keys[part].least + offset};
    }
    return key;
}

Report ReportLayout::read(const Plan& plan, std::span<const std::uint32_t> words,
                          std::uint64_t position) const {
    Report report(plan);
    const std::span faults = words.subspan(1, tallies_word - 1);
    if (const auto first = std::ranges::max_element(faults); first != faults.end() && *first != 0) {
        report.fault = {position + ~*first, static_cast<std::size_t>(first - faults.begin())};
    }
    for (std::size_t join = 0; join < report.joins.size(); ++join) {
        report.joins[join] = {words[tallies_word + 2 * join], words[tallies_word + 2 * join + 1]};
    }
    for (std::size_t number = 0; rows_word + number * row_words < words.size(); ++number) {
        const std::span row = words.subspan(rows_word + number * row_words, row_words);
        if (row[count_word()] != 0) {
            const std::span accumulators = report.groups.at(key_of(*plan.groups, number, row));
            std::ranges::transform(measures, accumulators.begin(), [&](const Measure& measure) {
                return accumulator_at(measure, row);
            });
        }
    }
    return report;
}

} // namespace texeldb::detail
