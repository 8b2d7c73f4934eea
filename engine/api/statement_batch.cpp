#include "api/statement_batch.hpp"

#include "api/host_call.hpp"
#include "api/resident.hpp"
#include "codegen/report_layout.hpp"
#include "column/encode.hpp"
#include "column/splice.hpp"
#include "pack/pack_data.hpp"
#include "plan/nulls.hpp"
#include "run/statement/parameters.hpp"

#include <algorithm>

namespace texeldb::detail {

Setting::Setting(const Prepared& prepared, const sql::StatementPlan& planned,
                 std::span<const Value> parameters)
    : strings(prepared.engine->pack().data()->dictionary, prepared.query.literals) {
    bindings.parameters = sql::fill_slots(prepared.query, parameters, strings);
    settle(prepared, planned);
}

void Setting::settle(const Prepared& prepared, const sql::StatementPlan& planned) {
    bindings.string_count = static_cast<std::uint32_t>(strings.size());
    if (planned.orders_strings()) {
        ordered = strings.in_order(prepared.ordered_codes());
        bindings.ranks.resize(ordered.size());
        for (std::uint32_t rank = 0; rank < ordered.size(); ++rank) {
            bindings.ranks[ordered[rank]] = rank;
        }
    }
    if (planned.uses(Operator::address)) {
        bindings.addresses = strings.addresses();
    }
    if (prepared.launcher() != nullptr && &planned == &prepared.query.planned) {
        known = prepared.launcher()->upload(planned.plan, bindings);
    }
}

StatementBatch::StatementBatch(const Prepared& prepared, const sql::StatementPlan& planned,
                               const Setting& setting, Rows rows, bool tallying)
    : prepared_(prepared), planned_(planned), setting_(setting), rows_(std::move(rows)),
      request_{planned.plan, InputAdapter(nullptr)}, plan_(request_.plan), outcomes_(plan_) {
    plan_.statement->tallying = tallying;
}

void StatementBatch::refuse_any_fault(const std::function<void()>& work) const {
    try {
        work();
    } catch (const ReportCollector::Faulted&) {
        const Fault& fault = *report().fault;
        const sql::Check& check = planned_.checks[fault.check];
        prepared_.query.text.reject(
            check.span,
            is_summary() ? check.cause : fmt::format("{}, at row {}", check.cause, fault.row),
            check.hint);
    }
}

DeviceBatch StatementBatch::device_batch() const {
    return {.count = rows_.count, .position = rows_.position, .known = setting().known.get()};
}

void StatementBatch::encode_strings(std::vector<ColumnView>& arrays) {
    sql::Strings strings = setting_.strings;
    for (std::size_t input = 0; input < arrays.size(); ++input) {
        if (plan_.inputs[input].type != Type::string) {
            continue;
        }
        const bool every_string = planned_.needs_every_string(input);
        if (every_string || needs_encoding(arrays[input], prepared_.engine->pack().dictionary())) {
            arrays[input] = encoded_.emplace_back(strings.encode(arrays[input], every_string));
        }
    }
    if (strings.size() != setting_.strings.size()) {
        own_setting_ = setting_;
        own_setting_->strings = std::move(strings);
        own_setting_->settle(prepared_, planned_);
    }
}

void StatementBatch::run_on_host_arrays(const HostBatch& batch) {
    StatementLauncher* const launcher = is_summary() ? nullptr : prepared_.launcher();
    if (launcher == nullptr) {
        prepared_.engine->host().run(request_, batch, setting().bindings, rows_.position,
                                     outcomes_);
    } else if (plan_.groups && plan_.inputs.empty()) {
        run_on_resident_arrays(device_batch(), launcher->own_queue(), {});
    } else {
        prepared_.engine->loaded()->streamer->run(
            request_, batch, [&](DeviceBatch arrays, Chunk chunk, cl_command_queue queue) {
                arrays.position = rows_.position + chunk.begin;
                arrays.known = setting().known.get();
                return launcher->run(plan_, std::move(arrays), queue, {}, outcomes_);
            });
    }
}

std::vector<Column> StatementBatch::columns_of(const Arrays<SharedBytes>& arrays) const {
    std::vector<Column> columns;
    for (const Output& output : plan_.outputs) {
        const bool is_text = output.type == Type::string;
        const Column column =
            Column(output.name, output.type, arrays.outputs[columns.size()],
                   is_text ? prepared_.engine->pack().data()->dictionary : nullptr)
                .with_nulls(output.mask != Output::no_mask ? arrays.masks[output.mask]
                                                           : SharedBytes{});
        columns.push_back(is_text ? setting().strings.decoded(column) : column);
    }
    return columns;
}

std::vector<Column> StatementBatch::run(std::vector<ColumnView> arrays) {
    encode_strings(arrays);
    for (std::size_t input = 0; input < arrays.size(); ++input) {
        plan_.inputs[input].nullable = arrays[input].nulls() != nullptr;
    }
    settle_nulls(plan_, prepared_.engine->pack().tables());

    HostBatch batch{.arrays = std::move(arrays), .count = rows_.count, .progress = rows_.progress};
    Arrays<SharedBytes> made;
    for (const Output& output : plan_.outputs) {
        made.outputs.push_back(allocate_listed(batch.count * output.type.bytes(), batch.outputs));
    }
    while (made.masks.size() < plan_.masks.size()) {
        made.masks.push_back(allocate_listed(batch.count, batch.masks));
    }
    refuse_any_fault([&] { run_on_host_arrays(batch); });

    if (plan_.masks_dropped_rows()) {
        const KeptRows kept({batch.masks[0], batch.count});
        for (std::size_t i = 0; i < made.outputs.size(); ++i) {
            made.outputs[i] = kept.of(made.outputs[i], plan_.outputs[i].type.bytes());
        }
        std::ranges::for_each(made.masks | std::views::drop(1),
                              [&](SharedBytes& mask) { mask = kept.of(mask, 1); });
    }
    return columns_of(made);
}

Event StatementBatch::run_on_resident_arrays(DeviceBatch batch, cl_command_queue queue,
                                             std::span<const cl_event> waits) {
    StatementLauncher& launcher = *prepared_.launcher();
    if (batch.count == 0 || !StatementLauncher::reports(plan_)) {
        return launcher.run(plan_, batch, queue, waits, outcomes_);
    }
    const bool is_gpu = prepared_.engine->loaded()->device.is_gpu();
    const std::size_t between_reports = std::size_t{1} << (is_gpu ? 28 : 22);
    const HostBatch whole{.count = rows_.count, .progress = rows_.progress};
    Event done;
    ChunkDealer(whole, rows_.progress ? between_reports : ReportLayout::most_rows)
        .run(1, [&](Chunk chunk) {
            batch.begin = chunk.begin;
            batch.count = chunk.size();
            done = launcher.run(plan_, batch, queue, waits, outcomes_);
        });
    return done;
}

ResultBuffers StatementBatch::prepare(DeviceQueryResult& result, const DeviceBatch& batch,
                                      std::size_t rows) const {
    return {*prepared_.engine, batch, plan_.outputs, plan_.masks.size(), rows, result};
}

void StatementBatch::run_compacted(DeviceQueryResult& result, DeviceBatch batch,
                                   cl_command_queue queue, std::span<const cl_event> waits) {
    StatementLauncher& launcher = *prepared_.launcher();
    std::vector<BufferPool::Loan> loans;
    const auto borrow = [&](std::size_t row_bytes) {
        return loans.emplace_back(launcher.pool().borrow(batch.count * row_bytes)).get();
    };
    for (const Output& output : plan_.outputs) {
        batch.outputs.push_back(borrow(output.type.bytes()));
    }
    batch.masks.resize(plan_.masks.size());
    std::ranges::generate(batch.masks, [&] { return borrow(1); });
    wait_for(run_on_resident_arrays(batch, queue, waits).get());

    const Compactor& compactor = launcher.compactor();
    Compactor::Kept kept = compactor.list(queue, batch.masks[0], batch.count);
    const ResultBuffers closed_up = prepare(result, batch, kept.count);
    const Arrays<cl_mem> to{closed_up.outputs(), closed_up.masks()};
    std::vector<Event> copies;
    for (std::size_t i = 0; i < batch.outputs.size(); ++i) {
        copies.push_back(
            compactor.take(queue, kept, plan_.outputs[i].type, batch.outputs[i], to.outputs[i]));
    }
    for (std::size_t i = 1; i < batch.masks.size(); ++i) {
        copies.push_back(compactor.take(queue, kept, Type::boolean, batch.masks[i], to.masks[i]));
    }
    std::ranges::for_each(copies, wait_for, &Event::get);
    closed_up.finish(result, queue, copies.back());

    launcher.pool().give_back(std::move(kept.rows));
    for (BufferPool::Loan& loan : loans) {
        launcher.pool().give_back(std::move(loan));
    }
}

void StatementBatch::run_into(DeviceQueryResult& result, std::span<const DeviceColumn> arrays,
                              cl_command_queue queue, std::span<const cl_event> waits) {
    DeviceBatch batch = device_batch();
    for (const DeviceColumn& array : arrays) {
        plan_.inputs[batch.inputs.size()].nullable = bool(array.nulls);
        batch.inputs.push_back({array.values.get(), array.nulls.get()});
    }
    settle_nulls(plan_, prepared_.engine->pack().tables());
    refuse_any_fault([&] {
        if (plan_.masks_dropped_rows()) {
            run_compacted(result, batch, queue, waits);
            return;
        }
        const ResultBuffers buffers = prepare(result, batch, batch.count);
        batch.outputs = buffers.outputs();
        batch.masks = buffers.masks();
        buffers.finish(result, queue, run_on_resident_arrays(batch, queue, waits));
    });
}

std::vector<Column> StatementBatch::run(std::span<const DeviceColumn> arrays,
                                        cl_command_queue queue, std::span<const cl_event> waits) {
    DeviceQueryResult resident;
    run_into(resident, arrays, queue, waits);
    resident.wait();
    Arrays<SharedBytes> copied{{}, std::vector<SharedBytes>(plan_.masks.size())};
    for (const DeviceColumn& column : resident.columns) {
        const std::size_t mask = plan_.outputs[copied.outputs.size()].mask;
        if (column.nulls && !copied.masks[mask].data) {
            copied.masks[mask] = download(queue, column.nulls, column.size);
        }
        copied.outputs.push_back(download(queue, column.values, column.size * column.type.bytes()));
    }
    return columns_of(copied);
}

} // namespace texeldb::detail
