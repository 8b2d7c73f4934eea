#include "run/statement/statement_run.hpp"

#include "base/text.hpp"
#include "column/encode.hpp"
#include "column/identifiers.hpp"
#include "column/splice.hpp"
#include "plan/nulls.hpp"
#include "run/statement/parameters.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// Gives the number of rows. An array that is not read may be empty.
std::size_t check_input(const sql::Query& query, std::span<const Array> given) {
    const Schema& schema = query.input;
    if (given.size() != schema.size()) {
        std::vector<std::string> names(schema.size());
        std::ranges::transform(schema, names.begin(), &Field::name);
        fail(ErrorKind::data, "the input has {} column{} ({}), but {} were given", names.size(),
             names.size() == 1 ? "" : "s", join(names), given.size());
    }
    std::size_t count = 0;
    for (const Array& array : given) {
        count = std::max(count, array.view.size());
    }
    for (std::size_t number = 0; number < schema.size(); ++number) {
        const ColumnView& array = given[number].view;
        const Field& field = schema[number];
        if (array.size() != count &&
            (array.size() != 0 || std::ranges::count(query.planned.fields, number) != 0)) {
            fail(ErrorKind::data, "input column '{}' has {} rows, but another has {}", field.name,
                 array.size(), count);
        }
        if (array.size() != 0 && array.type() != field.type) {
            fail(ErrorKind::data,
                 "input column '{}' holds {}, but the statement was prepared for {}; convert it, "
                 "or prepare the statement again",
                 field.name, to_string(array.type()), to_string(field.type));
        }
    }
    return count;
}

Column in_packs_codes(const Pack& pack, const Column& column) {
    if (column.type() != Type::string) {
        return column;
    }
    for (std::size_t row = 0; row < column.size(); ++row) {
        if (!column.is_null(row) &&
            pack.dictionary().find(column.text(row)) == Dictionary::absent) {
            fail(ErrorKind::data,
                 "result column '{}' holds '{}', which the pack lacks, and so it has no code; take "
                 "the result with run()",
                 column.name(), column.text(row));
        }
    }
    return pack.encode(column);
}

bool gives_only_cells_as_strings(const Plan& plan) {
    return std::ranges::all_of(plan.outputs, [&](const Output& output) {
        return output.type != Type::string || plan.nodes[output.node].as<Cell>() != nullptr;
    });
}

} // namespace

StatementRun::StatementRun(std::shared_ptr<const Executor> executor,
                           std::shared_ptr<const PreparedStatement> prepared, RunOptions options)
    : executor_(std::move(executor)), prepared_(std::move(prepared)), query_(prepared_->query),
      options_(std::move(options)), waits_(options_.wait_for.begin(), options_.wait_for.end()),
      bound_{sql::Strings(executor_->dictionary(), query_.literals)},
      had_nulls_(query_.planned.fields.size()) {
    std::vector<Datum> parameters = sql::fill_slots(query_, options_.parameters, bound_.strings);
    bound_ = bind(query_.planned, std::move(bound_.strings), std::move(parameters));
    total_rows_ = query_.rows ? number_of(*query_.rows) : 0;
    if (query_.summary) {
        totals_.emplace(query_);
    }
    if (const auto& limit = query_.arrangement.limit; query_.holds_rows()) {
        held_.emplace(query_.arrangement, limit ? number_of(*limit) : ~std::uint64_t{0});
    }
    for (std::size_t join = 0; options_.count_misses && join < query_.joins.size(); ++join) {
        joins_.push_back({query_.joins[join]});
    }
}

std::uint64_t StatementRun::number_of(const sql::Count& count) const {
    if (!count.placeholder) {
        return count.number;
    }
    const Datum given = bound_.bindings.parameters[*count.placeholder];
    if (given.null || given.integer() < 0) {
        query_.text.reject(
            query_.placeholders[*count.placeholder],
            fmt::format("parameter {} is not a number of rows", *count.placeholder + 1),
            "give a whole number from 0");
    }
    return given.bits;
}

