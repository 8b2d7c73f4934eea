#include "base/addresses.hpp"
#include "base/fail.hpp"
#include "column/calendar.hpp"
#include "column/values.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace texeldb {
namespace {

using Digits = std::array<char, 40>;

template <class Number>
void append_number(std::string& out, Number value) {
    Digits digits{};
    if constexpr (std::is_floating_point_v<Number>) {
        if (std::isnan(value)) {
            out += "nan";
            return;
        }
    }
    out.append(digits.data(),
               std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

void append_number(std::string& out, Half value) {
    const double exact = to_float(value);
    for (int precision = 1; precision <= 5 && std::isfinite(exact); ++precision) {
        Digits digits{};
        const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), exact,
                                              std::chars_format::general, precision)
                                    .ptr;
        double rounded = 0;
        std::from_chars(digits.data(), end, rounded);
        if (to_half(rounded) == value) {
            append_number(out, rounded);
            return;
        }
    }
    append_number(out, exact);
}

void append_date(std::string& out, std::int64_t days) {
    const auto [year, month, day] = detail::calendar_date(days);
    out += fmt::format("{}{:04}-{:02}-{:02}", year < 0 ? "-" : "", std::abs(year), month, day);
}

void append_timestamp(std::string& out, Type type, std::int64_t ticks) {
    const std::int64_t per_day = tick_nanoseconds(Type::date) / tick_nanoseconds(type);
    append_date(out, detail::floor_divide(ticks, per_day));
    const std::int64_t nanoseconds = (ticks % per_day + per_day) % per_day * tick_nanoseconds(type);
    const std::int64_t seconds = nanoseconds / 1'000'000'000;
    out += fmt::format("T{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if (const std::int64_t fraction = nanoseconds % 1'000'000'000; fraction != 0) {
        out += fmt::format(".{:09}", fraction);
        out.erase(out.find_last_not_of('0') + 1);
    }
    out += 'Z';
}

} // namespace

void ColumnView::format_to(std::string& out, std::size_t row) const {
    if (is_null(row)) {
        return;
    }
    switch (type_.element) {
    case Type::string:
        out += text(row);
        break;
    case Type::boolean:
        out += detail::load<std::uint8_t>(values_, row) != 0 ? "true" : "false";
        break;
    case Type::ip:
    case Type::uuid:
        detail::append_128_bits(out, type_.element, detail::Uint128::at(values_, row));
        break;
    case Type::date:
        append_date(out, detail::load<std::int32_t>(values_, row));
        break;
    case Type::timestamp:
    case Type::timestamp_ns:
        append_timestamp(out, type_.element, detail::load<std::int64_t>(values_, row));
        break;
    default:
        detail::visit_storage(type_.element, [&]<class T>(T) {
            for (std::size_t element = 0; element < type_.length; ++element) {
                out.append(element == 0 ? 0 : 1, ' ');
                append_number(out, detail::load<T>(values_, row * type_.length + element));
            }
        });
    }
}

std::string ColumnView::format(std::size_t row) const {
    std::string out;
    format_to(out, row);
    return out;
}

} // namespace texeldb
