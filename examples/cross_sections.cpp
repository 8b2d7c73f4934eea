// cross_sections [LOOKUPS]
//
// The inner loop of Monte Carlo neutron transport, on the shape of XSBench's small problem with
// random data in float32. One lookup adds up the cross-sections of every nuclide in a material, at
// one energy, and each nuclide has energies of its own. It is timed with one search for all the
// nuclides, with a search for each, and as a hand-written kernel with a hashed energy grid.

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

constexpr std::size_t hash_bins = 10'000;

constexpr const char* with_accessors = R"(
#include "texeldb.cl"

__kernel void macroscopic(TEXELDB db, __global const float* energies, __global const uint* materials,
                          __global float* out) {
    const size_t i = get_global_id(0);
    const float energy = energies[i] - xs_energy_ORIGIN;
    const xs_position position = xs_locate(db, energy);
    const materials_row material = materials_at(db, materials[i]);
    float sum[5] = {0};
    for (uint number = material.first_part; number < material.end_part; ++number) {
        const parts_row part = parts_at_unchecked(db, number);
#ifdef SEARCH_EACH
        const xs_row xs = xs_interpolate(db, part.nuclide, energy);
#else
        const xs_row xs = xs_interpolate_at(db, part.nuclide, position);
#endif
        sum[0] += part.density * xs.total;
        sum[1] += part.density * xs.elastic;
        sum[2] += part.density * xs.absorption;
        sum[3] += part.density * xs.fission;
        sum[4] += part.density * xs.nu_fission;
    }
    // A real code would sample a collision here. This one number depends on every channel.
    out[i] = sum[0] + 2 * sum[1] + 3 * sum[2] + 4 * sum[3] + 5 * sum[4];
}
)";

