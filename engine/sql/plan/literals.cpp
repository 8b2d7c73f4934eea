#include "sql/plan/literals.hpp"

#include "base/text.hpp"
#include "column/decimals.hpp"
#include "column/exact.hpp"
#include "plan/plan.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <limits>

namespace texeldb::detail::sql {
namespace {

template <class Number>
std::optional<Number> read_number(std::string_view text) {
    text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
    Number number{};
    const char* const end = text.data() + text.size();
    const auto read = std::from_chars(end - text.size(), end, number);
    return read.ec == std::errc() && read.ptr == end ? std::optional(number) : std::nullopt;
}

/// Reads the parts of a time or an address. Once one is wrong, `done` says so.
class Scanner {
public:
    explicit Scanner(std::string_view text) : rest_(text) {}

    bool accept(char mark) {
        const bool found = rest_.starts_with(mark);
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }
    void expect(char mark) { good_ = accept(mark) && good_; }

    std::string_view digits() {
        const std::string_view run = rest_.substr(0, rest_.find_first_not_of("0123456789"));
        rest_.remove_prefix(run.size());
        return run;
    }

    int number(std::size_t fewest_digits, int greatest) {
        const std::string_view run = digits();
        const int value = read_number<int>(run).value_or(-1);
        good_ = good_ && run.size() >= fewest_digits && value >= 0 && value <= greatest;
        return good_ ? value : 0;
    }

    /// The digits after a point, of which none past the ninth may count.
    std::chrono::nanoseconds fraction() {
        std::string run(digits());
        good_ = good_ && run.find_first_not_of('0', 9) == std::string::npos;
        run.resize(9, '0');
        return std::chrono::nanoseconds(*read_number<int>(run));
    }

