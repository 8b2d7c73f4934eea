#include "column/decimals.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace texeldb::detail {
namespace {

bool is_whole_or_special(double value) {
    return !std::isfinite(value) || (value == std::trunc(value) && std::abs(value) <= 0x1p53);
}

double as_printed(float value) {
    std::array<char, 32> text{};
    const char* const end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
    double read = 0;
    std::from_chars(text.data(), end, read);
    return read;
}

} // namespace

bool reads_back_from_float32(double value) {
    const auto narrow = static_cast<float>(value);
    return is_whole_or_special(value) ? narrow == value || std::isnan(value)
                                      : std::isnormal(narrow) && as_printed(narrow) == value;
}

double as_written(float value) { return is_whole_or_special(value) ? value : as_printed(value); }

} // namespace texeldb::detail
