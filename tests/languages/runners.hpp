#pragma once

#include "languages/trial.hpp"

namespace texeldb::test {

/// A program in the terms of `Trial`. It reads each pack through `PREFIXdb`.
struct Job {
    struct Source {
        Pack pack;
        std::string prefix{};
    };

    std::vector<Source> sources;
    std::string code;
    Words input{0};
    std::size_t output_size = Trial::items;
    bool portable = false;
};

/// A language, a compiler and a place to run. Any warning from the compiler is an error.
struct Runner {
    std::string name;
    Language language;
    /// Empty if the program was compiled, but this machine cannot run it.
    std::function<std::optional<Words>(const Job& job, Language language)> launch;

    [[nodiscard]] std::optional<Words> run(const Job& job) const { return launch(job, language); }
};

/// Those whose compilers are installed. The environment's `TEXELDB_NAME` names another program for
/// `CXX`, `CLANG`, `NVCC` or `GLSLANG`.
const std::vector<Runner>& runners();

/// Runs a compute shader on `buffers`, once for each word of the last, which it gives back.
Words run_on_vulkan(const std::string& spirv, const std::vector<std::string>& buffers);

} // namespace texeldb::test
