#include "accessors/names.hpp"
#include "api/resident.hpp"
#include "base/os.hpp"
#include "pack/pack_data.hpp"

namespace texeldb {
namespace {

using namespace detail;

std::vector<TablePlacement> placements_of(const Pack& pack,
                                          const std::vector<TableLayout>& layouts) {
    std::vector<TablePlacement> all;
    for (const TableNames& names : name_tables(pack.tables())) {
        const TableLayout& layout = layouts[all.size()];
        const std::size_t row_bytes = layout.table.kind() == TableKind::grid
                                          ? 4 * layout.nodes.node_words
                                          : divide_up(layout.rows.stride_bits, 8);
        all.push_back({layout.table.name(), names.table, names.columns, layout.bytes, row_bytes,
                       layout.describe()});
    }
    return all;
}

} // namespace

std::vector<TablePlacement> placements(const Pack& pack, const Tuning& tuning) {
    TexelRow row;
    return placements_of(pack, lay_out(pack.tables(), layout_options(pack, tuning), row));
}

Database::Database(const Pack& pack, const Options& options)
    : engine_(std::make_shared<Engine>(pack, options)) {}

const Pack& Database::pack() const { return engine_->pack(); }

OpenTable Database::table(std::string_view name) const {
    return {engine_, pack().data()->table_index(name)};
}

std::string Database::describe() const { return engine_->describe(); }

const DeviceInfo& Database::device() const { return engine_->device_info(); }

Storage Database::storage() const {
    return engine_->loaded() != nullptr ? engine_->loaded()->store->plan().storage
                                        : Storage::buffer;
}

std::string Database::image_format() const {
    return engine_->loaded() != nullptr ? engine_->loaded()->store->plan().image_format() : "";
}

std::size_t Database::image_width() const {
    return engine_->loaded() != nullptr ? engine_->loaded()->store->plan().width : 0;
}

std::vector<TablePlacement> Database::placements() const {
    return engine_->loaded() != nullptr ? placements_of(pack(), engine_->loaded()->layouts)
                                        : texeldb::placements(pack());
}

cl_context Database::context() const {
    return engine_->loaded() != nullptr ? engine_->loaded()->device.context() : nullptr;
}

cl_command_queue Database::queue() const {
    return engine_->loaded() != nullptr ? engine_->loaded()->device.queue() : nullptr;
}

std::string Database::header() const { return engine_->header().text; }

cl_program Database::build(std::string_view source, const BuildOptions& options) const {
    const Program program = engine_->require_device("building a kernel")
                                .own_kernels->build(source, options, engine_->header());
    retain(program.get());
    return program.get();
}

cl_program Database::build_file(const std::filesystem::path& path,
                                const BuildOptions& options) const {
    BuildOptions named = options;
    named.name = path.string();
    return build(os::read_text_file(path), named);
}

void Database::bind(cl_kernel kernel, unsigned argument) const {
    engine_->require_device("binding a kernel")
        .own_kernels->bind(kernel, argument, engine_->header());
}

DeviceColumn Database::upload(const ColumnView& column) const {
    return upload_column(*engine_, column);
}

Column Database::download(const DeviceColumn& column) const {
    return download_column(*engine_, column);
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
    return engine_->loaded() != nullptr
               ? engine_->require_device("pinned memory").pinned->allocate(bytes)
               : os::allocate(bytes);
}

} // namespace texeldb
