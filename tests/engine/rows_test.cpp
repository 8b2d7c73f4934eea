// Gathers and bags.

#include "engine/devices.hpp"
#include "oracle/oracle.hpp"

#include <limits>
#include <thread>

namespace texeldb::test {
namespace {

constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();

TableBuilder tens(std::size_t rows) {
    Floats values(rows);
    std::ranges::generate(values, [next = 0.0F]() mutable { return next += 10; });
    return TableBuilder("t").add({"v", values});
}

using Gather = Replayed;
REPLAY(Gather, everywhere);

TEST_P(Gather, GivesEveryTypeBackBitForBit) {
    const Pack pack({every_type("t", 131).build()});
    for (const Tuning& tuning : {Tuning{}, like_a_gpu}) {
        const Result result = open(pack, tuning).table("t").lookup(counting(0, 131));
        for (const Column& column : pack.table("t").columns()) {
            expect_same(result[column.name()], column);
        }
    }
}

TEST_P(Gather, ARowOutOfRangeIsNull) {
    const OpenTable table = open(tens(3));
    const Longs rows{2, 3, -1, 1LL << 32, least, most, 0, 1};
    const Result result = table.lookup(ColumnView(rows).with_nulls(Mask{0, 0, 0, 0, 0, 0, 0, 7}));
    EXPECT_EQ(texts(result["v"]),
              (Strings{"30", "null", "null", "null", "null", "null", "10", "null"}));
    EXPECT_EQ(result.miss_count(), 6);
    EXPECT_EQ(result["v"].values<float>()[1], 0);
    EXPECT_THAT(error_of([&] { return table.lookup(rows, {.strict = true}); }),
                mentions("table 't'", "query 1", "row = 3"));
}

TEST_P(Gather, TakesAnyCountInAnyChunks) {
    const OpenTable table = open(tens(1031), {.chunk_queries = 300});
    for (const std::size_t count : {0, 1, 127, 129, 1031}) {
        const Result result = table.lookup(counting(0, count));
        ASSERT_EQ(result.size(), count);
        EXPECT_TRUE(std::ranges::equal(result["v"].values<float>(),
                                       table.table().column("v").values<float>().first(count)));
    }
}

TEST_P(Gather, NarrowColumnsShareWords) {
    std::vector<bool> flags(77);
    std::generate(flags.begin(), flags.end(), [i = 0]() mutable { return ++i % 3 == 0; });
    const Pack pack({TableBuilder("bits").add({"flag", flags}).add({"same", Longs(77, -5)}).build(),
                     TableBuilder("pair")
                         .add({"near", counting(most - 76, 77)})
                         .add({"v", Floats(77, 2)})
                         .build()});
    const Database db = open(pack);
    for (const Table& table : pack.tables()) {
        const Result result = db.table(table.name()).lookup(counting(0, 77));
        expect_same(result.columns[0], table.columns()[0]);
        expect_same(result.columns[1], table.columns()[1]);
    }
    EXPECT_EQ(db.placements()[0].bytes, 128);
    EXPECT_EQ(db.placements()[1].row_bytes, 8);
}

TEST_P(Gather, TakesMoreColumnsThanAKernelHasArguments) {
    std::mt19937_64 random(1);
    TableBuilder builder("t");
    for (int column = 0; column < 90; ++column) {
        builder.add(awkward_column("c" + std::to_string(column), Type::int16, 9, random)
                        .with_nulls(random_mask(9, random)));
    }
    const OpenTable table = open(builder);
    const Result result = table.lookup(counting(0, 9));
    for (const Column& column : table.table().columns()) {
        expect_same(result[column.name()], column);
    }
}

TEST_P(Gather, ReadsATableThatIsUploadedInPieces) {
    // Records of 37 texels, which divide neither a piece nor a line of the image.
    constexpr std::size_t rows = 15'000;
    if (GetParam().storage == Storage::image_buffer &&
        open(Pack()).device().max_image_buffer_texels < 37 * rows) {
        GTEST_SKIP() << "this device's image buffers are too small";
    }
    std::mt19937_64 random(1);
    const Column wide = awkward_column("v", {Type::uint64, 74}, rows, random);
    const OpenTable table = open(TableBuilder("t").add(wide), {.cache_bytes = 1});
    expect_same(table.lookup(counting(0, rows))["v"], wide);
}

TEST_P(Gather, AnEmptyTableAnswersNothing) {
    EXPECT_EQ(open(tens(0)).lookup(Longs{0, 1}).miss_count(), 2);
}

TEST_P(Gather, FillsTheCallersOwnMemory) {
    const Database db = open(Pack({tens(3).build()}));
    const auto pinned = db.allocate_pinned(3 * sizeof(float));
    std::span values(reinterpret_cast<float*>(pinned.get()), 3);
    Mask missing(3, 9);
    db.table("t").lookup_into({.columns = {values}, .missing = missing}, Longs{2, 5, 0});
    EXPECT_EQ(Floats(values.begin(), values.end()), (Floats{30, 0, 10}));
    EXPECT_EQ(missing, (Mask{0, 1, 0}));

    Doubles wrong(3);
    EXPECT_THAT(error_of([&] {
                    return db.table("t").lookup_into({.columns = {wrong}, .missing = missing},
                                                     Longs(3));
                }),
                mentions("'v'", "3 rows of float32", "float64"));
    const std::span ids(reinterpret_cast<const std::int16_t*>(pinned.get()) + 3, 3);
    EXPECT_THAT(error_of([&] {
                    return db.table("t").lookup_into({.columns = {values}, .missing = missing},
                                                     ids);
                }),
                mentions("shares memory with query column 1"));
}

TEST_P(Gather, ReportsProgressAndCanBeCancelled) {
    const OpenTable table = open(tens(3), {.chunk_queries = 16384});
    const Longs rows(160000);
    std::vector<std::size_t> reports;
    const auto note = [&](std::size_t done, std::size_t) { return reports.push_back(done), true; };
    EXPECT_EQ(table.lookup(rows, {.progress = note}).miss_count(), 0);
    EXPECT_EQ(reports.size(), 10);
    EXPECT_EQ(reports.back(), rows.size());
    EXPECT_THAT(
        error_of([&] { return table.lookup(rows, {.progress = [](auto...) { return false; }}); }),
        mentions("cancelled after 16384 of 160000"));
}

TEST_P(Gather, ServesManyThreadsAtOnce) {
    const OpenTable table = open(tens(1031), {.chunk_queries = 300});
    std::vector<std::jthread> threads;
    threads.reserve(6);
    for (std::int64_t first = 0; first < 6; ++first) {
        threads.emplace_back([&table, first] {
            for (int turn = 0; turn < 5; ++turn) {
                const Result result = table.lookup(counting(first, 700));
                EXPECT_EQ(result["v"].number(699), 10.0 * static_cast<double>(first + 700));
            }
        });
    }
}

TEST(GatherErrors, NameTheColumnAndWhatWasExpected) {
    const OpenTable table = on_host(Pack({tens(3).build()}));
    EXPECT_THAT(error_of([&] { return table.lookup(Strings{"1"}); }),
                mentions("'row'", "string", "integer"));
    EXPECT_THAT(error_of([&] { return table.lookup({Longs{1}, Longs{1}}); }),
                mentions("1 column (row)", "2 were"));
    EXPECT_THAT(error_of([&] { return table.lookup(Longs{1}, {.columns = {"w"}}); }),
                mentions("no column 'w'", "v"));
}

using Bag = Replayed;
REPLAY(Bag, everywhere);

TEST_P(Bag, FollowsTheRulesForEmptyBagsAndMissingRows) {
    const OpenTable table =
        open(tens(3).add(Column("n", Longs{-4, 0, 7}).with_nulls(Mask{0, 1, 0})));
    const Longs ids{0, 2, 2, 9, -1, 1, 1, 5};
    const Longs offsets{0, 3, 3, 5, 8};
    const auto reduced = [&](Reduction reduction) {
        const Result result =
            table.reduce({.ids = ids, .offsets = offsets}, {.reduction = reduction});
        return std::vector{texts(result["v"]), texts(result["n"])};
    };
    using Both = std::vector<Strings>;
    EXPECT_EQ(reduced(Reduction::sum), (Both{{"70", "0", "0", "40"}, {"10", "0", "0", "0"}}));
    EXPECT_EQ(reduced(Reduction::min),
              (Both{{"10", "null", "null", "20"}, {"-4", "null", "null", "null"}}));
    EXPECT_EQ(reduced(Reduction::mean), (Both{{"23.333334", "null", "null", "20"},
                                              {"3.3333333333333335", "null", "null", "null"}}));

    const Doubles weights{0.5, 1, -2, 1, 1, 3, 1, 1};
    EXPECT_EQ(
        texts(table.reduce({.ids = ids, .length = 4, .weights = weights}, {.columns = {"v"}})["v"]),
        (Strings{"-25", "80"}));
    EXPECT_THAT(error_of([&] { return table.reduce({.ids = ids, .length = 4}, {.strict = true}); }),
                mentions("query 3", "row = 9"));
}

TEST_P(Bag, AnIntegerSumIsExactOrAnError) {
    const OpenTable table = open(TableBuilder("t").add({"n", Longs{most, least, 1}}));
    EXPECT_EQ(texts(table.reduce({.ids = Longs{0, 0, 1, 2}, .length = 4})["n"]),
              Strings{std::to_string(most)});
    EXPECT_THAT(error_of([&] { return table.reduce({.ids = Longs{2, 2, 0, 2}, .length = 2}); }),
                mentions("bag 1", "64 bits"));
}

TEST(BagErrors, NameTheCause) {
    const OpenTable table = on_host(Pack({tens(3).add({"s", Strings(3)}).build()}));
    const Longs ids{0, 1, 2};
    const auto reducing = [&](const Bags& bags, const BagOptions& options = {}) {
        return error_of([&] { return table.reduce(bags, options); });
    };
    EXPECT_THAT(reducing({.ids = ids}), mentions("length or offsets"));
    EXPECT_THAT(reducing({.ids = ids, .length = 2}), mentions("3 ids", "bags of 2"));
    EXPECT_THAT(reducing({.ids = ids, .offsets = Longs{0, 2, 1}}), mentions("offset 2 is 1"));
    EXPECT_THAT(reducing({.ids = ids, .offsets = Longs{0, 4}}), mentions("offset 1 is 4"));
    EXPECT_THAT(reducing({.ids = ids, .length = 1, .weights = Floats(2)}),
                mentions("'weights' has 2"));
    EXPECT_THAT(reducing({.ids = ids, .length = 1}, {.columns = {"s"}}), mentions("'s'", "no sum"));
}

using OnDevice = Replayed;
REPLAY(OnDevice, storages);

struct RandomBags {
    Longs ids;
    Longs offsets{0};

