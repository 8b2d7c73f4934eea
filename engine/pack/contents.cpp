// What a pack holds, and under which names. docs/pack-format.md describes the same.

#include "pack/contents.hpp"

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/memory.hpp"
#include "base/text.hpp"
#include "column/decimals.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace texeldb::detail {
namespace {

using Json = nlohmann::json;

constexpr const char* schema_path = "schema";
constexpr const char* dictionary_text_path = "dictionary/text";
constexpr const char* dictionary_ends_path = "dictionary/ends";

/// "tables/TABLE/GROUP/NAME", where names are percent-encoded as far as HDF5 needs.
std::string path_of(const std::string& table, std::string_view group, const std::string& name) {
    const auto escaped = [](const std::string& text) {
        return text == "." ? "%2E" : replace_all(replace_all(text, "%", "%25"), "/", "%2F");
    };
    return fmt::format("tables/{}/{}/{}", escaped(table), group, escaped(name));
}

Json describe_rules(const TableDefinition& rules) {
    Json json = {{"key", rules.key},
                 {"duplicates", to_string(rules.duplicates)},
                 {"low", rules.low},
                 {"high", rules.high},
                 {"half_open", rules.half_open},
                 {"overlap", to_string(rules.overlap)},
                 {"asof", rules.asof},
                 {"tolerance", rules.tolerance ? Json(*rules.tolerance) : Json()},
                 {"method", to_string(rules.method)},
                 {"precision", to_string(rules.precision)},
                 {"log_channels", rules.log_channels},
                 {"inverses", Json::array()}};
    for (const Inverse& inverse : rules.inverses) {
        json["inverses"].push_back({{"axis", inverse.axis}, {"channel", inverse.channel}});
    }
    return json;
}

/// The library would take any value for a list of one, and null for a list of none.
const Json& list_at(const Json& json, const char* field, std::size_t most) {
    const Json& list = json.at(field);
    if (!list.is_array() || list.size() > most) {
        fail(ErrorKind::data, "'{}' is not a list of at most {}", field, most);
    }
    return list;
}

/// The library would cast any number, whether or not it fits.
template <class Integer>
Integer whole_number_at(const Json& json, const char* field) {
    const Json& number = json.at(field);
    const bool fits =
        number.is_number_unsigned()
            ? std::in_range<Integer>(number.get<std::uint64_t>())
            : number.is_number_integer() && std::in_range<Integer>(number.get<std::int64_t>());
    if (!fits) {
        fail(ErrorKind::data, "'{}' is not a whole number in its range", field);
    }
    return number.get<Integer>();
}

/// The builder leaves nulls so, and layouts count on it.
void check_nulls(const Column& column) {
    const std::size_t width = column.type().bytes();
    const auto is_zero = [](std::byte byte) { return byte == std::byte{0}; };
    for (std::size_t row = 0; row < column.nulls().size(); ++row) {
        const std::uint8_t null = column.nulls()[row];
        if (null > 1 || (null == 1 && !std::ranges::all_of(
                                          column.bytes().subspan(row * width, width), is_zero))) {
            fail(ErrorKind::data, "row {}: column '{}' has a null that is not a 1 over zeros", row,
                 column.name());
        }
    }
}

TableDefinition parse_rules(const Json& json) {
    TableDefinition rules{.key = list_at(json, "key", limits::key_columns),
                          .duplicates = parse_duplicates(json.at("duplicates").get<std::string>()),
                          .low = json.at("low"),
                          .high = json.at("high"),
                          .half_open = json.at("half_open"),
                          .overlap = parse_overlap(json.at("overlap").get<std::string>()),
                          .asof = json.at("asof"),
                          .method = parse_method(json.at("method").get<std::string>()),
                          .precision = parse_precision(json.at("precision").get<std::string>()),
                          .log_channels = list_at(json, "log_channels", limits::columns)};
    if (!json.at("tolerance").is_null()) {
        rules.tolerance = json.at("tolerance").get<double>();
    }
    for (const Json& inverse : list_at(json, "inverses", limits::axes * limits::columns)) {
        rules.inverses.push_back({inverse.at("axis"), inverse.at("channel")});
    }
    return rules;
}

Coding parse_coding(const Json& json, ColumnType type) {
    Coding coding{parse_precision(json.at("width").get<std::string>()), json.at("scale"),
                  json.at("offset"), whole_number_at<std::int32_t>(json, "least"),
                  whole_number_at<std::uint32_t>(json, "missing")};
    if (!is_narrow(coding.width) ||
        (type.element != Type::float32 && type.element != Type::float64) ||
        coding.least < -(1 << 20) || coding.least > 1 << 20 ||
        coding.missing > Coding::none_missing) {
        fail(ErrorKind::data, "a column of {} cannot have the coding {}", to_string(type),
             json.dump());
    }
    return coding;
}

/// Version 1 does not say what an axis was given in. Float32 shows in nodes such as
/// 0.10000000149011612, which fills a float32 exactly and is not a number that anyone wrote.
Precision evident_precision(const std::vector<double>& nodes) {
    const auto is_float32 = [](double node) { return static_cast<float>(node) == node; };
    const auto was_rounded = [](double node) {
        const bool fills_it = (std::bit_cast<std::uint32_t>(static_cast<float>(node)) & 0xF) != 0;
        return fills_it && !reads_back_from_float32(node);
    };
    return std::ranges::all_of(nodes, is_float32) && std::ranges::any_of(nodes, was_rounded)
               ? Precision::f32
               : Precision::f64;
}

class Writer {
public:
    void write(const PackData& pack, const ArraySink& sink) && {
        Json tables = Json::array();
        for (const Table& table : pack.tables) {
            tables.push_back(add_table(*table.data()));
        }
        const std::string schema = Json{{"tables", tables}}.dump();
        add(schema_path, Type::uint8, schema);
        add(dictionary_text_path, Type::uint8, pack.dictionary->text());
        add(dictionary_ends_path, Type::uint64, pack.dictionary->ends());
        sink(arrays_);
    }

private:
    template <class Range>
    void add(std::string path, ColumnType type, const Range& values) {
        arrays_.push_back({std::move(path), type, std::as_bytes(std::span(values))});
    }

