#include "text/cells.hpp"

#include "base/addresses.hpp"
#include "common/names.hpp"

namespace texeldb::datasets {

namespace {

bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }

/// 12B, A-7 or SW1A 1AA, unlike "<5", "(3 rows)" and "12 kg".
bool is_code_with_digits(std::string_view cell) {
    const auto starts_word = [](char c, char next) { return c == ' ' && next >= 'a'; };
    return std::ranges::any_of(cell, is_digit) && (is_digit(cell[0]) || is_letter(cell[0])) &&
           std::ranges::adjacent_find(cell, starts_word) == cell.end();
}

/// A UUID, a network or an IPv6 address, also with a zone or in a URL's brackets.
bool is_identifier(std::string_view cell) {
    const std::string_view address =
        cell.substr(0, cell.find_first_of("/%]")).substr(cell.starts_with('[') ? 1 : 0);
    return (cell.size() >= 36 && detail::read_128_bits(Type::uuid, cell)) ||
           (address.find_first_of(":.") != std::string_view::npos &&
            detail::read_128_bits(Type::ip, address));
}

} // namespace

bool is_amount(std::string_view cell) {
    return parse_amount(cell, DecimalMark::point) || parse_amount(cell, DecimalMark::comma);
}

bool stands_for_null(std::string_view cell) {
    return is_null_word(cell) || is_one_of(trimmed(cell), {".", "..", "...", "\u2026"});
}

bool is_short_code(std::string_view cell) {
    return cell.size() == 3 && std::ranges::all_of(cell, is_capital);
}

bool is_value(std::string_view cell) {
    return is_amount(cell) || scan_moment(cell, DateOrder::dmy) ||
           scan_moment(cell, DateOrder::mdy) || scan_moment(cell, DateOrder::ymd) ||
           parse_boolean(cell, false).has_value() || is_identifier(cell);
}

bool is_label(std::string_view cell) { return !is_value(cell) && !stands_for_null(cell); }

void CellTally::add(std::string_view cell) {
    if (is_value(cell)) {
        ++values;
        numbers += is_amount(cell) ? 1 : 0;
    } else if (trimmed(cell).empty()) {
        ++blanks;
    } else {
        labels += stands_for_null(cell) ? 0 : 1;
        short_codes += is_short_code(trimmed(cell)) ? 1 : 0;
    }
}

void Strays::see(std::string_view cell, std::uint64_t line) {
    cell = trimmed(cell);
    if (is_amount(cell)) {
        const Number number = parse_amount(cell);
        ++numbers_;
        has_measures_ = has_measures_ || number.form != Number::Form::integer || number.negative;
        is_watching_ = !number.padded && !number.address && !number.may_be_telephone();
    } else if (!stands_for_null(cell)) {
        if (words_++ == 0) {
            first_ = cell;
            first_line_ = line;
        }
        has_initials_ = has_initials_ || (cell.size() < 3 && std::ranges::all_of(cell, is_capital));
        is_watching_ = !is_code_with_digits(cell) && words_ < numbers_ + 1000;
    }
}

bool Strays::are_among_numbers() const {
    return is_watching_ && words_ > 0 && numbers_ >= 2 * words_ &&
           (has_measures_ || !has_initials_);
}

void Strays::require_none(std::string_view column) const {
    if (are_among_numbers()) {
        fail(ErrorKind::data,
             "{}; mend it, give --missing if it stands for null, or give --type {}=string if the "
             "column is text",
             wrong_cell(first_line_, column, first_, "a number like most of the column"), column);
    }
}

std::optional<std::size_t> Evidence::verdict() const {
    if (only[0] == only[1]) {
        return std::nullopt;
    }
    return only[0] ? 0 : 1;
}

void Evidence::see(std::string_view cell, std::uint64_t line, bool first_reads, bool second_reads) {
    if (first_reads != second_reads) {
        only.at(first_reads ? 0 : 1) = true;
    } else if (first_reads && doubt.empty()) {
        doubt = cell;
        doubt_line = line;
    }
}

void Evidence::add(const Evidence& other) {
    only = {only[0] || other.only[0], only[1] || other.only[1]};
}

