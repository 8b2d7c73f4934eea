// track TEXELS
//
// Tracks a million charged particles through a map of a magnetic field, in CUDA. The map is a file
// from `texeldb texels --portable`, such as the bottle.bin that CMakeLists.txt makes, so a new map
// needs no compiler. The accessors work on the host too, where the first particles are checked.

#include "field.cuh"

#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <vector>

namespace {

constexpr int particles = 1 << 20;
constexpr int checked_every = 1 << 10;
constexpr int steps = 1000;
constexpr float step_length = 0.005f; // In metres.
constexpr float bending = 30;         // Charge over momentum: radians a metre in one tesla.

struct Particle {
    float3 at;
    bool lost; // It has left the map.
};

/// a + scale * b
__host__ __device__ float3 advance(float3 a, float scale, float3 b) {
    return {a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

__host__ __device__ float3 cross(float3 a, float3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// Particles leave the origin at angles to the z axis that cover a sphere evenly.
__host__ __device__ Particle track(TEXELDB db, int particle) {
    const float along = (particle + 0.5f) * 2 / particles - 1;
    float3 heading{sqrtf(1 - along * along), 0, along};
    float3 at{};
    for (int step = 0; step < steps; ++step) {
        const field_row b = field_interpolate(db, at.x, at.y, at.z);
        if (!b.found) {
            return {at, true};
        }
        // Boris's rotation, which keeps the speed.
        const float3 turn = advance({}, bending * step_length / 2, {b.bx, b.by, b.bz});
        const float scale = 2 / (1 + turn.x * turn.x + turn.y * turn.y + turn.z * turn.z);
        heading = advance(heading, scale, cross(advance(heading, 1, cross(heading, turn)), turn));
        at = advance(at, step_length, heading);
    }
    return {at, false};
}

__global__ void track_all(TEXELDB db, Particle* ends) {
    const int particle = blockIdx.x * blockDim.x + threadIdx.x;
    ends[particle] = track(db, particle);
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
    }
}

/// A texel is 16 bytes, and a uint4 is aligned as one must be.
std::vector<uint4> read_texels(const char* path) {
    std::vector<uint4> texels(std::filesystem::file_size(path) / sizeof(uint4));
    std::ifstream file(path, std::ios::binary);
    file.read(reinterpret_cast<char*>(texels.data()), texels.size() * sizeof(uint4));
    if (!file || texels.empty() || !texeldb_matches(texeldb_view(texels.data()))) {
        throw std::runtime_error(std::string(path) + " does not hold the texels of a field map");
    }
    return texels;
}

std::vector<Particle> track_on_the_card(const std::vector<uint4>& texels) {
    std::vector<Particle> ends(particles);
    uint4* card_texels = nullptr;
    Particle* card_ends = nullptr;
    check(cudaMalloc(&card_texels, texels.size() * sizeof(uint4)));
    check(cudaMalloc(&card_ends, particles * sizeof(Particle)));
    check(cudaMemcpy(card_texels, texels.data(), texels.size() * sizeof(uint4), cudaMemcpyDefault));
    track_all<<<particles / 256, 256>>>(texeldb_view(card_texels), card_ends);
    check(cudaGetLastError());
    check(cudaMemcpy(ends.data(), card_ends, particles * sizeof(Particle), cudaMemcpyDefault));
    check(cudaFree(card_texels));
    check(cudaFree(card_ends));
    return ends;
}

void report(const char* where, const std::vector<Particle>& ends) {
    double stay = 0;
    for (const Particle& end : ends) {
        stay += end.lost ? 0 : 1;
    }
    std::cout << where << ": " << 100 * stay / ends.size() << "% of " << ends.size()
              << " particles stay on the map" << std::endl;
}

} // namespace

int main(int argc, char** argv) try {
    if (argc != 2) {
        throw std::runtime_error("usage: track TEXELS");
    }
    const std::vector<uint4> texels = read_texels(argv[1]);

    std::vector<Particle> expected;
    for (int particle = 0; particle < particles; particle += checked_every) {
        expected.push_back(track(texeldb_view(texels.data()), particle));
    }
    report("host", expected);

    const std::vector<Particle> ends = track_on_the_card(texels);
    for (std::size_t i = 0; i < expected.size(); ++i) {
        // Rounding may have a particle cross the map's edge a step sooner or later.
        const float3 off = advance(ends[i * checked_every].at, -1, expected[i].at);
        if (!(std::hypot(off.x, off.y, off.z) < 2 * step_length)) {
            throw std::runtime_error("particle " + std::to_string(i * checked_every) +
                                     " does not end where it does on the host");
        }
    }
    report("card", ends);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
