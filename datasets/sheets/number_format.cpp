#include "sheets/number_format.hpp"

#include "common/names.hpp"
#include "sheets/xml.hpp"

#include <chrono>
#include <cmath>

namespace texeldb::datasets::xlsx {
namespace {

using Kind = NumberFormat::Kind;

constexpr std::int64_t day_milliseconds = 86'400'000;

/// A code's first section in lower case, without literal text, colours, conditions and locales.
/// A count of elapsed time, such as [h], leaves its opening bracket.
std::string symbols_of(std::string_view code) {
    std::string symbols;
    for (std::size_t i = 0; i < code.size() && code[i] != ';'; ++i) {
        if (code[i] == '"' || code[i] == '[') {
            const bool is_bracket = code[i] == '[';
            const std::size_t end = std::min(code.find(is_bracket ? ']' : '"', i + 1), code.size());
            const std::string inside = lower_case(code.substr(i + 1, end - i - 1));
            if (is_bracket && is_one_of(inside, {"h", "hh", "m", "mm", "s", "ss"})) {
                symbols += '[' + inside;
            }
            i = end;
        } else if (contains(std::string_view("\\_*"), code[i])) {
            ++i;
        } else {
            symbols += code[i];
        }
    }
    return lower_case(symbols);
}

std::string shortest(double value, std::chars_format style) {
    std::array<char, 400> text{}; // Room for any double in full.
    return {text.data(), std::to_chars(text.data(), &text.back(), value, style).ptr};
}

std::string plain_text(std::string_view stored, double value) {
    if (value != std::floor(value)) {
        return fmt::format("{}", value);
    }
    if (std::abs(value) < 1e15) {
        return std::to_string(static_cast<std::int64_t>(value));
    }
    // A spreadsheet turns the digits after the 15th into zeros. As 4.1E+15, such an id is refused.
    const std::string_view digits = stored.substr(stored.starts_with('-') ? 1 : 0);
    if (std::ranges::all_of(digits, is_digit) && digits.find_last_not_of('0') >= 15) {
        return std::string(stored);
    }
    return detail::replace_all(shortest(value, std::chars_format::scientific), "e", "E");
}

/// Moves the decimal point, since a multiplication would round.
std::string percent_text(double value) {
    std::string text = shortest(std::abs(value), std::chars_format::fixed);
    if (text.size() > 50) {
        return fmt::format("{}%", value * 100);
    }
    const std::size_t point = std::min(text.find('.'), text.size());
    text.erase(point, 1);
    text.resize(std::max(text.size(), point + 2), '0');
    if (text.size() > point + 2) {
        text.insert(point + 2, ".");
    }
    text.erase(0, std::min(text.find_first_not_of('0'), point + 1));
    return (value < 0 ? "-" : "") + text + "%";
}

std::string clock_text(std::int64_t milliseconds) {
    const std::int64_t seconds = milliseconds / 1000;
    const std::string text =
        fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    return milliseconds % 1000 == 0 ? text : fmt::format("{}.{:03}", text, milliseconds % 1000);
}

std::string day_text(std::int64_t serial, DateSystem dates) {
    namespace chrono = std::chrono;
    if (dates == DateSystem::from_1900 && serial >= 0 && serial <= 60) {
        // As Excel shows them, so that days 0 and 60 do not pass for dates.
        return serial <= 31 ? fmt::format("1900-01-{:02}", serial)
                            : fmt::format("1900-02-{:02}", serial - 31);
    }
    const chrono::sys_days epoch =
        dates == DateSystem::from_1904 ? chrono::year(1904) / 1 / 1 : chrono::year(1899) / 12 / 30;
    const chrono::year_month_day day(epoch + chrono::days(serial));
    if (day.year() < chrono::year(1) || day.year() > chrono::year(9999)) {
        fail(ErrorKind::data, "it has the format of a date, but day {} is out of range", serial);
    }
    return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(day.year()),
                       static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()));
}

/// To the millisecond: a spreadsheet shows no more, and a fraction of a day is never exact.
std::string time_text(double days, Kind kind, DateSystem dates) {
    if (std::abs(days) > 1e7) {
        fail(ErrorKind::data, "it has the format of a time, but day {} is out of range", days);
    }
    const std::int64_t all = std::llround(days * day_milliseconds);
    if (kind == Kind::duration || (kind == Kind::time && all <= day_milliseconds)) {
        return (all < 0 ? "-" : "") + clock_text(std::abs(all));
    }
    const std::int64_t clock = (all % day_milliseconds + day_milliseconds) % day_milliseconds;
    const std::string day = day_text((all - clock) / day_milliseconds, dates);
    return kind == Kind::date && clock == 0 ? day : day + " " + clock_text(clock);
}

} // namespace

NumberFormat NumberFormat::built_in(std::size_t id) {
    const auto is_in = [&](std::size_t first, std::size_t last) {
        return id >= first && id <= last;
    };
    // Those from 27 to 36 and from 50 up are for East Asia and Thailand.
    if (is_in(9, 10) || is_in(67, 68)) {
        return {Kind::percent};
    }
    if (id == 22 || id == 77) {
        return {Kind::timestamp};
    }
    if (id == 46 || id == 79) {
        return {Kind::duration};
    }
    if (is_in(18, 21) || is_in(32, 33) || is_in(45, 47) || is_in(75, 80)) {
        return {Kind::time};
    }
    const bool is_date = is_in(14, 17) || is_in(27, 36) || is_in(50, 58) || is_in(71, 81);
    return {is_date ? Kind::date : Kind::plain};
}

NumberFormat NumberFormat::parse(std::string_view code) {
    const std::string symbols = symbols_of(code);
    const auto has_any = [&](std::string_view letters) {
        return symbols.find_first_of(letters) != std::string::npos;
    };
    if (code.size() > 1 && code.size() <= 32 && code.find_first_not_of('0') == std::string::npos) {
        return {Kind::padded, code.size()};
    }
    if (symbols.find("general") != std::string::npos || symbols == "standard") {
        return {};
    }
    // A time has no place for digits, but for those of a second's fraction: "0.0 mm" is a length.
    if (symbols.find_first_of("0#?") < symbols.find("s.0")) {
        return {has_any("%") ? Kind::percent : Kind::plain};
    }
    if (has_any("[")) {
        return {Kind::duration};
    }
    if (has_any("hs")) {
        return {has_any("dy") ? Kind::timestamp : Kind::time};
    }
    return {has_any("dmy") ? Kind::date : Kind::plain};
}

std::string NumberFormat::text(std::string_view stored, DateSystem dates) const {
    const std::optional<double> value = number_in<double>(stored);
    if (!value) {
        fail(ErrorKind::data, "it is damaged: {} is stored as a number", excerpt(stored));
    }
    if (!std::isfinite(*value)) {
        return fmt::format("{}", *value);
    }
    if (is_time()) {
        return time_text(*value, kind, dates);
    }
    if (kind == Kind::percent) {
        return percent_text(*value);
    }
    const std::string plain = plain_text(stored, *value);
    return std::ranges::all_of(plain, is_digit) ? fmt::format("{:0>{}}", plain, digits) : plain;
}

} // namespace texeldb::datasets::xlsx
