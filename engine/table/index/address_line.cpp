#include "table/index/address_line.hpp"

#include "base/parallel.hpp"
#include "column/identifiers.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

Column codes_on(const AddressLine& line, const Column& bounds) {
    const ColumnView view = bounds;
    std::vector<std::uint64_t> codes(view.size());
    parallel_blocks(codes.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row) {
            codes[row] = view.is_null(row) ? 0 : line.code_of(uint128_at(view, row));
        }
    });
    return with_values(bounds, Type::uint64, SharedBytes::of(std::move(codes)));
}

} // namespace

AddressLine::AddressLine(const Column& first, const Column& last, bool half_open) {
    const auto add_cuts = [&](const ColumnView& bounds, bool is_inside) {
        for (std::size_t row = 0; row < bounds.size(); ++row) {
            const Uint128 bound = uint128_at(bounds, row);
            const Uint128 place = is_inside ? bound.next() : bound;
            if (!bounds.is_null(row) && block_of(place) == block_of(place - Uint128{0, 1})) {
                cuts.push_back(place);
            }
        }
    };
    add_cuts(first, false);
    add_cuts(last, !half_open);
    std::ranges::sort(cuts);
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
    low = codes_on(*this, first);
    high = codes_on(*this, last);
}

/// The reserved addresses at either end share blocks, which makes room for IPv4 and for the cuts.
std::uint64_t AddressLine::block_of(Uint128 address) {
    constexpr std::uint64_t after_ipv4 = (std::uint64_t{1} << 32) + 1;
    if (address < Uint128{0, first_ipv4}) {
        return 0;
    }
    return is_ipv4(address) ? address.low - first_ipv4 + 1
                            : std::clamp(address.high, after_ipv4, ~std::uint64_t{0xFFFF'FFFF});
}

std::uint64_t AddressLine::code_of(Uint128 address) const {
    return block_of(address) +
           static_cast<std::uint64_t>(std::ranges::upper_bound(cuts, address) - cuts.begin());
}

} // namespace texeldb::detail
