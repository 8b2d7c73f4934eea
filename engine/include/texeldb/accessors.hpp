#pragma once

// A pack as text and bytes, for a program that reads it without this library: a header of
// accessors to compile, and the texels to hand them. Neither needs a device.

#include <texeldb/pack.hpp>

namespace texeldb {

enum class Language : std::uint8_t { opencl, cuda, hip, cpp, glsl, hlsl };

TEXELDB_API std::string to_string(Language language);
TEXELDB_API Language parse_language(std::string_view text);

struct HeaderOptions {
    Language language = Language::opencl;
    /// A portable header depends on the tables' schemas alone, so it also reads later data. Any
    /// other is specialised for this pack, and is a little faster.
    bool portable = false;
    std::string prefix{}; ///< Goes before every name, so that one kernel can read two packs.
};

struct TexelsOptions {
    bool portable = false; ///< As for the header that is to read them.
};

[[nodiscard]] TEXELDB_API std::string header_of(const Pack& pack,
                                                const HeaderOptions& options = {});

/// Copy them to one buffer, aligned to 16 bytes. They serve a header in any language.
[[nodiscard]] TEXELDB_API std::vector<std::byte> texels_of(const Pack& pack,
                                                           const TexelsOptions& options = {});

} // namespace texeldb
