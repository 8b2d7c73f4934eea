#include "plan/batch.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "column/encode.hpp"

#include <algorithm>

namespace texeldb::detail {

ChunkInputs Batch::inputs_of(Chunk chunk) const {
    ChunkInputs inputs;
    inputs.views.reserve(arrays.size());
    for (const ColumnView& array : arrays) {
        ColumnView& view = inputs.views.emplace_back(
            array.slice(first_input(chunk.begin), first_input(chunk.end)));
        if (needs_encoding(view, *dictionary)) {
            view = inputs.encoded.emplace_back(encode_strings(view, dictionary));
        }
    }
    return inputs;
}

std::size_t Batch::longest_bag() const {
    std::size_t longest = offsets.empty() ? ids_per_answer : 0;
    for (std::size_t i = 1; i < offsets.size(); ++i) {
        longest = std::max<std::size_t>(longest, offsets[i] - offsets[i - 1]);
    }
    return longest;
}

void Batch::tell_progress(std::size_t answered) const {
    if (answered != 0 && progress && !progress(answered, count)) {
        fail(ErrorKind::cancelled, "cancelled after {} of {} queries", answered, count);
    }
}

Chunk Batch::head_of(Chunk chunk, std::size_t most) const {
    const auto more = std::views::iota(chunk.begin + 1, std::min(chunk.end, chunk.begin + most));
    const auto has_room = [&](std::size_t answer) {
        return first_input(answer + 1) - first_input(chunk.begin) <= most;
    };
    const auto others = std::ranges::partition_point(more, has_room) - more.begin();
    return {chunk.begin, chunk.begin + 1 + static_cast<std::size_t>(others)};
}

void ChunkDealer::run(std::size_t threads, const std::function<void(Chunk)>& work) {
    run(threads, [&](Chunk chunk, std::size_t /*thread*/) { work(chunk); });
}

void ChunkDealer::run(std::size_t threads, const std::function<void(Chunk, std::size_t)>& work) {
    const std::size_t size = std::max(batch_.count, batch_.first_input(batch_.count));
    run_workers(std::min(threads, (size + most_ - 1) / most_), [&](std::size_t thread) {
        try {
            for (auto chunk = next(0); chunk; chunk = next(chunk->size())) {
                work(*chunk, thread);
            }
        } catch (...) {
            stopped_ = true;
            throw;
        }
    });
}

std::optional<Chunk> ChunkDealer::next(std::size_t just_finished) {
    const std::scoped_lock lock(mutex_);
    finished_ += just_finished;
    if (just_finished > 0 && !stopped_) {
        try {
            batch_.tell_progress(finished_);
        } catch (...) {
            stopped_ = true; // Under the lock, so that no other thread reports after this.
            throw;
        }
    }
    if (stopped_ || dealt_ == batch_.count) {
        return std::nullopt;
    }
    const Chunk chunk = batch_.head_of({dealt_, batch_.count}, most_);
    dealt_ = chunk.end;
    return chunk;
}

std::vector<std::uint64_t> checked_offsets(const ColumnView& offsets, std::size_t ids) {
    std::vector<std::uint64_t> wide(offsets.size());
    for (std::size_t i = 0; i < wide.size(); ++i) {
        const Floor floor = floor_in(Type::uint64, offsets, i);
        wide[i] = floor.bits;
        if (floor.fit != Floor::Fit::exact || wide[i] > ids || (i > 0 && wide[i] < wide[i - 1])) {
            fail(ErrorKind::data,
                 "offset {} is {}, but offsets must ascend from 0 to at most {}, the number of ids",
                 i, offsets.format(i), ids);
        }
    }
    return wide;
}

void refuse_overflow(std::size_t bag) {
    fail(ErrorKind::data, "a sum of bag {} does not fit in 64 bits; weights of 1 sum it in float64",
         bag);
}

} // namespace texeldb::detail
