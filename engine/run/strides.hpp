#pragma once

#include "run/arrays.hpp"
#include "run/launcher.hpp"

/// Resident arrays whose elements do not follow one another.
namespace texeldb::detail {

/// From the lowest element to the highest. It is an error unless the strides give each row's.
std::size_t elements_spanned(const DeviceColumn& column, std::string_view what);

/// How far apart its rows lie, if a batch kernel can read them where they are.
std::optional<std::size_t> row_step(const DeviceColumn& column);

/// Its values back to back: its own buffer if they are, and otherwise a copy that the stream makes.
Buffer closed_up(const DeviceColumn& column, const Launcher& launcher, Stream& stream,
                 const Allocate& allocate);

} // namespace texeldb::detail
