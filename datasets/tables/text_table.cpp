#include "common/names.hpp"
#include "queries/units.hpp"
#include "tables/option_values.hpp"
#include "tables/readers.hpp"
#include "text/column_reader.hpp"
#include "text/text_file.hpp"

#include <map>

namespace texeldb::datasets {
namespace {

using Use = ColumnPlan::Use;

/// The line of each row, noted only where it does not follow from the row before.
class LineIndex {
public:
    void add(std::size_t row, std::uint64_t line) {
        if (line - row != lead_) {
            lead_ = line - row;
            leads_[row] = lead_;
        }
    }
    std::string operator()(std::size_t row) const {
        const auto after = leads_.upper_bound(row);
        return fmt::format("line {}",
                           row + (after == leads_.begin() ? 0 : std::prev(after)->second));
    }

private:
    std::map<std::size_t, std::uint64_t> leads_;
    std::uint64_t lead_ = 0;
};

/// A plan for each column of the file; nothing for those that `--values` leaves out.
using Plans = std::vector<std::optional<ColumnPlan>>;

bool is_mostly_numbers(const TextFile& file, std::size_t column) {
    CellTally cells;
    for (const SampleRow& row : file.sample()) {
        cells.add(row.cells[column]);
    }
    return cells.numbers > cells.labels;
}

/// With `--precision` the user has asked for floats, whatever they round.
ColumnPlan plan_channel(const std::string& name, const ReadOptions& options) {
    ColumnPlan plan{.name = name, .use = Use::channel, .missing = options.missing};
    if (!options.precision.empty()) {
        plan.type = Type::float64;
    }
    return plan;
}

void plan_types(Plans& plans, const Names& names, const ReadOptions& options) {
    for (const std::string& text : options.type) {
        const Assignment type = parse_assignment(text, "--type COL=TYPE");
        if (auto& typed = plans[require_name(names, type.name, "column")]) {
            typed->set_type(type.value);
        }
    }
    // The other bound may well have no letter in it, and would pass for decimal.
    if (!options.range.empty()) {
        ColumnPlan& low = *plans[require_name(names, options.range[0], "column")];
        ColumnPlan& high = *plans[require_name(names, options.range[1], "column")];
        low.hex = high.hex = low.hex || high.hex;
        if (low.type == Type::ip || high.type == Type::ip) {
            low.type = high.type = Type::ip;
        }
    }
    if (!options.cidr.empty()) {
        plans[require_name(names, options.cidr, "column")]->type = Type::string;
    }
}

Plans plan_table(const TextFile& file, const ReadOptions& options) {
    const Names& names = file.names();
    Plans plans(names.size());
    const auto plan = [&](const std::string& wanted, Use use) {
        const std::size_t index = require_name(names, wanted, "column");
        plans[index] = use == Use::channel ? plan_channel(names[index], options)
                                           : ColumnPlan{.name = names[index], .use = use};
        plans[index]->has_text_cells = file.has_only_text_cells(index);
        if (use == Use::value || use == Use::bound) {
            plans[index]->missing = options.missing;
        }
    };
    // A stray word in a channel is an error, not a reason to leave the channel out.
    for (const std::string& name : options.values.empty() ? names : options.values) {
        const bool is_channel =
            !options.axes.empty() && (!options.values.empty() ||
                                      is_mostly_numbers(file, require_name(names, name, "column")));
        plan(name, is_channel ? Use::channel : Use::value);
    }
    for (const std::string& name : addressing_columns(options)) {
        plan(name, contains(options.key, name)    ? Use::key
                   : contains(options.axes, name) ? Use::axis
                                                  : Use::bound);
    }
    plan_types(plans, names, options);
    return plans;
}

class TableReader {
public:
    TableReader(Input& input, const ReadOptions& options, const Progress& progress)
        : input_(input), options_(options), progress_(progress),
          file_(input, options, expectations(options)), given_(Conventions::from(options)) {
        if (file_.heading().width == 0) {
            fail(ErrorKind::data, "it is empty: there is no header and there are no rows");
        }
        if (options.matrix) {
            columns_.push_back({0, 1, ColumnReader({"down", Use::axis}, given_)});
            columns_.push_back(
                {1, file_.heading().width, ColumnReader(plan_channel("value", options), given_)});
            return;
        }
        const Plans plans = plan_table(file_, options);
        for (std::size_t cell = 0; cell < plans.size(); ++cell) {
            if (plans[cell]) {
                columns_.push_back({cell, cell + 1, ColumnReader(*plans[cell], given_)});
            }
        }
    }

