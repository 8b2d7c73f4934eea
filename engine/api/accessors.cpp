#include "accessors/header.hpp"
#include "base/text.hpp"
#include "layout/texels.hpp"

#include <texeldb/accessors.hpp>

namespace texeldb {
namespace {

constexpr detail::EnumWords<Language, 6> language_words{
    "language", {"opencl", "cuda", "hip", "cpp", "glsl", "hlsl"}};

/// Nothing here may depend on the machine: the header and the texels can be made on different ones.
detail::Texels standalone_texels(const Pack& pack, bool portable) {
    return {pack.tables(), {.portable = portable, .standalone = true}};
}

} // namespace

std::string to_string(Language language) { return language_words.word(language); }
Language parse_language(std::string_view text) { return language_words.parse(text); }

std::string header_of(const Pack& pack, const HeaderOptions& options) {
    return detail::make_standalone_header(standalone_texels(pack, options.portable).layouts,
                                          options.language, options.prefix);
}

std::vector<std::byte> texels_of(const Pack& pack, const TexelsOptions& options) {
    return standalone_texels(pack, options.portable).row.to_bytes();
}

} // namespace texeldb
