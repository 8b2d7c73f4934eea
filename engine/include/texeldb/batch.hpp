#pragma once

#include <texeldb/cuda.hpp>
#include <texeldb/handles.hpp>
#include <texeldb/table.hpp>

#include <array>
#include <functional>
#include <initializer_list>

namespace texeldb {

namespace detail {
/// A buffer that a call put into a column of its result, as opposed to one that the caller put
/// there.
struct SuppliedBuffer {
    Buffer buffer{};
    bool is_engines = false; ///< Otherwise it is the caller's mask of another column.
};
} // namespace detail

/// One dimension of an array whose elements do not follow one another.
struct Stride {
    std::size_t count = 0;
    std::ptrdiff_t step = 0; ///< In elements. It may be 0 or negative.
};

/// An array on the device, in the database's context. Copies share the buffers.
struct DeviceColumn {
    ColumnType type{};
    std::size_t size = 0; ///< Rows.
    Buffer values{};      ///< Strings are the pack's codes.
    Buffer nulls{};       ///< Optional: a byte for each row, not 0 where it is null.
    std::string name{};
    /// What the codes of a string column stand for, if known. A call refuses another pack's.
    std::shared_ptr<const Dictionary> dictionary{};
    /// For a column of a result, its `done`. Calls and downloads wait for it, and fail if it did.
    Event written{};
    std::array<detail::SuppliedBuffer, 2>
        supplied{}; ///< The engine's note on `values` and `nulls`.
    /// For an array that a call reads: how its elements lie in `values`, outermost dimension first.
    /// The buffer starts at the lowest of them. Empty if they lie in order, back to back.
    std::vector<Stride> strides{};
};

/// The caller's array on a CUDA card.
template <Scalar T>
DeviceColumn cuda_column(const T* values, std::size_t rows) {
    return {type_of<T>(), rows, cuda_buffer(values, rows * sizeof(T))};
}

/// One array for each of a table's `parameters()`, all of one length.
template <class Array>
struct BasicQueries {
    BasicQueries() = default;
    BasicQueries(std::initializer_list<Array> arrays) : columns(arrays) {}
    BasicQueries(std::vector<Array> arrays) : columns(std::move(arrays)) {}
    template <class One>
        requires std::is_convertible_v<const One&, Array>
    BasicQueries(const One& array) : columns{Array(array)} {}
    BasicQueries(const std::vector<Column>& arrays)
        requires std::is_same_v<Array, ColumnView>
        : columns(arrays.begin(), arrays.end()) {}

