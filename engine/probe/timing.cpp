#include "probe/timing.hpp"

#include "base/stopwatch.hpp"

#include <algorithm>

namespace texeldb::detail {

double seconds_to_finish(Stream& stream, const std::function<void()>& enqueue) {
    const Stopwatch stopwatch;
    enqueue();
    stream.drain();
    return stopwatch.seconds();
}

double best_within(double budget, const std::function<double()>& run) {
    double best = run();
    for (double spent = best; spent < budget;) {
        const double seconds = run();
        best = std::min(best, seconds);
        spent += seconds;
    }
    return best;
}

} // namespace texeldb::detail
