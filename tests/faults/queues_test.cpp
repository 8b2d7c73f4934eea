// Work that crosses queues, and buffers that outlast a call. The layer submits nothing unasked, and
// `Layered` fails a test in which a command waits for another queue's event that was never flushed.

#include "faults/rig.hpp"

#include "device/stream.hpp"

#include <CL/cl.h>

namespace texeldb::test {
namespace {

class Queues : public Layered {
protected:
    static Handle<cl_command_queue> another_queue(const Database& db) {
        return Handle<cl_command_queue>::adopt(
            clCreateCommandQueue(db.context(), db.device().id, 0, nullptr));
    }

    static Event unflushed_marker(cl_command_queue queue, std::span<const cl_event> waits = {}) {
        cl_event event = nullptr;
        EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, static_cast<cl_uint>(waits.size()),
                                              waits.data(), &event),
                  CL_SUCCESS);
        return Event::adopt(event);
    }

    /// Makes each kind of resident call after `make_wait()`, and hands its event to `then`.
    static void call_every_way(const Database& db, const Longs& ids,
                               const std::function<Event()>& make_wait,
                               const std::function<void(const Event&)>& then) {
        const DeviceColumn column = db.upload(ids);
        const DeviceColumn converted = db.upload(Doubles(ids.size()));
        const OpenTable items = db.table("items");
        then(items.lookup(column, {.wait_for = {make_wait().get()}}).done);
        then(items.reduce(DeviceBags{.ids = column, .length = 1}, {.wait_for = {make_wait().get()}})
                 .done);
        then(items.lookup(converted, {.wait_for = {make_wait().get()}}).done);
        for (const std::string select : {"id FROM input", "id + 1 FROM input",
                                         "id FROM input WHERE id > 0", "count(*) FROM input"}) {
            DeviceQueryResult rows;
            db.prepare("SELECT " + select, {{"id", Type::int64}})
                .run_into(rows, column, {.wait_for = {make_wait().get()}});
            then(rows.done);
        }
    }
};

TEST_F(Queues, AreFlushedBeforeACallWaitsForTheirEvents) {
    const Database db(shop(), quiet_options());
    const Handle<cl_command_queue> other = another_queue(db);
    for (const Longs& ids : {Longs{0, 977}, Longs{}}) {
        call_every_way(
            db, ids, [&] { return unflushed_marker(other.get()); },
            [](const Event& done) { done->wait(); });
    }
    EXPECT_EQ(layer::take_stalls(), 0);
}

TEST_F(Queues, MayWaitForTheEventOfAnyCall) {
    const Database db(shop(), quiet_options());
    const Handle<cl_command_queue> other = another_queue(db);
    for (const Longs& ids : {Longs{0, 977}, Longs{}}) {
        call_every_way(
            db, ids, [&] { return unflushed_marker(db.queue()); },
            [&](const Event& done) {
                unflushed_marker(other.get(), std::array{done.get()})->wait();
            });
    }
    EXPECT_EQ(layer::take_stalls(), 0);
}

TEST_F(Queues, TakeAStatementWithoutInputWhileItsEventIsPending) {
    const Database db(shop(), quiet_options());
    const Event gate = Event::adopt(clCreateUserEvent(db.context(), nullptr));
    DeviceQueryResult rows;
    db.prepare("SELECT rowid FROM range(2)").run_into(rows, {}, {.wait_for = {gate.get()}});
    EXPECT_TRUE(rows.done->is_pending());
    clSetUserEventStatus(gate.get(), CL_COMPLETE);
    EXPECT_EQ(texts(db.download(rows.columns[0])), (Strings{"0", "1"}));
    EXPECT_THAT(error_of([&] {
                    db.prepare("SELECT rowid FROM range(2305843009213693952)").run_into(rows, {});
                }),
                mentions("too many"));
}

