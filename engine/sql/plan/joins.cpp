#include "sql/plan/joins.hpp"

#include "base/text.hpp"
#include "sql/plan/arguments.hpp"

#include <algorithm>

namespace texeldb::detail::sql {
namespace {

/// Finds the table's own condition among those of a join.
class JoinPlanner {
public:
    JoinPlanner(const Join& join, Scope& scope, Binder& binder, Typing& typing)
        : join_(*join.item), binder_(binder), typing_(typing), graph_(typing.graph),
          source_(packed(scope.source(join.source))),
          table_(*graph_.tables()[source_.table].data()), conjuncts_(join.conjuncts),
          comparisons_(join.comparisons(scope)) {}

    PlannedJoin plan() {
        source_.row = graph_.add({lookup(), Type::uint32});
        std::vector<NodeId> conditions = further_conditions();
        conditions.insert(conditions.begin(), graph_.negation(graph_.is_null(source_.row)));
        if (!join_.left) {
            return {source_.row, conditions};
        }
        if (conditions.size() > 1) {
            // A row that fails them is kept, as if it had found nothing.
            const NodeId all = graph_.chain(Operator::both, conditions);
            const NodeId row = graph_.choose(all, source_.row, graph_.null(Type::uint32));
            source_.row = graph_.add({Match{source_.table, {row}, true}, Type::uint32});
        }
        return {source_.row};
    }

private:
    Source& packed(Source& source) const {
        if (source.kind != Source::Kind::table) {
            graph_.text().refuse(join_.table.table.span, "only a packed table can be joined",
                                 "put the input or the range in FROM, and join the tables to it");
        }
        return source;
    }

    /// The value that a column is compared with in that way, if it is.
    std::optional<Term> take(std::size_t column, std::string_view symbol) {
        const auto found = std::ranges::find_if(comparisons_, [&](const Comparison& comparison) {
            return comparison.column == column && comparison.symbol == symbol;
        });
        if (found == comparisons_.end()) {
            return std::nullopt;
        }
        ++uses_[found->conjunct];
        return binder_.bind(*found->value);
    }

    Term require(const std::string& column, std::string_view symbol) {
        const std::optional<Term> value = take(table_.column_index(column), symbol);
        if (!value) {
            refuse_condition();
        }
        return *value;
    }

    Match lookup() {
        Match match{source_.table};
        if (const auto row = join_.asof ? std::nullopt : take(ColumnPlace::rowid, "=")) {
            return {source_.table, key_argument(typing_, *row, {"rowid"}), true};
        }
        if (table_.kind() == TableKind::rows || join_.asof != (table_.kind() == TableKind::asof)) {
            refuse_condition();
        }
        for (const Parameter& parameter : table_.parameters()) {
            const Sought sought =
                parameter.role == Parameter::Role::key
                    ? Sought{key_argument(typing_, require(parameter.name, "="), parameter)}
                : join_.asof ? asof_value(match)
                             : range_value();
            std::ranges::copy(sought.values, std::back_inserter(match.arguments));
            match.lean = sought.lean;
        }
        return match;
    }

    Sought range_value() {
        const TableDefinition& rules = table_.definition;
        Sought sought = value_argument(typing_, require(rules.low, "<="), table_);
        if (value_argument(typing_, require(rules.high, rules.half_open ? ">" : ">="), table_) !=
            sought) {
            refuse_condition();
        }
        return sought;
    }

    /// The comparison gives the match its direction.
    Sought asof_value(Match& match) {
        for (const std::string_view symbol : {"<=", "<", ">=", ">"}) {
            if (const auto value = take(table_.column_index(table_.definition.asof), symbol)) {
                match.direction = symbol[0] == '<' ? Direction::backward : Direction::forward;
                match.exact = symbol.ends_with('=');
                return value_argument(typing_, *value, table_, match.direction);
            }
        }
        refuse_condition();
    }

    std::vector<NodeId> further_conditions() {
        std::vector<NodeId> conditions;
        for (const Expression* const conjunct : conjuncts_) {
            if (uses_[conjunct] == (conjunct->is("between") ? 2 : 1)) {
                continue;
            }
            if (join_.asof) {
                graph_.text().refuse(conjunct->span, "an as-of join takes no further condition",
                                     "move it to WHERE, which tests the row that was found");
            }
            conditions.push_back(typing_.condition(binder_.bind(*conjunct)));
        }
        return conditions;
    }

    [[nodiscard]] std::string own_condition() const {
        const TableDefinition& rules = table_.definition;
        const auto column = [&](const std::string& name) {
            return spelled(source_.name) + "." + spelled(name);
        };
        std::vector<std::string> parts;
        for (const std::string& key : rules.key) {
            parts.push_back(column(key) + " = ...");
        }
        if (table_.kind() == TableKind::rows) {
            parts.push_back(column("rowid") + " = ...");
        } else if (table_.kind() == TableKind::asof) {
            parts.push_back(column(rules.asof) + " <= ...");
        } else if (table_.kind() == TableKind::range) {
            parts.push_back(fmt::format("{} <= x AND x {} {}", column(rules.low),
                                        rules.half_open ? "<" : "<=", column(rules.high)));
        }
        return join(parts, " AND ");
    }

    [[noreturn]] void refuse_condition() const {
        const TableKind kind = table_.kind();
        graph_.text().refuse(
            join_.span,
            fmt::format("this is not how '{}' is looked up, which is by {}", table_.name,
                        kind == TableKind::rows   ? "rowid"
                        : kind == TableKind::asof ? "an as-of join"
                                                  : "its " + to_string(kind)),
            fmt::format(
                "write {}JOIN {}{} ON {}; or pack the table by the columns that you join on",
                kind == TableKind::asof ? "ASOF " : "", spelled(table_.name),
                join_.table.alias ? " " + spelled(source_.name) : "", own_condition()));
    }

    const FromItem& join_;
    Binder& binder_;
    Typing& typing_;
    Graph& graph_;
    Source& source_;
    const TableData& table_;
    std::vector<const Expression*> conjuncts_;
    std::vector<Comparison> comparisons_;
    std::map<const Expression*, int> uses_; ///< How many of a conjunct's comparisons were taken.
};

} // namespace

PlannedJoin plan_join(const Join& join, Scope& scope, Binder& binder, Typing& typing) {
    return JoinPlanner(join, scope, binder, typing).plan();
}

} // namespace texeldb::detail::sql
