// Devices that lack a feature or have tiny limits. The layer holds the engine to them.

#include "faults/rig.hpp"

namespace texeldb::test {
namespace {

using FeebleDevice = Layered;

/// Under that disguise, these uses give what they give without it.
void expect_same_answers(const layer::Disguise& disguise, const Strings& names) {
    const Database whole(shop(), quiet_options());
    layer::wear(disguise);
    const Database feeble(shop(), quiet_options(Storage::automatic));
    ASSERT_EQ(feeble.device().name, whole.device().name) << feeble.describe();
    for (const std::string& name : names) {
        layer::wear({});
        const Answers right = use_named(name).run(whole);
        layer::wear(disguise);
        EXPECT_EQ(use_named(name).run(feeble), right) << name;
    }
}

std::string error_on_opening(const Pack& pack, Storage storage) {
    return error_of([&] { return Database(pack, quiet_options(storage)); });
}

Pack floats(std::size_t rows) {
    const Longs numbers = counting(0, rows);
    return Pack({TableBuilder("t").add({"v", Floats(numbers.begin(), numbers.end())}).build()});
}

TEST_F(FeebleDevice, WithoutImagesUsesABuffer) {
    expect_same_answers({.images = false}, {"lookup", "own_kernel", "sql_filter"});
    EXPECT_THAT(Database(shop(), quiet_options(Storage::automatic)).describe(),
                mentions("storage: buffer", "the only one that fits"));
    for (const Storage storage : {Storage::image, Storage::image_buffer}) {
        EXPECT_THAT(error_on_opening(shop(), storage), mentions("no images"));
    }
}

TEST_F(FeebleDevice, WithTinyImagesWrapsToFitOrNamesTheLimit) {
    const Answers right = use_named("lookup").run(Database(shop(), {.device = "host"}));
    layer::wear({.image_side = 31, .image_buffer_texels = 16});
    const Database db(shop(), quiet_options(Storage::image));
    EXPECT_EQ(db.image_width(), 31);
    EXPECT_EQ(use_named("lookup").run(db), right);
    EXPECT_THAT(error_on_opening(shop(), Storage::image_buffer),
                mentions("16", "CL_DEVICE_IMAGE_MAX_BUFFER_SIZE"));

    layer::wear({.image_side = 4, .image_buffer_texels = 16});
    EXPECT_THAT(error_on_opening(shop(), Storage::image), mentions("CL_DEVICE_IMAGE2D_MAX_HEIGHT"));
    EXPECT_EQ(Database(shop(), quiet_options(Storage::automatic)).storage(), Storage::buffer);
}

TEST_F(FeebleDevice, WithTinyWorkGroupsGivesTheSameAnswers) {
    for (const std::size_t size : {1, 6}) {
        expect_same_answers({.discrete_gpu = true, .work_group_size = size},
                            {"grid", "bags", "sql_filter", "sql_groups"});
    }
}

TEST_F(FeebleDevice, WithTinyLocalMemoryGivesTheSameAnswers) {
    expect_same_answers({.discrete_gpu = true, .local_memory_bytes = 256},
                        {"grid", "bags", "sql_filter", "sql_groups"});
}

TEST_F(FeebleDevice, WithTinyAllocationsCutsBatchesOrNamesTheLimit) {
    layer::wear({.discrete_gpu = true, .allocation_bytes = 15000});
    Options options = quiet_options(Storage::automatic);
    options.tuning = {};
    const Pack pack = floats(1000);
    const Database db(pack, options);
    const Longs rows = counting(-500, 5000);
    EXPECT_EQ(answers_of(db.table("t").lookup(rows)),
              answers_of(Database(pack, {.device = "host"}).table("t").lookup(rows)));
    EXPECT_THAT(error_of([&] { return db.upload(rows); }), mentions("at most", "smaller batches"));
    EXPECT_THAT(error_on_opening(floats(4000), Storage::automatic),
                mentions("CL_DEVICE_MAX_MEM_ALLOC_SIZE"));
}

TEST_F(FeebleDevice, WithTinyAllocationsGroupsAFewRowsAtATime) {
    layer::wear({.allocation_bytes = 15000});
    const auto groups_on = [](const Options& options) {
        const Statement statement =
            Database(floats(10), options)
                .prepare("SELECT i % 700 * 100003, sum(i) FROM range(2000) GROUP BY 1");
        return texts(statement.run().columns[1]);
    };
    const Strings sums = groups_on(quiet_options());
    EXPECT_EQ(sums.size(), 700);
    EXPECT_EQ(sums, groups_on({.device = "host"}));
}

TEST_F(FeebleDevice, WithFullMemorySaysSoAndWorksOnceSomeIsFreed) {
    layer::wear({.memory_bytes = 20000});
    const Database db(floats(1000), quiet_options());
    const Longs rows = counting(0, 64);
    std::optional hog = db.upload(Mask(15500));
    EXPECT_THAT(error_of([&] { return db.table("t").lookup(rows); }), mentions("out of memory"));
    hog.reset();
    EXPECT_EQ(db.table("t").lookup(rows)["v"].number(63), 63);
}

TEST_F(FeebleDevice, WithoutACompilerIsPassedOver) {
    layer::wear({.compiler = false});
    Options options = quiet_options();
    options.device = "auto";
    EXPECT_THAT(Database(shop(), options).describe(), mentions("device: host", "no compiler"));
    options.device = "0";
    EXPECT_THAT(error_of([&] { return Database(shop(), options); }), mentions("no compiler"));
}

Pack doubles() {
    const Doubles fine{1 + 0x1p-40, 3 + 0x1p-40};
    return Pack({TableBuilder("rows").add({"v", fine}).build(),
                 TableBuilder("series").add({"t", fine}).add({"v", Longs{7, 8}}).asof("t").build(),
                 TableBuilder("curve")
                     .axis({.name = "x", .nodes = {0, 1}})
                     .add({"v", fine})
                     .precision(Precision::f64)
                     .build()});
}

TEST_F(FeebleDevice, WithoutFp64MovesAndComparesDoublesItself) {
    layer::wear({.fp64 = false});
    const Database db(doubles(), quiet_options());
    const Result row = db.table("rows").lookup(Longs{1});
    EXPECT_EQ(row["v"].number(0), 3 + 0x1p-40);
    const Result found = db.table("series").lookup(Doubles{3, 3 + 0x1p-40});
    EXPECT_EQ(texts(found["v"]), (Strings{"7", "8"}));
    EXPECT_EQ(row.note + found.note, "");
    const auto program = Handle<cl_program>::adopt(db.build("#include \"texeldb.cl\"\n"));
    EXPECT_THAT(error_of([&] { return db.build("__kernel void run(__global double* x) {}"); }),
                mentions("no_fp64"));
}

TEST_F(FeebleDevice, WithoutFp64ComputesOnTheHostAndSaysSo) {
    layer::wear({.fp64 = false});
    const Database chosen(doubles(), {.device = "auto", .log = [](std::string_view) {}});
    const Database named(doubles(), {.device = "0"});
    const Database on_own_queue(doubles(), {.queue = chosen.queue()});
    for (const Database& db : {chosen, named, on_own_queue}) {
        const Longs both{0, 1};
        const Doubles half{0.5};
        const Result sum = db.table("rows").reduce(Bags{.ids = both, .length = 2});
        EXPECT_EQ(sum["v"].number(0), 4 + 0x1p-39);
        const OpenTable curve = db.table("curve");
        for (const Result& middle : {curve.lookup(half), curve.lookup_async(half).get(),
                                     db.download(curve.lookup(db.upload(half)))}) {
            EXPECT_EQ(middle["v"].number(0), 2 + 0x1p-40);
            EXPECT_THAT((Strings{sum.note, middle.note}),
                        testing::Each(mentions("host", "no fp64")));
        }

        const DeviceColumn mine = db.upload(Doubles{0});
        DeviceQueryResult rows{.columns = {mine}};
        db.prepare("SELECT curve(x) FROM input", {{"x", Type::float64}})
            .run_into(rows, db.upload(half));
        EXPECT_EQ(db.download(mine).number(0), 2 + 0x1p-40);
        EXPECT_THAT(rows.note, mentions("host", "no fp64"));
    }
}

TEST_F(FeebleDevice, WithoutFp64ServesKernelsThatLeaveTheFloat64GridAlone) {
    layer::wear({.discrete_gpu = true, .fp64 = false});
    // The gradient of its channel has the name of the other grid's accessor.
    const Table plain = TableBuilder("plain")
                            .axis({.name = "x", .nodes = {0, 1}})
                            .add({"curve", Floats{0, 6}})
                            .build();
    const Database db(Pack({doubles().table("curve"), plain}), quiet_options(Storage::automatic));
    const auto building = [&](const std::string& statement) {
        return error_of([&] {
            return Handle<cl_program>::adopt(
                db.build("__kernel void run(TEXELDB db, __global float* x) {" + statement + "}"));
        });
    };
    EXPECT_EQ(building("*x = plain_gradient(db, *x).curve_gradient[0];"), "(no error)");
    for (const char* const use : {"*x = curve_interpolate(db, *x).v;", "curve_row row;"}) {
        EXPECT_THAT(building(use), mentions("curve_is_float64_but_this_device_has_no_fp64"));
    }
}

} // namespace
} // namespace texeldb::test
