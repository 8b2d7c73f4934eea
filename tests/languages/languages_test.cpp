// The text that OpenCL compiles, under the C++ prelude.

#include "accessors/header.hpp"
#include "base/embedded.hpp"
#include "languages/cases.hpp"
#include "layout/texels.hpp"

#include <fmt/core.h>

namespace texeldb::test {
namespace {

std::string bytes_of(const detail::TexelRow& row) {
    std::string bytes;
    std::vector<std::byte> room(row.piece_bytes());
    row.for_each_piece([&] { return room.data(); },
                       [&](const detail::TexelRow::Block& block) {
                           bytes.append(reinterpret_cast<const char*>(block.words.data()),
                                        block.words.size_bytes());
                           return true;
                       });
    return bytes;
}

constexpr const char* program = R"(
#include <math.h>
#include <stdio.h>
#include <string.h>
#define TEXELDB_NO_MARKER
#include "header"
#define GET(k) given[(k) * ITEMS + item]
#define PUT(k, x) got[(k) * ITEMS + item] = texeldb_u64(x)
#define LONG_PART(number, name) s[number]
#define AS_FLOAT texeldb_as_float
#define AS_DOUBLE texeldb_as_double
alignas(16) char texels[1 << 20];
texeldb_u64 given[1 << 16], got[OUTPUTS];
int main() {
    if (fread(texels, 1, sizeof texels, fopen("texels", "rb")) == 0 || fread(given, 1, sizeof given, stdin) == 0) return 1;
    const TEXELDB db = texeldb_view(texels);
    for (int item = 0; item < ITEMS; ++item) {
#include "code"
    }
    fwrite(got, 1, sizeof got, stdout);
}
)";

using AsCpp = testing::TestWithParam<std::size_t>;

TEST_P(AsCpp, AccessorsAgreeWithTheHost) {
    const Trial trial = cases()[GetParam()].make();
    const detail::Texels texels(trial.pack().tables(), {.cache_bytes = 1 << 20});
    const Scratch scratch;
    scratch.write("header", make_header(texels.layouts, detail::kernel_file("storage/cpp.cl"), true,
                                        "prelude/cpp.cl")
                                .text);
    scratch.write("texels", bytes_of(texels.row));
    scratch.write("code", trial.code());
    scratch.write("main.cpp", program);
    scratch.write("input",
                  {reinterpret_cast<const char*>(trial.input().data()), 8 * trial.input().size()});
    const std::string command =
        fmt::format("cd '{}' && '{}' -w -DITEMS={} -DOUTPUTS={} main.cpp && ./a.out <input >output",
                    scratch.path().string(), TEXELDB_CXX, Trial::items, trial.output_size());
    ASSERT_EQ(std::system(command.c_str()), 0); // NOLINT(bugprone-command-processor)

    const std::string bytes = contents_of(scratch / "output");
    Words output(bytes.size() / 8);
    std::memcpy(output.data(), bytes.data(), 8 * output.size());
    trial.check(output);
}

INSTANTIATE_TEST_SUITE_P(, AsCpp, testing::Range<std::size_t>(0, cases().size()),
                         [](const auto& number) { return cases()[number.param].name; });

} // namespace
} // namespace texeldb::test
