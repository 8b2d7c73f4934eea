#pragma once

#include "accessors/names.hpp"

namespace texeldb::detail {

/// The header's text, between lines that set aside any macro that has one of its names and lines
/// that bring each back. So `-Dwidth=8` neither changes the header nor is lost to the code after
/// it.
std::string shielded_from_macros(const std::string& text, const std::vector<TableNames>& tables);

} // namespace texeldb::detail