    Json add_table(const TableData& table) {
        Json json = describe_rules(table.definition);
        json["name"] = table.name;
        json["axes"] = Json::array();
        for (std::size_t number = 0; number < table.columns.size(); ++number) {
            json["columns"].push_back(
                add_column(table.name, table.columns[number], table.coding_of(number)));
        }
        for (const Axis& axis : table.definition.axes) {
            json["axes"].push_back(add_axis(table.name, axis));
        }
        if (table.keys && table.keys->hash) {
            const PerfectHash& hash = *table.keys->hash;
            json["index"] = {
                {"version", PerfectHash::version}, {"seed", hash.seed}, {"slots", hash.slots}};
            add(path_of(table.name, "index", "pilots"), Type::uint16, hash.pilots);
        }
        if (const std::span order = table.segments.order.list(); !order.empty()) {
            json["order"] = true;
            add(path_of(table.name, "index", "order"), Type::uint32, order);
        }
        return json;
    }

    Json add_column(const std::string& table, const Column& column, const Coding* coding) {
        const Column& stored = coding != nullptr ? coding->codes : column;
        add(path_of(table, "columns", column.name()), stored.type(), stored.bytes());
        if (!column.nulls().empty()) {
            add(path_of(table, "nulls", column.name()), Type::uint8, column.nulls());
        }
        Json json = {{"name", column.name()},
                     {"type", to_string(column.type())},
                     {"unit", column.unit()},
                     {"nulls", !column.nulls().empty()}};
        if (coding != nullptr) {
            json["coding"] = {{"width", to_string(coding->width)},
                              {"scale", coding->scale},
                              {"offset", coding->offset},
                              {"least", coding->least},
                              {"missing", coding->missing}};
        }
        return json;
    }

    Json add_axis(const std::string& table, const Axis& axis) {
        add(path_of(table, "axes", axis.name), Type::float64, axis.nodes);
        Json json = {
            {"name", axis.name},     {"unit", axis.unit}, {"edge", to_string(axis.edge)},
            {"period", axis.period}, {"log", axis.log},   {"precision", to_string(axis.precision)}};
        if (axis.method) {
            json["method"] = to_string(*axis.method);
        }
        if (axis.time) {
            json["time"] = {{"epoch", axis.time->epoch.microseconds},
                            {"microseconds_per_unit", axis.time->microseconds_per_unit},
                            {"julian_before_1582", axis.time->julian_before_1582}};
        }
        if (axis.input) {
            json["input_edge"] = to_string(axis.input->edge);
            add(path_of(table, "input_from", axis.name), Type::float64, axis.input->from);
            add(path_of(table, "input_to", axis.name), Type::float64, axis.input->to);
        }
        return json;
    }

    std::vector<NamedArray> arrays_;
};

class Reader {
public:
    explicit Reader(const ArraySource& source) : source_(source) {}

