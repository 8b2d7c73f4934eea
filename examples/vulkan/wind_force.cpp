// wind_force SHADER.spv TEXELS
//
// A Vulkan compute shader, wind_force.comp, finds each wind speed's force in a table of ranges.
// CMakeLists.txt makes both files. The program does not link TexelDB: to it, the texels are one
// more storage buffer.

#include "vulkan_compute.hpp"

#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace {

std::vector<std::uint32_t> read_words(const char* path) {
    std::vector<std::uint32_t> words(std::filesystem::file_size(path) / 4);
    std::ifstream file(path, std::ios::binary);
    file.read(reinterpret_cast<char*>(words.data()), std::streamsize(4 * words.size()));
    if (!file || words.empty()) {
        throw std::runtime_error(std::string("cannot read ") + path);
    }
    return words;
}

} // namespace

int main(int argc, char** argv) try {
    if (argc != 3) {
        throw std::runtime_error("usage: wind_force SHADER.spv TEXELS");
    }
    // Two speeds that have no force, and then speeds around each force's own, in metres a second.
    std::vector<float> speeds{-1, NAN};
    std::vector<int> expected{-1, -1};
    for (int force = 0; force <= 12; ++force) {
        for (const double off : {-0.4, 0.0, 0.4}) {
            speeds.push_back(static_cast<float>(0.836 * std::pow(std::abs(force + off), 1.5)));
            expected.push_back(force);
        }
    }

    const VulkanDevice gpu;
    const VulkanBuffer texels = gpu.upload(read_words(argv[2]));
    const VulkanBuffer in = gpu.upload(speeds);
    const VulkanBuffer out = gpu.upload(std::vector<int>(speeds.size()));
    const VulkanKernel kernel(gpu, read_words(argv[1]), {&texels, &in, &out});
    kernel.run(static_cast<std::uint32_t>(speeds.size() + 63) / 64);

    if (gpu.download<int>(out) != expected) {
        throw std::runtime_error("the shader's forces differ from those of Beaufort's formula");
    }
    std::cout << gpu.name() << ": " << speeds.size() << " speeds have the right force\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
