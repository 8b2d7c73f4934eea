#include "batches/source.hpp"
#include "common/names.hpp"
#include "queries/text_rows.hpp"
#include "text/column_reader.hpp"

#include <limits>
#include <utility>

namespace texeldb::datasets {
namespace {

constexpr std::size_t survey_rows = std::size_t{1} << 16;

class TextBatches final : public BatchSource {
public:
    TextBatches(Input& input, const BatchOptions& options)
        : input_(input), options_(options), given_(Conventions::from(options.read)),
          file_(input, options.read, {.names = options.read.names}), rows_(file_) {
        if (file_.names().empty()) {
            fail(ErrorKind::data, "it is empty: there is no header and there are no rows");
        }
        const Names types = types_given(file_.names(), options.read);
        for (std::size_t column = 0; column < types.size(); ++column) {
            columns_.push_back(open_column(column, types[column]));
        }
        learn_from_sample();
    }

    [[nodiscard]] Schema schema() const override {
        Schema schema;
        for (const OpenColumn& column : columns_) {
            // Numbers with stray words are refused, unless the statement wants them as text.
            const ColumnType type =
                column.reader.has_strays() ? ColumnType(Type::float64) : column.reader.type();
            const bool is_guess = !column.is_typed && type != Type::string;
            // Text that meets a date is meant as one, but a number that meets text may be a code.
            schema.push_back({.name = file_.names()[schema.size()],
                              .type = type,
                              .or_string = is_guess && !is_time(type.element),
                              .untyped = is_guess && !column.reader.has_values(),
                              .addresses = column.reader.holds_addresses()});
        }
        return schema;
    }

    void survey(const Positions& columns) override {
        for (Positions open = unsettled(columns); !open.empty(); open = unsettled(open)) {
            survey_pass(open);
            for (const std::size_t column : open) {
                add_evidence(columns_[column].reader);
            }
            for (const std::size_t column : open) {
                ColumnReader& reader = columns_[column].reader;
                columns_[column].settled = reader.settle(seen_, file_.separator());
            }
        }
    }

    void retype(std::size_t column, ColumnType type) override {
        columns_[column] = open_column(column, to_string(type));
    }

    void require_exact(std::size_t column) const override {
        columns_[column].reader.require_unspoiled();
    }

    void require_no_padding() const override {
        if (rows_.padding_line() != 0 && !file_.choices().keeps(RowKind::empty)) {
            file_.choices().require_dropped(RowKind::empty, rows_.padding_line(),
                                            "the empty rows from here on could be a spreadsheet's "
                                            "padding, or nulls that count");
        }
    }

    [[nodiscard]] Notes notes_on(const Positions& columns) const override {
        Notes notes = file_.heading().notes;
        for (const std::size_t column : columns) {
            if (!columns_[column].is_typed) {
                columns_[column].reader.explain(notes);
            }
        }
        return notes;
    }

    ColumnBatch next(const Positions& columns) override {
        if (!std::exchange(started_, true)) {
            begin_pass(columns);
            input_.begin_last_pass();
        }
        ColumnBatch batch{.rows = read_block(columns, options_.batch_rows)};
        for (const std::size_t column : columns) {
            batch.columns.push_back(take_values(column));
        }
        batch.notes = file_.heading().notes;
        if (batch.rows == 0 && rows_.empty_rows() != 0) {
            batch.notes.push_back(fmt::format("{} read as nulls, which count(*) includes without "
                                              "--drop-rows empty",
                                              counted(rows_.empty_rows(), "empty row")));
        }
        return batch;
    }

private:
    struct OpenColumn {
        ColumnReader reader;
        bool is_typed = false; ///< Its type is not a guess.
        bool settled = false;
    };

    [[nodiscard]] OpenColumn open_column(std::size_t column, const std::string& type) const {
        ColumnPlan plan{.name = file_.names()[column],
                        .missing = options_.read.missing,
                        .has_text_cells = file_.has_only_text_cells(column)};
        if (!type.empty()) {
            plan.set_type(type);
        }
        return {ColumnReader(std::move(plan), given_), !type.empty()};
    }

    void learn_from_sample() {
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            ColumnReader& reader = columns_[column].reader;
            const auto read = [&] {
                reader.restart();
                for (const SampleRow& row : file_.sample()) {
                    reader.add(row.cells[column], row.line);
                }
            };
            read();
            if (reader.type() == Type::string) {
                read(); // As text from the start, to count the numbers in it.
            }
            add_evidence(reader);
        }
    }

    void add_evidence(const ColumnReader& reader) {
        seen_.decimal.add(reader.witness().decimal);
        seen_.order.add(reader.witness().order);
    }

    [[nodiscard]] Positions unsettled(Positions columns) const {
        std::erase_if(columns, [&](std::size_t column) {
            return columns_[column].settled || columns_[column].reader.is_certain();
        });
        return columns;
    }

    void begin_pass(const Positions& columns) {
        if (std::exchange(has_read_, true)) {
            rows_.rewind();
        }
        for (const std::size_t column : columns) {
            columns_[column].reader.restart();
        }
    }

    /// It ends early once every column has turned out to be text.
    void survey_pass(Positions columns) {
        begin_pass(columns);
        for (std::size_t rows = 0; !columns.empty(); columns = unsettled(columns)) {
            for (const std::size_t column : columns) {
                columns_[column].reader.drop_values();
            }
            const std::size_t more = read_block(columns, survey_rows);
            if (more == 0) {
                return;
            }
            rows += more;
            if (options_.progress) {
                options_.progress(
                    fmt::format("finding the types of {}", counted(rows, "row")),
                    input_.fraction_read().value_or(std::numeric_limits<double>::quiet_NaN()));
            }
        }
    }

    std::size_t read_block(const Positions& columns, std::size_t most) {
        first_line_ = 0;
        return rows_.read_block(most, [&](RowCells cells, std::uint64_t line) {
            first_line_ = first_line_ == 0 ? line : first_line_;
            for (const std::size_t column : columns) {
                columns_[column].reader.add(cells[column], line);
            }
        });
    }

    Column take_values(std::size_t column) {
        ColumnReader& reader = columns_[column].reader;
        if (is_number(reader.type().element)) {
            file_.require_clear_marks(column);
        }
        if (!reader.settle(seen_, file_.separator())) {
            fail(ErrorKind::data,
                 "between lines {} and {}, column '{}' is not written as in its first rows; give "
                 "--decimal or --date-order",
                 first_line_, file_.line(), file_.names()[column]);
        }
        return at_place(fmt::format("counting rows from 0 at line {}", first_line_), [&] {
            return convert(reader.take_values(), reader.type().element).column;
        });
    }

    Input& input_;
    BatchOptions options_;
    Conventions given_;
    TextFile file_;
    TextRows rows_;
    std::vector<OpenColumn> columns_;
    Witness seen_;
    bool has_read_ = false;
    bool started_ = false;
    std::uint64_t first_line_ = 0; ///< Of the last block.
};

} // namespace

std::unique_ptr<BatchSource> text_batches(Input& input, const BatchOptions& options) {
    return std::make_unique<TextBatches>(input, options);
}

} // namespace texeldb::datasets
