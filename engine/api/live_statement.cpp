#include "api/live_statement.hpp"

#include "plan/nulls.hpp"

namespace texeldb::detail {

LiveStatement::LiveStatement(std::shared_ptr<const Engine> engine, sql::Request request)
    : engine_(std::move(engine)), request_(std::move(request)),
      latest_(std::make_shared<PreparedStatement>(*engine_->executor(), request_)),
      query_(latest_->query) {}

std::shared_ptr<const PreparedStatement>
LiveStatement::prepared_for(const Executor& executor) const {
    const std::scoped_lock lock(mutex_);
    if (latest_->pack.data() != executor.pack().data()) {
        latest_ = std::make_shared<PreparedStatement>(executor, request_);
    }
    return latest_;
}

std::unique_ptr<StatementRun> LiveStatement::start(const RunOptions& options) const {
    const std::shared_ptr<const Executor> executor = engine_->executor();
    return std::make_unique<StatementRun>(executor, prepared_for(*executor), options);
}

std::string LiveStatement::explain() const {
    const std::shared_ptr<const Executor> executor = engine_->executor();
    return prepared_for(*executor)->explain(*executor);
}

bool LiveStatement::drops_rows() const {
    return can_drop_rows(prepared_for(*engine_->executor())->query.planned.plan);
}

std::shared_ptr<const LiveStatement> LiveStatement::with_row_ids() const {
    return std::make_shared<LiveStatement>(
        engine_, sql::Request{request_.sql, query_.input, request_.input_name, true});
}

} // namespace texeldb::detail
