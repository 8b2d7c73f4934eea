#include "base/text.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "interrupt.hpp"
#include "shared_flags.hpp"

#include <algorithm>

namespace texeldb::cli {
namespace {

using datasets::QueryBlock;

std::optional<Inverse> chosen_inverse(const Table& table, const Arguments& arguments) {
    const auto wanted = arguments.value("inverse");
    if (!wanted) {
        return std::nullopt;
    }
    if (wanted->find(':') == std::string::npos) {
        fail(ErrorKind::usage, "--inverse takes AXIS:CHANNEL, not '{}'", *wanted);
    }
    std::vector<std::string> declared;
    for (const Inverse& inverse : table.definition().inverses) {
        if (spelling_of(inverse) == *wanted) {
            return inverse;
        }
        declared.push_back(spelling_of(inverse));
    }
    fail(ErrorKind::data, "table '{}' has no inverse {}; pack it with --inverse {}{}", table.name(),
         *wanted, *wanted, declared.empty() ? "" : ", or use one of: " + detail::join(declared));
}

void check_flags_suit(const Table& table, const Arguments& arguments) {
    const bool grid = table.kind() == TableKind::grid;
    for (const char* flag : {"row", "by-row", "bag"}) {
        if (grid && arguments.has(flag)) {
            fail(ErrorKind::usage, "--{} is not for grids, and table '{}' is one", flag,
                 table.name());
        }
    }
    for (const char* flag : {"gradient", "inverse"}) {
        if (!grid && arguments.has(flag)) {
            fail(ErrorKind::usage, "--{} is for grids, and table '{}' is not one", flag,
                 table.name());
        }
    }
    for (const char* flag : {"direction", "no-exact"}) {
        if (table.kind() != TableKind::asof && arguments.has(flag)) {
            fail(ErrorKind::usage, "--{} is for as-of tables, and table '{}' is not one", flag,
                 table.name());
        }
    }
    for (const std::string& name : list_of(arguments, "values")) {
        (void)table.column(name);
    }
}

/// The table's columns that the query's own do not already stand for.
std::vector<std::string> other_columns(const Table& table, std::span<const std::string> in_query,
                                       bool by_row) {
    const std::vector<Parameter> parameters = table.parameters();
    std::vector<std::string> names;
    for (const Column& column : table.columns()) {
        const std::string& name = column.name();
        if (std::ranges::count(in_query, name) == 0) {
            if (by_row || !is_key(table, name)) {
                names.push_back(name);
            }
        } else if (by_row || std::ranges::count(parameters, name, &Parameter::name) == 0) {
            tell_notes({fmt::format("the table's column '{}' is left out, as the queries have one "
                                    "of that name; --values gets it all the same",
                                    name)});
        }
    }
    return names;
}

std::size_t first_miss(const Result& result) {
    std::size_t query = 0;
    while (result.found(query)) {
        ++query;
    }
    return query;
}

/// "origin = 'ABE', destination = 'XXX'".
std::string spelt_out(std::span<const std::string> names, std::span<const ColumnView> columns,
                      std::size_t row) {
    std::vector<std::string> parts;
    parts.reserve(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
        parts.push_back(fmt::format("{} = '{}'", names[i], columns[i].format(row)));
    }
    return detail::join(parts);
}

/// Takes a file of queries through the database to the output, a block at a time.
class Lookup {
public:
    Lookup(const Arguments& arguments, const Pack& pack, const Table& table, const Options& options,
           std::optional<Reduction> reduction)
        : arguments_(arguments), reduction_(reduction), inverse_(chosen_inverse(table, arguments)),
          reader_(arguments.operands().back(), table,
                  {.read = read_options(arguments, Reading::queries),
                   .by_row = arguments.has("by-row"),
                   .inverse = inverse_,
                   .by_position = arguments.has("by-position"),
                   .bags = reduction.has_value()}),
          table_(Database(pack, options).table(table.name())),
          columns_(list_of(arguments, "values")) {
        tell_notes(reader_.notes());
        if (!arguments.has("values") && !reduction_ && !inverse_) {
            columns_ = other_columns(table, reader_.names(), arguments.has("by-row"));
        }
    }

    void run() {
        const std::ptrdiff_t told = std::ssize(reader_.notes());
        while (const std::optional<QueryBlock> block = reader_.next()) {
            interrupt::check();
            const Result result = reduction_ ? reduce(*block) : look_up(*block);
            queries_ += result.size();
            misses_ += result.miss_count();
            progress_.wipe();
            notes_.tell(result.note);
            write(*block, result);
            progress_.show_rows("looked up", queries_, reader_.fraction_read());
        }
        progress_.wipe();
        interrupt::check();
        tell_notes({reader_.notes().begin() + told, reader_.notes().end()});
        tell_notes(writer_.value().finish());
        tell(summary());
    }

private:
    /// --strict is judged here, not by the engine, which knows nothing of the file's lines.
    Result look_up(const QueryBlock& block) {
        Result result = table_.lookup(block.queries, {.columns = columns_,
                                                      .values = !columns_.empty() || inverse_,
                                                      .row_numbers = arguments_.has("row"),
                                                      .by_row = arguments_.has("by-row"),
                                                      .gradient = arguments_.has("gradient"),
                                                      .inverse = inverse_,
                                                      .direction = direction_,
                                                      .exact = !arguments_.has("no-exact")});
        if (arguments_.has("strict") && result.miss_count() != 0) {
            const std::size_t query = first_miss(result);
            refuse(block, query, "no answer for " + spelt_out(reader_.names(), block.cells, query));
        }
        return result;
    }

