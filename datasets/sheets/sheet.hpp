#pragma once

#include "common/input.hpp"

namespace texeldb::datasets {

/// Makes `input`, an .xlsx file, give the text of the sheet that the options pick. Returns the
/// options with which to read that text.
ReadOptions open_sheet(Input& input, ReadOptions options);

} // namespace texeldb::datasets
