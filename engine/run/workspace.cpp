#include "run/workspace.hpp"

#include "base/fail.hpp"
#include "base/stopwatch.hpp"
#include "run/device_tables.hpp"

#include <algorithm>
#include <thread>

namespace texeldb::detail {
namespace {

/// For a report that the host holds a copy of.
constexpr std::uint64_t most_copied_bytes = std::uint64_t{512} << 20;

/// A hash table of groups is kept a quarter full, if that is affordable.
std::size_t hash_slots(const Device& device, const ReportLayout& layout, std::size_t groups) {
    const std::uint64_t most_bytes =
        std::min(most_copied_bytes, device.info().max_allocation_bytes);
    std::size_t slots = std::bit_ceil(4 * std::max<std::size_t>(groups, 256));
    while (slots > 2 && layout.bytes(slots) > most_bytes) {
        slots /= 2;
    }
    return slots;
}

/// Additions to one word of global memory wait for each other, so a GPU's work-groups spread over
/// several copies of a few groups. Only the device adds those up.
std::size_t numbered_slots(const Device& device, const ReportLayout& layout, bool finishes) {
    constexpr std::size_t enough = 1 << 15;
    const std::size_t rows = layout.numbered_rows;
    return finishes && device.is_gpu() ? rows * std::min<std::size_t>(divide_up(enough, rows), 64)
                                       : rows;
}

/// Every numbered group is cleared and looked at, used or not, so they may take about what the rows
/// cost.
void number_if_cheap(const Device& device, Plan& plan, const DeviceBatch& batch) {
    const std::uint64_t most_bytes =
        std::min(batch.is_whole_run && GroupFinisher::can_finish(plan) ? 4 * most_copied_bytes
                                                                       : most_copied_bytes,
                 device.info().max_allocation_bytes / 2);
    const double bytes = ReportLayout::numbered_bytes(plan);
    if (bytes <= static_cast<double>(std::min<std::uint64_t>(most_bytes, 128 * batch.count))) {
        std::size_t& limit = plan.groups->most_numbered_bytes;
        limit = std::max(limit, static_cast<std::size_t>(bytes));
    }
}

/// A thread that naps wakes a tenth of a millisecond late, and the card has nothing else to do.
void watch_for_a_while(Stream& stream) {
    constexpr double most_seconds = 0.003;
    const Event done = stream.record();
    done->submit();
    for (const Stopwatch watch; done->is_pending() && watch.seconds() < most_seconds;) {
        std::this_thread::yield();
    }
}

/// A little wider than the values, so that other batches of the same data get the same kernel.
void set_bounds(GroupSink::Key& key, std::uint64_t least, std::uint64_t greatest) {
    const std::uint64_t below = std::bit_floor((greatest - least) / 16 | 1) - 1;
    const std::uint64_t first = (least - key.least) & ~below;
    key.span = std::min((greatest - key.least) | below, key.span) - first;
    key.least += first;
}

} // namespace

/// A card can be told to copy into pinned memory while it is still at work, so no time is lost
/// between the two.
std::vector<std::uint64_t> Workspace::read_report(const Device& device, const DeviceBatch& batch,
                                                  std::size_t bytes, Stream& stream) {
    constexpr std::size_t mailbox_bytes = 64 << 10;
    std::vector<std::uint64_t> words(bytes / sizeof(std::uint64_t));
    if (!batch.is_whole_run || !device.is_gpu() || bytes > mailbox_bytes) {
        read_now(stream, batch.report, 0, std::as_writable_bytes(std::span(words)));
        return words;
    }
    std::shared_ptr<std::byte> mailbox = mailbox_.take();
    mailbox = mailbox ? mailbox : device.allocate_pinned(mailbox_bytes);
    stream.read(batch.report, 0, {mailbox.get(), bytes});
    watch_for_a_while(stream);
    stream.finish();
    std::memcpy(words.data(), mailbox.get(), bytes);
    mailbox_.leave(std::move(mailbox));
    return words;
}

Workspace::Attempt Workspace::attempt(const DeviceTables& tables, const Routine& routine,
                                      DeviceBatch batch, bool may_finish, Stream& stream) {
    const Plan& plan = routine.plan;
    const Device& device = *tables.device;
    const ReportLayout layout(plan);
    const bool finishes = may_finish && GroupFinisher::is_worth_it(plan, layout, batch.slots);
    batch.slots = layout.hashed ? batch.slots : numbered_slots(device, layout, finishes);
    batch.report = pool_->borrow(device, stream, layout.bytes(batch.slots));
    stream.fill(batch.report, 0, layout.bytes(batch.slots), 0);
    tables.launcher.launch(routine, batch, stream);
    std::optional<GroupFinisher::Draft> draft;
    if (finishes) {
        draft = tables.finisher().draft(plan, batch, stream, *pool_);
    }

    const std::size_t slots_read = finishes ? 0 : batch.slots;
    const std::vector<std::uint64_t> words =
        tables.workspace->read_report(device, batch, layout.bytes(slots_read), stream);
    const std::uint32_t troubles = ReportLayout::troubles(words);
    if (finishes && (troubles & ReportLayout::sum_overflows) != 0) {
        return attempt(tables, routine, batch, false, stream); // The host can say which sum it was.
    }
    if (troubles != 0) {
        return {troubles};
    }
    Report report = layout.read(plan, words, slots_read, batch.position + batch.begin);
    if (finishes && !report.fault) {
        const auto absent = load<std::uint32_t>(words.data(), layout.absent_word());
        report.totals = tables.finisher().close_up(std::move(*draft), absent, stream, *pool_);
    }
    return {0, std::move(report)};
}

/// A key's type may allow far more values than the batch has, so a first pass finds its bounds.
void Workspace::narrow_keys(const DeviceTables& tables, Plan& plan, const DeviceBatch& batch,
                            Stream& stream) {
    Plan survey = plan;
    survey.reporting = {};
    survey.groups = {.measures = {plan.groups->measures[0]}};
    for (const GroupSink::Key& key : plan.groups->keys) {
        survey.groups->measures.push_back({MeasureKind::min, key.node, key.nullable});
        survey.groups->measures.push_back({MeasureKind::max, key.node, key.nullable});
    }
    if (needs_long_atomics(survey) && !tables.device->has_long_atomics()) {
        return;
    }
    const std::optional<Report> found =
        attempt(tables, Routine(survey), batch, false, stream).report;
    if (!found || found->groups.size() == 0) {
        return;
    }
    std::span extremes = found->groups.measures().subspan(1);
    for (GroupSink::Key& key : plan.groups->keys) {
        const std::uint64_t least = extremes[0].extreme(0).bits;
        const std::uint64_t greatest = extremes[1].extreme(0).bits;
        if (least - key.least <= greatest - key.least && greatest - key.least <= key.span) {
            set_bounds(key, least, greatest); // Otherwise the key was always null.
        }
        extremes = extremes.subspan(2);
    }
}

/// The plan with its groups numbered, if that can be done.
Plan Workspace::fitted(const DeviceTables& tables, Plan plan, const DeviceBatch& batch,
                       Stream& stream) {
    constexpr std::size_t worth_two_passes = 1 << 16;
    if (!plan.groups) {
        return plan;
    }
    plan.groups->wide_sums = needed_wide_sums_;
    number_if_cheap(*tables.device, plan, batch);
    if (!ReportLayout(plan).hashed || !batch.is_whole_run || batch.count < worth_two_passes ||
        had_sparse_keys_) {
        return plan;
    }
    Plan narrowed = plan;
    narrow_keys(tables, narrowed, batch, stream);
    number_if_cheap(*tables.device, narrowed, batch);
    had_sparse_keys_ = ReportLayout(narrowed).hashed;
    return had_sparse_keys_ ? plan : narrowed;
}

void Workspace::launch(const DeviceTables& tables, const Routine& routine, DeviceBatch batch,
                       Stream& stream, ReportCollector& reports) {
    if (!routine.plan.reports()) {
        tables.launcher.launch(routine, batch, stream);
        return;
    }
    for (std::size_t groups = recent_groups_;;) {
        const Routine fit(fitted(tables, routine.plan, batch, stream));
        const Plan& tried = fit.plan;
        const ReportLayout layout(tried);
        batch.slots = hash_slots(*tables.device, layout, groups);
        auto [troubles, report] = attempt(tables, fit, batch, batch.is_whole_run, stream);
        if (report) {
            const std::vector<DeviceColumn>& totals = report->totals.columns;
            recent_groups_ = totals.empty() ? report->groups.size() : totals[0].size;
            reports.add(std::move(*report));
            return;
        }
        if (troubles == ReportLayout::sum_too_narrow && tried.groups && !tried.groups->wide_sums) {
            needed_wide_sums_ = true;
        } else if ((troubles & ReportLayout::table_full) == 0 || !layout.hashed ||
                   batch.count == 1) {
            fail(ErrorKind::device,
                 "{} gave a report that makes no sense ({:#x}); try another device",
                 tables.device->info().name, troubles);
        } else if (groups = batch.slots; hash_slots(*tables.device, layout, groups) == groups) {
            // No table of an affordable size holds the chunk's groups, so it goes in halves.
            recent_groups_ = groups;
            batch.is_whole_run = false;
            const std::size_t rest = batch.count / 2;
            batch.count -= rest;
            launch(tables, routine, batch, stream, reports);
            batch.begin += std::exchange(batch.count, rest);
        }
    }
}

} // namespace texeldb::detail
