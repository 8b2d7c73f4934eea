#pragma once

#include "common/base.hpp"

#include <map>

namespace texeldb::datasets {

/// A unit of measure, understood just far enough to tell its spellings from other units.
/// "m/s", "m s-1" and "metres per second" are one. Nothing is ever converted.
class Unit {
public:
    explicit Unit(std::string_view text);

    /// Otherwise it has a word that is no common unit, and agrees only with that same word.
    [[nodiscard]] bool is_known() const { return is_known_; }
    /// Such as "length"; empty unless it is a single common unit.
    [[nodiscard]] std::string_view quantity() const { return quantity_; }
    /// 'n', 'e', 's' or 'w' for degrees that say which way they count, and otherwise 0.
    [[nodiscard]] char direction() const { return direction_; }

    /// A direction or an epoch counts only if both have one.
    [[nodiscard]] bool agrees_with(const Unit& other) const;

private:
    void multiply(std::string_view factors, int sign);
    void multiply_by_word(std::string_view word, int power);

    std::map<std::string, int> powers_; ///< By each factor's usual symbol.
    std::string epoch_;                 ///< What follows "since", in one spelling.
    std::string_view quantity_;
    char direction_ = 0;
    bool is_known_ = true;
};

/// Whether a column counts in percent: by its unit, or else by the one in its name's brackets.
bool counts_percent(std::string_view name, std::string_view unit);

} // namespace texeldb::datasets
