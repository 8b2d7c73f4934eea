#pragma once

#include <texeldb/batch.hpp>

#include <variant>

namespace texeldb {

namespace detail {
class LiveStatement;
class StatementRun;
} // namespace detail

/// A column of a statement's input or result.
struct Field {
    std::string name{};
    ColumnType type{};
    /// For input whose type was guessed from text, such as postal codes that look like numbers:
    /// a statement that compares the column with a string takes it as strings instead.
    bool or_string = false;
    /// For input without a single value to guess from: it takes whatever type its use asks for.
    bool untyped = false;
    /// For strings that spell IPv4 addresses or telephone numbers: they stay as they were typed,
    /// but are integers where they meet one, are computed with, or are compared for order.
    bool addresses = false;
};

using Schema = std::vector<Field>;

/// The value of a `?`. The first alternative is null. A string may spell a date or a number.
using Value = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, Date,
                           Timestamp, std::string, TimestampNs>;

/// The one value of an array.
TEXELDB_API Value to_value(const ColumnView& cell);

struct RunOptions {
    std::vector<Value> parameters{}; ///< One for each `?`, in order.
    bool count_misses = false;       ///< Fills `joins` in the result, at some cost in speed.
    std::vector<cl_event> wait_for{};
    /// Counts the input rows of the batch in hand, or all the rows of a table or a range.
    Progress progress{};
    bool strict = false; ///< A row that reaches a join and matches nothing is an error.
    CudaOptions cuda{};
};

/// How one join fared.
struct JoinCount {
    std::string name{};       ///< The table's alias in the statement.
    std::uint64_t rows = 0;   ///< That reached it: earlier joins and filters had kept them.
    std::uint64_t misses = 0; ///< Of those, the ones that matched no row.
};

/// Rows of a statement's result, in host memory. A null's value is 0.
struct TEXELDB_API QueryResult {
    std::vector<Column> columns{};
    std::vector<JoinCount> joins{}; ///< For `RunOptions::count_misses`: the counts so far.
    std::string note{};             ///< As `Result::note`.

    [[nodiscard]] std::size_t size() const { return columns.empty() ? 0 : columns[0].size(); }
    [[nodiscard]] const Column& operator[](std::string_view name) const;
};

/// The same on the device. Strings are the pack's codes.
struct TEXELDB_API DeviceQueryResult {
    std::vector<DeviceColumn> columns{};
    std::vector<JoinCount> joins{};
    std::string note{};
    Event done{};               ///< Completes when the rows are written.
    bool fixed_columns = false; ///< As in `DeviceResult`.

    [[nodiscard]] std::size_t size() const { return columns.empty() ? 0 : columns[0].size; }
    [[nodiscard]] const DeviceColumn& operator[](std::string_view name) const;
    /// Blocks until `done`, without spinning a core, and throws if the device failed.
    void wait() const;
};

/// What a `QueryResult` would say of rows that went into the caller's memory.
struct WrittenRows {
    std::size_t rows = 0;
    std::vector<JoinCount> joins{};
    std::string note{};
};

/// One run of a statement, a batch at a time, in memory that grows only with the rows that
/// `finish` gives. It belongs to one thread at a time. After an error, every call on it is an
/// error.
class TEXELDB_API QueryStream {
public:
    QueryStream(QueryStream&&) noexcept;
    QueryStream& operator=(QueryStream&&) noexcept;
    ~QueryStream();

    /// For `FROM input`: gives the result's rows for this batch; none if the statement aggregates.
    QueryResult add(const Queries& input);
    QueryResult add(const DeviceQueries& input);
    /// For `FROM` a table or a range: the same for its next rows, and nothing after the last.
    std::optional<QueryResult> next();
    /// Gives the rows of a statement that `aggregates()`, and none for any other.
    QueryResult finish();

private:
    friend class Statement;
    explicit QueryStream(std::unique_ptr<detail::StatementRun> run);

