#include "table/networks.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "column/identifiers.hpp"

#include <algorithm>
#include <numeric>

namespace texeldb::detail {
namespace {

std::vector<Network> read_networks(const Column& column, const RowNamer& name_row) {
    const ColumnView texts = column;
    std::vector<Network> networks(texts.size());
    parallel_blocks(networks.size(), 1 << 13, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row) {
            try {
                networks[row] = read_network(texts.text(row));
            } catch (const Error& error) {
                fail(error.kind(), "{}, column '{}': {}", name_row(row), column.name(),
                     error.what());
            }
        }
    });
    return networks;
}

/// No prefix is the longer of two that are the same.
void refuse_repeats(const TableData& table, const Column& column, std::span<const Network> networks,
                    const RowNamer& name_row) {
    const auto keys =
        table.definition.key.empty() ? std::nullopt : std::optional(index_keys_of(table));
    std::vector<std::tuple<Uint128, Uint128, std::uint32_t, std::uint32_t>> sorted;
    sorted.reserve(networks.size());
    for (std::uint32_t row = 0; row < networks.size(); ++row) {
        sorted.emplace_back(networks[row].first, networks[row].last,
                            keys ? keys->slot_of_row[row] : 0, row);
    }
    std::ranges::sort(sorted);
    const auto repeat = std::ranges::adjacent_find(sorted, {}, [](const auto& each) {
        return std::tie(get<0>(each), get<1>(each), get<2>(each));
    });
    if (repeat != sorted.end()) {
        fail(ErrorKind::data,
             "{} and {} both have the network {}; choose one with --duplicates first or last",
             name_row(get<3>(repeat[0])), name_row(get<3>(repeat[1])),
             column.text(get<3>(repeat[0])));
    }
}

} // namespace

void add_network_bounds(TableData& table, const std::string& column, const RowNamer& name_row) {
    TableDefinition& rules = table.definition;
    if (!rules.low.empty() || rules.half_open || rules.overlap != Overlap::refuse) {
        fail(ErrorKind::usage, "networks are the table's ranges, and the longest prefix wins, so "
                               "--range, --half-open and --overlap do not apply");
    }
    const Column texts = table.column(column);
    if (texts.type() != Type::string) {
        fail(ErrorKind::data, "column '{}' holds {}, but networks are text such as 10.0.0.0/8",
             column, to_string(texts.type()));
    }
    const std::vector<Network> networks = read_networks(texts, name_row);
    if (rules.duplicates == Duplicates::refuse) {
        refuse_repeats(table, texts, networks, name_row);
    }
    const auto bounds = [&](const std::string& name, Uint128 Network::* end) {
        std::vector<Ip> addresses(networks.size());
        std::ranges::transform(networks, addresses.begin(),
                               [&](const Network& network) { return Ip{(network.*end).bytes()}; });
        return Column(name, std::move(addresses));
    };
    rules.low = column + "_first";
    rules.high = column + "_last";
    rules.overlap = Overlap::narrowest;
    table.columns.insert(table.columns.begin() +
                             static_cast<std::ptrdiff_t>(table.column_index(column)) + 1,
                         {bounds(rules.low, &Network::first), bounds(rules.high, &Network::last)});
}

} // namespace texeldb::detail
