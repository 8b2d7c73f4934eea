#include "tune/vetting.hpp"

#include "base/fail.hpp"
#include "device/disk_cache.hpp"
#include "run/lookups.hpp"
#include "tune/sample_queries.hpp"

#include <bit>

namespace texeldb::detail {
namespace {

constexpr std::size_t vetted_queries = 1024;

/// Equal for tables that a driver is likely to get right or wrong together.
std::string likeness(const Table& table, const StoragePlan& storage) {
    return fmt::format("{} {} {} {} {} {}", to_string(storage.storage), storage.image_format(),
                       std::bit_width(storage.texels) / 4, to_string(table.kind()),
                       to_string(table.definition().method),
                       to_string(table.definition().precision));
}

} // namespace

Result sample_answers(const Executor& executor, std::size_t table) {
    const std::vector<Column> queries =
        sample_queries(executor.pack().tables()[table], vetted_queries);
    Result result;
    result.note = run_lookup(executor, table, arrays_of(Queries(queries)), {}, &result);
    return result;
}

void vet(const Pack& pack, const DeviceTables& tables) {
    const DeviceInfo& info = tables.device->info();
    std::vector<std::string> passed;
    for (std::size_t number = 0; number < pack.tables().size(); ++number) {
        const Table& table = pack.tables()[number];
        const std::string key = likeness(table, tables.store.plan());
        if (table.rows() == 0 || std::ranges::count(passed, key) != 0 ||
            disk_cache::load(info, "vetted", key)) {
            continue;
        }
        auto twin = std::make_unique<DeviceTables>(tables, tables.layouts, tables.store, true);
        const std::string wrong =
            first_difference(table, sample_answers(Executor(pack, std::move(twin), ""), number),
                             sample_answers(Executor(pack, nullptr, ""), number));
        if (!wrong.empty()) {
            throw WrongAnswers(wrong);
        }
        passed.push_back(key);
    }
    for (const std::string& key : passed) {
        disk_cache::store(info, "vetted", key, "passed");
    }
}

} // namespace texeldb::detail
