#pragma once

#include <texeldb/batch.hpp>
#include <texeldb/device.hpp>
#include <texeldb/pack.hpp>
#include <texeldb/pending.hpp>
#include <texeldb/statement.hpp>

#include <chrono>

namespace texeldb {

namespace detail {
class Engine;
}

/// How a grid's nodes lie in memory. Answers are the same under each.
enum class GridLayout : std::uint8_t {
    automatic,
    row_major,
    bricks,  ///< Neighbouring nodes share a cache line.
    corners, ///< Each texel repeats a node's neighbours: fewer fetches, up to four times the bytes.
};

TEXELDB_API std::string to_string(GridLayout layout);
TEXELDB_API GridLayout parse_grid_layout(std::string_view text);

/// Choices that change speed and never answers. Zero or empty leaves a choice to the engine.
struct Tuning {
    GridLayout grid_layout = GridLayout::automatic;
    std::size_t work_group_size = 0;
    std::size_t queries_per_item = 0;
    std::optional<bool> cooperative{}; ///< Whether neighbouring work-items fetch together.
    std::size_t cache_bytes = 0;       ///< What all the tables may grow to for the sake of speed.
    std::size_t chunk_queries = 0;     ///< How many queries one launch takes at most.
    std::size_t kept_kernels = 0;      ///< How many calls' and statements' kernels stay in memory.
};

struct Options {
    /// The application's own queue, and with it its context and device. In or out of order.
    /// The database holds a reference. With a queue, `device` and `TEXELDB_DEVICE` do not apply.
    cl_command_queue queue = nullptr;
    /// `automatic` gives way to `TEXELDB_STORAGE`. Any other that does not fit is an error.
    Storage storage = Storage::automatic;
    std::string device{};        ///< As for `choose_device`.
    std::size_t image_width = 0; ///< Where `Storage::image` wraps the row of texels.
    Tuning tuning{};
    /// Whether the winner that `tune` stored fills in what is left to the engine above.
    bool use_tuned = true;
    /// Batches are cut into launches meant to take no longer than this, so that they neither trip
    /// a display's watchdog nor stall a renderer.
    std::chrono::duration<double> launch_budget = std::chrono::milliseconds(50);
    /// Told once, at open, what `describe` says. Left empty, a line goes to standard error only
    /// when the engine had to settle for a CPU or the host without being asked to.
    std::function<void(std::string_view)> log{};
    /// Makes the accessors depend on the tables' schemas alone, so that kernels stay valid through
    /// any `Database::update`. They are a little slower.
    bool portable = false;
};

struct BuildOptions {
    std::string name = "kernel.cl"; ///< What compiler errors call the source.
    std::vector<std::filesystem::path> include_folders{};
    std::string compiler_options{};
};

/// What a table becomes on a device and in the accessor header.
struct TablePlacement {
    std::string table{};
    std::string identifier{};
    std::vector<std::string> column_identifiers{};
    std::uint64_t bytes = 0;     ///< With its indexes.
    std::uint64_t row_bytes = 0; ///< From one row's values, or one node's, to the next.
    std::string layout{};        ///< In words.
};

/// How the tables would lie on a GPU. Needs no device.
TEXELDB_API std::vector<TablePlacement> placements(const Pack& pack, const Tuning& tuning = {});

/// One table of an open database, which it keeps open. Any number of threads may use it at once.
///
/// Calls that leave their answers on the host block, but for the `_async` ones. Those from resident
/// arrays to a resident result are enqueued on the database's queue and return at once, unless they
/// report progress, are strict, or can fail on the data (ragged bags, 64-bit sums, floats as keys).
class TEXELDB_API OpenTable {
public:
    /// As it is now. A reference into it lasts until the table is updated.
    [[nodiscard]] Table table() const;

    [[nodiscard]] Result lookup(const Queries& queries, const LookupOptions& options = {}) const;
    [[nodiscard]] DeviceResult lookup(const DeviceQueries& queries,
                                      const LookupOptions& options = {}) const;
    /// Writes into the buffers that `result` already has, and makes those that it lacks. One that
    /// an earlier call made is replaced if it will not do. One that the application put there never
    /// is: if it is too small, read-only or otherwise in use, that is an error, and nothing is
    /// written. The call sets each column's name, type and size.
    void lookup_into(DeviceResult& result, const DeviceQueries& queries,
                     const LookupOptions& options = {}) const;
    void lookup_into(DeviceResult& result, const Queries& queries,
                     const LookupOptions& options = {}) const;

    /// Writes into the caller's host memory, and returns what `Result::note` would say.
    std::string lookup_into(const ResultView& result, const Queries& queries,
                            const LookupOptions& options = {}) const;
    std::string lookup_into(const ResultView& result, const DeviceQueries& queries,
                            const LookupOptions& options = {}) const;

