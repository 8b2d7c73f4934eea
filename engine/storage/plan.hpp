#pragma once

#include <texeldb/device.hpp>

#include <array>

namespace texeldb::detail {

/// Among equally fast ones the first is preferred.
inline constexpr std::array all_storages{Storage::buffer, Storage::image_buffer, Storage::image};

/// How a row of texels is to be held.
struct StoragePlan {
    Storage storage = Storage::buffer;
    std::size_t texels = 0;
    bool as_floats = true;
    bool may_restrict = true;
    std::size_t width = 0; ///< Of `Storage::image`.

    /// Fills in the width if it is 0 and is needed.
    static StoragePlan make(Storage storage, std::size_t texels, bool as_floats, std::size_t width,
                            const DeviceInfo& device);

    /// The limit that rules it out on a device; empty if none does.
    [[nodiscard]] std::string obstacle(const DeviceInfo& device) const;
    /// Defines `TEXELDB`, `texeldb_texel`, `texeldb_word` and `texeldb_pair`.
    [[nodiscard]] std::string source(Backend backend = Backend::opencl) const;
    /// Whether that defines `texeldb_prefetch` too.
    [[nodiscard]] bool can_prefetch() const { return storage == Storage::buffer; }
    /// "RGBA float", "RGBA uint32", or empty.
    [[nodiscard]] std::string image_format() const;
    [[nodiscard]] std::string describe() const;
};

} // namespace texeldb::detail
