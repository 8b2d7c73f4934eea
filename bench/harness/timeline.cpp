#include "harness/timeline.hpp"

#include "base/text.hpp"
#include "chart/figure.hpp"

#include <fmt/core.h>

#include <cmath>

namespace texeldb::bench {
namespace {

constexpr double most_drift = 0.03;
/// Allocators take and return memory in steps of about this size without anything leaking.
constexpr double most_growth_bytes = 1e6;

using Quantity = double Sample::*;

double median_of(std::span<const Sample> samples, Quantity quantity) {
    std::vector<double> numbers(samples.size());
    std::ranges::transform(samples, numbers.begin(), quantity);
    return median(std::move(numbers));
}

/// One curve for each record, each starting where the one before it ended.
chart::Svg plot(std::span<const Record> records, Quantity quantity, double unit,
                const std::string& title) {
    std::vector<chart::Curve> curves;
    double start = 0;
    for (const Record& record : records) {
        chart::Curve& curve = curves.emplace_back();
        curve.label =
            fmt::format("{}: drift {:+.1f}%", record.variant, 100 * record.figures.at("drift"));
        for (const Sample& sample : record.samples) {
            curve.x.push_back(start + sample.seconds);
            curve.y.push_back(sample.*quantity / unit);
        }
        start = curve.x.back();
    }
    return chart::draw_curves({records.front().workload, records.front().device},
                              {.title = "seconds", .high = start},
                              {.title = title, .from_zero = true}, curves, "phase");
}

} // namespace

double median(std::vector<double> numbers) {
    std::ranges::sort(numbers);
    return (numbers.at((numbers.size() - 1) / 2) + numbers.at(numbers.size() / 2)) / 2;
}

void judge_timeline(Record& record) {
    const std::span<const Sample> all(record.samples);
    const std::size_t tenth = (all.size() + 9) / 10;
    const auto first = [&](Quantity quantity) { return median_of(all.first(tenth), quantity); };
    const auto last = [&](Quantity quantity) { return median_of(all.last(tenth), quantity); };
    const double drift = last(&Sample::per_second) / first(&Sample::per_second) - 1;
    const double growth = last(&Sample::resident_bytes) - first(&Sample::resident_bytes);
    record.figures["drift"] = drift;
    record.figures["growth_bytes"] = growth;
    if (std::abs(drift) > most_drift) {
        record.warnings.push_back(fmt::format("the rate drifted by {:+.1f}%", 100 * drift));
    }
    if (growth > most_growth_bytes) {
        record.warnings.push_back("memory grew by " + detail::format_bytes(growth));
    }
}

std::string plot_timelines(std::span<const Record> records) {
    chart::Svg picture = plot(records, &Sample::per_second, 1e9, "billion lookups a second");
    picture.append_below(plot(records, &Sample::resident_bytes, 1e6, "resident host memory (MB)"));
    return picture.document();
}

} // namespace texeldb::bench
