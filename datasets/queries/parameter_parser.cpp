#include "queries/parameter_parser.hpp"

#include <bit>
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

} // namespace

ParameterParser::ParameterParser(Wanted wanted, std::string column, const ReadOptions& options,
                                 char separator)
    : wanted_(std::move(wanted)), column_(std::move(column)), missing_(options.missing),
      separator_(separator), conventions_(Conventions::from(options)) {}

void ParameterParser::preview(std::string_view cell, std::uint64_t line, Witness& file) {
    if (wanted_.parameter.type != Type::string) {
        if (parse_number(cell).is_surely_address()) {
            conventions_.decimal = Decimal::point;
        }
        own_.see_number(cell, line);
        own_.see_moment(cell, line);
        file.decimal.add(own_.decimal);
        file.order.add(own_.order);
    }
}

bool ParameterParser::is_missing(std::string_view cell) const {
    return cell.empty() || (!missing_.empty() && contains(missing_, trimmed(cell)));
}

Number ParameterParser::number(std::string_view cell, std::uint64_t line) {
    const Number usual = parse_number(cell, conventions_.decimal.value_or(Decimal::point));
    if (conventions_.decimal || (usual && !usual.marked)) {
        return usual;
    }
    if (!usual && !parse_number(cell, Decimal::comma)) {
        return {};
    }
    own_.see_number(cell, line);
    conventions_.decimal = own_.decide_decimal(file_, separator_, column_);
    return parse_number(cell, *conventions_.decimal);
}

std::optional<Moment> ParameterParser::moment(std::string_view cell, std::uint64_t line) {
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
    if (is_missing(cell) || is_null_word(cell)) {
        return;
    }
    const bool takes_times = is_time(wanted_.parameter.type) || wanted_.time;
    std::string advice = takes_times ? advice_on_time(cell, conventions_.times) : "";
    if (advice.empty() && is_value(cell) && (conventions_.decimal || conventions_.order)) {
        advice = "see --decimal and --date-order if it is spelled unlike the others";
    }
    fail(ErrorKind::data, "{}{}{}", wrong_cell(line, column_, cell, expected),
         advice.empty() ? "" : "; ", advice);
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
            values[i] = static_cast<double>(time->microseconds - wanted_.time->epoch.microseconds) /
                        wanted_.time->microseconds_per_unit;
        } else {
            require_null(cell, cells.lines[i], wanted_.time ? "a number or a time" : "a number");
            nulls[i] = 1;
        }
    }
    if (wanted_.parameter.role == Role::coordinate) {
        return make_column(column_, Type::float64, std::move(values), std::move(nulls));
    }
    // 0.1 must meet the bound that was written 0.1 and rounded.
    std::vector<float> rounded(values.size());
    std::ranges::transform(values, rounded.begin(), [&](double value) {
        return wanted_.parameter.type == Type::float16 ? to_float(to_half(value))
                                                       : static_cast<float>(value);
    });
    return make_column(column_, Type::float32, std::move(rounded), std::move(nulls));
}

Column ParameterParser::exact_numbers(Cells cells) {
    std::vector<std::uint64_t> wholes;
    std::vector<double> values;
    std::vector<std::uint8_t> nulls;
    Holders holders;
    for (std::size_t i = 0; i < cells.texts.size(); ++i) {
        const std::string_view cell = cells.texts[i];
        Number read = is_missing(cell) ? Number{} : number(cell, cells.lines[i]);
        if (!read) {
            require_null(cell, cells.lines[i], "a number");
        } else if (is_float(wanted_.parameter.type) && read.form == Number::Form::whole) {
            read.form = Number::Form::real; // 1.1e19 is the double that the table made of it.
        }
        const Holders next = read ? holders.with(read) : holders;
        if (!next.best_for(wanted_.parameter.type)) {
            break;
        }
        holders = next;
        wholes.push_back(read.bits());
        values.push_back(is_float(wanted_.parameter.type) ? read.value : beside_integers(read));
        nulls.push_back(read ? 0 : 1);
    }
    const Type type = *holders.best_for(wanted_.parameter.type);
    return is_float(type) ? make_column(column_, type, std::move(values), std::move(nulls))
                          : make_column(column_, type, std::move(wholes), std::move(nulls));
}

Column ParameterParser::times(Cells cells) {
    std::vector<std::int64_t> values(cells.texts.size());
    std::vector<std::uint8_t> nulls(values.size());
    bool has_time = wanted_.parameter.type == Type::timestamp;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::string_view cell = cells.texts[i];
        if (const auto read = is_missing(cell) ? std::nullopt : moment(cell, cells.lines[i])) {
            values[i] = read->microseconds;
            has_time = has_time || read->has_time;
        } else {
            require_null(cell, cells.lines[i], describe_type(wanted_.parameter.type));
            nulls[i] = 1;
        }
    }
    const Column column =
        make_column(column_, Type::timestamp, std::move(values), std::move(nulls));
    return has_time ? column : convert(column, Type::date).column;
}

Column ParameterParser::parse(Cells cells) {
    const Parameter& parameter = wanted_.parameter;
    if (is_time(parameter.type)) {
        return times(cells);
    }
    if (parameter.role == Role::row || parameter.role == Role::key) {
        return integers(cells);
    }
    const bool rounds = parameter.type == Type::float32 || parameter.type == Type::float16;
    return parameter.role == Role::coordinate || rounds ? reals(cells) : exact_numbers(cells);
}

} // namespace texeldb::datasets
