#include "run/strides.hpp"

#include "accessors/source.hpp"
#include "base/fail.hpp"

namespace texeldb::detail {
namespace {

/// Each step is a kernel of its own, and beyond this rows no longer share a cache line.
constexpr std::ptrdiff_t longest_row_step = 16;

/// The same order in the fewest dimensions, innermost first.
std::vector<Stride> merged(const std::vector<Stride>& strides) {
    std::vector<Stride> fewest;
    for (const Stride& outer : strides | std::views::reverse) {
        if (!fewest.empty() &&
            outer.step == fewest.back().step * static_cast<std::ptrdiff_t>(fewest.back().count)) {
            fewest.back().count *= outer.count;
        } else if (outer.count != 1) {
            fewest.push_back(outer);
        }
    }
    return fewest;
}

std::string closing_source(std::size_t rank, std::size_t element_bytes) {
    std::string parameters;
    std::string steps;
    for (std::size_t i = 0; i < rank; ++i) {
        parameters += fmt::format("u64 count{0}, u64 step{0}, ", i);
        steps += fmt::format("source += rest % count{0} * step{0}; rest /= count{0}; ", i);
    }
    return kernel_file("batch/strides.cl", {{"$ELEMENT", unsigned_type(element_bytes)},
                                            {"$DIMENSIONS", parameters},
                                            {"$STEPS", steps}});
}

} // namespace

std::size_t elements_spanned(const DeviceColumn& column, std::string_view what) {
    // In floats, which cannot wrap and are exact for any array that a device holds.
    const double elements = static_cast<double>(column.size) * column.type.length;
    double counted = 1;
    double span = 1;
    for (const Stride& stride : column.strides) {
        counted *= static_cast<double>(stride.count);
        span +=
            (static_cast<double>(stride.count) - 1) * std::abs(static_cast<double>(stride.step));
    }
    if (!column.strides.empty() && counted != elements) {
        fail(ErrorKind::data, "{} has {} elements, but its strides count {}", what, elements,
             counted);
    }
    return static_cast<std::size_t>(
        std::min(column.strides.empty() || elements == 0 ? elements : span, 0x1p62));
}

std::optional<std::size_t> row_step(const DeviceColumn& column) {
    const std::vector<Stride> strides = merged(column.strides);
    if (column.size == 0 || strides.empty() || (strides.size() == 1 && strides[0].step == 1)) {
        return 1;
    }
    const bool is_even = strides.size() == 1 && !column.type.is_vector();
    return is_even && strides[0].step >= 0 && strides[0].step <= longest_row_step
               ? std::optional(static_cast<std::size_t>(strides[0].step))
               : std::nullopt;
}

Buffer closed_up(const DeviceColumn& column, const Launcher& launcher, Stream& stream,
                 const Allocate& allocate) {
    if (row_step(column) == 1) {
        return column.values;
    }
    const std::vector<Stride> strides = merged(column.strides);
    const std::uint64_t elements = column.size * column.type.length;
    Buffer copy = allocate(column.size * column.type.bytes());
    // The dimensions are arguments, since a copy of them to the device would have to be waited for.
    std::vector<Kernel::Argument> arguments{{}, elements, column.values, copy};
    std::uint64_t start = 0;
    for (const Stride& stride : strides) {
        const auto step = static_cast<std::uint64_t>(stride.step);
        arguments.insert(arguments.end(), {std::uint64_t{stride.count}, step});
        start -= stride.step < 0 ? (stride.count - 1) * step : 0;
    }
    arguments.emplace_back(start);
    const auto kernel =
        launcher.build(closing_source(strides.size(), size_of(column.type.element)), "close_up");
    launcher.launch_items(*kernel, elements, std::min<std::size_t>(128, kernel->most_work_items()),
                          strides.size(), std::move(arguments), stream);
    return copy;
}

} // namespace texeldb::detail
