#include "harness/race.hpp"

#include "harness/data.hpp"

#include <texeldb/error.hpp>

#include <fmt/core.h>
#include <omp.h>

#include <cmath>
#include <thread>

namespace texeldb::bench {
namespace {

constexpr std::size_t full_batch = std::size_t{1} << 26;
constexpr std::uint64_t most_batch_bytes = std::uint64_t{1} << 30;
/// Long enough for the one wait, and the first launch's latency, not to count.
constexpr double round_seconds = 0.02;
constexpr double most_passes = 100;

std::size_t scaled(std::size_t full, double fraction, std::size_t least) {
    return std::max(least, static_cast<std::size_t>(static_cast<double>(full) * fraction));
}

void describe(const Database& database, const std::string& table, Record& record) {
    record.driver = database.device().driver;
    record.chosen_storage = to_string(database.storage());
    record.image_format = database.image_format();
    for (const TablePlacement& placement : database.placements()) {
        if (placement.table == table) {
            record.table_bytes = placement.bytes;
            record.layout = placement.layout;
        } else if (table.empty()) {
            record.table_bytes += placement.bytes;
        }
    }
}

} // namespace

std::size_t Setup::rows(std::size_t full) const {
    return scaled(full, std::min(1.0, scale * 1e4), 100);
}

std::size_t Setup::queries(std::size_t answer_bytes) const {
    const DeviceInfo& device = session.device();
    const std::uint64_t room = std::min(device.max_allocation_bytes, device.memory_bytes / 4);
    const std::size_t full = std::min<std::size_t>(full_batch, most_batch_bytes / answer_bytes);
    // No query is wider than 8 bytes, and it too must fit one allocation.
    return std::min<std::size_t>(scaled(full, scale, 1000),
                                 room / std::max<std::size_t>(answer_bytes, 8));
}

Record Setup::blank_record() const {
    return {.workload = std::string(workload),
            .device = session.device().name,
            .device_kind = to_string(session.device().kind),
            .driver = session.device().driver,
            .scale = scale};
}

Options Setup::options(const Configuration& configuration) const {
    return {.queue = configuration.device.empty() ? session.queue() : nullptr,
            .storage = configuration.storage,
            .device = configuration.device,
            .image_width = configuration.image_width,
            .tuning = configuration.tuning,
            .log = [](std::string_view) {}};
}

Database Setup::open(const Pack& pack, const Configuration& configuration) const {
    try {
        const Options wanted = options(configuration);
        return kept != nullptr ? kept->try_emplace(&configuration, pack, wanted).first->second
                               : Database(pack, wanted);
    } catch (const Error& error) {
        std::uint64_t bytes = 0;
        for (const TablePlacement& placement : placements(pack, configuration.tuning)) {
            bytes += placement.bytes;
        }
        if (fits(session.device(), configuration.storage, bytes, configuration.image_width)) {
            throw;
        }
        throw DoesNotFit(error.what());
    }
}

DeviceQueries Setup::brought_to(const Database& database, DeviceQueries queries) const {
    if (database.queue() == session.queue()) {
        return queries;
    }
    for (DeviceColumn& column : queries.columns) {
        std::vector<std::byte> bytes(column.size * column.type.bytes());
        session.read(column.values, 0, bytes);
        column.values = database.upload({Type::uint8, bytes.data(), bytes.size()}).values;
    }
    return queries;
}

std::vector<Column> Setup::fetched(const DeviceQueries& queries) const {
    std::vector<Column> copies;
    for (const DeviceColumn& column : queries.columns) {
        const Array<std::byte> bytes(column.size * column.type.bytes());
        session.read(column.values, 0, {bytes.data(), bytes.size()});
        copies.push_back(
            bytes.column("", column.type == Type::string ? Type::uint32 : column.type));
    }
    return copies;
}

std::size_t Contender::warm_up() {
    run();
    wait();
    const Stopwatch stopwatch;
    run();
    wait();
    return static_cast<std::size_t>(
        std::min(std::ceil(round_seconds / stopwatch.seconds()), most_passes));
}

bool fits(const DeviceInfo& device, Storage storage, std::uint64_t bytes, std::size_t width) {
    const std::size_t texels = divide_up(bytes, texel_bytes);
    if (bytes > device.max_allocation_bytes) {
        return false;
    }
    if (storage == Storage::image) {
        const std::size_t line = width != 0 ? width : device.max_image_width;
        return device.images && line <= device.max_image_width &&
               texels <= line * device.max_image_height;
    }
    return storage != Storage::image_buffer ||
           (device.images && texels <= device.max_image_buffer_texels);
}

void Race::Entry::attempt(const std::function<void()>& step) {
    if (record.status != Status::running) {
        return;
    }
    try {
        step();
    } catch (const DoesNotFit& error) {
        record.status = Status::skipped;
        record.reason = error.what();
    } catch (const std::exception& error) {
        record.fail(error.what());
    }
}

void Race::Entry::time_one_round() {
    std::uint64_t lookups = 0;
    const Stopwatch stopwatch;
    for (std::size_t pass = 0; pass < passes; ++pass) {
        lookups += contender->run();
    }
    contender->wait();
    const double seconds = stopwatch.seconds();
    record.seconds += seconds;
    record.rates.push_back(static_cast<double>(lookups) / seconds);
}

void Race::enter(const char* contender, Record record, const Maker& make) {
    if (std::ranges::count(setup_.settings.contenders, contender) == 0) {
        return;
    }
    add_entry(contender, std::move(record), make);
}

void Race::add_entry(const char* contender, Record record, const Maker& make) {
    record.contender = contender;
    Entry& entry = entries_.emplace_back(Entry{std::move(record)});
    entry.attempt([&] { entry.contender = make(entry.record); });
}

void Race::enter_yardstick(const char* name, const Maker& make) { add_entry(name, common_, make); }

void Race::enter_texeldb(const Pack& pack, const std::string& table, const DatabaseMaker& make) {
    for (const Configuration& configuration : setup_.settings.configurations) {
        Record initial = common_;
        initial.storage = to_string(configuration.storage);
        initial.tuning = configuration.label;
        enter("texeldb", std::move(initial), [&](Record& record) {
            const Stopwatch stopwatch;
            const Database database = setup_.open(pack, configuration);
            record.open_seconds = stopwatch.seconds();
            describe(database, table, record);
            return make(database, record);
        });
    }
}

void Race::enter_handwritten(Storage storage, const Maker& make) {
    Record record = common_;
    record.storage = record.chosen_storage = to_string(storage);
    enter("handwritten", std::move(record), make);
}

void Race::enter_openmp(const Maker& make) {
    Record record = common_;
    record.device = fmt::format("host, {} threads", omp_get_max_threads());
    record.device_kind = to_string(DeviceKind::host);
    record.driver.clear();
    enter("openmp", std::move(record), make);
}

void Race::compare_texeldb_bits() {
    const Record* first = nullptr;
    for (Entry& entry : entries_) {
        Record& record = entry.record;
        if (record.contender != "texeldb" || record.status != Status::checked) {
            continue;
        }
        if (first == nullptr) {
            first = &record;
        } else if (record.checksum != first->checksum) {
            record.fail(fmt::format("its answers are close, but not the same bits as under {}",
                                    first->tuning.empty() ? first->storage : first->tuning));
        }
    }
}

WorkloadResults Race::run() {
    for (Entry& entry : entries_) {
        entry.attempt([&] { entry.passes = entry.contender->warm_up(); });
    }
    const bool has_loop = !entries_.empty() && entries_.back().record.contender == "openmp";
    for (std::size_t round = 0; round < rounds; ++round) {
        if (setup_.on_cpu() && (round == 0 || has_loop)) {
            // OpenMP's threads spin for a while after a loop, on the cores that the device needs.
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        for (Entry& entry : entries_) {
            entry.attempt([&] { entry.time_one_round(); });
        }
    }
    for (Entry& entry : entries_) {
        std::ranges::sort(entry.record.rates);
        entry.attempt([&] {
            entry.record.checksum = entry.contender->verify();
            entry.record.status = Status::checked;
        });
    }
    compare_texeldb_bits();

    WorkloadResults results;
    for (Entry& entry : entries_) {
        results.records.push_back(std::move(entry.record));
    }
    entries_.clear();
    return results;
}

} // namespace texeldb::bench