// Energies are cut into equal bins. For each bin and nuclide, `starts` has the point at or before
// the bin's start, which leaves a short binary search. A point is its energy and five channels.
constexpr const char* by_hand = R"(
__kernel void macroscopic(__global const float* energies, __global const uint* materials,
                          __global float* out, __global const uint* restrict first_part,
                          __global const uint* restrict nuclides, __global const float* restrict densities,
                          __global const uint* restrict starts, __global const float2* restrict points) {
    const size_t i = get_global_id(0);
    const float energy = energies[i];
    const uint bin = min((uint)(energy * BINS), BINS - 1u);
    const uint end_part = first_part[materials[i] + 1];
    float sum[5] = {0};
    for (uint part = first_part[materials[i]]; part < end_part; ++part) {
        uint low = starts[bin * NUCLIDES + nuclides[part]];
        for (uint high = starts[(bin + 1) * NUCLIDES + nuclides[part]] + 1; high - low > 1;) {
            const uint middle = (low + high) / 2;
            if (points[3 * middle].x <= energy) {
                low = middle;
            } else {
                high = middle;
            }
        }
        __global const float2* cell = points + 3 * low;
        const float t = (energy - cell[0].x) / (cell[3].x - cell[0].x);
        const float2 second = mix(cell[1], cell[4], t);
        const float2 third = mix(cell[2], cell[5], t);
        const float density = densities[part];
        sum[0] += density * mix(cell[0].y, cell[3].y, t);
        sum[1] += density * second.x;
        sum[2] += density * second.y;
        sum[3] += density * third.x;
        sum[4] += density * third.y;
    }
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
texeldb::Table make_curves(const Reactor& reactor) {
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
    return xs.precision(texeldb::Precision::f32).build();
}

/// A material's list of nuclides is a run of rows in a table of parts.
texeldb::Pack make_pack(const Reactor& reactor) {
    const std::vector firsts(reactor.first_part.begin(), reactor.first_part.end() - 1);
    const std::vector ends(reactor.first_part.begin() + 1, reactor.first_part.end());
    texeldb::TableBuilder materials("materials");
    materials.add({"first_part", firsts}).add({"end_part", ends});
    texeldb::TableBuilder parts("parts");
    parts.add({"nuclide", reactor.nuclide}).add({"density", reactor.density});
    return texeldb::Pack({make_curves(reactor), materials.build(), parts.build()});
}

std::vector<float> interleaved_points(const Reactor& reactor) {
    std::vector<float> all;
    for (std::size_t point = 0; point < reactor.grid.size(); ++point) {
        all.push_back(reactor.grid[point]);
        std::copy_n(&reactor.values[channels.size() * point], channels.size(),
                    std::back_inserter(all));
    }
    return all;
}

std::vector<std::uint32_t> hashed_starts(const Reactor& reactor) {
    std::vector<std::uint32_t> starts;
    for (std::size_t bin = 0; bin <= hash_bins; ++bin) {
        // The bins are those of the kernel's own arithmetic, rounding and all.
        const auto is_before = [&](float energy) { return energy * hash_bins < bin; };
        for (std::size_t nuclide = 0; nuclide < nuclides; ++nuclide) {
            const float* first = &reactor.grid[nuclide * points];
            const float* last =
                bin == hash_bins ? first + points - 1
                                 : std::partition_point(first + 1, first + points - 1, is_before);
            starts.push_back(last - 1 - reactor.grid.data());
        }
    }
    return starts;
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

struct Lookups {
    std::vector<float> energies;
    std::vector<std::uint32_t> materials;
};

Lookups make_lookups(std::size_t count, std::mt19937& random) {
    Lookups lookups{std::vector<float>(count), std::vector<std::uint32_t>(count)};
    std::discrete_distribution<std::uint32_t> material(share_of_lookups.begin(),
                                                       share_of_lookups.end());
    std::ranges::generate(lookups.energies,
                          [&] { return std::uniform_real_distribution<float>()(random); });
    std::ranges::generate(lookups.materials, [&] { return material(random); });
    return lookups;
}

/// Gives how many it checked.
std::size_t check(const texeldb::Column& out, const Reactor& reactor, const Lookups& lookups) {
    std::size_t checked = 0;
    for (std::size_t i = 0; i < out.size(); i += 1 + out.size() / 200'000, ++checked) {
        const double expected = on_the_host(reactor, lookups.energies[i], lookups.materials[i]);
        if (!(std::abs(out.number(i) - expected) <= 1e-5 * expected)) {
            throw std::runtime_error("lookup " + std::to_string(i) + " differs from the host's");
        }
    }
    return checked;
}

} // namespace

int main(int argc, char** argv) try {
    const std::size_t count = count_argument(argc, argv, 17'000'000);
    std::mt19937 random(1);
    const Reactor reactor = make_reactor(random);
    const Lookups lookups = make_lookups(count, random);

    const texeldb::Database db(make_pack(reactor),
                               {.log = [](std::string_view line) { std::cout << line << '\n'; }});
    const texeldb::DeviceColumn energies = db.upload(lookups.energies);
    const texeldb::DeviceColumn materials = db.upload(lookups.materials);
    const auto time = [&](std::string_view name, const auto& launch_into) {
        const texeldb::DeviceColumn out = db.upload(std::vector<float>(count));
        const double seconds = best_seconds([&] { launch_into(out); });
        const std::size_t checked = check(db.download(out), reactor, lookups);
        std::cout << name << ": " << count / seconds / 1e6 << " million lookups a second; "
                  << checked << " checked against the host\n";
    };

    for (const bool each : {false, true}) {
        const Kernel kernel = make_kernel(db, with_accessors, "macroscopic",
                                          {.compiler_options = each ? "-DSEARCH_EACH" : ""});
        time(each ? "TexelDB, a search for each nuclide" : "TexelDB",
             [&](const auto& out) { launch(db, kernel, count, {energies, materials, out}); });
    }

    const std::string sizes =
        "-DBINS=" + std::to_string(hash_bins) + " -DNUCLIDES=" + std::to_string(nuclides);
    Kernel kernel(cl::Program(db.build(by_hand, {.compiler_options = sizes})), "macroscopic");
    kernel.setArg(0, cl::Buffer(energies.values.get(), true));
    std::vector arrays{materials,
                       texeldb::DeviceColumn(),
                       db.upload(reactor.first_part),
                       db.upload(reactor.nuclide),
                       db.upload(reactor.density),
                       db.upload(hashed_starts(reactor)),
                       db.upload(interleaved_points(reactor))};
    time("hashed grid, by hand", [&](const auto& out) {
        arrays[1] = out;
        launch(db, kernel, count, arrays);
    });
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