    Contents read() {
        learn_from_sample();
        read_pass();
        while (!settle()) {
            file_.rewind();
            read_pass();
        }
        require_clear_marks();
        if (!options_.matrix && !options_.range.empty()) {
            require_bounds_alike();
        }
        Contents contents{.decimals_are_text = true,
                          .notes = file_.heading().notes,
                          .row_name = lines_,
                          .options = options_};
        contents.notes.insert(contents.notes.begin(), file_.describe());
        note_odd_rows(contents.notes);
        for (OpenColumn& column : columns_) {
            column.reader.explain(contents.notes);
            contents.columns.push_back(column.reader.take_values().with_unit(unit_of(column)));
        }
        if (options_.matrix) {
            return as_matrix(std::move(contents));
        }
        contents.options.names.clear();
        spell_out_names(contents.options);
        return contents;
    }

private:
    struct OpenColumn {
        std::size_t cell;
        std::size_t end; ///< A matrix's values are one column, with several cells in each row.
        ColumnReader reader;
        bool settled = false;

        template <class Cells>
        void add(const Cells& cells, std::uint64_t line) {
            for (std::size_t i = cell; i < end; ++i) {
                reader.add(cells[i], line);
            }
        }
    };

    static Expectations expectations(const ReadOptions& options) {
        Expectations expected{.names = options.names};
        if (options.names.empty()) {
            expected.names = addressing_columns(options);
            expected.names.insert(expected.names.end(), options.values.begin(),
                                  options.values.end());
        }
        return expected;
    }

    /// The first rows nearly always show the types, so that one pass over the file is enough.
    void learn_from_sample() {
        for (const SampleRow& row : file_.sample()) {
            for (OpenColumn& column : columns_) {
                column.add(row.cells, row.line);
            }
        }
    }

    void read_pass() {
        std::vector<OpenColumn*> open;
        for (OpenColumn& column : columns_) {
            if (!column.settled) {
                column.reader.restart();
                open.push_back(&column);
            }
        }
        rows_ = 0;
        room_ = 0;
        lines_ = {};
        inner_empty_rows_ = 0;
        std::size_t empty_rows = 0;
        while (const TextRecord* record = file_.next()) {
            if (record->is_empty() && !is_kept(*record)) {
                empty_rows += rows_ > 0 ? 1 : 0;
                continue;
            }
            inner_empty_rows_ = empty_rows;
            for (OpenColumn* column : open) {
                column->add(record->cells, file_.line());
            }
            count_row();
        }
    }

    /// Of an empty row. A blank line is one only in a table of one column.
    [[nodiscard]] bool is_kept(const TextRecord& record) const {
        return file_.choices().keeps(RowKind::empty) &&
               record.cells.size() >= file_.heading().width;
    }

    void count_row() {
        lines_.add(rows_, file_.line());
        if (++rows_ > limits::rows) {
            fail(ErrorKind::data, "it has more than the limit of {} rows", limits::rows);
        }
        if (rows_ % (1U << 16) == 0) {
            take_stock(input_.fraction_read().value_or(1));
        }
    }

    /// Room for all the rows to come saves copying the columns as they grow.
    void take_stock(double fraction) {
        const double expected =
            std::min(static_cast<double>(rows_) / fraction, 64.0 * static_cast<double>(rows_));
        if (expected > room_) {
            room_ = expected * 1.3;
            for (OpenColumn& column : columns_) {
                column.reader.reserve(column.settled ? 0
                                                     : static_cast<std::size_t>(room_) *
                                                           (column.end - column.cell));
            }
        }
        if (progress_) {
            progress_("reading", fraction);
        }
    }

