#pragma once

#include <string_view>
#include <vector>

namespace texeldb::detail {

/// OpenCL source, not preprocessed, as its words, numbers, quoted texts and single other
/// characters. Comments and spaces are left out.
std::vector<std::string_view> tokens_of(std::string_view source);

} // namespace texeldb::detail
