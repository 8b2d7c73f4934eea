#include "run/lookups.hpp"

#include "base/fail.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "column/identifiers.hpp"
#include "plan/lookups.hpp"
#include "plan/signer.hpp"

namespace texeldb::detail {
namespace {

void check_resident(const Executor& executor, std::span<const Array> arrays) {
    for (std::size_t i = 0; i < arrays.size() && arrays[i].resident != nullptr; ++i) {
        executor.check(arrays[i], "query column " + std::to_string(i + 1));
    }
}

/// Equal for lookups in one pack that have the same plan, or that are refused alike.
std::string key_of(std::size_t table, std::span<const Array> queries,
                   const LookupOptions& options) {
    const auto has_all_rows = [&](const Array& each) {
        return each.view.size() == queries[0].view.size();
    };
    Signer key;
    key.add(table, queries.size(), std::ranges::all_of(queries, has_all_rows),
            options.values | options.row_numbers << 1 | options.by_row << 2 |
                options.gradient << 3 | options.strict << 4 | options.inverse.has_value() << 5,
            options.direction, options.exact, options.columns);
    for (const Array& array : queries) {
        key.add(array.view.type(), array.view.nulls() != nullptr);
    }
    if (options.inverse) {
        key.add(options.inverse->axis, options.inverse->channel);
    }
    return std::move(key.text);
}

/// Reads the arrays that spell addresses or UUIDs. The columns hold what they then show.
std::vector<Column> read_identifiers(const Executor& executor, const TableData& table, bool by_row,
                                     std::span<Array> arrays) {
    std::vector<Column> read;
    if (by_row || (!table.addresses && table.key_parts.size() == table.definition.key.size())) {
        return read;
    }
    const std::vector<Parameter> parameters = table.parameters();
    for (std::size_t i = 0; i < std::min(parameters.size(), arrays.size()); ++i) {
        const Type type = parameters[i].type;
        ColumnView& view = arrays[i].view;
        const bool is_spelt = !is_integer(view.type().element) || view.type().is_vector();
        if (is_128_bit(type) && arrays[i].resident == nullptr && is_spelt &&
            can_become(type, view.type())) {
            view = read.emplace_back(
                as_128_bits(parameters[i].name, view, type, executor.dictionary().get()));
        }
    }
    return read;
}

std::string cell_text(const Executor& executor, const Array& array, std::size_t row) {
    if (array.resident != nullptr) {
        return cell_text(executor, ColumnView(executor.download(*array.resident, row, row + 1)), 0);
    }
    ColumnView view = array.view;
    if (view.type() == Type::string && !view.holds_text() && view.dictionary() == nullptr) {
        view = {view.type(), view.data(), view.size(), view.nulls(), executor.dictionary().get()};
    }
    return view.is_null(row) ? "null" : view.format(row);
}

[[noreturn]] void refuse_query(const Executor& executor, const TableData& table,
                               std::span<const Array> queries, const LookupOptions& options,
                               std::size_t checks, Fault fault) {
    const std::vector<Parameter> parameters = parameters_of(table, options.by_row);
    if (fault.check < checks) {
        const Array& keys = queries[fault.check];
        fail(ErrorKind::data,
             "query column '{}' holds {}, and {}; give integers, from a source that has all their "
             "digits",
             parameters[fault.check].name, cell_text(executor, keys, fault.row),
             why_blurred(keys.view.type().element));
    }
    std::vector<std::string> parts;
    for (const Parameter& parameter : parameters) {
        const bool is_inverted = options.inverse && options.inverse->axis == parameter.name;
        parts.push_back(fmt::format("{} = {}",
                                    is_inverted ? options.inverse->channel : parameter.name,
                                    cell_text(executor, queries[parts.size()], fault.row)));
    }
    fail(ErrorKind::data, "query {} ({}) has no answer", fault.row, join(parts));
}

std::size_t count_bags(const BasicBags<Array>& bags, std::size_t ids) {
    if ((bags.length != 0) == bags.offsets.has_value()) {
        fail(ErrorKind::usage, "bags need either a length or offsets");
    }
    if (bags.offsets) {
        const ColumnView& offsets = bags.offsets->view;
        if (offsets.type().is_vector() || !is_integer(offsets.type().element) ||
            offsets.size() == 0 || offsets.nulls() != nullptr) {
            fail(ErrorKind::data,
                 "the offsets are {} of {}, but must be integers without nulls, one more than "
                 "there are bags",
                 offsets.size(), to_string(offsets.type()));
        }
        return offsets.size() - 1;
    }
    if (ids % bags.length != 0) {
        fail(ErrorKind::data, "{} ids are not whole bags of {}", ids, bags.length);
    }
    return ids / bags.length;
}

} // namespace

std::string run_lookup(const Executor& executor, std::size_t table, std::vector<Array> queries,
                       const LookupOptions& options, Destination destination) {
    const TableData& data = *executor.pack().tables()[table].data();
    const std::vector<Column> held = read_identifiers(executor, data, options.by_row, queries);
    check_resident(executor, queries);
    const auto plan = [&] {
        return plan_lookup({data, table}, transformed(queries, &Array::view), options);
    };
    Job job{.routine = executor.routine(key_of(table, queries, options), plan),
            .arrays = queries,
            .batch = {.count = queries[0].view.size(), .progress = options.progress},
            .waits = {options.wait_for.begin(), options.wait_for.end()},
            .cuda = options.cuda};
    const std::size_t checks = job.routine->plan.reporting.checks;
    try {
        return executor.run(std::move(job), destination).note;
    } catch (const Faulted& faulted) {
        refuse_query(executor, data, queries, options, checks, faulted.fault);
    }
}

std::string run_bags(const Executor& executor, std::size_t table, const BasicBags<Array>& bags,
                     const BagOptions& options, Destination destination) {
    const TableData& data = *executor.pack().tables()[table].data();
    std::vector<Array> ids = bags.ids.columns;
    const std::vector<Column> held = read_identifiers(executor, data, options.by_row, ids);
    Job job{.routine = {},
            .arrays = ids,
            .waits = {options.wait_for.begin(), options.wait_for.end()},
            .cuda = options.cuda};
    if (bags.weights) {
        job.arrays.push_back(*bags.weights);
    }
    check_resident(executor, job.arrays);
    job.routine = std::make_shared<Routine>(
        plan_bags({data, table}, transformed(job.arrays, &Array::view), bags.offsets.has_value(),
                  bags.weights.has_value(), options));
    job.batch = {.count = count_bags(bags, ids[0].view.size()),
                 .ids_per_answer = bags.length,
                 .progress = options.progress};
    if (bags.offsets) {
        executor.check(*bags.offsets, "the array of offsets");
        job.arrays.push_back(*bags.offsets);
    }
    if (options.strict || job.routine->plan.bags->has_doubtful_ids) {
        Result on_host;
        DeviceResult on_device;
        at_place("among the bags' ids", [&] {
            run_lookup(executor, table, ids,
                       {.values = false,
                        .by_row = options.by_row,
                        .strict = options.strict,
                        .wait_for = options.wait_for,
                        .cuda = options.cuda},
                       ids[0].resident != nullptr ? Destination(&on_device) : &on_host);
        });
    }
    return executor.run(std::move(job), destination).note;
}

} // namespace texeldb::detail
