#include "oracle/oracle.hpp"

#include "oracle/evaluator.hpp"
#include "run/lookups.hpp"
#include "run/statement/statement_run.hpp"

namespace texeldb::test {

Oracle::Oracle(const Pack& pack)
    : executor_(std::make_shared<detail::Executor>(
          pack, std::make_unique<detail::oracle::PlainEvaluator>(pack.tables()))) {}

Result Oracle::lookup(const Queries& queries, const LookupOptions& options) const {
    Result result;
    detail::run_lookup(*executor_, 0, detail::arrays_of(queries), options, &result);
    return result;
}

Result Oracle::reduce(const Bags& bags, const BagOptions& options) const {
    Result result;
    detail::run_bags(*executor_, 0,
                     {detail::arrays_of(bags.ids), bags.length, bags.offsets, bags.weights},
                     options, &result);
    return result;
}

QueryResult Oracle::query(std::string_view sql, const std::vector<Column>& input,
                          const RunOptions& options) const {
    Schema schema;
    for (const Column& column : input) {
        schema.push_back({column.name(), column.type()});
    }
    const auto prepared = std::make_shared<detail::PreparedStatement>(
        *executor_, detail::sql::Request{std::string(sql), schema});
    return detail::StatementRun(executor_, prepared, options)
        .run(detail::arrays_of(Queries(input)));
}

} // namespace texeldb::test
