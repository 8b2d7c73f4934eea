// Workloads that find the network of an IPv6 address, among a million of both versions.

#include "harness/batch.hpp"
#include "workloads/workloads.hpp"

#include <fmt/core.h>

namespace texeldb::bench {
namespace {

struct Prefix {
    std::uint64_t high = 0;
    std::uint64_t low = 0;
    unsigned length = 0;
};

Ip address_of(std::uint64_t high, std::uint64_t low) {
    Ip address;
    for (std::size_t i = 0; i < address.bytes.size(); ++i) {
        address.bytes.at(i) = static_cast<std::uint8_t>((i < 8 ? high : low) >> (56 - i % 8 * 8));
    }
    return address;
}

/// The `i`th of `count` distinct /32s that are scattered over 2000::/3.
std::uint64_t allocation(std::size_t i, std::size_t count) {
    const std::uint64_t room = (std::uint64_t{1} << 29) / count;
    return (0x2000'0000 + i * room + random_keys.index(i, room)) << 32;
}

/// As a table of locations has them: /32 to /64, and none within another.
Prefix disjoint_prefix(std::size_t i, std::size_t count) {
    const unsigned length = 32 + 4 * Random(21).index(i, 9);
    return {allocation(i, count) | (Random(22).bits(i) & 0xFFFF'FFFF) >> (64 - length)
                                                                             << (64 - length),
            0, length};
}

/// As a routing table has them: each /32 holds nine longer ones, of which a few are /126.
Prefix nested_prefix(std::size_t i, std::size_t count) {
    const std::uint64_t parent = allocation(i / 10, count / 10 + 1);
    if (i % 10 == 0) {
        return {parent, 0, 32};
    }
    const std::uint64_t subnet = (i % 10 << 12 | Random(22).index(i, 1 << 12) | 1) << 16;
    return i % 50 == 1 ? Prefix{parent | subnet, 4, 126} : Prefix{parent | subnet, 0, 48};
}

/// An address that no longer prefix holds, since those of a /32 all have bit 16 set.
Ip address_in(Prefix prefix, std::size_t query) {
    const std::uint64_t noise = Random(23).bits(query);
    if (prefix.length > 64) {
        return address_of(prefix.high, prefix.low | noise >> (prefix.length - 64));
    }
    const std::uint64_t free = noise >> 1 >> (prefix.length - 1) & ~(std::uint64_t{1} << 16);
    return address_of(prefix.high | free, noise);
}

Table table_of_networks(const Array<Prefix>& prefixes, const Array<std::uint32_t>& owners) {
    const std::size_t count = prefixes.size();
    std::vector<std::string> texts(2 * count);
    parallel_for(count, [&](std::size_t i) {
        const Ip first = address_of(prefixes[i].high, prefixes[i].low);
        texts[i] =
            fmt::format("{}/{}", ColumnView(std::span(&first, 1)).format(0), prefixes[i].length);
        const std::size_t room = (std::size_t{1} << 24) / count;
        const std::size_t block = i * room + random_keys.index(i, room);
        texts[count + i] = fmt::format("{}.{}.{}.0/24", block >> 16, block >> 8 & 255, block & 255);
    });
    return TableBuilder("networks")
        .add({"network", texts})
        .add(owners.column("owner", Type::uint32))
        .cidr("network")
        .build();
}

WorkloadResults owner_among(const Setup& setup, Prefix (*prefix_at)(std::size_t, std::size_t)) {
    const std::size_t count = setup.rows(500'000);
    const auto prefixes = generate(count, [&](std::size_t i) { return prefix_at(i, count); });
    const auto owners = generate(
        2 * count, [](std::size_t i) { return static_cast<std::uint32_t>(random_values.bits(i)); });
    const auto row_of = [&](std::size_t query) { return random_queries.index(query, count); };
    const auto queries = generate(
        setup.queries(16), [&](std::size_t i) { return address_in(prefixes[row_of(i)], i); });

    const auto owner = [&](std::size_t i) { return &owners[row_of(i)]; };
    BatchRace race(setup, {.pack = Pack({table_of_networks(prefixes, owners)}),
                           .answers = queries.size(),
                           .reference = {.answer_bytes = 4, .exact = owner}});
    race.texeldb(race.upload(queries), {.columns = {"owner"}});
    return race.run();
}

} // namespace

WorkloadResults ipv6(const Setup& setup) { return owner_among(setup, disjoint_prefix); }

WorkloadResults ipv6_nested(const Setup& setup) { return owner_among(setup, nested_prefix); }

} // namespace texeldb::bench
