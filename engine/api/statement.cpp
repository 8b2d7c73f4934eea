#include "api/live_statement.hpp"

#include <algorithm>

namespace texeldb {

using namespace detail;

QueryStream::QueryStream(std::unique_ptr<StatementRun> run) : run_(std::move(run)) {}
QueryStream::QueryStream(QueryStream&&) noexcept = default;
QueryStream& QueryStream::operator=(QueryStream&&) noexcept = default;
QueryStream::~QueryStream() = default;

QueryResult QueryStream::add(const Queries& input) { return run_->add(arrays_of(input)); }
QueryResult QueryStream::add(const DeviceQueries& input) { return run_->add(arrays_of(input)); }
std::optional<QueryResult> QueryStream::next() { return run_->next(); }
QueryResult QueryStream::finish() { return run_->finish(); }

Statement Database::prepare(std::string_view sql, const Schema& input,
                            std::string input_name) const {
    return Statement(std::make_shared<LiveStatement>(
        engine_, sql::Request{std::string(sql), input, std::move(input_name)}));
}

Statement::Statement(std::shared_ptr<const LiveStatement> live) : live_(std::move(live)) {}

const Schema& Statement::input_schema() const { return live_->query().input; }
const Schema& Statement::result_schema() const { return live_->query().result; }

const std::vector<ColumnType>& Statement::parameter_types() const {
    return live_->query().parameters;
}

bool Statement::takes_input() const { return !live_->query().rows; }

bool Statement::reads(std::size_t field) const {
    return std::ranges::count(live_->query().planned.fields, field) != 0;
}

bool Statement::aggregates() const { return live_->query().holds_rows(); }
std::string Statement::explain() const { return live_->explain(); }

QueryResult Statement::run(const RunOptions& options) const { return run(Queries(), options); }

QueryResult Statement::run(const Queries& input, const RunOptions& options) const {
    return live_->start(options)->run(arrays_of(input));
}

QueryResult Statement::run(const DeviceQueries& input, const RunOptions& options) const {
    return live_->start(options)->run(arrays_of(input));
}

void Statement::run_into(DeviceQueryResult& result, const DeviceQueries& input,
                         const RunOptions& options) const {
    live_->start(options)->run_into(result, arrays_of(input));
}

void Statement::run_onto_device(DeviceQueryResult& result, const Queries& input,
                                const RunOptions& options) const {
    live_->start(options)->run_into(result, arrays_of(input));
}

WrittenRows Statement::run_into(const ResultView& result, const Queries& input,
                                const RunOptions& options) const {
    return live_->start(options)->run_into(result, arrays_of(input));
}

WrittenRows Statement::run_onto_host(const ResultView& result, const DeviceQueries& input,
                                     const RunOptions& options) const {
    return live_->start(options)->run_into(result, arrays_of(input));
}

QueryStream Statement::stream(const RunOptions& options) const {
    return QueryStream(live_->start(options));
}

} // namespace texeldb
