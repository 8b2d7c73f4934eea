// Calls on host arrays that run in the background.

#include "engine/devices.hpp"

#include <CL/cl.h>

#include <future>
#include <latch>

namespace texeldb::test {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t chunk = 100;

/// Row r holds 10 r.
Pack tens() { return Pack({TableBuilder("t").add({"v", Longs{0, 10, 20, 30}}).build()}); }

/// More than all the lanes, or all the host's threads, can take at once.
Longs many_rows() { return Longs(1 << 22, 2); }

cl_int status_of(const Event& event) {
    cl_int status = CL_QUEUED;
    EXPECT_EQ(clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                             nullptr),
              CL_SUCCESS);
    return status;
}

std::optional<ErrorKind> failure_of(const PendingResult& pending) {
    try {
        pending.wait();
    } catch (const Error& error) {
        return error.kind();
    }
    return std::nullopt;
}

/// Holds a call up at its first report of progress.
class Checkpoint {
public:
    Progress progress() {
        return [this](std::size_t done, std::size_t) {
            if (std::exchange(first_, false)) {
                reached_.set_value(done);
                released_.wait();
            }
            return true;
        };
    }
    /// Waits for the call to get there, and gives what it reported.
    std::size_t reached() { return reached_.get_future().get(); }
    void release() { released_.count_down(); }

private:
    bool first_ = true;
    std::promise<std::size_t> reached_;
    std::latch released_{1};
};

const std::vector<Place> host_and_device{host, storages[0]};

class Background : public Replayed {
protected:
    Database db = open(tens(), {.chunk_queries = chunk});
    OpenTable table = db.table("t");
};
REPLAY(Background, host_and_device);

TEST_P(Background, GivesWhatTheBlockingCallsGive) {
    const Longs rows = counting(-3, 5 * chunk);
    const Longs offsets{0, 5, 5, 200};
    const Bags bags{.ids = rows, .offsets = offsets};
    Longs values(rows.size());
    Mask missing(rows.size());

    const PendingResult found = table.lookup_async(rows, {.row_numbers = true});
    const PendingResult sums = table.reduce_async(bags);
    const PendingResult written =
        table.lookup_into_async({.columns = {values}, .missing = missing}, rows);

    expect_same(found.get(), table.lookup(rows, {.row_numbers = true}));
    EXPECT_EQ(found.answered(), rows.size());
    EXPECT_EQ(texts(sums.get()["v"]), (Strings{"10", "0", "50"}));
    written.wait();
    EXPECT_EQ(Longs(values.begin(), values.begin() + 8), (Longs{0, 0, 0, 0, 10, 20, 30, 0}));
    EXPECT_EQ(Mask(missing.begin(), missing.begin() + 8), (Mask{1, 1, 1, 0, 0, 0, 0, 1}));
    EXPECT_EQ(bool(found.done()), db.device().kind != DeviceKind::host);
}

TEST_P(Background, TakesAnEmptyBatch) {
    const Longs none;
    EXPECT_EQ(table.lookup_async(none).get().size(), 0);
}

TEST_P(Background, KeepsTheErrorForWhoeverAsks) {
    const Longs rows{1, 7};
    const PendingResult strict = table.lookup_async(rows, {.strict = true});
    EXPECT_TRUE(strict.wait_for(std::chrono::duration<double>::max()));
    EXPECT_THAT(error_of([&] { return strict.get(); }), mentions("table 't'", "query 1"));
    EXPECT_EQ(failure_of(strict), ErrorKind::data);
    EXPECT_THAT(error_of([&] { table.lookup_async(rows, {.columns = {"w"}}).wait(); }),
                mentions("table 't'", "'w'"));

    const auto throwing = [](std::size_t, std::size_t) -> bool { throw std::domain_error("mine"); };
    EXPECT_THROW(table.lookup_async(rows, {.progress = throwing}).wait(), std::domain_error);
}

TEST_P(Background, ShowsProgressAndStopsWhenCancelled) {
    const Longs rows = many_rows();
    Checkpoint checkpoint;
    const PendingResult pending = table.lookup_async(rows, {.progress = checkpoint.progress()});
    const std::size_t reported = checkpoint.reached();
    EXPECT_EQ(pending.answered(), reported);
    EXPECT_FALSE(pending.ready());
    EXPECT_FALSE(pending.wait_for(1ms));

    pending.cancel();
    checkpoint.release();
    EXPECT_EQ(failure_of(pending), ErrorKind::cancelled);
    EXPECT_TRUE(pending.ready());
    EXPECT_LT(pending.answered(), rows.size());
    EXPECT_EQ(table.lookup(Longs{3})["v"].number(0), 30);
}

TEST_P(Background, KeepsItsAnswersIfCancelledTooLate) {
    const Longs rows{3};
    Checkpoint checkpoint;
    const PendingResult pending = table.lookup_async(rows, {.progress = checkpoint.progress()});
    EXPECT_EQ(checkpoint.reached(), 1);
    pending.cancel();
    checkpoint.release();
    EXPECT_EQ(pending.get()["v"].number(0), 30);
}

TEST_P(Background, KeepsItsDatabaseOpen) {
    const Longs rows(5 * chunk, 3);
    Checkpoint checkpoint;
    const PendingResult pending = open(tens(), {.chunk_queries = chunk})
                                      .table("t")
                                      .lookup_async(rows, {.progress = checkpoint.progress()});
    checkpoint.release();
    EXPECT_THAT(texts(pending.get()["v"]), testing::Each("30"));
}

