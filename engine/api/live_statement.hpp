#pragma once

#include "api/engine.hpp"
#include "run/statement/statement_run.hpp"

namespace texeldb::detail {

/// What the copies of a `Statement` share. A plan relies on what the tables hold, such as the range
/// of a column, so it is made again after an update.
class LiveStatement {
public:
    LiveStatement(std::shared_ptr<const Engine> engine, sql::Request request);

    /// As it was first planned, for what depends on the schemas alone.
    [[nodiscard]] const sql::Query& query() const { return query_; }
    /// These are on the tables as they are now.
    [[nodiscard]] std::unique_ptr<StatementRun> start(const RunOptions& options) const;
    [[nodiscard]] std::string explain() const;
    [[nodiscard]] bool drops_rows() const;

    [[nodiscard]] std::shared_ptr<const LiveStatement> with_row_ids() const;

private:
    [[nodiscard]] std::shared_ptr<const PreparedStatement>
    prepared_for(const Executor& executor) const;

    std::shared_ptr<const Engine> engine_;
    sql::Request request_;
    mutable std::mutex mutex_;
    mutable std::shared_ptr<const PreparedStatement> latest_;
    sql::Query query_;
};

} // namespace texeldb::detail
