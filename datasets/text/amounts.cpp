#include "text/amounts.hpp"

#include "common/names.hpp"

#include <charconv>
#include <cmath>

namespace texeldb::datasets {
namespace {

/// What `Number::symbol` counts in. One that ends another comes after it.
constexpr auto symbols = std::to_array<std::string_view>(
    {"",    "%",   "‰",   "US$", "CA$", "AU$", "NZ$", "HK$", "MX$", "NT$", "C$",  "A$",  "S$",
     "R$",  "CN¥", "JP¥", "$",   "£",   "¥",   "￥",  "₹",   "₩",   "€",   "₽",   "₺",   "₪",
     "₫",   "฿",   "₴",   "₦",   "₱",   "¢",   "円",  "元",  "zł",  "Kč",  "kr.", "kr",  "Fr.",
     "Rs.", "Rs",  "Rp",  "USD", "EUR", "GBP", "JPY", "CNY", "CHF", "CAD", "AUD", "NZD", "HKD",
     "SGD", "INR", "KRW", "BRL", "MXN", "ZAR", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "RUB"});

constexpr std::uint8_t percent = 1;
constexpr std::uint8_t permille = 2;

constexpr bool is_ratio(std::uint8_t symbol) { return symbol == percent || symbol == permille; }

/// Removes a symbol from either end. One of letters stands apart, as USD5 may be a code.
std::uint8_t take_symbol(std::string_view& text) {
    for (std::size_t i = 1; i < symbols.size(); ++i) {
        const std::string_view symbol = symbols[i];
        const bool leads = text.starts_with(symbol);
        if (!leads && !text.ends_with(symbol)) {
            continue;
        }
        const std::string_view rest =
            text.substr(leads ? symbol.size() : 0, text.size() - symbol.size());
        const std::string_view bare = without_padding(rest);
        if (bare.size() != rest.size() || !std::ranges::all_of(symbol, is_letter)) {
            text = bare;
            return static_cast<std::uint8_t>(i);
        }
    }
    return 0;
}

/// Removes a sign or the brackets that stand for a minus: -1, 1, or 0 for neither.
int take_sign(std::string_view& text) {
    int sign = 0;
    if (text.starts_with('(') && text.ends_with(')')) {
        text = text.substr(1, text.size() - 2);
        sign = -1;
    } else if (take(text, "-") || take(text, "\u2212")) {
        sign = -1;
    } else if (take(text, "+")) {
        sign = 1;
    }
    text = without_padding(text);
    return sign;
}

/// Moves the decimal point, since a division would round a second time: 1.1 / 100 is not 0.011.
double shifted(double value, std::string_view exponent) {
    std::array<char, 400> text; // Room for any double in full.
    char* end = std::to_chars(text.data(), &text[390], value, std::chars_format::fixed).ptr;
    std::from_chars(text.data(), std::ranges::copy(exponent, end).out, value);
    return value;
}

} // namespace

Number parse_dressed(std::string_view text, DecimalMark mark) {
    if (text.size() > 64 || std::ranges::none_of(text, is_digit)) {
        return {};
    }
    text = without_padding(text);
    int sign = take_sign(text);
    const std::uint8_t symbol = take_symbol(text);
    sign = sign != 0 ? sign : take_sign(text);
    const bool is_decimal = !text.empty() &&
                            (is_digit(text[0]) || text[0] == '.' || text[0] == ',') &&
                            text.find_first_of("xX") == std::string_view::npos;
    Number number = is_decimal && (symbol != 0 || sign < 0) ? parse_number(text, mark) : Number{};
    if (!number || number.address || (number.negative && sign != 0)) {
        return {};
    }
    number.symbol = symbol;
    if (is_ratio(symbol)) {
        const char* exponent = symbol == percent ? "e-2" : "e-3";
        // More than 15 digits may not survive being a double on the way.
        const Number direct =
            text.size() > 15 ? parse_number(std::string(text) + exponent, mark) : Number{};
        number.value = direct ? direct.value : shifted(number.value, exponent);
        number.form = Number::Form::real;
    }
    if (sign < 0) {
        number.value = -number.value;
        number.negative = true;
    }
    return number;
}

Number in_percent(Number number) {
    if (is_ratio(number.symbol)) {
        number.value = shifted(number.value, "e2");
        number.symbol = 0;
    }
    return number;
}

std::string_view currency_of(const Number& number) {
    return is_ratio(number.symbol) ? "" : symbols.at(number.symbol);
}

bool is_currency(std::string_view symbol) {
    return contains(std::span(symbols).subspan(permille + 1), symbol);
}

bool has_point_currency(const Number& number) {
    return is_one_of(currency_of(number), {"$", "US$", "£", "¥", "￥", "₹", "₩"});
}

bool is_null_word(std::string_view text) {
    text = without_padding(text);
    if (text.size() > 16) {
        return false;
    }
    if (is_one_of(lower_case(text),
                  {"", "na", "n/a", "n.a.", "#n/a", "<na>", "null", "none", "nat", "\\n"})) {
        return true;
    }
    // A spreadsheet's formula that failed has no value either.
    if (is_one_of(text, {"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"})) {
        return true;
    }
    const auto is_dash = [&] { return is_one_of(text, {"-", "--", "\u2013", "\u2014", "\u2212"}); };
    return is_dash() || (contains(text, '-') && take_symbol(text) != 0 && is_dash());
}

void ColumnScale::see_other(const Number& number, std::string_view cell, std::uint64_t line) {
    if (number.symbol == 0 && (number.value == 0 || !std::isfinite(number.value))) {
        return;
    }
    latest_ = number.symbol;
    const bool is_other = dressed_.number && dressed_.number.symbol != number.symbol;
    if (Seen& first = number.symbol == 0 ? bare_ : is_other ? other_ : dressed_; !first.number) {
        first = {number, std::string(cell), line};
    }
}

void ColumnScale::require_one(std::string_view column) const {
    const Seen& odd = other_.number || !is_ratio(dressed_.number.symbol) ? other_ : bare_;
    if (!odd.number) {
        return;
    }
    const bool are_currencies = !is_ratio(dressed_.number.symbol) && !is_ratio(odd.number.symbol);
    const Seen& earlier = odd.line < dressed_.line ? odd : dressed_;
    const Seen& later = odd.line < dressed_.line ? dressed_ : odd;
    fail(ErrorKind::data,
         "line {}, column '{}': {} and {} on line {} mix {}; write them alike, or give --type "
         "{}=string if the column is text",
         later.line, column, excerpt(later.cell), excerpt(earlier.cell), earlier.line,
         are_currencies ? "currencies" : "percentages with other numbers", column);
}

} // namespace texeldb::datasets
