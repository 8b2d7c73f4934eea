// A query's plan in words.

#include "base/lists.hpp"
#include "base/text.hpp"
#include "sql/query.hpp"

namespace texeldb::detail::sql {
namespace {

/// In the order of `Operator`, with $ for each argument.
constexpr auto operator_forms = std::to_array<std::string_view>({"$ + $",
                                                                 "$ - $",
                                                                 "$ * $",
                                                                 "$ / $",
                                                                 "$ // $",
                                                                 "$ % $",
                                                                 "floor($ / $)",
                                                                 "-$",
                                                                 "",
                                                                 "$ = $",
                                                                 "$ < $",
                                                                 "$ <= $",
                                                                 "$ IN (a list)",
                                                                 "$ AND $",
                                                                 "$ OR $",
                                                                 "CASE WHEN $ THEN $ ELSE $ END",
                                                                 "coalesce($, $)",
                                                                 "NOT $",
                                                                 "$ IS NULL",
                                                                 "cast($)",
                                                                 "",
                                                                 "random($, $)",
                                                                 "the value at or below $",
                                                                 "$ misses $",
                                                                 "",
                                                                 "the string $",
                                                                 "the rank of $",
                                                                 "the address $",
                                                                 "half of $"});

std::string way_of(const Match& match, TableKind kind) {
    return to_string(kind) + (match.direction == Direction::forward ? ", forward" : "") +
           (match.exact ? "" : ", strictly");
}

std::string slot_name(const Slot& slot) {
    const bool above = slot.part == Slot::Part::above;
    return above || slot.part == Slot::Part::below_all
               ? fmt::format("(?{} is {} {})", slot.parameter + 1,
                             above ? "just above a" : "below every", to_string(slot.type))
               : fmt::format("?{}", slot.parameter + 1);
}

class Describer {
public:
    Describer(const Query& query, const std::vector<Table>& tables, const Dictionary& dictionary)
        : query_(query), plan_(query.planned.plan), tables_(tables), dictionary_(dictionary) {}

    std::string describe() {
        const std::optional<Count>& rows = query_.rows;
        text_ = !rows               ? "For each row of the input:\n"
                : rows->placeholder ? fmt::format("For each of ?{} rows:\n", *rows->placeholder + 1)
                                    : fmt::format("For each of {} rows:\n", rows->number);
        const std::vector<bool> live = plan_.live_nodes();
        for (NodeId id = 0; id < plan_.nodes.size(); ++id) {
            names_.push_back(live[id] ? name_for(plan_.nodes[id]) : "");
        }
        for (const Output& output : plan_.outputs) {
            text_ +=
                fmt::format("  give {} {}\n", names_[output.node],
                            output.name.empty() ? "to order by" : "as " + spelled(output.name));
        }
        if (plan_.groups) {
            describe_groups(*plan_.groups);
        }
        describe_ending();
        return text_;
    }

private:
    [[nodiscard]] std::vector<std::string> names_of(std::span<const NodeId> nodes) const {
        return transformed(nodes, [&](NodeId id) { return names_[id]; });
    }

    [[nodiscard]] std::string column_name(NodeId row, std::size_t column) const {
        return names_[row] + "." + spelled(tables_[plan_.table_of(row)].columns()[column].name());
    }

    [[nodiscard]] std::string literal(Type type, Datum value) const {
        if (value.null || type != Type::string) {
            return value.null ? "NULL" : ColumnView(type, &value.bits, 1).format(0);
        }
        const auto code = static_cast<std::uint32_t>(value.bits);
        const auto in_pack = static_cast<std::uint32_t>(dictionary_.size());
        return fmt::format("'{}'",
                           code < in_pack ? dictionary_[code] : query_.literals[code - in_pack]);
    }

