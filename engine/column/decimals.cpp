#include "column/decimals.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace texeldb::detail {

bool reads_back_from_float32(double value) {
    const auto narrow = static_cast<float>(value);
    if (!std::isfinite(value) || (value == std::trunc(value) && std::abs(value) <= 0x1p53)) {
        return narrow == value || std::isnan(value);
    }
    std::array<char, 32> text{};
    const char* const end = std::to_chars(text.data(), text.data() + text.size(), narrow).ptr;
    double read = 0;
    std::from_chars(text.data(), end, read);
    return std::isnormal(narrow) && read == value;
}

} // namespace texeldb::detail
