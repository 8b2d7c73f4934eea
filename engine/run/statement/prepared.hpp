#pragma once

#include "run/executor.hpp"
#include "sql/query.hpp"

namespace texeldb::detail {

/// A statement, planned for one pack. It holds no executor, which would make an update copy the
/// tables.
class PreparedStatement {
public:
    PreparedStatement(const Executor& executor, const sql::Request& request);

    const Pack pack;
    const sql::Query query;
    const std::string note; ///< As `QueryResult::note`.
    mutable Workspace workspace;

    [[nodiscard]] bool runs_on_device(const Executor& executor) const {
        return executor.tables() != nullptr && note.empty();
    }
    /// The pack's codes in the order of their strings.
    [[nodiscard]] const std::vector<std::uint32_t>& ordered_codes() const;
    [[nodiscard]] std::string explain(const Executor& executor) const;

private:
    Lazy<std::vector<std::uint32_t>> ordered_codes_;
};

} // namespace texeldb::detail
