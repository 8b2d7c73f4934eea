#include "run/compactor.hpp"

#include "base/embedded.hpp"
#include "base/fail.hpp"

#include <algorithm>
#include <numeric>

namespace texeldb::detail {
namespace {

constexpr std::size_t rows_per_item = 16;
constexpr std::size_t most_items = 128;

std::shared_ptr<const Kernel> build_compacting(const Launcher& launcher, const char* name) {
    return launcher.build(
        kernel_file("batch/compact.cl", {{"$RUN", std::to_string(rows_per_item)},
                                         {"$MOST_ITEMS", std::to_string(most_items)}}),
        name);
}

} // namespace

Compactor::Compactor(const Launcher& launcher)
    : device_(launcher.device()), launcher_(launcher),
      list_kept_(build_compacting(launcher, "list_kept")),
      take_rows_(build_compacting(launcher, "take_rows")),
      group_size_(
          std::min({most_items, list_kept_->most_work_items(), take_rows_->most_work_items()})) {}

void Compactor::run(Stream& stream, const Kernel& kernel, std::size_t items,
                    std::vector<Kernel::Argument> arguments) const {
    launcher_.launch_items(kernel, items, group_size_, rows_per_item, std::move(arguments), stream);
}

Compactor::Kept Compactor::list(Stream& stream, BufferPool& pool, const Buffer& dropped,
                                std::size_t rows) const {
    if (rows > no_row) {
        fail(ErrorKind::data,
             "a filtered result on the device has at most {} rows; use smaller batches", no_row);
    }
    const std::size_t items = divide_up(rows, rows_per_item);
    std::vector<std::uint32_t> tiles(divide_up(items, group_size_));
    const std::span bytes = std::as_writable_bytes(std::span(tiles));
    const Buffer counts = pool.borrow(device_, stream, bytes.size());
    run(stream, *list_kept_, items,
        {{}, static_cast<std::uint32_t>(rows), dropped, counts, Buffer()});
    read_now(stream, counts, 0, bytes);

    const std::size_t count = std::reduce(tiles.begin(), tiles.end());
    std::exclusive_scan(tiles.begin(), tiles.end(), tiles.begin(), 0U);
    stream.write(counts, 0, bytes);
    stream.finish();
    Kept kept{count, pool.borrow(device_, stream, rows * sizeof(std::uint32_t))};
    run(stream, *list_kept_, items,
        {{}, static_cast<std::uint32_t>(rows), dropped, counts, kept.rows});
    return kept;
}

void Compactor::take(Stream& stream, const Kept& kept, std::size_t row_bytes, const Buffer& from,
                     const Buffer& to) const {
    const auto unit_bytes = static_cast<std::uint32_t>(std::gcd(row_bytes, std::size_t{8}));
    const auto length = static_cast<std::uint32_t>(row_bytes / unit_bytes);
    run(stream, *take_rows_, kept.count * length,
        {{}, std::uint64_t{kept.count * length}, length, unit_bytes, kept.rows, from, to});
}

} // namespace texeldb::detail
