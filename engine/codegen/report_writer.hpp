#pragma once

#include "accessors/source.hpp"
#include "codegen/report_layout.hpp"

namespace texeldb::detail {

/// Writes the parts of a sink that report faults and count joins' misses, if the plan has any.
class ReportWriter {
public:
    ReportWriter(SourceWriter& out, const Plan& plan) : out_(out), plan_(plan) {}

    /// Every work-item must reach these two.
    void write_start();
    void write_end();
    /// Once for each row, with its `answer` and `index`.
    void write_row();

private:
    [[nodiscard]] std::size_t tallies() const {
        return plan_.reporting.counts_misses ? 2 * plan_.reporting.joins : 0;
    }

    SourceWriter& out_;
    const Plan& plan_;
};

} // namespace texeldb::detail