    explicit RandomBags(std::size_t rows) {
        std::mt19937_64 random(rows);
        for (const std::size_t length : {0, 1, 2, 7, 8, 9, 0, 64, 131, 3}) {
            std::generate_n(std::back_inserter(ids), length, [&] { return random() % (rows + 2); });
            offsets.push_back(static_cast<std::int64_t>(ids.size()));
        }
    }
};

TEST_P(OnDevice, SumsInTheHostsOrderWhateverTheLaunch) {
    std::mt19937_64 random(5);
    Floats values(50 * 7);
    std::ranges::generate(values, [&] { return std::normal_distribution<float>(0, 1e3)(random); });
    const Pack pack(
        {TableBuilder("t")
             .add({"wide", values, 7})
             .add(Column("one", Floats(values.begin(), values.begin() + 50))
                      .with_nulls(random_mask(50, random)))
             .add(convert({"half", Floats(values.begin(), values.begin() + 100), 2}, Type::float16)
                      .column)
             .add(awkward_column("bytes", {Type::int8, 3}, 50, random))
             .build()});
    const RandomBags made(50);
    const Floats weights(values.begin(), values.begin() + std::ssize(made.ids));
    const Bags plain{.ids = made.ids, .offsets = made.offsets};
    const Bags weighted{.ids = made.ids, .offsets = made.offsets, .weights = weights};
    const BagOptions floats{.columns = {"wide", "one"}};
    const BagOptions narrow{Reduction::mean, {"one", "half", "bytes"}};
    for (const OpenTable& table : {open(pack, {.chunk_queries = 70}).table("t"),
                                   open(pack, like_a_gpu).table("t"), on_host(pack)}) {
        expect_same(table.reduce(plain), Oracle(pack).reduce(plain));
        expect_same(table.reduce(weighted, floats), Oracle(pack).reduce(weighted, floats));
        expect_same(table.reduce(plain, narrow), Oracle(pack).reduce(plain, narrow));
    }
}

TEST_P(OnDevice, FindsExtremesOfEveryType) {
    const Pack pack({every_type("t", 40).build()});
    const RandomBags made(40);
    const Bags bags{.ids = made.ids, .offsets = made.offsets};
    const Strings columns{"bool",    "int8",    "uint64", "float16",
                          "float32", "float64", "date",   "float64[3]"};
    for (const BagOptions& options :
         {BagOptions{Reduction::min, columns}, BagOptions{Reduction::max, columns}}) {
        const Result expected = Oracle(pack).reduce(bags, options);
        expect_same(open(pack).table("t").reduce(bags, options), expected);
        expect_same(on_host(pack).reduce(bags, options), expected);
    }
}

TEST_P(OnDevice, KeepsResidentArraysResident) {
    const Database db = open(Pack({tens(1031).build()}), {.chunk_queries = 300});
    const OpenTable table = db.table("t");
    const Longs rows = counting(-3, 1000);
    DeviceResult result = table.lookup(db.upload(rows));
    expect_same(db.download(result), table.lookup(rows));
    EXPECT_EQ(result.note, "");

    cl_mem first_buffer = result["v"].values.get();
    table.lookup_into(result, db.upload(Longs{4}));
    EXPECT_EQ(result["v"].values.get(), first_buffer);
    EXPECT_EQ(texts(db.download(result)["v"]), Strings{"50"});
    EXPECT_EQ(db.download(table.lookup(db.upload(Longs{}))).size(), 0);

    DeviceColumn too_long = db.upload(rows);
    too_long.size = 1001;
    EXPECT_THAT(error_of([&] { return table.lookup(too_long); }),
                mentions("8000 bytes", "1001 rows"));
    EXPECT_THAT(error_of([&] { return table.lookup(db.upload(rows), {.strict = true}); }),
                mentions("query 0", "-3"));
}

TEST_P(OnDevice, ChecksResidentBags) {
    const Database db = open(Pack({tens(3).build()}));
    const auto sums = [&](const std::vector<std::int32_t>& offsets) {
        const DeviceBags bags{.ids = db.upload(Longs{0, 1, 2}), .offsets = db.upload(offsets)};
        return texts(db.download(db.table("t").reduce(bags))["v"]);
    };
    EXPECT_EQ(sums({0, 1, 1, 3}), (Strings{"10", "0", "50"}));
    EXPECT_THAT(error_of([&] { return sums({0, 4}); }), mentions("offset 1 is 4"));
    EXPECT_THAT(error_of([&] { return sums({-1, 2}); }), mentions("offset 0 is -1"));
}

TEST_P(OnDevice, LeavesAHugeBagToTheHostAndSaysSo) {
    const Database db = open(Pack({tens(3).build()}));
    const Longs ids((1 << 20) + 8);
    const DeviceBags bags{.ids = db.upload(ids),
                          .offsets = db.upload(std::vector<std::int32_t>{0, (1 << 20) + 8})};
    const Result result = db.download(db.table("t").reduce(bags));
    EXPECT_EQ(result["v"].number(0), 10.0 * static_cast<double>(ids.size()));
    EXPECT_THAT(result.note, mentions("ran on the host"));
}

} // namespace
} // namespace texeldb::test
