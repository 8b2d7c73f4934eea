// cross_sections [LOOKUPS]
//
// The inner loop of Monte Carlo neutron transport, on the shape of XSBench's small problem with
// random data in float32. One lookup adds up the cross-sections of every nuclide in a material, at
// one energy. The kernel runs twice: on TexelDB's accessor, and on a hand-written binary search.

#include "launch.hpp"

#include <array>
#include <cmath>
#include <iostream>
#include <numeric>
#include <random>
#include <set>

namespace {

constexpr std::size_t nuclides = 68;
constexpr std::size_t points = 11'303;
constexpr std::array channels{"total", "elastic", "absorption", "fission", "nu_fission"};
constexpr std::array nuclides_in_material{34, 5, 4, 4, 27, 21, 21, 21, 21, 21, 9, 9};
constexpr std::array share_of_lookups{140, 52, 275, 134, 154, 64, 66, 55, 8, 15, 25, 13};

constexpr const char* source = R"(
#include "texeldb.cl"

__kernel void macroscopic(TEXELDB db, __global const float* energies, __global const uint* materials,
                          __global const uint* first_part, __global const uint* nuclides,
                          __global const float* densities, __global const float* grid,
                          __global const float* values, __global float* out) {
    const size_t i = get_global_id(0);
    const float energy = energies[i];
    float sum[5] = {0};
    for (uint part = first_part[materials[i]]; part < first_part[materials[i] + 1]; ++part) {
#ifndef BY_HAND
        const xs_row row = xs_interpolate(db, nuclides[part], energy - xs_energy_ORIGIN);
        const float micro[5] = {row.total, row.elastic, row.absorption, row.fission, row.nu_fission};
#else
        uint low = nuclides[part] * POINTS;
        for (uint length = POINTS - 1; length > 1; length -= length / 2) {
            low += grid[low + length / 2] <= energy ? length / 2 : 0;
        }
        const float fraction = (energy - grid[low]) / (grid[low + 1] - grid[low]);
        float micro[5];
        for (uint c = 0; c < 5; ++c) {
            micro[c] = mix(values[5 * low + c], values[5 * low + 5 + c], fraction);
        }
#endif
        for (uint c = 0; c < 5; ++c) {
            sum[c] += densities[part] * micro[c];
        }
    }
    // A real code would sample a collision here. This one number depends on every channel.
    out[i] = sum[0] + 2 * sum[1] + 3 * sum[2] + 4 * sum[3] + 5 * sum[4];
}
)";

struct Reactor {
    std::vector<float> grid;   ///< `points` ascending energies from 0 to 1 for each nuclide.
    std::vector<float> values; ///< Every channel at each of those.
    std::vector<std::uint32_t> first_part{0}; ///< Where each material begins in the next two.
    std::vector<std::uint32_t> nuclide;
    std::vector<float> density;
};

Reactor make_reactor(std::mt19937& random) {
    const auto uniform = [&] { return std::uniform_real_distribution<float>()(random); };
    Reactor reactor;
    for (std::size_t nuclide = 0; nuclide < nuclides; ++nuclide) {
        std::set<float> energies{0, 1};
        while (energies.size() < points) {
            energies.insert(uniform());
        }
        reactor.grid.insert(reactor.grid.end(), energies.begin(), energies.end());
    }
    std::generate_n(std::back_inserter(reactor.values), nuclides * points * channels.size(),
                    uniform);

    std::vector<std::uint32_t> all(nuclides);
    std::iota(all.begin(), all.end(), 0);
    for (const int count : nuclides_in_material) {
        std::ranges::sample(all, std::back_inserter(reactor.nuclide), count, random);
        std::generate_n(std::back_inserter(reactor.density), count, uniform);
        reactor.first_part.push_back(reactor.first_part.back() + count);
    }
    return reactor;
}

/// A key and one axis make a family of curves, each with its own breakpoints.
texeldb::Pack make_pack(const Reactor& reactor) {
    std::vector<std::uint32_t> keys(reactor.grid.size());
    for (std::size_t row = 0; row < keys.size(); ++row) {
        keys[row] = row / points;
    }
    texeldb::TableBuilder xs("xs");
    xs.add({"nuclide", keys}).add({"energy", reactor.grid}).key({"nuclide"}).axes({"energy"});
    for (std::size_t c = 0; c < channels.size(); ++c) {
        std::vector<float> channel(keys.size());
        for (std::size_t row = 0; row < keys.size(); ++row) {
            channel[row] = reactor.values[channels.size() * row + c];
        }
        xs.add({channels[c], channel});
    }
    return texeldb::Pack({xs.precision(texeldb::Precision::f32).build()});
}

double on_the_host(const Reactor& reactor, double energy, std::uint32_t material) {
    double sum = 0;
    for (auto part = reactor.first_part[material]; part < reactor.first_part[material + 1];
         ++part) {
        const float* first = &reactor.grid[reactor.nuclide[part] * points];
        const float* low = std::upper_bound(first, first + points - 1, energy) - 1;
        const double fraction = (energy - low[0]) / (double{low[1]} - low[0]);
        const float* values = &reactor.values[channels.size() * (low - reactor.grid.data())];
        for (std::size_t c = 0; c < channels.size(); ++c) {
            sum += (c + 1.0) * reactor.density[part] *
                   std::lerp(values[c], values[channels.size() + c], fraction);
        }
    }
    return sum;
}

} // namespace

int main(int argc, char** argv) try {
    const std::size_t lookups = count_argument(argc, argv, 17'000'000);
    std::mt19937 random(1);
    const Reactor reactor = make_reactor(random);
    std::vector<float> energies(lookups);
    std::vector<std::uint32_t> materials(lookups);
    std::discrete_distribution<std::uint32_t> material(share_of_lookups.begin(),
                                                       share_of_lookups.end());
    std::ranges::generate(energies,
                          [&] { return std::uniform_real_distribution<float>()(random); });
    std::ranges::generate(materials, [&] { return material(random); });

    const texeldb::Database db(make_pack(reactor),
                               {.log = [](std::string_view line) { std::cout << line << '\n'; }});
    std::vector arrays{db.upload(energies),           db.upload(materials),
                       db.upload(reactor.first_part), db.upload(reactor.nuclide),
                       db.upload(reactor.density),    db.upload(reactor.grid),
                       db.upload(reactor.values),     texeldb::DeviceColumn()};

    for (const bool by_hand : {false, true}) {
        const std::string defines = by_hand ? "-DBY_HAND -DPOINTS=" + std::to_string(points) : "";
        const Kernel kernel = make_kernel(db, source, "macroscopic", {.compiler_options = defines});
        arrays.back() = db.upload(std::vector<float>(lookups));
        const double seconds = best_seconds([&] { launch(db, kernel, lookups, arrays); });

        const texeldb::Column out = db.download(arrays.back());
        std::size_t checked = 0;
        for (std::size_t i = 0; i < lookups; i += 1 + lookups / 200'000, ++checked) {
            const double expected = on_the_host(reactor, energies[i], materials[i]);
            if (!(std::abs(out.number(i) - expected) <= 1e-5 * expected)) {
                throw std::runtime_error("lookup " + std::to_string(i) +
                                         " differs from the host's");
            }
        }
        std::cout << (by_hand ? "binary search: " : "TexelDB: ") << lookups / seconds / 1e6
                  << " million lookups a second; " << checked << " checked against the host\n";
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
