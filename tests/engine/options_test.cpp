// Every option of a call, on every kind of plan, with inputs and outputs on the host and resident.

#include "engine/price_plans.hpp"

#include <CL/cl.h>

#include <future>

namespace texeldb::test::prices {

static void PrintTo(const Plan& plan, std::ostream* out) { *out << plan.name; }

namespace {

using namespace std::chrono_literals;

// Where the arrays lie.

struct Route {
    enum class Output : std::uint8_t { returned, host, resident };

    std::string name;
    bool has_device;
    bool resident_input;
    Output output;
};

std::vector<Route> routes() {
    using enum Route::Output;
    return {{"host_to_returned", true, false, returned},
            {"host_to_host", true, false, host},
            {"host_to_resident", true, false, resident},
            {"resident_to_returned", true, true, returned},
            {"resident_to_host", true, true, host},
            {"resident_to_resident", true, true, resident},
            {"no_device_to_returned", false, false, returned},
            {"no_device_to_host", false, false, host}};
}

void PrintTo(const Route& route, std::ostream* out) { *out << route.name; }

/// The options that every kind of call has.
struct Asked {
    bool strict = false;
    std::vector<cl_event> wait_for{};
    Progress progress{};

    template <class Options>
    [[nodiscard]] Options as(Options options) const {
        options.strict = strict;
        options.wait_for = wait_for;
        options.progress = progress;
        return options;
    }
};

template <class Action>
std::optional<ErrorKind> failure_of(const Action& action) {
    try {
        (void)action();
    } catch (const Error& error) {
        return error.kind();
    }
    return std::nullopt;
}

using Queue = Handle<cl_command_queue>;

Queue another_queue(const Database& db) {
    return Queue::adopt(clCreateCommandQueue(db.context(), db.device().id, 0, nullptr));
}

Floats with_nulls(Floats prices, std::span<const std::uint8_t> nulls) {
    for (std::size_t i = 0; i < std::min(prices.size(), nulls.size()); ++i) {
        prices[i] = nulls[i] != 0 && prices[i] == 0 ? null : prices[i];
    }
    return prices;
}

/// Makes one plan's call by one route, and gives the prices.
class Caller {
public:
    Caller(const Database& db, Plan plan, Route route)
        : db_(db), plan_(std::move(plan)), route_(std::move(route)) {}

    Floats operator()(const Longs& items, const Asked& asked = {}) {
        const Columns input = plan_.input(items);
        const std::size_t rows = room.value_or(plan_.prices(items).size());
        return route_.resident_input ? call(uploaded(db_, input), rows, asked)
                                     : call(Queries(input), rows, asked);
    }

    template <class Array>
    Floats call(const BasicQueries<Array>& input, std::size_t rows, const Asked& asked) {
        if (route_.output == Route::Output::returned) {
            return returned(input, asked);
        }
        if (route_.output == Route::Output::host) {
            return into_host(input, rows, asked);
        }
        if (plan_.kind == Plan::Kind::statement) {
            prepared().run_into(rows_, input, asked.as(RunOptions{}));
            return read(rows_);
        }
        table_into(answers_, input, asked);
        return read(answers_);
    }

    /// Has resident prices go to this buffer.
    void put(const Buffer& buffer) { answers_.columns = rows_.columns = {{.values = buffer}}; }
    /// Where the last call put them.
    [[nodiscard]] const DeviceColumn& resident_prices() const {
        return plan_.kind == Plan::Kind::statement ? rows_["price"] : answers_["price"];
    }

    std::optional<std::size_t> room; ///< In host arrays, if not just enough.

private:
    [[nodiscard]] Statement prepared() const {
        return db_.prepare(plan_.subject, {{"id", Type::int64}});
    }

    template <class Array>
    [[nodiscard]] BasicBags<Array> bags(const BasicQueries<Array>& input) const {
        const std::vector<Array>& arrays = input.columns;
        if (plan_.kind == Plan::Kind::fixed_bags) {
            return {.ids = arrays[0], .length = 2};
        }
        return {.ids = arrays[0], .offsets = arrays[1], .weights = arrays[2]};
    }

