#include "run/compactor.hpp"

#include "base/embedded.hpp"
#include "base/fail.hpp"

#include <algorithm>
#include <numeric>

namespace texeldb::detail {
namespace {

constexpr std::size_t rows_per_item = 16;
constexpr std::size_t most_items = 128;

Kernel build(const Device& device, const char* name) {
    return device.build_cached(
        kernel_file("batch/compact.cl", {{"$RUN", std::to_string(rows_per_item)},
                                         {"$MOST_ITEMS", std::to_string(most_items)}}),
        name);
}

} // namespace

Compactor::Compactor(const Device& device, const Launcher& launcher, BufferPool& pool)
    : launcher_(launcher), pool_(pool), list_kept_(build(device, "list_kept")),
      take_rows_(build(device, "take_rows")),
      group_size_(std::min({most_items, device.most_work_items(list_kept_.get()),
                            device.most_work_items(take_rows_.get())})) {}

template <class... Arguments>
Event Compactor::run(cl_command_queue queue, const Kernel& kernel, std::size_t items,
                     const Arguments&... arguments) const {
    const std::size_t step =
        round_up(launcher_.affordable(rows_per_item, group_size_), group_size_);
    const std::scoped_lock lock(mutex_);
    Event last = mark(queue);
    for (std::size_t first = 0; first < items; first += step) {
        ArgumentSetter(kernel.get()).add(cl_ulong{first}, arguments...);
        last = launch(queue, kernel.get(), round_up(std::min(step, items - first), group_size_),
                      group_size_, std::array{last.get()});
        flush(queue);
    }
    return last;
}

Compactor::Kept Compactor::list(cl_command_queue queue, cl_mem dropped, std::size_t rows) const {
    if (rows > no_row) {
        fail(ErrorKind::data,
             "a filtered result on the device has at most {} rows; use smaller batches", no_row);
    }
    const std::size_t items = divide_up(rows, rows_per_item);
    std::vector<std::uint32_t> tiles(divide_up(items, group_size_));
    const std::size_t bytes = tiles.size() * sizeof tiles[0];
    BufferPool::Loan tile_buffer = pool_.borrow(bytes);
    const auto pass = [&](cl_mem list) {
        wait_for(run(queue, list_kept_, items, static_cast<cl_uint>(rows), dropped,
                     tile_buffer.get(), list)
                     .get());
    };
    pass(nullptr);
    wait_for(read_buffer(queue, tile_buffer.get(), bytes, tiles.data()).get());

    Kept kept{std::reduce(tiles.begin(), tiles.end()), pool_.borrow(rows * sizeof(std::uint32_t))};
    std::exclusive_scan(tiles.begin(), tiles.end(), tiles.begin(), 0U);
    wait_for(write_buffer(queue, tile_buffer.get(), 0, bytes, tiles.data()).get());
    pass(kept.rows.get());
    pool_.give_back(std::move(tile_buffer));
    return kept;
}

Event Compactor::take(cl_command_queue queue, const Kept& kept, ColumnType type, cl_mem from,
                      cl_mem to) const {
    const std::size_t unit_bytes = std::gcd(type.bytes(), std::size_t{8});
    const std::size_t length = type.bytes() / unit_bytes;
    return run(queue, take_rows_, kept.count * length, cl_ulong{kept.count * length},
               static_cast<cl_uint>(length), static_cast<cl_uint>(unit_bytes), kept.rows.get(),
               from, to);
}

} // namespace texeldb::detail
