#pragma once

#include "run/executor.hpp"
#include "sql/query.hpp"

namespace texeldb::detail {

/// What the copies and the runs of a `Statement` share.
class PreparedStatement {
public:
    PreparedStatement(std::shared_ptr<const Executor> its_executor, std::string_view sql,
                      const Schema& input, bool row_ids = false);

    const std::shared_ptr<const Executor> executor;
    const sql::Query query;
    const std::string note; ///< As `QueryResult::note`.
    mutable Workspace workspace;

    [[nodiscard]] bool runs_on_device() const {
        return executor->tables() != nullptr && note.empty();
    }
    /// The pack's codes in the order of their strings.
    [[nodiscard]] const std::vector<std::uint32_t>& ordered_codes() const;
    [[nodiscard]] std::string explain() const;

private:
    Lazy<std::vector<std::uint32_t>> ordered_codes_;
};

} // namespace texeldb::detail
