// A plain C++ loop that reads a table at each step: a skydiver falls through air that thickens on
// the way down. The program links no library, and opens no file and no device. CMakeLists.txt
// makes both of the first two headers from atmosphere.csv.

#include "atmosphere.hpp"      // The accessors.
#include "atmosphere_texels.h" // The bytes that they read.

#include <cmath>
#include <iostream>

namespace {

/// The seconds of free fall from 4,000 m to 1,000 m.
template <class Density>
double free_fall(const Density& density_at) {
    constexpr double drag = 0.003; // Half the drag area over the mass, in square metres a kilogram.
    constexpr double step = 0.001;
    double seconds = 0;
    double speed = 0;
    double altitude = 4000;
    while (altitude > 1000) {
        speed += step * (9.81 - drag * density_at(altitude) * speed * speed);
        altitude -= step * speed;
        seconds += step;
    }
    return seconds;
}

/// The formula of the standard atmosphere, from which the table was made.
double standard_density(double altitude) {
    return 1.225 * std::pow(1 - 0.0065 * altitude / 288.15, 4.25588);
}

} // namespace

int main() {
    const TEXELDB db = texeldb_view(atmosphere_texels);
    const double seconds = free_fall([db](double altitude) {
        return atmosphere_interpolate(db, static_cast<float>(altitude)).density;
    });

    const double expected = free_fall(standard_density);
    if (!(std::abs(seconds - expected) < 0.02)) {
        std::cerr << "the table gives " << seconds << " s, and the formula " << expected << " s\n";
        return 1;
    }
    std::cout << "the fall takes " << seconds << " s\n";
}
