#include "api/execution.hpp"
#include "api/named.hpp"

namespace texeldb {

using namespace detail;

const Column& QueryResult::operator[](std::string_view name) const {
    return column_named(columns, name, &Column::name);
}

const DeviceColumn& DeviceQueryResult::operator[](std::string_view name) const {
    return column_named(columns, name, &DeviceColumn::name);
}

void DeviceQueryResult::wait() const {
    if (done) {
        wait_for(done.get());
    }
}

QueryStream::QueryStream(std::unique_ptr<Execution> execution) : execution_(std::move(execution)) {}
QueryStream::QueryStream(QueryStream&&) noexcept = default;
QueryStream& QueryStream::operator=(QueryStream&&) noexcept = default;
QueryStream::~QueryStream() = default;

QueryResult QueryStream::add(const Queries& input) { return execution_->add(input); }
QueryResult QueryStream::add(const DeviceQueries& input) { return execution_->add(input); }
std::optional<QueryResult> QueryStream::next() { return execution_->next(); }
QueryResult QueryStream::finish() { return execution_->finish(); }

Statement Database::prepare(std::string_view sql, const Schema& input) const {
    return Statement(std::make_shared<const Prepared>(engine_, sql, input));
}

Statement::Statement(std::shared_ptr<const Prepared> prepared) : prepared_(std::move(prepared)) {}

const Schema& Statement::input_schema() const { return prepared_->query.input; }
const Schema& Statement::result_schema() const { return prepared_->query.result; }

const std::vector<ColumnType>& Statement::parameter_types() const {
    return prepared_->query.parameters;
}

bool Statement::takes_input() const { return !prepared_->query.rows; }

bool Statement::reads(std::size_t field) const {
    return std::ranges::count(prepared_->query.planned.fields, field) != 0;
}

bool Statement::aggregates() const { return prepared_->query.summary.has_value(); }
std::string Statement::explain() const { return prepared_->explain(); }

QueryResult Statement::run(const RunOptions& options) const { return run(Queries(), options); }

QueryResult Statement::run(const Queries& input, const RunOptions& options) const {
    return Execution(prepared_, options).run(input);
}

QueryResult Statement::run(const DeviceQueries& input, const RunOptions& options) const {
    return Execution(prepared_, options).run(input);
}

void Statement::run_into(DeviceQueryResult& result, const DeviceQueries& input,
                         const RunOptions& options) const {
    Execution(prepared_, options).run_into(result, input);
}

QueryStream Statement::stream(const RunOptions& options) const {
    return QueryStream(std::make_unique<Execution>(prepared_, options));
}

} // namespace texeldb
