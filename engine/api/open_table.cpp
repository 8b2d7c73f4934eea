#include "api/engine.hpp"
#include "base/fail.hpp"
#include "run/background_call.hpp"
#include "run/lookups.hpp"

namespace texeldb {
namespace {

using namespace detail;

std::string about(const Executor& executor, std::size_t table) {
    return "table '" + executor.pack().tables()[table].name() + "'";
}

template <class Each>
std::string run(const Executor& executor, std::size_t table, const BasicQueries<Each>& queries,
                const LookupOptions& options, Destination destination) {
    return at_place(about(executor, table), [&] {
        return run_lookup(executor, table, arrays_of(queries), options, destination);
    });
}

template <class Each>
std::string run(const Executor& executor, std::size_t table, const BasicBags<Each>& bags,
                const BagOptions& options, Destination destination) {
    return at_place(about(executor, table), [&] {
        return run_bags(executor, table,
                        {arrays_of(bags.ids), bags.length, bags.offsets, bags.weights}, options,
                        destination);
    });
}

/// Starts a blocking call on the tables as they are now, leaving its events and progress to the
/// background. Without `into`, it makes a result of its own.
template <class Arrays, class CallOptions>
auto in_background(const Engine& engine, std::size_t table, const Arrays& arrays,
                   CallOptions options, const std::optional<ResultView>& into = {}) {
    const std::shared_ptr<const Executor> executor = engine.executor();
    std::vector<Event> waits(options.wait_for.begin(), options.wait_for.end());
    options.wait_for.clear();
    Progress report = std::exchange(options.progress, {});
    return std::make_unique<BackgroundCall>(
        executor->tables() != nullptr ? executor->require_device("a batch").device : nullptr,
        std::move(waits), std::move(report), [=](Progress progress) mutable {
            options.progress = std::move(progress);
            Result result;
            result.note = run(*executor, table, arrays, options,
                              into ? Destination(&*into) : Destination(&result));
            return result;
        });
}

} // namespace

OpenTable::OpenTable(std::shared_ptr<Engine> engine, std::size_t index)
    : engine_(std::move(engine)), index_(index) {}

Table OpenTable::table() const { return engine_->executor()->pack().tables()[index_]; }

Result OpenTable::lookup(const Queries& queries, const LookupOptions& options) const {
    Result result;
    result.note = run(*engine_->executor(), index_, queries, options, &result);
    return result;
}

DeviceResult OpenTable::lookup(const DeviceQueries& queries, const LookupOptions& options) const {
    DeviceResult result;
    lookup_into(result, queries, options);
    return result;
}

void OpenTable::lookup_into(DeviceResult& result, const Queries& queries,
                            const LookupOptions& options) const {
    result.note = run(*engine_->executor(), index_, queries, options, &result);
}

std::string OpenTable::lookup_into(const ResultView& result, const Queries& queries,
                                   const LookupOptions& options) const {
    return run(*engine_->executor(), index_, queries, options, &result);
}

void OpenTable::lookup_into(DeviceResult& result, const DeviceQueries& queries,
                            const LookupOptions& options) const {
    result.note = run(*engine_->executor(), index_, queries, options, &result);
}

std::string OpenTable::lookup_into(const ResultView& result, const DeviceQueries& queries,
                                   const LookupOptions& options) const {
    return run(*engine_->executor(), index_, queries, options, &result);
}

Result OpenTable::reduce(const Bags& bags, const BagOptions& options) const {
    Result result;
    result.note = run(*engine_->executor(), index_, bags, options, &result);
    return result;
}

DeviceResult OpenTable::reduce(const DeviceBags& bags, const BagOptions& options) const {
    DeviceResult result;
    reduce_into(result, bags, options);
    return result;
}

void OpenTable::reduce_into(DeviceResult& result, const Bags& bags,
                            const BagOptions& options) const {
    result.note = run(*engine_->executor(), index_, bags, options, &result);
}

std::string OpenTable::reduce_into(const ResultView& result, const Bags& bags,
                                   const BagOptions& options) const {
    return run(*engine_->executor(), index_, bags, options, &result);
}

void OpenTable::reduce_into(DeviceResult& result, const DeviceBags& bags,
                            const BagOptions& options) const {
    result.note = run(*engine_->executor(), index_, bags, options, &result);
}

std::string OpenTable::reduce_into(const ResultView& result, const DeviceBags& bags,
                                   const BagOptions& options) const {
    return run(*engine_->executor(), index_, bags, options, &result);
}

PendingResult OpenTable::lookup_async(const Queries& queries, const LookupOptions& options) const {
    return PendingResult(in_background(*engine_, index_, queries, options));
}

PendingResult OpenTable::lookup_into_async(const ResultView& result, const Queries& queries,
                                           const LookupOptions& options) const {
    return PendingResult(in_background(*engine_, index_, queries, options, result));
}

PendingResult OpenTable::reduce_async(const Bags& bags, const BagOptions& options) const {
    return PendingResult(in_background(*engine_, index_, bags, options));
}

} // namespace texeldb
