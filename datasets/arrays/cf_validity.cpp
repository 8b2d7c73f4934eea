#include "arrays/cf_validity.hpp"

#include "arrays/cf_time.hpp"
#include "arrays/fields.hpp"
#include "common/contents.hpp"
#include "text/numbers.hpp"

#include <cmath>
#include <limits>

namespace texeldb::datasets::cf {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A number of any type, in a form that compares exactly even among 64-bit integers.
struct ExactNumber {
    double nearest = 0;
    double rest = 0;

    friend auto operator<=>(const ExactNumber&, const ExactNumber&) = default;
};

ExactNumber exact(const ColumnView& column, std::size_t row = 0) {
    const Type type = column.type().element;
    const double nearest = column.number(row);
    if (!is_integer(type) || std::abs(nearest) < 0x1p53) {
        return {nearest};
    }
    const std::uint64_t bits = static_cast<const std::uint64_t*>(column.data())[row];
    const double high =
        is_signed(type) ? static_cast<std::int32_t>(bits >> 32) : static_cast<double>(bits >> 32);
    return {nearest, high * 0x1p32 - nearest + static_cast<double>(bits & 0xFFFFFFFF)};
}

struct ValidRange {
    ExactNumber least{-infinity};
    ExactNumber most{infinity};

    [[nodiscard]] bool excludes(const ExactNumber& value) const {
        return value < least || value > most;
    }
    friend bool operator==(const ValidRange&, const ValidRange&) = default;
};

/// The valid range as the attributes give it.
struct Bounds {
    std::optional<Column> least{};
    std::optional<Column> most{};

    explicit Bounds(const Attributes& attributes) {
        const std::vector<Column> both = numbers_of(attributes, "valid_range");
        if (both.size() == 2) {
            least = both[0];
            most = both[1];
        } else if (!both.empty()) {
            fail(ErrorKind::data, "its valid_range must be two numbers, not {}", both.size());
        }
        for (const Column& given : numbers_of(attributes, "valid_min")) {
            least = given;
        }
        for (const Column& given : numbers_of(attributes, "valid_max")) {
            most = given;
        }
    }

    template <class Test>
    [[nodiscard]] bool all(const Test& holds) const {
        return (!least || holds(*least)) && (!most || holds(*most));
    }
};

double count_of_values(Type integer) {
    return std::ldexp(1, 8 * static_cast<int>(size_of(integer)));
}

bool can_hold(Type type, double value) {
    const double least = is_signed(type) ? -count_of_values(type) / 2 : 0;
    return is_float(type) ||
           (value == std::floor(value) && value >= least && value < least + count_of_values(type));
}

Type with_other_sign(Type integer) {
    constexpr int distance = static_cast<int>(Type::uint8) - static_cast<int>(Type::int8);
    return static_cast<Type>(static_cast<int>(integer) +
                             (is_signed(integer) ? distance : -distance));
}

/// netCDF-3 has no unsigned types. Before `_Unsigned`, a valid range said that one was meant: as
/// 0 to 255 in a wider type, or as 0 to -1 in the variable's own.
Type meant_type(Type stored, const Attributes& attributes, const Bounds& bounds) {
    const auto number = attributes.numbers.find("_Unsigned");
    const std::string said =
        lower_case(number != attributes.numbers.end() && number->second.size() > 0
                       ? number->second.format(0)
                       : std::string(trimmed(attributes.text("_Unsigned"))));
    if (is_integer(stored) && is_one_of(said, {"true", "1", "false", "0"})) {
        return is_one_of(said, {"true", "1"}) == is_signed(stored) ? with_other_sign(stored)
                                                                   : stored;
    }
    if (!is_signed(stored) || !bounds.least || !bounds.most || bounds.least->number(0) < 0) {
        return stored;
    }
    const double most = bounds.most->number(0);
    const bool wraps = bounds.most->type() == stored && most < 0;
    const bool is_byte = stored == Type::int8 && is_integer(bounds.most->type().element) &&
                         most > 127 && most <= 255 && !attributes.has("scale_factor");
    return wraps || is_byte ? with_other_sign(stored) : stored;
}

/// The shortest decimal that a float32 stands for.
double as_written(const Column& single) { return parse_number(single.format(0)).value; }

class Validity {
public:
    Validity(const Column& stored, const Attributes& attributes, const Packing& packing)
        : bounds_(attributes), packing_(packing), stored_type_(stored.type().element),
          type_(meant_type(stored_type_, attributes, bounds_)),
          values_(reinterpreted(stored, type_)) {
        for (const char* name : {"_FillValue", "missing_value"}) {
            for (const Column& marker : numbers_of(attributes, name)) {
                add_marker(marker);
            }
        }
        // Beside measurements, flags such as "land" stand in for a value.
        if (!holds_flags(attributes) && attributes.numbers.contains("flag_values")) {
            for (const Column& flag : numbers_of(attributes, "flag_values")) {
                markers_.push_back(as_stored(flag));
            }
        }
        if (measures_time(attributes.text("units"))) {
            markers_.push_back({-0x1p63}); // NumPy's not-a-time, which xarray saves as it is.
        }
    }