/// A step that fails leaves the totals without some rows, so nothing may follow it.
template <class Action>
auto StatementRun::guarded(const Action& action) {
    if (why_closed_ != nullptr) {
        fail(ErrorKind::usage, "this run of the statement {}; start another", why_closed_);
    }
    why_closed_ = "has failed";
    auto made = action();
    why_closed_ = nullptr;
    return made;
}

void StatementRun::require_input(bool given) const {
    if (given == query_.rows.has_value()) {
        fail(ErrorKind::usage, "{}",
             given ? "the statement selects from a table or a range, so it takes no input"
                   : "the statement selects from input, but none was given");
    }
}

StatementRun::Bound StatementRun::bind(const sql::StatementPlan& planned, sql::Strings strings,
                                       std::vector<Datum> parameters) const {
    Bound bound{std::move(strings), {std::move(parameters)}};
    bound.bindings.string_count = static_cast<std::uint32_t>(bound.strings.size());
    if (planned.plan.uses(Operator::rank)) {
        bound.ordered = bound.strings.in_order(prepared_->ordered_codes());
        bound.bindings.ranks.resize(bound.ordered.size());
        for (std::uint32_t rank = 0; rank < bound.ordered.size(); ++rank) {
            bound.bindings.ranks[bound.ordered[rank]] = rank;
        }
    }
    if (planned.plan.uses(Operator::address)) {
        bound.bindings.addresses = bound.strings.addresses();
    }
    return bound;
}

StatementRun::Step StatementRun::step_for(const sql::StatementPlan& planned,
                                          std::vector<Array> arrays, std::size_t count) const {
    Step step{planned.plan,
              {.routine = {}, .arrays = std::move(arrays), .batch = {.count = count}}};
    sql::Strings strings = bound_.strings;
    for (std::size_t input = 0; input < step.job.arrays.size(); ++input) {
        Array& array = step.job.arrays[input];
        if (const Type type = planned.plan.inputs[input].type.element;
            is_128_bit(type) && array.view.type() != type) {
            const std::string& name = query_.input[planned.fields[input]].name;
            if (array.resident != nullptr) {
                fail(ErrorKind::data,
                     "input column '{}' is read as {}, but strings on the device have no text",
                     name, to_string(type));
            }
            array.view = step.encoded.emplace_back(
                as_128_bits(name, array.view, type, executor_->dictionary().get(), position_));
        } else if (count != 0 && array.resident == nullptr && array.view.type() == Type::string) {
            const bool every_string = planned.needs_every_string(input);
            if (every_string || needs_encoding(array.view, *executor_->dictionary())) {
                array.view = step.encoded.emplace_back(strings.encode(array.view, every_string));
            }
        }
        step.plan.inputs[input].nullable = array.view.nulls() != nullptr;
    }
    settle_nulls(step.plan, executor_->pack().tables());
    if (strings.size() != bound_.strings.size() || &planned != &query_.planned) {
        step.own = bind(planned, std::move(strings), bound_.bindings.parameters);
    }
    return step;
}

StatementRun::Step StatementRun::step_for_input(const std::vector<Array>& input) {
    const std::size_t count = check_input(query_, input);
    std::vector<Array> read;
    for (const std::size_t field : query_.planned.fields) {
        Array& array = read.emplace_back(input[field]);
        const std::size_t number = read.size() - 1;
        if (array.resident != nullptr) {
            executor_->check(array, fmt::format("input column '{}'", query_.input[field].name));
        } else if (array.view.nulls() != nullptr) {
            had_nulls_[number] = true;
        } else if (had_nulls_[number]) {
            no_nulls_.resize(count);
            array.view = array.view.with_nulls(no_nulls_);
        }
    }
    if (!input.empty() && input[0].resident == nullptr) {
        wait_for_all(waits_); // Strings are read before the job starts.
    }
    Step step = step_for(query_.planned, std::move(read), count);
    step.job.batch.progress = options_.progress;
    return step;
}

