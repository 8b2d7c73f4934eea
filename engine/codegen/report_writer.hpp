#pragma once

#include "accessors/source.hpp"
#include "codegen/report_layout.hpp"

namespace texeldb::detail {

/// Writes the parts of a sink that report a statement's faults and count its joins' misses.
/// For a plain lookup it writes nothing.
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
        return plan_.statement && plan_.statement->tallying ? 2 * plan_.statement->joins : 0;
    }

    SourceWriter& out_;
    const Plan& plan_;
};

} // namespace texeldb::detail
