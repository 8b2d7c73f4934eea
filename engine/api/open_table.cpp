#include "api/background_call.hpp"
#include "api/host_call.hpp"
#include "api/named.hpp"
#include "api/resident_call.hpp"
#include "base/fail.hpp"

#include <algorithm>

namespace texeldb {
namespace {

using namespace detail;

template <class Action>
auto about(const Table& table, const Action& action) {
    return at_place("table '" + table.name() + "'", action);
}

/// Starts `call(options)`, a blocking call, leaving its events and progress to the background.
template <class CallOptions, class Call>
auto in_background(const Engine& engine, CallOptions options, const Call& call) {
    const std::vector<cl_event> waits = std::exchange(options.wait_for, {});
    Progress report = std::exchange(options.progress, {});
    return std::make_unique<BackgroundCall>(
        engine.loaded() != nullptr ? engine.require_device("a batch").device.context() : nullptr,
        waits, std::move(report), [options, call](Progress progress) mutable {
            options.progress = std::move(progress);
            return call(options);
        });
}

} // namespace

std::size_t Result::miss_count() const {
    return size() - static_cast<std::size_t>(std::ranges::count(missing.bytes(), std::byte{0}));
}

const Column& Result::operator[](std::string_view name) const {
    return column_named(columns, name, &Column::name);
}

const DeviceColumn& DeviceResult::operator[](std::string_view name) const {
    return column_named(columns, name, &DeviceColumn::name);
}

void DeviceResult::wait() const {
    if (done) {
        wait_for(done.get());
    }
}

OpenTable::OpenTable(std::shared_ptr<Engine> engine, std::size_t index)
    : engine_(std::move(engine)), index_(index) {}

const Table& OpenTable::table() const { return engine_->pack().tables()[index_]; }

Result OpenTable::lookup(const Queries& queries, const LookupOptions& options) const {
    return about(table(), [&] { return HostCall(*engine_, index_, queries, options).to_result(); });
}

std::string OpenTable::lookup_into(const ResultView& result, const Queries& queries,
                                   const LookupOptions& options) const {
    return about(table(),
                 [&] { return HostCall(*engine_, index_, queries, options).into(result); });
}

DeviceResult OpenTable::lookup(const DeviceQueries& queries, const LookupOptions& options) const {
    DeviceResult result;
    lookup_into(result, queries, options);
    return result;
}

void OpenTable::lookup_into(DeviceResult& result, const DeviceQueries& queries,
                            const LookupOptions& options) const {
    about(table(), [&] { lookup_resident(*engine_, index_, result, queries, options); });
}

Result OpenTable::reduce(const Bags& bags, const BagOptions& options) const {
    return about(table(), [&] { return HostCall(*engine_, index_, bags, options).to_result(); });
}

DeviceResult OpenTable::reduce(const DeviceBags& bags, const BagOptions& options) const {
    DeviceResult result;
    reduce_into(result, bags, options);
    return result;
}

void OpenTable::reduce_into(DeviceResult& result, const DeviceBags& bags,
                            const BagOptions& options) const {
    about(table(), [&] { reduce_resident(*engine_, index_, result, bags, options); });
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
