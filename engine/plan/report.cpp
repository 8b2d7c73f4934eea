#include "plan/report.hpp"

#include "base/fail.hpp"
#include "base/lists.hpp"
#include "table/index/perfect_hash.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

std::uint64_t flip_for(MeasureKind kind, Type type) {
    return kind == MeasureKind::min ? ~std::uint64_t{0} >> (size_of(type) == 8 ? 0 : 32) : 0;
}

} // namespace

void Accumulator::add(MeasureKind kind, Type type, Datum value) {
    if (kind == MeasureKind::count) {
        ++number;
    } else if (kind == MeasureKind::sum) {
        sum.add(type, value);
    } else {
        number = std::max(number, order_key(type, value) ^ flip_for(kind, type));
    }
}

void Accumulator::add(MeasureKind kind, const Accumulator& other) {
    number = kind == MeasureKind::count ? number + other.number : std::max(number, other.number);
    sum.add(other.sum);
}

Datum Accumulator::extreme(MeasureKind kind, Type type) const {
    return from_order_key(type, number ^ flip_for(kind, type));
}

Groups::Groups(const Plan& plan) {
    if (plan.groups) {
        key_size_ = plan.groups->keys.size();
        kinds_ = transformed(plan.groups->measures, &GroupSink::Measure::kind);
    }
}

std::uint32_t& Groups::slot_for(std::span<const Datum> wanted) {
    std::uint64_t hash = 0;
    for (const Datum& part : wanted) {
        hash = PerfectHash::mix(hash + (part.null ? 1 : 0), part.bits);
    }
    const auto same = [](Datum a, Datum b) { return a.bits == b.bits && a.null == b.null; };
    for (;; ++hash) {
        std::uint32_t& slot = slots_[hash & (slots_.size() - 1)];
        if (slot == no_row || std::ranges::equal(key(slot), wanted, same)) {
            return slot;
        }
    }
}

void Groups::grow() {
    slots_.assign(std::max<std::size_t>(16, 4 * slots_.size()), no_row);
    for (std::uint32_t group = 0; group < size_; ++group) {
        slot_for(key(group)) = group;
    }
}

std::span<Accumulator> Groups::at(std::span<const Datum> key) {
    if (2 * size_ >= slots_.size()) {
        grow();
    }
    std::uint32_t& slot = slot_for(key);
    if (slot == no_row) {
        if (size_ == GroupSink::most_groups) {
            refuse_too_many_groups();
        }
        keys_.insert(keys_.end(), key.begin(), key.end());
        accumulators_.resize(accumulators_.size() + kinds_.size());
        slot = static_cast<std::uint32_t>(size_++);
    }
    return std::span(accumulators_).subspan(slot * kinds_.size(), kinds_.size());
}

void Groups::add(Groups other) {
    if (other.size() > size()) {
        std::swap(*this, other);
    }
    for (std::size_t group = 0; group < other.size(); ++group) {
        const std::span own = at(other.key(group));
        for (std::size_t m = 0; m < own.size(); ++m) {
            own[m].add(kinds_[m], other.measures(group)[m]);
        }
    }
}

void refuse_too_many_groups() {
    fail(ErrorKind::data,
         "the rows fall into more than {} groups, which is the limit; group by fewer or coarser "
         "keys",
         GroupSink::most_groups);
}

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
}

} // namespace texeldb::detail
