#include "accessors/languages.hpp"

#include "accessors/source.hpp"

namespace texeldb::detail {
namespace {

std::string prelude_file(const std::string& name) { return kernel_file("prelude/" + name + ".cl"); }

std::vector<std::string> with_own_math(const std::string& family, const std::string& language) {
    return {prelude_file(family), prelude_file(language),
            kernel_file("prelude/math.cl", real_substitutions(Type::float32)),
            kernel_file("prelude/math.cl", real_substitutions(Type::float64))};
}

} // namespace

LanguageTexts texts_of(Language language) {
    const std::string pointer = kernel_file("storage/cpp.cl");
    const std::string shader = kernel_file("storage/shader.cl");
    switch (language) {
    case Language::cpp:
    case Language::cuda:
        return {prelude_file("cpp_opening"), {prelude_file("cpp")}, pointer, "words/cpp.txt"};
    case Language::hip:
        return {"", with_own_math("cpp", "hip"), pointer, "words/cpp.txt"};
    case Language::glsl:
        return {prelude_file("glsl_opening"), with_own_math("shader", "glsl"), shader,
                "words/glsl.txt", false};
    case Language::hlsl:
        return {"", with_own_math("shader", "hlsl"), shader, "words/hlsl.txt", false};
    case Language::opencl:
        break;
    }
    return {"",
            {prelude_file("opencl")},
            kernel_file("storage/opencl_buffer.cl", {{"$RESTRICT", " restrict"}}),
            "words/opencl.txt"};
}

} // namespace texeldb::detail
