#pragma once

#include "host/block.hpp"

namespace texeldb::detail {

/// Adds one thread's blocks to its groups.
class Grouper {
public:
    Grouper(const GroupSink& sink, std::size_t batch_rows);

    /// `groups` must be the same each time.
    void add(const Block& block, Groups& groups);

private:
    /// False if some row's group is not listed yet.
    bool find_listed(const Block& block);
    void find_by_hash(const Block& block, Groups& groups);

    const GroupSink& sink_;
    /// Where the keys span few values, they index this list of the groups, and need no hashing.
    std::vector<std::uint32_t> listed_;
    // For each row of the block:
    std::vector<std::uint32_t> places_; ///< In that list.
    std::vector<std::uint32_t> numbers_;
    std::vector<std::uint64_t> column_;
    std::vector<std::uint64_t> keys_;
};

} // namespace texeldb::detail
