// Replacing a table of an open database.

#include "engine/devices.hpp"

#include <CL/cl.h>

#include <atomic>
#include <limits>
#include <thread>

namespace texeldb::test {
namespace {

constexpr std::size_t side = 9;

Table square(const Floats& values) {
    const Doubles nodes{0, 1, 2, 3, 4, 5, 6, 7, 8};
    return TableBuilder("g")
        .axis({.name = "x", .nodes = nodes})
        .axis({.name = "y", .nodes = nodes})
        .add({"v", values})
        .build();
}

Table flat_square(float value) { return square(Floats(side * side, value)); }

/// Sparse keys 3, 10, 31 and so on, which all give `value`.
Table fares(std::size_t rows, std::int32_t value) {
    Longs ids = counting(0, rows);
    std::ranges::transform(ids, ids.begin(), [](std::int64_t i) { return 7 * i * i + 3; });
    return TableBuilder("fares")
        .add({"id", ids})
        .add({"fare", std::vector(rows, value)})
        .key({"id"})
        .build();
}

Strings at_centre(const Database& db) {
    return texts(db.table("g").lookup({Floats{4.5F}, Floats{4.5F}})["v"]);
}

Strings fares_of(const Database& db, const Longs& ids) {
    return texts(db.table("fares").lookup(ids)["fare"]);
}

Database open_at(const Place& place, const Pack& pack, bool portable) {
    Options options = place.options();
    options.portable = portable;
    return Database(pack, options);
}

Database on_the_host(const Table& table) { return Database(Pack({table}), host.options()); }

/// An application's kernel that gives one number. It is bound once, and never again.
class Reader {
public:
    Reader(const Database& db, const std::string& expression)
        : db_(db), out_(db.upload(Floats{0})) {
        const auto program = Handle<cl_program>::adopt(
            db.build("#include \"texeldb.cl\"\n"
                     "__kernel void run(TEXELDB db, __global float* out) { *out = " +
                     expression + "; }"));
        kernel = Handle<cl_kernel>::adopt(clCreateKernel(program.get(), "run", nullptr));
        cl_mem out = out_.values.get();
        clSetKernelArg(kernel.get(), 1, sizeof(cl_mem), static_cast<void*>(&out));
        db.bind(kernel.get(), 0);
    }

    [[nodiscard]] double read() const {
        const std::size_t one = 1;
        EXPECT_EQ(clEnqueueNDRangeKernel(db_.queue(), kernel.get(), 1, nullptr, &one, &one, 0,
                                         nullptr, nullptr),
                  CL_SUCCESS);
        return db_.download(out_).number(0);
    }

    Handle<cl_kernel> kernel;

private:
    Database db_;
    DeviceColumn out_;
};

/// While it lives, each text that the engine compiles leaves a file in a folder of its own.
class CompilerWatch {
public:
    CompilerWatch() { ::setenv("TEXELDB_CACHE", folder_.path().c_str(), 1); }
    ~CompilerWatch() { ::setenv("TEXELDB_CACHE", usual_.c_str(), 1); }
    CompilerWatch(const CompilerWatch&) = delete;
    CompilerWatch& operator=(const CompilerWatch&) = delete;

