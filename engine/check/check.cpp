#include "base/fail.hpp"
#include "base/lists.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "check/specimens.hpp"
#include "device/discover.hpp"
#include "run/lookups.hpp"
#include "run/statement/statement_run.hpp"
#include "tune/loading.hpp"
#include "tune/sample_queries.hpp"
#include "tune/vetting.hpp"

#include <texeldb/check.hpp>

#include <algorithm>

namespace texeldb {
namespace {

using namespace detail;
using Outcome = CheckReport::Outcome;

/// One call, which any executor of its pack can make.
struct Subject {
    std::string name;
    Pack pack;
    std::size_t table = 0; ///< Whose answers say how much rounding is allowed.
    std::function<Result(const std::shared_ptr<const Executor>&)> answers;
};

void add_lookups(const Pack& pack, std::vector<Subject>& subjects) {
    for (std::size_t table = 0; table < pack.tables().size(); ++table) {
        const auto look_up = [=](const auto& executor) { return sample_answers(*executor, table); };
        subjects.push_back({pack.tables()[table].name(), pack, table, look_up});
    }
}

Result sum_bags(const std::shared_ptr<const Executor>& executor) {
    const std::vector<Column> ids = sample_queries(executor->pack().tables()[0], 4000);
    Result result;
    result.note = run_bags(*executor, 0, {arrays_of(Queries(ids)), 40}, {}, &result);
    return result;
}

Result join_and_group(const std::shared_ptr<const Executor>& executor) {
    const auto prepared =
        std::make_shared<PreparedStatement>(*executor, sql::Request{specimen_statement});
    QueryResult rows = StatementRun(executor, prepared, {}).run({});
    return {.columns = std::move(rows.columns), .note = rows.note};
}

std::vector<Subject> subjects_of(const CheckOptions& options) {
    std::vector<Subject> subjects;
    if (options.pack) {
        add_lookups(*options.pack, subjects);
        return subjects;
    }
    const Pack floats = float_specimens();
    const Pack others = other_specimens();
    add_lookups(floats, subjects);
    add_lookups(others, subjects);
    subjects.push_back({"bags", floats, 0, sum_bags});
    subjects.push_back({"SQL", others, 0, join_and_group});
    return subjects;
}

/// The subjects under one storage.
class StorageCheck {
public:
    StorageCheck(std::shared_ptr<const Device> device, Storage storage)
        : device_(std::move(device)), storage_(storage) {}

    CheckReport::Line judge(const Subject& subject, const Result& expected) {
        try {
            const Result answers = subject.answers(executor_for(subject.pack));
            if (!answers.note.empty()) {
                return {storage_, subject.name, Outcome::left_out, answers.note};
            }
            std::string wrong =
                first_difference(subject.pack.tables()[subject.table], answers, expected);
            return {storage_, subject.name, wrong.empty() ? Outcome::right : Outcome::wrong, wrong};
        } catch (const DoesNotFit& error) {
            return {storage_, subject.name, Outcome::left_out, error.what()};
        } catch (const Error& error) {
            return {storage_, subject.name, Outcome::failed, error.what()};
        }
    }

private:
    const std::shared_ptr<const Executor>& executor_for(const Pack& pack) {
        if (!executor_ || executor_->pack().data() != pack.data()) {
            executor_.reset(); // The card may have no room for two.
            std::string reason;
            executor_ = std::make_shared<Executor>(
                pack, load_tables(device_, pack, {.storage = storage_}, reason), reason);
        }
        return executor_;
    }

    std::shared_ptr<const Device> device_;
    Storage storage_;
    std::shared_ptr<const Executor> executor_;
};

std::string lines_under(Storage storage, const CheckReport& report) {
    constexpr std::array words{"right", "WRONG", "FAILED", "left out"};
    std::string text = fmt::format("\nstorage {}\n", to_string(storage));
    for (const CheckReport::Line& line : report.lines) {
        if (line.storage == storage) {
            text += fmt::format("  {:<24}{}{}{}\n", line.subject + ' ',
                                words.at(static_cast<std::size_t>(line.outcome)),
                                line.detail.empty() ? "" : ": ", line.detail);
        }
    }
    return text;
}

} // namespace

bool CheckReport::passed() const {
    return std::ranges::none_of(lines, [](const Line& line) {
        return line.outcome == Outcome::wrong || line.outcome == Outcome::failed;
    });
}

CheckReport check(const CheckOptions& options) {
    const OpenedDevice opened = open_device(options.queue, options.device);
    if (!opened.device) {
        return {{.name = "host", .fp64 = true}, opened.reason};
    }
    CheckReport report{opened.device->info(), opened.reason};
    const std::vector<Subject> subjects = subjects_of(options);
    const std::vector<Result> expected = transformed(subjects, [](const Subject& subject) {
        return subject.answers(std::make_shared<Executor>(subject.pack, nullptr, ""));
    });
    // Compiling takes most of the time, so the built-in tables go under all storages at once.
    std::vector<std::vector<CheckReport::Line>> lines(all_storages.size());
    const bool in_turn = options.pack || is_oclgrind(report.device);
    parallel_blocks(lines.size(), in_turn ? lines.size() : 1,
                    [&](std::size_t begin, std::size_t end) {
                        for (std::size_t number = begin; number < end; ++number) {
                            StorageCheck under(opened.device, all_storages.at(number));
                            for (std::size_t i = 0; i < subjects.size(); ++i) {
                                lines[number].push_back(under.judge(subjects[i], expected[i]));
                            }
                        }
                    });
    std::ranges::copy(lines | std::views::join, std::back_inserter(report.lines));
    return report;
}

std::string to_string(const CheckReport& report) {
    const DeviceInfo& device = report.device;
    std::string text = fmt::format("TexelDB {}\ndevice: {} ({}; {})\n", TEXELDB_VERSION,
                                   device.name, to_string(device.kind), report.choice);
    if (device.kind == DeviceKind::host) {
        return text + "\nLookups run on the host, so there is no device to check.\n";
    }
    text += fmt::format(
        "driver: {}, {}, {}\nlimits: {} units, work-groups of {}, {} of memory, {}\n",
        device.platform, device.driver, device.version, device.compute_units,
        device.max_work_group_size, format_bytes(static_cast<double>(device.memory_bytes)),
        device.fp64 ? "fp64" : "no fp64");
    for (const Storage storage : all_storages) {
        text += lines_under(storage, report);
    }
    const bool ran_any =
        std::ranges::count(report.lines, Outcome::right, &CheckReport::Line::outcome) != 0;
    return text + (!report.passed() ? "\nThe device FAILED.\n"
                   : ran_any        ? "\nThe device passed.\n"
                                    : "\nNothing ran on the device, so nothing was checked.\n");
}

} // namespace texeldb