TEST_F(Queues, PassOnAFailureThatHasAlreadyHappened) {
    const Database db(shop(), quiet_options());
    const DeviceColumn ids = db.upload(Longs{0});
    const Event failed = Event::adopt(clCreateUserEvent(db.context(), nullptr));
    clSetUserEventStatus(failed.get(), CL_OUT_OF_RESOURCES);
    EXPECT_THAT(
        error_of([&] { return db.table("items").lookup(ids, {.wait_for = {failed.get()}}); }),
        mentions("did not start", "CL_OUT_OF_RESOURCES"));
}

TEST_F(Queues, PassOnAFailedKernelThroughEachOfItsColumns) {
    const Database db(shop(), quiet_options());
    const OpenTable items = db.table("items");
    const DeviceColumn ids = db.upload(Longs{977});
    layer::inject({.stage = layer::Stage::command, .function = "clEnqueueNDRangeKernel"});
    DeviceResult result = items.lookup(ids);
    const DeviceColumn stock = result["stock"];
    const Statement statement = db.prepare("SELECT id FROM input", {{"id", Type::int64}});
    EXPECT_THAT((Strings{error_of([&] { return db.download(stock); }),
                         error_of([&] { return db.download(result.missing); }),
                         error_of([&] { items.lookup(stock).wait(); }),
                         error_of([&] { return statement.run(stock); })}),
                testing::Each(mentions("CL_")));

    items.lookup_into(result, ids, {.strict = true});
    EXPECT_EQ(db.download(result["stock"]).number(0), 1001);
}

TEST_F(Queues, NeverGetAPooledBufferThatAFailedRunStillWrites) {
    const Database db(shop(), quiet_options());
    const DeviceColumn ids = db.upload(Longs{1, 2});
    const Statement statement = db.prepare("SELECT id + 1 FROM input", {{"id", Type::int64}});
    DeviceQueryResult rows;
    statement.run_into(rows, ids);
    const auto on_its_own_queue = [&] { return texts(statement.run(Longs{1, 2}).columns[0]); };
    EXPECT_EQ(on_its_own_queue(), (Strings{"2", "3"}));
    const std::ptrdiff_t with_one_report = layer::references().at("memory");

    // The report's clearing is left behind the gate.
    const Event gate = Event::adopt(clCreateUserEvent(db.context(), nullptr));
    layer::inject({.function = "clEnqueueNDRangeKernel"});
    EXPECT_THROW(statement.run_into(rows, ids, {.wait_for = {gate.get()}}), Error);
    EXPECT_EQ(on_its_own_queue(), (Strings{"2", "3"}));
    EXPECT_EQ(layer::references().at("memory"), with_one_report + 1);

    clSetUserEventStatus(gate.get(), CL_COMPLETE);
    statement.run_into(rows, ids);
    EXPECT_EQ(texts(db.download(rows.columns[0])), (Strings{"2", "3"}));
    EXPECT_EQ(layer::references().at("memory"), with_one_report + 1);
}

using Kernels = Layered;

TEST_F(Kernels, StayInMemoryOnlyIfRecentlyUsed) {
    Options options = quiet_options();
    options.tuning.kept_kernels = 2;
    const Database db(shop(), options);
    const auto answer = [&](const char* column) {
        return db.table("items").lookup(Longs{977}, {.columns = {column}})[column].number(0);
    };
    for (const char* const column : {"id", "stock", "id", "price"}) {
        EXPECT_EQ(answer(column), column == std::string("id") ? 977 : 1001);
    }
    EXPECT_EQ(layer::references().at("kernel"), 2);

    layer::inject({.lasts = true, .function = "clCreateKernel"});
    EXPECT_EQ(answer("id"), 977);
    EXPECT_EQ(layer::heal(), "");
    EXPECT_EQ(answer("stock"), 1001);
}

TEST_F(Kernels, OfTheApplicationComeFromTheCache) {
    const Use& use = use_named("own_kernel");
    const Answers right = use.run(Database(shop(), quiet_options()));
    const Database again(shop(), quiet_options());
    layer::inject({.lasts = true, .function = "clCreateProgramWithSource"});
    EXPECT_EQ(use.run(again), right);
}

} // namespace
} // namespace texeldb::test
