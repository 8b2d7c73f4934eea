#include "api/execution.hpp"

#include "api/resident.hpp"
#include "base/text.hpp"
#include "column/splice.hpp"
#include "pack/pack_data.hpp"
#include "plan/nulls.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

void check_array(const Field& field, const ColumnView& array, std::size_t count) {
    if (array.size() != count) {
        fail(ErrorKind::data, "input column '{}' has {} rows, but another has {}", field.name,
             array.size(), count);
    }
    if (count != 0 && array.type() != field.type) {
        fail(ErrorKind::data,
             "input column '{}' holds {}, but the statement was prepared for {}; convert it, or "
             "prepare the statement again",
             field.name, to_string(array.type()), to_string(field.type));
    }
}

Column in_packs_codes(const Pack& pack, const Column& column) {
    if (column.type() != Type::string) {
        return column;
    }
    for (std::size_t row = 0; row < column.size(); ++row) {
        if (!column.is_null(row) &&
            pack.dictionary().find(column.text(row)) == Dictionary::absent) {
            fail(ErrorKind::data,
                 "result column '{}' holds '{}', which the pack lacks, and so it has no code on "
                 "the device; take the result on the host",
                 column.name(), column.text(row));
        }
    }
    return pack.encode(column);
}

/// Puts rows that were made on the host into a result on the device.
void upload_into(DeviceQueryResult& result, const Engine& engine, const QueryResult& rows,
                 const DeviceQueries& input) {
    std::vector<Column> columns;
    std::vector<Output> outputs;
    for (const Column& column : rows.columns) {
        outputs.push_back({.name = column.name(),
                           .type = column.type(),
                           .mask = column.nulls().empty() ? Output::no_mask : columns.size()});
        columns.push_back(in_packs_codes(engine.pack(), column));
    }
    DeviceBatch read;
    for (const DeviceColumn& array : input.columns) {
        read.inputs.push_back({array.values.get(), array.nulls.get()});
    }
    const Device& device = engine.loaded()->device;
    if (is_pending(device, result.done)) {
        wait_for(result.done.get());
    }
    const ResultBuffers buffers(engine, read, outputs, outputs.size(), rows.size(), result);
    const std::vector<cl_mem> values = buffers.outputs();
    const std::vector<cl_mem> masks = buffers.masks();
    for (std::size_t i = 0; i < columns.size(); ++i) {
        copy_to_device(device, values[i], columns[i].bytes().data(), columns[i].bytes().size());
        if (masks[i] != nullptr) {
            copy_to_device(device, masks[i], columns[i].nulls().data(), rows.size());
        }
    }
    result.joins = rows.joins;
    result.note = rows.note;
    buffers.finish(result, device.queue(), mark(device.queue()));
}

} // namespace

Execution::Execution(std::shared_ptr<const Prepared> prepared, RunOptions options)
    : prepared_(std::move(prepared)), query_(prepared_->query), options_(std::move(options)),
      waits_(options_.wait_for.begin(), options_.wait_for.end()),
      setting_(*prepared_, query_.planned, options_.parameters),
      had_nulls_(query_.planned.fields.size()) {
    total_rows_ = query_.rows ? number_of(*query_.rows) : 0;
    if (query_.summary) {
        limit_ = query_.summary->limit ? number_of(*query_.summary->limit) : limit_;
        totals_.emplace(query_);
    }
    for (std::size_t join = 0; options_.count_misses && join < query_.joins.size(); ++join) {
        joins_.push_back({query_.joins[join]});
    }
}

std::uint64_t Execution::number_of(const sql::Count& count) const {
    if (!count.placeholder) {
        return count.number;
    }
    const Datum given = setting_.bindings.parameters[*count.placeholder];
    if (given.null || given.integer() < 0) {
        query_.text.reject(
            query_.placeholders[*count.placeholder],
            fmt::format("parameter {} is not a number of rows", *count.placeholder + 1),
            "give a whole number from 0");
    }
    return given.bits;
}

/// A step that fails leaves the totals without some rows, so nothing may follow it.
template <class Step>
auto Execution::guarded(const Step& step) {
    if (why_closed_ != nullptr) {
        fail(ErrorKind::usage, "this run of the statement {}; start another", why_closed_);
    }
    why_closed_ = "has failed";
    auto made = step();
    why_closed_ = nullptr;
    return made;
}

void Execution::require_input(bool given) const {
    if (given == query_.rows.has_value()) {
        fail(ErrorKind::usage, "{}",
             given ? "the statement selects from a table or a range, so it takes no input"
                   : "the statement selects from input, but none was given");
    }
}

