#pragma once

#include <texeldb/database.hpp>
#include <texeldb/table.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Files in and out: tables, manifests, queries and results. CMake target `TexelDB::datasets`.
/// Failures throw `texeldb::Error`; an option that makes no sense is `ErrorKind::usage`.
/// Functions may run on several threads at once; a reader or writer belongs to one at a time.
namespace texeldb::datasets {

/// How to read a file, in the words of the `texeldb pack` flags. Empty means not given.
/// `options()` says what each field takes.
struct ReadOptions {
    std::string table{};
    std::vector<std::string> values{};
    std::vector<std::string> names{};
    std::vector<std::string> type{};
    std::vector<std::string> unit{};

    std::vector<std::string> key{};
    std::vector<std::string> range{};
    bool half_open = false;
    std::string asof{};
    std::string tolerance{};
    std::string duplicates{};
    std::string overlap{};

    std::vector<std::string> axes{};
    bool sparse = false;
    std::vector<std::string> axis{};
    bool matrix = false;
    std::vector<std::string> edge{};
    std::string method{};
    std::vector<std::string> log{};
    std::vector<std::string> inverse{};
    std::string precision{};

    std::string format{};
    std::string dataset{};
    std::vector<std::string> missing{};
    std::string skip{};
    bool header = false;
    bool no_header = false;
    std::string separator{};
    std::string decimal{};
    std::string date_order{};
    std::string encoding{};
    std::string first_year{};
    std::vector<std::string> zone{};
    bool unit_row = false;
    std::vector<std::string> drop_rows{};
    std::vector<std::string> keep_rows{};
    std::string quotes{};
    bool defused = false;
    std::string sheet{};
    std::string cells{};
    std::string cidr{};
};

/// A field of `ReadOptions` as a command-line flag and as a manifest field.
struct Option {
    std::string_view name;       ///< "half-open" for the flag `--half-open`.
    std::string_view value_name; ///< Such as "COL=TYPE"; empty for a switch, which takes no value.
    std::string_view help;       ///< One line.
    bool for_queries = false;    ///< It applies to query files too.

    /// The field; exactly one is set.
    bool ReadOptions::* flag = nullptr;
    std::string ReadOptions::* text = nullptr;
    std::vector<std::string> ReadOptions::* list = nullptr;
    bool split = false; ///< Commas separate a list's items; an item in double quotes may hold one.

    [[nodiscard]] bool takes_value() const { return flag == nullptr; }
    [[nodiscard]] bool repeatable() const { return list != nullptr; }
    /// Applies one use of the flag, with its value as typed. A switch ignores the value.
    TEXELDB_API void set(ReadOptions& options, std::string_view value = {}) const;
};

/// Every option, in the order in which help should list them.
TEXELDB_API std::span<const Option> options();

/// Called now and then during long work, on the caller's thread, with the fraction done.
/// It may throw to stop the work.
using Progress = std::function<void(std::string_view task, double fraction)>;

struct LoadedTable {
    Table table;
    std::filesystem::path file{};
    /// What was understood and what was changed, a line each. Includes `table.notes()`.
    std::vector<std::string> notes{};
};

/// Reads delimited text, .xlsx, .npy, .npz, .safetensors, HDF5, netCDF or .cube. "-" is text on
/// standard input.
TEXELDB_API LoadedTable read_table(const std::filesystem::path& file,
                                   const ReadOptions& options = {}, const Progress& progress = {});

/// Reads every table that a TOML manifest declares, in its order.
TEXELDB_API std::vector<LoadedTable> read_manifest(const std::filesystem::path& manifest,
                                                   const Progress& progress = {});

struct QueryOptions {
    ReadOptions read{};  ///< Only the options marked `for_queries` count.
    bool by_row = false; ///< Queries are row numbers, although the table has a key or range.
    /// The query gives this channel's value in the place of the axis.
    std::optional<Inverse> inverse{};
    /// Columns meet the table's parameters in order, whatever their names.
    bool by_position = false;
    bool bags = false; ///< Each query is a list of ids, and perhaps one of weights.
    std::size_t block_rows = std::size_t{1} << 18; ///< The most queries in a block.
};

/// Some consecutive queries. Its views stay valid while any copy of the block lives.
struct QueryBlock {
    /// One array for each of the table's parameters; for bags, all their ids back to back.
    /// Their types compare with the table's, and may differ from one block to the next.
    Queries queries{};
    std::optional<ColumnView> offsets{}; ///< For bags.
    std::optional<ColumnView> weights{}; ///< For bags that have them.

    /// Every column of the file as it was written: text from a text file, values from .npy.
    std::vector<ColumnView> cells{};
    /// The same, with the parameters' columns as values. For results that are not text.
    std::vector<ColumnView> typed_cells{};
    /// For each query, its line from 1 in a text file, or its row from 0 in .npy.
    std::span<const std::uint64_t> lines{};
    std::shared_ptr<const void> storage{};

