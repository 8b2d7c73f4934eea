// libFuzzer's entry points; tools/fuzz runs them. TEXELDB_FUZZ names the target, and the last
// argument is the corpus, which gets the target's seeds if it is a folder.

#include "fuzz/targets.hpp"

#include <texeldb/error.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace {

texeldb::test::fuzz::Target target;

} // namespace

// NOLINTBEGIN(readability-identifier-naming)

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    using texeldb::test::fuzz::targets;
    const char* const name = std::getenv("TEXELDB_FUZZ");
    const auto chosen = targets.find(name != nullptr ? name : "");
    if (chosen == targets.end()) {
        std::cerr << "set TEXELDB_FUZZ to one of:";
        for (const auto& [known, make] : targets) {
            std::cerr << ' ' << known;
        }
        std::cerr << '\n';
        std::exit(2);
    }
    target = chosen->second();
    const std::filesystem::path corpus = (*arguments)[*count - 1];
    for (std::size_t i = 0; i < target.seeds.size() && is_directory(corpus); ++i) {
        std::ofstream(corpus / ("seed-" + std::to_string(i)), std::ios::binary) << target.seeds[i];
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        target.run({reinterpret_cast<const char*>(data), size});
    } catch (const texeldb::Error&) { // NOLINT(bugprone-empty-catch): a refusal is a good end.
    }
    return 0;
}

// NOLINTEND(readability-identifier-naming)
