#include "common/names.hpp"
#include "queries/source.hpp"
#include "queries/units.hpp"

#include <numeric>

namespace texeldb::datasets {
namespace {

using Role = Parameter::Role;

enum class Bearing : std::uint8_t { none, latitude, longitude };

/// In lower case: "altitude" and "ft" for "Altitude.ft." and "AltitudeFt".
Names words_in(std::string_view name) {
    Names words;
    char before = ' ';
    for (const char c : name) {
        if (is_letter(c)) {
            if (!is_letter(before) || (before >= 'a' && c < 'a')) {
                words.emplace_back();
            }
            words.back() += c;
        }
        before = c;
    }
    std::ranges::transform(words, words.begin(),
                           [](const std::string& word) { return lower_case(word); });
    return words;
}

Bearing bearing_of(std::string_view word) {
    if (is_one_of(word, {"lat", "latitude"})) {
        return Bearing::latitude;
    }
    return is_one_of(word, {"lon", "lng", "long", "longitude"}) ? Bearing::longitude
                                                                : Bearing::none;
}

/// The name and unit of a column or a parameter, taken apart.
struct ParsedLabel {
    ParsedLabel(std::string_view whole, std::string_view own_unit)
        : name(trimmed(whole)), stem(split_unit(whole).stem), bracketed(split_unit(whole).unit),
          unit(trimmed(own_unit).empty() ? bracketed : own_unit) {}

    [[nodiscard]] Bearing bearing() const {
        const char direction = Unit(unit).direction();
        if (direction == 'n' || direction == 'e') {
            return direction == 'n' ? Bearing::latitude : Bearing::longitude;
        }
        return bearing_of(lower_case(stem));
    }

    /// Also by a part of its name, as in "pickup_latitude".
    [[nodiscard]] Bearing hinted_bearing() const {
        Bearing found = bearing();
        for (const std::string& word : words_in(stem)) {
            found = found == Bearing::none ? bearing_of(word) : found;
        }
        return found;
    }

    /// As "client_ip" and "RemoteAddr" do.
    [[nodiscard]] bool names_an_address() const {
        return std::ranges::any_of(words_in(stem), [](const std::string& word) {
            return is_one_of(word, {"ip", "ipv", "ipaddress", "addr", "address"});
        });
    }

    /// Whether it is in degrees west or south.
    [[nodiscard]] bool counts_backwards() const {
        const char direction = Unit(unit).direction();
        return direction == 'w' || direction == 's' ||
               (bearing() != Bearing::none &&
                is_one_of(lower_case(unit), {"w", "s", "west", "south"}));
    }

    /// Only rows' numbers, which pandas writes without a name.
    [[nodiscard]] bool is_index() const { return name.empty() || name.starts_with("Unnamed: "); }

    /// "altitude_ft" as "altitude (ft)".
    [[nodiscard]] ParsedLabel with_ending_as_unit() const {
        ParsedLabel label = *this;
        const std::size_t mark = stem.find_last_of("_ /");
        if (unit.empty() && mark != std::string::npos) {
            label.stem = stem.substr(0, stem.find_last_not_of("_ /,", mark) + 1);
            label.unit = stem.substr(mark + 1);
        }
        return label;
    }

    std::string name;
    std::string stem;
    std::string bracketed;
    std::string unit;
};

/// How nearly a column has a parameter's name, the nearest first.
enum class Likeness : std::uint8_t { same, but_unit, but_case, but_both, synonym, none };

/// A column as a candidate for a parameter.
class Pairing {
public:
    Pairing(const ParsedLabel& column, const WantedValue& wanted)
        : column_(column), parameter_(wanted.parameter.name, wanted.unit),
          takes_times_(wanted.time || is_time(wanted.parameter.type)),
          takes_address_(wanted.parameter.type == Type::ip &&
                         wanted.parameter.role == Role::value) {
        // The ends of "t_min" and "p_in" are units only beside another of their kind.
        const ParsedLabel column_end = column_.with_ending_as_unit();
        const ParsedLabel parameter_end = parameter_.with_ending_as_unit();
        const std::string_view quantity = Unit(parameter_end.unit).quantity();
        if (!quantity.empty() && quantity == Unit(column_end.unit).quantity()) {
            column_ = column_end;
            parameter_ = parameter_end;
        }
    }

