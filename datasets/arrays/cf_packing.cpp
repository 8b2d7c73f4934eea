#include "arrays/cf_packing.hpp"

#include "arrays/fields.hpp"
#include "common/names.hpp"
#include "text/numbers.hpp"

#include <cmath>

namespace texeldb::datasets::cf {
namespace {

/// It may end in one of CDL's letters for a type, as "-999.f" does.
std::optional<Column> number_in(std::string_view word) {
    Number number = parse_number(word);
    if (!number && std::string_view("bsfdlBSFDL").find(word.back()) != std::string_view::npos) {
        number = parse_number(word.substr(0, word.size() - 1));
    }
    if (number.form == Number::Form::integer && number.fits(Type::int64)) {
        return Column("", std::vector{static_cast<std::int64_t>(number.bits())});
    }
    if (number.form == Number::Form::integer && number.fits(Type::uint64)) {
        return Column("", std::vector{number.bits()});
    }
    return number ? std::optional(Column("", std::vector{number.value})) : std::nullopt;
}

std::vector<Column> numbers_in(const std::string& text, std::string_view name) {
    std::string spaced = text;
    std::ranges::replace_if(
        spaced, [](char c) { return contains(std::string_view(",;[]()"), c); }, ' ');
    std::vector<Column> numbers;
    for (std::string_view rest = spaced; !trimmed(rest).empty();) {
        if (const auto number = number_in(take_word(rest))) {
            numbers.push_back(*number);
        } else if (std::ranges::any_of(text, is_digit)) { // "none" and "N/A" name no number.
            fail(ErrorKind::data, "its {} is {}, which cannot be read as numbers", name,
                 excerpt(text));
        }
    }
    return numbers;
}

std::optional<Column> factor(const Attributes& attributes, std::string_view name) {
    const std::vector<Column> numbers = numbers_of(attributes, name);
    const auto differs = [&](const Column& each) { return each.number(0) != numbers[0].number(0); };
    if (numbers.empty()) {
        return std::nullopt;
    }
    if (!std::isfinite(numbers[0].number(0)) || std::ranges::any_of(numbers, differs)) {
        fail(ErrorKind::data, "its {} must be one finite number", name);
    }
    return numbers[0];
}

} // namespace

std::vector<Column> numbers_of(const Attributes& attributes, std::string_view name) {
    const auto found = attributes.numbers.find(name);
    if (found == attributes.numbers.end()) {
        return numbers_in(attributes.text(name), name);
    }
    const Column all = flattened(found->second);
    std::vector<Column> numbers;
    for (std::size_t i = 0; i < all.size(); ++i) {
        numbers.emplace_back("", ColumnView(all).slice(i, i + 1));
    }
    return numbers;
}

Packing::Packing(const Attributes& attributes)
    : given_scale_(factor(attributes, "scale_factor")),
      given_offset_(factor(attributes, "add_offset")),
      scale_(given_scale_ ? given_scale_->number(0) : 1),
      offset_(given_offset_ ? given_offset_->number(0) : 0) {
    if (offset_ != 0) {
        follow_hdf4(attributes);
    }
}

/// HDF4's calibration has the same names, but subtracts its offset from the stored value. Some
/// HDF4 products mean CF's formula even so, and show it by an offset that is no stored value or
/// has nothing to be scaled by.
void Packing::follow_hdf4(const Attributes& attributes) {
    const bool calibrated = attributes.has("calibrated_nt") || attributes.has("scale_factor_err") ||
                            attributes.has("add_offset_err");
    if (calibrated && offset_ == std::floor(offset_) && scale_ != 1) {
        std::swap(zero_, offset_);
    } else if (calibrated || attributes.has("HDF4_OBJECT_TYPE")) {
        fail(ErrorKind::data,
             "it comes from HDF4, where products differ on whether values are {0} * (stored - {1}) "
             "or {0} * stored + {1}; unpack it as its documentation says, and save that",
             scale_, offset_);
    }
}

bool Packing::given_in(bool (*is_kind)(Type)) const {
    return (!given_scale_ || is_kind(given_scale_->type().element)) &&
           (!given_offset_ || is_kind(given_offset_->type().element));
}

/// CF gives values the type of their attributes. That is too narrow if rounding could move a
/// value by more than a sixty-fourth of the step between two stored ones.
bool Packing::fits_float32(Type stored) const {
    if (!given_in([](Type type) { return type == Type::float32; })) {
        return false;
    }
    if (is_float(stored)) {
        return stored != Type::float64 && offset_ == 0 && zero_ == 0;
    }
    const double steps = std::ldexp(1, 8 * static_cast<int>(size_of(stored)));
    return steps + std::abs(pack(0)) <= 0x1p18;
}

Column Packing::unpack_integers(const Column& stored) const {
    const auto whole = [](const Column& given) {
        return convert(given, Type::int64).column.values<std::int64_t>()[0];
    };
    const std::int64_t scale = given_scale_ ? whole(*given_scale_) : 1;
    const std::int64_t offset = given_offset_ ? whole(*given_offset_) : 0;
    const Column wide = convert(stored, Type::int64).column;
    const std::span numbers = wide.values<std::int64_t>();
    std::vector<std::int64_t> values(numbers.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (!stored.is_null(row) && (__builtin_mul_overflow(numbers[row], scale, &values[row]) ||
                                     __builtin_add_overflow(values[row], offset, &values[row]))) {
            fail(ErrorKind::data, "element {} unpacks to more than int64 holds", row);
        }
    }
    return {stored.name(), std::move(values)};
}

template <class Real>
Column Packing::unpack_to(const Column& stored) const {
    const ColumnView view = stored;
    std::vector<Real> values(view.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
        values[row] = static_cast<Real>((view.number(row) - zero_) * scale_ + offset_);
    }
    return {stored.name(), std::move(values)};
}

Column Packing::unpack(const Column& stored, Precision least) const {
    if (!changes_values()) {
        return stored;
    }
    const Type type = stored.type().element;
    Column values;
    if (is_integer(type) && given_in(is_integer) && zero_ == 0) {
        values = unpack_integers(stored);
    } else if (least == Precision::f32 && fits_float32(type)) {
        values = unpack_to<float>(stored);
    } else {
        values = unpack_to<double>(stored);
    }
    return values.with_nulls(std::vector(stored.nulls().begin(), stored.nulls().end()))
        .with_unit(stored.unit());
}

} // namespace texeldb::datasets::cf
