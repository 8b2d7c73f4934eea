#include "run/workspace.hpp"

#include "base/fail.hpp"

#include <algorithm>

namespace texeldb::detail {
namespace {

/// A hash table of groups is kept a quarter full.
std::size_t slots_for(std::size_t groups) {
    return std::bit_ceil(4 * std::clamp<std::size_t>(groups, 256, GroupSink::most_groups));
}

std::size_t affordable_slots(const Device& device, const ReportLayout& layout, std::size_t wanted) {
    // The host holds a copy.
    constexpr std::uint64_t most_bytes = std::uint64_t{512} << 20;
    const std::uint64_t most_words = std::min(most_bytes, device.info().max_allocation_bytes) / 4;
    while (wanted > 1 && layout.words(wanted) > most_words) {
        wanted /= 2;
    }
    return wanted;
}

} // namespace

std::vector<std::uint32_t> Workspace::attempt(const Launcher& launcher, const Plan& plan,
                                              DeviceBatch batch, Stream& stream) {
    std::vector<std::uint32_t> words(ReportLayout(plan).words(batch.slots));
    const std::span bytes = std::as_writable_bytes(std::span(words));
    batch.report = pool_->borrow(launcher.device(), stream, bytes.size());
    stream.fill(batch.report, 0, bytes.size(), 0);
    launcher.launch(plan, batch, stream);
    read_now(stream, batch.report, 0, bytes);
    return words;
}

void Workspace::launch(const Launcher& launcher, const Plan& plan, DeviceBatch batch,
                       Stream& stream, ReportCollector& reports) {
    if (!plan.reports()) {
        launcher.launch(plan, batch, stream);
        return;
    }
    const Device& device = launcher.device();
    Plan tried = plan;
    for (std::size_t wanted = slots_for(recent_groups_);;) {
        if (tried.groups) {
            tried.groups->wide_sums = needed_wide_sums_;
        }
        const ReportLayout layout(tried);
        batch.slots = affordable_slots(device, layout, wanted);
        const std::vector<std::uint32_t> words = attempt(launcher, tried, batch, stream);
        if (words[0] == 0) {
            Report report = layout.read(tried, words, batch.position + batch.begin);
            recent_groups_ = report.groups.size();
            reports.add(std::move(report));
            return;
        }
        if (words[0] == ReportLayout::sum_too_narrow && tried.groups && !tried.groups->wide_sums) {
            needed_wide_sums_ = true;
        } else if ((words[0] & ReportLayout::table_full) == 0 || batch.count == 1) {
            fail(ErrorKind::device,
                 "{} gave a report that makes no sense ({:#x}); try another device",
                 device.info().name, words[0]);
        } else if (batch.slots == slots_for(GroupSink::most_groups)) {
            refuse_too_many_groups();
        } else if (wanted = slots_for(batch.slots);
                   affordable_slots(device, layout, wanted) == batch.slots) {
            // No table of an affordable size holds the chunk's groups, so it goes in halves.
            recent_groups_ = batch.slots;
            const std::size_t rest = batch.count / 2;
            batch.count -= rest;
            launch(launcher, plan, batch, stream, reports);
            batch.begin += std::exchange(batch.count, rest);
        }
    }
}

} // namespace texeldb::detail
