// track_particles [PARTICLES]
//
// Tracks charged particles through a 3-D map of a magnetic bottle: 101 x 101 x 161 nodes, 20 MB.
// A particle that leaves the map is lost. The first thousand are checked against tracking on the
// host, in the formula that the map was made from.

#include "launch.hpp"

#include <array>
#include <cmath>
#include <iostream>
#include <random>

namespace {

constexpr int steps = 1000;
constexpr double step_length = 0.005; // In metres.
constexpr double bending = 30;        // Charge over momentum: radians a metre in one tesla.

constexpr const char* source = R"(
#include "texeldb.cl"

// Gives where each particle ends, and in w how many steps it took.
__kernel void track(TEXELDB db, __global const float4* directions, __global float4* ends) {
    const size_t i = get_global_id(0);
    float3 at = 0;
    float3 heading = directions[i].xyz;
    int step = 0;
    for (; step < STEPS; ++step) {
        const field_row b = field_interpolate(db, at.x, at.y, at.z);
        if (!b.found) {
            break;
        }
        // Boris's rotation, which keeps the speed.
        const float3 turn = BENDING * STEP_LENGTH / 2 * (float3)(b.bx, b.by, b.bz);
        heading += cross(heading + cross(heading, turn), 2 * turn / (1 + dot(turn, turn)));
        at += STEP_LENGTH * heading;
    }
    ends[i] = (float4)(at, step);
}
)";

using Vector = std::array<double, 3>;
constexpr Vector half_size{0.25, 0.25, 0.8};

/// In tesla. It has no divergence, and is 3.56 times as strong at the ends as in the middle.
Vector field_at(const Vector& at) {
    const auto [x, y, z] = at;
    return {-4 * x * z, -4 * y * z, 1 + 4 * z * z};
}

texeldb::Pack make_map() {
    const auto axis = [](const char* name, double half, int nodes) {
        texeldb::Axis made{.name = name, .unit = "m"};
        for (int node = 0; node < nodes; ++node) {
            made.nodes.push_back(std::lerp(-half, half, node / (nodes - 1.0)));
        }
        return made;
    };
    const texeldb::Axis xs = axis("x", half_size[0], 101);
    const texeldb::Axis ys = axis("y", half_size[1], 101);
    const texeldb::Axis zs = axis("z", half_size[2], 161);
    std::array<std::vector<float>, 3> b;
    for (const double x : xs.nodes) {
        for (const double y : ys.nodes) {
            for (const double z : zs.nodes) {
                for (int c = 0; c < 3; ++c) {
                    b[c].push_back(static_cast<float>(field_at({x, y, z})[c]));
                }
            }
        }
    }
    texeldb::TableBuilder field("field");
    field.axis(xs).axis(ys).axis(zs).add({"bx", b[0]}).add({"by", b[1]}).add({"bz", b[2]});
    field.precision(texeldb::Precision::f32);
    return texeldb::Pack({field.build()});
}

Vector cross(const Vector& a, const Vector& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// a + scale * b
Vector advance(const Vector& a, double scale, const Vector& b) {
    return {a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]};
}

Vector track_on_the_host(Vector heading, int count) {
    Vector at{};
    for (int step = 0; step < count; ++step) {
        const Vector turn = advance({}, bending * step_length / 2, field_at(at));
        const double scale = 2 / (1 + turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2]);
        heading = advance(heading, scale, cross(advance(heading, 1, cross(heading, turn)), turn));
        at = advance(at, step_length, heading);
    }
    return at;
}

/// A particle ends where the host puts it, and stops early only off the map.
void check_track(const float* heading, const float* end) {
    const Vector at = track_on_the_host({heading[0], heading[1], heading[2]}, int(end[3]));
    const double distance = std::hypot(end[0] - at[0], end[1] - at[1], end[2] - at[2]);
    if (!(distance < 0.002) || (end[3] < steps && std::abs(end[2]) < half_size[2])) {
        throw std::runtime_error("a particle ends " + std::to_string(distance) +
                                 " m from the host's, after " + std::to_string(int(end[3])) +
                                 " steps");
    }
}

} // namespace

int main(int argc, char** argv) try {
    const std::size_t particles = count_argument(argc, argv, 1 << 20);
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    std::vector<float> directions;
    for (std::size_t i = 0; i < particles; ++i) {
        const std::array v{normal(random), normal(random), normal(random)};
        const float length = std::hypot(v[0], v[1], v[2]);
        directions.insert(directions.end(), {v[0] / length, v[1] / length, v[2] / length, 0});
    }

    const texeldb::Database db(make_map(),
                               {.log = [](std::string_view line) { std::cout << line << '\n'; }});
    const std::string defines = "-DSTEPS=" + std::to_string(steps) +
                                " -DSTEP_LENGTH=" + std::to_string(step_length) +
                                "f -DBENDING=" + std::to_string(bending) + "f";
    const Kernel kernel = make_kernel(db, source, "track", {.compiler_options = defines});
    const std::vector arrays{db.upload(directions), db.upload(std::vector<float>(4 * particles))};
    const double seconds = best_seconds([&] { launch(db, kernel, particles, arrays); });

    const texeldb::Column downloaded = db.download(arrays[1]);
    const std::span ends = downloaded.values<float>();
    double steps_taken = 0;
    double trapped = 0;
    for (std::size_t i = 0; i < particles; ++i) {
        steps_taken += ends[4 * i + 3];
        trapped += ends[4 * i + 3] == steps ? 1 : 0;
        if (i < 1000) {
            check_track(&directions[4 * i], &ends[4 * i]);
        }
    }
    std::cout << steps_taken / seconds / 1e6 << " million steps a second; "
              << 100 * trapped / particles << "% of the particles stay in the bottle\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
