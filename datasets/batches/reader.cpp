#include "batches/source.hpp"
#include "common/names.hpp"
#include "tables/format.hpp"

#include <numeric>

namespace texeldb::datasets {
namespace {

Column all_null(const Field& field, std::size_t rows) {
    const std::vector<std::uint8_t> nulls(rows, 1);
    if (field.type == Type::string) {
        return {field.name, ColumnView(std::vector<std::string_view>(rows)).with_nulls(nulls)};
    }
    return Column(field.name, field.type,
                  SharedBytes::of(std::vector<std::byte>(rows * field.type.bytes())))
        .with_nulls(nulls);
}

Positions all_positions(std::size_t count) {
    Positions columns(count);
    std::iota(columns.begin(), columns.end(), 0);
    return columns;
}

Positions columns_read(const Statement& statement) {
    Positions columns = all_positions(statement.input_schema().size());
    std::erase_if(columns, [&](std::size_t column) { return !statement.reads(column); });
    return columns;
}

using Preparer = std::function<Statement(const Schema& input)>;

/// Prepares the statement for the types known so far. If they do not suit it, says what they are.
Statement prepare(const BatchSource& source, const std::string& file, const Preparer& preparer) {
    const Schema schema = source.schema();
    try {
        return preparer(schema);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::data) {
            throw;
        }
        Names columns;
        for (const Field& field : schema) {
            columns.push_back(fmt::format("{} ({})", field.name, to_string(field.type)));
        }
        Notes lines = source.notes_on(all_positions(schema.size()));
        lines.insert(lines.begin(),
                     fmt::format("{} has {}; --type sets a column's type", file, listed(columns)));
        fail(ErrorKind::data, "{}\n{}", error.what(), join(lines, "\n"));
    }
}

/// A draft for the types of the first rows tells which columns are worth a pass over the rest.
Statement settle_types(BatchSource& source, const std::string& file, const Preparer& preparer) {
    const Schema guessed = source.schema();
    const Statement draft = prepare(source, file, preparer);
    Positions open = columns_read(draft);
    std::erase_if(open, [&](std::size_t column) {
        return draft.input_schema()[column].type == Type::string && !guessed[column].untyped;
    });
    at_place(file, [&] { source.survey(open); });

    const Schema found = source.schema();
    Statement statement = prepare(source, file, preparer);
    for (const std::size_t column : columns_read(statement)) {
        if (const ColumnType type = statement.input_schema()[column].type;
            type != found[column].type) {
            source.retype(column, type);
        }
    }
    return statement;
}

std::unique_ptr<BatchSource> open_source(Input& input, BatchOptions options) {
    const Format format = at_place(input.name(), [&] { return open_queries(input, options.read); });
    const auto open = format == Format::npy ? npy_batches : text_batches;
    return at_place(input.name(), [&] { return open(input, options); });
}

} // namespace

Names types_given(const Names& names, const ReadOptions& options) {
    Names types(names.size());
    for (const std::string& text : options.type) {
        const Assignment type = parse_assignment(text, "--type COL=TYPE");
        types[require_name(names, type.name, "column")] = type.value;
    }
    return types;
}

struct BatchReader::State {
    State(const fs::path& file, const Database& db, std::string_view sql,
          const BatchOptions& options)
        : input(at_place(display_name(file), [&] { return Input(file, Input::Passes::spooled); })),
          source(open_source(input, options)), name(input.name()),
          statement(settle_types(
              *source, name,
              [&](const Schema& schema) { return db.prepare(sql, schema, options.input_name); })),
          columns(columns_read(statement)), notes(source->notes_on(columns)) {}

    Input input;
    std::unique_ptr<BatchSource> source;
    std::string name;
    Statement statement;
    Positions columns; ///< Those that the statement reads.
    Notes notes;
    std::uint64_t rows = 0;
};

BatchReader::BatchReader(const fs::path& file, const Database& db, std::string_view sql,
                         const BatchOptions& options)
    : state_(std::make_unique<State>(file, db, sql, options)) {}

BatchReader::~BatchReader() = default;
BatchReader::BatchReader(BatchReader&&) noexcept = default;
BatchReader& BatchReader::operator=(BatchReader&&) noexcept = default;

const Statement& BatchReader::statement() const { return state_->statement; }

const Notes& BatchReader::notes() const { return state_->notes; }

std::optional<double> BatchReader::fraction_read() const { return state_->input.fraction_read(); }

std::uint64_t BatchReader::rows_read() const { return state_->rows; }

std::optional<std::vector<Column>> BatchReader::next() {
    const Positions& read = state_->columns;
    ColumnBatch batch = at_place(state_->name, [&] {
        ColumnBatch rows = state_->source->next(read);
        for (const std::size_t column : read) {
            if (statement().matches_integer(column)) {
                state_->source->require_exact(column);
            }
        }
        if (rows.rows == 0 && statement().aggregates()) {
            state_->source->require_no_padding();
        }
        return rows;
    });
    for (std::string& note : batch.notes) {
        if (!contains(state_->notes, note)) {
            state_->notes.push_back(std::move(note));
        }
    }
    if (batch.rows == 0) {
        return std::nullopt;
    }
    state_->rows += batch.rows;
    std::vector<Column> columns;
    for (const Field& field : statement().input_schema()) {
        const bool gives_length = read.empty() && columns.empty();
        columns.push_back(all_null(field, gives_length ? batch.rows : 0));
    }
    for (std::size_t i = 0; i < read.size(); ++i) {
        columns[read[i]] = std::move(batch.columns[i]);
    }
    return columns;
}

} // namespace texeldb::datasets
