#pragma once

#include "arrays/cf_packing.hpp"

/// Which of a variable's stored values are values at all.
namespace texeldb::datasets::cf {

/// The stored numbers with the sign that they are meant to have, and null where the attributes
/// say that there is no value. Refuses a valid range that can be read two ways.
Column valid_values(const Column& stored, const Attributes& attributes, const Packing& packing);
Column without_missing_text(const Column& strings, const Attributes& attributes);

/// Whether its numbers name categories or bits, and do not measure anything.
bool holds_flags(const Attributes& attributes);

} // namespace texeldb::datasets::cf
