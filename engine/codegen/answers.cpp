#include "codegen/answers.hpp"

#include "accessors/fields.hpp"
#include "accessors/grid_accessors.hpp"
#include "accessors/record_reader.hpp"
#include "accessors/row_accessors.hpp"
#include "base/text.hpp"
#include "codegen/fetches.hpp"
#include "plan/nulls.hpp"

#include <algorithm>

namespace texeldb::detail {

std::vector<std::string> AnswerWriter::input_parameters(std::string_view qualifier) const {
    std::vector<std::string> parameters;
    for (std::size_t i = 0; i < plan_.inputs.size(); ++i) {
        const std::size_t bytes = std::min<std::size_t>(plan_.inputs[i].type.bytes(), 8);
        parameters.push_back(
            fmt::format("GLOBAL const {}*{} in{}", unsigned_type(bytes), qualifier, i));
        if (plan_.inputs[i].nullable) {
            parameters.push_back(fmt::format("GLOBAL const u8*{} in{}_null", qualifier, i));
        }
    }
    if (plan_.statement) {
        parameters.push_back(fmt::format("GLOBAL const u64*{} bindings", qualifier));
        parameters.emplace_back("u64 position");
    }
    return parameters;
}

/// The nodes that pass corners through local memory.
std::vector<NodeId> AnswerWriter::exchanges() const {
    std::vector<NodeId> nodes;
    for (NodeId id = 0; id < plan_.nodes.size() && shape_.cooperative; ++id) {
        if (live_[id] && plan_.nodes[id].as<Sample>() != nullptr) {
            nodes.push_back(id);
        }
    }
    return nodes;
}

/// Each node gets accessors of its own that read only the columns it is asked for.
void AnswerWriter::write_accessors(NodeId id) {
    const std::string prefix = prefix_of(id);
    const bool prefetches = std::ranges::any_of(stages_, [&](const LookAheadStage& stage) {
        return stage.asks_for_index(id) || stage.asks_for_values(id);
    });
    std::visit(
        Overloaded{
            [&](const Match& match) {
                RowShape row{prefix + "_row", {}, true, prefetches, match.is_directed()};
                for (const std::size_t column : columns_read(plan_, live_, id)) {
                    row.fields.emplace_back(column, fmt::format("c{}", column));
                }
                write_row_accessors(out_, layouts_[match.table], prefix, row);
            },
            [&](const Coordinate&) { out_.include("batch/coordinate.cl"); },
            [&](const Sample& sample) {
                const TableLayout& grid = layouts_[sample.table];
                write_grid_accessors(out_, grid, prefix,
                                     {columns_read(plan_, live_, id),
                                      {},
                                      shape_.cooperative ? shape_.group_size : 0,
                                      prefetches,
                                      shape_.vectorised,
                                      plan_.coordinate_forms(grid.data(), sample.arguments)});
            },
            [&](const Inversion& inversion) {
                const TableData& table = layouts_[inversion.table].data();
                const std::string& channel = table.definition.inverses[inversion.inverse].channel;
                write_grid_accessors(out_, layouts_[inversion.table], prefix,
                                     {.channels = {table.column_index(channel)},
                                      .inverses = {inversion.inverse},
                                      .forms = plan_.coordinate_forms(table, inversion.arguments)});
            },
            [](const auto&) {},
        },
        plan_.nodes[id].operation);
}

std::string AnswerWriter::arguments(std::span<const NodeId> nodes, const TableData& table) const {
    std::vector<std::string> expressions{"db"};
    const NodeId* next = nodes.data();
    for (const Parameter& parameter : table.parameters()) {
        const NodeId id = *next++;
        const std::string& value = values_[id].value;
        if (is_128_bit(parameter.type)) {
            expressions.push_back(
                fmt::format("texeldb_u128_of({}, {})", value, values_[*next++].value));
        } else if (table.kind() == TableKind::grid && plan_.nodes[id].type == Type::float64) {
            expressions.push_back(fmt::format("texeldb_f64_to_double({})", value));
        } else {
            expressions.push_back(value);
        }
    }
    return join(expressions);
}

std::string AnswerWriter::none_null(std::span<const NodeId> nodes) const {
    std::string expression = "true";
    for (const NodeId id : nodes) {
        expression += fmt::format(" & !{}", values_[id].null);
    }
    return expression;
}

AnswerWriter::Value AnswerWriter::real_value(NodeId id, const std::string& number,
                                             const std::string& null) {
    const Type real = plan_.nodes[id].type.element;
    out_.line("const {} n{} = {};", real_name(real), id, number);
    out_.line("const bool n{0}_null = {1} | texeldb_is_nan_{2}(n{0});", id, null, real_name(real));
    return {from_bits(real, fmt::format("n{0}_null ? 0 : as_{1}(n{0})", id,
                                        unsigned_type(size_of(real)))),
            fmt::format("n{}_null", id)};
}

AnswerWriter::Value AnswerWriter::evaluate(NodeId id, const Input& input) {
    const InputType& given = plan_.inputs[input.number];
    const std::string place = given.step == 1 ? "index" : fmt::format("index * {}", given.step);
    out_.line("const bool n{}_null = {};", id,
              given.nullable ? fmt::format("in{}_null[index] != 0", input.number) : "false");
    if (is_128_bit(given.type.element)) {
        out_.line("const u32x4 n{0} = n{0}_null ? texeldb_four_of(0u) : "
                  "texeldb_take_128_bits(in{1} + 2 * {2});",
                  id, input.number, place);
    } else {
        // The lanes of a bag read each line of ids several times, so those must stay cached.
        const std::string bits =
            plan_.bags ? fmt::format("in{}[{}]", input.number, place)
                       : fmt::format("texeldb_take_{}(in{} + {})",
                                     unsigned_type(given.type.bytes()), input.number, place);
        out_.line("const {} n{} = {};", field_type(given.type), id,
                  from_bits(given.type.element, bits));
    }
    return {fmt::format("n{}", id), fmt::format("n{}_null", id)};
}

AnswerWriter::Value AnswerWriter::evaluate(NodeId id, const Match& match) {
    const TableData& table = layouts_[match.table].data();
    const std::string prefix = prefix_of(id);
    if (match.by_row) {
        const std::string& row = values_[match.arguments[0]].value;
        out_.line("const bool n{}_fits = {} & (u64({}) < {}_row_count(db));", id,
                  none_null(match.arguments), row, prefix);
        out_.line("const {0}_row n{1} = {0}_read(db, n{1}_fits ? u32({2}) : 0, n{1}_fits);", prefix,
                  id, row);
    } else if (match.is_directed()) {
        out_.line("const {0}_row n{1} = {0}_seek({2}, {3}, i32({4}), {5}, {6}, {7});", prefix, id,
                  arguments(match.arguments, table), none_null(match.arguments),
                  match.lean ? values_[*match.lean].value : "0",
                  match.direction != Direction::forward, match.direction != Direction::backward,
                  match.exact);
    } else {
        const std::string above = match.lean ? values_[*match.lean].value + " != 0" : "false";
        out_.line("const {0}_row n{1} = {0}_find({2}, {3}{4});", prefix, id,
                  arguments(match.arguments, table), none_null(match.arguments),
                  table.kind() == TableKind::key ? "" : ", " + above);
    }
    return {fmt::format("n{}.row", id), fmt::format("(!n{}.found)", id)};
}

AnswerWriter::Value AnswerWriter::evaluate(NodeId /*id*/, const Cell& cell) {
    const std::string field = fmt::format("n{}.c{}", cell.match, cell.column);
    return {field, field + "_null"};
}

AnswerWriter::Value AnswerWriter::evaluate(NodeId id, const Sample& sample) {
    out_.line("const {0}_sample n{1} = {0}_sample_at({2}{3});", prefix_of(id), id,
              arguments(sample.arguments, layouts_[sample.table].data()),
              shape_.cooperative ? fmt::format(", exchange{}", id) : "");
    out_.line("const bool n{0}_null = !(n{0}.found & {1});", id, none_null(sample.arguments));
    return {"", fmt::format("n{}_null", id)};
}

AnswerWriter::Value AnswerWriter::evaluate(NodeId id, const Channel& channel) {
    const std::string part = channel.along ? fmt::format("gradient[{}]", *channel.along) : "value";
    return real_value(id, fmt::format("n{}.c{}.{}", channel.sample, channel.column, part),
                      values_[channel.sample].null);
}

AnswerWriter::Value AnswerWriter::evaluate(NodeId id, const Inversion& inversion) {
    return real_value(id,
                      fmt::format("{}_inverse{}_at({})", prefix_of(id), inversion.inverse,
                                  arguments(inversion.arguments, layouts_[inversion.table].data())),
                      fmt::format("!({})", none_null(inversion.arguments)));
}

AnswerWriter::Value AnswerWriter::evaluate(NodeId id, const Coordinate& coordinate) {
    return operations_.write(id, coordinate, layouts_[coordinate.table].data());
}

AnswerWriter::Value AnswerWriter::evaluate(NodeId /*id*/, const Filter& filter) {
    const Value& condition = values_[filter.condition];
    if (can_drop_rows(plan_)) {
        out_.line("if (({} | !{}){}) return answer;", condition.null, condition.value,
                  condition.fault.empty() ? "" : " && " + condition.fault + " == 0");
    }
    return {"", "false"};
}

AnswerWriter::Value AnswerWriter::evaluate(NodeId /*id*/, const Tally& tally) {
    out_.line("answer.reached |= 1u << {};", tally.join);
    out_.line("answer.missed |= u32({}) << {};", values_[tally.match].null, tally.join);
    return {};
}

void AnswerWriter::write_node(NodeId id) {
    const Node& node = plan_.nodes[id];
    Value value = std::visit([&](const auto& op) { return evaluate(id, op); }, node.operation);
    if (node.as<Compute>() == nullptr) {
        value.fault = operations_.first_fault(fmt::format("n{}_fault", id), node.arguments());
    }
    values_[id] = std::move(value);
}

void AnswerWriter::write_struct(const std::set<NodeId>& valued, const std::set<NodeId>& flagged) {
    // Few plans set these, but Mesa 22 miscopies a struct that holds nothing but bytes.
    std::vector<std::string> members{"u32 fault, reached, missed"};
    for (const NodeId id : valued) {
        members.push_back(fmt::format("{} v{}", raw_field_type(plan_.nodes[id].type), id));
    }
    for (const NodeId id : flagged) {
        members.push_back(fmt::format("bool v{}_null", id));
    }
    out_.structure("texeldb_answer", members);
}

void AnswerWriter::write_fault() {
    if (const std::string fault = operations_.first_fault("fault", plan_.fault_sources());
        !fault.empty()) {
        out_.line("answer.fault = {};", fault);
    }
}

void AnswerWriter::write_prefetches(const LookAheadStage& stage, NodeId id) {
    const auto* const match = plan_.nodes[id].as<Match>();
    const auto query = [&] {
        return arguments(match != nullptr ? match->arguments : plan_.nodes[id].arguments(),
                         layouts_[plan_.table_of(id)].data());
    };
    if (stage.asks_for_index(id)) {
        out_.line("{}_prefetch_index({});", prefix_of(id), query());
    }
    if (stage.asks_for_values(id)) {
        out_.line("{}_prefetch_values({});", prefix_of(id),
                  match != nullptr ? fmt::format("db, n{}.place", id) : query());
    }
}

void AnswerWriter::write_stage(std::size_t number) {
    const LookAheadStage& stage = stages_[number];
    out_.open("INLINE void texeldb_stage{}(TEXELDB db, u64 index, {})", number,
              join(input_parameters("")));
    for (NodeId id = 0; id < plan_.nodes.size(); ++id) {
        const auto* const filter = plan_.nodes[id].as<Filter>();
        if (stage.needed[id] && filter != nullptr) {
            const Value& condition = values_[filter->condition];
            out_.line("if ({} | !{}) return;", condition.null, condition.value);
        } else if (stage.needed[id]) {
            write_node(id);
        }
        write_prefetches(stage, id);
    }
    out_.close();
}

void AnswerWriter::write_function() {
    const std::vector<NodeId> results = plan_.results();
    const std::set<NodeId> valued(results.begin(), results.end());
    std::set<NodeId> flagged = valued;
    flagged.insert(plan_.masks.begin(), plan_.masks.end());
    if (plan_.statement) {
        flagged.insert(plan_.statement->kept);
    }
    operations_.write_helpers();
    for (NodeId id = 0; id < plan_.nodes.size(); ++id) {
        if (live_[id]) {
            write_accessors(id);
        }
    }
    for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
        write_stage(stage);
    }
    write_struct(valued, flagged);

