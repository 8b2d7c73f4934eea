#pragma once

#include <texeldb/export.hpp>

#include <cstddef>

namespace texeldb {

/// The most threads that one call may keep at work, its caller's among them. It holds for the
/// whole process, from the next call on. 0, the default, leaves it to `TEXELDB_THREADS`, or else to
/// the number of cores. An OpenCL driver's own threads do not count.
TEXELDB_API void set_thread_limit(std::size_t threads);
/// The limit in force, from either source; 0 if there is none.
TEXELDB_API std::size_t thread_limit();

} // namespace texeldb
