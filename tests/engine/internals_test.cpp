// What no device at hand can show through the public API: other cards' limits, other compilers'
// logs, wrong answers, and the insides of the cache.

#include "accessors/includes.hpp"
#include "base/parallel.hpp"
#include "device/disk_cache.hpp"
#include "device/opencl/backend.hpp"
#include "engine/devices.hpp"
#include "layout/texels.hpp"
#include "storage/store.hpp"
#include "table/table_data.hpp"
#include "tune/grid_trial.hpp"
#include "tune/sample_queries.hpp"

#include <numeric>
#include <thread>

namespace texeldb::test {
namespace {

using namespace detail;

TEST(Limits, EachStorageNamesTheOneThatItBreaks) {
    DeviceInfo card{.max_allocation_bytes = 32 << 20,
                    .images = true,
                    .max_image_width = 2048,
                    .max_image_height = 512,
                    .max_image_buffer_texels = 65536};
    const auto obstacle = [&](Storage storage, std::size_t texels) {
        return StoragePlan::make(storage, texels, true, 0, card).obstacle(card);
    };
    EXPECT_EQ(obstacle(Storage::image, 1 << 20), "");
    EXPECT_THAT(obstacle(Storage::image, (1 << 20) + 8),
                mentions("513 lines", "CL_DEVICE_IMAGE2D_MAX_HEIGHT"));
    EXPECT_THAT(obstacle(Storage::image_buffer, 65544),
                mentions("65536", "CL_DEVICE_IMAGE_MAX_BUFFER_SIZE"));
    EXPECT_THAT(obstacle(Storage::buffer, 3 << 20), mentions("CL_DEVICE_MAX_MEM_ALLOC_SIZE"));
    card = {.max_allocation_bytes = 32 << 20};
    EXPECT_THAT(obstacle(Storage::image, 8), mentions("no images"));
    EXPECT_THAT(obstacle(Storage::image_buffer, 8), mentions("no images"));
    EXPECT_EQ(obstacle(Storage::buffer, 8), "");
    EXPECT_THAT(StoragePlan{}.source(), testing::Not(mentions("image2d_t")));
}

TEST(CompilerLog, GetsItsTrueLinesWhereTheCompilerIgnoresLineDirectives) {
    const std::string resolved =
        resolve_includes("one\n#include \"texeldb.cl\"\nthree\n", {.name = "my.cl"}, "a\nb\n");
    const auto logged = [&](const std::string& text) {
        const auto line =
            std::count(resolved.begin(),
                       resolved.begin() + std::ptrdiff_t(resolved.find("\n" + text + "\n")), '\n') +
            2;
        return with_true_lines("<kernel>:" + std::to_string(line) + ":5: error", resolved);
    };
    EXPECT_EQ(logged("one"), "my.cl:1:5: error");
    EXPECT_EQ(logged("b"), "texeldb.cl:2:5: error");
    EXPECT_EQ(logged("three"), "my.cl:3:5: error");
}

/// Gives each test a cache folder of its own.
class Cache : public testing::Test {
protected:
    Cache() { setenv("TEXELDB_CACHE", scratch.path().c_str(), 1); }

    static Pack pack() { return Pack({TableBuilder("t").add({"v", Floats{10, 20}}).build()}); }

