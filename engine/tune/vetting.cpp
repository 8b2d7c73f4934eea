#include "tune/vetting.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/values.hpp"
#include "device/disk_cache.hpp"
#include "run/lookups.hpp"
#include "tune/sample_queries.hpp"

#include <bit>
#include <cmath>
#include <random>
#include <set>

namespace texeldb::detail {
namespace {

constexpr std::size_t vetted_queries = 1024;
constexpr std::size_t most_vetted_columns = 32;

std::string sort_of(const Table& table, const std::string& column) {
    const std::optional<Precision> narrow = table.kept_as(column);
    return to_string(table.column(column).type()) + (narrow ? " as " + to_string(*narrow) : "");
}

/// Equal for tables whose lookups ask the same things of a driver.
std::string likeness(const Table& table, const StoragePlan& storage) {
    const TableDefinition& rules = table.definition();
    std::string key =
        fmt::format("{} {} {} {} {} {} {} {} {}", to_string(storage.storage),
                    storage.image_format(), std::bit_width(storage.texels) / 4,
                    to_string(table.kind()), rules.key.size(), rules.tolerance.has_value(),
                    describe_method(rules), to_string(rules.precision), rules.log_channels.empty());
    for (std::size_t number = 0; number < rules.axes.size(); ++number) {
        const Axis& axis = rules.axes[number];
        key += fmt::format(", {} {} {} {}", to_string(table.spacing(number)), to_string(axis.edge),
                           axis.log, axis.input.has_value());
    }
    std::set<std::string> types;
    for (const Column& column : table.columns()) {
        types.insert(sort_of(table, column.name()));
    }
    return key + ": " + join(std::vector(types.begin(), types.end()));
}

/// Changes every eighth query, so that it probably has no answer or lies beyond an edge.
Column with_strays(const Column& queries, const Axis* axis, std::mt19937& random) {
    const Type type = queries.type().element;
    if (type == Type::string || type == Type::boolean) {
        return queries;
    }
    std::vector bytes(queries.bytes().begin(), queries.bytes().end());
    for (std::size_t row = random() % 8; row < queries.size(); row += 8) {
        if (axis == nullptr) {
            bytes[row * size_of(type) + random() % size_of(type)] ^= std::byte{1} << random() % 8;
            continue;
        }
        const std::vector<double>& nodes = axis->input ? axis->input->from : axis->nodes;
        const std::size_t inner = std::min<std::size_t>(1, nodes.size() - 1);
        const double beyond =
            random() % 2 == 0
                ? std::lerp(nodes.front(), nodes[inner], -0.07)
                : std::lerp(nodes.back(), nodes.rbegin()[static_cast<std::ptrdiff_t>(inner)],
                            -0.07);
        type == Type::float32 ? store(bytes.data(), row, static_cast<float>(beyond))
                              : store(bytes.data(), row, beyond);
    }
    return with_values(queries, type, SharedBytes::of(std::move(bytes)), nullptr);
}

std::vector<Column> testing_queries(const Table& table) {
    std::vector<Column> queries = sample_queries(table, vetted_queries);
    const std::vector<Axis>& axes = table.definition().axes;
    const std::size_t first_axis = queries.size() - axes.size();
    std::mt19937 random(1);
    for (std::size_t i = 0; i < queries.size(); ++i) {
        queries[i] =
            with_strays(queries[i], i < first_axis ? nullptr : &axes[i - first_axis], random);
    }
    return queries;
}

/// A kernel for thousands of columns would take minutes to compile.
std::vector<std::string> one_column_of_each_sort(const Table& table) {
    std::set<std::pair<std::string, bool>> seen;
    std::vector<std::string> names = table.value_names();
    std::erase_if(names, [&](const std::string& name) {
        const bool is_in_logs = std::ranges::count(table.definition().log_channels, name) != 0;
        return !seen.emplace(sort_of(table, name), is_in_logs).second;
    });
    names.resize(std::min(names.size(), most_vetted_columns));
    return names;
}

} // namespace

Result sample_answers(const Executor& executor, std::size_t table) {
    const Table& asked = executor.pack().tables()[table];
    const std::vector<Column> queries = testing_queries(asked);
    Result result;
    result.note = run_lookup(executor, table, arrays_of(Queries(queries)),
                             {.columns = one_column_of_each_sort(asked)}, &result);
    return result;
}

void vet(const Pack& pack, const DeviceTables& tables) {
    const DeviceInfo& info = tables.device->info();
    std::vector<std::string> passed;
    for (std::size_t number = 0; number < pack.tables().size(); ++number) {
        const Table& table = pack.tables()[number];
        const std::string key = likeness(table, tables.store.plan());
        if (table.rows() == 0 || std::ranges::count(passed, key) != 0 ||
            disk_cache::load(info, "vetted", key)) {
            continue;
        }
        auto twin = std::make_unique<DeviceTables>(tables, tables.layouts, tables.store, true);
        const std::string wrong =
            first_difference(table, sample_answers(Executor(pack, std::move(twin), ""), number),
                             sample_answers(Executor(pack, nullptr, ""), number));
        if (!wrong.empty()) {
            throw WrongAnswers(wrong);
        }
        passed.push_back(key);
    }
    for (const std::string& key : passed) {
        disk_cache::store(info, "vetted", key, "passed");
    }
}

} // namespace texeldb::detail