    template <class Input>
    Floats returned(const Input& input, const Asked& asked) const {
        if (plan_.kind == Plan::Kind::statement) {
            return read(prepared().run(input, asked.as(RunOptions{})));
        }
        const OpenTable table = db_.table(plan_.subject);
        return read(plan_.kind == Plan::Kind::lookup
                        ? table.lookup(input, asked.as(LookupOptions{.columns = {"price"}}))
                        : table.reduce(bags(input), asked.as(BagOptions{.columns = {"price"}})));
    }

    template <class Output, class Input>
    auto table_into(Output& output, const Input& input, const Asked& asked) const {
        const OpenTable table = db_.table(plan_.subject);
        return plan_.kind == Plan::Kind::lookup
                   ? table.lookup_into(output, input, asked.as(LookupOptions{.columns = {"price"}}))
                   : table.reduce_into(output, bags(input),
                                       asked.as(BagOptions{.columns = {"price"}}));
    }

    template <class Input>
    Floats into_host(const Input& input, std::size_t rows, const Asked& asked) const {
        Floats prices(rows + 1, untouched);
        Mask nulls(rows, 1);
        Mask missing(rows, 1);
        ResultView view{.columns = {{Type::float32, prices.data(), rows, nulls.data()}}};
        std::size_t written = rows;
        if (plan_.kind == Plan::Kind::statement) {
            const WrittenRows result = prepared().run_into(view, input, asked.as(RunOptions{}));
            EXPECT_EQ(result.note, "");
            written = result.rows;
        } else {
            view.missing = missing;
            EXPECT_EQ(table_into(view, input, asked), "");
            EXPECT_EQ(missing, nulls);
        }
        EXPECT_EQ(prices.back(), untouched);
        prices.resize(written);
        return with_nulls(prices, nulls);
    }

    /// Resident answers are read on another queue, which nothing but `done` holds back.
    template <class Answers>
    Floats read(const Answers& answers) const {
        EXPECT_EQ(answers.note, "");
        const auto& column = answers["price"];
        if constexpr (requires { answers.done; }) {
            const Floats prices = fetch<float>(column.values, column.size, answers.done);
            const Mask nulls = fetch<std::uint8_t>(column.nulls, column.size, answers.done);
            answers.wait();
            return with_nulls(prices, nulls);
        } else {
            const auto prices = column.template values<float>();
            return with_nulls({prices.begin(), prices.end()}, column.nulls());
        }
    }

    template <class T>
    std::vector<T> fetch(const Buffer& buffer, std::size_t size, const Event& done) const {
        std::vector<T> values(buffer ? size : 0);
        if (!values.empty() && db_.device().backend == Backend::cuda) {
            const Column all = db_.download(
                {.type = type_of<T>(), .size = size, .values = buffer, .written = done});
            return {all.values<T>().begin(), all.values<T>().end()};
        }
        cl_event wait = done.get();
        if (!values.empty()) {
            // A failure shows in `wait()`, or else in the values.
            clEnqueueReadBuffer(another_queue(db_).get(), buffer.get(), CL_TRUE, 0,
                                size * sizeof(T), values.data(), 1, &wait, nullptr);
        }
        return values;
    }

    Database db_;
    Plan plan_;
    Route route_;
    DeviceResult answers_;
    DeviceQueryResult rows_;
};

/// Input that is all zeros until another queue has copied it in, which it does once it is let go.
class LateInput {
public:
    LateInput(const Database& db, const Columns& input)
        : queue_(another_queue(db)), gate_(Event::adopt(clCreateUserEvent(db.context(), nullptr))) {
        cl_event gate = gate_.get();
        for (const Column& column : input) {
            sources_.push_back(db.upload(column));
            memory_.emplace_back(column.bytes().size());
            host.columns.emplace_back(column.type(), memory_.back().data(), column.size());
            resident.columns.push_back(db.upload(host.columns.back()));
        }
        for (std::size_t i = 0; i < input.size(); ++i) {
            cl_mem source = sources_[i].values.get();
            EXPECT_EQ(clEnqueueReadBuffer(queue_.get(), source, CL_FALSE, 0, memory_[i].size(),
                                          memory_[i].data(), 1, &gate, nullptr),
                      CL_SUCCESS);
            EXPECT_EQ(clEnqueueCopyBuffer(queue_.get(), source, resident.columns[i].values.get(), 0,
                                          0, memory_[i].size(), 1, &gate, nullptr),
                      CL_SUCCESS);
        }
        cl_event marker = nullptr;
        EXPECT_EQ(clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &marker), CL_SUCCESS);
        written = Event::adopt(marker);
    }