    [[nodiscard]] Likeness likeness() const {
        if (column_.name.empty()) {
            return Likeness::none;
        }
        if (column_.stem == parameter_.stem) {
            return column_.name == parameter_.name ? Likeness::same : Likeness::but_unit;
        }
        if (folded(column_.stem) == folded(parameter_.stem)) {
            const bool alike = folded(column_.name) == folded(parameter_.name);
            return alike ? Likeness::but_case : Likeness::but_both;
        }
        const Bearing bearing = column_.bearing();
        const bool is_synonym = takes_address_
                                    ? column_.names_an_address()
                                    : bearing != Bearing::none && bearing == parameter_.bearing();
        return is_synonym ? Likeness::synonym : Likeness::none;
    }

    [[nodiscard]] bool crosses_bearings() const {
        const Bearing given = column_.hinted_bearing();
        const Bearing own = parameter_.hinted_bearing();
        return given != Bearing::none && own != Bearing::none && given != own;
    }

    /// Whether a word in the column's name is another unit of the parameter's quantity.
    [[nodiscard]] bool hints_at_other_unit() const {
        const Unit own(parameter_.with_ending_as_unit().unit);
        const Names own_words = words_in(parameter_.stem);
        bool differs = false;
        for (const std::string& word : words_in(column_.name)) {
            const Unit unit(word);
            if (!own.quantity().empty() && unit.quantity() == own.quantity() &&
                !contains(own_words, word)) {
                differs = !unit.agrees_with(own); // The last counts, as in "height in m".
            }
        }
        return differs && column_.unit.empty();
    }

    [[nodiscard]] bool units_agree() const {
        if (column_.counts_backwards() && !parameter_.counts_backwards()) {
            return false;
        }
        if (column_.unit.empty() || parameter_.unit.empty() || column_.unit == parameter_.unit) {
            return true;
        }
        const Unit given(column_.unit);
        // Above times, brackets mostly hold a zone or a pattern such as "yyyy-mm-dd".
        return (takes_times_ && given.quantity() != "time") ||
               given.agrees_with(Unit(parameter_.unit)) ||
               (!parameter_.bracketed.empty() && given.agrees_with(Unit(parameter_.bracketed)));
    }

    [[nodiscard]] bool units_are_known() const {
        return Unit(column_.unit).is_known() && Unit(parameter_.unit).is_known();
    }

    [[nodiscard]] std::string both_units() const {
        return fmt::format("column {} has the unit {}, but the table's {} has {}",
                           excerpt(column_.name), excerpt(column_.unit), excerpt(parameter_.name),
                           parameter_.unit.empty() ? "none"
                                                   : "the unit " + excerpt(parameter_.unit));
    }

private:
    ParsedLabel column_;
    ParsedLabel parameter_;
    bool takes_times_;
    bool takes_address_;
};

class Matcher {
public:
    Matcher(std::span<const ColumnLabel> columns, const std::vector<WantedValue>& wanted,
            const QueryOptions& options, std::string_view way_out)
        : wanted_(wanted), options_(options), way_out_(way_out), found_(wanted.size()) {
        for (const ColumnLabel& column : columns) {
            columns_.emplace_back(column.name, column.unit);
            names_.push_back(columns_.back().name);
        }
        for (const WantedValue& each : wanted) {
            needed_.push_back(each.parameter.name);
        }
    }

    Match match() {
        if (options_.by_position || std::ranges::all_of(names_, &std::string::empty)) {
            pair_by_position();
        } else {
            pair_by_name();
            pair_the_rest();
        }
        Match match{.weights = weights_};
        for (std::size_t parameter = 0; parameter < wanted_.size(); ++parameter) {
            match.parameters.push_back(*found_[parameter]);
            require_one_unit(pairing(*found_[parameter], parameter));
        }
        return match;
    }

private:
    [[nodiscard]] Pairing pairing(std::size_t column, std::size_t parameter) const {
        return {columns_[column], wanted_[parameter]};
    }

