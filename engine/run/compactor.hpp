#pragma once

#include "run/buffer_pool.hpp"
#include "run/launcher.hpp"

namespace texeldb::detail {

/// Closes up the rows that a statement kept, in their order, on the device.
/// Any number of threads may use it.
class Compactor {
public:
    struct Kept {
        std::size_t count = 0;
        BufferPool::Loan rows; ///< Their numbers.
    };

    Compactor(const Device& device, const Launcher& launcher, BufferPool& pool);

    /// Blocks. `dropped` has a byte for each row, and is complete.
    [[nodiscard]] Kept list(cl_command_queue queue, cl_mem dropped, std::size_t rows) const;
    /// Enqueues a copy of the kept rows.
    Event take(cl_command_queue queue, const Kept& kept, ColumnType type, cl_mem from,
               cl_mem to) const;

private:
    template <class... Arguments>
    Event run(cl_command_queue queue, const Kernel& kernel, std::size_t items,
              const Arguments&... arguments) const;

    const Launcher& launcher_;
    BufferPool& pool_;
    Kernel list_kept_;
    Kernel take_rows_;
    std::size_t group_size_;
    mutable std::mutex mutex_; ///< Held from a kernel's first argument until it is enqueued.
};

} // namespace texeldb::detail