    [[nodiscard]] std::size_t size() const { return lines.size(); }
    [[nodiscard]] Bags bags() const {
        return {.ids = queries, .offsets = offsets, .weights = weights};
    }
};

/// Reads queries for one table from delimited text ("-" is standard input) or .npy, in memory
/// that does not grow with the file. Columns that have names are matched to the table's parameters
/// by name, and others by position, as by `match_columns` in <texeldb/match.hpp>. A sheet of an
/// .xlsx file is read as text is, but is held in memory.
class TEXELDB_API QueryReader {
public:
    QueryReader(const std::filesystem::path& file, const Table& table,
                const QueryOptions& options = {});
    ~QueryReader();
    QueryReader(QueryReader&&) noexcept;
    QueryReader& operator=(QueryReader&&) noexcept;

    /// One for each of a block's `cells`: the file's own, or else the parameters'.
    [[nodiscard]] const std::vector<std::string>& names() const;
    /// What is worth telling about how the file was understood, a line each; often nothing.
    [[nodiscard]] const std::vector<std::string>& notes() const;
    /// Such as "queries.csv, line 12", for a query of the block.
    [[nodiscard]] std::string place(const QueryBlock& block, std::size_t query) const;
    /// How much of the file has been read, if its size is known.
    [[nodiscard]] std::optional<double> fraction_read() const;

    /// Nothing after the last block. Only the first block of a file with no queries is empty,
    /// so that a caller always learns the types of the results.
    std::optional<QueryBlock> next();

private:
    struct State;
    std::unique_ptr<State> state_;
};

struct BatchOptions {
    ReadOptions read{}; ///< Only `type` and the options marked `for_queries` count.
    std::size_t batch_rows = std::size_t{1} << 18; ///< The most rows in a batch.
    /// For the pass that finds the types. The fraction is NaN while the size is unknown.
    Progress progress{};
    std::string input_name = "input"; ///< What the statement calls the file.
};

/// Reads delimited text ("-" is standard input) or .npy as the `input` of one SQL statement, in
/// memory that does not grow with the file.
///
/// A column's type comes from all its rows, so text is read twice, and a pipe goes through a
/// temporary file, unless the first rows or `ReadOptions::type` settle every column that is read.
/// A sheet of an .xlsx file is read as text is, but is held in memory.
class TEXELDB_API BatchReader {
public:
    /// Finds the types of the columns that the statement reads, and prepares it for them.
    BatchReader(const std::filesystem::path& file, const Database& db, std::string_view sql,
                const BatchOptions& options = {});
    ~BatchReader();
    BatchReader(BatchReader&&) noexcept;
    BatchReader& operator=(BatchReader&&) noexcept;

    [[nodiscard]] const Statement& statement() const;
    /// What is worth telling about how the file was understood, a line each; often nothing.
    [[nodiscard]] const std::vector<std::string>& notes() const;
    /// How much of the file has been read, if its size is known.
    [[nodiscard]] std::optional<double> fraction_read() const;
    [[nodiscard]] std::uint64_t rows_read() const;

    /// The next rows, for `QueryStream::add`; nothing after the last. Columns that the statement
    /// does not read are empty or null.
    std::optional<std::vector<Column>> next();

private:
    struct State;
    std::unique_ptr<State> state_;
};

struct WriteOptions {
    /// "csv", "tsv", "npy" or "hdf5". By default the file's suffix decides; "-" is CSV.
    std::string format{};
    /// CSV and TSV have an apostrophe before text that a spreadsheet would run as a formula.
    /// This puts one before all text that starts with `=`, `@`, `+` or `-`.
    bool defuse_formulas = false;
    bool raw_text = false; ///< This puts one before none.
};

/// Writes columns block by block, in memory that does not grow with the file. "-" is standard
/// output. The file is replaced only by `finish`; without that call it stays as it was.
///
/// A null is an empty cell in text. In .npy (a record array) and HDF5 (a dataset per column),
/// a column that holds nulls is followed by booleans named NAME_null.
class TEXELDB_API ResultWriter {
public:
    /// A name that repeats an earlier one gets a suffix: x, x_2.
    ResultWriter(const std::filesystem::path& file, std::vector<std::string> names,
                 const WriteOptions& options = {});
    ~ResultWriter();
    ResultWriter(ResultWriter&&) noexcept;
    ResultWriter& operator=(ResultWriter&&) noexcept;

    /// Whether the format is text, which should echo a block's `cells`, not its `typed_cells`.
    [[nodiscard]] bool is_text() const;

    /// One array for each name, all of one length. String codes need their dictionary.
    void write(std::span<const ColumnView> columns);
    /// Returns what the user should know about the file, a line each; often nothing.
    std::vector<std::string> finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace texeldb::datasets
