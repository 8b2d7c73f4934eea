#pragma once

#include "pack/pack_data.hpp"

#include <functional>

namespace texeldb::detail {

struct NamedArray {
    std::string path; ///< Groups are made as needed.
    ColumnType type;
    std::span<const std::byte> bytes;
};

/// Takes all of a pack's arrays, which last only as long as the call.
using ArraySink = std::function<void(std::span<const NamedArray> arrays)>;

void write_contents(const PackData& pack, const ArraySink& sink);

/// Gives the array at a path, and refuses one that is absent or of another type.
using ArraySource = std::function<SharedBytes(const std::string& path, ColumnType type)>;

/// The tables that a pack's arrays describe. It trusts nothing in them.
PackData read_contents(const ArraySource& source);

} // namespace texeldb::detail
