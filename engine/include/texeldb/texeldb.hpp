#pragma once

// All of the C++ API. Start with `TableBuilder`, `Pack` and `Database`.

#include <texeldb/accessors.hpp>
#include <texeldb/check.hpp>
#include <texeldb/database.hpp>
#include <texeldb/error.hpp>
#include <texeldb/pack.hpp>
#include <texeldb/probe.hpp>
#include <texeldb/table.hpp>
#include <texeldb/threads.hpp>
#include <texeldb/tune.hpp>

namespace texeldb {

/// The library's version, such as "0.1.0".
TEXELDB_API std::string_view version();

} // namespace texeldb
