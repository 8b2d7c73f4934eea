#include "text/column_reader.hpp"

#include "base/addresses.hpp"
#include "common/names.hpp"

#include <bit>
#include <utility>

namespace texeldb::datasets {
namespace {

using Use = ColumnPlan::Use;

std::vector<Type> types_to_try(const ColumnPlan& plan) {
    if (plan.type) {
        return {is_float(plan.type->element) ? Type::float64 : plan.type->element};
    }
    if (plan.hex) {
        return {Type::int64, Type::uint64};
    }
    if (plan.has_text_cells && plan.use == Use::value) {
        return {Type::boolean, Type::date, Type::timestamp, Type::timestamp_ns, Type::string};
    }
    if (plan.has_text_cells && plan.use == Use::key) {
        return {Type::date, Type::timestamp, Type::timestamp_ns,
                Type::uuid, Type::ip,        Type::string};
    }
    switch (plan.use) {
    case Use::key:
        return {Type::int64,        Type::uint64, Type::date, Type::timestamp,
                Type::timestamp_ns, Type::uuid,   Type::ip,   Type::string};
    case Use::bound:
        return {Type::int64, Type::uint64,    Type::float64,     Type::ip,
                Type::date,  Type::timestamp, Type::timestamp_ns};
    case Use::axis:
        return {Type::int64, Type::uint64,    Type::float64,
                Type::date,  Type::timestamp, Type::timestamp_ns};
    case Use::channel:
        return {Type::int64, Type::uint64, Type::float64};
    default:
        return {Type::int64,   Type::uint64, Type::float64,   Type::int64,        Type::float64,
                Type::boolean, Type::date,   Type::timestamp, Type::timestamp_ns, Type::string};
    }
}

/// Digits alone may be any code.
bool is_evidently(Type type, std::string_view cell) {
    return type == Type::uuid ? contains(cell, '-')
                              : contains(cell, '.') || detail::is_ipv6_text(trimmed(cell));
}

template <class T>
SharedBytes narrowed(const std::vector<std::uint64_t>& words) {
    return SharedBytes::of(std::vector<T>(words.begin(), words.end()));
}

} // namespace

void ColumnPlan::set_type(std::string_view word) {
    hex = word == "hex";
    type = hex ? std::nullopt : std::optional(parse_type(word));
}

ColumnReader::ColumnReader(ColumnPlan plan, Conventions given)
    : plan_(std::move(plan)), given_(std::move(given)) {
    list_readings();
    infers_ = readings_.size() > 1 && readings_.back().type == Type::string;
    restart();
}

void ColumnReader::list_readings() {
    readings_.clear();
    current_ = 0;
    for (const Type type : types_to_try(plan_)) {
        const Reading usual{type, given_.decimal.value_or(DecimalMark::point),
                            given_.order.value_or(DateOrder::dmy),
                            std::ranges::count(readings_, type, &Reading::type) != 0};
        readings_.push_back(usual);
        if (is_number(type) && !given_.decimal) {
            readings_.push_back({type, DecimalMark::comma, usual.order, usual.is_second_try});
        } else if (is_time(type) && !given_.order) {
            readings_.push_back({type, usual.decimal, DateOrder::mdy});
        }
    }
}

void ColumnReader::reserve(std::size_t rows) {
    if (reading().type == Type::string) {
        strings_.reserve(rows);
    } else {
        words_.reserve(rows);
    }
}

void ColumnReader::drop_values() {
    words_.clear();
    strings_ = {};
    nulls_.clear();
    rows_ = 0;
}

void ColumnReader::restart() {
    drop_values();
    witness_ = {};
    scale_ = {};
    strays_ = {};
    null_words_ = 0;
    stale_ = false;
}

bool ColumnReader::watches_strays() const {
    return strays_.is_watching() && infers_ && plan_.use == Use::value && !plan_.has_text_cells;
}

bool ColumnReader::is_certain() const {
    const auto is_open = [](const Evidence& evidence) {
        return !evidence.doubt.empty() && !evidence.is_settled();
    };
    const bool in_doubt = (!given_.decimal && !has_addresses_ && is_open(witness_.decimal)) ||
                          (!given_.order && is_open(witness_.order));
    return reading().type == Type::string ? !watches_strays() : plan_.type && !in_doubt;
}

void ColumnReader::add(std::string_view cell, std::uint64_t line) {
    if (cell.empty() || (!plan_.missing.empty() && contains(plan_.missing, trimmed(cell)))) {
        store_null();
    } else if (store(cell, line)) {
        if (first_value_.empty()) {
            first_value_ = cell;
        }
    } else if (trimmed(cell).empty() || (stands_for_null(cell) && plan_.use != Use::key)) {
        null_words_ += trimmed(cell).empty() ? 0 : 1;
        store_null();
    } else {
        reconsider(cell, line);
    }
    ++rows_;
}

/// Moves on to the next reading that suits both this cell and the column's first.
void ColumnReader::reconsider(std::string_view cell, std::uint64_t line) {
    const std::size_t before = current_;
    do {
        if (++current_ == readings_.size()) {
            current_ = before;
            refuse(cell, line);
        }
    } while (!store(cell, line) || (!first_value_.empty() && !store(first_value_, line)));
    stale_ = true;
    if (first_value_.empty()) {
        first_value_ = cell;
    }
    if (reading().type == Type::string) {
        holds_addresses_ = parse_number(cell).address || parse_number(cell).may_be_telephone();
        const std::string advice = advice_on_time(cell, given_.times);
        first_misfit_ = fmt::format(
            "line {} has {}{}; {}", line, parse_number(cell).padded ? "leading zeros in " : "",
            excerpt(cell), advice.empty() ? "--type overrules that" : advice);
    }
}

void ColumnReader::refuse(std::string_view cell, std::uint64_t line) const {
    const bool is_ordered = plan_.use == Use::bound || plan_.use == Use::axis;
    std::string expected = describe_type(plan_.type.value_or(reading().type));
    if (plan_.hex) {
        expected = "a hexadecimal number";
    } else if (!plan_.type && !is_time(reading().type) && reading().type != Type::ip) {
        expected = first_value_.empty() && is_ordered ? "a number or a date" : "a number";
    }
    if (!plan_.type && !first_value_.empty()) {
        expected += fmt::format(" like the column's first, {}", excerpt(first_value_));
    }
    const bool takes_times = is_time(readings_.back().type);
    if (const std::string advice = advice_on_time(cell, given_.times);
        takes_times && !advice.empty()) {
        fail(ErrorKind::data, "{}; {}", wrong_cell(line, plan_.name, cell, expected), advice);
    }
    const bool may_be_hex = !plan_.hex && is_ordered && parse_hex(cell);
    fail(ErrorKind::data, "{}; mend it, or give {}", wrong_cell(line, plan_.name, cell, expected),
         may_be_hex ? fmt::format("--type {}=hex", plan_.name) : "--missing if it stands for null");
}

bool ColumnReader::store(std::string_view cell, std::uint64_t line) {
    const Type type = reading().type;
    if (is_number(type)) {
        return length() == 1 ? store_number(cell, line) : store_vector(cell, line);
    }
    if (type == Type::string) {
        store_text(cell, line);
        return true;
    }
    if (is_time(type)) {
        return store_moment(cell, line);
    }
    if (is_128_bit(type)) {
        return store_128_bits(cell);
    }
    const auto truth = parse_boolean(cell, !infers_);
    if (truth) {
        words_.push_back(*truth ? 1 : 0);
    }
    return truth.has_value();
}

bool ColumnReader::store_128_bits(std::string_view cell) {
    const auto value = detail::read_128_bits(reading().type, cell);
    if (!value || (infers_ && !is_evidently(reading().type, cell))) {
        return false;
    }
    const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(value->bytes());
    words_.insert(words_.end(), words.begin(), words.end());
    return true;
}

/// One that a float would round is text among fractions, unless it was written as a float too.
bool ColumnReader::may_be_id(const Number& number, std::string_view cell) const {
    return number.form != Number::Form::whole ||
           (!reading().is_second_try && cell.find_first_of("eEdD") == std::string_view::npos);
}

bool ColumnReader::store_number(std::string_view cell, std::uint64_t line) {
    const DecimalMark mark = has_addresses_ ? DecimalMark::point : reading().decimal;
    const bool is_code = infers_ && plan_.use == Use::key; // Such as (1) or 5%.
    Number number = plan_.hex ? parse_hex(cell)
                    : is_code ? parse_number(cell, mark)
                              : parse_amount(cell, mark);
    if (!number || (infers_ && (number.padded || (number.address && !is_code)))) {
        return false;
    }
    if (number.spoiled && spoiled_.empty() && number.is_whole()) {
        spoiled_ = spoiled_cell(line, plan_.name, cell);
    }
    if (reading().type == Type::float64) {
        if (!store_float(number, cell, line)) {
            return false;
        }
    } else {
        const bool takes_points = plan_.type || plan_.use == Use::key || reading().is_second_try;
        const bool written_whole =
            number.form == Number::Form::integer || (takes_points && (number.marked || !infers_));
        if (!written_whole || !number.fits(reading().type)) {
            return false;
        }
        words_.push_back(number.bits());
    }
    scale_.see(number, cell, line);
    has_signs_ |= number.negative;
    if (number.marked || number.address || number.plus) {
        observe(number, cell, line);
    }
    return true;
}

bool ColumnReader::store_float(const Number& number, std::string_view cell, std::uint64_t line) {
    if (!plan_.type && number.is_rounded() && may_be_id(number, cell)) {
        if (infers_) {
            return false;
        }
        if (number.form != Number::Form::whole) {
            fail(ErrorKind::data,
                 "line {0}, column '{1}': the integer {2} {3}, and float64 would round it; give "
                 "--type {1}=float64 if that is meant{4}",
                 line, plan_.name, excerpt(cell),
                 number.form == Number::Form::huge
                     ? "is beyond 64 bits"
                     : "fits no integer type of 64 bits together with the column's other numbers",
                 plan_.use == Use::bound
                     ? fmt::format(", or --type {}=ip if it is an address", plan_.name)
                     : "");
        }
    }
    has_digits_ |= number.form == Number::Form::integer && number.magnitude >= 100'000'000;
    words_.push_back(std::bit_cast<std::uint64_t>(number.value));
    return true;
}

void ColumnReader::observe(const Number& number, std::string_view cell, std::uint64_t line) {
    if (number.plus) {
        (number.may_be_telephone() ? has_telephones_ : has_short_plus_) = true;
        has_full_telephones_ |= number.may_be_telephone() && number.magnitude >= 1'000'000'000;
    }
    if (number.is_surely_address() && !std::exchange(has_addresses_, true)) {
        stale_ = stale_ || reading().decimal == DecimalMark::comma;
    }
    if (number.marked && !witness_.decimal.is_settled()) {
        witness_.see_number(cell, line);
    }
}

bool ColumnReader::store_vector(std::string_view cell, std::uint64_t line) {
    const std::size_t before = words_.size();
    while (!trimmed(cell).empty() && store_number(take_word(cell), line)) {
    }
    const bool whole = trimmed(cell).empty() && words_.size() == before + length();
    words_.resize(whole ? words_.size() : before);
    return whole;
}

bool ColumnReader::store_moment(std::string_view cell, std::uint64_t line) {
    const auto moment = parse_moment(cell, reading().order, plan_.type.has_value(), given_.times);
    const bool as_date = reading().type == Type::date;
    if (!moment || (as_date && (plan_.type ? !moment->is_midnight() : moment->has_time))) {
        return false;
    }
    const std::optional<std::int64_t> ticks =
        moment->ticks(as_date ? Type::timestamp : reading().type);
    if (!ticks) {
        return false;
    }
    if (moment->ordered && !witness_.order.is_settled()) {
        witness_.see_moment(cell, line);
    }
    words_.push_back(as_date ? moment->days() : *ticks);
    return true;
}

void ColumnReader::store_text(std::string_view cell, std::uint64_t line) {
    if (cell.size() > limits::string_bytes) {
        fail(ErrorKind::data, "line {}, column '{}': the cell holds {}, and the limit is {}", line,
             plan_.name, detail::format_bytes(static_cast<double>(cell.size())),
             detail::format_bytes(limits::string_bytes));
    }
    if (plan_.use == Use::key && infers_ && is_spreadsheets_float(cell)) {
        fail(ErrorKind::data, "{}, or give --type {}=string if it is a code",
             spoiled_cell(line, plan_.name, cell), plan_.name);
    }
    if (watches_strays()) {
        strays_.see(cell, line);
    }
    strings_.add(cell);
}

void ColumnReader::store_null() {
    nulls_.resize(rows_);
    nulls_.push_back(1);
    if (reading().type == Type::string) {
        strings_.add_null();
    } else {
        words_.resize(words_.size() + (is_128_bit(reading().type) ? 2 : length()));
    }
}

void ColumnReader::require_unspoiled() const {
    const bool is_meant = plan_.type && is_float(plan_.type->element);
    if (!spoiled_.empty() && !is_meant && is_number(reading().type)) {
        fail(ErrorKind::data, "{}, or give --type {}={}", spoiled_, plan_.name,
             plan_.use == Use::key ? "string if it is a code" : "float64 if it is a measure");
    }
}

void ColumnReader::check_numbers() const {
    scale_.require_one(plan_.name);
    const bool is_among_ids = is_integer(reading().type) || has_digits_;
    if (plan_.use == Use::key || (plan_.use == Use::bound && is_among_ids)) {
        require_unspoiled();
    }
}

bool ColumnReader::settle(const Witness& file, char separator) {
    strings_.flush();
    if (stale_) {
        return false;
    }
    if (infers_ && first_value_.empty() && null_words_ != 0) {
        current_ = readings_.size() - 1; // NA is a word, where there is nothing else.
        return false;
    }
    strays_.require_none(plan_.name);
    const Reading used = reading();
    if (infers_ && is_integer(used.type) && has_telephones_ && !has_signs_ &&
        (has_full_telephones_ || !has_short_plus_)) {
        holds_addresses_ = true;
        current_ = readings_.size() - 1;
        return false;
    }
    if (is_number(used.type) && !given_.decimal && !has_addresses_ &&
        !witness_.decimal.doubt.empty()) {
        given_.decimal = witness_.decide_decimal(file, separator, plan_.name);
    } else if (is_time(used.type) && !given_.order && !witness_.order.doubt.empty()) {
        given_.order = witness_.decide_order(file, plan_.name);
    }
    if (given_.decimal.value_or(used.decimal) == used.decimal &&
        given_.order.value_or(used.order) == used.order) {
        check_numbers();
        return true;
    }
    list_readings();
    return false;
}

bool ColumnReader::is_mostly_values() const {
    const std::size_t tried = std::min<std::size_t>(strings_.dictionary().size(), 1000);
    std::size_t values = 0;
    for (std::uint32_t code = 0; code < tried; ++code) {
        values += is_value(strings_.dictionary()[code]) ? 1 : 0;
    }
    return 2 * values >= tried && values > 0;
}

/// Text that is mostly numbers or dates is more often a slip than meant.
void ColumnReader::explain_text(Notes& notes) const {
    if (!first_misfit_.empty() && !holds_addresses_ && is_mostly_values()) {
        notes.push_back(fmt::format("column '{}' is text because {}", plan_.name,
                                    plan_.has_text_cells
                                        ? "the sheet stores it as text; --type overrules that"
                                        : first_misfit_));
    }
    for (std::uint32_t code = 0; code < strings_.dictionary().size(); ++code) {
        if (const std::string_view text = strings_.dictionary()[code];
            trimmed(text).size() != text.size()) {
            notes.push_back(
                fmt::format("column '{}': the spaces around text such as {} are part of it",
                            plan_.name, excerpt(text)));
            break;
        }
    }
}

Column ColumnReader::make_column() {
    switch (const Type type = reading().type) {
    case Type::string:
        return strings_.take_column(plan_.name);
    case Type::boolean:
        return {plan_.name, type, narrowed<std::uint8_t>(words_)};
    case Type::date:
        return {plan_.name, type, narrowed<std::int32_t>(words_)};
    default:
        const Type wide = is_signed(type) ? Type::int64 : is_unsigned(type) ? Type::uint64 : type;
        return {plan_.name, {wide, length()}, SharedBytes::of(std::move(words_))};
    }
}

void ColumnReader::explain(Notes& notes) const {
    if (reading().type == Type::string) {
        explain_text(notes);
    }
    if (null_words_ != 0) {
        notes.push_back(fmt::format("column '{}': {} such as NA or - read as null", plan_.name,
                                    counted(null_words_, "word")));
    }
    if (is_number(reading().type) && reading().decimal == DecimalMark::comma && has_values() &&
        !has_addresses_) {
        notes.push_back(fmt::format("column '{}': the decimal mark is a comma", plan_.name));
    }
}

Column ColumnReader::take_values() {
    nulls_.resize(nulls_.empty() ? 0 : rows_);
    const Column column = make_column().with_nulls(std::move(nulls_));
    drop_values();
    return column;
}

Column read_cells(ColumnReader reader, const Names& cells, std::uint64_t line, const Witness& file,
                  char separator) {
    do {
        reader.restart();
        for (const std::string& cell : cells) {
            reader.add(cell, line);
        }
    } while (!reader.settle(file, separator));
    return reader.take_values();
}

} // namespace texeldb::datasets
