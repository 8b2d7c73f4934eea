#include "base/embedded.hpp"
#include "base/text.hpp"
#include "device/discover.hpp"
#include "layout/texel_row.hpp"
#include "learn/passes.hpp"

#include <fmt/format.h>

#include <array>

namespace texeldb::detail {
namespace {

constexpr std::size_t pass_group_size = 128;
constexpr std::size_t most_items_per_launch = std::size_t{1} << 28;

std::string for_each_axis(std::size_t rank, const char* pattern) {
    std::vector<std::string> parts;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        parts.push_back(fmt::format(fmt::runtime(pattern), axis));
    }
    return join(parts);
}

/// How many of a point's taps are pushed by work-items that lie side by side.
std::size_t side_by_side(const Stencil& stencil) {
    return stencil.method == Method::nearest || stencil.method == Method::tetrahedral ? 1 : 2;
}

/// Arithmetic on places takes a card several times as long in 64 bits.
const char* index_type(const Stencil& stencil, const PassArrays& arrays) {
    return stencil.out_size(Pass::push, arrays) >> 32 == 0 ? "u32" : "u64";
}

std::string source_of(const Stencil& stencil, const PassArrays& arrays) {
    const std::size_t rank = stencil.edges.size();
    const bool has_few_taps = stencil.taps() < 3 || rank <= 3;
    return fmt::format("using Real = {};\nusing Index = {};\n#define taps {}\n",
                       stencil.precision == Precision::f32 ? "float" : "double",
                       index_type(stencil, arrays), stencil.taps()) +
           kernel_file("learn/stencil.cl") +
           kernel_file("learn/passes.cl",
                       {{"$RANK", std::to_string(rank)},
                        {"$CHANNELS", std::to_string(arrays.channels)},
                        {"$ORDERS", std::to_string(stencil.packed_orders()) + "u"},
                        {"$SIDE_BY_SIDE", std::to_string(side_by_side(stencil))},
                        {"$EDGES", std::to_string(stencil.packed_edges())},
                        {"$UNROLL_TAPS", has_few_taps ? "UNROLL" : "UNROLL_BY_4"},
                        {"$AXIS_PARAMETERS",
                         for_each_axis(rank, "const Real* RESTRICT axis{0}, u32 count{0}")},
                        {"$AXES", for_each_axis(rank, "axis{}")},
                        {"$COUNTS", for_each_axis(rank, "count{}")}});
}

Kernel::Argument address_argument(const void* array) {
    return std::uint64_t{reinterpret_cast<std::uintptr_t>(array)};
}

} // namespace

CardPasses::CardPasses(int ordinal)
    : device_(open_device(nullptr, fmt::format("cuda:{}", ordinal)).device) {}

std::shared_ptr<const Kernel> CardPasses::kernel(const char* name, const Stencil& stencil,
                                                 const PassArrays& arrays) const {
    const std::string key =
        fmt::format("{} {} {} {} {} {} {} {}", name, static_cast<int>(stencil.precision),
                    stencil.taps(), stencil.edges.size(), stencil.packed_edges(),
                    stencil.packed_orders(), arrays.channels, index_type(stencil, arrays));
    using Built = Lazy<std::shared_ptr<const Kernel>>;
    const auto built = kernels_.get(key, [] { return std::make_shared<Built>(); });
    return built->get([&] { return device_->build(source_of(stencil, arrays), name); });
}

void CardPasses::run(Pass pass, const Stencil& stencil, const PassArrays& arrays,
                     CUstream_st* stream) const {
    stencil.check(arrays);
    check_not_forked();
    const std::size_t items = pass == Pass::push
                                  ? stencil.out_size(Pass::pull, arrays) * side_by_side(stencil)
                                  : stencil.out_size(pass, arrays);
    std::vector<Kernel::Argument> arguments{{},
                                            std::uint64_t{items},
                                            static_cast<std::uint32_t>(stencil.fills_with_nan),
                                            address_argument(arrays.values),
                                            address_argument(arrays.points),
                                            address_argument(arrays.given),
                                            address_argument(arrays.out)};
    std::size_t longest_axis = 0;
    for (const PassArrays::Axis& axis : arrays.axes) {
        arguments.insert(arguments.end(), {address_argument(axis.nodes), axis.count});
        longest_axis = std::max<std::size_t>(longest_axis, axis.count);
    }

    const std::unique_ptr<Stream> work = device_->shared_stream(stream);
    const auto launch = [&](const char* name, std::size_t count) {
        for (std::size_t first = 0; first < count; first += most_items_per_launch) {
            arguments[0] = std::uint64_t{first};
            work->launch(*kernel(name, stencil, arrays),
                         round_up(std::min(most_items_per_launch, count - first), pass_group_size),
                         pass_group_size, arguments);
        }
    };
    if (pass == Pass::push) {
        const std::size_t bytes =
            stencil.out_size(pass, arrays) * (stencil.precision == Precision::f32 ? 4 : 8);
        work->fill(cuda_buffer(arrays.out, bytes), 0, bytes, 0);
    }
    constexpr std::array names{"pull", "push", "slope"};
    launch(names.at(static_cast<std::size_t>(pass)), items);
    if (stencil.fills_with_nan && items != 0) {
        launch("spoil_unless_ordered", longest_axis);
    }
}

} // namespace texeldb::detail