    std::vector<std::string> parameters = input_parameters("");
    for (const NodeId id : exchanges()) {
        parameters.push_back(fmt::format("LOCAL {}_exchange* exchange{}", prefix_of(id), id));
    }
    out_.open("INLINE texeldb_answer texeldb_answer_for(TEXELDB db, u64 index, {})",
              join(parameters));
    if (plan_.statement) {
        out_.line("UNFUSED");
        out_.line("texeldb_answer answer = {{0}};");
        out_.line("answer.v{}_null = true;", plan_.statement->kept);
    } else {
        out_.line("texeldb_answer answer;");
        out_.line("answer.fault = answer.reached = answer.missed = 0;");
    }
    for (NodeId id = 0; id < plan_.nodes.size(); ++id) {
        if (live_[id]) {
            write_node(id);
        }
    }
    for (const NodeId id : valued) {
        out_.line("answer.v{} = {};", id, values_[id].value);
    }
    for (const NodeId id : flagged) {
        out_.line("answer.v{}_null = {};", id, values_[id].null);
    }
    write_fault();
    out_.line("return answer;");
    out_.close();
}

void AnswerWriter::open_kernel(const std::vector<std::string>& more_parameters) {
    std::vector<std::string> parameters = input_parameters(" RESTRICT");
    for (std::size_t i = 0; i < plan_.outputs.size(); ++i) {
        parameters.push_back(fmt::format("GLOBAL {}* RESTRICT out{}",
                                         unsigned_type(size_of(plan_.outputs[i].type.element)), i));
    }
    for (std::size_t i = 0; i < plan_.masks.size(); ++i) {
        parameters.push_back(fmt::format("GLOBAL u8* RESTRICT mask{}", i));
    }
    if (takes_report(plan_)) {
        parameters.insert(parameters.end(),
                          {"volatile GLOBAL u32* report", "u64 chunk_begin", "u32 slots"});
    }
    parameters.insert(parameters.end(), more_parameters.begin(), more_parameters.end());
    out_.line("KERNEL_OF_SIZE({})", shape_.group_size);
    out_.open("void {}(TEXELDB db, u64 first, u32 count,\n        {})", KernelSource::name,
              join(parameters, ",\n        "));
    for (const NodeId id : exchanges()) {
        out_.line("LOCAL_VARIABLE {}_exchange exchange{};", prefix_of(id), id);
    }
}

void AnswerWriter::declare(std::size_t number, std::string_view index) {
    std::string exchanged;
    for (const NodeId id : exchanges()) {
        exchanged += fmt::format(", &exchange{}", id);
    }
    out_.line("const texeldb_answer answer{} = texeldb_answer_for(db, {}, {}{});", number, index,
              names_of(input_parameters("")), exchanged);
}

void AnswerWriter::look_ahead(std::string_view index, std::optional<std::string_view> last) {
    for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
        const std::string ahead = fmt::format(
            "{} + {}", index, LookAheadStage::reach * (stages_.size() - stage) / stages_.size());
        out_.line("texeldb_stage{}(db, {}, {});", stage,
                  last ? fmt::format("min({}, {})", ahead, *last) : ahead,
                  names_of(input_parameters("")));
    }
}

} // namespace texeldb::detail
