#pragma once

namespace texeldb::detail {

/// Whether float32 holds a number that someone wrote: it prints as the same digits, as 0.1 does,
/// is exact if it is whole, and is no denormal, which a device may flush.
bool reads_back_from_float32(double value);

/// The number that was written, of which that holds.
double as_written(float value);

} // namespace texeldb::detail
