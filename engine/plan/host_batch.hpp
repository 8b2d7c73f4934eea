#pragma once

#include "plan/lookups.hpp"

#include <atomic>
#include <mutex>

namespace texeldb::detail {

/// A request's arrays and the memory for its answers, all on the host.
struct HostBatch {
    std::vector<ColumnView> arrays{};
    std::size_t count = 0;                ///< Of answers: queries, or bags.
    std::size_t ids_per_answer = 1;       ///< Unless there are `offsets`.
    std::vector<std::uint64_t> offsets{}; ///< Of ragged bags, known to be in order and in range.
    std::vector<std::byte*> outputs{};    ///< One for each of the plan's.
    std::vector<std::uint8_t*> masks{};   ///< Likewise.
    Progress progress{};

    /// Where in `arrays` an answer's inputs start.
    [[nodiscard]] std::size_t first_input(std::size_t answer) const {
        return offsets.empty() ? answer * ids_per_answer : offsets[answer];
    }
    [[nodiscard]] std::size_t longest_bag() const;
};

/// Answers `begin` up to `end` of a batch.
struct Chunk {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// Deals a batch out to threads in chunks, reports progress, and stops them all at a failure.
class ChunkDealer {
public:
    /// A chunk has at most `most` answers and, unless one bag alone has more, that many inputs.
    ChunkDealer(const HostBatch& batch, std::size_t most) : batch_(batch), most_(most) {}

    /// Calls `work(chunk)` for every chunk, on up to that many threads.
    void run(std::size_t threads, const std::function<void(Chunk)>& work);

private:
    std::optional<Chunk> next(std::size_t just_finished);

    const HostBatch& batch_;
    std::size_t most_;
    std::mutex mutex_;
    std::size_t dealt_ = 0;
    std::size_t finished_ = 0;
    std::atomic<bool> stopped_ = false;
};

/// Checks ragged bags' offsets and widens them.
std::vector<std::uint64_t> checked_offsets(const ColumnView& offsets, std::size_t ids);
void check_offset_type(ColumnType type, std::size_t size, bool has_nulls);

[[noreturn]] void refuse_overflow(std::size_t bag);

} // namespace texeldb::detail
