#include "queries/units.hpp"

#include "common/names.hpp"

#include <charconv>

namespace texeldb::datasets {
namespace {

using Text = std::string_view;

/// The first symbol is the usual one. Names may be in the plural, and in any letter case.
struct Spellings {
    Text symbols;
    Text names;
    Text quantity{};
};

constexpr auto prefixes = std::to_array<Spellings>({{"n", "nano"},
                                                    {"u µ μ", "micro"},
                                                    {"m", "milli"},
                                                    {"c", "centi"},
                                                    {"d", "deci"},
                                                    {"h", "hecto"},
                                                    {"k", "kilo"},
                                                    {"M", "mega"},
                                                    {"G", "giga"}});

constexpr auto metric_units = std::to_array<Spellings>({{"m", "metre meter", "length"},
                                                        {"s sec secs", "second", "time"},
                                                        {"g", "gram gramme", "mass"},
                                                        {"rad", "radian", "angle"},
                                                        {"Pa", "pascal", "pressure"},
                                                        {"bar", "bar", "pressure"},
                                                        {"N", "newton", "force"},
                                                        {"J", "joule", "energy"},
                                                        {"eV", "electronvolt", "energy"},
                                                        {"W", "watt", "power"},
                                                        {"V", "volt", "voltage"},
                                                        {"A", "ampere amp", "current"},
                                                        {"Ω", "ohm", "resistance"},
                                                        {"T", "tesla", "flux density"},
                                                        {"Hz", "hertz", "frequency"},
                                                        {"L l", "litre liter", "volume"},
                                                        {"mol", "mole", "amount"}});

constexpr auto other_units = std::to_array<Spellings>(
    {{"in", "inch inches", "length"},
     {"ft", "foot feet", "length"},
     {"yd", "yard", "length"},
     {"mi", "mile", "length"},
     {"nmi", "", "length"},
     {"min mins", "minute", "time"},
     {"h hr hrs", "hour", "time"},
     {"d", "day", "time"},
     {"wk", "week", "time"},
     {"month", "month", "time"},
     {"yr", "year", "time"},
     {"lb lbs lbm", "pound", "mass"},
     {"t", "tonne", "mass"},
     {"deg degs ° º", "degree", "angle"},
     {"K °K degK", "kelvin degreek degreesk degreekelvin", "temperature"},
     {"C °C ºC ℃ degC", "celsius centigrade degreec degreesc", "temperature"},
     {"F °F ºF ℉ degF", "fahrenheit degreef degreesf", "temperature"},
     {"psi", "", "pressure"},
     {"atm", "atmosphere", "pressure"},
     {"lbf", "", "force"},
     {"hp", "horsepower", "power"},
     {"kt kts kn", "knot", "speed"},
     {"% pct", "percent", "fraction"},
     {"USD $", "dollar", "money"},
     {"EUR €", "euro", "money"},
     {"GBP £", "", "money"}});

/// One word for a product of others. Revolutions are a plain count, so "1/min" is "rpm".
struct Shorthand {
    Text words;
    Text meaning;
    Text quantity{};
};

constexpr auto shorthands =
    std::to_array<Shorthand>({{"rpm RPM", "1/min", "frequency"},
                              {"kph kmh kmph KPH", "km/h", "speed"},
                              {"mph MPH", "mi/h", "speed"},
                              {"mps", "m/s", "speed"},
                              {"mb", "hPa", "pressure"},
                              {"Nm", "N m", "torque"},
                              {"Wh", "W h", "energy"},
                              {"kWh", "kW h", "energy"},
                              {"micron microns", "um", "length"},
                              {"r rev revs revolutions", "1"},
                              {"unitless dimensionless none decimal", "1"}});

Names unit_words_in(Text text) {
    Names words;
    while (!trimmed(text).empty()) {
        words.emplace_back(take_word(text));
    }
    return words;
}

bool has_word(Text words, Text wanted) {
    while (!words.empty()) {
        if (take_word(words) == wanted) {
            return true;
        }
    }
    return false;
}

Text usual_symbol(const Spellings& unit) { return unit.symbols.substr(0, unit.symbols.find(' ')); }

/// What the spellings of common units stand for.
class Vocabulary {
public:
    struct Meaning {
        std::string symbol; ///< Empty if the spelling may be either of two, as "mw" may.
        Text quantity;
    };

    Vocabulary() {
        for (const Spellings& unit : other_units) {
            add({}, unit);
        }
        for (const Spellings& unit : metric_units) {
            add({}, unit);
            for (const Spellings& prefix : prefixes) {
                add(prefix, unit);
            }
        }
    }

    /// Null for any other word.
    [[nodiscard]] const Meaning* find(Text word) const {
        if (const auto exact = as_written_.find(std::string(word)); exact != as_written_.end()) {
            return &exact->second;
        }
        const auto loose = in_lower_case_.find(lower_case(word));
        return loose != in_lower_case_.end() && !loose->second.symbol.empty() ? &loose->second
                                                                              : nullptr;
    }

private:
    void add(const Spellings& prefix, const Spellings& unit) {
        const Meaning meaning{std::string(usual_symbol(prefix)).append(usual_symbol(unit)),
                              unit.quantity};
        for (const std::string& start :
             prefix.symbols.empty() ? Names(1) : unit_words_in(prefix.symbols)) {
            for (const std::string& symbol : unit_words_in(unit.symbols)) {
                as_written_.emplace(start + symbol, meaning);
                add_in_any_case(start + symbol, meaning);
            }
        }
        for (const std::string& name : unit_words_in(unit.names)) {
            add_in_any_case(std::string(prefix.names) + name, meaning);
            add_in_any_case(std::string(prefix.names) + name + 's', meaning);
        }
    }

