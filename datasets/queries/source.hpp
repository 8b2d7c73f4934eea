#pragma once

#include "common/input.hpp"

namespace texeldb::datasets {

/// The most that a block of queries may take in the file.
inline constexpr std::size_t block_bytes = std::size_t{16} << 20;

/// One of the values that a query must give.
struct Wanted {
    Parameter parameter{};
    std::optional<TimeScale> time{};             ///< For a coordinate that may be given as a time.
    std::shared_ptr<const Dictionary> strings{}; ///< For a string key, the table's strings.
    std::string table{};

    /// Whether a cell that is no key of the table reads as a name for this one: "zip",
    /// "airport_code".
    [[nodiscard]] bool is_named_by(std::string_view cell) const;
};

/// Which of a file's columns hold what.
struct Match {
    std::vector<std::size_t> parameters{};
    std::optional<std::size_t> weights{};
};

std::vector<Wanted> wanted_by(const Table& table, const QueryOptions& options);

/// By name, and for the rest by position if the count fits. An unnamed column has an empty name;
/// it is given one.
Match match_columns(Names& names, const std::vector<Wanted>& wanted, bool bags, Notes& notes);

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

std::unique_ptr<QuerySource> text_queries(Input& input, std::vector<Wanted> wanted,
                                          const QueryOptions& options);
std::unique_ptr<QuerySource> npy_queries(Input& input, std::vector<Wanted> wanted,
                                         const QueryOptions& options);

} // namespace texeldb::datasets
