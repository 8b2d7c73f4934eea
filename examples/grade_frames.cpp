// grade_frames LOOK.cube IN OUT
//
// Grades 4K frames through a 3-D colour table, as FFmpeg's lut3d filter does, with no kernel of
// its own. Frames are raw planes of float32, FFmpeg's gbrpf32le:
//
//     ffmpeg -i clip.mov -s 3840x2160 -pix_fmt gbrpf32le -f rawvideo frames.raw

#include <texeldb/datasets.hpp>
#include <texeldb/texeldb.hpp>

#include <chrono>
#include <fstream>
#include <iostream>

namespace {

constexpr std::size_t pixels = std::size_t{3840} * 2160;
constexpr std::size_t frame_bytes = 3 * pixels * sizeof(float);

/// In pinned memory, which the device copies to and from directly.
struct Frame {
    std::shared_ptr<std::byte> memory;
    std::span<float> planes{reinterpret_cast<float*>(memory.get()), 3 * pixels};
    std::span<float> green = planes.subspan(0, pixels);
    std::span<float> blue = planes.subspan(pixels, pixels);
    std::span<float> red = planes.subspan(2 * pixels, pixels);

    [[nodiscard]] char* bytes() const { return reinterpret_cast<char*>(memory.get()); }
};

void grade(const std::string& cube, const std::string& in_path, const std::string& out_path) {
    const texeldb::Table table =
        texeldb::datasets::read_table(
            cube, {.table = "look", .method = "tetrahedral", .precision = "f32"})
            .table;
    const texeldb::Database db(texeldb::Pack({table}),
                               {.log = [](std::string_view line) { std::cerr << line << '\n'; }});
    const texeldb::OpenTable look = db.table("look");

    std::ifstream in(in_path, std::ios::binary);
    if (in.peek() == std::ifstream::traits_type::eof()) {
        throw std::runtime_error("cannot read a frame from " + in_path);
    }
    std::ofstream out(out_path, std::ios::binary);
    const Frame before{db.allocate_pinned(frame_bytes)};
    Frame after{db.allocate_pinned(frame_bytes)};
    const std::shared_ptr<std::byte> mask = db.allocate_pinned(pixels);
    const std::span missing(reinterpret_cast<std::uint8_t*>(mask.get()), pixels);

    for (int frame = 0; in.read(before.bytes(), frame_bytes); ++frame) {
        const auto start = std::chrono::steady_clock::now();
        look.lookup_into({.columns = {after.red, after.green, after.blue}, .missing = missing},
                         {before.red, before.green, before.blue});
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        std::cerr << "frame " << frame << ": " << 1000 * time.count() << " ms\n";
        if (!out.write(after.bytes(), frame_bytes).flush()) {
            throw std::runtime_error("cannot write " + out_path);
        }
    }
    if (in.gcount() != 0) {
        throw std::runtime_error(in_path + " ends in the middle of a 3840x2160 frame");
    }
}

} // namespace

int main(int argc, char** argv) try {
    std::error_code no_such_file;
    if (argc != 4 || std::filesystem::equivalent(argv[2], argv[3], no_such_file)) {
        throw std::runtime_error("usage: grade_frames LOOK.cube IN OUT, where OUT is not IN");
    }
    grade(argv[1], argv[2], argv[3]);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