    [[nodiscard]] bool done() const { return good_ && rest_.empty(); }

private:
    std::string_view rest_;
    bool good_ = true;
};

/// A time of day and any zone, as the time since midnight UTC.
std::chrono::nanoseconds read_clock(Scanner& scanner) {
    using namespace std::chrono;
    nanoseconds time = hours(scanner.number(1, 23));
    scanner.expect(':');
    time += minutes(scanner.number(2, 59));
    if (scanner.accept(':')) {
        time += seconds(scanner.number(2, 59));
        time += scanner.accept('.') ? scanner.fraction() : nanoseconds(0);
    }
    if (const bool east = scanner.accept('+'); east || scanner.accept('-')) {
        minutes offset = hours(scanner.number(2, 23));
        offset += minutes(scanner.accept(':') ? scanner.number(2, 59) : 0);
        return east ? time - offset : time + offset;
    }
    scanner.accept('Z');
    return time;
}

std::optional<Value> read_time(std::string_view text) {
    using namespace std::chrono;
    Scanner scanner(text);
    const year its_year(scanner.number(4, 9999));
    scanner.expect('-');
    const int its_month = scanner.number(1, 12);
    scanner.expect('-');
    const year_month_day date = its_year / its_month / scanner.number(1, 31);
    const bool has_clock = scanner.accept('T') || scanner.accept(' ');
    const nanoseconds time = has_clock ? read_clock(scanner) : nanoseconds(0);
    if (!scanner.done() || !date.ok()) {
        return std::nullopt;
    }
    const microseconds whole = sys_days(date).time_since_epoch() + floor<microseconds>(time);
    const nanoseconds rest = time - floor<microseconds>(time);
    if (rest == nanoseconds(0)) {
        return Timestamp{whole.count()};
    }
    if (whole < ceil<microseconds>(nanoseconds::min()) ||
        whole > floor<microseconds>(nanoseconds::max() - rest)) {
        return std::nullopt;
    }
    return TimestampNs{(whole + rest).count()};
}

std::optional<Datum> converted(Type type, const ColumnView& one) {
    const Type from = one.type().element;
    if (!comparable(type, from)) {
        return std::nullopt;
    }
    if (is_float(type)) {
        const Datum rounded =
            Operation{Operator::cast, type, {from, from}}.apply(std::array{datum_at(one, 0)});
        const bool overflowed = std::isinf(real_of(type, rounded)) && !std::isinf(one.number(0));
        return overflowed ? std::nullopt : std::optional(rounded);
    }
    const Type wide = widened(type);
    const Floor floor = floor_in(wide, one, 0);
    const Datum value = datum_at({wide, &floor.bits, 1}, 0);
    const auto [least, greatest] = extremes_of(type);
    const bool fits = wide == Type::uint64 ||
                      (value.integer() >= least && std::cmp_less_equal(value.integer(), greatest));
    return floor.fit == Floor::Fit::exact && fits && !is_blurred(one, 0) ? std::optional(value)
                                                                         : std::nullopt;
}

/// A device may take a denormal for zero.
bool is_in_range_of_float32(double number) {
    return number == 0 || !std::isfinite(number) || std::isnormal(static_cast<float>(number));
}

} // namespace

std::optional<Value> Decimal::integer(bool next) const {
    const std::uint64_t step = next ? 1 : 0;
    const std::uint64_t most = negative ? sign_bit : std::numeric_limits<std::uint64_t>::max();
    if (!whole || *whole > most - step) {
        return std::nullopt;
    }
    const std::uint64_t size = *whole + step;
    return negative || size < sign_bit
               ? Value(static_cast<std::int64_t>(negative ? 0 - size : size))
               : Value(size);
}

Decimal read_decimal(std::string_view text) {
    const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
    Scanner scanner(text.substr(0, mark));
    Decimal decimal{.negative = scanner.accept('-')};
    scanner.accept('+');
    std::string digits(scanner.digits());
    std::int64_t point = std::ssize(digits);
    digits += scanner.accept('.') ? scanner.digits() : "";
    point += mark < text.size() ? read_number<int>(text.substr(mark + 1)).value_or(0) : 0;

    // More zeros than this on either side would change nothing.
    constexpr std::int64_t zeros = 21;
    point = std::clamp<std::int64_t>(point, 1 - zeros, std::ssize(digits) + zeros) + zeros;
    digits = std::string(zeros, '0') + digits + std::string(zeros, '0');
    decimal.whole = read_number<std::uint64_t>(std::string_view(digits).substr(0, point));
    decimal.fraction = digits.substr(point);
    decimal.fraction.erase(decimal.fraction.find_last_not_of('0') + 1);
    return decimal;
}

std::optional<std::int64_t> read_address(std::string_view text) {
    if (text.starts_with('+')) {
        return read_number<std::int64_t>(text);
    }
    Scanner scanner(text);
    std::int64_t address = scanner.number(1, 255);
    for (int part = 1; part < 4; ++part) {
        scanner.expect('.');
        address = address * 256 + scanner.number(1, 255);
    }
    return scanner.done() ? std::optional(address) : std::nullopt;
}

std::optional<Value> read_value(Type type, std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
    text = text.substr(0, text.find_last_not_of(' ') + 1);
    if (is_time(type)) {
        return read_time(text);
    }
    if (const std::string word = lower_case(text); word == "true" || word == "false") {
        return type == Type::boolean ? std::optional<Value>(word == "true") : std::nullopt;
    }
    if (const auto integer = read_number<std::int64_t>(text)) {
        return *integer;
    }
    if (const auto integer = read_number<std::uint64_t>(text)) {
        return *integer;
    }
    const auto real = read_number<double>(text);
    if (!real) {
        return is_integer(type) ? std::optional<Value>(read_address(text)) : std::nullopt;
    }
    if (is_float(type)) {
        return *real;
    }
    const Decimal decimal = read_decimal(text);
    return std::isfinite(*real) && decimal.fraction.empty() ? decimal.integer(false) : std::nullopt;
}

std::optional<Datum> read_as(Type type, std::string_view text) {
    const auto value = read_value(type, text);
    return value ? value_as(type, *value) : std::nullopt;
}

std::string_view spelling_of(Type type) {
    if (is_128_bit(type)) {
        return type == Type::ip ? "an address is '10.0.0.1' or '2001:db8::1'"
                                : "a UUID is '123e4567-e89b-12d3-a456-426614174000'";
    }
    if (is_time(type)) {
        return type == Type::date
                   ? "a date is '2024-02-29'; with a time of day, write TIMESTAMP '...'"
                   : "a timestamp is '2024-02-29 12:00:00', in UTC or with a zone such as +01:00; "
                     "nanoseconds need TIMESTAMP_NS, which has the years 1678 to 2261";
    }
    return type == Type::boolean ? "a boolean is true or false"
                                 : "CAST(... AS DOUBLE) takes any number";
}

std::optional<Datum> value_as(Type type, const Value& value) {
    using Made = std::optional<Datum>;
    return std::visit(Overloaded{[](std::monostate) -> Made { return null_datum; },
                                 [&](const std::string& text) { return read_as(type, text); },
                                 [&](const auto&) { return converted(type, view_of(value)); }},
                      value);
}

ColumnView view_of(const Value& value) {
    return std::visit(
        []<class T>(const T& one) -> ColumnView {
            if constexpr (Scalar<T>) {
                return {type_of<T>(), &one, 1};
            } else {
                throw std::logic_error("this value is no scalar");
            }
        },
        value);
}

bool fits_float32(double written) {
    return reads_back_from_float32(written) ||
           (is_in_range_of_float32(written) && static_cast<float>(written) == written);
}

bool is_near_float32(double number) {
    const bool is_an_integer =
        number == std::floor(number) && std::abs(number) < whole_limit(Type::float64);
    return is_an_integer ? fits_float32(number) : is_in_range_of_float32(number);
}

std::string describe(const Value& value) {
    return std::visit(Overloaded{[](std::monostate) { return std::string("null"); },
                                 [](const std::string& text) { return "'" + text + "'"; },
                                 [&](const auto&) { return view_of(value).format(0); }},
                      value);
}

} // namespace texeldb::detail::sql
