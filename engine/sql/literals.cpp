#include "sql/literals.hpp"

#include "base/text.hpp"
#include "query/plan.hpp"
#include "table/exact.hpp"

#include <charconv>
#include <chrono>
#include <cmath>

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

    [[nodiscard]] bool done() const { return good_ && rest_.empty(); }

private:
    std::string_view rest_;
    bool good_ = true;
};

std::optional<Value> read_address(std::string_view text) {
    Scanner scanner(text);
    std::int64_t address = scanner.number(1, 255);
    for (int part = 1; part < 4; ++part) {
        scanner.expect('.');
        address = address * 256 + scanner.number(1, 255);
    }
    return scanner.done() ? std::optional<Value>(address) : std::nullopt;
}

/// A time of day and any zone, as the time since midnight UTC.
std::chrono::microseconds read_clock(Scanner& scanner) {
    using namespace std::chrono;
    microseconds time = hours(scanner.number(1, 23));
    scanner.expect(':');
    time += minutes(scanner.number(2, 59));
    if (scanner.accept(':')) {
        time += seconds(scanner.number(2, 59));
        std::string fraction(scanner.accept('.') ? scanner.digits() : "");
        fraction.resize(6, '0');
        time += microseconds(*read_number<int>(fraction));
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
    const microseconds time = has_clock ? read_clock(scanner) : microseconds(0);
    if (!scanner.done() || !date.ok()) {
        return std::nullopt;
    }
    return Timestamp{(sys_days(date).time_since_epoch() + time).count()};
}

std::optional<Value> read_value(Type type, std::string_view text) {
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
    // A double holds every integer only up to 2^53.
    if (const auto real = read_number<double>(text)) {
        return is_float(type) || std::abs(*real) < 0x1p53 ? std::optional<Value>(*real)
                                                          : std::nullopt;
    }
    return is_integer(type) ? read_address(text) : std::nullopt;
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
    return floor.fit == Floor::Fit::exact && fits ? std::optional(value) : std::nullopt;
}

template <Scalar T>
ColumnView view_of(const T& value) {
    return {type_of<T>(), &value, 1};
}

} // namespace

std::optional<Datum> read_as(Type type, std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
    const auto value = read_value(type, text.substr(0, text.find_last_not_of(' ') + 1));
    return value ? value_as(type, *value) : std::nullopt;
}

std::string_view spelling_of(Type type) {
    if (is_time(type)) {
        return type == Type::date
                   ? "a date is '2024-02-29'; with a time of day, write TIMESTAMP '...'"
                   : "a timestamp is '2024-02-29 12:00:00', in UTC or with a zone such as +01:00";
    }
    return type == Type::boolean ? "a boolean is true or false"
                                 : "CAST(... AS DOUBLE) takes any number";
}

std::optional<Datum> value_as(Type type, const Value& value) {
    using Made = std::optional<Datum>;
    return std::visit(Overloaded{[](std::monostate) -> Made { return null_datum; },
                                 [&](const std::string& text) { return read_as(type, text); },
                                 [&](const auto& one) { return converted(type, view_of(one)); }},
                      value);
}

std::string describe(const Value& value) {
    return std::visit(Overloaded{[](std::monostate) { return std::string("null"); },
                                 [](const std::string& text) { return "'" + text + "'"; },
                                 [](const auto& one) { return view_of(one).format(0); }},
                      value);
}

} // namespace texeldb::detail::sql
