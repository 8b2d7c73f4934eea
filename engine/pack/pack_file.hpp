#pragma once

#include "pack/pack_data.hpp"

namespace texeldb::detail {

/// The bytes of a pack file.
std::vector<std::byte> write_pack(const PackData& pack);

/// Verifies the bytes, then parses them. Columns point into `content` and keep it alive.
PackData read_pack(const os::FileContent& content);

} // namespace texeldb::detail
