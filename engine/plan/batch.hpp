#pragma once

#include "plan/bindings.hpp"
#include "plan/plan.hpp"

#include <atomic>
#include <mutex>

namespace texeldb::detail {

/// Answers `begin` up to `end` of a batch.
struct Chunk {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t size() const { return end - begin; }
};

/// The inputs of a chunk, with their strings as the pack's codes.
struct ChunkInputs {
    std::vector<ColumnView> views;
    std::vector<Column> encoded;
};

/// The rows that a plan runs on and, while they are on the host, its arrays.
struct Batch {
    std::size_t count = 0;                ///< Of answers: queries, rows or bags.
    std::size_t ids_per_answer = 1;       ///< Unless there are `offsets`.
    std::vector<std::uint64_t> offsets{}; ///< Of ragged bags, known to be in order and in range.
    std::uint64_t position = 0;           ///< Of its first row, in a statement's run.
    Bindings* bindings = nullptr;         ///< Of a statement.
    Progress progress{};

    std::vector<ColumnView> arrays{};
    std::vector<std::byte*> written{}; ///< As `Plan::row_bytes` lists them.
    std::shared_ptr<const Dictionary> dictionary{};

    [[nodiscard]] ChunkInputs inputs_of(Chunk chunk) const;
    /// Where in `arrays` an answer's inputs start.
    [[nodiscard]] std::size_t first_input(std::size_t answer) const {
        return offsets.empty() ? answer * ids_per_answer : offsets[answer];
    }
    [[nodiscard]] std::size_t longest_bag() const;
    /// Throws if `progress` says to stop.
    void tell_progress(std::size_t answered) const;
    /// The start of `chunk`: at most `most` answers and, unless one bag has more, that many inputs.
    [[nodiscard]] Chunk head_of(Chunk chunk, std::size_t most) const;
};

/// Deals a batch out to threads in chunks, reports progress, and stops them all at a failure.
class ChunkDealer {
public:
    /// `most` is as in `Batch::head_of`.
    ChunkDealer(const Batch& batch, std::size_t most) : batch_(batch), most_(most) {}

    /// Calls `work(chunk)` for every chunk, on up to that many threads.
    void run(std::size_t threads, const std::function<void(Chunk)>& work);
    /// The same, with the number of the thread, which is below `threads`.
    void run(std::size_t threads, const std::function<void(Chunk, std::size_t)>& work);

private:
    std::optional<Chunk> next(std::size_t just_finished);

    const Batch& batch_;
    std::size_t most_;
    std::mutex mutex_;
    std::size_t dealt_ = 0;
    std::size_t finished_ = 0;
    std::atomic<bool> stopped_ = false;
};

/// Checks ragged bags' offsets and widens them.
std::vector<std::uint64_t> checked_offsets(const ColumnView& offsets, std::size_t ids);

[[noreturn]] void refuse_overflow(std::size_t bag);

} // namespace texeldb::detail
