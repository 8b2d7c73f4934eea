#include "text/times.hpp"

#include "common/names.hpp"

#include <chrono>
#include <limits>

namespace texeldb::datasets {
namespace {

constexpr std::int64_t microseconds_per_second = 1'000'000;

struct DigitRun {
    int value = 0;
    std::size_t count = 0;
};

DigitRun take_digits(std::string_view& text, std::size_t most_digits) {
    DigitRun number;
    while (number.count < most_digits && !text.empty() && is_digit(text[0])) {
        number.value = number.value * 10 + (text[0] - '0');
        ++number.count;
        text.remove_prefix(1);
    }
    return number;
}

void skip(std::string_view& text, std::string_view characters) {
    text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

bool take_any(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view each) { return take(text, each); });
}

/// Up to `most_digits`, and the ending of 1st or 31st.
DigitRun take_ordinal(std::string_view& text, std::size_t most_digits) {
    const DigitRun number = take_digits(text, most_digits);
    if (number.count != 0 && !text.empty() && is_letter(text[0])) {
        take_any(text, {"st", "nd", "rd", "th"});
    }
    return number;
}

/// The number, from 1, of the name that the text starts with or abbreviates; otherwise 0.
int take_name(std::string_view& text, std::initializer_list<std::string_view> names) {
    const std::string word = lower_case({text.begin(), std::ranges::find_if_not(text, is_letter)});
    const auto* name = std::ranges::find_if(
        names, [&](std::string_view full) { return word.size() >= 3 && full.starts_with(word); });
    if (name == names.end()) {
        return 0;
    }
    text.remove_prefix(word.size());
    skip(text, " .,-/");
    return static_cast<int>(name - names.begin()) + 1;
}

int take_month(std::string_view& text) {
    return take_name(text, {"january", "february", "march", "april", "may", "june", "july",
                            "august", "september", "october", "november", "december"});
}

class DateScanner {
public:
    DateScanner(DateOrder order, bool loosely, const TimeRules& rules)
        : order_(order), loosely_(loosely), first_year_(rules.first_year) {}

    std::optional<WrittenTime> take_date(std::string_view& text) const {
        if (is_letter(text[0])) {
            take_name(text, {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday",
                             "sunday"});
        }
        const DigitRun first = take_ordinal(text, 4);
        if (first.count == 0) {
            return take_after_month(text);
        }
        const std::string_view mark = text.substr(0, 1);
        const bool has_time = text.size() > 4 && text[4] == 'T';
        if ((loosely_ || has_time) && !mark.empty() && is_digit(mark[0])) {
            const int month = take_digits(text, 2).value;
            const DigitRun day = take_digits(text, 2);
            return day.count == 2 ? midnight(first, month, day) : std::nullopt;
        }
        if (!is_one_of(mark, {"-", "/", ".", " "})) {
            return std::nullopt;
        }
        text.remove_prefix(1);
        const DigitRun second = take_digits(text, 2);
        if (second.count == 0) {
            skip(text, " ");
            const int month = take_month(text);
            const DigitRun last = take_digits(text, 4);
            const bool year_first =
                first.count == 4 || (order_ == DateOrder::ymd && last.count < 4);
            return year_first ? midnight(first, month, last) : midnight(last, month, first);
        }
        if (mark == " " || !take(text, mark)) {
            const bool is_month = loosely_ && mark == "-" && first.count == 4;
            return is_month ? midnight(first, second.value, {1, 1}) : std::nullopt;
        }
        return of_numbers(first, second, take_digits(text, 4));
    }

private:
    std::optional<WrittenTime> take_after_month(std::string_view& text) const {
        const int month = take_month(text);
        const DigitRun day = take_ordinal(text, 2);
        const std::size_t length = text.size();
        skip(text, " ,-/");
        return text.size() == length ? std::nullopt : midnight(take_digits(text, 4), month, day);
    }

    [[nodiscard]] std::optional<WrittenTime> of_numbers(DigitRun first, DigitRun second,
                                                        DigitRun third) const {
        if (first.count == 4 || order_ == DateOrder::ymd) {
            return midnight(first, second.value, third);
        }
        auto moment = order_ == DateOrder::dmy ? midnight(third, second.value, first)
                                               : midnight(third, first.value, second);
        if (moment) {
            moment->ordered = first.value != second.value;
        }
        return moment;
    }

    [[nodiscard]] std::optional<WrittenTime> midnight(DigitRun year, int month,
                                                      DigitRun day) const {
        namespace chrono = std::chrono;
        const bool is_short = year.count == 2;
        if (is_short) {
            const int first = first_year_.value_or(2000);
            year.value = first + (year.value + 100 - first % 100) % 100;
        }
        const chrono::year_month_day date{chrono::year(year.value), chrono::month(month),
                                          chrono::day(day.value)};
        if ((year.count != 4 && !is_short) || day.count > 2 || month > 12 || !date.ok()) {
            return std::nullopt;
        }
        return WrittenTime{.microseconds = chrono::sys_days(date).time_since_epoch().count() *
                                           microseconds_per_day,
                           .lacks_century = is_short && !first_year_};
    }

