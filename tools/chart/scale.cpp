#include "chart/scale.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

namespace texeldb::chart {
namespace {

constexpr double most_labels = 8;
constexpr double largest = std::numeric_limits<double>::max();

/// The least of 1, 2 or 5 times a power of ten that is at least `rough`.
double round_step(double rough) {
    const double power = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= rough) {
            return factor * power;
        }
    }
    return 10 * power;
}

std::vector<double> multiples(double step, double low, double high) {
    std::vector<double> values;
    const double first = std::ceil(low / step - 1e-9);
    for (int i = 0; i <= 2 * most_labels && first + i <= high / step + 1e-9; ++i) {
        values.push_back((first + i) * step);
    }
    return values;
}

std::vector<Tick> linear_ticks(double low, double high) {
    const double extent = std::max(std::abs(low), std::abs(high));
    // Long labels need more room each.
    const double count = high / 2 - low / 2 < extent * 1e-5 ? most_labels / 2 : most_labels;
    const double step = round_step(high / count - low / count);
    const auto exponent = [](double value) { return std::floor(std::log10(value) + 1e-9); };
    const int digits = static_cast<int>(std::clamp(exponent(extent) - exponent(step) + 1, 6., 17.));
    std::vector<Tick> ticks;
    for (const double value : multiples(step, low, high)) {
        ticks.push_back({value, fmt::format("{:.{}g}", value, digits)});
    }
    return ticks;
}

std::vector<Tick> log_ticks(double low, double high) {
    const double decades = std::log10(high) - std::log10(low);
    if (decades < 1) {
        return linear_ticks(low, high);
    }
    const int stride = static_cast<int>(std::ceil(decades / most_labels));
    std::vector<Tick> ticks;
    for (int power = static_cast<int>(std::floor(std::log10(low))); power <= std::log10(high);
         ++power) {
        for (int factor = 1; factor < (stride == 1 ? 10 : 2); ++factor) {
            const double value = factor * std::pow(10, power);
            const bool labelled =
                factor == 1 ? power % stride == 0 : decades < 2.5 && (factor == 2 || factor == 5);
            if (value >= low * (1 - 1e-9) && value <= high * (1 + 1e-9)) {
                ticks.push_back({value, labelled ? fmt::format("{:g}", value) : ""});
            }
        }
    }
    return ticks;
}

/// Ticks at whole years, months or days. None where the span is too short or too remote for that.
std::vector<Tick> date_ticks(double low, double high, const TimeScale& time) {
    namespace chrono = std::chrono;
    const double epoch = static_cast<double>(time.epoch.microseconds) / microseconds_per_day;
    const double days_per_unit = time.microseconds_per_unit / microseconds_per_day;
    const double first = epoch + low * days_per_unit;
    const double last = epoch + high * days_per_unit;
    constexpr double year_1 = -719'162;
    constexpr double year_9999 = 2'932'532;
    if (last - first < 3 || first < year_1 || last > year_9999) {
        return {};
    }

    const double rough = (last - first) / 6;
    const auto years = static_cast<int>(rough > 183 ? round_step(std::max(1., rough / 365.25)) : 0);
    const unsigned months = rough > 92 ? 6 : rough > 31 ? 3 : rough > 12 ? 1 : 0;
    std::vector<Tick> ticks;
    for (auto day = static_cast<int>(std::ceil(first)); day <= last; ++day) {
        const chrono::year_month_day date{chrono::sys_days(chrono::days(day))};
        const unsigned month = static_cast<unsigned>(date.month()) - 1;
        const bool new_month = date.day() == chrono::day(1);
        std::size_t letters = 0; // Of "2024-01-31".
        if (years != 0) {
            letters = new_month && month == 0 && static_cast<int>(date.year()) % years == 0 ? 4 : 0;
        } else if (months != 0) {
            letters = new_month && month % months == 0 ? 7 : 0;
        } else if (day % static_cast<int>(std::ceil(rough)) == 0) {
            letters = 10;
        }
        if (letters != 0) {
            ticks.push_back({(day - epoch) / days_per_unit,
                             ColumnView(Type::date, &day, 1).format(0).substr(0, letters)});
        }
    }
    return ticks;
}

} // namespace

bool Scale::can_show(double value) const { return std::isfinite(value) && (!log || value > 0); }

void Scale::fit(std::span<const double> values) {
    low = from_zero ? 0 : largest;
    high = from_zero ? 0 : -largest;
    for (const double value : values) {
        if (can_show(value)) {
            low = std::min(low, value);
            high = std::max(high, value);
        }
    }
    if (low > high) {
        low = high = 1;
    }
    // Values that differ by float64's rounding alone count as alike.
    if (high - low <= std::max(std::abs(low) * 1e-14, 1e-300)) {
        const double room = std::abs(low) > 1e-299 ? std::abs(low) / 2 : 1;
        low = log ? low / 2 : std::max(low - room, -largest);
        high = std::min(high + room, largest);
    }
}

void Scale::pad(double margin) {
    const double new_low = value_at(-margin);
    const double new_high = value_at(1 + margin);
    if (can_show(new_low) && can_show(new_high)) {
        low = new_low;
        high = new_high;
    }
}

double Scale::fraction_of(double value) const {
    if (log) {
        return (std::log(value) - std::log(low)) / (std::log(high) - std::log(low));
    }
    return (value / 2 - low / 2) / (high / 2 - low / 2); // Halved so that no span overflows.
}

double Scale::value_at(double fraction) const {
    return log ? std::exp(std::lerp(std::log(low), std::log(high), fraction))
               : std::lerp(low, high, fraction);
}

bool Scale::shows_dates() const { return time && !log && !date_ticks(low, high, *time).empty(); }

std::vector<Tick> Scale::ticks() const {
    if (shows_dates()) {
        return date_ticks(low, high, *time);
    }
    return log ? log_ticks(low, high) : linear_ticks(low, high);
}

std::string title_of(const std::string& name, const std::string& unit) {
    return unit.empty() ? name : fmt::format("{} ({})", name, unit);
}

} // namespace texeldb::chart
