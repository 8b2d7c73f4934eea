#pragma once

#include "text/numbers.hpp"

namespace texeldb::datasets {

/// A number as accounts write it: 9%, $1,300.00, -5 €, (89.2). Not a bare one.
Number parse_dressed(std::string_view text, DecimalMark mark);

/// A number in a cell, bare or not.
inline Number parse_amount(std::string_view text, DecimalMark mark = DecimalMark::point) {
    Number number = parse_number(text, mark);
    if (!number) {
        number = parse_dressed(text, mark);
    }
    return number;
}

/// For a column that counts in percent, where 9% is 9. A number with no such sign stays as it is.
Number in_percent(Number number);

/// The number's currency; empty if it has none.
std::string_view currency_of(const Number& number);
bool is_currency(std::string_view symbol);
/// Whether its currency is one that is written with a decimal point: $, £, ¥.
bool has_point_currency(const Number& number);

/// NA, null, a dash and their like, which stand for null among numbers and dates.
bool is_null_word(std::string_view text);

/// Checks that a column's numbers are on one scale. A currency may be left out, as it often is
/// below the first row; a percent sign only from 0.
class ColumnScale {
public:
    void see(const Number& number, std::string_view cell, std::uint64_t line) {
        if (number.symbol != latest_) {
            see_other(number, cell, line);
        }
    }
    /// Throws an error that names two cells which disagree.
    void require_one(std::string_view column) const;
    [[nodiscard]] std::string_view currency() const { return currency_of(dressed_.number); }
    /// The currency, or "1" for the fractions that percentages have become.
    [[nodiscard]] std::string_view unit() const {
        return dressed_.number && currency().empty() ? "1" : currency();
    }

private:
    struct Seen {
        Number number{};
        std::string cell{};
        std::uint64_t line = 0;
    };

    void see_other(const Number& number, std::string_view cell, std::uint64_t line);

    int latest_ = -1;
    Seen bare_;
    Seen dressed_;
    Seen other_; ///< The first with another symbol than `dressed_`.
};

} // namespace texeldb::datasets