    void add_in_any_case(const std::string& spelling, const Meaning& meaning) {
        Meaning& held = in_lower_case_.emplace(lower_case(spelling), meaning).first->second;
        if (held.symbol != meaning.symbol) {
            held.symbol.clear();
        }
    }

    std::map<std::string, Meaning> as_written_;
    std::map<std::string, Meaning> in_lower_case_;
};

/// For "degrees_north", "deg N", "°N" and "degrees Celsius": the part after the degrees.
Text after_degrees(Text text) {
    for (const Text degrees : {"degrees", "degree", "degs", "deg", "°", "º"}) {
        if (lower_case(text).starts_with(degrees)) {
            text.remove_prefix(degrees.size());
            take(text, "_");
            return trimmed(text);
        }
    }
    return {};
}

/// "1970-1-1" and "1970-01-01T00:00:00Z" both become "1970 1 1".
std::string plain_epoch(std::string text) {
    text = detail::replace_all(detail::replace_all(text, "utc", ""), "+", " +");
    std::ranges::replace_if(text, [](char c) { return contains(Text("-:tz"), c); }, ' ');
    Names parts;
    for (Text rest = text; !trimmed(rest).empty();) {
        const Text part = take_word(rest);
        parts.emplace_back(part.substr(std::min(part.size(), part.find_first_not_of('0'))));
    }
    while (!parts.empty() && parts.back().find_first_not_of("+0.") == Text::npos) {
        parts.pop_back();
    }
    return join(parts, " ");
}

/// Removes "2", "-1" or "^-1" from the front of the text.
int take_power(Text& text) {
    take(text, "^");
    int power = 1;
    text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), power).ptr -
                       text.data());
    return std::clamp(power, -99, 99);
}

} // namespace

Unit::Unit(Text text) {
    if (text.empty()) {
        return;
    }
    constexpr Text since = " since ";
    const std::string lower = lower_case(text);
    if (const std::size_t at = lower.find(since); at != Text::npos) {
        epoch_ = plain_epoch(lower.substr(at + since.size()));
        text = text.substr(0, at);
    }
    text = trimmed(text);
    const std::string scale = lower_case(after_degrees(text));
    if (has_word("n e s w north east south west", scale)) {
        direction_ = scale[0];
        text = "deg";
    } else if (has_word("c f k celsius centigrade fahrenheit kelvin", scale)) {
        text = after_degrees(text);
    }
    std::string factors(text);
    for (const auto& [from, to] : std::initializer_list<std::pair<Text, Text>>{{"**", "^"},
                                                                               {"⁻", "-"},
                                                                               {"¹", "1"},
                                                                               {"²", "2"},
                                                                               {"³", "3"},
                                                                               {"·", " "},
                                                                               {"⋅", " "},
                                                                               {"_", " "},
                                                                               {" per ", "/"}}) {
        factors = detail::replace_all(factors, from, to);
    }
    multiply(factors, 1);
    std::erase_if(powers_, [](const auto& factor) { return factor.second == 0; });
    if (factors.find_first_of(" /^*.-0123456789") != Text::npos) {
        quantity_ = {};
    }
}

/// All that follows a slash divides, as in "J/kg K".
void Unit::multiply(Text factors, int sign) {
    const int below = -sign;
    while (!factors.empty()) {
        const bool is_number = is_digit(factors[0]);
        const Text word =
            factors.substr(0, is_number ? factors.find_first_of(" /*")
                                        : factors.find_first_of(" /*.()^-0123456789"));
        sign = factors[0] == '/' ? below : sign;
        factors.remove_prefix(std::max<std::size_t>(word.size(), 1));
        if (!word.empty() && word != "1") {
            multiply_by_word(word, sign * take_power(factors));
        }
    }
}

void Unit::multiply_by_word(Text word, int power) {
    for (const Shorthand& shorthand : shorthands) {
        if (has_word(shorthand.words, word) && std::abs(power) == 1) {
            multiply(shorthand.meaning, power);
            quantity_ = shorthand.quantity;
            return;
        }
    }
    static const Vocabulary vocabulary;
    if (const auto* meaning = vocabulary.find(word)) {
        powers_[meaning->symbol == "mbar" ? "hPa" : meaning->symbol] += power;
        quantity_ = meaning->quantity;
        return;
    }
    is_known_ = false;
    const bool may_have_prefix = word.size() <= 4 && (word[0] == 'm' || word[0] == 'M');
    powers_[may_have_prefix ? std::string(word) : lower_case(word)] += power;
}

bool Unit::agrees_with(const Unit& other) const {
    return powers_ == other.powers_ &&
           (epoch_ == other.epoch_ || epoch_.empty() || other.epoch_.empty()) &&
           (direction_ == other.direction_ || direction_ == 0 || other.direction_ == 0);
}

bool counts_percent(Text name, Text unit) {
    return Unit(unit.empty() ? split_unit(name).unit : unit).quantity() == "fraction";
}

} // namespace texeldb::datasets
