#include "codegen/report_writer.hpp"

namespace texeldb::detail {

void ReportWriter::write_start() {
    if (tallies() == 0) {
        return;
    }
    out_.line("u32 own_tallies[{}] = {{0}};", tallies());
    out_.line("LOCAL_VARIABLE u32 tallies[{}];", tallies());
    out_.line("texeldb_clear_local(tallies, {}, local_size());", tallies());
}

void ReportWriter::write_row() {
    for (std::size_t join = 0; 2 * join < tallies(); ++join) {
        out_.line("own_tallies[{}] += answer.reached >> {} & 1;", 2 * join, join);
        out_.line("own_tallies[{}] += answer.missed >> {} & 1;", 2 * join + 1, join);
    }
    const Reporting& reporting = plan_.reporting;
    if (reporting.checks != 0) {
        out_.line("if (answer.fault != 0) texeldb_report(report, answer.fault - 1, index - "
                  "chunk_begin);");
    }
    for (std::size_t join = 0; reporting.refuses_misses && join < reporting.joins; ++join) {
        out_.line("if (answer.missed >> {} & 1) texeldb_report(report, {}, index - chunk_begin);",
                  join, reporting.checks + join);
    }
}

void ReportWriter::write_end() {
    if (tallies() != 0) {
        out_.line("texeldb_report_tallies(report + {}, tallies, own_tallies, {});",
                  ReportLayout(plan_).tallies_word, tallies());
    }
}

} // namespace texeldb::detail