    Result reduce(const QueryBlock& block) {
        const bool by_row = arguments_.has("by-row");
        Result result = table_.reduce(
            block.bags(), {.reduction = *reduction_, .columns = columns_, .by_row = by_row});
        // A bag skips ids that have no row without a trace, so they are counted apart.
        const Result ids = table_.lookup(block.queries, {.values = false, .by_row = by_row});
        ids_ += ids.size();
        skipped_ids_ += ids.miss_count();
        if (arguments_.has("strict") && skipped_ids_ != 0) {
            const std::size_t id = first_miss(ids);
            std::size_t bag = 0;
            while (block.offsets->number(bag + 1) <= static_cast<double>(id)) {
                ++bag;
            }
            refuse(block, bag,
                   fmt::format("no row for the id '{}'", block.queries.columns[0].format(id)));
        }
        if (arguments_.has("strict") && result.miss_count() != 0) {
            refuse(block, first_miss(result), "an empty bag has no " + to_string(*reduction_));
        }
        return result;
    }

    [[noreturn]] void refuse(const QueryBlock& block, std::size_t query,
                             std::string_view cause) const {
        fail(ErrorKind::data, "{}: {} in table '{}'; without --strict the lookup would go on",
             reader_.place(block, query), cause, table_.table().name());
    }

    void write(const QueryBlock& block, const Result& result) {
        std::vector<std::string> names = reader_.names();
        std::vector<ColumnView> answers;
        std::vector<std::uint8_t> found;
        if (arguments_.has("found")) {
            found.resize(result.size());
            std::ranges::transform(result.missing.bytes(), found.begin(),
                                   [](std::byte missing) { return missing == std::byte{0}; });
            names.emplace_back("found");
            answers.emplace_back(found);
        }
        if (result.rows) {
            names.emplace_back("row");
            answers.emplace_back(*result.rows);
        }
        for (const Column& column : result.columns) {
            names.push_back(column.name());
            answers.emplace_back(column);
        }
        if (!writer_) {
            writer_ = open_writer(arguments_, std::move(names));
        }
        std::vector<ColumnView> columns = writer_->is_text() ? block.cells : block.typed_cells;
        columns.insert(columns.end(), answers.begin(), answers.end());
        writer_->write(columns);
    }

    [[nodiscard]] std::string summary() const {
        const std::string misses = counted(misses_, "miss", "misses");
        if (!reduction_) {
            return fmt::format("{}, {}", counted(queries_, "query", "queries"), misses);
        }
        return fmt::format("{} of {}, {}, {} skipped for having no row", counted(queries_, "bag"),
                           counted(ids_, "id"), misses, counted(skipped_ids_, "id"));
    }

    const Arguments& arguments_;
    std::optional<Reduction> reduction_;
    std::optional<Inverse> inverse_;
    Direction direction_ = parse_direction(arguments_.value("direction").value_or("backward"));
    datasets::QueryReader reader_;
    OpenTable table_;
    std::vector<std::string> columns_;
    /// Opened at the first answers, which name the columns.
    std::optional<datasets::ResultWriter> writer_;
    ProgressLine progress_;
    NoteTeller notes_;
    std::size_t queries_ = 0;
    std::size_t misses_ = 0;
    std::size_t ids_ = 0;
    std::size_t skipped_ids_ = 0;
};

void lookup(const Arguments& arguments) {
    arguments.forbid("bag", {"row", "gradient", "inverse", "direction", "no-exact"});
    arguments.forbid("by-row", {"direction", "no-exact"});
    arguments.forbid("inverse", {"values", "gradient"});
    const Options options = database_options(arguments);
    std::optional<Reduction> reduction;
    if (const auto word = arguments.value("bag")) {
        reduction = parse_reduction(*word);
    }

    const Pack pack = Pack::open(arguments.operands().front());
    const Table& table = chosen_table(pack, arguments);
    check_flags_suit(table, arguments);
    Lookup(arguments, pack, table, options, reduction).run();
}

} // namespace

Command lookup_command() {
    return {
        .name = "lookup",
        .summary = "Answer a file of queries",
        .operands = {"PACK", "QUERIES"},
        .about = "QUERIES is delimited text ('-' for standard input) or .npy, of any length, or "
                 ".xlsx. Its columns are matched to the table's key and axes by name, or by "
                 "position if they have no names. Each query gets a row: its own columns, then "
                 "the table's others, which are empty where there is no answer.",
        .groups =
            {{"Lookup",
              {table_flag(),
               {"values", "A,B", "give these columns or channels only", true},
               {"found", "", "add a column 'found': 1 where there is an answer, else 0"},
               {"row", "", "add a column 'row': which row matched, from 0"},
               {"strict", "", "fail at the first query with no answer, naming its line"},
               {"by-row", "", "take queries as row numbers, although the table has a key or range"},
               {"by-position", "",
                "take the first columns in the table's order, whatever their names"},
               {"direction", "backward|forward|nearest",
                "as-of: the last row at or before the value, the first at or after it, or the "
                "nearer"},
               {"no-exact", "", "as-of: pass over a row at the very value"},
               {"bag", "sum|mean|min|max",
                "reduce lists: a query is ids with spaces between, and perhaps as many weights"},
               {"gradient", "", "add each channel's derivative along each axis"},
               {"inverse", "AXIS:CHANNEL",
                "find the axis from the channel, which the query gives in its place"}}},
             write_flags(),
             device_flags(),
             {"Reading the queries", read_flags(Reading::queries)}},
        .examples = {"printf 'iata\\nSFO\\n' | texeldb lookup airports.texel -",
                     "texeldb lookup field.texel probes.csv --gradient -o answers.npy",
                     "texeldb lookup embeddings.texel bags.csv --bag mean"},
        .run = lookup,
    };
}

} // namespace texeldb::cli
