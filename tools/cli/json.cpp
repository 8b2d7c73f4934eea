#include "json.hpp"

#include "columns.hpp"
#include "describe.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace texeldb::cli {
namespace {

using Json = nlohmann::ordered_json;

/// File names and drivers' strings need not be UTF-8.
std::string dump(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

template <class T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

Json axis_json(const Table& table, std::size_t index) {
    const Axis& axis = table.definition().axes[index];
    const auto [first, last] = ends_of(table, axis);
    Json json{{"name", axis.name},
              {"unit", axis.unit},
              {"nodes", axis.nodes.size()},
              {"first", first},
              {"last", last},
              {"spacing", to_string(table.spacing(index))},
              {"edge", to_string(axis.edge)},
              {"period", axis.edge == Edge::wrap ? Json(axis.period) : Json()},
              {"log", axis.log},
              {"precision", to_string(axis.precision)},
              {"origin", table.origin(index)}};
    if (axis.time) {
        json["time"] = {{"epoch", iso_8601(axis.time->epoch)},
                        {"microseconds_per_unit", axis.time->microseconds_per_unit}};
    }
    if (axis.input) {
        json["input_curve"] = {{"points", axis.input->from.size()},
                               {"first", axis.input->from.front()},
                               {"last", axis.input->from.back()},
                               {"edge", to_string(axis.input->edge)}};
    }
    return json;
}

Json grid_json(const Table& table) {
    const TableDefinition& definition = table.definition();
    Json json{{"method", describe_method(definition)},
              {"precision", to_string(definition.precision)},
              {"axes", Json::array()},
              {"log_channels", definition.log_channels},
              {"inverses", Json::array()}};
    for (std::size_t i = 0; i < definition.axes.size(); ++i) {
        json["axes"].push_back(axis_json(table, i));
    }
    for (const Inverse& inverse : definition.inverses) {
        json["inverses"].push_back({{"axis", inverse.axis}, {"channel", inverse.channel}});
    }
    return json;
}

/// The fields that only the table's kind has.
Json rules_json(const Table& table) {
    const TableDefinition& definition = table.definition();
    switch (table.kind()) {
    case TableKind::key:
        return {{"duplicates", to_string(definition.duplicates)}};
    case TableKind::range:
        return {{"range", Json::array({definition.low, definition.high})},
                {"half_open", definition.half_open},
                {"overlap", to_string(definition.overlap)}};
    case TableKind::asof:
        return {{"asof", definition.asof},
                {"tolerance", or_null(definition.tolerance)},
                {"duplicates", to_string(definition.duplicates)}};
    case TableKind::grid:
        return grid_json(table);
    default:
        return Json::object();
    }
}

Json table_json(const Table& table, const TablePlacement& placement) {
    Json json{{"name", table.name()},
              {"kind", to_string(table.kind())},
              {"rows", table.rows()},
              {"identifier", placement.identifier},
              {"device_bytes", placement.bytes},
              {"row_bytes", placement.row_bytes},
              {"layout", placement.layout},
              {"key", table.definition().key}};
    json.update(rules_json(table));
    Json& columns = json["columns"] = Json::array();
    for (std::size_t i = 0; i < table.columns().size(); ++i) {
        const Column& column = table.columns()[i];
        const auto narrow = table.kept_as(column.name());
        columns.push_back({{"name", column.name()},
                           {"type", to_string(column.type())},
                           {"unit", column.unit()},
                           {"nulls", with_missing_as_null(table, column).null_count()},
                           {"identifier", placement.column_identifiers.at(i)}});
        if (narrow) {
            columns.back()["kept_as"] = to_string(*narrow);
        }
    }
    return json;
}

Json device_json(const DeviceInfo& device, std::size_t index, bool chosen) {
    return {{"index", index},
            {"name", device.name},
            {"kind", to_string(device.kind)},
            {"chosen", chosen},
            {"usable", device.unusable.empty()},
            {"problem", device.unusable},
            {"vendor", device.vendor},
            {"platform", device.platform},
            {"driver", device.driver},
            {"version", device.version},
            {"compute_units", device.compute_units},
            {"memory_bytes", device.memory_bytes},
            {"max_allocation_bytes", device.max_allocation_bytes},
            {"local_memory_bytes", device.local_memory_bytes},
            {"reported_cache_bytes", device.reported_cache_bytes},
            {"max_work_group_size", device.max_work_group_size},
            {"fp64", device.fp64},
            {"images", device.images},
            {"max_image_width", device.max_image_width},
            {"max_image_height", device.max_image_height},
            {"max_image_buffer_texels", device.max_image_buffer_texels}};
}

} // namespace

std::string to_json(const Pack& pack, const Table* only) {
    const std::vector<TablePlacement> placed = placements(pack);
    Json tables = Json::array();
    for (std::size_t i = 0; i < placed.size(); ++i) {
        const Table& table = pack.tables()[i];
        if (only == nullptr || only == &table) {
            tables.push_back(table_json(table, placed[i]));
        }
    }
    const PackFile& file = pack.file().value();
    return dump({{"file", file.path.string()},
                 {"format_version", file.format_version},
                 {"bytes", file.bytes},
                 {"checksum", fmt::format("{:016x}", file.checksum)},
                 {"strings", pack.dictionary().size()},
                 {"tables", tables}});
}

std::string to_json(const TuneReport& report) {
    Json trials = Json::array();
    for (const Trial& trial : report.trials) {
        const bool works = trial.rejected.empty();
        trials.push_back({{"candidate", to_string(trial.candidate)},
                          {"per_second", works ? Json(trial.per_second) : Json()},
                          {"rejected", works ? Json() : Json(trial.rejected)}});
    }
    return dump({{"device", report.device.name},
                 {"driver", report.device.driver},
                 {"trials", trials},
                 {"winner", report.winner},
                 {"stored", report.stored}});
}

std::string to_json(const DeviceList& list, const DeviceChoice& choice) {
    Json devices = Json::array();
    for (std::size_t i = 0; i < list.devices.size(); ++i) {
        devices.push_back(device_json(list.devices[i], i, choice.index == i));
    }
    return dump({{"devices", devices},
                 {"skipped", list.skipped},
                 {"chosen", or_null(choice.index)},
                 {"reason", choice.reason}});
}

} // namespace texeldb::cli
