#include "sql/plan/join_order.hpp"

#include "base/lists.hpp"

#include <algorithm>

namespace texeldb::detail::sql {
namespace {

SourceSet only(std::size_t source) { return SourceSet{1} << source; }

std::string mirrored(std::string symbol) {
    symbol[0] = symbol[0] == '<' ? '>' : symbol[0] == '>' ? '<' : symbol[0];
    return symbol;
}

/// A part of WHERE, and the sources that it names.
struct Offer {
    const Expression* conjunct;
    SourceSet sources;
};

class JoinOrderer {
public:
    JoinOrderer(const std::vector<Join>& written, std::span<const Expression* const> where,
                Scope& scope, const std::vector<Table>& tables)
        : written_(written), scope_(scope), tables_(tables) {
        for (const Expression* const conjunct : where) {
            // Any other names a column of the result, or is an error that binding reports.
            if (scope.unknown_column_in(*conjunct) == nullptr) {
                offers_.push_back({conjunct, scope.sources_in(*conjunct)});
            }
        }
    }

    /// Gives as many as can be looked up, and the next one if that is not all.
    std::vector<Join> starting_with(std::size_t first) {
        std::vector order{written_[first]};
        for (SourceSet known = only(first); order.size() < written_.size();) {
            std::vector<Join> waiting;
            for (const Join& join : written_) {
                if ((known & only(join.source)) == 0) {
                    waiting.push_back(with_offers(join, known));
                }
            }
            const std::vector ranks =
                transformed(waiting, [&](const Join& join) { return rank(join, known); });
            const auto best = std::ranges::min_element(ranks);
            order.push_back(waiting[static_cast<std::size_t>(best - ranks.begin())]);
            if (*best == Rank::cannot) {
                return order;
            }
            known |= only(order.back().source);
        }
        has_succeeded_ = true;
        return order;
    }

    [[nodiscard]] bool has_succeeded() const { return has_succeeded_; }

private:
    /// A table that drops rows spares the later lookups, so it goes early.
    enum class Rank : std::uint8_t { filters, plain, cannot };

    [[nodiscard]] Join with_offers(Join join, SourceSet known) const {
        for (const auto& [conjunct, sources] : offers_) {
            if (!join.item->is_joined && (sources & ~known) == only(join.source)) {
                join.conjuncts.push_back(conjunct);
            }
        }
        return join;
    }

    Rank rank(const Join& join, SourceSet known) {
        scope_.show_first(join.reach(scope_));
        const auto is_known = [&](const Expression* conjunct) {
            return (scope_.sources_in(*conjunct) & ~known & ~only(join.source)) == 0;
        };
        if (!std::ranges::all_of(join.conjuncts, is_known) ||
            (!join.item->is_joined && !has_own_condition(join))) {
            return Rank::cannot;
        }
        const auto is_filter = [&](const Offer& offer) {
            return offer.sources == only(join.source);
        };
        return !join.item->is_joined && std::ranges::any_of(offers_, is_filter) ? Rank::filters
                                                                                : Rank::plain;
    }

    bool has_own_condition(const Join& join) {
        const Source& source = scope_.sources()[join.source];
        if (source.kind != Source::Kind::table) {
            return false;
        }
        const TableData& table = *tables_[source.table].data();
        const std::vector<Comparison> comparisons = join.comparisons(scope_);
        const auto compares = [&](std::size_t column, char symbol) {
            return std::ranges::any_of(comparisons, [&](const Comparison& comparison) {
                return comparison.column == column && comparison.symbol[0] == symbol;
            });
        };
        const auto has_key = [&](const std::string& key) {
            return compares(table.column_index(key), '=');
        };
        const bool has_bounds = table.kind() == TableKind::range &&
                                compares(table.column_index(table.definition.low), '<') &&
                                compares(table.column_index(table.definition.high), '>');
        return compares(ColumnPlace::rowid, '=') ||
               ((table.kind() == TableKind::key || has_bounds) &&
                std::ranges::all_of(table.definition.key, has_key));
    }

    const std::vector<Join>& written_;
    Scope& scope_;
    const std::vector<Table>& tables_;
    std::vector<Offer> offers_;
    bool has_succeeded_ = false;
};

/// The input or a range, since those cannot be looked up; failing that, any listed table.
std::vector<std::size_t> possible_firsts(const std::vector<Join>& written, const Scope& scope) {
    std::vector<std::size_t> firsts;
    for (const Join& join : written) {
        if (join.item->is_joined) {
            continue;
        }
        if (scope.sources()[join.source].kind != Source::Kind::table) {
            return {join.source};
        }
        firsts.push_back(join.source);
    }
    return firsts;
}

} // namespace

std::vector<Comparison> Join::comparisons(Scope& scope) const {
    scope.show_first(reach(scope));
    std::vector<Comparison> found;
    const auto collect = [&](const Expression* conjunct, std::size_t left,
                             const std::string& symbol, std::size_t right) {
        const auto is_own = [&](std::size_t part) {
            return (scope.sources_in(conjunct->arguments[part]) & only(source)) != 0;
        };
        const bool on_left = is_own(left);
        const Expression& column = conjunct->arguments[on_left ? left : right];
        if (on_left != is_own(right) && column.is_column()) {
            found.push_back({scope.find(column)->column, on_left ? symbol : mirrored(symbol),
                             &conjunct->arguments[on_left ? right : left], conjunct});
        }
    };
    for (const Expression* const conjunct : conjuncts) {
        if (conjunct->is("between")) {
            collect(conjunct, 1, "<=", 0);
            collect(conjunct, 0, "<=", 2);
        }
        for (const char* const symbol : {"=", "<", "<=", ">", ">="}) {
            if (conjunct->is(symbol)) {
                collect(conjunct, 0, symbol, 1);
            }
        }
    }
    std::ranges::stable_partition(
        found, [](const Comparison& comparison) { return comparison.conjunct->is("between"); });
    return found;
}

std::vector<Join> in_lookup_order(const std::vector<Join>& written,
                                  std::vector<const Expression*>& where, Scope& scope,
                                  const std::vector<Table>& tables) {
    JoinOrderer orderer(written, where, scope, tables);
    std::vector<Join> longest;
    for (const std::size_t first : possible_firsts(written, scope)) {
        std::vector<Join> order = orderer.starting_with(first);
        if (order.size() > longest.size() || orderer.has_succeeded()) {
            longest = std::move(order);
        }
        if (orderer.has_succeeded()) {
            break;
        }
    }
    for (const Join& join : longest) {
        std::erase_if(where, [&](const Expression* conjunct) {
            return std::ranges::count(join.conjuncts, conjunct) != 0;
        });
    }
    return longest;
}

} // namespace texeldb::detail::sql