Finished StatementRun::execute(const sql::StatementPlan& planned, Step& step,
                               Destination destination) {
    step.job.batch.bindings = &(step.own ? *step.own : bound_).bindings;
    step.job.routine = std::make_shared<Routine>(std::move(step.plan));
    try {
        return executor_->run(std::move(step.job), destination);
    } catch (const Faulted& faulted) {
        const auto [row, number] = faulted.fault;
        if (number >= planned.checks.size()) {
            fail(ErrorKind::data, "row {} has no match in '{}'", row,
                 query_.joins[number - planned.checks.size()]);
        }
        const sql::Check& check = planned.checks[number];
        query_.text.reject(check.span,
                           &planned != &query_.planned
                               ? check.cause
                               : fmt::format("{}, at row {}", check.cause, row),
                           check.hint);
    }
}

/// Runs the next rows of the statement, and adds what they report to that of the earlier ones.
std::size_t StatementRun::advance(Step& step, Destination destination) {
    const std::size_t count = step.job.batch.count;
    step.plan.reporting.counts_misses = options_.count_misses;
    step.plan.reporting.refuses_misses = options_.strict;
    step.job.batch.position = position_;
    step.job.waits = waits_;
    step.job.cuda = options_.cuda;
    step.job.workspace = &prepared_->workspace;
    step.job.is_whole_run = is_one_batch_ && !step.own;
    Finished finished = execute(query_.planned, step, destination);

    position_ += count;
    for (std::size_t join = 0; join < joins_.size(); ++join) {
        joins_[join].rows += finished.report.joins[join].rows;
        joins_[join].misses += finished.report.joins[join].misses;
    }
    if (totals_) {
        const Bound& bound = step.own ? *step.own : bound_;
        totals_->add(std::move(finished.report.groups), bound.strings, bound.ordered);
        resident_ = std::move(finished.report.totals);
    }
    return finished.rows;
}

std::vector<Column> StatementRun::decoded(std::vector<Column> columns, const Step& step) const {
    for (Column& column : columns) {
        if (column.type() == Type::string) {
            column = (step.own ? *step.own : bound_).strings.decoded(column);
        }
    }
    return columns;
}

QueryResult StatementRun::rows_of(Step step) {
    Result rows;
    advance(step, &rows);
    std::vector<Column> columns = decoded(std::move(rows.columns), step);
    if (held_ && !totals_) {
        held_->add(std::exchange(columns, {}));
    }
    return result_of(std::move(columns));
}

/// Without columns, it has the result's and no rows.
QueryResult StatementRun::result_of(std::vector<Column> columns) const {
    QueryResult result{{}, joins_, prepared_->note};
    for (const Field& field : query_.result) {
        const std::size_t i = result.columns.size();
        const Column column =
            columns.empty() ? Column(field.name, field.type, {},
                                     field.type == Type::string ? executor_->dictionary() : nullptr)
                            : std::move(columns[i]);
        result.columns.push_back(column.with_unit(query_.units[i]));
    }
    return result;
}

QueryResult StatementRun::add(const std::vector<Array>& input) {
    return guarded([&] {
        require_input(true);
        return rows_of(step_for_input(input));
    });
}

std::size_t StatementRun::rows_per_step() const {
    if (totals_) {
        const bool on_gpu =
            prepared_->runs_on_device(*executor_) && executor_->tables()->device->is_gpu();
        return std::size_t{1} << (on_gpu ? 30 : 24);
    }
    std::size_t row_bytes = 1;
    for (const Field& field : query_.result) {
        row_bytes += field.type.bytes() + 1;
    }
    return divide_up(std::size_t{32} << 20, row_bytes);
}

/// Of a table or a range.
bool StatementRun::has_rows_left() const {
    return position_ < total_rows_ && !(held_ && held_->is_complete());
}

