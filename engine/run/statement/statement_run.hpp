#pragma once

#include "run/statement/held_rows.hpp"
#include "run/statement/prepared.hpp"
#include "run/statement/totals.hpp"

namespace texeldb::detail {

/// One run of a statement, through all its batches. Each is a job for the executor.
class StatementRun {
public:
    /// The statement was prepared for the executor's pack.
    StatementRun(std::shared_ptr<const Executor> executor,
                 std::shared_ptr<const PreparedStatement> prepared, RunOptions options);

    /// As in `QueryStream`.
    QueryResult add(const std::vector<Array>& input);
    std::optional<QueryResult> next();
    QueryResult finish();

    /// A whole run. For a table or a range, the input is empty.
    QueryResult run(const std::vector<Array>& input);
    void run_into(DeviceQueryResult& result, const std::vector<Array>& input);
    WrittenRows run_into(const ResultView& result, const std::vector<Array>& input);

private:
    /// Gives the number of rows.
    std::size_t write(Destination destination, const std::vector<Array>& input);

    /// The strings that a batch's codes stand for, and the values that its plan runs with.
    struct Bound {
        sql::Strings strings;
        Bindings bindings{};
        std::vector<std::uint32_t>
            ordered{}; ///< The code for each rank, if the plan orders strings.
    };

    /// A job whose strings are codes, with what those need.
    struct Step {
        Plan plan;
        Job job; ///< Without its routine.
        std::vector<Column> encoded{};
        std::optional<Bound> own{}; ///< If the input brings strings of its own.
    };

    template <class Action>
    auto guarded(const Action& action);
    void require_input(bool given) const;
    [[nodiscard]] std::uint64_t number_of(const sql::Count& count) const;
    [[nodiscard]] std::size_t rows_per_step() const;
    [[nodiscard]] Bound bind(const sql::StatementPlan& planned, sql::Strings strings,
                             std::vector<Datum> parameters) const;
    [[nodiscard]] Step step_for(const sql::StatementPlan& planned, std::vector<Array> arrays,
                                std::size_t count) const;
    [[nodiscard]] Step step_for_input(const std::vector<Array>& input);
    Finished execute(const sql::StatementPlan& planned, Step& step, Destination destination);
    std::size_t advance(Step& step, Destination destination);
    QueryResult rows_of(Step step);
    [[nodiscard]] std::vector<Column> decoded(std::vector<Column> columns, const Step& step) const;
    [[nodiscard]] QueryResult result_of(std::vector<Column> columns) const;
    void accumulate(const std::vector<Array>& input);
    [[nodiscard]] bool has_rows_left() const;
    QueryResult run_without_input();

    // statement_summary.cpp: from the totals to the result's rows.
    [[nodiscard]] std::vector<Column> totals_in_key_order() const;
    [[nodiscard]] std::vector<Column> summarise();
    [[nodiscard]] bool is_in_key_order() const;
    [[nodiscard]] bool can_summarise_on_device() const;
    std::size_t summarise_on_device(DeviceResult& result, const std::vector<Array>& input);

    std::shared_ptr<const Executor> executor_;
    std::shared_ptr<const PreparedStatement> prepared_;
    const sql::Query& query_;
    RunOptions options_;
    std::vector<Event> waits_;
    Bound bound_;
    std::uint64_t total_rows_ = 0; ///< Of a table or a range.
    std::uint64_t position_ = 0;
    std::vector<JoinCount> joins_;
    std::optional<sql::Totals> totals_;
    std::optional<sql::HeldRows> held_; ///< If the statement holds its rows.
    bool is_one_batch_ = false;
    ResidentTotals resident_;
    /// Inputs that have had a mask keep one, so that a stream needs few kernels.
    std::vector<bool> had_nulls_;
    std::vector<std::uint8_t> no_nulls_;
    const char* why_closed_ = nullptr;
};

} // namespace texeldb::detail