    [[nodiscard]] Column valid_values() const {
        const ValidRange range = valid_range();
        if (markers_.empty() && range == ValidRange{}) {
            return values_;
        }
        const bool nan_marks = std::ranges::any_of(
            markers_, [](const ExactNumber& marker) { return std::isnan(marker.nearest); });
        return with_nulls_where(values_, [&, view = ColumnView(values_)](std::size_t row) {
            const ExactNumber value = exact(view, row);
            return range.excludes(value) || contains(markers_, value) ||
                   (nan_marks && std::isnan(value.nearest));
        });
    }

private:
    /// An attribute's number as the variable would have stored it.
    [[nodiscard]] ExactNumber as_stored(const Column& given) const {
        const double value = given.number(0);
        if (type_ == Type::float32 || type_ == Type::float16) {
            return {type_ == Type::float32 ? static_cast<float>(value) : to_float(to_half(value))};
        }
        if (type_ != stored_type_ && can_hold(stored_type_, value)) {
            return exact(reinterpreted(convert(given, stored_type_).column, type_));
        }
        return exact(given);
    }

    void add_marker(const Column& marker) {
        markers_.push_back(as_stored(marker));
        if (type_ == Type::float64 && marker.type() == Type::float32) {
            markers_.push_back({as_written(marker)});
        }
        if (is_integer(type_) && is_float(marker.type().element) && packing_.changes_values()) {
            add_unpacked_marker(marker.number(0));
        }
    }

    /// Older conventions give the missing value of packed integers unpacked. That is the meaning
    /// if it is not there as it stands, but is there, beyond all the others, once it is packed.
    void add_unpacked_marker(double marker) {
        const ColumnView view = values_;
        const double packed = std::round(packing_.pack(marker));
        bool has_lower = false;
        bool has_higher = false;
        for (std::size_t row = 0; row < view.size(); ++row) {
            const double value = view.number(row);
            if (value == markers_.back().nearest) {
                return;
            }
            const bool is_marker = contains(markers_, ExactNumber{value});
            has_lower = has_lower || (value < packed && !is_marker);
            has_higher = has_higher || (value > packed && !is_marker);
        }
        if (!(has_lower && has_higher) && std::abs(packed - packing_.pack(marker)) < 0.01) {
            markers_.push_back({packed});
        }
    }

    [[nodiscard]] ValidRange range_of_stored() const {
        ValidRange range;
        if (bounds_.least) {
            const bool is_loose = bounds_.least->type() != stored_type_ && is_integer(type_);
            range.least = is_loose ? exact(*bounds_.least) : as_stored(*bounds_.least);
        }
        if (bounds_.most) {
            range.most = as_stored(*bounds_.most);
        }
        if (type_ == Type::float64 && bounds_.least && bounds_.least->type() == Type::float32) {
            range.least.nearest = std::min(range.least.nearest, as_written(*bounds_.least));
        }
        if (type_ == Type::float64 && bounds_.most && bounds_.most->type() == Type::float32) {
            range.most.nearest = std::max(range.most.nearest, as_written(*bounds_.most));
        }
        return range;
    }

    /// The stored values whose unpacked ones are in range, given that packing rounds.
    [[nodiscard]] ValidRange range_of_unpacked() const {
        const double from = packing_.pack(bounds_.least ? bounds_.least->number(0) : -infinity);
        const double to = packing_.pack(bounds_.most ? bounds_.most->number(0) : infinity);
        const auto slack = [&](double bound) {
            return is_integer(type_) ? 0.5 : std::abs(bound) * 0x1p-22;
        };
        const auto [least, most] = std::minmax(from, to);
        return {{least - slack(least)}, {most + slack(most)}};
    }

    /// CF has the range bound the stored values, in their type. In another, files mean either.
    [[nodiscard]] ValidRange valid_range() const {
        const ValidRange stored = range_of_stored();
        if (stored.least > stored.most) {
            fail(ErrorKind::data, "its valid_range runs backwards, from {} to {}",
                 stored.least.nearest, stored.most.nearest);
        }
        if (!packing_.changes_values() || stored == ValidRange{}) {
            return stored;
        }
        const bool has_stored_type = bounds_.all([&](const Column& bound) {
            return is_integer(type_) && (bound.type() == type_ || bound.type() == stored_type_);
        });
        // h5py writes a list of Python's integers as int64, whatever the variable's type.
        const bool is_whole = bounds_.all([&](const Column& bound) {
            return is_integer(type_) && is_integer(bound.type().element);
        });
        if (!has_stored_type && !(is_whole && admits_any(stored))) {
            return borne_out(stored, range_of_unpacked());
        }
        if (!admits_any(stored) && admits_any(range_of_unpacked())) {
            refuse(stored);
        }
        return stored;
    }

