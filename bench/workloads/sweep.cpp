// `gather` over table sizes and patterns of access: is `auto` as fast as the best storage?

#include "base/text.hpp"
#include "harness/batch.hpp"
#include "workloads/workloads.hpp"

#include <fmt/core.h>

#include <cmath>

namespace texeldb::bench {
namespace {

/// On either side of a large card's first-level cache, 220 kB, and of its second, 30 MB.
constexpr std::array<std::size_t, 8> table_sizes{16'000,     200'000,    1'000'000,   5'000'000,
                                                 20'000'000, 40'000'000, 160'000'000, 800'000'000};
/// Queries and answers are still many times any cache.
constexpr std::size_t most_queries = std::size_t{1} << 24;
constexpr double allowed_gap = 0.05;

struct Pattern {
    const char* name;
    /// The row that query `i` of `count` asks for.
    std::size_t (*row)(std::size_t i, std::size_t count, std::size_t rows);
};

std::size_t at_random(std::size_t i, std::size_t /*count*/, std::size_t rows) {
    return random_queries.index(i, rows);
}

/// One row from each equal share of the table, in order.
std::size_t sorted(std::size_t i, std::size_t count, std::size_t rows) {
    return (std::uint64_t{i} * rows + random_queries.index(i, rows)) / count;
}

/// Each run of 256 queries falls at random among 256 neighbouring rows.
std::size_t clustered(std::size_t i, std::size_t /*count*/, std::size_t rows) {
    constexpr std::size_t cluster = 256;
    return (random_keys.index(i / cluster, rows) + random_queries.index(i, cluster)) % rows;
}

/// The k-th most popular row is asked for about 1/k as often as the first. A prime scatters them.
std::size_t zipf(std::size_t i, std::size_t /*count*/, std::size_t rows) {
    const double rank = std::pow(static_cast<double>(rows + 1), random_queries.unit(i));
    return static_cast<std::uint64_t>(rank) * 2'654'435'761 % rows;
}

constexpr std::array patterns{Pattern{"random", at_random}, Pattern{"sorted", sorted},
                              Pattern{"clustered", clustered}, Pattern{"zipf", zipf}};

/// Every contender holds its own copy of the table, and together they get half of the memory.
std::vector<std::size_t> sizes_for(const Setup& setup) {
    const DeviceInfo& device = setup.session.device();
    const std::uint64_t most =
        std::min({static_cast<std::uint64_t>(16 * setup.scale * table_sizes.back()),
                  device.max_allocation_bytes,
                  device.memory_bytes / 2 / setup.settings.configurations.size()});
    return {table_sizes.begin(),
            std::upper_bound(table_sizes.begin() + 1, table_sizes.end(), most)};
}

std::vector<Record> time_point(const Setup& setup, const Pack& pack, const Pattern& pattern) {
    const Table& table = pack.tables().front();
    const std::byte* rows = table.columns().front().bytes().data();
    const std::size_t count = std::min(most_queries, setup.queries(texel_bytes));
    const auto ids = generate(count, [&, size = table.rows()](std::size_t i) {
        return static_cast<std::int32_t>(pattern.row(i, count, size));
    });
    const auto row = [&](std::size_t i) { return rows + texel_bytes * ids[i]; };
    BatchRace race(
        setup,
        {.pack = pack, .answers = count, .reference = {.answer_bytes = texel_bytes, .exact = row}});
    race.texeldb(race.upload(ids));
    return race.run().records;
}

/// Compares the first contender, which is `auto` unless flags say otherwise, with the fastest.
/// Gives the point's line of the table.
std::string judge(std::vector<Record>& records, const Pattern& pattern) {
    const auto rate = [](const Record& record) {
        return record.status == Status::checked ? record.per_second() : 0;
    };
    Record& first = records.front();
    const std::string size = detail::format_bytes(static_cast<double>(first.rows * texel_bytes));
    std::string line = fmt::format("{:>8} {:<10}", size, pattern.name);
    for (Record& record : records) {
        record.variant = pattern.name;
        line += rate(record) == 0 ? fmt::format("{:>13}", "-")
                                  : fmt::format("{:>13.4g}", rate(record) / 1e9);
    }
    if (first.status != Status::checked) {
        return line;
    }
    const Record& best = *std::ranges::max_element(records, {}, rate);
    const double gap = first.figures["behind_best"] = 1 - rate(first) / rate(best);
    if (gap > allowed_gap) {
        first.warnings.push_back(fmt::format("at {}, {} ({}) is {:.1f}% behind {}", size,
                                             first.storage, first.chosen_storage, 100 * gap,
                                             best.storage));
    }
    return line + fmt::format("{:>8.1f}%  {}", 100 * gap, first.chosen_storage);
}

std::string heading(const Settings& settings) {
    std::string line = fmt::format("{:>8} {:<10}", "table", "pattern");
    for (const Configuration& configuration : settings.configurations) {
        line += fmt::format("{:>13}", to_string(configuration.storage));
    }
    return line + fmt::format("{:>9}  {}", "behind", "as");
}

} // namespace

WorkloadResults sweep(const Setup& setup) {
    WorkloadResults results{
        .lines = {"sweep: billions of 16-byte rows a second, checked exactly, and how "
                  "far the first contender is behind the best",
                  heading(setup.settings)}};
    for (const std::size_t bytes : sizes_for(setup)) {
        const Pack pack({table_of_rows(bytes / texel_bytes)});
        OpenDatabases databases;
        Setup keeping = setup;
        keeping.kept = &databases;
        for (const Pattern& pattern : patterns) {
            std::vector<Record> records = time_point(keeping, pack, pattern);
            if (records.empty()) { // --only has left TexelDB out.
                return {};
            }
            results.lines.push_back(judge(records, pattern));
            results.records.insert(results.records.end(), records.begin(), records.end());
        }
    }
    return results;
}

} // namespace texeldb::bench