    [[nodiscard]] std::vector<std::size_t> spare_columns() const {
        std::vector<std::size_t> spare(columns_.size());
        std::iota(spare.begin(), spare.end(), 0);
        std::erase_if(spare, [&](std::size_t i) { return contains(found_, i) || weights_ == i; });
        return spare;
    }

    [[nodiscard]] std::optional<std::size_t> spare_named(std::string_view word) const {
        const std::string singular(word);
        for (const std::string& name : {singular + 's', singular}) {
            for (const std::size_t column : spare_columns()) {
                if (lower_case(columns_[column].stem) == name) {
                    return column;
                }
            }
        }
        return std::nullopt;
    }

    void pair_by_position() {
        const std::size_t count = wanted_.size();
        const bool has_weights = options_.bags && columns_.size() == count + 1;
        if (columns_.size() < count) {
            fail(ErrorKind::data, "it has {}, but a query is {} ({})",
                 counted(columns_.size(), "column"), counted(count, "value"), listed(needed_));
        }
        if (columns_.size() > count && !has_weights && !options_.by_position) {
            fail(ErrorKind::data,
                 "it has {} and no header, but a query is {} ({}); name the columns, or give {} "
                 "to take the first",
                 counted(columns_.size(), "column"), counted(count, "value"), listed(needed_),
                 way_out_);
        }
        std::iota(found_.begin(), found_.end(), std::size_t{0});
        if (options_.bags) {
            weights_ = has_weights ? count : spare_named("weight");
        }
    }

    /// The nearest names pair first, so that "t" and "T" may both be parameters.
    void pair_by_name() {
        std::vector<std::vector<Likeness>> likeness(wanted_.size());
        for (std::size_t parameter = 0; parameter < wanted_.size(); ++parameter) {
            for (std::size_t column = 0; column < columns_.size(); ++column) {
                likeness[parameter].push_back(pairing(column, parameter).likeness());
            }
        }
        for (const Likeness step : {Likeness::same, Likeness::but_unit, Likeness::but_case,
                                    Likeness::but_both, Likeness::synonym}) {
            const std::vector<std::size_t> spare = spare_columns();
            for (std::size_t parameter = 0; parameter < wanted_.size(); ++parameter) {
                std::vector<std::size_t> alike = spare;
                std::erase_if(alike, [&](std::size_t i) { return likeness[parameter][i] != step; });
                if (!found_[parameter] && !alike.empty()) {
                    pair_with_one_of(alike, parameter);
                }
            }
        }
        if (options_.bags) {
            found_[0] = found_[0] || wanted_.size() > 1 ? found_[0] : spare_named("id");
            weights_ = spare_named("weight");
        }
    }

    void pair_with_one_of(std::vector<std::size_t> alike, std::size_t parameter) {
        const auto disagrees = [&](std::size_t i) { return !pairing(i, parameter).units_agree(); };
        if (!std::ranges::all_of(alike, disagrees)) {
            std::erase_if(alike, disagrees);
        }
        if (alike.size() > 1) {
            refuse(fmt::format("columns {} and {} could both be {}", excerpt(names_[alike[0]]),
                               excerpt(names_[alike[1]]), excerpt(needed_[parameter])));
        }
        if (const auto taken = std::ranges::find(found_, alike[0]); taken != found_.end()) {
            refuse(fmt::format("column {} could be {} or {}", excerpt(names_[alike[0]]),
                               excerpt(needed_[taken - found_.begin()]),
                               excerpt(needed_[parameter])));
        }
        found_[parameter] = alike[0];
    }

    /// One column left over gives the one parameter that is left, unless it is plainly another.
    void pair_the_rest() {
        const std::optional<std::size_t> none;
        const auto lacking = std::ranges::find(found_, none);
        if (lacking == found_.end()) {
            return;
        }
        const auto parameter = static_cast<std::size_t>(lacking - found_.begin());
        const std::vector<std::size_t> spare = spare_columns();
        bool fits = spare.size() == 1 && std::ranges::count(found_, none) == 1 &&
                    !columns_[spare[0]].is_index() &&
                    !pairing(spare[0], parameter).crosses_bearings();
        for (std::size_t other = 0; other < wanted_.size(); ++other) {
            fits = fits && pairing(spare[0], other).likeness() == Likeness::none;
        }
        if (!fits) {
            refuse(fmt::format("there is no column '{}'; {}", needed_[parameter],
                               detail::suggest(needed_[parameter], names_)));
        }
        if (pairing(spare[0], parameter).hints_at_other_unit()) {
            refuse(fmt::format("column {} seems to be in another unit than {}",
                               excerpt(names_[spare[0]]), excerpt(needed_[parameter])));
        }
        *lacking = spare[0];
    }

