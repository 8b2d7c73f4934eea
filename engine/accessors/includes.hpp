#pragma once

#include <texeldb/database.hpp>

namespace texeldb::detail {

/// The source as one text, with `header` in the place of "texeldb.cl" (or first, if that is never
/// included), its other includes pasted in, and #line directives that keep compiler errors at the
/// right file and line. Drivers' own -I cannot take every folder name, and their caches miss edits.
std::string resolve_includes(std::string_view source, const BuildOptions& options,
                             std::string_view header);

/// Some compilers ignore #line, and say "<kernel>:N" (NVIDIA) or "input.cl:N" (Oclgrind).
/// This puts the right places into such a log.
std::string with_true_lines(std::string log, std::string_view resolved);

} // namespace texeldb::detail
