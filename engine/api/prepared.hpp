#pragma once

#include "api/engine.hpp"
#include "run/statement_launcher.hpp"
#include "sql/query.hpp"

namespace texeldb::detail {

/// What the copies and the runs of a `Statement` share.
class Prepared {
public:
    Prepared(std::shared_ptr<const Engine> its_engine, std::string_view sql, const Schema& input,
             bool row_ids = false);

    const std::shared_ptr<const Engine> engine;
    const sql::Query query;

    /// Null where the statement runs on the host.
    [[nodiscard]] StatementLauncher* launcher() const;
    /// What `QueryResult::note` says.
    [[nodiscard]] const std::string& note() const { return note_; }
    /// The pack's codes in the order of their strings.
    [[nodiscard]] const std::vector<std::uint32_t>& ordered_codes() const;

    [[nodiscard]] std::string explain() const;

private:
    std::unique_ptr<StatementLauncher> launcher_;
    std::string note_;
    mutable std::once_flag codes_ordered_;
    mutable std::vector<std::uint32_t> ordered_codes_;
};

} // namespace texeldb::detail
