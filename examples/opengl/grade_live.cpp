// grade_live LOOK.cube
//
// An OpenGL fragment shader grades an image through a colour table, while a slider drains the
// table's colour. The shader is compiled once, and each frame only uploads new texels. Every pixel
// of every frame is checked against a lookup on the host.

#include "headless.hpp"

#include <texeldb/accessors.hpp>
#include <texeldb/datasets.hpp>
#include <texeldb/texeldb.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>

namespace {

constexpr int frames = 5;
constexpr int side = 128;
constexpr std::size_t pixels = std::size_t{side} * side;

// The header goes between `#version` and this. It declares the texels, at storage buffer 0.
constexpr const char* shader = R"(
layout(binding = 0) uniform sampler2D image;
layout(location = 0) out vec4 colour;

void main() {
    const vec4 pixel = texelFetch(image, ivec2(gl_FragCoord.xy), 0);
    const look_row graded = look_interpolate(texeldb_view(0u), pixel.r, pixel.g, pixel.b);
    colour = vec4(graded.out_r, graded.out_g, graded.out_b, pixel.a);
}
)";

/// The same grid with other values: 1 leaves them as they are, and 0 makes them grey.
texeldb::Pack with_saturation(const texeldb::Table& look, double saturation) {
    texeldb::TableBuilder changed(look.name());
    changed.method(look.definition().method).precision(texeldb::Precision::f32);
    for (const texeldb::Axis& axis : look.definition().axes) {
        changed.axis(axis);
    }
    const std::vector<texeldb::Column>& rgb = look.columns();
    for (const texeldb::Column& channel : rgb) {
        std::vector<float> values(look.rows());
        for (std::size_t node = 0; node < values.size(); ++node) {
            const double grey = 0.2126 * rgb[0].number(node) + 0.7152 * rgb[1].number(node) +
                                0.0722 * rgb[2].number(node);
            values[node] = static_cast<float>(std::lerp(grey, channel.number(node), saturation));
        }
        changed.add({channel.name(), values});
    }
    return texeldb::Pack({changed.build()});
}

void check(const texeldb::Pack& pack, const std::vector<float>& image,
           const std::vector<float>& frame) {
    std::array<std::vector<float>, 4> planes;
    for (std::size_t i = 0; i < image.size(); ++i) {
        planes[i % 4].push_back(image[i]);
    }
    const texeldb::Result expected = texeldb::Database(pack, {.device = "host"})
                                         .table("look")
                                         .lookup({planes[0], planes[1], planes[2]});
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        for (std::size_t c = 0; c < 3; ++c) {
            const double wanted = expected.columns[c].number(pixel);
            if (!(std::abs(frame[4 * pixel + c] - wanted) < 1e-5 * (1 + std::abs(wanted)))) {
                throw std::runtime_error("pixel " + std::to_string(pixel) +
                                         " differs from the host's");
            }
        }
    }
}

} // namespace

int main(int argc, char** argv) try {
    if (argc != 2) {
        throw std::runtime_error("usage: grade_live LOOK.cube");
    }
    const texeldb::Table look =
        texeldb::datasets::read_table(
            argv[1], {.table = "look", .method = "tetrahedral", .precision = "f32"})
            .table;
    // In noise, each pixel is a case of its own. Some lie beyond the table's ends.
    std::vector<float> image(4 * pixels);
    std::mt19937 random(1);
    std::ranges::generate(image,
                          [&] { return std::uniform_real_distribution(-0.1F, 1.1F)(random); });

    open_context();
    // This header fits every pack that differs from this one only in the grid's values.
    const std::string header =
        texeldb::header_of(with_saturation(look, 1), {.language = texeldb::Language::glsl});
    const ImageFilter filter("#version 450\n" + header + shader, image, side);
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);

    for (int frame = 0; frame < frames; ++frame) {
        const texeldb::Pack pack = with_saturation(look, 1 - frame / (frames - 1.0));
        const std::vector<std::byte> texels = texeldb::texels_of(pack);
        glNamedBufferData(buffer, std::ssize(texels), texels.data(), GL_STREAM_DRAW);
        check(pack, image, filter.draw());
    }
    std::cout << glGetString(GL_RENDERER) << ": " << frames << " frames graded by one shader\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