    std::vector<Array> columns;
};

using Queries = BasicQueries<ColumnView>;
using DeviceQueries = BasicQueries<DeviceColumn>;

/// Lists of row numbers or keys, back to back. Give either `length` or `offsets`.
template <class Array>
struct BasicBags {
    BasicQueries<Array> ids{};
    std::size_t length = 0; ///< Every bag has this many ids.
    /// Integers, one more than there are bags: bag i is ids[offsets[i]] up to ids[offsets[i + 1]].
    std::optional<Array> offsets{};
    /// One number for each id, for `Reduction::sum`. An id with a null weight is skipped.
    std::optional<Array> weights{};
};

using Bags = BasicBags<ColumnView>;
using DeviceBags = BasicBags<DeviceColumn>;

enum class Reduction : std::uint8_t { sum, mean, min, max };

TEXELDB_API std::string to_string(Reduction reduction);
TEXELDB_API Reduction parse_reduction(std::string_view text);

/// Which row of an as-of table answers: the last at or before the value, the first at or after it,
/// or the nearer of those two. A tie goes backward.
enum class Direction : std::uint8_t { backward, forward, nearest };

TEXELDB_API std::string to_string(Direction direction);
TEXELDB_API Direction parse_direction(std::string_view text);

/// Told how many queries of a batch are answered, from one thread at a time. Returning false stops
/// the batch with an error of kind `cancelled`. A call that is given one always blocks.
using Progress = std::function<bool(std::size_t done, std::size_t total)>;

struct LookupOptions {
    /// The columns or channels to give; empty for the table's `value_names()`.
    std::vector<std::string> columns{};
    bool values = true;       ///< False gives no columns: only whether, and which, rows match.
    bool row_numbers = false; ///< Fills `rows` in the result. Not for grids.
    bool by_row = false;      ///< Queries are row numbers, although the table has a key or range.
    bool gradient = false;    ///< Adds "dCHANNEL/dAXIS" for each channel and axis, after them.
    /// One of the grid's declared inverses. The query gives the channel's value in the place of
    /// the axis, and the one result column is the axis.
    std::optional<Inverse> inverse{};
    bool strict = false;              ///< A query with no answer is an error that names it.
    std::vector<cl_event> wait_for{}; ///< What must complete before the queries are read.
    Progress progress{};
    CudaOptions cuda{};
    Direction direction = Direction::backward;
    bool exact = true; ///< As-of: whether a row at the very value answers.
};

struct BagOptions {
    Reduction reduction = Reduction::sum;
    /// Empty for every one of the table's `value_names()` that the reduction applies to.
    std::vector<std::string> columns{};
    bool by_row = false;
    bool strict = false; ///< An id with no row is an error instead of being skipped.
    std::vector<cl_event> wait_for{};
    Progress progress{};
    CudaOptions cuda{};
};

/// Answers in host memory, one row for each query. A null's value is 0.
struct TEXELDB_API Result {
    std::vector<Column> columns{};
    Column missing{};             ///< Booleans: true where the query had no answer.
    std::optional<Column> rows{}; ///< uint32 row numbers, if asked for.
    /// Empty, unless the call did not run as `Database::describe` says: then what it did and why.
    std::string note{};

    [[nodiscard]] std::size_t size() const { return missing.size(); }
    [[nodiscard]] bool found(std::size_t query) const {
        return missing.bytes()[query] == std::byte{0};
    }
    [[nodiscard]] std::size_t miss_count() const;
    [[nodiscard]] const Column& operator[](std::string_view name) const;
};

/// The caller's own memory for one column of answers.
struct OutputView {
    OutputView(ColumnType column_type, void* memory, std::size_t rows, std::uint8_t* mask = nullptr)
        : type(column_type), values(memory), size(rows), nulls(mask) {}
    template <ScalarArray R>
    OutputView(R& array)
        : OutputView(type_of<std::ranges::range_value_t<R>>(), std::ranges::data(array),
                     std::ranges::size(array)) {}

    ColumnType type; ///< A vector column may also be given as its elements, back to back.
    void* values;
    std::size_t size;
    /// A byte for each query. Needed only if the column can be null where the query was found.
    std::uint8_t* nulls;
};

/// The caller's own memory for the answers. Reusing it saves allocating and touching new pages.
struct ResultView {
    std::vector<OutputView> columns{};
    std::span<std::uint8_t> missing{}; ///< A byte for each query: 1 where it had no answer.
    std::span<std::uint32_t> rows{};   ///< For `LookupOptions::row_numbers`.
};

/// Answers on the device. Columns that are null only where a query is missing share its mask,
/// unless the caller gave them masks of their own.
struct TEXELDB_API DeviceResult {
    std::vector<DeviceColumn> columns{};
    DeviceColumn missing{};
    std::optional<DeviceColumn> rows{};
    std::string note{};
    Event done{}; ///< Completes when the answers are written.
    /// Makes it an error, before anything is written, if a call has more or fewer `columns`.
    bool fixed_columns = false;

    [[nodiscard]] std::size_t size() const { return missing.size; }
    [[nodiscard]] const DeviceColumn& operator[](std::string_view name) const;
    /// Blocks until `done`, without spinning a core, and throws if the device failed.
    void wait() const;
};

} // namespace texeldb
