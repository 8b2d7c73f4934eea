#include "query/outcome.hpp"

#include "base/fail.hpp"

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
        std::ranges::transform(plan.groups->measures, std::back_inserter(kinds_),
                               &GroupSink::Measure::kind);
    }
}

std::span<Accumulator> Groups::at(std::span<const Datum> key) {
    spelled_.clear();
    for (const Datum& part : key) {
        spelled_.append(reinterpret_cast<const char*>(&part.bits), sizeof part.bits);
        spelled_ += part.null ? 'n' : 'v';
    }
    const auto [entry, is_new] = numbers_.try_emplace(spelled_, size());
    if (is_new) {
        keys_.insert(keys_.end(), key.begin(), key.end());
        accumulators_.resize(size() * kinds_.size());
    }
    if (size() > GroupSink::most_groups) {
        refuse_too_many_groups();
    }
    return std::span(accumulators_).subspan(entry->second * kinds_.size(), kinds_.size());
}

void Groups::add(const Groups& other) {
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

void OutcomeCollector::add(const Outcome& outcome) {
    const std::scoped_lock lock(mutex_);
    if (outcome.fault && (!total_.fault || outcome.fault->row < total_.fault->row)) {
        total_.fault = outcome.fault;
    }
    if (total_.fault) {
        throw Faulted();
    }
    for (std::size_t join = 0; join < outcome.joins.size(); ++join) {
        total_.joins[join].rows += outcome.joins[join].rows;
        total_.joins[join].misses += outcome.joins[join].misses;
    }
    total_.groups.add(outcome.groups);
}

} // namespace texeldb::detail
