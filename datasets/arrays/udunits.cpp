#include "arrays/udunits.hpp"

#include "text/times.hpp"

#include <cmath>

namespace texeldb::datasets::udunits {
namespace {

constexpr std::int64_t second = 1'000'000'000;

/// Reads "date [clock [zone]]" in lower case. Each may be broken, as 2000-1-2 3:04 +1:30 is, or
/// packed, as 20000102T0304 +130 is.
class EpochParser {
public:
    explicit EpochParser(std::string_view text) : text_(trimmed(text)) {}

    std::optional<Epoch> parse() {
        Epoch epoch = date();
        const bool marked = take(text_, "t") || take(text_, "_");
        const bool has_clock = marked || (!blanks().empty() && is_digit(text_[0]));
        epoch.nanoseconds = has_clock ? clock() : 0;
        const std::int64_t east = zone();
        epoch.nanoseconds -= east;
        // Straight after a date, UDUNITS takes "+1:00" for a clock, and other readers for a zone.
        require(has_clock || east == 0);
        return is_sound_ && text_.empty() ? std::optional(epoch) : std::nullopt;
    }

private:
    void require(bool holds) { is_sound_ = is_sound_ && holds; }

    std::string_view blanks() { return text_ = trimmed(text_); }

    [[nodiscard]] std::size_t digits_ahead() const {
        return static_cast<std::size_t>(std::ranges::find_if_not(text_, is_digit) - text_.begin());
    }

    /// From one digit to `most`.
    int number(std::size_t most) {
        const std::size_t count = std::min(most, digits_ahead());
        require(count > 0);
        int value = 0;
        for (const char digit : text_.substr(0, count)) {
            value = 10 * value + (digit - '0');
        }
        text_.remove_prefix(count);
        return value;
    }

    Epoch date() {
        const bool negative = take(text_, "-");
        const std::size_t year_digits = digits_ahead();
        const bool packed = year_digits > 4;
        require(!packed || year_digits == 6 || year_digits == 8);
        Epoch epoch{.year = number(4) * (negative ? -1 : 1)};
        for (unsigned* part : {&epoch.month, &epoch.day}) {
            if (packed ? digits_ahead() > 0
                       : take(text_, "-") || (year_digits == 4 && take(text_, "/"))) {
                *part = static_cast<unsigned>(number(2));
            }
        }
        require(digits_ahead() == 0);
        return epoch;
    }

    /// Hours, minutes and seconds, of which the later ones may be absent.
    std::int64_t clock() {
        const std::size_t digits = digits_ahead();
        const bool packed = digits > 2;
        std::int64_t seconds = 3600 * number(packed ? 2 - digits % 2 : 2);
        bool is_whole = true;
        for (const int worth : {60, 1}) {
            is_whole = packed ? digits_ahead() > 0 : take(text_, ":");
            const int part = is_whole ? number(2) : 0;
            require(part < 60);
            seconds += worth * part;
        }
        require(seconds <= 86'400 && digits_ahead() == 0);
        return seconds * second + (is_whole && take(text_, ".") ? fraction() : 0);
    }

    std::int64_t fraction() {
        std::int64_t nanoseconds = 0;
        for (std::int64_t worth = second / 10; digits_ahead() > 0; worth /= 10) {
            nanoseconds += worth * number(1);
        }
        return nanoseconds;
    }

    /// Nanoseconds east of UTC.
    std::int64_t zone() {
        skip_utc();
        const bool west = take(text_, "-");
        const bool has_offset = west || take(text_, "+") || digits_ahead() > 0;
        const std::int64_t offset = has_offset ? clock() : 0;
        if (offset == 0) {
            skip_utc();
        }
        return west ? -offset : offset;
    }

    void skip_utc() {
        blanks();
        for (const std::string_view name : {"utc", "gmt", "ut", "z"}) {
            take(text_, name);
        }
        blanks();
    }

    std::string_view text_;
    bool is_sound_ = true;
};

} // namespace

std::optional<std::int64_t> nanoseconds_in(std::string_view word) {
    // "m" is a metre, and "Ms" a megasecond.
    const bool is_other = is_one_of(word, {"m", "M", "Ms", "w", "W"});
    const auto microseconds =
        is_one_of(word, {"µs", "μs"}) ? std::optional(1.0) : time_unit(lower_case(word));
    return microseconds && !is_other ? std::optional(std::llround(*microseconds * 1000))
                                     : std::nullopt;
}

bool has_epoch(std::string_view unit) {
    const std::string_view tick = take_word(unit);
    const std::string link = lower_case(take_word(unit));
    return link == "since" ||
           (nanoseconds_in(tick) && is_one_of(link, {"after", "from", "ref", "@"}));
}

std::optional<TimeUnit> parse_time_unit(std::string_view unit) {
    if (!has_epoch(unit)) {
        return std::nullopt;
    }
    const auto tick = nanoseconds_in(take_word(unit));
    take_word(unit);
    const auto epoch = EpochParser(lower_case(unit)).parse();
    return tick && epoch ? std::optional(TimeUnit{*tick, *epoch}) : std::nullopt;
}

} // namespace texeldb::datasets::udunits