    [[nodiscard]] std::string formula(const Compute& compute) const {
        const std::vector<std::string> arguments = names_of(compute.arguments);
        if (compute.op == Operator::function || compute.op == Operator::calendar) {
            constexpr auto parts = std::to_array<std::string_view>({"year", "month", "day"});
            return fmt::format("{}({})",
                               compute.op == Operator::calendar
                                   ? parts.at(compute.detail)
                                   : math_functions()[compute.detail].name,
                               join(arguments));
        }
        if (compute.op == Operator::element) {
            return fmt::format("{}[{}]", arguments[0], compute.detail + 1);
        }
        if (compute.op == Operator::floor && compute.detail != 0) {
            return arguments[0] + " as a key";
        }
        std::string text;
        auto next = arguments.begin();
        for (const char c : operator_forms.at(static_cast<std::size_t>(compute.op))) {
            text += c == '$' ? *next++ : std::string(1, c);
        }
        return text;
    }

    /// Writes a line that defines a value, and gives the value's name.
    std::string define(const std::string& meaning) {
        const std::string name = fmt::format("${}", ++defined_);
        text_ += fmt::format("  {} = {}\n", name, meaning);
        return name;
    }

    std::string name_for(const Node& node) {
        const auto table = [&](std::size_t number) { return spelled(tables_[number].name()); };
        const std::string type = to_string(node.type);
        return std::visit(
            Overloaded{
                [&](const Input& op) {
                    return spelled(query_.input[query_.planned.fields[op.number]].name);
                },
                [&](const Constant& op) { return literal(node.type.element, op.value); },
                [&](const Placeholder& op) { return slot_name(query_.slots[op.number]); },
                [](const Position&) { return std::string("rowid"); },
                [&](const Cell& op) { return column_name(op.match, op.column); },
                [&](const Channel& op) { return column_name(op.sample, op.column); },
                [&](const Match& op) {
                    return define(
                        fmt::format("look up {} by {} ({})", table(op.table),
                                    op.by_row ? "rowid" : way_of(op, tables_[op.table].kind()),
                                    join(names_of(op.arguments))));
                },
                [&](const Sample& op) {
                    return define(fmt::format("interpolate {} at ({})", table(op.table),
                                              join(names_of(op.arguments))));
                },
                [&](const Coordinate& op) {
                    return define(fmt::format("{} on its axis: {}", names_[op.argument], type));
                },
                [&](const Compute& op) {
                    return define(
                        fmt::format("{}: {}{}", formula(op), type, op.check ? ", checked" : ""));
                },
                [&](const Filter& op) {
                    const std::string& condition = names_[op.condition];
                    text_ += condition == "true" ? "" : "  drop the row unless " + condition + "\n";
                    return std::string();
                },
                [](const auto&) { return std::string(); }},
            node.operation);
    }

    void describe_groups(const GroupSink& sink) {
        constexpr auto kinds = std::to_array<std::string_view>({"count", "sum", "min", "max"});
        std::vector<std::string> measures{"count(*)"};
        for (const GroupSink::Measure& measure : std::span(sink.measures).subspan(1)) {
            measures.push_back(fmt::format(
                "{}({})", kinds.at(static_cast<std::size_t>(measure.kind)), names_[measure.node]));
        }
        const std::vector keys = names_of(transformed(sink.keys, &GroupSink::Key::node));
        text_ += fmt::format("  accumulate {}{}{}\n", join(measures),
                             keys.empty() ? "" : " for each ", join(keys));
    }

    void describe_ending() {
        std::vector<std::string> steps;
        const auto add_if = [&](bool applies, const char* step) {
            steps.insert(steps.end(), applies ? 1 : 0, step);
        };
        add_if(query_.summary.has_value(), "compute the result's columns");
        add_if(query_.arrangement.distinct, "drop repeated rows");
        add_if(!query_.arrangement.order.empty(), "order them");
        add_if(query_.arrangement.limit.has_value(), "take the first rows");
        text_ += steps.empty() ? "" : fmt::format("Then, on the host: {}.\n", join(steps));
    }

    const Query& query_;
    const Plan& plan_;
    const std::vector<Table>& tables_;
    const Dictionary& dictionary_;
    std::vector<std::string> names_;
    std::size_t defined_ = 0;
    std::string text_;
};

} // namespace

std::string describe(const Query& query, const std::vector<Table>& tables,
                     const Dictionary& dictionary) {
    return Describer(query, tables, dictionary).describe();
}

} // namespace texeldb::detail::sql
