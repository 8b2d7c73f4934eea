#include "accessors/names.hpp"
#include "api/engine.hpp"
#include "base/os.hpp"
#include "device/opencl/backend.hpp"
#include "layout/texels.hpp"
#include "pack/pack_data.hpp"

namespace texeldb {
namespace {

using namespace detail;

std::vector<TablePlacement> placements_of(const Pack& pack,
                                          const std::vector<TableLayout>& layouts) {
    std::vector<TablePlacement> all;
    for (const TableNames& names : name_tables(pack.tables())) {
        const TableLayout& layout = layouts[all.size()];
        const std::size_t row_bytes =
            layout.table.kind() == TableKind::grid
                ? layout.nodes.stored.bytes_of(layout.nodes.stored.node_words)
                : divide_up(layout.rows.hot.stride_bits, 8);
        all.push_back({layout.table.name(), names.table, names.columns, layout.bytes, row_bytes,
                       layout.describe()});
    }
    return all;
}

/// On the host, that of a buffer.
StoragePlan storage_plan_of(const Engine& engine) {
    const std::shared_ptr<const Executor> now = engine.executor();
    return now->tables() != nullptr ? now->tables()->store.plan() : StoragePlan{};
}

} // namespace

std::vector<TablePlacement> placements(const Pack& pack, const Tuning& tuning) {
    const LayoutOptions options{tuning.grid_layout,
                                tuning.cache_bytes != 0 ? tuning.cache_bytes : usual_cache_bytes};
    return placements_of(pack, Texels(pack.tables(), options).layouts);
}

Database::Database(const Pack& pack, const Options& options)
    : engine_(std::make_shared<Engine>(pack, options)) {}

Pack Database::pack() const { return engine_->executor()->pack(); }

OpenTable Database::table(std::string_view name) const {
    return {engine_, pack().data()->table_index(name)};
}

std::string Database::describe() const { return engine_->describe(); }

const DeviceInfo& Database::device() const { return engine_->device_info(); }

Storage Database::storage() const { return storage_plan_of(*engine_).storage; }

std::string Database::image_format() const { return storage_plan_of(*engine_).image_format(); }

std::size_t Database::image_width() const { return storage_plan_of(*engine_).width; }

std::vector<TablePlacement> Database::placements() const {
    const std::shared_ptr<const Executor> now = engine_->executor();
    return now->tables() != nullptr ? placements_of(now->pack(), now->tables()->layouts)
                                    : texeldb::placements(now->pack());
}

cl_context Database::context() const { return opencl::context_of(engine_->device().get()); }

cl_command_queue Database::queue() const { return opencl::queue_of(engine_->device().get()); }

std::string Database::header() const { return engine_->header()->text; }

cl_program Database::build(std::string_view source, const BuildOptions& options) const {
    return engine_->build(source, options);
}

cl_program Database::build_file(const std::filesystem::path& path,
                                const BuildOptions& options) const {
    BuildOptions named = options;
    named.name = os::utf8_of(path);
    return build(os::read_text_file(path), named);
}

void Database::bind(cl_kernel kernel, unsigned argument) const { engine_->bind(kernel, argument); }

DeviceColumn Database::upload(const ColumnView& column) const {
    return engine_->executor()->upload(column);
}

Column Database::download(const DeviceColumn& column) const {
    return engine_->executor()->download(column, 0, column.size);
}

Result Database::download(const DeviceResult& result) const {
    result.wait();
    Result copy{.missing = download(result.missing), .note = result.note};
    for (const DeviceColumn& column : result.columns) {
        copy.columns.push_back(download(column));
    }
    if (result.rows) {
        copy.rows = download(*result.rows);
    }
    return copy;
}

std::shared_ptr<std::byte> Database::allocate_pinned(std::size_t bytes) const {
    return engine_->device()
               ? engine_->executor()->require_device("pinned memory").device->allocate_pinned(bytes)
               : os::allocate(bytes);
}

} // namespace texeldb
