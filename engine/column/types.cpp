#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

#include <texeldb/types.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace texeldb {
namespace {

constexpr detail::EnumWords<Type, 18> type_words{
    "type",
    {"bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16",
     "float32", "float64", "date", "timestamp", "string", "timestamp_ns", "ip", "uuid"}};

Type parse_element(std::string_view text) {
    constexpr std::array<std::string_view, 12> short_words{
        "boolean", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64"};
    const auto* const found = std::ranges::find(short_words, text);
    return found != short_words.end() ? static_cast<Type>(found - short_words.begin())
                                      : type_words.parse(text);
}

} // namespace

std::size_t size_of(Type type) {
    static constexpr std::array<std::uint8_t, 18> sizes{1, 1, 2, 4, 8, 1, 2, 4,  8,
                                                        2, 4, 8, 4, 8, 4, 8, 16, 16};
    return sizes.at(static_cast<std::size_t>(type));
}

std::string to_string(ColumnType type) {
    const std::string element = type_words.word(type.element);
    return type.is_vector() ? fmt::format("{}[{}]", element, type.length) : element;
}

ColumnType parse_type(std::string_view text) {
    const std::size_t bracket = text.find('[');
    const Type element = parse_element(text.substr(0, bracket));
    if (bracket == std::string_view::npos) {
        return element;
    }
    std::uint32_t length = 0;
    const char* const end = text.data() + text.size();
    const char* const rest = std::from_chars(text.data() + bracket + 1, end, length).ptr;
    if (std::string_view(rest, end) != "]" || length == 0 ||
        length > detail::limits::vector_length || !is_number(element)) {
        detail::fail(ErrorKind::usage,
                     "'{}' is not a type; a vector is 1 to {} numbers, such as float32[4]", text,
                     detail::limits::vector_length);
    }
    return {element, length};
}

float to_float(Half value) {
    const int exponent = value.bits >> 10 & 31;
    const int fraction = value.bits & 1023;
    float magnitude = std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 1024),
                                 std::max(exponent, 1) - 25);
    if (exponent == 31) {
        magnitude = fraction == 0 ? std::numeric_limits<float>::infinity()
                                  : std::numeric_limits<float>::quiet_NaN();
    }
    return (value.bits & 0x8000) != 0 ? -magnitude : magnitude;
}

Half to_half(double value) {
    if (std::isnan(value)) {
        return {0x7E00};
    }
    const int sign = std::signbit(value) ? 0x8000 : 0;
    const double magnitude = std::min(std::abs(value), 65536.0); // Which encodes as infinity.
    const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
    const auto units = static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
    return {static_cast<std::uint16_t>(sign | (((exponent + 14) << 10) + units))};
}

} // namespace texeldb