    bool settle() {
        for (const OpenColumn& column : columns_) {
            seen_.decimal.add(column.reader.witness().decimal);
            seen_.order.add(column.reader.witness().order);
        }
        bool all = true;
        for (OpenColumn& column : columns_) {
            column.settled = column.settled || column.reader.settle(seen_, file_.separator());
            all = all && column.settled;
        }
        return all;
    }

    void note_odd_rows(Notes& notes) const {
        if (inner_empty_rows_ != 0) {
            notes.push_back(fmt::format("passed over {}, which row numbers do not count without "
                                        "--keep-rows empty",
                                        counted(inner_empty_rows_, "empty row")));
        }
    }

    void require_clear_marks() const {
        for (const OpenColumn& column : columns_) {
            for (std::size_t cell = column.cell; cell < column.end; ++cell) {
                if (is_number(column.reader.type().element)) {
                    file_.require_clear_marks(cell);
                }
            }
        }
    }

    void require_bounds_alike() const {
        const auto unit = [&](const std::string& name) {
            const std::size_t cell = require_name(file_.names(), name, "column");
            return std::ranges::find(columns_, cell, &OpenColumn::cell)->reader.unit();
        };
        const std::string_view low = unit(options_.range[0]);
        const std::string_view high = unit(options_.range[1]);
        if (!low.empty() && !high.empty() && !Unit(low).agrees_with(Unit(high))) {
            fail(ErrorKind::data,
                 "the bounds '{}' and '{}' have the units {} and {}; write them alike",
                 options_.range[0], options_.range[1], low, high);
        }
    }

    /// From the row of units, or else that of the cells unless the name has one.
    /// Percentages have become fractions, whatever the header says.
    [[nodiscard]] std::string unit_of(const OpenColumn& column) const {
        if (column.reader.unit() == "1") {
            return "1";
        }
        const Names& units = file_.heading().units;
        if (!units.empty() && !units[column.cell].empty()) {
            return units[column.cell];
        }
        const bool has_one =
            !options_.matrix && !split_unit(file_.names()[column.cell]).unit.empty();
        return std::string(has_one ? "" : column.reader.unit());
    }

    /// A position such as c2 counts the file's columns, of which some may be gone by now.
    void spell_out_names(ReadOptions& options) const {
        const auto spelled = [&](const std::string& name) {
            return file_.names()[require_name(file_.names(), name, "column")];
        };
        for (Names* names : {&options.values, &options.key, &options.range, &options.axes}) {
            std::ranges::transform(*names, names->begin(), spelled);
        }
        for (std::string* name : {&options.asof, &options.cidr}) {
            *name = name->empty() ? "" : spelled(*name);
        }
        options.type.clear();
        for (const std::string& text : options_.type) {
            const Assignment type = parse_assignment(text, "--type COL=TYPE");
            const std::size_t cell = require_name(file_.names(), type.name, "column");
            const bool kept = std::ranges::count(columns_, cell, &OpenColumn::cell) != 0;
            if (kept && type.value != "hex") {
                options.type.push_back(spelled(type.name) + "=" + type.value);
            }
        }
    }

    [[nodiscard]] Contents as_matrix(Contents sheet) const {
        const Heading& heading = file_.heading();
        if (heading.width < 2 || heading.names.empty() || rows_ == 0) {
            fail(ErrorKind::data, "--matrix needs an axis in the first row, one in the first "
                                  "column, and values between them");
        }
        const Column across = read_cells(ColumnReader({"across", Use::axis}, given_),
                                         {heading.names.begin() + 1, heading.names.end()},
                                         heading.header_line, seen_, file_.separator());
        sheet.axes = {axis_from(sheet.columns[0]), axis_from(across)};
        sheet.columns.erase(sheet.columns.begin());
        sheet.row_name = {};
        return sheet;
    }

    Input& input_;
    const ReadOptions& options_;
    const Progress& progress_;
    TextFile file_;
    Conventions given_;
    std::vector<OpenColumn> columns_;
    Witness seen_;
    LineIndex lines_;
    std::size_t rows_ = 0;
    double room_ = 0;
    std::size_t inner_empty_rows_ = 0;
};

} // namespace

Contents read_text(Input& input, const ReadOptions& options, const Progress& progress) {
    return TableReader(input, options, progress).read();
}

} // namespace texeldb::datasets