    /// The same for bags.
    [[nodiscard]] Result reduce(const Bags& bags, const BagOptions& options = {}) const;
    [[nodiscard]] DeviceResult reduce(const DeviceBags& bags, const BagOptions& options = {}) const;
    void reduce_into(DeviceResult& result, const DeviceBags& bags,
                     const BagOptions& options = {}) const;
    void reduce_into(DeviceResult& result, const Bags& bags, const BagOptions& options = {}) const;
    std::string reduce_into(const ResultView& result, const Bags& bags,
                            const BagOptions& options = {}) const;
    std::string reduce_into(const ResultView& result, const DeviceBags& bags,
                            const BagOptions& options = {}) const;

    /// The calls on host arrays, in the background. They return at once, and touch no array before
    /// the events in `wait_for` complete. The arrays must outlive the call, so none may be a
    /// temporary. Errors in the queries and options come from the `PendingResult`.
    [[nodiscard]] PendingResult lookup_async(const Queries& queries,
                                             const LookupOptions& options = {}) const;
    [[nodiscard]] PendingResult lookup_into_async(const ResultView& result, const Queries& queries,
                                                  const LookupOptions& options = {}) const;
    [[nodiscard]] PendingResult reduce_async(const Bags& bags,
                                             const BagOptions& options = {}) const;

private:
    friend class Database;
    OpenTable(std::shared_ptr<detail::Engine> engine, std::size_t index);

    std::shared_ptr<detail::Engine> engine_;
    std::size_t index_;
};

/// A pack, open on one device. Copies share it, and any number of threads may use it at once.
class TEXELDB_API Database {
public:
    explicit Database(const Pack& pack, const Options& options = {});

    /// As it is now. A reference into it lasts until the next update.
    [[nodiscard]] Pack pack() const;
    [[nodiscard]] OpenTable table(std::string_view name) const;
    /// Plans a statement whose input has these columns and that name. One outside the subset is
    /// an error of kind `usage`, and an unknown name or a wrong type one of kind `data`.
    [[nodiscard]] Statement prepare(std::string_view sql, const Schema& input = {},
                                    std::string input_name = "input") const;

    /// Replaces the table of that name with one of the same schema. Its types are converted to the
    /// old ones if that loses nothing. After an error, the old table is still there.
    ///
    /// Each batch sees all of one table or all of the other. The result says whether the
    /// application's kernels read the new one. If not, they go on reading the old until they are
    /// built again. No other thread may set their arguments or enqueue them meanwhile.
    bool update(const Table& table) const; // NOLINT(modernize-use-nodiscard)
    /// The same from an array for each of the table's `columns()`, under the same definition. A
    /// grid keeps its axes, and also takes one array whose vectors hold all its channels.
    bool update(std::string_view table,
                const Queries& columns) const; // NOLINT(modernize-use-nodiscard)
    bool update(std::string_view table,
                const DeviceQueries& columns) const; // NOLINT(modernize-use-nodiscard)

    /// The device and storage in use, in one line.
    [[nodiscard]] std::string describe() const;
    [[nodiscard]] const DeviceInfo& device() const;
    /// Never `automatic`. On the host, `buffer`.
    [[nodiscard]] Storage storage() const;
    /// "RGBA float", "RGBA uint32", or empty for a buffer.
    [[nodiscard]] std::string image_format() const;
    /// Texels in a line of the image; 0 unless the storage is `image`.
    [[nodiscard]] std::size_t image_width() const;
    [[nodiscard]] std::vector<TablePlacement> placements() const;

    /// Borrowed: valid while the database is open. Null on the host, and under CUDA.
    [[nodiscard]] cl_context context() const;
    [[nodiscard]] cl_command_queue queue() const;

    /// The text of "texeldb.cl". It fits this database alone.
    [[nodiscard]] std::string header() const;
    /// Compiles the application's source, resolving "texeldb.cl" and its other includes.
    /// The program comes from the cache folder if it can. The caller releases it.
    [[nodiscard]] cl_program build(std::string_view source, const BuildOptions& options = {}) const;
    /// The same for a file, whose own folder is searched first.
    [[nodiscard]] cl_program build_file(const std::filesystem::path& path,
                                        const BuildOptions& options = {}) const;
    /// Sets the kernel's `TEXELDB` parameter. Refuses a kernel built from another header, and an
    /// argument that is another parameter. Keep the database open while the kernel is in use.
    void bind(cl_kernel kernel, unsigned argument) const;

    /// Blocking copies to and from the device. Strings become the pack's codes.
    [[nodiscard]] DeviceColumn upload(const ColumnView& column) const;
    [[nodiscard]] Column download(const DeviceColumn& column) const;
    [[nodiscard]] Result download(const DeviceResult& result) const;

    /// Host memory that the device copies to and from directly, at the full rate of its link.
    /// It is uninitialised and may outlive the database.
    [[nodiscard]] std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) const;

private:
    std::shared_ptr<detail::Engine> engine_;
};

} // namespace texeldb
