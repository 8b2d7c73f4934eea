// Replacing a table of an open database.

#include "api/engine.hpp"
#include "base/fail.hpp"
#include "base/lists.hpp"
#include "device/opencl/bound_kernels.hpp"
#include "pack/pack_data.hpp"
#include "run/replacement.hpp"
#include "table/replacement.hpp"

namespace texeldb {

using namespace detail;

bool Database::update(const Table& table) const {
    return engine_->update(table.name(), [&](const Table& old) {
        return at_place("table '" + old.name() + "'", [&] { return conformed(old, table); });
    });
}

bool Database::update(std::string_view table, const Queries& columns) const {
    const auto copy = [now = pack()](ColumnView view) {
        if (view.type() == Type::string && !view.holds_text() && view.dictionary() == nullptr) {
            view = {view.type(), view.data(), view.size(), view.nulls(), &now.dictionary()};
        }
        return Column("", view);
    };
    return engine_->update(
        table, [&](const Table& old) { return refilled(old, transformed(columns.columns, copy)); });
}

/// The host checks the values, makes the indexes and keeps its own copy, so they come back first.
bool Database::update(std::string_view table, const DeviceQueries& columns) const {
    const auto copy = [&](const DeviceColumn& column) { return download(column); };
    return engine_->update(
        table, [&](const Table& old) { return refilled(old, transformed(columns.columns, copy)); });
}

namespace detail {

bool Engine::update(std::string_view name, const std::function<Table(const Table&)>& make) {
    const std::scoped_lock lock(update_mutex_);
    const Pack old = executor_->pack();
    const std::size_t number = old.data()->table_index(name);
    const Pack pack = old.replacing(make(old.tables()[number]));
    if (!device_) {
        publish(std::make_shared<Executor>(*executor_, pack, number, nullptr));
        header_.reset();
        return true;
    }
    (void)executor_->require_device("an update");
    return try_in_place(pack, number) || update_elsewhere(pack, number);
}

/// Calls that have returned may still have work in the queue, but no other call may hold the
/// tables.
bool Engine::try_in_place(const Pack& pack, std::size_t number) {
    std::optional<InPlace> replaced = replace_in_place(*executor_->tables(), pack, number);
    if (!replaced) {
        return false;
    }
    std::shared_ptr<const Executor> next =
        std::make_shared<Executor>(*executor_, pack, number, std::move(replaced->tables));
    // The queue may be waiting for a thread that has yet to make a call, so it goes first.
    const std::unique_ptr<Stream> stream = device_->shared_stream();
    stream->wait_for_queue();
    stream->drain();

    const std::scoped_lock lock(executor_mutex_);
    if (executor_.use_count() > 1) {
        return false;
    }
    try {
        next->tables()->store.apply(replaced->changes, *stream);
    } catch (const Error& error) {
        executor_ = restored(number, error);
        throw;
    }
    executor_.swap(next);
    return true;
}

/// After a failure in place the device may hold some of each table, so the old ones are loaded
/// afresh. Failing that too, the host answers.
std::shared_ptr<const Executor> Engine::restored(std::size_t number, const Error& failure) const {
    const DeviceTables& spoilt = *executor_->tables();
    const Pack& pack = executor_->pack();
    try {
        auto fresh = replace_elsewhere(spoilt, pack, number, false);
        if (suit_the_same_kernels(spoilt, *fresh)) {
            opencl::bound_kernels::move(spoilt.store.memory(), fresh->store.memory());
            return std::make_shared<Executor>(pack, std::move(fresh), why_device_);
        }
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): the first failure is the one to tell.
    }
    return std::make_shared<Executor>(pack, nullptr,
                                      fmt::format("an update failed: {}", failure.what()));
}

bool Engine::update_elsewhere(const Pack& pack, std::size_t number) {
    const DeviceTables& old = *executor_->tables();
    const auto next = std::make_shared<Executor>(
        *executor_, pack, number, replace_elsewhere(old, pack, number, may_change_storage_));
    const bool keeps_kernels = suit_the_same_kernels(old, *next->tables());
    if (keeps_kernels) {
        opencl::bound_kernels::move(old.store.memory(), next->tables()->store.memory());
    } else {
        header_.reset();
    }
    publish(next);
    return keeps_kernels;
}

void Engine::publish(std::shared_ptr<const Executor> next) {
    const std::scoped_lock lock(executor_mutex_);
    executor_.swap(next);
}

} // namespace detail
} // namespace texeldb
