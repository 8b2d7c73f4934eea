#pragma once

#include "common/base.hpp"

namespace texeldb::datasets {

/// The decimal mark. The other one may group thousands, as may spaces and apostrophes.
enum class DecimalMark : std::uint8_t { point, comma };

/// A number as it was written. An integer never passes through a float.
struct Number {
    enum class Form : std::uint8_t {
        none,    ///< Not a number.
        integer, ///< `magnitude` is exact.
        whole,   ///< The same, but written as 12.0 or 1e3.
        huge,    ///< An integer beyond 64 bits.
        real,
    };

    double value = 0; ///< The nearest double.
    std::uint64_t magnitude = 0;
    Form form = Form::none;
    bool negative = false;
    bool padded = false;  ///< An integer with leading zeros, which may be a code.
    bool marked = false;  ///< Its meaning depends on the decimal mark.
    bool address = false; ///< It was read as IPv4.
    bool plus = false;    ///< It was written with that sign.
    /// As an id it may have lost digits on its way through a float: 4.00638E+12, or a whole float
    /// beyond 2^53.
    bool spoiled = false;
    std::uint8_t symbol = 0; ///< Which currency or percent sign it had; 0 for none.

    explicit operator bool() const { return form != Form::none; }
    [[nodiscard]] bool is_whole() const { return form == Form::integer || form == Form::whole; }
    /// Unlike 10.0.0.1, 192.168.100.200 could be a number with its thousands marked.
    [[nodiscard]] bool is_surely_address() const { return address && !marked; }
    /// +15555550100
    [[nodiscard]] bool may_be_telephone() const {
        return plus && form == Form::integer && !marked && magnitude >= 10'000'000;
    }
    /// Whether it is whole and within the range of this integer type.
    [[nodiscard]] bool fits(Type type) const {
        const bool wide = type == Type::int64 || type == Type::uint64;
        const std::uint64_t all_ones = ~std::uint64_t{0} >> (wide ? 0 : 64 - 8 * size_of(type));
        const std::uint64_t most_below_zero = is_signed(type) ? all_ones / 2 + 1 : 0;
        return is_whole() && magnitude <= (negative ? most_below_zero : all_ones - most_below_zero);
    }
    /// Whether it is an integer that `value` does not equal.
    [[nodiscard]] bool is_rounded() const;
    /// A whole number in two's complement.
    [[nodiscard]] std::uint64_t bits() const { return negative ? 0 - magnitude : magnitude; }
};

/// Takes decimals, exponents with E or D, grouped thousands, inf and nan, typographic and trailing
/// minus signs, 0x41, U+0041 and dotted IPv4 addresses, with blanks around them.
Number parse_number(std::string_view text, DecimalMark mark = DecimalMark::point);
/// Hexadecimal digits, with or without a prefix.
Number parse_hex(std::string_view text);
/// Whether it is 4.00638E+12 or the like. Quick for other text.
bool is_spreadsheets_float(std::string_view text);
/// For an option's value; `flag` names it in the error.
double require_number(std::string_view text, std::string_view flag);

/// true or false in any letter case; if `loosely`, also 1, 0, yes, no and their initials.
std::optional<bool> parse_boolean(std::string_view text, bool loosely);

/// Without blanks, or the no-break spaces that web pages and spreadsheets pad with.
std::string_view without_padding(std::string_view text);

} // namespace texeldb::datasets