    Scratch scratch;
};

TEST_F(Cache, MissesAfterADriverUpdate) {
    DeviceInfo card{.name = "card", .driver = "1.0"};
    disk_cache::store(card, "programs", "source", "binary");
    EXPECT_EQ(disk_cache::load(card, "programs", "source"), "binary");
    EXPECT_EQ(disk_cache::load(card, "programs", "other source"), std::nullopt);
    card.driver = "1.1";
    EXPECT_EQ(disk_cache::load(card, "programs", "source"), std::nullopt);
}

TEST_F(Cache, NeverShowsHalfAnEntryToAnotherWriter) {
    const DeviceInfo card{.name = "card"};
    std::vector<std::jthread> writers;
    for (const char letter : {'a', 'b', 'c'}) {
        writers.emplace_back([&card, letter] {
            for (int turn = 0; turn < 10; ++turn) {
                disk_cache::store(card, "programs", "key", std::string(100'000, letter));
                const std::string seen = disk_cache::load(card, "programs", "key").value_or("?");
                EXPECT_EQ(seen, std::string(100'000, seen[0]));
            }
        });
    }
}

TEST_F(Cache, KeepsTheWinnerOfTuningForTheNextOpen) {
    // The application's own launch is slow unless the image is 512 wide.
    const auto prepare = [](const Database& db) -> std::function<void()> {
        const auto pause = std::chrono::milliseconds((db.storage() == Storage::image ? 20 : 60) -
                                                     (db.image_width() == 512 ? 19 : 0));
        return [pause] { std::this_thread::sleep_for(pause); };
    };
    const TuneReport report = tune(pack(), {.prepare_launch = prepare});
    EXPECT_EQ(to_string(report.trials[report.winner].candidate), "storage=image, image_width=512");
    EXPECT_TRUE(report.stored);

    Options options = Place{"auto", Storage::automatic}.options();
    const Database tuned(pack(), options);
    EXPECT_EQ(tuned.image_width(), 512);
    EXPECT_THAT(tuned.describe(), mentions("as tuned"));
    EXPECT_EQ(Database(pack(), storages[0].options()).storage(), Storage::buffer);
    options.use_tuned = false;
    EXPECT_NE(Database(pack(), options).image_width(), 512);
}

TEST_F(Cache, KeepsWhatARehearsalOfALargeGridMeasured) {
    const auto lay_out_square = [](std::int64_t side) {
        const Longs integers = counting(0, side);
        const Doubles nodes(integers.begin(), integers.end());
        const Floats values(side * side, 1);
        TableBuilder grid("t");
        grid.axis({.name = "x", .nodes = nodes}).axis({.name = "y", .nodes = nodes});
        return Texels({grid.add({"a", values}).add({"b", values}).build()}, {});
    };
    EXPECT_EQ(grid_to_try(lay_out_square(10).layouts), std::nullopt);
    const auto [row, layouts] = lay_out_square(400);
    ASSERT_EQ(grid_to_try(layouts), 0);

    const Database db(pack(), storages[0].options());
    const auto device = opencl::open(db.queue());
    const StoragePlan works =
        StoragePlan::make(Storage::buffer, row.texels(), false, 0, db.device());
    const StoragePlan too_wide{
        .storage = Storage::image, .texels = row.texels(), .width = 1U << 30};
    StorageChoice choice{{too_wide, works}};
    try_grid(*device, row, layouts, 0, 1e7, choice);
    EXPECT_EQ(choice.plans[0].storage, Storage::buffer);

    int measurements = 0;
    for (int open = 0; open < 2; ++open) {
        EXPECT_EQ(kept_rate(*device, works, "subject", [&] { return 7.0 + measurements++; }), 7);
    }
}

TEST(Upload, ToADiscreteCardKeepsEveryPieceInItsPlace) {
    constexpr std::uint32_t words = 7'000'000;
    const auto count_up = [](std::size_t offset, std::span<std::uint32_t> piece) {
        std::iota(piece.begin(), piece.end(), static_cast<std::uint32_t>(offset));
    };
    TexelRow row;
    row.add_deferred(words, 1, count_up);
    const TexelRow::Block last = row.add(64);
    count_up(last.first_word, last.words);

    DeviceInfo info = Database(Pack(), storages[0].options()).device();
    info.kind = DeviceKind::discrete_gpu;
    const auto device = opencl::open(info);
    const TexelStore store(*device,
                           StoragePlan::make(Storage::buffer, row.texels(), false, 0, info), row);
    std::vector<std::uint32_t> read(row.texels() * texel_words);
    read_now(*device->own_stream(), store.memory(), 0, std::as_writable_bytes(std::span(read)));
    EXPECT_TRUE(std::ranges::equal(read, std::views::iota(0U, words + 64)));
}

TEST(ThreadPool, DoesEveryBlockOnceThroughNestingAndFailures) {
    std::vector<int> visits(30 * 20);
    for (int pass = 0; pass < 50; ++pass) {
        parallel_blocks(30, 1, [&](std::size_t outer, std::size_t) {
            parallel_blocks(20, 1,
                            [&](std::size_t inner, std::size_t) { ++visits[outer * 20 + inner]; });
        });
        const auto fail_late = [](std::size_t block, std::size_t) {
            if (block >= 7) {
                throw Error(ErrorKind::data, "block " + std::to_string(block) + ".");
            }
        };
        EXPECT_THAT(error_of([&] { parallel_blocks(30, 1, fail_late); }), mentions("block 7."));
    }
    EXPECT_THAT(visits, testing::Each(50));
}

TEST(StoredOrder, IsUsedOnlyIfItFitsTheRows) {
    using Rows = std::vector<std::uint32_t>;
    TableBuilder builder("t");
    builder.add({"k", Longs{1, 0, 1, 0}}).add({"time", Longs{9, 8, 3, 2}}).key({"k"}).asof("time");
    const Table table = Pack::from_bytes(Pack({builder.build()}).to_bytes()).table("t");
    const Rows right{3, 1, 2, 0};
    EXPECT_TRUE(std::ranges::equal(table.data()->segments.order.list(), right));
    for (const Rows& stored : {right, Rows{3, 1, 0, 2}, Rows{2, 0, 3, 1}, Rows{3, 3, 2, 0},
                               Rows{3, 1, 2}, Rows{3, 1, 2, 4}, Rows{3, 1, 2, no_row}}) {
        const Table again =
            finish_table(*table.data(), name_row_by_number, {.order = PlaceRows(stored)});
        const Segments& segments = again.data()->segments;
        EXPECT_TRUE(std::ranges::equal(segments.rows.list(), right));
        EXPECT_EQ(segments.begins, (Rows{0, 2, 4}));
        EXPECT_EQ(segments.rows.list().data() == stored.data(), stored == right);
    }
}

TEST(OlderPack, OpensWithAMeridianThatTheBuilderNowRefuses) {
    TableData table = *TableBuilder("t")
                           .axis({.name = "lat", .nodes = {0, 1}})
                           .axis({.name = "lon", .nodes = {170, 180, -180, -170}})
                           .add({"v", Floats{1, 2, 2, 3, 5, 6, 9, 7}})
                           .build()
                           .data();
    table.definition.method = Method::cubic;
    const Database db(Pack::from_bytes(Pack({finish_table(table)}).to_bytes()), {.device = "host"});
    EXPECT_EQ(texts(db.table("t").lookup({Doubles{1}, Doubles{180}})["v"]), Strings{"6"});
}

TEST(Tuning, RejectsAnswersThatDifferFromTheHosts) {
    const auto grid = [](double second) {
        return Pack({TableBuilder("g")
                         .axis({.name = "x", .nodes = {0, 1}})
                         .add({"v", Doubles{1, second}})
                         .precision(Precision::f32)
                         .build()});
    };
    const auto keys = [](float second) {
        return Pack({TableBuilder("k")
                         .add({"id", Longs{3, 4}})
                         .add({"v", Floats{1, second}})
                         .key({"id"})
                         .build()});
    };
    const auto difference = [](const Pack& right, const Pack& other) {
        const auto queries = sample_queries(right.tables()[0], 20);
        return first_difference(right.tables()[0], on_host(other).lookup(queries),
                                on_host(right).lookup(queries));
    };
    EXPECT_EQ(difference(grid(2), grid(2.000001)), "");
    EXPECT_THAT(difference(grid(2), grid(2.01)), mentions("table 'g'", "where the host gives"));
    EXPECT_THAT(difference(keys(2), keys(2.000001F)), mentions("table 'k'", "'2'"));
}

} // namespace
} // namespace texeldb::test
