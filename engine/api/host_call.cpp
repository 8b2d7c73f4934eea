#include "api/host_call.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "pack/pack_data.hpp"

#include <algorithm>
#include <tuple>

namespace texeldb::detail {
namespace {

std::vector<ColumnView> arrays_of(const Bags& bags) {
    std::vector<ColumnView> arrays = bags.ids.columns;
    if (bags.weights) {
        arrays.push_back(*bags.weights);
    }
    return arrays;
}

void check_output(const OutputView& view, const Output& output, std::size_t count) {
    const bool flat =
        view.type == ColumnType(output.type.element) && view.size == count * output.type.length;
    const bool as_codes = output.type == Type::string && view.type == Type::uint32;
    if (!flat && ((view.type != output.type && !as_codes) || view.size != count)) {
        fail(ErrorKind::data, "result column '{}' needs {} rows of {}, but was given {} of {}",
             output.name, count, to_string(output.type), view.size, to_string(view.type));
    }
    if (output.mask != 0 && view.nulls == nullptr && count != 0) {
        fail(ErrorKind::data,
             "result column '{}' can be null where a query is found, so it needs a null mask",
             output.name);
    }
}

/// Answers that were written over queries not yet read would make wrong ones of those.
void refuse_overlap(const ResultView& outputs, std::span<const ColumnView> queries) {
    const auto refuse = [&](const void* written, std::size_t bytes) {
        const auto meets = [&](const void* read, std::size_t read_bytes) {
            const auto a = reinterpret_cast<std::uintptr_t>(written);
            const auto b = reinterpret_cast<std::uintptr_t>(read);
            return a != 0 && b != 0 && std::max(a, b) < std::min(a + bytes, b + read_bytes);
        };
        for (std::size_t i = 0; i < queries.size(); ++i) {
            const ColumnView& query = queries[i];
            const std::size_t width = query.holds_text() ? sizeof(char*) : query.type().bytes();
            if (meets(query.data(), query.size() * width) || meets(query.nulls(), query.size())) {
                fail(ErrorKind::usage, "the result shares memory with query column {}", i + 1);
            }
        }
    };
    for (const OutputView& column : outputs.columns) {
        refuse(column.values, column.size * column.type.bytes());
        refuse(column.nulls, column.size);
    }
    refuse(outputs.missing.data(), outputs.missing.size());
    refuse(outputs.rows.data(), outputs.rows.size_bytes());
}

/// Nor may one array of answers be written over another, unless both are the same mask.
void refuse_shared_outputs(const Plan& plan, std::span<const OutputView> views,
                           std::span<std::uint8_t> missing) {
    std::vector<std::tuple<std::uintptr_t, std::size_t, std::size_t>> written;
    const auto add = [&](const void* memory, std::size_t bytes, std::size_t content) {
        if (memory != nullptr && bytes != 0) {
            written.emplace_back(reinterpret_cast<std::uintptr_t>(memory), bytes, content);
        }
    };
    add(missing.data(), missing.size(), 0);
    for (std::size_t i = 0; i < views.size(); ++i) {
        add(views[i].values, views[i].size * views[i].type.bytes(), plan.masks.size() + i);
        add(views[i].nulls, missing.size(), plan.outputs[i].mask);
    }
    std::ranges::sort(written);
    const auto clash = [](const auto& one, const auto& next) {
        return one != next && std::get<0>(one) + std::get<1>(one) > std::get<0>(next);
    };
    if (std::ranges::adjacent_find(written, clash) != written.end()) {
        fail(ErrorKind::usage, "one array of the result shares memory with another");
    }
}

} // namespace

Subject subject_of(const Engine& engine, std::size_t table) {
    return {*engine.pack().tables()[table].data(), table, engine.pack().data()->dictionary};
}

std::size_t count_bags(std::size_t ids, std::size_t length, std::optional<std::size_t> offsets) {
    if ((length != 0) == offsets.has_value()) {
        fail(ErrorKind::usage, "bags need either a length or offsets");
    }
    if (length != 0 && ids % length != 0) {
        fail(ErrorKind::data, "{} ids are not whole bags of {}", ids, length);
    }
    return offsets ? *offsets - 1 : ids / length;
}

HostCall::HostCall(const Engine& engine, std::size_t table, const Queries& queries,
                   const LookupOptions& options)
    : engine_(engine), subject_(subject_of(engine, table)),
      batch_{.arrays = queries.columns, .progress = options.progress},
      request_(request_lookup(subject_, batch_.arrays, options)),
      last_is_rows_(options.row_numbers) {
    batch_.count = batch_.arrays[0].size();
    if (options.strict) {
        strict_parameters_ = parameters_of(subject_.table, options.by_row);
        for (Parameter& parameter : strict_parameters_) {
            parameter.name = options.inverse && options.inverse->axis == parameter.name
                                 ? options.inverse->channel
                                 : parameter.name;
        }
    }
    wait_for_all(options.wait_for);
}

HostCall::HostCall(const Engine& engine, std::size_t table, const Bags& bags,
                   const BagOptions& options)
    : engine_(engine), subject_(subject_of(engine, table)),
      batch_{
          .arrays = arrays_of(bags), .ids_per_answer = bags.length, .progress = options.progress},
      request_(request_bags(subject_, batch_.arrays,
                            bags.offsets ? std::optional(Type::uint64) : std::nullopt,
                            bags.weights.has_value(), options)) {
    wait_for_all(options.wait_for);
    const std::size_t ids = batch_.arrays[0].size();
    if (bags.offsets) {
        batch_.offsets = checked_offsets(*bags.offsets, ids);
    }
    batch_.count = count_bags(ids, bags.length,
                              bags.offsets ? std::optional(bags.offsets->size()) : std::nullopt);
    if (options.strict) {
        require_rows(engine, table, bags.ids, options.by_row);
    }
}

std::string HostCall::into(std::vector<std::byte*> outputs, std::vector<std::uint8_t*> masks) {
    batch_.outputs = std::move(outputs);
    batch_.masks = std::move(masks);
    std::string note = engine_.run(request_, batch_);
    if (!strict_parameters_.empty()) {
        refuse_first_miss();
    }
    return note;
}

void HostCall::refuse_first_miss() const {
    const std::span missing(batch_.masks[0], batch_.count);
    const auto query = static_cast<std::size_t>(std::ranges::find(missing, 1) - missing.begin());
    if (query == missing.size()) {
        return;
    }
    std::vector<std::string> parts;
    for (const Parameter& parameter : strict_parameters_) {
        ColumnView array = batch_.arrays[parts.size()];
        if (array.type() == Type::string && !array.holds_text() && array.dictionary() == nullptr) {
            array = {array.type(), array.data(), array.size(), array.nulls(),
                     subject_.dictionary.get()};
        }
        parts.push_back(parameter.name + " = " +
                        (array.is_null(query) ? "null" : array.format(query)));
    }
    fail(ErrorKind::data, "query {} ({}) has no answer", query, join(parts));
}

Result HostCall::to_result() {
    const Plan& plan = request_.plan;
    std::vector<std::uint8_t*> mask_memory;
    std::vector<SharedBytes> masks(plan.masks.size());
    std::ranges::generate(masks, [&] { return allocate_listed(batch_.count, mask_memory); });

    std::vector<std::byte*> output_memory;
    Result result{.missing = Column("missing", Type::boolean, masks[0])};
    for (const Output& output : plan.outputs) {
        const Column column(output.name, output.type,
                            allocate_listed(batch_.count * output.type.bytes(), output_memory),
                            output.type == Type::string ? subject_.dictionary : nullptr);
        const auto source = std::ranges::find(subject_.table.columns, output.name, &Column::name);
        result.columns.push_back(
            column.with_nulls(masks[output.mask])
                .with_unit(source != subject_.table.columns.end() ? source->unit() : ""));
    }
    if (last_is_rows_) {
        result.rows = result.columns.back();
        result.columns.pop_back();
    }
    result.note = into(std::move(output_memory), std::move(mask_memory));
    return result;
}

std::string HostCall::into(const ResultView& result) {
    const Plan& plan = request_.plan;
    std::vector<OutputView> views = result.columns;
    if (last_is_rows_) {
        views.emplace_back(Type::uint32, result.rows.data(), result.rows.size());
    }
    if (views.size() != plan.outputs.size() || result.missing.size() != batch_.count) {
        fail(ErrorKind::data,
             "the result needs {} columns and {} bytes for `missing`, but has {} and {}",
             plan.outputs.size() - (last_is_rows_ ? 1 : 0), batch_.count, result.columns.size(),
             result.missing.size());
    }
    refuse_overlap(result, batch_.arrays);
    std::vector<std::byte*> outputs;
    std::vector<std::uint8_t*> masks(plan.masks.size());
    masks[0] = result.missing.data();
    for (std::size_t i = 0; i < views.size(); ++i) {
        check_output(views[i], plan.outputs[i], batch_.count);
        outputs.push_back(static_cast<std::byte*>(views[i].values));
        std::uint8_t*& mask = masks[plan.outputs[i].mask];
        mask = mask != nullptr ? mask : views[i].nulls;
    }
    refuse_shared_outputs(plan, views, result.missing);
    std::string note = into(std::move(outputs), masks);
    for (std::size_t i = 0; i < views.size(); ++i) {
        if (const std::uint8_t* mask = masks[plan.outputs[i].mask];
            views[i].nulls != nullptr && views[i].nulls != mask) {
            std::copy_n(mask, batch_.count, views[i].nulls);
        }
    }
    return note;
}

void require_rows(const Engine& engine, std::size_t table, const Queries& ids, bool by_row) {
    at_place("among the bags' ids", [&] {
        HostCall(engine, table, ids, {.values = false, .by_row = by_row, .strict = true})
            .to_result();
    });
}

} // namespace texeldb::detail
