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
        Buffer rows; ///< Their numbers.
    };

    explicit Compactor(const Launcher& launcher);

    /// Blocks until it has their count. `dropped` has a byte for each row.
    [[nodiscard]] Kept list(Stream& stream, BufferPool& pool, const Buffer& dropped,
                            std::size_t rows) const;
    void take(Stream& stream, const Kept& kept, std::size_t row_bytes, const Buffer& from,
              const Buffer& to) const;

private:
    void run(Stream& stream, const Kernel& kernel, std::size_t items,
             std::vector<Kernel::Argument> arguments) const;

    const Device& device_;
    const Launcher& launcher_;
    std::shared_ptr<const Kernel> list_kept_;
    std::shared_ptr<const Kernel> take_rows_;
    std::size_t group_size_;
};

} // namespace texeldb::detail