    DateOrder order_;
    bool loosely_;
    std::optional<int> first_year_;
};

void take_fraction(std::string_view& text, WrittenTime& moment) {
    if (!take(text, ".") && !take(text, ",")) {
        return;
    }
    DigitRun fraction = take_digits(text, 9);
    for (; fraction.count < 9; ++fraction.count) {
        fraction.value *= 10;
    }
    moment.microseconds += fraction.value / 1000;
    moment.nanoseconds = fraction.value % 1000;
    for (; !text.empty() && is_digit(text[0]); text.remove_prefix(1)) {
        moment.too_fine = moment.too_fine || text[0] != '0';
    }
}

bool take_time_of_day(std::string_view& text, WrittenTime& moment) {
    DigitRun hour = take_digits(text, 2);
    const bool colons = take(text, ":");
    const DigitRun minute = take_digits(text, 2);
    const DigitRun second = !colons || take(text, ":") ? take_digits(text, 2) : DigitRun{};
    if (second.count != 0) {
        take_fraction(text, moment);
    }
    skip(text, " ");
    take(text, "\u202F");
    const bool afternoon = take_any(text, {"PM", "pm", "p.m."});
    if (afternoon || take_any(text, {"AM", "am", "a.m."})) {
        if (hour.value > 12) {
            return false;
        }
        hour.value = hour.value % 12 + (afternoon ? 12 : 0);
    }
    const int seconds = (hour.value * 60 + minute.value) * 60 + second.value;
    moment.microseconds += seconds * microseconds_per_second;
    moment.has_time = true;
    return hour.count != 0 && minute.count != 0 && minute.value < 60 && second.value <= 60 &&
           seconds <= 24 * 60 * 60;
}

/// +01:00, -0500 or +1, in minutes.
std::optional<int> take_offset(std::string_view& text) {
    const bool east = take(text, "+");
    if (!east && !take(text, "-")) {
        return std::nullopt;
    }
    const DigitRun hours = take_digits(text, 2);
    take(text, ":");
    const DigitRun minutes = take_digits(text, 2);
    if (hours.count == 0 || hours.value >= 24 || minutes.value >= 60) {
        return std::nullopt;
    }
    return (east ? 1 : -1) * (hours.value * 60 + minutes.value);
}

/// CEST or Europe/Oslo, perhaps in brackets.
std::string_view take_zone_name(std::string_view& text) {
    skip(text, " ([");
    const auto is_in_name = [](char c) { return is_letter(c) || c == '/' || c == '_'; };
    const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_in_name));
    const bool is_abbreviation =
        name.size() <= 5 && std::ranges::all_of(name, [](char c) { return c >= 'A' && c <= 'Z'; });
    if (!is_abbreviation && name != "z" && !contains(name, '/')) {
        return {};
    }
    text.remove_prefix(name.size());
    skip(text, ")]");
    return name;
}

/// CST, CDT, BST, IST and AST are left out, as each means several zones in common use.
std::optional<int> minutes_of_zone(std::string_view name, const TimeRules& rules) {
    static const std::vector<Zone> known{
        {"", 0},       {"Z", 0},      {"z", 0},      {"UTC", 0},    {"GMT", 0},    {"UT", 0},
        {"WET", 0},    {"WEST", 60},  {"CET", 60},   {"CEST", 120}, {"EET", 120},  {"EEST", 180},
        {"HKT", 480},  {"SGT", 480},  {"JST", 540},  {"KST", 540},  {"AEST", 600}, {"AEDT", 660},
        {"NZST", 720}, {"NZDT", 780}, {"EST", -300}, {"EDT", -240}, {"MST", -420}, {"MDT", -360},
        {"PST", -480}, {"PDT", -420}};
    for (const auto* zones : {&rules.zones, &known}) {
        if (const auto zone = std::ranges::find(*zones, name, &Zone::name); zone != zones->end()) {
            return zone->minutes;
        }
    }
    return std::nullopt;
}

/// A name that follows an offset, as in "+0100 CET", only repeats it.
bool take_zone(std::string_view& text, WrittenTime& moment, const TimeRules& rules) {
    const std::string_view name = take_zone_name(text);
    std::optional<int> minutes = minutes_of_zone(name, rules);
    skip(text, " ");
    if (!text.empty()) {
        minutes = take_offset(text);
        if (!minutes) {
            return false;
        }
        take_zone_name(text);
    }
    moment.unknown_zone = minutes ? "" : name;
    moment.microseconds -= std::int64_t{minutes.value_or(0)} * 60 * microseconds_per_second;
    return text.empty();
}

} // namespace

std::optional<std::int64_t> WrittenTime::ticks(Type timestamp) const {
    if (timestamp == Type::timestamp) {
        return nanoseconds == 0 ? std::optional(microseconds) : std::nullopt;
    }
    using Limits = std::numeric_limits<std::int64_t>;
    // Counted from the side of zero, so that nothing overflows on the way.
    const std::int64_t whole = microseconds + (microseconds < 0 ? 1 : 0);
    const std::int64_t rest = nanoseconds - (microseconds < 0 ? 1000 : 0);
    const bool fits = microseconds < 0 ? whole >= (Limits::min() - rest) / 1000
                                       : whole <= (Limits::max() - rest) / 1000;
    return fits ? std::optional(whole * 1000 + rest) : std::nullopt;
}

