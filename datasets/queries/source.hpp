#pragma once

#include "common/input.hpp"

#include <texeldb/match.hpp>

namespace texeldb::datasets {

/// The most that a block of queries may take in the file.
inline constexpr std::size_t block_bytes = std::size_t{16} << 20;

/// One of the values that a query must give.
struct WantedValue {
    Parameter parameter{};
    std::optional<TimeScale> time{};             ///< For a coordinate that may be given as a time.
    std::shared_ptr<const Dictionary> strings{}; ///< For a string key, the table's strings.
    std::string table{};
    std::string unit{};
};

std::vector<WantedValue> wanted_by(const Table& table, const QueryOptions& options);

/// The public `match_columns`, for a file. `units` may be empty. A column that has no name is given
/// one, and so is one whose name repeats.
Match match_file(Names& names, const Names& units, const std::vector<WantedValue>& wanted,
                 const QueryOptions& options);

/// The queries of a file in one format.
class QuerySource {
public:
    QuerySource() = default;
    virtual ~QuerySource() = default;
    QuerySource(const QuerySource&) = delete;
    QuerySource& operator=(const QuerySource&) = delete;

    /// Empty at the end.
    virtual QueryBlock next() = 0;

    Names names;
    Notes notes;
};

std::unique_ptr<QuerySource> text_queries(Input& input, std::vector<WantedValue> wanted,
                                          const QueryOptions& options);
std::unique_ptr<QuerySource> npy_queries(Input& input, std::vector<WantedValue> wanted,
                                         const QueryOptions& options);

} // namespace texeldb::datasets
