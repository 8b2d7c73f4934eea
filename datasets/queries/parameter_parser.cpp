#include "queries/parameter_parser.hpp"

#include "base/addresses.hpp"
#include "common/names.hpp"
#include "queries/units.hpp"

#include <charconv>
#include <cmath>

namespace texeldb::datasets {
namespace {

using Role = Parameter::Role;

template <class T>
Column make_column(const std::string& name, Type type, std::vector<T> values,
                   std::vector<std::uint8_t> nulls) {
    nulls.resize(contains(nulls, 1) ? values.size() : 0);
    return Column(name, type, SharedBytes::of(std::move(values))).with_nulls(std::move(nulls));
}

/// The types that hold every one of some numbers exactly.
struct Holders {
    bool signed_integer = true;
    bool unsigned_integer = true;
    bool real = true;

    [[nodiscard]] Holders with(const Number& number) const {
        return {signed_integer && number.fits(Type::int64),
                unsigned_integer && number.fits(Type::uint64),
                real && (number.form == Number::Form::huge || !number.is_rounded() ||
                         !(number.fits(Type::int64) || number.fits(Type::uint64)))};
    }

    /// As near to the table's own type as can be.
    [[nodiscard]] std::optional<Type> best_for(Type table) const {
        if (real && (is_float(table) || !(signed_integer || unsigned_integer))) {
            return Type::float64;
        }
        if (unsigned_integer && (table == Type::uint64 || !signed_integer)) {
            return Type::uint64;
        }
        return signed_integer ? std::optional(Type::int64) : std::nullopt;
    }
};

/// As a double that lies on the same side of every integer as the number does.
double beside_integers(const Number& number) {
    const bool below_all = number.value == -0x1p63 && !number.fits(Type::int64);
    return below_all ? std::nextafter(number.value, -0x1p64) : number.value;
}

/// A bound that was written 0.1 and narrowed is met by 0.1, which is how it prints. Any other
/// number stays as it is.
double as_bound_prints(double value, Type bounds) {
    const auto single = static_cast<float>(value);
    const Half half = to_half(value);
    const ColumnView bound(bounds,
                           bounds == Type::float32 ? static_cast<const void*>(&single) : &half, 1);
    const std::string text = bound.format(0);
    double printed = 0;
    std::from_chars(text.data(), text.data() + text.size(), printed);
    return printed == value ? bound.number(0) : value;
}

/// "load (%)" is, and so is "load_pct" unless it has another unit.
bool is_in_percent(const WantedValue& wanted) {
    const std::string_view name = wanted.parameter.name;
    const std::string_view ending = name.substr(name.find_last_of("_ ") + 1);
    return counts_percent(name, wanted.unit) || (wanted.unit.empty() && counts_percent({}, ending));
}

} // namespace

ParameterParser::ParameterParser(WantedValue wanted, std::string column, const ReadOptions& options,
                                 char separator)
    : wanted_(std::move(wanted)), column_(std::move(column)), missing_(options.missing),
      separator_(separator), conventions_(Conventions::from(options)),
      counts_percent_(is_in_percent(wanted_)) {}

void ParameterParser::preview(std::string_view cell, std::uint64_t line, Witness& file) {
    if (wanted_.parameter.type != Type::string) {
        if (parse_number(cell).is_surely_address()) {
            conventions_.decimal = DecimalMark::point;
        }
        own_.see_number(cell, line);
        own_.see_moment(cell, line);
        file.decimal.add(own_.decimal);
        file.order.add(own_.order);
    } else if (is_spreadsheets_float(cell) && wanted_.strings->find(cell) == Dictionary::absent) {
        fail(ErrorKind::data, "{}", spoiled_cell(line, column_, cell));
    }
}

bool ParameterParser::is_missing(std::string_view cell) const {
    return cell.empty() || (!missing_.empty() && contains(missing_, trimmed(cell)));
}

Number ParameterParser::number(std::string_view cell, std::uint64_t line) {
    Number read = parse_amount(cell, conventions_.decimal.value_or(DecimalMark::point));
    if (!conventions_.decimal &&
        (read ? read.marked : bool(parse_amount(cell, DecimalMark::comma)))) {
        own_.see_number(cell, line);
        conventions_.decimal = own_.decide_decimal(file_, separator_, column_);
        read = parse_amount(cell, *conventions_.decimal);
    }
    if (counts_percent_) {
        read = in_percent(read);
    }
    if (read) {
        scale_.see(read, cell, line);
    }
    if (read.spoiled && read.is_whole() && is_integer(wanted_.parameter.type)) {
        fail(ErrorKind::data, "{}", spoiled_cell(line, column_, cell));
    }
    return read;
}

void ParameterParser::require_one_scale() const {
    scale_.require_one(column_);
    const std::string_view own = scale_.currency();
    const Unit table(wanted_.unit);
    const bool is_money = is_currency(wanted_.unit) || table.quantity() == "money";
    if (!own.empty() && is_money && !Unit(own).agrees_with(table)) {
        fail(ErrorKind::data,
             "column '{}' is in {}, but the table's '{}' has the unit {}; convert the queries",
             column_, own, wanted_.parameter.name, wanted_.unit);
    }
}

std::optional<WrittenTime> ParameterParser::moment(std::string_view cell, std::uint64_t line) {
    const auto usual =
        parse_moment(cell, conventions_.order.value_or(DateOrder::dmy), true, conventions_.times);
    if (conventions_.order || (usual && !usual->ordered)) {
        return usual;
    }
    if (!usual && !parse_moment(cell, DateOrder::mdy, true, conventions_.times)) {
        return std::nullopt;
    }
    own_.see_moment(cell, line);
    conventions_.order = own_.decide_order(file_, column_);
    return parse_moment(cell, *conventions_.order, true, conventions_.times);
}

void ParameterParser::require_null(std::string_view cell, std::uint64_t line,
                                   std::string_view expected) const {
    if (is_missing(cell) || stands_for_null(cell)) {
        return;
    }
    const bool takes_times = is_time(wanted_.parameter.type) || wanted_.time;
    std::string advice = takes_times ? advice_on_time(cell, conventions_.times) : "";
    if (!takes_times && wanted_.unit.find(" since ") != std::string::npos && is_value(cell)) {
        advice = fmt::format("axis '{}' counts '{}' in a calendar that does not map to dates, so "
                             "give its numbers",
                             wanted_.parameter.name, wanted_.unit);
    }
    if (is_integer(wanted_.parameter.type) && detail::is_ipv6_text(cell)) {
        advice = "the table holds integers; pack it with --type COL=ip to take IPv6 addresses too";
    }
    if (advice.empty() && is_value(cell) && (conventions_.decimal || conventions_.order)) {
        advice = "see --decimal and --date-order if it is spelled unlike the others";
    }
    fail(ErrorKind::data, "{}{}{}", wrong_cell(line, column_, cell, expected),
         advice.empty() ? "" : "; ", advice);
}

std::int64_t ParameterParser::ticks_of(const WrittenTime& time, Type type, std::string_view cell,
                                       std::uint64_t line) const {
    const std::optional<std::int64_t> ticks = time.ticks(type);
    if (!ticks) {
        require_null(cell, line, "a time that can stand beside nanoseconds");
    }
    return ticks.value_or(0);
}

/// An integer beyond the type's range matches nothing, just as a null does.
Column ParameterParser::integers(Cells cells) {
    const Type type = wanted_.parameter.type == Type::uint64 ? Type::uint64 : Type::int64;
    std::vector<std::uint64_t> values(cells.texts.size());
    std::vector<std::uint8_t> nulls(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::string_view cell = cells.texts[i];
        const Number read = is_missing(cell) ? Number{} : number(cell, cells.lines[i]);
        if (read.fits(type)) {
            values[i] = read.bits();
            continue;
        }
        const auto truth =
            wanted_.parameter.type == Type::boolean ? parse_boolean(cell, true) : std::nullopt;
        values[i] = truth.value_or(false) ? 1 : 0;
        nulls[i] = truth ? 0 : 1;
        const bool fraction = read.form == Number::Form::real && std::abs(read.value) < 0x1p63;
        if (!truth && (!read || fraction)) {
            require_null(cell, cells.lines[i], "an integer");
        }
    }
    return make_column(column_, type, std::move(values), std::move(nulls));
}

Column ParameterParser::reals(Cells cells) {
    std::vector<double> values(cells.texts.size());
    std::vector<std::uint8_t> nulls(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::string_view cell = cells.texts[i];
        if (is_missing(cell)) {
            nulls[i] = 1;
        } else if (const Number read = number(cell, cells.lines[i])) {
            values[i] = read.value;
        } else if (const auto time = wanted_.time ? moment(cell, cells.lines[i]) : std::nullopt) {
            const Type type = time->nanoseconds == 0 ? Type::timestamp : Type::timestamp_ns;
            const std::int64_t ticks = ticks_of(*time, type, cell, cells.lines[i]);
            values[i] = count_units(*wanted_.time, ColumnView(type, &ticks, 1), 0);
        } else {
            require_null(cell, cells.lines[i], wanted_.time ? "a number or a time" : "a number");
            nulls[i] = 1;
        }
    }
    return make_column(column_, Type::float64, std::move(values), std::move(nulls));
}

Column ParameterParser::exact_numbers(Cells cells) {
    std::vector<std::uint64_t> wholes;
    std::vector<double> values;
    std::vector<std::uint8_t> nulls;
    Holders holders;
    const Type bounds = wanted_.parameter.type;
    for (std::size_t i = 0; i < cells.texts.size(); ++i) {
        const std::string_view cell = cells.texts[i];
        Number read = is_missing(cell) ? Number{} : number(cell, cells.lines[i]);
        if (!read) {
            require_null(cell, cells.lines[i], "a number");
        } else if (is_float(bounds) && read.form == Number::Form::whole) {
            read.form = Number::Form::real; // 1.1e19 is the double that the table made of it.
        } else if (is_float(bounds) && read.form == Number::Form::huge) {
            fail(ErrorKind::data,
                 "line {}, column '{}': the integer {} is beyond 64 bits, so it cannot be compared "
                 "exactly; write it as a float, with .0, if it may be rounded",
                 cells.lines[i], column_, excerpt(cell));
        }
        if (read && (bounds == Type::float32 || bounds == Type::float16) && !read.is_rounded()) {
            read.value = as_bound_prints(read.value, bounds);
        }
        const Holders next = read ? holders.with(read) : holders;
        if (!next.best_for(bounds)) {
            break;
        }
        holders = next;
        wholes.push_back(read.bits());
        values.push_back(is_float(bounds) ? read.value : beside_integers(read));
        nulls.push_back(read ? 0 : 1);
    }
    const Type type = *holders.best_for(bounds);
    return is_float(type) ? make_column(column_, type, std::move(values), std::move(nulls))
                          : make_column(column_, type, std::move(wholes), std::move(nulls));
}

/// In the table's type, or in a finer one if a cell needs it.
Column ParameterParser::times(Cells cells) {
    const Type table = wanted_.parameter.type;
    std::vector<WrittenTime> moments(cells.texts.size());
    std::vector<std::uint8_t> nulls(moments.size());
    for (std::size_t i = 0; i < moments.size(); ++i) {
        const std::string_view cell = cells.texts[i];
        if (const auto read = is_missing(cell) ? std::nullopt : moment(cell, cells.lines[i])) {
            moments[i] = *read;
        } else {
            require_null(cell, cells.lines[i],
                         wanted_.time ? "a number or a time" : describe_type(table));
            nulls[i] = 1;
        }
    }
    const auto all_fit = [&](Type type) {
        return std::ranges::all_of(
            moments, [&](const WrittenTime& each) { return each.ticks(type).has_value(); });
    };
    const bool is_fine =
        !all_fit(Type::timestamp) || (table == Type::timestamp_ns && all_fit(table));
    const Type type = is_fine ? Type::timestamp_ns : Type::timestamp;
    std::vector<std::int64_t> values(moments.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = ticks_of(moments[i], type, cells.texts[i], cells.lines[i]);
    }
    const Column column = make_column(column_, type, std::move(values), std::move(nulls));
    const bool are_days =
        table == Type::date && std::ranges::none_of(moments, &WrittenTime::has_time);
    return are_days ? convert(column, Type::date).column : column;
}

/// Times stay times, which the axis resolves more finely than a count of its units does.
Column ParameterParser::coordinates(Cells cells) {
    const auto is_count = [&](std::string_view cell) {
        return !is_missing(cell) && (parse_number(cell) || parse_number(cell, DecimalMark::comma));
    };
    const bool are_times =
        wanted_.time && !cells.texts.empty() && std::ranges::none_of(cells.texts, is_count);
    return are_times ? times(cells) : reals(cells);
}

Column ParameterParser::identifiers(Cells cells) const {
    const Type type = wanted_.parameter.type;
    std::vector<std::array<std::uint8_t, 16>> values(cells.texts.size());
    std::vector<std::uint8_t> nulls(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::string_view cell = cells.texts[i];
        if (const auto read = is_missing(cell) ? std::nullopt : detail::read_128_bits(type, cell)) {
            values[i] = read->bytes();
        } else if (is_missing(cell) || stands_for_null(cell)) {
            nulls[i] = 1;
        } else {
            fail(ErrorKind::data, "{}",
                 wrong_cell(cells.lines[i], column_, cell, describe_type(type)));
        }
    }
    return make_column(column_, type, std::move(values), std::move(nulls));
}

Column ParameterParser::parse(Cells cells) {
    const Role role = wanted_.parameter.role;
    const bool is_id = role == Role::row || role == Role::key;
    if (is_128_bit(wanted_.parameter.type)) {
        return identifiers(cells);
    }
    Column column = role == Role::coordinate          ? coordinates(cells)
                    : is_time(wanted_.parameter.type) ? times(cells)
                    : is_id                           ? integers(cells)
                                                      : exact_numbers(cells);
    require_one_scale();
    return column;
}

} // namespace texeldb::datasets
