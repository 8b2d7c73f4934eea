#include "plan/report.hpp"

namespace texeldb::detail {

void ReportCollector::add(Report report) {
    const std::scoped_lock lock(mutex_);
    if (report.fault && (!total_.fault || report.fault->row < total_.fault->row)) {
        total_.fault = report.fault;
    }
    if (total_.fault) {
        throw Faulted(*total_.fault);
    }
    for (std::size_t join = 0; join < report.joins.size(); ++join) {
        total_.joins[join].rows += report.joins[join].rows;
        total_.joins[join].misses += report.joins[join].misses;
    }
    total_.groups.add(std::move(report.groups));
    total_.totals = std::move(report.totals);
}

} // namespace texeldb::detail