Conventions Conventions::from(const ReadOptions& options) {
    constexpr detail::EnumWords<DecimalMark, 2> marks{"decimal mark", {"point", "comma"}};
    constexpr detail::EnumWords<DateOrder, 3> orders{"date order", {"dmy", "mdy", "ymd"}};
    Conventions given{.times = TimeRules::from(options)};
    if (is_one_of(options.decimal, {".", ","})) {
        given.decimal = options.decimal == "." ? DecimalMark::point : DecimalMark::comma;
    } else if (!options.decimal.empty()) {
        given.decimal = marks.parse(options.decimal);
    }
    if (!options.date_order.empty()) {
        given.order = orders.parse(lower_case(options.date_order));
    }
    return given;
}

void Witness::see_number(std::string_view cell, std::uint64_t line) {
    const Number pointed = parse_amount(cell, DecimalMark::point);
    const bool has_thousands = has_point_currency(pointed) && contains(cell, ','); // $1,300
    decimal.see(cell, line, pointed.marked,
                !has_thousands && parse_amount(cell, DecimalMark::comma).marked);
}

void Witness::see_moment(std::string_view cell, std::uint64_t line) {
    const auto reads = [&](DateOrder tried) {
        const WrittenTime moment = scan_moment(cell, tried).value_or(WrittenTime{});
        return moment.ordered && !moment.lacks_century;
    };
    order.see(cell, line, reads(DateOrder::dmy), reads(DateOrder::mdy));
}

DecimalMark Witness::decide_decimal(const Witness& file, char separator,
                                    std::string_view column) const {
    if (const auto own = decimal.verdict()) {
        return static_cast<DecimalMark>(*own);
    }
    if (decimal.doubt.empty()) {
        return DecimalMark::point;
    }
    // 1.234 has a decimal point unless the file gives cause to think otherwise. Semicolons do,
    // and so do euros.
    const Number doubt = parse_amount(decimal.doubt);
    if (!contains(decimal.doubt, ',') && separator != ';' &&
        (currency_of(doubt).empty() || has_point_currency(doubt))) {
        if (!file.decimal.only[1] || file.decimal.only[0]) {
            return DecimalMark::point;
        }
    } else if (const auto others = file.decimal.verdict()) {
        return static_cast<DecimalMark>(*others);
    }
    refuse_mark(decimal.doubt_line, column, decimal.doubt);
}

void refuse_mark(std::uint64_t line, std::string_view column, std::string_view cell) {
    fail(ErrorKind::data,
         "line {}, column '{}': the mark in {} could be a decimal mark or a thousands mark; "
         "give --decimal point or --decimal comma",
         line, column, excerpt(cell));
}

DateOrder Witness::decide_order(const Witness& file, std::string_view column) const {
    if (const auto verdict = order.is_settled() ? order.verdict() : file.order.verdict()) {
        return static_cast<DateOrder>(*verdict);
    }
    if (order.doubt.empty()) {
        return DateOrder::dmy;
    }
    fail(ErrorKind::data,
         "line {}, column '{}': the day and the month of {} could be either way round; "
         "give --date-order dmy or --date-order mdy",
         order.doubt_line, column, excerpt(order.doubt));
}

std::string wrong_cell(std::uint64_t line, std::string_view column, std::string_view cell,
                       std::string_view expected) {
    return fmt::format("line {}, column '{}': {} is not {}", line, column, excerpt(cell), expected);
}

std::string spoiled_cell(std::uint64_t line, std::string_view column, std::string_view cell) {
    return fmt::format(
        "line {}, column '{}': {} is an integer written as a float, as by a spreadsheet, and may "
        "have lost digits; export it again with all of them",
        line, column, excerpt(cell));
}

std::string describe_type(ColumnType type) {
    if (type.is_vector()) {
        return fmt::format("{} numbers with spaces between ({})", type.length, to_string(type));
    }
    switch (type.element) {
    case Type::boolean:
        return "true or false";
    case Type::date:
        return "a date such as 2024-01-31";
    case Type::timestamp:
    case Type::timestamp_ns:
        return "a date or timestamp such as 2024-01-31T09:30:00Z";
    case Type::string:
        return "text";
    case Type::ip:
    case Type::uuid:
        return std::string(detail::name_of_128_bits(type.element));
    case Type::int64:
        return "an integer";
    default:
        return is_float(type.element) ? "a number"
                                      : fmt::format("an integer within {}", to_string(type));
    }
}

} // namespace texeldb::datasets
