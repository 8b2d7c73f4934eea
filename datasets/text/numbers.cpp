#include "text/numbers.hpp"

#include "common/names.hpp"

#include <charconv>
#include <cmath>
#include <limits>

namespace texeldb::datasets {
namespace {

using Form = Number::Form;

constexpr std::array<double, 16> powers_of_ten{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                               1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

Number integer(std::uint64_t magnitude) {
    return {.value = static_cast<double>(magnitude), .magnitude = magnitude, .form = Form::integer};
}

Number negated(Number number) {
    number.value = -number.value;
    number.negative = true;
    return number;
}

std::string_view take_digits(std::string_view& text) {
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
    text.remove_prefix(digits.size());
    return digits;
}

std::optional<std::uint64_t> to_unsigned(std::string_view digits, int base = 10) {
    std::uint64_t value = 0;
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(end - digits.size(), end, value, base);
    return stop == end && error == std::errc() ? std::optional(value) : std::nullopt;
}

/// The common case: digits and at most one mark, few enough that one division rounds correctly.
/// It fills in the caller's number, since copying one costs as much as reading it.
bool parse_short(std::string_view text, char mark, Number& number) {
    number.negative = take(text, "-");
    const double sign = number.negative ? -1 : 1;
    std::int64_t digits = 0;
    const char* at = text.data();
    const char* end = at + std::min<std::size_t>(text.size(), 18);
    const auto read_digits = [&] {
        const char* first = at;
        for (; at != end && is_digit(*at); ++at) {
            digits = digits * 10 + (*at - '0');
        }
        return static_cast<std::size_t>(at - first);
    };
    const std::size_t before = read_digits();
    number.magnitude = digits;
    const auto whole_part = static_cast<double>(digits);
    if (before == text.size()) {
        number.value = sign * whole_part;
        number.form = Form::integer;
        number.padded = before > 1 && text[0] == '0';
        return before > 0;
    }
    if (text.size() < 2 || text.size() > powers_of_ten.size() || *at++ != mark) {
        return false;
    }
    const std::size_t after = read_digits();
    const double size = static_cast<double>(digits) / powers_of_ten[after];
    number.value = sign * size;
    number.form = size == whole_part ? Form::whole : Form::real;
    number.marked = true;
    return at == end;
}

Number parse_ipv4(std::string_view text) {
    std::uint64_t address = 0;
    for (int part = 0; part < 4; ++part) {
        const bool dotted = part == 0 || take(text, ".");
        const std::string_view digits = take_digits(text);
        const std::uint64_t byte = to_unsigned(digits).value_or(256);
        if (!dotted || digits.size() > 3 || byte > 255) {
            return {};
        }
        address = address << 8 | byte;
    }
    Number number = text.empty() ? integer(address) : Number{};
    number.address = text.empty();
    return number;
}

/// The parts of a decimal, with its thousands marks gone.
struct Digits {
    std::string whole;
    std::string_view fraction;
    std::int64_t exponent = 0;
    bool is_integer = true;
    bool marked = false;
    bool has_capital_e = false; ///< And a plus after it, as from a spreadsheet.
};

/// Reads 1,234,567 and the Indian 12,34,567.
bool take_groups(std::string_view& text, DecimalMark mark, Digits& digits) {
    const std::array<std::string_view, 7> separators{
        mark == DecimalMark::point ? "," : ".", " ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"};
    const auto* separator = std::ranges::find_if(
        separators, [&](std::string_view candidate) { return text.starts_with(candidate); });
    if (separator == separators.end()) {
        return true;
    }
    if (digits.whole.empty() || digits.whole.size() > 3 || digits.whole[0] == '0') {
        return false;
    }
    digits.marked = separator == separators.begin();
    const std::size_t shortest = *separator == "," ? 2 : 3;
    std::string_view group;
    while (take(text, *separator)) {
        group = take_digits(text);
        if (group.size() < shortest || group.size() > 3) {
            return false;
        }
        digits.whole += group;
    }
    return group.size() == 3;
}

bool take_exponent(std::string_view& text, Digits& digits) {
    // Fortran drops the letter before an exponent of three digits: 0.1234-105.
    const bool bare = digits.fraction.size() >= 3 && text.size() == 4 && text[1] != '0' &&
                      (text[0] == '+' || text[0] == '-');
    if (!bare && (text.empty() || !contains(std::string_view("eEdD"), text[0]))) {
        return true;
    }
    const bool fortran = text[0] == 'd' || text[0] == 'D';
    digits.has_capital_e = text.starts_with("E+");
    text.remove_prefix(bare ? 0 : 1);
    const bool negative = take(text, "-");
    const bool has_sign = negative || take(text, "+");
    const auto size = to_unsigned(take_digits(text));
    // 12D3 is a part number, and 00E9 a code point.
    const bool padded = digits.whole.size() > 1 && digits.whole[0] == '0';
    if (!size || *size > 9999 || (digits.is_integer && !has_sign && (fortran || padded))) {
        return false;
    }
    digits.exponent = static_cast<std::int64_t>(negative ? 0 - *size : *size);
    digits.is_integer = false;
    return true;
}

/// The exact value, if it is a whole number within 64 bits.
std::optional<std::uint64_t> exact_magnitude(const Digits& digits) {
    std::string all = digits.whole + std::string(digits.fraction);
    std::int64_t exponent = digits.exponent - std::ssize(digits.fraction);
    for (; exponent < 0 && all.ends_with('0'); ++exponent) {
        all.pop_back();
    }
    if (all.empty()) {
        return 0;
    }
    return exponent < 0 ? std::nullopt : to_unsigned(all.append(exponent, '0'));
}

/// A spreadsheet shows, and saves, 4006381333931 as 4.00638E+12, and in a narrow column does so
/// to shorter numbers. R and Python write 1e+12 only for that very number.
bool is_spoiled(const Digits& digits, double value) {
    if (digits.is_integer ||
        (digits.fraction.empty() && digits.exponent > 0 && !digits.has_capital_e)) {
        return false;
    }
    const bool lacks_digits = digits.exponent > std::ssize(digits.fraction);
    const double least = digits.has_capital_e && !digits.fraction.empty() ? 1e5 : 1e11;
    return value > 0x1p53 || (lacks_digits && value >= least);
}

/// `plain` is the same number in the form that `from_chars` takes.
Number to_number(const Digits& digits, std::string_view plain) {
    Number number{.form = Form::real, .marked = digits.marked};
    const char* first = plain.data();
    if (std::from_chars(first, first + plain.size(), number.value).ec != std::errc()) {
        return digits.exponent < 0 ? number : Number{}; // Too small is 0; too large is no number.
    }
    const bool may_be_whole = number.value <= 0x1p64 && number.value == std::floor(number.value);
    if (const auto exact = may_be_whole ? exact_magnitude(digits) : std::nullopt) {
        number.magnitude = *exact;
        number.form = digits.is_integer ? Form::integer : Form::whole;
    } else if (digits.is_integer) {
        number.form = Form::huge;
    }
    number.spoiled = is_spoiled(digits, number.value) ||
                     (number.form == Form::whole && number.is_rounded() && number.value == 0x1p53);
    number.padded = digits.is_integer && digits.whole.size() > 1 && digits.whole[0] == '0';
    return number;
}

Number parse_decimal(const std::string_view all, DecimalMark mark) {
    std::string_view text = all;
    Digits digits;
    digits.whole = take_digits(text);
    const std::size_t ungrouped = digits.whole.size();
    if (!take_groups(text, mark, digits)) {
        return {};
    }
    if (take(text, mark == DecimalMark::point ? "." : ",")) {
        digits.fraction = take_digits(text);
        digits.is_integer = false;
        digits.marked = true;
    }
    const bool has_digits = !digits.whole.empty() || !digits.fraction.empty();
    const bool fortran = !text.empty() && text[0] != 'e' && text[0] != 'E';
    if (!has_digits || !take_exponent(text, digits) || !text.empty()) {
        return {};
    }
    if (mark == DecimalMark::point && !fortran && digits.whole.size() == ungrouped) {
        return to_number(digits, all);
    }
    return to_number(digits,
                     fmt::format("{}.{}e{}", digits.whole, digits.fraction, digits.exponent));
}

Number parse_unsigned(std::string_view text, DecimalMark mark) {
    if (const Number number = parse_decimal(text, mark)) {
        return number;
    }
    if (text.size() > 20) {
        return {};
    }
    const std::string word = lower_case(text);
    if (is_one_of(word, {"inf", "infinity", "\u221E", "1.#inf"})) {
        return {.value = std::numeric_limits<double>::infinity(), .form = Form::real};
    }
    if (is_one_of(word, {"nan", "nan(ind)", "1.#qnan", "1.#ind"})) {
        return {.value = std::numeric_limits<double>::quiet_NaN(), .form = Form::real};
    }
    return word.starts_with("0x") || word.starts_with("u+") ? parse_hex(word) : Number{};
}

Number parse_unusual(std::string_view text, DecimalMark mark) {
    text = without_padding(text);
    if (take(text, "-") || take(text, "\u2212")) {
        return negated(parse_unsigned(text, mark));
    }
    if (text.ends_with('-')) {
        return negated(parse_decimal(text.substr(0, text.size() - 1), mark));
    }
    if (take(text, "+")) {
        Number number = parse_unsigned(text, mark);
        number.plus = true;
        return number;
    }
    Number address = std::ranges::count(text, '.') == 3 ? parse_ipv4(text) : Number{};
    if (!address) {
        return parse_unsigned(text, mark);
    }
    // Thousands come in threes, which most addresses fail at a glance.
    const bool in_threes = text.size() >= 13 && text[text.size() - 12] == '.';
    const Number grouped = in_threes ? parse_decimal(text, DecimalMark::comma) : Number{};
    address.marked = grouped.marked;
    return grouped && mark == DecimalMark::comma ? grouped : address;
}

} // namespace

bool Number::is_rounded() const {
    const double size = std::abs(value);
    if (size < 0x1p53 || form == Form::real) {
        return false;
    }
    return size >= 0x1p64 || static_cast<std::uint64_t>(size) != magnitude;
}

Number parse_number(std::string_view text, DecimalMark mark) {
    Number number;
    if (!parse_short(text, mark == DecimalMark::point ? '.' : ',', number)) {
        number = parse_unusual(text, mark);
    }
    return number;
}

Number parse_hex(std::string_view text) {
    text = trimmed(text);
    if (is_one_of(text.substr(0, 2), {"0x", "0X", "U+", "u+"})) {
        text.remove_prefix(2);
    }
    const auto magnitude = to_unsigned(text, 16);
    return magnitude ? integer(*magnitude) : Number{};
}

bool is_spreadsheets_float(std::string_view text) {
    return text.size() >= 5 && text[text.size() - 3] == '+' &&
           parse_number(text, contains(text, ',') ? DecimalMark::comma : DecimalMark::point)
               .spoiled;
}

double require_number(std::string_view text, std::string_view flag) {
    const Number number = parse_number(text);
    if (!number || !std::isfinite(number.value)) {
        fail(ErrorKind::usage, "{} needs a number, not {}", flag, excerpt(text));
    }
    return number.value;
}

std::optional<bool> parse_boolean(std::string_view text, bool loosely) {
    const std::string word = lower_case(trimmed(text));
    if (word == "true" || (loosely && is_one_of(word, {"1", "t", "yes", "y"}))) {
        return true;
    }
    if (word == "false" || (loosely && is_one_of(word, {"0", "f", "no", "n"}))) {
        return false;
    }
    return std::nullopt;
}

std::string_view without_padding(std::string_view text) {
    for (const std::string_view no_break : {"\u00A0", "\u202F"}) {
        text = trimmed(text);
        take(text, no_break);
        text.remove_suffix(text.ends_with(no_break) ? no_break.size() : 0);
    }
    return text;
}

} // namespace texeldb::datasets
