#include "table/coding.hpp"

#include "base/fail.hpp"
#include "column/values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace texeldb::detail {
namespace {

int bits_of(Precision width) { return width == Precision::u8 ? 8 : 16; }

template <class Real>
Real value_of(const Coding& coding, std::uint32_t code) {
    const auto whole = static_cast<Real>(std::int64_t{code} + coding.least);
    const auto scale = static_cast<Real>(coding.scale);
    const auto offset = static_cast<Real>(coding.offset);
    if (code == coding.missing) {
        return std::numeric_limits<Real>::quiet_NaN();
    }
    return sizeof(Real) == 4 ? std::fma(whole, scale, offset) : whole * scale + offset;
}

/// Other elements, in the shape of `model` and with its nulls.
template <class T>
Column with_elements(const Column& model, Type type, std::vector<T> elements) {
    return with_values(model, {type, model.type().length}, SharedBytes::of(std::move(elements)));
}

/// Of the numbers in a column, NaN and nulls apart.
struct Survey {
    double least = HUGE_VAL;
    double greatest = -HUGE_VAL;
    bool has_nan = false;
    bool are_whole = true;

    explicit Survey(const Elements& numbers) {
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            const double number = numbers[i];
            has_nan = has_nan || std::isnan(number);
            if (!numbers.is_null(i) && !std::isnan(number)) {
                least = std::min(least, number);
                greatest = std::max(greatest, number);
                are_whole = are_whole && number == std::floor(number);
            }
        }
        if (least > greatest) {
            least = greatest = 0;
        }
    }
};

/// Gives each number its nearest code, and NaN one that no number has. False if there is none.
bool assign_codes(Coding& coding, const Column& numbers, bool has_nan) {
    const Elements view{numbers};
    std::vector<bool> is_used(std::size_t{1} << bits_of(coding.width));
    std::vector<std::uint32_t> codes(view.size());
    for (std::size_t i = 0; i < codes.size(); ++i) {
        if (!view.is_null(i) && !std::isnan(view[i])) {
            const double code =
                std::nearbyint((view[i] - coding.offset) / coding.scale) - coding.least;
            codes[i] = static_cast<std::uint32_t>(
                std::clamp(code, 0.0, static_cast<double>(is_used.size() - 1)));
            is_used[codes[i]] = true;
        }
    }
    const auto unused = static_cast<std::uint32_t>(
        std::find(is_used.begin(), is_used.end(), false) - is_used.begin());
    if (has_nan && unused == is_used.size()) {
        return false;
    }
    coding.missing = has_nan ? unused : Coding::none_missing;
    for (std::size_t i = 0; has_nan && i < codes.size(); ++i) {
        codes[i] = std::isnan(view[i]) ? unused : codes[i];
    }
    coding.codes =
        convert(with_elements(numbers, Type::uint32, std::move(codes)), coding.code_type()).column;
    return true;
}

/// A power of two whose multiples are all float32, as far as the numbers and their span reach.
double finest_step(const Survey& survey) {
    const double reach = std::max({-survey.least, survey.greatest, survey.greatest - survey.least,
                                   0x1p23 * std::numeric_limits<float>::min()});
    return std::ldexp(1.0, std::ilogb(1.01 * reach) - 23); // Half a step more may round up.
}

bool have_same_numbers(const Elements& a, const Elements& b) {
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (a[i] != b[i] && !(std::isnan(a[i]) && std::isnan(b[i]))) {
            return false;
        }
    }
    return true;
}

} // namespace

Column Coding::decoded(Type real) const {
    if (width == Precision::f16) {
        return convert(codes, real).column;
    }
    const auto decode = [&]<class Real>(Real) {
        const Elements view{codes};
        std::vector<Real> values(view.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] =
                view.is_null(i) ? 0 : value_of<Real>(*this, static_cast<std::uint32_t>(view[i]));
        }
        return with_elements(codes, real, std::move(values));
    };
    return real == Type::float32 ? decode(float{}) : decode(double{});
}

Coding narrowed(const Column& numbers, Precision width) {
    Coding coding{width};
    if (width == Precision::f16) {
        coding.codes = convert(numbers, Type::float16).column;
        return coding;
    }
    const Survey survey({numbers});
    if (std::max(-survey.least, survey.greatest) > std::numeric_limits<float>::max() / 4) {
        fail(ErrorKind::data, "column '{}' reaches from {} to {}, which no scale of {} can span",
             numbers.name(), survey.least, survey.greatest, to_string(width));
    }
    // So every code stands for the same number, whether it is worked out fused, apart or in
    // float64.
    const double unit = finest_step(survey);
    coding.offset = std::floor(survey.least / unit) * unit;
    const double span = survey.greatest - coding.offset;
    const double steps = std::ldexp(1.0, bits_of(width)) - (survey.has_nan ? 2 : 1);
    coding.scale = survey.are_whole && span <= steps
                       ? std::max(1.0, unit)
                       : std::max(1.0, std::ceil(span / steps / unit)) * unit;
    assign_codes(coding, numbers, survey.has_nan);
    return coding;
}

std::optional<Coding> coded_like(const Column& floats, const Coding& model) {
    const Survey survey({floats});
    Coding coding{model.width, model.scale, model.offset};
    if (model.width == Precision::f16) {
        std::vector<Half> halves(floats.size());
        for (std::size_t row = 0; row < halves.size(); ++row) {
            halves[row] = to_half(floats.number(row));
        }
        coding.codes = with_values(floats, Type::float16, SharedBytes::of(std::move(halves)));
    } else {
        const double least = std::nearbyint(
            ((model.scale > 0 ? survey.least : survey.greatest) - model.offset) / model.scale);
        if (!(std::abs(least) <= 0x1p20)) {
            return std::nullopt;
        }
        coding.least = static_cast<std::int32_t>(least);
        if (!assign_codes(coding, floats, survey.has_nan)) {
            return std::nullopt;
        }
    }
    return have_same_numbers({coding.decoded(floats.type().element)}, {floats})
               ? std::optional(coding)
               : std::nullopt;
}

} // namespace texeldb::detail