TimeRules TimeRules::from(const ReadOptions& options) {
    TimeRules rules;
    if (!options.first_year.empty()) {
        std::string_view text = options.first_year;
        const DigitRun year = take_digits(text, 4);
        if (year.count != 4 || !text.empty()) {
            fail(ErrorKind::usage, "--first-year needs a year such as 1970, not {}",
                 excerpt(options.first_year));
        }
        if (options.date_order.empty()) {
            fail(ErrorKind::usage, "--first-year needs --date-order, since any part of 01/02/03 "
                                   "could be the year");
        }
        rules.first_year = year.value;
    }
    for (const std::string& item : options.zone) {
        const Assignment zone = parse_assignment(item, "--zone NAME=OFFSET");
        std::string_view text = zone.value;
        const std::optional<int> minutes = take_offset(text);
        if (!minutes || !text.empty()) {
            fail(ErrorKind::usage, "--zone needs an offset from UTC such as {}=-06:00, not {}",
                 zone.name, excerpt(zone.value));
        }
        rules.zones.push_back({zone.name, *minutes});
    }
    return rules;
}

std::optional<WrittenTime> scan_moment(std::string_view text, DateOrder order, bool loosely,
                                       const TimeRules& rules) {
    text = trimmed(text);
    auto moment =
        text.size() >= 6 ? DateScanner(order, loosely, rules).take_date(text) : std::nullopt;
    if (!moment || text.empty()) {
        return moment;
    }
    const std::size_t length = text.size();
    skip(text, "Tt ,");
    const bool whole = text.size() != length && take_time_of_day(text, *moment) &&
                       (text.empty() || take_zone(text, *moment, rules));
    return whole ? moment : std::nullopt;
}

std::optional<WrittenTime> parse_moment(std::string_view text, DateOrder order, bool loosely,
                                        const TimeRules& rules) {
    const auto moment = scan_moment(text, order, loosely, rules);
    const bool is_exact =
        moment && !moment->lacks_century && !moment->too_fine && moment->unknown_zone.empty();
    return is_exact ? moment : std::nullopt;
}

std::string advice_on_time(std::string_view text, const TimeRules& rules) {
    for (const DateOrder order : {DateOrder::dmy, DateOrder::mdy, DateOrder::ymd}) {
        const WrittenTime moment = scan_moment(text, order, false, rules).value_or(WrittenTime{});
        if (moment.lacks_century) {
            return "for years of two digits, give --date-order and --first-year, the first of "
                   "the hundred years that they lie in";
        }
        if (moment.too_fine) {
            return "times are kept to the nanosecond, so cut it to nine decimals";
        }
        if (!moment.ticks(Type::timestamp) || !moment.ticks(Type::timestamp_ns)) {
            return "nanoseconds need the type timestamp_ns, which holds the years 1678 to 2261";
        }
        if (contains(moment.unknown_zone, '/')) {
            return fmt::format("the rules of zones such as {0} are not known; write the times in "
                               "UTC, or give --zone {0}=+HH:MM if one offset holds for all",
                               moment.unknown_zone);
        }
        if (!moment.unknown_zone.empty()) {
            return fmt::format("give --zone {0}=+HH:MM to say which zone {0} is",
                               moment.unknown_zone);
        }
    }
    const DigitRun serial = take_digits(text, 5);
    const bool is_serial = serial.value >= 20'000 && serial.value < 60'000 &&
                           (text.empty() || text[0] == '.' || text[0] == ',');
    return is_serial ? "if it is a spreadsheet's serial number, format the cells as dates" : "";
}

std::optional<double> time_unit(std::string_view word) {
    struct NamedDuration {
        std::string_view symbol;
        std::string_view abbreviation;
        std::string_view name;
        double microseconds;
    };
    constexpr std::array<NamedDuration, 8> units{{{"ns", "nsec", "nanosecond", 1e-3},
                                                  {"us", "usec", "microsecond", 1},
                                                  {"ms", "msec", "millisecond", 1e3},
                                                  {"s", "sec", "second", 1e6},
                                                  {"m", "min", "minute", 60e6},
                                                  {"h", "hr", "hour", 3600e6},
                                                  {"d", "day", "day", 86400e6},
                                                  {"w", "wk", "week", 7 * 86400e6}}};
    word = is_one_of(word, {"\u00B5s", "\u03BCs"}) ? "us" : word;
    const std::string_view singular = word.substr(0, word.size() - (word.ends_with('s') ? 1 : 0));
    for (const NamedDuration& unit : units) {
        if (word == unit.symbol || singular == unit.abbreviation || singular == unit.name) {
            return unit.microseconds;
        }
    }
    return std::nullopt;
}

} // namespace texeldb::datasets