    void let_go() const {
        EXPECT_EQ(clSetUserEventStatus(gate_.get(), CL_COMPLETE), CL_SUCCESS);
        EXPECT_EQ(clFinish(queue_.get()), CL_SUCCESS);
    }

    Queries host;
    DeviceQueries resident;
    Event written;

private:
    Queue queue_;
    Event gate_;
    std::vector<DeviceColumn> sources_;
    std::vector<std::vector<std::byte>> memory_;
};

/// The tests share two databases, and so their kernels.
class TwoDatabases : public testing::Test {
protected:
    static void SetUpTestSuite() {
        on_device.emplace(price_lists(), storages[0].options({.chunk_queries = chunk}));
        without_device.emplace(price_lists(), host.options({.chunk_queries = chunk}));
    }
    static void TearDownTestSuite() { on_device = without_device = std::nullopt; }
    void SetUp() override {
        ASSERT_NE(on_device->device().kind, DeviceKind::host) << on_device->describe();
    }

    static inline std::optional<Database> on_device;
    static inline std::optional<Database> without_device;
};

class EveryCall : public TwoDatabases, public testing::WithParamInterface<std::tuple<Plan, Route>> {
protected:
    const Plan& plan = std::get<Plan>(GetParam());
    const Route& route = std::get<Route>(GetParam());
    Database db = route.has_device ? *on_device : *without_device;
    Caller call{db, plan, route};
    Longs known = items(false);
    Longs some_unknown = items(true);
};

INSTANTIATE_TEST_SUITE_P(, EveryCall,
                         testing::Combine(testing::ValuesIn(plans()), testing::ValuesIn(routes())),
                         [](const auto& test) {
                             return std::get<Plan>(test.param).name + "_" +
                                    std::get<Route>(test.param).name;
                         });

// The options.

TEST_P(EveryCall, AnswersBatchesOfAnySizeInTurn) {
    for (const std::size_t size : {std::size_t{stocked}, batch, chunk}) {
        const Longs first(some_unknown.begin(), some_unknown.begin() + std::ptrdiff_t(size));
        EXPECT_EQ(call(first), plan.prices(first));
    }
    EXPECT_EQ(call({}), Floats{});
}

TEST_P(EveryCall, NamesTheFirstMissIfStrict) {
    const auto strictly = [&] { return call(some_unknown, {.strict = true}); };
    EXPECT_EQ(failure_of(strictly), ErrorKind::data);
    EXPECT_THAT(error_of(strictly), mentions(plan.first_miss[0], plan.first_miss[1]));
    EXPECT_EQ(call(known, {.strict = true}), plan.prices(known));
}

TEST_P(EveryCall, ReportsProgressUpToTheTotal) {
    for (const bool strict : {false, true}) {
        std::size_t last = 0;
        const auto progress = [&](std::size_t done, std::size_t total) {
            EXPECT_EQ(total, batch);
            EXPECT_GT(done, last);
            EXPECT_LE(done - last, route.has_device ? chunk : batch);
            last = done;
            return true;
        };
        EXPECT_EQ(call(known, {.strict = strict, .progress = progress}), plan.prices(known));
        EXPECT_EQ(last, batch);
    }
}

TEST_P(EveryCall, StopsWhenProgressSaysSo) {
    int reports = 0;
    const auto stop = [&](std::size_t, std::size_t) { return ++reports == 0; };
    EXPECT_EQ(failure_of([&] { return call(known, {.progress = stop}); }), ErrorKind::cancelled);
    EXPECT_EQ(reports, 1);

    const auto fail = [](std::size_t, std::size_t) -> bool { throw std::domain_error("mine"); };
    EXPECT_THROW(call(known, {.progress = fail}), std::domain_error);
    EXPECT_EQ(call(some_unknown), plan.prices(some_unknown));
}

TEST_P(EveryCall, ReadsNoInputBeforeItsEvents) {
    const Floats prices = plan.prices(known);
    for (const bool strict : {false, true}) {
        call(known, {.strict = strict}); // So that a call that does not wait is soon done.
        const LateInput late(*on_device, plan.input(known));
        const Asked asked{.strict = strict, .wait_for = {late.written.get()}};
        std::future<Floats> answered = std::async(std::launch::async, [&] {
            return route.resident_input ? call.call(late.resident, prices.size(), asked)
                                        : call.call(late.host, prices.size(), asked);
        });
        EXPECT_EQ(answered.wait_for(10ms), std::future_status::timeout);
        late.let_go();
        EXPECT_EQ(answered.get(), prices);
    }
}

TEST_P(EveryCall, FailsIfAnEventHasFailed) {
    const Event failed = Event::adopt(clCreateUserEvent(on_device->context(), nullptr));
    ASSERT_EQ(clSetUserEventStatus(failed.get(), CL_OUT_OF_RESOURCES), CL_SUCCESS);
    for (const Longs& asked_for : {known, Longs{}}) {
        EXPECT_EQ(failure_of([&] { return call(asked_for, {.wait_for = {failed.get()}}); }),
                  ErrorKind::device);
    }
    EXPECT_EQ(call(known), plan.prices(known));
}

TEST_P(EveryCall, WritesWhereItIsToldOrRefuses) {
    const Floats prices = plan.prices(known);
    const std::size_t too_few = prices.size() - 1;
    if (route.output == Route::Output::host) {
        call.room = too_few;
        EXPECT_EQ(failure_of([&] { return call(known); }), ErrorKind::data);
        call.room = plan.kind == Plan::Kind::statement ? 2 * batch : batch;
    } else if (route.output == Route::Output::resident) {
        const DeviceColumn small = db.upload(Floats(too_few, untouched));
        call.put(small.values);
        EXPECT_EQ(failure_of([&] { return call(known); }), ErrorKind::data);
        EXPECT_THAT(db.download(small).values<float>(), testing::Each(untouched));

        const DeviceColumn large = db.upload(Floats(batch + 1, untouched));
        call.put(large.values);
        call(known);
        EXPECT_EQ(call.resident_prices().values.get(), large.values.get());
        EXPECT_EQ(db.download(large).number(batch), untouched);
    }
    EXPECT_EQ(call(known), prices);
}

using Statements = TwoDatabases;

TEST_F(Statements, WriteStringsIntoHostArraysAsThePacksCodes) {
    for (const Database& db : {*on_device, *without_device}) {
        const Statement statement = db.prepare(
            "SELECT name FROM input JOIN by_id ON by_id.id = input.id", {{"id", Type::int64}});
        std::vector<std::uint32_t> codes(3);
        const ResultView view{.columns = {{Type::string, codes.data(), codes.size()}}};
        ASSERT_EQ(statement.run_into(view, Queries(ids({7, unknown, 3}))).rows, 2);
        EXPECT_THAT(db.pack().encode(names({7, 3})).values<std::uint32_t>(),
                    testing::ElementsAre(codes[0], codes[1]));
    }
}

TEST_F(Statements, AreStrictOnlyWithRowsThatReachTheJoin) {
    for (const Database& db : {*on_device, *without_device}) {
        const std::string sql =
            "SELECT price FROM input JOIN by_id stock ON stock.id = input.id WHERE input.id >= 0";
        EXPECT_EQ(lines(query(db, sql, {ids({unknown, 2})}, {.strict = true})), Strings{"30"});
        EXPECT_THAT(
            error_of([&] { return query(db, sql, {ids({unknown, 99})}, {.strict = true}); }),
            mentions("row 1", "stock"));
    }
}

} // namespace
} // namespace texeldb::test::prices