    [[nodiscard]] bool saw_a_program() const {
        return std::filesystem::exists(folder_ / "programs");
    }

private:
    const char* given_ = std::getenv("TEXELDB_CACHE");
    std::string usual_ = given_ != nullptr ? given_ : "";
    Scratch folder_;
};

using Update = Replayed;
REPLAY(Update, everywhere);

TEST_P(Update, ChangesOneTableAndLeavesTheOthers) {
    const Database db = open(Pack({fares(3, 40), flat_square(1)}));
    const OpenTable held = db.table("g");
    EXPECT_TRUE(db.update(flat_square(2)));
    EXPECT_EQ(texts(held.lookup({Floats{1}, Floats{7}})["v"]), Strings{"2"});
    EXPECT_TRUE(db.update("g", Floats(side * side, 3)));
    EXPECT_EQ(at_centre(db), Strings{"3"});
    EXPECT_EQ(fares_of(db, {10, 66}), (Strings{"40", "null"}));

    db.update(fares(3000, 41));
    EXPECT_EQ(fares_of(db, {10, 66}), (Strings{"41", "41"}));
    EXPECT_EQ(at_centre(db), Strings{"3"});
    EXPECT_EQ(db.pack().table("fares").rows(), 3000);
}

TEST_P(Update, BringsHolesAndDenormalsIntact) {
    const Database db = open(Pack({flat_square(1)}));
    EXPECT_EQ(at_centre(db), Strings{"1"});
    db.update(flat_square(std::numeric_limits<float>::quiet_NaN()));
    EXPECT_EQ(at_centre(db), Strings{"null"});

    const auto one_value = [](float value) {
        return TableBuilder("t").add({"v", Floats{value}}).build();
    };
    const Database rows = open(Pack({one_value(1)}));
    rows.update(one_value(1e-42F));
    EXPECT_EQ(rows.table("t").lookup(Longs{0})["v"].values<float>()[0], 1e-42F);
}

TEST_P(Update, ReadersNeverSeeAMixture) {
    Options options = GetParam().options({.chunk_queries = 16});
    options.portable = true;
    const Database db(Pack({fares(100, 0)}), options);
    const Column ids = db.pack().table("fares").column("id");
    std::atomic<bool> ended = false;
    std::atomic<int> batches = 0;
    const auto read = [&] {
        for (std::int32_t latest = 0; !ended; ++batches) {
            const Result result = db.table("fares").lookup(ids);
            const std::span seen = result["fare"].values<std::int32_t>();
            EXPECT_EQ(std::ranges::count(seen, seen[0]), 100);
            EXPECT_GE(seen[0], std::exchange(latest, seen[0]));
            std::this_thread::sleep_for(std::chrono::microseconds(500)); // Some updates find none.
        }
    };
    const std::jthread one(read);
    const std::jthread other(read);
    for (std::int32_t version = 1; version <= 60 || batches < 60; ++version) {
        EXPECT_NO_THROW(db.update(fares(version % 5 == 0 ? 900 : 100, version)));
    }
    ended = true;
}

TEST_P(Update, AStatementFollowsButARunKeepsItsTables) {
    const Database db = open_at(GetParam(), Pack({fares(3, 1)}), true);
    const Statement sum = db.prepare("SELECT sum(f.fare) FROM input i JOIN fares f ON f.id = i.id",
                                     {{"id", Type::int64}});
    const Longs ids{3, 10, 66};
    QueryStream run = sum.stream();
    run.add(Queries(ids));
    db.update(fares(4, 100));
    run.add(Queries(ids));
    EXPECT_EQ(texts(run.finish().columns[0]), Strings{"4"});
    EXPECT_EQ(texts(sum.run(Queries(ids)).columns[0]), Strings{"300"});
}

TEST_P(Update, AddsStringsAndKeepsTheCodesOfOthers) {
    const auto towns = [](const std::string& name, const Strings& keys) {
        return TableBuilder(name)
            .add({"town", keys})
            .add({"n", counting(0, keys.size())})
            .key({"town"})
            .build();
    };
    const Database db =
        open_at(GetParam(), Pack({towns("a", {"Oslo", "Bergen"}), towns("b", {"Bergen"})}), true);
    const Statement bodo = db.prepare("SELECT n FROM a WHERE town = 'Bodø'");
    EXPECT_EQ(bodo.run().size(), 0);
    const Column bergen = db.pack().encode(Strings{"Bergen"});
    EXPECT_EQ(texts(db.table("b").lookup(bergen)["n"]), Strings{"0"});

    EXPECT_TRUE(db.update(towns("a", {"Alta", "Bodø", "Bergen"})));
    EXPECT_EQ(texts(db.table("a").lookup(Strings{"Oslo", "Bodø"})["n"]), (Strings{"null", "1"}));
    EXPECT_EQ(texts(db.table("b").lookup(bergen)["n"]), Strings{"0"});
    EXPECT_EQ(texts(db.table("b").lookup(Strings{"Bodø"})["n"]), Strings{"null"});
    EXPECT_EQ(texts(bodo.run()["n"]), Strings{"1"});
    EXPECT_EQ(db.pack().dictionary().find("Bergen"), bergen.values<std::uint32_t>()[0]);
}

using UpdateOnDevice = Replayed;
REPLAY(UpdateOnDevice, storages);

TEST_P(UpdateOnDevice, NewValuesOfAGridCompileNothing) {
    const Database db = open(Pack({flat_square(1)}));
    const Reader reader(db, "g_interpolate(db, 1, 2).v");
    const Statement sum = db.prepare("SELECT sum(x) FROM range(3) t(x)");
    EXPECT_EQ(at_centre(db), Strings{"1"});
    EXPECT_EQ(sum.run().size(), 1);

    const CompilerWatch watch;
    EXPECT_TRUE(db.update("g", db.upload(Floats(side * side, 2))));
    EXPECT_EQ(at_centre(db), Strings{"2"});
    EXPECT_EQ(reader.read(), 2);
    const QueryStream holds_the_tables = sum.stream();
    EXPECT_TRUE(db.update(flat_square(3)));
    EXPECT_EQ(at_centre(db), Strings{"3"});
    EXPECT_EQ(reader.read(), 3);
    db.bind(reader.kernel.get(), 0);
    EXPECT_FALSE(watch.saw_a_program());
}

TEST_P(UpdateOnDevice, UnderAPortableHeaderNothingIsCompiled) {
    const Database db = open_at(GetParam(), Pack({fares(3, 1), flat_square(5)}), true);
    const Reader reader(db, "fares_find(db, 10).fare + g_interpolate(db, 0, 0).v");
    EXPECT_EQ(fares_of(db, {10}), Strings{"1"});

    const CompilerWatch watch;
    for (const std::int32_t rows : {2, 50'000, 7}) {
        EXPECT_TRUE(db.update(fares(static_cast<std::size_t>(rows), rows)));
        EXPECT_EQ(fares_of(db, {10}), Strings{std::to_string(rows)});
        EXPECT_EQ(reader.read(), rows + 5);
    }
    EXPECT_FALSE(watch.saw_a_program());
}

TEST(UpdateOnABuffer, ASpecialisedKernelKeepsTheOldTableWhole) {
    const Database db(Pack({fares(3, 1)}), storages[0].options());
    const Reader reader(db, "fares_find(db, 10).fare");
    EXPECT_FALSE(db.update(fares(400, 2)));
    EXPECT_EQ(reader.read(), 1);
    EXPECT_THAT(error_of([&] { db.bind(reader.kernel.get(), 0); }), mentions("stale header"));

    const CompilerWatch watch;
    EXPECT_EQ(fares_of(db, {10}), Strings{"2"});
    EXPECT_TRUE(watch.saw_a_program());
}

TEST(UpdateOnABuffer, AKernelThatWentToAnotherDatabaseStaysThere) {
    const Database first = open_at(storages[0], Pack({fares(3, 1)}), true);
    const Database second(Pack({fares(3, 2)}),
                          {.queue = first.queue(), .storage = Storage::buffer, .portable = true});
    const Reader reader(first, "fares_find(db, 10).fare");
    second.bind(reader.kernel.get(), 0);
    first.update(fares(5000, 3));
    EXPECT_EQ(reader.read(), 2);
}

TEST(UpdateOnABuffer, WorkInTheQueueReadsTheOldTable) {
    const Database db(Pack({flat_square(1)}), storages[0].options());
    const DeviceColumn points = db.upload(Floats(1 << 20, 4.5F));
    const DeviceResult before = db.table("g").lookup(DeviceQueries{points, points});
    db.update(flat_square(2));
    EXPECT_EQ(std::ranges::count(db.download(before)["v"].values<float>(), 1.0F), 1 << 20);
}

TEST(UpdateSchema, TypesAreConvertedWhereNothingIsLost) {
    const Database db = on_the_host(fares(3, 1));
    db.update(TableBuilder("fares")
                  .add({"fare", Doubles{7}})
                  .add({"id", std::vector<std::uint8_t>{10}})
                  .key({"id"})
                  .build());
    EXPECT_EQ(fares_of(db, {10}), Strings{"7"});
    EXPECT_EQ(db.pack().table("fares").columns()[1].type(), Type::int32);
}

TEST(UpdateSchema, DecimalsWidenAsTheyWereWritten) {
    const auto curve = [](const Doubles& values) {
        return TableBuilder("c")
            .axis({.name = "x", .nodes = {0, 1}})
            .add({"v", values})
            .from_text()
            .build();
    };
    const Database db = on_the_host(curve({0.123456789012, 1}));
    ASSERT_EQ(curve({0.1, 1}).definition().precision, Precision::f32);
    db.update(curve({0.1, 1}));
    EXPECT_EQ(db.table("c").lookup(Doubles{0})["v"].values<double>()[0], 0.1);
}

TEST(UpdateSchema, AToleranceKeepsItsLength) {
    const auto rates = [](Column times, double tolerance) {
        return TableBuilder("r")
            .add(std::move(times))
            .add({"v", Longs{5}})
            .asof("t")
            .tolerance(tolerance)
            .build();
    };
    constexpr std::int64_t day = 86'400'000'000;
    const Database db = on_the_host(rates({"t", std::vector{Timestamp{0}}}, 1));
    db.update(rates({"t", std::vector{Date{0}}}, 2));
    const std::vector times{Timestamp{day}, Timestamp{3 * day}};
    EXPECT_EQ(texts(db.table("r").lookup(times)["v"]), (Strings{"5", "null"}));
}

TEST(UpdateSchema, ARefusalLeavesTheOldTable) {
    const Database db(Pack({fares(3, 1), flat_square(1)}), storages[0].options());
    const auto refusal_of = [&](const auto&... arguments) {
        return error_of([&] { return db.update(arguments...); });
    };
    EXPECT_THAT(refusal_of("fares", Queries{Longs{1}, Doubles{0.5}}), mentions("'fare'", "0.5"));
    EXPECT_THAT(refusal_of("fares", Queries{Longs{1, 1}, Longs{2, 3}}), mentions("same key"));
    EXPECT_THAT(refusal_of("fares", Queries(Longs{1})), mentions("id, fare", "1 were given"));
    EXPECT_THAT(refusal_of("g", Queries(Doubles(side * side, 0.1))), mentions("would round"));
    EXPECT_THAT(refusal_of("g", Queries(Floats(80))), mentions("80"));
    EXPECT_THAT(refusal_of("h", Queries(Floats(1))), mentions("no table 'h'"));
    EXPECT_THAT(refusal_of(TableBuilder("fares").add({"id", Longs{1}}).key({"id"}).build()),
                mentions("must keep the schema", "list of columns"));
    EXPECT_THAT(
        refusal_of(TableBuilder("fares").add({"id", Longs{1}}).add({"fare", Longs{1}}).build()),
        mentions("must keep the schema", "kind of table"));
    EXPECT_EQ(fares_of(db, {10}), Strings{"1"});
    EXPECT_EQ(at_centre(db), Strings{"1"});
}

} // namespace
} // namespace texeldb::test