    /// A reading is wrong if it rules out most of the different values that are there.
    [[nodiscard]] ValidRange borne_out(const ValidRange& stored, const ValidRange& unpacked) const {
        const std::vector<ExactNumber> values = distinct_values();
        const auto is_credible = [&](const ValidRange& range) {
            const auto is_out = [&](const ExactNumber& value) { return range.excludes(value); };
            return 2 * std::ranges::count_if(values, is_out) <= std::ssize(values);
        };
        if (is_credible(stored) != is_credible(unpacked)) {
            return is_credible(stored) ? stored : unpacked;
        }
        const bool agree = std::ranges::all_of(values, [&](const ExactNumber& value) {
            return stored.excludes(value) == unpacked.excludes(value);
        });
        const bool could_be_stored = bounds_.all([&](const Column& bound) {
            return can_hold(type_, bound.number(0)) || can_hold(stored_type_, bound.number(0));
        });
        if ((!agree && could_be_stored) || (!values.empty() && !admits_any(unpacked))) {
            refuse(stored);
        }
        return unpacked;
    }

    [[noreturn]] static void refuse(const ValidRange& given) {
        fail(ErrorKind::data,
             "its valid_range, {} to {}, may bound the stored or the unpacked values, and they do "
             "not show which; remove it, or give it as stored values of the variable's own type",
             given.least.nearest, given.most.nearest);
    }

    [[nodiscard]] bool is_value(const ColumnView& view, std::size_t row) const {
        return !view.is_null(row) && !std::isnan(view.number(row)) &&
               !contains(markers_, exact(view, row));
    }

    [[nodiscard]] bool admits_any(const ValidRange& range) const {
        const ColumnView view = values_;
        for (std::size_t row = 0; row < view.size(); ++row) {
            if (is_value(view, row) && !range.excludes(exact(view, row))) {
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] std::vector<ExactNumber> distinct_values() const {
        const ColumnView view = values_;
        std::vector<ExactNumber> values;
        const auto drop_repeats = [&] {
            std::ranges::sort(values, {}, &ExactNumber::nearest);
            values.erase(std::unique(values.begin(), values.end()), values.end());
        };
        std::size_t room = std::size_t{1} << 20;
        for (std::size_t row = 0; row < view.size(); ++row) {
            if (is_value(view, row)) {
                values.push_back(exact(view, row));
            }
            if (values.size() == room) {
                drop_repeats();
                room = std::max(room, 2 * values.size());
            }
        }
        drop_repeats();
        return values;
    }

    Bounds bounds_;
    const Packing& packing_;
    Type stored_type_;
    Type type_; ///< With the sign that is meant.
    Column values_;
    std::vector<ExactNumber> markers_;
};

} // namespace

Column valid_values(const Column& stored, const Attributes& attributes, const Packing& packing) {
    return Validity(stored, attributes, packing).valid_values();
}

Column without_missing_text(const Column& strings, const Attributes& attributes) {
    Column column = strings;
    for (const char* name : {"_FillValue", "missing_value"}) {
        if (const std::string marker = attributes.text(name); !marker.empty()) {
            column = without_missing(column, marker);
        }
    }
    return column;
}

bool holds_flags(const Attributes& attributes) {
    const bool is_marked = attributes.has("flag_values") || attributes.has("flag_masks") ||
                           attributes.has("flag_meanings") ||
                           attributes.text("standard_name").ends_with("_flag") ||
                           attributes.text("dtype") == "bool"; // As xarray saves booleans.
    if (!is_marked || !attributes.numbers.contains("flag_values")) {
        return is_marked;
    }
    // A measurement may keep a few values for flags. Then it is packed, or they are not valid.
    const Bounds bounds(attributes);
    const auto is_valid = [&](const Column& flag) {
        const bool is_ordered =
            !bounds.least || !bounds.most || exact(*bounds.least) <= exact(*bounds.most);
        return !is_ordered || ((!bounds.least || exact(flag) >= exact(*bounds.least)) &&
                               (!bounds.most || exact(flag) <= exact(*bounds.most)));
    };
    return !Packing(attributes).changes_values() &&
           std::ranges::any_of(numbers_of(attributes, "flag_values"), is_valid);
}

} // namespace texeldb::datasets::cf
