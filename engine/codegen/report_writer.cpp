#include "codegen/report_writer.hpp"

namespace texeldb::detail {

void ReportWriter::write_start() {
    if (tallies() == 0) {
        return;
    }
    out_.line("uint own_tallies[{}] = {{0}};", tallies());
    out_.line("__local uint tallies[{}];", tallies());
    out_.open("for (uint i = get_local_id(0); i < {}; i += get_local_size(0))", tallies());
    out_.line("tallies[i] = 0;");
    out_.close();
    out_.line("barrier(CLK_LOCAL_MEM_FENCE);");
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
    if (tallies() == 0) {
        return;
    }
    out_.open_unrolled("i", tallies());
    out_.open("if (own_tallies[i] != 0)");
    out_.line("atomic_add(tallies + i, own_tallies[i]);");
    out_.close();
    out_.close();
    out_.line("barrier(CLK_LOCAL_MEM_FENCE);");
    out_.open("for (uint i = get_local_id(0); i < {}; i += get_local_size(0))", tallies());
    out_.line("atomic_add(report + {} + i, tallies[i]);", ReportLayout(plan_).tallies_word);
    out_.close();
}

} // namespace texeldb::detail