void Execution::wait_for_events() { wait_for_all(options_.wait_for); }

std::vector<cl_event> Execution::waits_before(std::span<const DeviceColumn> arrays) const {
    std::vector<cl_event> waits = options_.wait_for;
    for (const DeviceColumn& array : arrays) {
        add_wait(waits, array);
    }
    return waits;
}

template <class Array>
std::vector<Array> Execution::arrays_read(const std::vector<Array>& given,
                                          std::size_t& count) const {
    const Schema& schema = query_.input;
    if (given.size() != schema.size()) {
        std::vector<std::string> names(schema.size());
        std::ranges::transform(schema, names.begin(), &Field::name);
        fail(ErrorKind::data, "the input has {} column{} ({}), but {} were given", names.size(),
             names.size() == 1 ? "" : "s", join(names), given.size());
    }
    count = 0;
    for (const Array& array : given) {
        count = std::max(count, outline_of(array).size());
    }
    for (std::size_t field = 0; field < schema.size(); ++field) {
        const ColumnView outline = outline_of(given[field]);
        if (outline.size() != 0 || std::ranges::count(query_.planned.fields, field) != 0) {
            check_array(schema[field], outline, count);
        }
    }
    std::vector<Array> read;
    for (const std::size_t field : query_.planned.fields) {
        read.push_back(given[field]);
    }
    return read;
}

std::vector<DeviceColumn> Execution::resident_arrays(const DeviceQueries& input,
                                                     std::size_t& count) const {
    std::vector<DeviceColumn> arrays = arrays_read(input.columns, count);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        check_resident(
            *prepared_->engine, arrays[i],
            fmt::format("input column '{}'", query_.input[query_.planned.fields[i]].name));
    }
    return arrays;
}

StatementBatch Execution::batch_of(std::size_t count, Progress progress) const {
    return {*prepared_,
            query_.planned,
            setting_,
            {position_, count, std::move(progress)},
            !joins_.empty()};
}

void Execution::absorb(const StatementBatch& batch, std::size_t count) {
    position_ += count;
    for (std::size_t join = 0; join < joins_.size(); ++join) {
        joins_[join].rows += batch.report().joins[join].rows;
        joins_[join].misses += batch.report().joins[join].misses;
    }
    if (totals_) {
        totals_->add(batch.report().groups, batch.setting().strings, batch.setting().ordered);
    }
}

/// Without columns, it has the result's and no rows.
QueryResult Execution::result_of(std::vector<Column> columns) const {
    QueryResult result{{}, joins_, prepared_->note()};
    for (const Field& field : query_.result) {
        const std::size_t i = result.columns.size();
        const auto& dictionary = prepared_->engine->pack().data()->dictionary;
        const Column column = columns.empty()
                                  ? Column(field.name, field.type, {},
                                           field.type == Type::string ? dictionary : nullptr)
                                  : std::move(columns[i]);
        result.columns.push_back(column.with_unit(query_.units[i]));
    }
    return result;
}

QueryResult Execution::add_arrays(std::vector<ColumnView> arrays, std::size_t count) {
    if (count == 0) {
        return result_of({});
    }
    std::vector<std::uint8_t> no_nulls;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        if (arrays[i].nulls() == nullptr && had_nulls_[i]) {
            no_nulls.resize(count);
            arrays[i] = arrays[i].with_nulls(no_nulls);
        }
        had_nulls_[i] = arrays[i].nulls() != nullptr;
    }
    StatementBatch batch = batch_of(count, options_.progress);
    std::vector<Column> columns = batch.run(std::move(arrays));
    absorb(batch, count);
    return result_of(std::move(columns));
}

QueryResult Execution::add(const Queries& input) {
    return guarded([&] {
        require_input(true);
        std::size_t count = 0;
        std::vector<ColumnView> arrays = arrays_read(input.columns, count);
        wait_for_events();
        return add_arrays(std::move(arrays), count);
    });
}

QueryResult Execution::add(const DeviceQueries& input) {
    return guarded([&] {
        require_input(true);
        std::size_t count = 0;
        const std::vector<DeviceColumn> arrays = resident_arrays(input, count);
        const Engine& engine = *prepared_->engine;
        if (prepared_->launcher() == nullptr || count == 0) {
            wait_for_events();
            std::vector<Column> copies(arrays.size());
            std::ranges::transform(arrays, copies.begin(), [&](const DeviceColumn& array) {
                return download_column(engine, array);
            });
            return add_arrays({copies.begin(), copies.end()}, count);
        }
        StatementBatch batch = batch_of(count, options_.progress);
        std::vector<Column> columns =
            batch.run(arrays, engine.loaded()->device.queue(), waits_before(arrays));
        absorb(batch, count);
        return result_of(std::move(columns));
    });
}