    PackData read() && {
        SharedBytes text = source_(dictionary_text_path, Type::uint8);
        pack_.dictionary = std::make_shared<Dictionary>(
            std::move(text), source_(dictionary_ends_path, Type::uint64));
        const Json schema = Json::parse(read_vector<std::uint8_t>(schema_path));
        for (const Json& table : list_at(schema, "tables", limits::tables)) {
            const std::string name = table.at("name");
            pack_.add(
                at_place(fmt::format("table '{}'", name), [&] { return read_table(name, table); }));
        }
        return std::move(pack_);
    }

private:
    template <class T>
    [[nodiscard]] std::vector<T> read_vector(const std::string& path) const {
        const SharedBytes bytes = source_(path, type_of<T>());
        const std::span stored(static_cast<const T*>(bytes.data.get()), bytes.size / sizeof(T));
        std::vector<T> values = room_for<T>(stored.size());
        values.assign(stored.begin(), stored.end());
        return values;
    }

    [[nodiscard]] Table read_table(const std::string& name, const Json& json) const {
        TableData table{.name = name, .definition = parse_rules(json)};
        for (const Json& column : list_at(json, "columns", limits::columns)) {
            add_column(table, column);
        }
        for (const Json& axis : list_at(json, "axes", limits::axes)) {
            table.definition.axes.push_back(read_axis(name, axis));
        }
        if (table.kind() != TableKind::grid && table.definition.precision != Precision::f32) {
            fail(ErrorKind::data, "it has a precision, but no axes");
        }
        return finish_table(std::move(table), name_row_by_number, read_indexes(name, json));
    }

    [[nodiscard]] StoredIndexes read_indexes(const std::string& table, const Json& json) const {
        StoredIndexes stored;
        if (json.contains("index") && json["index"].at("version") == PerfectHash::version) {
            stored.hash =
                PerfectHash{whole_number_at<std::uint64_t>(json["index"], "seed"),
                            whole_number_at<std::uint32_t>(json["index"], "slots"),
                            read_vector<std::uint16_t>(path_of(table, "index", "pilots"))};
        }
        if (json.value("order", false)) {
            stored.order = PlaceRows(source_(path_of(table, "index", "order"), Type::uint32));
        }
        return stored;
    }

    void add_column(TableData& table, const Json& json) const {
        const ColumnType type = parse_type(json.at("type").get<std::string>());
        if (!json.contains("coding")) {
            check_nulls(table.columns.emplace_back(read_column(table.name, json, type)));
            return;
        }
        Coding coding = parse_coding(json["coding"], type);
        coding.codes = read_column(table.name, json, {coding.code_type(), type.length});
        check_nulls(coding.codes);
        table.columns.push_back(coding.decoded(type.element));
        table.codings[coding.codes.name()] = coding;
    }

    [[nodiscard]] Column read_column(const std::string& table, const Json& json,
                                     ColumnType type) const {
        const std::string name = json.at("name");
        const Column column(name, type, source_(path_of(table, "columns", name), type),
                            type == Type::string ? pack_.dictionary : nullptr);
        return column.with_unit(json.at("unit"))
            .with_nulls(json.at("nulls") ? source_(path_of(table, "nulls", name), Type::uint8)
                                         : SharedBytes{});
    }

    [[nodiscard]] Axis read_axis(const std::string& table, const Json& json) const {
        const std::string name = json.at("name");
        Axis axis{.name = name,
                  .nodes = read_vector<double>(path_of(table, "axes", name)),
                  .unit = json.at("unit"),
                  .edge = parse_edge(json.at("edge").get<std::string>()),
                  .period = json.at("period"),
                  .log = json.at("log")};
        if (axis.edge != Edge::wrap && axis.period != 0) {
            fail(ErrorKind::data, "axis '{}' has a period, but does not wrap", name);
        }
        axis.precision = json.contains("precision")
                             ? parse_precision(json["precision"].get<std::string>())
                             : evident_precision(axis.nodes);
        if (json.contains("method")) {
            axis.method = parse_method(json["method"].get<std::string>());
        }
        if (json.contains("time")) {
            axis.time = TimeScale{{whole_number_at<std::int64_t>(json["time"], "epoch")},
                                  json["time"].at("microseconds_per_unit"),
                                  json["time"].value("julian_before_1582", false)};
        }
        if (json.contains("input_edge")) {
            axis.input = InputCurve{read_vector<double>(path_of(table, "input_from", name)),
                                    read_vector<double>(path_of(table, "input_to", name)),
                                    parse_edge(json["input_edge"].get<std::string>())};
        }
        return axis;
    }

    const ArraySource& source_;
    PackData pack_;
};

} // namespace

void write_contents(const PackData& pack, const ArraySink& sink) { Writer().write(pack, sink); }

PackData read_contents(const ArraySource& source) {
    try {
        return Reader(source).read();
    } catch (const Json::exception& error) {
        fail(ErrorKind::data, "its schema is wrong: {}", error.what());
    }
}

} // namespace texeldb::detail