    std::unique_ptr<detail::StatementRun> run_;
};

/// A SQL statement, planned for one database, which it keeps open. Its kernel is built at the first
/// run. Each run reads the tables as they were when it began. Copies share it, and any number of
/// threads may run it at once.
///
/// Input is one array for each field of `input_schema()`, of that type, with or without nulls.
/// An array that the statement does not read may be left empty, as long as one gives the length.
class TEXELDB_API Statement {
public:
    /// As given to `Database::prepare`, but for what `Field::or_string` and `untyped` changed.
    [[nodiscard]] const Schema& input_schema() const;
    /// Its names differ: a second `id` is called `id_2`.
    [[nodiscard]] const Schema& result_schema() const;
    [[nodiscard]] const std::vector<ColumnType>& parameter_types() const;
    /// False for `FROM` a table or a range.
    [[nodiscard]] bool takes_input() const;
    /// Whether it reads that field of the input.
    [[nodiscard]] bool reads(std::size_t field) const;
    /// Whether it does more with that field than select it as it is. For a statement that
    /// combines rows, the same as `reads`.
    [[nodiscard]] bool computes_with(std::size_t field) const;
    /// Whether that field itself is looked up among integers, or tested for being equal to one.
    [[nodiscard]] bool matches_integer(std::size_t field) const;
    /// The field of the input whose values a column of the result holds as they are: selected,
    /// grouped by, or as its min or max.
    [[nodiscard]] std::optional<std::size_t> source_of(std::size_t column) const;
    /// Whether its rows come only at the end: it has groups, DISTINCT, ORDER BY or LIMIT.
    [[nodiscard]] bool aggregates() const;
    /// Whether one row of the result can stand for several: it has groups or DISTINCT.
    [[nodiscard]] bool combines_rows() const;
    /// Whether a `WHERE` or an inner join can leave rows out.
    [[nodiscard]] bool drops_rows() const;
    /// The same statement, with its source's `rowid` as a last column, unless it combines rows.
    [[nodiscard]] Statement with_row_ids() const;
    /// The plan, the bytes fetched for each row, and the kernel's source.
    [[nodiscard]] std::string explain() const;

    /// These block until the whole result is in host memory.
    [[nodiscard]] QueryResult run(const RunOptions& options = {}) const;
    [[nodiscard]] QueryResult run(const Queries& input, const RunOptions& options) const;
    [[nodiscard]] QueryResult run(const DeviceQueries& input, const RunOptions& options) const;
    // Templates lose a tie, without which GCC 12 finds `run({.parameters = {1.5}})` ambiguous.
    template <class = void>
    [[nodiscard]] QueryResult run(const Queries& input) const {
        return run(input, {});
    }
    template <class = void>
    [[nodiscard]] QueryResult run(const DeviceQueries& input) const {
        return run(input, {});
    }
    /// Leaves the result on the device, and treats its buffers as `OpenTable::lookup_into` does.
    /// It returns at once, unless the statement can drop rows, aggregates, or can fail on the data.
    void run_into(DeviceQueryResult& result, const DeviceQueries& input,
                  const RunOptions& options = {}) const;
    /// Writes into the caller's host memory. Each column needs room for the rows, and a mask if it
    /// can be null. Strings are the pack's codes. `missing` is not used.
    WrittenRows run_into(const ResultView& result, const Queries& input,
                         const RunOptions& options = {}) const;
    // The crossings between host and device. As templates, they lose the tie for an input of `{}`.
    template <class = void>
    void run_into(DeviceQueryResult& result, const Queries& input,
                  const RunOptions& options = {}) const {
        run_onto_device(result, input, options);
    }
    template <class = void>
    WrittenRows run_into(const ResultView& result, const DeviceQueries& input,
                         const RunOptions& options = {}) const {
        return run_onto_host(result, input, options);
    }

    [[nodiscard]] QueryStream stream(const RunOptions& options = {}) const;

private:
    friend class Database;
    explicit Statement(std::shared_ptr<const detail::LiveStatement> live);
    void run_onto_device(DeviceQueryResult& result, const Queries& input,
                         const RunOptions& options) const;
    WrittenRows run_onto_host(const ResultView& result, const DeviceQueries& input,
                              const RunOptions& options) const;

    std::shared_ptr<const detail::LiveStatement> live_;
};

} // namespace texeldb
