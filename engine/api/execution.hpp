#pragma once

#include "api/statement_batch.hpp"
#include "run/statement/totals.hpp"

namespace texeldb::detail {

/// One run of a statement, through all its batches.
class Execution {
public:
    Execution(std::shared_ptr<const Prepared> prepared, RunOptions options);

    /// As in `QueryStream`.
    QueryResult add(const Queries& input);
    QueryResult add(const DeviceQueries& input);
    std::optional<QueryResult> next();
    QueryResult finish();

    /// A whole run. For a table or a range, the input is empty.
    template <class Input>
    QueryResult run(const Input& input);
    void run_into(DeviceQueryResult& result, const DeviceQueries& input);

private:
    template <class Step>
    auto guarded(const Step& step);
    void require_input(bool given) const;
    void wait_for_events();
    [[nodiscard]] std::vector<cl_event> waits_before(std::span<const DeviceColumn> arrays) const;
    [[nodiscard]] std::uint64_t number_of(const sql::Count& count) const;
    [[nodiscard]] std::size_t rows_per_step() const;
    template <class Array>
    std::vector<Array> arrays_read(const std::vector<Array>& given, std::size_t& count) const;
    [[nodiscard]] std::vector<DeviceColumn> resident_arrays(const DeviceQueries& input,
                                                            std::size_t& count) const;
    StatementBatch batch_of(std::size_t count, Progress progress) const;
    QueryResult add_arrays(std::vector<ColumnView> arrays, std::size_t count);
    void absorb(const StatementBatch& batch, std::size_t count);
    [[nodiscard]] QueryResult result_of(std::vector<Column> columns) const;
    [[nodiscard]] std::vector<Column> summarise() const;
    QueryResult run_without_input();
    [[nodiscard]] bool gives_only_the_packs_strings() const;

    std::shared_ptr<const Prepared> prepared_;
    const sql::Query& query_;
    RunOptions options_;
    std::vector<Event> waits_; ///< Keeps the options' events alive.
    Setting setting_;
    std::uint64_t total_rows_ = 0; ///< Of a table or a range.
    std::uint64_t limit_ = ~std::uint64_t{0};
    std::uint64_t position_ = 0;
    std::vector<JoinCount> joins_;
    std::optional<sql::Totals> totals_;
    /// Inputs that have had a mask keep one, so that a stream needs few kernels.
    std::vector<bool> had_nulls_;
    const char* why_closed_ = nullptr;
};

} // namespace texeldb::detail
