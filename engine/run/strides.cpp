#include "run/strides.hpp"

#include "base/embedded.hpp"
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
    std::vector<std::uint64_t> dimensions;
    std::uint64_t start = 0;
    for (const Stride& stride : merged(column.strides)) {
        dimensions.insert(dimensions.end(),
                          {stride.count, static_cast<std::uint64_t>(stride.step)});
        start -= stride.step < 0 ? (stride.count - 1) * dimensions.back() : 0;
    }
    const std::uint64_t elements = column.size * column.type.length;
    Buffer copy = allocate(column.size * column.type.bytes());
    std::vector<Kernel::Argument> arguments{
        {},
        elements,
        static_cast<std::uint32_t>(size_of(column.type.element)),
        static_cast<std::uint32_t>(dimensions.size() / 2),
        launcher.device().make_constants(std::as_bytes(std::span(dimensions))),
        start,
        column.values,
        copy};
    const auto kernel = launcher.build(kernel_file("batch/strides.cl"), "close_up");
    launcher.launch_items(*kernel, elements, std::min<std::size_t>(128, kernel->most_work_items()),
                          dimensions.size(), std::move(arguments), stream);
    return copy;
}

} // namespace texeldb::detail
