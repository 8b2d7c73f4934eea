#pragma once

#include <texeldb/accessors.hpp>

namespace texeldb::detail {

/// All that sets a language apart, as texts from kernels/.
struct LanguageTexts {
    std::string opening{}; ///< It must come before anything else.
    std::vector<std::string> prelude{};
    std::string storage{};     ///< For texels that the application keeps itself.
    std::string reserved{};    ///< A file of patterns: the words that it reserves beyond OpenCL's.
    bool pushes_macros = true; ///< Whether it has `#pragma push_macro`.
};

LanguageTexts texts_of(Language language);

} // namespace texeldb::detail
