#include "api/engine.hpp"
#include "base/fail.hpp"
#include "run/background_call.hpp"
#include "run/lookups.hpp"

namespace texeldb {
namespace {

using namespace detail;

std::string about(const Engine& engine, std::size_t table) {
    return "table '" + engine.pack().tables()[table].name() + "'";
}

template <class Each>
std::string run(const Engine& engine, std::size_t table, const BasicQueries<Each>& queries,
                const LookupOptions& options, Destination destination) {
    return at_place(about(engine, table), [&] {
        return run_lookup(*engine.executor(), table, arrays_of(queries), options, destination);
    });
}

template <class Each>
std::string run(const Engine& engine, std::size_t table, const BasicBags<Each>& bags,
                const BagOptions& options, Destination destination) {
    return at_place(about(engine, table), [&] {
        return run_bags(*engine.executor(), table,
                        {arrays_of(bags.ids), bags.length, bags.offsets, bags.weights}, options,
                        destination);
    });
}

/// Starts `call(options)`, a blocking call, leaving its events and progress to the background.
template <class CallOptions, class Call>
auto in_background(const Engine& engine, CallOptions options, const Call& call) {
    std::vector<Event> waits(options.wait_for.begin(), options.wait_for.end());
    options.wait_for.clear();
    Progress report = std::exchange(options.progress, {});
    return std::make_unique<BackgroundCall>(
        engine.device() ? engine.executor()->require_device("a batch").device : nullptr,
        std::move(waits), std::move(report), [options, call](Progress progress) mutable {
            options.progress = std::move(progress);
            return call(options);
        });
}

} // namespace

OpenTable::OpenTable(std::shared_ptr<Engine> engine, std::size_t index)
    : engine_(std::move(engine)), index_(index) {}

const Table& OpenTable::table() const { return engine_->pack().tables()[index_]; }

Result OpenTable::lookup(const Queries& queries, const LookupOptions& options) const {
    Result result;
    result.note = run(*engine_, index_, queries, options, &result);
    return result;
}

DeviceResult OpenTable::lookup(const DeviceQueries& queries, const LookupOptions& options) const {
    DeviceResult result;
    lookup_into(result, queries, options);
    return result;
}

void OpenTable::lookup_into(DeviceResult& result, const Queries& queries,
                            const LookupOptions& options) const {
    result.note = run(*engine_, index_, queries, options, &result);
}

std::string OpenTable::lookup_into(const ResultView& result, const Queries& queries,
                                   const LookupOptions& options) const {
    return run(*engine_, index_, queries, options, &result);
}

void OpenTable::lookup_into(DeviceResult& result, const DeviceQueries& queries,
                            const LookupOptions& options) const {
    result.note = run(*engine_, index_, queries, options, &result);
}

std::string OpenTable::lookup_into(const ResultView& result, const DeviceQueries& queries,
                                   const LookupOptions& options) const {
    return run(*engine_, index_, queries, options, &result);
}

Result OpenTable::reduce(const Bags& bags, const BagOptions& options) const {
    Result result;
    result.note = run(*engine_, index_, bags, options, &result);
    return result;
}

DeviceResult OpenTable::reduce(const DeviceBags& bags, const BagOptions& options) const {
    DeviceResult result;
    reduce_into(result, bags, options);
    return result;
}

void OpenTable::reduce_into(DeviceResult& result, const Bags& bags,
                            const BagOptions& options) const {
    result.note = run(*engine_, index_, bags, options, &result);
}

std::string OpenTable::reduce_into(const ResultView& result, const Bags& bags,
                                   const BagOptions& options) const {
    return run(*engine_, index_, bags, options, &result);
}

void OpenTable::reduce_into(DeviceResult& result, const DeviceBags& bags,
                            const BagOptions& options) const {
    result.note = run(*engine_, index_, bags, options, &result);
}

std::string OpenTable::reduce_into(const ResultView& result, const DeviceBags& bags,
                                   const BagOptions& options) const {
    return run(*engine_, index_, bags, options, &result);
}

PendingResult OpenTable::lookup_async(const Queries& queries, const LookupOptions& options) const {
    return PendingResult(
        in_background(*engine_, options, [*this, queries](const LookupOptions& watched) {
            return lookup(queries, watched);
        }));
}

PendingResult OpenTable::lookup_into_async(const ResultView& result, const Queries& queries,
                                           const LookupOptions& options) const {
    return PendingResult(
        in_background(*engine_, options, [*this, result, queries](const LookupOptions& watched) {
            return Result{.note = lookup_into(result, queries, watched)};
        }));
}

PendingResult OpenTable::reduce_async(const Bags& bags, const BagOptions& options) const {
    return PendingResult(in_background(*engine_, options, [*this, bags](const BagOptions& watched) {
        return reduce(bags, watched);
    }));
}

} // namespace texeldb