class Events : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_NE(db.context(), nullptr) << db.describe();
        gate = Event::adopt(clCreateUserEvent(db.context(), nullptr));
    }
    void open_gate(cl_int status = CL_COMPLETE) const {
        ASSERT_EQ(clSetUserEventStatus(gate.get(), status), CL_SUCCESS);
    }

    Database db{tens(), storages[0].options({.chunk_queries = chunk})};
    OpenTable table = db.table("t");
    Event gate;
};

TEST_F(Events, ChainTheDeviceAndTheHostBothWays) {
    // Device to host, a lookup on the host's arrays, and its answers back to the device.
    const DeviceColumn source = db.upload(Longs{3, 1});
    const DeviceColumn target = db.upload(Longs{0, 0});
    Longs rows{0, 0};
    Longs values(2);
    Mask missing(2);

    cl_event waits = gate.get();
    cl_event read = nullptr;
    ASSERT_EQ(clEnqueueReadBuffer(db.queue(), source.values.get(), CL_FALSE, 0, 16, rows.data(), 1,
                                  &waits, &read),
              CL_SUCCESS);
    const PendingResult pending = table.lookup_into_async(
        {.columns = {values}, .missing = missing}, rows, {.wait_for = {Event::adopt(read).get()}});
    waits = pending.done().get();
    ASSERT_EQ(clEnqueueWriteBuffer(db.queue(), target.values.get(), CL_FALSE, 0, 16, values.data(),
                                   1, &waits, nullptr),
              CL_SUCCESS);
    EXPECT_FALSE(pending.wait_for(5ms));
    EXPECT_GT(status_of(pending.done()), CL_COMPLETE);

    open_gate();
    EXPECT_EQ(texts(db.download(target)), (Strings{"30", "10"}));
    EXPECT_TRUE(pending.ready());
    EXPECT_EQ(status_of(pending.done()), CL_COMPLETE);
}

TEST_F(Events, HoldUpACallOnTheHostToo) {
    Longs rows{0};
    const PendingResult pending = on_host(tens()).lookup_async(rows, {.wait_for = {gate.get()}});
    EXPECT_FALSE(pending.wait_for(5ms));
    rows[0] = 2;
    open_gate();
    EXPECT_EQ(pending.get()["v"].number(0), 20);
}

TEST_F(Events, PassAFailureDownTheChain) {
    const Longs rows{7};
    const PendingResult first =
        table.lookup_async(rows, {.strict = true, .wait_for = {gate.get()}});
    const PendingResult second = table.lookup_async(rows, {.wait_for = {first.done().get()}});
    open_gate();
    EXPECT_THAT(error_of([&] { second.wait(); }), mentions("did not start", "wait_for"));
    EXPECT_LT(status_of(first.done()), 0);
    EXPECT_LT(status_of(second.done()), 0);
}

TEST_F(Events, MayBeAskedForAfterTheCallHasEnded) {
    const Longs rows{7};
    const PendingResult good = table.lookup_async(rows, {.wait_for = {gate.get()}});
    const PendingResult bad = table.lookup_async(rows, {.strict = true});
    open_gate();
    good.wait();
    EXPECT_THROW(bad.wait(), Error);
    EXPECT_EQ(status_of(good.done()), CL_COMPLETE);
    EXPECT_LT(status_of(bad.done()), 0);
    EXPECT_EQ(good.done().get(), good.done().get());
}

TEST_F(Events, FailAResidentCallThatWaitsForThem) {
    const Longs rows{7};
    const DeviceColumn resident = db.upload(rows);
    const PendingResult first =
        table.lookup_async(rows, {.strict = true, .wait_for = {gate.get()}});
    const DeviceResult second = table.lookup(resident, {.wait_for = {first.done().get()}});
    open_gate();
    EXPECT_THAT(error_of([&] { second.wait(); }), mentions("could not finish"));
}

TEST_F(Events, EndInFailureWhenTheHandleIsDroppedBeforeTheyCome) {
    const Longs rows{1};
    Longs values{-1};
    Mask missing(1);
    const auto start = [&] {
        return table.lookup_into_async({.columns = {values}, .missing = missing}, rows,
                                       {.wait_for = {gate.get()}});
    };
    const Event dropped = start().done();
    EXPECT_LT(status_of(dropped), 0);

    PendingResult pending = start();
    const Event replaced = pending.done();
    pending = table.lookup_async(rows);
    EXPECT_LT(status_of(replaced), 0);

    open_gate();
    EXPECT_EQ(pending.get()["v"].number(0), 10);
    EXPECT_EQ(values[0], -1);
}

TEST_F(Events, LetACallbackTakeTheResult) {
    const Longs rows{2};
    const PendingResult pending = table.lookup_async(rows, {.wait_for = {gate.get()}});
    std::packaged_task<double()> take([&] { return pending.get()["v"].number(0); });
    std::future<double> taken = take.get_future();
    const auto call = [](cl_event, cl_int, void* task) { (*static_cast<decltype(take)*>(task))(); };
    ASSERT_EQ(clSetEventCallback(pending.done().get(), CL_COMPLETE, call, &take), CL_SUCCESS);
    open_gate();
    EXPECT_EQ(taken.get(), 20);
    pending.wait();
}

TEST_F(Events, ReleaseManyCallsAtOnce) {
    std::vector<Longs> rows;
    for (std::int64_t call = 0; call < 16; ++call) {
        rows.emplace_back(3 * chunk, call % 4);
    }
    std::vector<PendingResult> calls;
    calls.reserve(rows.size());
    for (const Longs& own : rows) {
        calls.push_back(table.lookup_async(own, {.wait_for = {gate.get()}}));
    }
    open_gate();
    for (std::size_t call = 0; call < calls.size(); ++call) {
        EXPECT_THAT(texts(calls[call].get()["v"]), testing::Each(std::to_string(call % 4 * 10)));
    }
}

} // namespace
} // namespace texeldb::test