    [[noreturn]] void refuse(const std::string& cause) const {
        fail(ErrorKind::data,
             "a query needs {}, but {}. Rename the columns, or give {} to take them in that order",
             listed(needed_), cause, way_out_);
    }

    /// By position, brackets may hold anything, so only units that surely differ are refused.
    void require_one_unit(const Pairing& pair) const {
        if (pair.units_agree()) {
            return;
        }
        if (pair.units_are_known()) {
            fail(ErrorKind::data, "{}; convert the queries to the table's unit", pair.both_units());
        }
        if (!options_.by_position) {
            fail(ErrorKind::data,
                 "{}; convert the queries or, if those are one unit, spell it as the table does or "
                 "give {}",
                 pair.both_units(), way_out_);
        }
    }

    const std::vector<WantedValue>& wanted_;
    const QueryOptions& options_;
    std::string_view way_out_;
    std::vector<ParsedLabel> columns_;
    Names names_;
    Names needed_;
    std::vector<std::optional<std::size_t>> found_; ///< Each parameter's column.
    std::optional<std::size_t> weights_;
};

WantedValue wanted_for(const Parameter& parameter, const Table& table,
                       const QueryOptions& options) {
    const TableDefinition& definition = table.definition();
    WantedValue wanted{.parameter = parameter, .table = table.name()};
    if (parameter.role == Role::row) {
        return wanted;
    }
    if (parameter.role != Role::coordinate) {
        const bool is_range = parameter.role == Role::value && table.kind() == TableKind::range;
        const Column& column = table.column(is_range ? definition.low : parameter.name);
        wanted.strings = parameter.type == Type::string ? column.dictionary() : nullptr;
        wanted.unit = ParsedLabel(is_range ? column.name() : "", column.unit()).unit;
    } else if (options.inverse && options.inverse->axis == parameter.name) {
        wanted.parameter.name = options.inverse->channel;
        wanted.unit = table.column(options.inverse->channel).unit();
    } else {
        const Axis& axis = *std::ranges::find(definition.axes, parameter.name, &Axis::name);
        wanted.time = axis.time;
        wanted.unit = axis.unit;
    }
    return wanted;
}

} // namespace

std::vector<WantedValue> wanted_by(const Table& table, const QueryOptions& options) {
    if (options.by_row) {
        return {{{"row", Type::int64, Role::row}}};
    }
    std::vector<WantedValue> wanted;
    for (const Parameter& parameter : table.parameters()) {
        wanted.push_back(wanted_for(parameter, table, options));
    }
    return wanted;
}

Match match_columns(std::span<const ColumnLabel> columns, const Table& table,
                    const QueryOptions& options, std::string_view way_out) {
    return Matcher(columns, wanted_by(table, options), options, way_out).match();
}

Match match_file(Names& names, const Names& units, const std::vector<WantedValue>& wanted,
                 const QueryOptions& options) {
    std::vector<ColumnLabel> columns;
    for (std::size_t i = 0; i < names.size(); ++i) {
        columns.push_back({names[i], i < units.size() ? units[i] : ""});
    }
    Match match = Matcher(columns, wanted, options, "--by-position").match();
    const auto name_if_unnamed = [&](std::size_t column, const std::string& name) {
        names[column] = names[column].empty() ? name : names[column];
    };
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        name_if_unnamed(match.parameters[i],
                        options.bags && wanted.size() == 1 ? "ids" : wanted[i].parameter.name);
    }
    if (match.weights) {
        name_if_unnamed(*match.weights, "weights");
    }
    names = distinct_names(std::move(names));
    return match;
}

} // namespace texeldb::datasets
