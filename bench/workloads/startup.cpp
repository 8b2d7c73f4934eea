// The time and the host memory from opening a pack to its first answer, in new processes.

#include "base/fail.hpp"
#include "harness/timeline.hpp"
#include "workloads/first_answer.hpp"
#include "workloads/workloads.hpp"

namespace texeldb::bench {
namespace {

constexpr std::size_t processes = 5;
constexpr double most_seconds = 0.1;
constexpr double most_packs_of_memory = 3;

class TemporaryPack {
public:
    explicit TemporaryPack(const Table& table) { Pack({table}).save(path_); }
    ~TemporaryPack() {
        std::error_code ignored;
        std::filesystem::remove(path_, ignored);
    }
    TemporaryPack(const TemporaryPack&) = delete;
    TemporaryPack& operator=(const TemporaryPack&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                  fmt::format("texeldb-bench-{}.texel", detail::os::process_id());
};

Record time_starts(const Setup& setup, const HostProblem& problem) {
    const TemporaryPack pack(problem.table);
    const Storage storage = setup.settings.configurations[0].storage;
    const auto ask = [&] {
        return ask_new_process(pack.path(), problem, setup.session.device(), storage);
    };
    ask(); // Fills the caches.

    Record record = problem.blank_record(setup);
    std::map<std::string, std::vector<double>> figures;
    for (std::size_t process = 0; process < processes; ++process) {
        const FirstAnswer first = ask();
        const std::size_t width = problem.reference.answer_bytes;
        const std::byte* missing = &first.answer.at(width);
        record.checksum =
            check({.count = 1, .parts = {{first.answer.data(), width}}, .missing = missing},
                  problem.reference);
        record.chosen_storage = first.storage;
        record.seconds += first.figures.at("first_answer_seconds");
        record.rates.push_back(1 / first.figures.at("first_answer_seconds"));
        for (const auto& [name, figure] : first.figures) {
            figures[name].push_back(figure);
        }
    }
    std::ranges::sort(record.rates);
    for (const auto& [name, all] : figures) {
        record.figures[name] = median(all);
    }
    record.figures["pack_bytes"] = static_cast<double>(std::filesystem::file_size(pack.path()));
    record.contender = "texeldb";
    record.storage = to_string(storage);
    record.status = Status::checked;
    return record;
}

/// Warns of what it missed, and gives its line of the table.
std::string judge(Record& record) {
    const auto& figures = record.figures;
    const auto ms = [&](const char* name) { return 1e3 * figures.at(name); };
    const double packs = figures.at("added_bytes") / figures.at("pack_bytes");
    if (figures.at("first_answer_seconds") > most_seconds) {
        record.warnings.push_back(
            fmt::format("the first answer took over {} ms", 1e3 * most_seconds));
    }
    if (packs > most_packs_of_memory) {
        record.warnings.push_back(
            fmt::format("it added over {} times the pack to memory", most_packs_of_memory));
    }
    return fmt::format(
        "{:<16}{:>8.1f}{:>8.0f}{:>7.1f}{:>10.1f}{:>8.1f}{:>8.1f}{:>7.0f}%{:>10.1f}{:>8.2f}x",
        record.variant, figures.at("pack_bytes") / 1e6, ms("driver_seconds"), ms("pack_seconds"),
        ms("database_seconds"), ms("lookup_seconds"), ms("first_answer_seconds"),
        100 * record.spread(), figures.at("added_bytes") / 1e6, packs);
}

} // namespace

WorkloadResults startup(const Setup& setup) {
    if (!setup.settings.configurations[0].label.empty()) {
        detail::fail(ErrorKind::usage, "startup takes --storage, but not --tuning");
    }
    WorkloadResults results{
        .lines = {"startup: milliseconds to the first answer, which is checked; the driver's own "
                  "start is not in the total",
                  fmt::format("{:<16}{:>8}{:>8}{:>7}{:>10}{:>8}{:>8}{:>8}{:>10}{:>9}", "table",
                              "pack MB", "driver", "Pack", "Database", "lookup", "total", "spread",
                              "added MB", "to pack")}};
    for (const auto& make_problem : startup_problems(setup)) {
        results.records.push_back(time_starts(setup, make_problem()));
        results.lines.push_back(judge(results.records.back()));
    }
    return results;
}

} // namespace texeldb::bench