std::optional<QueryResult> StatementRun::next() {
    return guarded([&]() -> std::optional<QueryResult> {
        require_input(false);
        const auto count = static_cast<std::size_t>(
            std::min<std::uint64_t>(total_rows_ - position_, rows_per_step()));
        if (!has_rows_left()) {
            return std::nullopt;
        }
        Step step = step_for(query_.planned, {}, count);
        if (options_.progress) {
            step.job.batch.progress = [&](std::size_t done, std::size_t) {
                if (!options_.progress(position_ + done, total_rows_)) {
                    fail(ErrorKind::cancelled, "cancelled after {} of {} rows", position_ + done,
                         total_rows_);
                }
                return true;
            };
        }
        return rows_of(std::move(step));
    });
}

/// All the rows of a whole run.
void StatementRun::accumulate(const std::vector<Array>& input) {
    is_one_batch_ = total_rows_ <= rows_per_step();
    if (!query_.rows) {
        add(input);
    }
    while (has_rows_left()) {
        next();
    }
}

QueryResult StatementRun::finish() {
    while (held_ && has_rows_left()) {
        next();
    }
    QueryResult result = guarded([&] {
        if (totals_) {
            held_->add(summarise());
        }
        return result_of(held_ ? std::move(*held_).arranged() : std::vector<Column>());
    });
    why_closed_ = "is finished";
    return result;
}

QueryResult StatementRun::run_without_input() {
    std::vector<std::vector<Column>> pieces(query_.result.size());
    while (std::optional<QueryResult> rows = next()) {
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            pieces[i].push_back(std::move(rows->columns[i]));
        }
    }
    QueryResult result = finish();
    for (std::size_t i = 0; i < pieces.size() && !pieces[i].empty(); ++i) {
        result.columns[i] = concatenate(std::exchange(pieces[i], {}));
    }
    return result;
}

QueryResult StatementRun::run(const std::vector<Array>& input) {
    require_input(!input.empty());
    if (held_) {
        accumulate(input);
        return finish();
    }
    return query_.rows ? run_without_input() : add(input);
}

std::size_t StatementRun::write(Destination destination, const std::vector<Array>& input) {
    require_input(!input.empty());
    // Made-up rows go a step at a time unless all of them can stay on the device.
    const bool is_resident =
        std::holds_alternative<DeviceResult*>(destination) && prepared_->runs_on_device(*executor_);
    if (!held_ && (!query_.rows || is_resident || !can_drop_rows(query_.planned.plan))) {
        Step step = query_.rows
                        ? step_for(query_.planned, {}, static_cast<std::size_t>(total_rows_))
                        : step_for_input(input);
        if ((step.own ? *step.own : bound_).strings.only_the_packs() ||
            gives_only_cells_as_strings(step.plan)) {
            step.job.batch.progress = options_.progress;
            return advance(step, destination);
        }
    }
    if (totals_) {
        accumulate(input);
        if (is_resident && can_summarise_on_device()) {
            return summarise_on_device(*std::get<DeviceResult*>(destination), input);
        }
    }
    // Only the host sorts, and seeks the strings that have no code.
    QueryResult rows = totals_ ? finish() : run(input);
    for (Column& column : rows.columns) {
        column = in_packs_codes(executor_->pack(), column);
    }
    executor_->deliver(rows.columns, input, options_.cuda, destination);
    return rows.size();
}

void StatementRun::run_into(DeviceQueryResult& result, const std::vector<Array>& input) {
    (void)executor_->require_device("a resident result");
    DeviceResult made{
        .columns = result.columns, .done = result.done, .fixed_columns = result.fixed_columns};
    write(&made, input);
    result = {std::move(made.columns), joins_, prepared_->note, made.done, made.fixed_columns};
}

WrittenRows StatementRun::run_into(const ResultView& result, const std::vector<Array>& input) {
    return {write(&result, input), joins_, prepared_->note};
}

} // namespace texeldb::detail