std::size_t Execution::rows_per_step() const {
    if (totals_) {
        const bool on_gpu =
            prepared_->launcher() != nullptr && prepared_->engine->loaded()->device.is_gpu();
        return std::size_t{1} << (on_gpu ? 30 : 24);
    }
    std::size_t row_bytes = 1;
    for (const Field& field : query_.result) {
        row_bytes += field.type.bytes() + 1;
    }
    return divide_up(std::size_t{32} << 20, row_bytes);
}

std::optional<QueryResult> Execution::next() {
    return guarded([&]() -> std::optional<QueryResult> {
        require_input(false);
        const auto count = static_cast<std::size_t>(
            std::min<std::uint64_t>(total_rows_ - position_, rows_per_step()));
        if (count == 0) {
            return std::nullopt;
        }
        wait_for_events();
        const auto report = [&](std::size_t done) {
            if (options_.progress && !options_.progress(position_ + done, total_rows_)) {
                fail(ErrorKind::cancelled, "cancelled after {} of {} rows", position_ + done,
                     total_rows_);
            }
            return true;
        };
        StatementBatch batch = batch_of(
            count, options_.progress ? [&](std::size_t done,
                                           std::size_t) { return done == count || report(done); }
                                     : Progress());
        // Filtering on the device spares the link the rows that are dropped.
        StatementLauncher* const launcher = prepared_->launcher();
        std::vector<Column> columns = launcher != nullptr && can_drop_rows(query_.planned.plan)
                                          ? batch.run({}, launcher->own_queue(), {})
                                          : batch.run({});
        report(count);
        absorb(batch, count);
        return result_of(std::move(columns));
    });
}

std::vector<Column> Execution::summarise() const {
    const sql::Summary& summary = *query_.summary;
    const std::vector<Column> totals = totals_->arrays();
    std::vector<ColumnView> arrays;
    for (const std::size_t field : summary.planned.fields) {
        arrays.emplace_back(totals[field]);
    }
    const Setting setting(*prepared_, summary.planned, options_.parameters);
    StatementBatch batch(*prepared_, summary.planned, setting, {0, totals_->size()}, false);
    return sql::ordered_rows(
        batch.run(std::move(arrays)), summary.order,
        static_cast<std::size_t>(std::min<std::uint64_t>(limit_, totals_->size())));
}

QueryResult Execution::finish() {
    while (totals_ && position_ < total_rows_) {
        next();
    }
    QueryResult result =
        guarded([&] { return result_of(totals_ ? summarise() : std::vector<Column>()); });
    why_closed_ = "is finished";
    return result;
}

QueryResult Execution::run_without_input() {
    std::vector<std::vector<Column>> pieces(query_.result.size());
    while (std::optional<QueryResult> rows = totals_ ? std::nullopt : next()) {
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

template <class Input>
QueryResult Execution::run(const Input& input) {
    require_input(!input.columns.empty());
    if (query_.rows) {
        return run_without_input();
    }
    QueryResult rows = add(input);
    return totals_ ? finish() : std::move(rows);
}

template QueryResult Execution::run(const Queries& input);
template QueryResult Execution::run(const DeviceQueries& input);

bool Execution::gives_only_the_packs_strings() const {
    const Plan& plan = query_.planned.plan;
    return setting_.strings.only_the_packs() ||
           std::ranges::all_of(plan.outputs, [&](const Output& output) {
               return output.type != Type::string || plan.nodes[output.node].as<Cell>() != nullptr;
           });
}

void Execution::run_into(DeviceQueryResult& result, const DeviceQueries& input) {
    const Engine& engine = *prepared_->engine;
    const Device& device = engine.require_device("a resident result").device;
    require_input(!input.columns.empty());
    if (totals_ || prepared_->launcher() == nullptr || !gives_only_the_packs_strings()) {
        upload_into(result, engine, run(input), input);
        return;
    }
    auto count = static_cast<std::size_t>(total_rows_);
    const std::vector<DeviceColumn> arrays =
        query_.rows ? input.columns : resident_arrays(input, count);
    const Event last_use = result.done;
    std::vector<cl_event> waits = waits_before(arrays);
    if (is_pending(device, last_use)) {
        waits.push_back(last_use.get());
    }
    StatementBatch batch = batch_of(count, options_.progress);
    batch.run_into(result, arrays, device.queue(), waits);
    absorb(batch, count);
    result.joins = joins_;
    result.note.clear();
}

} // namespace texeldb::detail
