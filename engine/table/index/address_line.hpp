#pragma once

#include "base/addresses.hpp"

#include <texeldb/column.hpp>

namespace texeldb::detail {

/// Turns the 128-bit bounds of a range table into 64-bit codes, so that it is indexed and searched
/// as any other. A code never falls as the address rises, and rises wherever a range begins or
/// ends.
///
/// An address's *block* is the IPv4 address itself, or the first 64 bits of an IPv6 one. Most
/// ranges are whole blocks; the places where others begin or end are *cuts*. A code is the block
/// plus the number of cuts at or before the address. kernels/accessors/address.cl must agree.
struct AddressLine {
    std::vector<Uint128> cuts; ///< Ascending.
    Column low;                ///< The codes of the bounds.
    Column high;

    AddressLine(const Column& first, const Column& last, bool half_open);

    static std::uint64_t block_of(Uint128 address);
    [[nodiscard]] std::uint64_t code_of(Uint128 address) const;
};

} // namespace texeldb::detail
