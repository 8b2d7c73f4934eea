#include "console.hpp"
#include "interrupt.hpp"
#include "shared_flags.hpp"

namespace texeldb::cli {
namespace {

std::vector<std::string> result_names(const Statement& statement) {
    std::vector<std::string> names;
    for (const Field& field : statement.result_schema()) {
        names.push_back(field.name);
    }
    return names;
}

/// Where the results of a run go: rows to the writer, and what is worth telling to standard error.
class ResultPrinter {
public:
    ResultPrinter(const Arguments& arguments, const Statement& statement, ProgressLine& progress)
        : summarises_(!arguments.has("no-summary")), progress_(progress),
          writer_(open_writer(arguments, result_names(statement))) {}

    void add(const QueryResult& result) {
        interrupt::check();
        if (result.size() != 0 || !result.note.empty()) {
            progress_.wipe();
        }
        notes_.tell(result.note);
        if (result.size() != 0) {
            write(result);
        }
    }

    /// The last result is written even if it is empty, since it tells the writer the types.
    void finish(const QueryResult& last, std::optional<std::uint64_t> input_rows) {
        progress_.wipe();
        interrupt::check();
        notes_.tell(last.note);
        write(last);
        tell_notes(writer_.finish());
        if (summarises_) {
            summarise(last.joins, input_rows);
        }
    }

private:
    void write(const QueryResult& result) {
        writer_.write(std::vector<ColumnView>(result.columns.begin(), result.columns.end()));
        rows_ += result.size();
    }

    void summarise(const std::vector<JoinCount>& joins,
                   std::optional<std::uint64_t> input_rows) const {
        for (const JoinCount& join : joins) {
            tell(fmt::format("join {}: {}, {}", printable(join.name), counted(join.rows, "row"),
                             counted(join.misses, "miss", "misses")));
        }
        tell(input_rows
                 ? fmt::format("{} in, {} out", counted(*input_rows, "row"), counted(rows_, "row"))
                 : fmt::format("{} out", counted(rows_, "row")));
    }

    bool summarises_;
    ProgressLine& progress_;
    datasets::ResultWriter writer_;
    NoteTeller notes_;
    std::size_t rows_ = 0;
};

RunOptions run_options(const Arguments& arguments, const Statement& statement) {
    RunOptions options{.count_misses = !arguments.has("no-summary"),
                       .strict = arguments.has("strict")};
    for (const std::string& text : arguments.all("param")) {
        options.parameters.push_back(text.empty() ? Value() : Value(text));
    }
    if (const std::size_t wanted = statement.parameter_types().size();
        options.parameters.size() != wanted) {
        fail(ErrorKind::usage, "the statement has {} (?), but --param is given {}",
             counted(wanted, "parameter"), counted(options.parameters.size(), "time"));
    }
    return options;
}

std::string input_name(const Arguments& arguments) {
    return arguments.value("input-name").value_or("input");
}

void query_file(const Arguments& arguments, const Database& db) {
    const std::string& file = arguments.operands()[2];
    ProgressLine progress;
    datasets::BatchReader reader(
        file, db, arguments.operands()[1],
        {.read = read_options(arguments, Reading::sql_input),
         .progress = [&](std::string_view task, double done) { progress.show(task, done); },
         .input_name = input_name(arguments)});
    progress.wipe();
    const Statement& statement = reader.statement();
    if (!statement.takes_input()) {
        fail(ErrorKind::usage, "the statement does not read {}; write FROM {}, or leave it out",
             file, input_name(arguments));
    }
    tell_notes(reader.notes());
    const std::ptrdiff_t told = std::ssize(reader.notes());
    if (arguments.has("explain")) {
        print_to(output_file(arguments), statement.explain());
        return;
    }
    QueryStream stream = statement.stream(run_options(arguments, statement));
    ResultPrinter printer(arguments, statement, progress);
    while (const auto batch = reader.next()) {
        printer.add(stream.add(*batch));
        progress.show_rows("read", reader.rows_read(), reader.fraction_read());
    }
    progress.wipe();
    tell_notes({reader.notes().begin() + told, reader.notes().end()});
    printer.finish(stream.finish(), reader.rows_read());
}

void query_pack(const Arguments& arguments, const Database& db) {
    const Statement statement = db.prepare(arguments.operands()[1], {}, input_name(arguments));
    if (arguments.has("explain")) {
        print_to(output_file(arguments), statement.explain());
        return;
    }
    ProgressLine progress;
    RunOptions options = run_options(arguments, statement);
    options.progress = [&](std::size_t done, std::size_t total) {
        progress.show_rows("read", done, static_cast<double>(done) / static_cast<double>(total));
        return !interrupt::is_noted();
    };
    QueryStream stream = statement.stream(options);
    ResultPrinter printer(arguments, statement, progress);
    while (const auto rows = stream.next()) {
        printer.add(*rows);
    }
    printer.finish(stream.finish(), std::nullopt);
}

void query(const Arguments& arguments) {
    const Options options = database_options(arguments);
    const Database db(Pack::open(arguments.operands().front()), options);
    (arguments.operands().size() > 2 ? query_file : query_pack)(arguments, db);
}

} // namespace

Command query_command() {
    return {
        .name = "query",
        .summary = "Run a SQL statement: joins, filters and aggregates in one kernel",
        .operands = {"PACK", "SQL", "[INPUT]"},
        .about = "INPUT is the statement's table 'input': delimited text ('-' for standard "
                 "input) or .npy, of any length, or .xlsx. A statement FROM a table or range(n) "
                 "needs none. Standard error gets each join's count of misses.",
        .groups = {{"Statement",
                    {{"param", "VALUE", "the value of the next ?; an empty one is null", true},
                     {"input-name", "NAME", "what the statement calls INPUT, if not 'input'"},
                     {"strict", "",
                      "fail at the first row that reaches a join and matches nothing"},
                     {"explain", "",
                      "print the plan, the bytes fetched for each row and the kernel; run nothing"},
                     {"no-summary", "", "do not count rows and misses, which saves some time"}}},
                   write_flags(),
                   device_flags(),
                   {"Reading the input", read_flags(Reading::sql_input)}},
        .examples =
            {"texeldb query airports.texel 'SELECT state, count(*) FROM airports GROUP BY 1'",
             "texeldb query shop.texel 'SELECT sum(quantity * price) FROM input "
             "JOIN products ON id = product WHERE day >= ?' sales.csv --param 2024-01-01"},
        .run = query,
    };
}

} // namespace texeldb::cli
