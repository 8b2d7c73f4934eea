// The application's own kernels, queues and choice of device.

#include "engine/devices.hpp"

#include <CL/cl.h>

#include <bit>
#include <limits>

namespace texeldb::test {
namespace {

using Words = std::vector<std::uint64_t>;

Handle<cl_kernel> kernel_of(cl_program built) {
    const auto program = Handle<cl_program>::adopt(built);
    return Handle<cl_kernel>::adopt(clCreateKernel(program.get(), "run", nullptr));
}

/// Launches `run(TEXELDB db, __global ulong* data)` with a work-item for each word.
Words launch(const Database& db, const Handle<cl_kernel>& kernel, const Words& data) {
    const DeviceColumn column = db.upload(data);
    cl_mem buffer = column.values.get();
    const std::size_t items = data.size();
    db.bind(kernel.get(), 0);
    EXPECT_EQ(clSetKernelArg(kernel.get(), 1, sizeof(cl_mem), static_cast<void*>(&buffer)),
              CL_SUCCESS);
    EXPECT_EQ(clEnqueueNDRangeKernel(db.queue(), kernel.get(), 1, nullptr, &items, nullptr, 0,
                                     nullptr, nullptr),
              CL_SUCCESS);
    const Column result = db.download(column);
    return {result.values<std::uint64_t>().begin(), result.values<std::uint64_t>().end()};
}

/// Runs statements that replace `x`, work-item `i`'s word.
Words run(const Database& db, const std::string& statements, const Words& data) {
    const std::string source = "#include \"texeldb.cl\"\n"
                               "__kernel void run(TEXELDB db, __global ulong* data) {\n"
                               "    const size_t i = get_global_id(0);\n"
                               "    ulong x = data[i];\n" +
                               statements + "\n    data[i] = x;\n}\n";
    return launch(db, kernel_of(db.build(source)), data);
}

std::uint64_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }

Pack numbers(float scale = 1, std::size_t rows = 3) {
    Floats values(4 * rows);
    std::ranges::generate(values, [scale, next = 0.0F]() mutable { return scale * ++next; });
    return Pack({TableBuilder("t").add({"v", values, 4}).build()});
}

using OwnKernel = Replayed;
REPLAY(OwnKernel, storages);

TEST_P(OwnKernel, ReadsRowsOfEveryType) {
    const Pack pack({every_type("t", 30).build()});
    const Words got =
        run(open(pack), R"(
        const t_row r = t_at(db, (int)x);
        const ulong parts[] = {r.found, r.int16_, as_uint(r.float32), r.float64_null, r.float64.bits,
                               r.float16_.bits, as_uint(r.float32_4.w), r.uint8_3.z, r.int16_3.z,
                               r.float16_5.s[4].bits, r.int64_2.y, r.int8_37.s[36], t_string(db, x), t_ROWS};
        x = parts[i % 14];)",
            [] {
                Words rows(14 * 31);
                std::ranges::generate(rows, [i = 0]() mutable { return i++ / 14 - 1; });
                return rows;
            }());
    const auto stored = [&]<class T>(const char* column, T, std::size_t index) {
        T value{};
        std::memcpy(&value, &pack.table("t").column(column).bytes()[index * sizeof(T)], sizeof(T));
        return static_cast<std::uint64_t>(value);
    };
    EXPECT_EQ(Words(got.begin(), got.begin() + 14),
              (Words{0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 30}));
    for (std::size_t row = 0; row < 30; ++row) {
        const auto first = got.begin() + static_cast<std::ptrdiff_t>(14 * (row + 1));
        EXPECT_EQ(
            Words(first, first + 14),
            (Words{1, stored("int16", std::int16_t{}, row), stored("float32", std::uint32_t{}, row),
                   pack.table("t").column("float64").is_null(row),
                   stored("float64", std::uint64_t{}, row), stored("float16", std::uint16_t{}, row),
                   stored("float32[4]", std::uint32_t{}, 4 * row + 3),
                   stored("uint8[3]", std::uint8_t{}, 3 * row + 2),
                   stored("int16[3]", std::int16_t{}, 3 * row + 2),
                   stored("float16[5]", std::uint16_t{}, 5 * row + 4),
                   stored("int64[2]", std::int64_t{}, 2 * row + 1),
                   stored("int8[37]", std::int8_t{}, 37 * row + 36),
                   stored("string", std::uint32_t{}, row), 30}))
            << "row " << row;
    }
}

TEST_P(OwnKernel, ChainsEveryKindOfTable) {
    const Pack pack({TableBuilder("products")
                         .add({"id", Longs{-70000, 5}})
                         .add({"currency", Strings{"NOK", "EUR"}})
                         .key({"id"})
                         .build(),
                     TableBuilder("rates")
                         .add({"currency", Strings{"EUR", "NOK", "NOK"}})
                         .add({"day", Doubles{0, 0, 10}})
                         .add({"rate", Floats{1, 2, 3}})
                         .key({"currency"})
                         .asof("day")
                         .build(),
                     TableBuilder("bands")
                         .add({"lo", Floats{0.5, 2.5}})
                         .add({"hi", Floats{1, 9}})
                         .range("lo", "hi")
                         .build(),
                     TableBuilder("tax")
                         .axis({.name = "rate", .nodes = {0, 4}})
                         .add({"due", Floats{0, 100}})
                         .inverse({"rate", "due"})
                         .build()});
    const Words got = run(open(pack), R"(
        const products_row p = products_find(db, (long)x);
        const rates_row r = rates_find(db, p.currency, texeldb_f64_from_float(10.5f));
        const tax_gradient_row t = tax_gradient(db, r.rate - tax_rate_ORIGIN);
        const float rate = tax_rate_from_due(db, tax_interpolate(db, r.rate).due).value;
        x = p.found ? (ulong)(t.due + 1000 * t.due_gradient[0] + 100 * rate) * 10 + bands_find(db, r.rate).row : 0;)",
                          {static_cast<std::uint64_t>(-70000), 5, 6});
    EXPECT_EQ(got, (Words{253751, 251250, 0}));
}

TEST_P(OwnKernel, InterpolatesToTheSameBitsAsABatch) {
    const Database db = open(Pack({TableBuilder("g")
                                       .axis({.name = "x", .nodes = {0.1, 0.7, 3}})
                                       .axis({.name = "y", .nodes = {1, 1.3}})
                                       .add({"v", Doubles{0.3, 7.1, -2.9, 1e3, 5.5, 0.01}})
                                       .precision(Precision::f32)
                                       .method(Method::cubic)
                                       .build()}));
    Floats xs(64);
    std::ranges::generate(xs, [next = 0.1F]() mutable { return next += 0.0437F; });
    Words asked(xs.size());
    std::ranges::transform(xs, asked.begin(), bits);
    Words expected(xs.size());
    std::ranges::transform(db.table("g").lookup({xs, Floats(64, 1.17F)})["v"].values<float>(),
                           expected.begin(), bits);
    EXPECT_EQ(run(db, "x = as_uint(g_interpolate(db, as_float((uint)x), 1.17f).v);", asked),
              expected);
}

/// A CPU locates all their axes in one vector.
TEST_P(OwnKernel, InterpolatesEvenGridsToTheSameBitsAsABatch) {
    const Database db = open(Pack({TableBuilder("g")
                                       .axis({.name = "x", .nodes = {1, 1.75, 2.5}})
                                       .axis({.name = "y", .nodes = {-3, 0}, .edge = Edge::clamp})
                                       .add({"v", Floats{0.3, 7.1, -2.9, 1e3, 0, 0.01}})
                                       .build()}));
    const float inf = std::numeric_limits<float>::infinity();
    const Floats awkward{-inf, -3,  -1.1, -0.0, 0.99,         1, 1.3, 1.75,
                         2.4,  2.5, 2.6,  inf,  std::nanf("")};
    Floats xs;
    Floats ys;
    Words asked;
    for (std::size_t i = 0; i < awkward.size() * awkward.size(); ++i) {
        xs.push_back(awkward[i / awkward.size()]);
        ys.push_back(awkward[i % awkward.size()]);
        asked.push_back(bits(xs.back()) << 32 | bits(ys.back()));
    }
    const Result batch = db.table("g").lookup({xs, ys}, {.gradient = true});
    Words expected;
    for (std::size_t i = 0; i < asked.size(); ++i) {
        const auto bits_of = [&](const char* name) { return bits(batch[name].values<float>()[i]); };
        expected.push_back(
            batch.found(i) ? bits_of("v") << 32 | (bits_of("dv/dx") ^ bits_of("dv/dy")) : 1);
    }
    EXPECT_EQ(run(db, R"(
        const g_gradient_row r = g_gradient(db, as_float((uint)(x >> 32)), as_float((uint)x));
        x = !r.found ? 1 : upsample(as_uint(r.v), as_uint(r.v_gradient[0]) ^ as_uint(r.v_gradient[1]));)",
                  asked),
              expected);
}

TEST_P(OwnKernel, RefusesAStaleHeader) {
    const Database db = open(numbers());
    const auto kernel = kernel_of(
        db.build("__kernel void run(TEXELDB db, __global ulong* data) { *data = t_v(db, 2).w; }"));
    EXPECT_EQ(launch(db, kernel, {0}), Words{12});

    const auto binding_to = [&](const Pack& pack, Storage storage) {
        return error_of([&] {
            Database(pack, {.queue = db.queue(), .storage = storage}).bind(kernel.get(), 0);
        });
    };
    EXPECT_EQ(binding_to(numbers(), db.storage()), "(no error)");
    EXPECT_THAT(binding_to(numbers(2), db.storage()), mentions("'run'", "stale header"));
    EXPECT_THAT(
        binding_to(numbers(), db.storage() == Storage::image ? Storage::buffer : Storage::image),
        mentions("stale header"));
    EXPECT_THAT(error_of([&] { open(numbers()).bind(kernel.get(), 0); }),
                mentions("another OpenCL context"));
    EXPECT_THAT(error_of([&] { db.bind(kernel.get(), 2); }), mentions("argument 2"));
}

TEST_P(OwnKernel, UsesAFloatImageOnlyWhereItIsSafe) {
    const bool image = GetParam().storage != Storage::buffer;
    EXPECT_EQ(open(numbers()).image_format(), image ? "RGBA float" : "");
    EXPECT_EQ(open(numbers(1e-42F)).image_format(), image ? "RGBA uint32" : "");
    EXPECT_THAT(open(numbers()).describe(),
                mentions(to_string(*GetParam().storage), open(numbers()).device().name));
}

/// Mesa 22 miscopies some structs that hold nothing but bytes.
TEST_P(OwnKernel, ReadsAVectorOfBytesByItself) {
    const std::vector<std::uint8_t> bytes{1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    const Database db = open(Pack({TableBuilder("t").add({"v", bytes, 5}).build()}));
    EXPECT_EQ(run(db, "x = t_v(db, i / 5).s[x];", {0, 1, 2, 3, 4, 0, 1, 2, 3, 4}),
              Words(bytes.begin(), bytes.end()));
}

Database on_device(const Pack& pack) { return Database(pack, storages[0].options()); }

TEST(Converters, AgreeWithTheHost) {
    std::mt19937_64 random(1);
    Words doubles;
    Words narrowed;
    for (int i = 0; i < 600; ++i) {
        // Around float32's whole range, and often exactly halfway between two floats.
        const std::uint64_t word =
            (random() & (i % 2 == 0 ? 0x800FFFFFF0000000 : 0x800FFFFFFFFFFFFF)) | (860 + i / 2ULL)
                                                                                      << 52;
        doubles.push_back(i < 3 ? std::array{0ULL, 1ULL, 0x7FF0000000000000ULL}.at(i) : word);
        narrowed.push_back(bits(static_cast<float>(std::bit_cast<double>(doubles.back()))));
    }
    const Database db = on_device(numbers());
    EXPECT_EQ(run(db, "x = as_uint(texeldb_f64_to_float(texeldb_f64_from_bits(x)));", doubles),
              narrowed);

    Words widened(narrowed.size());
    std::ranges::transform(narrowed, widened.begin(), [](std::uint64_t word) {
        return std::bit_cast<std::uint64_t>(
            double{std::bit_cast<float>(static_cast<std::uint32_t>(word))});
    });
    EXPECT_EQ(run(db, "x = texeldb_f64_from_float(as_float((uint)x)).bits;", narrowed), widened);
    EXPECT_EQ(run(db, "x = as_uint(texeldb_f16_to_float(texeldb_f16_from_bits(x)));",
                  {1, 0x8000, 0x3FF, 0xC500, 0x7C00}),
              (Words{bits(0x1p-24F), bits(-0.0F), bits(0x3FFp-24F), bits(-5), 0x7F800000}));
}

TEST(Names, AreSafeWhateverTheUserChose) {
    const Strings awkward{"17p-cmp",       "float",    "x*/y",      "x y",  "x_y",
                          "found",         "row",      "at",        "a",    "a_null",
                          "global_id",     "NULL",     "M_PI",      "é",    "\"\n#error",
                          "texeldb_texel", "__kernel", "half_life", "ROWS", "b_c"};
    TableBuilder get("get");
    for (std::size_t i = 0; i < awkward.size(); ++i) {
        get.add({awkward[i], counting(static_cast<std::int64_t>(i), 2)});
    }
    const auto single = [](const std::string& table, const std::string& column) {
        return TableBuilder(table).add({column, Longs{7}}).build();
    };
    const Database db = on_device(
        Pack({get.build(), single("get_b", "c"), single("native", "sin"), single("17p-cmp", "t"),
              single("texeldb", "word"), single("size", "t"), single("*/", "*/")}));
    std::string sum = "x = 0";
    for (const TablePlacement& table : db.placements()) {
        for (const std::string& column : table.column_identifiers) {
            sum += " + " + table.identifier + "_at(db, 0)." + column + " + " + table.identifier +
                   "_" + column + "(db, 0)";
        }
    }
    EXPECT_EQ(run(db, sum + ";", {0}), Words{2 * (19 * 20 / 2 + 6 * 7)});
    const Strings names = db.placements()[0].column_identifiers;
    EXPECT_EQ(Strings(names.begin(), names.begin() + 5),
              (Strings{"c_17p_cmp", "float_", "x_y_", "c_x_y", "x_y"}));
    EXPECT_EQ(names[17], "half_life");
}

TEST(Build, ResolvesIncludesInFoldersWithSpaces) {
    const Scratch scratch;
    scratch.write(
        "my headers/seven.h",
        "#pragma once\n#include \"seven.h\"\n#include <texeldb.cl>\nint seven(void) { return 7; }");
    const auto main = scratch.write(
        "my kernels/main.cl",
        "\xEF\xBB\xBF#include \"seven.h\" /* twice\r\n */\r\n # include \"seven.h\"\r\n"
        "/*\n#include \"nowhere.h\"\n*/\n#if 0\n#include \"nowhere.h\"\n#endif\n"
        "__kernel void run(TEXELDB db, __global ulong* data) { *data = seven() * SCALE + __LINE__; "
        "}");
    const Database db = on_device(numbers());
    const BuildOptions options{.include_folders = {scratch / "my headers"},
                               .compiler_options = "-D SCALE=100"};
    EXPECT_EQ(launch(db, kernel_of(db.build_file(main, options)), {0}), Words{710});
}

TEST(Build, ReportsErrorsAtTheUsersFileAndLine) {
    const Scratch scratch;
    scratch.write("helper.h", "\n\nint helper(void) { return nonsense; }\n");
    const Database db = on_device(numbers());
    const auto building = [&](const std::string& source) {
        return error_of([&] {
            return db.build(source, {.name = "mine.cl", .include_folders = {scratch.path()}});
        });
    };
    EXPECT_THAT(
        building("#include \"texeldb.cl\"\n\nint f(TEXELDB db) { return t_at(db, 0).typo; }"),
        mentions("mine.cl:3", "typo"));
    EXPECT_THAT(building("#include \"helper.h\"\n"), mentions("helper.h:3", "nonsense"));
    EXPECT_THAT(building("\n#include \"lost.h\"\n"), mentions("mine.cl:2", "lost.h"));
}

TEST(Image, WrapsAtAnyWidth) {
    std::mt19937_64 random(1);
    const Pack pack(
        {TableBuilder("t").add(awkward_column("v", {Type::uint32, 12}, 1900, random)).build(),
         TableBuilder("u").add({"w", counting(5, 9)}).build()});
    for (const std::size_t width : {std::size_t{1}, std::size_t{7}, std::size_t{7000},
                                    on_device(pack).device().max_image_width}) {
        Options options = storages[1].options();
        options.image_width = width;
        const Database db(pack, options);
        EXPECT_EQ(db.image_width(), width);
        expect_same(db.table("t").lookup(counting(0, 1900))["v"], pack.table("t").column("v"));
        EXPECT_EQ(db.table("u").lookup(Longs{8})["w"].number(0), 13);
    }
}

TEST(Image, NamesTheLimitWhenForcedAndGivesWayUnderAuto) {
    const DeviceInfo device = on_device(numbers()).device();
    const Pack tall = numbers(1, device.max_image_height + 1);
    Options options = storages[1].options();
    options.image_width = 1;
    EXPECT_THAT(error_of([&] { return Database(tall, options); }),
                mentions("'image'", "CL_DEVICE_IMAGE2D_MAX_HEIGHT",
                         std::to_string(device.max_image_height)));
    options.storage = Storage::automatic;
    EXPECT_NE(Database(tall, options).storage(), Storage::image);
    options = storages[1].options();
    options.image_width = device.max_image_width + 1;
    EXPECT_THAT(error_of([&] { return Database(tall, options); }),
                mentions("CL_DEVICE_IMAGE2D_MAX_WIDTH"));
}

TEST(OwnQueue, MayBeOutOfOrderAndHeldUp) {
    cl_device_id id = on_device(numbers()).device().id;
    const auto context =
        Handle<cl_context>::adopt(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr));
    const auto queue = Handle<cl_command_queue>::adopt(
        clCreateCommandQueue(context.get(), id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr));
    if (!queue) {
        GTEST_SKIP() << "this device has no out-of-order queues";
    }
    const Database db(
        numbers(),
        {.queue = queue.get(), .storage = Storage::image, .tuning = {.chunk_queries = 1}});
    EXPECT_EQ(db.context(), context.get());

    const DeviceColumn rows = db.upload(Longs{0, 0, 0});
    const Longs later{2, 1, 9};
    const auto gate = Event::adopt(clCreateUserEvent(context.get(), nullptr));
    cl_event waits = gate.get();
    cl_event written = nullptr;
    ASSERT_EQ(clEnqueueWriteBuffer(queue.get(), rows.values.get(), CL_FALSE, 0, 24, later.data(), 1,
                                   &waits, &written),
              CL_SUCCESS);
    const DeviceResult result =
        db.table("t").lookup(rows, {.wait_for = {Event::adopt(written).get()}});
    clSetUserEventStatus(gate.get(), CL_COMPLETE);
    EXPECT_EQ(texts(db.download(result)["v"]), (Strings{"9 10 11 12", "5 6 7 8", "null"}));
}

TEST(Resident, OtherTypesAreConvertedOnTheDevice) {
    const Database db = on_device(Pack(
        {TableBuilder("t").add({"id", Longs{7, 9}}).add({"v", Longs{2, 8}}).key({"id"}).build()}));
    const Result result = db.download(db.table("t").lookup(db.upload(Doubles{7, 8})));
    EXPECT_EQ(texts(result["v"]), (Strings{"2", "null"}));
    EXPECT_EQ(result.note, "");
}

TEST(Fork, AChildGetsAnErrorInsteadOfHanging) {
    const OpenTable table = on_device(numbers()).table("t");
    const auto in_child = [&] {
        std::cerr << error_of([&] { return table.lookup(Longs{0}); });
        std::_Exit(0);
    };
    EXPECT_EXIT(in_child(), testing::ExitedWithCode(0), "open the database after forking");
}

TEST(Host, SaysWhatNeedsADevice) {
    const Database db(numbers(), host.options());
    EXPECT_THAT(db.describe(), mentions("host"));
    EXPECT_THAT(db.header(), mentions("t_at"));
    EXPECT_THAT(error_of([&] { return db.build(""); }), mentions("needs an OpenCL device"));
    EXPECT_THAT(error_of([&] { return db.upload(Longs{1}); }), mentions("needs an OpenCL device"));
}

TEST(Choice, PrefersKindsWhateverTheOrder) {
    DeviceList list{{{.name = "Broken 9",
                      .kind = DeviceKind::discrete_gpu,
                      .unusable = "its driver has no compiler"},
                     {.name = "Radeon RX 6600", .kind = DeviceKind::discrete_gpu},
                     {.name = "Iris", .kind = DeviceKind::integrated_gpu},
                     {.name = "Xeon", .kind = DeviceKind::cpu, .memory_bytes = 1ULL << 40}}};
    const auto chosen = [&](std::string_view wanted) {
        return list.devices.at(choose_device(list, wanted).index.value()).name;
    };
    std::ranges::sort(list.devices, {}, &DeviceInfo::name);
    do {
        ASSERT_EQ(chosen("auto"), "Radeon RX 6600");
    } while (std::ranges::next_permutation(list.devices, {}, &DeviceInfo::name).found);
    EXPECT_EQ((Strings{chosen("cpu"), chosen("IRIS"), chosen("6600"), chosen("3")}),
              (Strings{"Xeon", "Iris", "Radeon RX 6600", "Xeon"}));
    EXPECT_THAT(error_of([&] { return chosen("broken"); }),
                mentions("no usable", "no compiler", "Iris"));

    list.devices.erase(list.devices.begin() + 2);
    EXPECT_EQ(chosen("auto"), "Iris");
    EXPECT_EQ(choose_device({}, "auto").index, std::nullopt);
    EXPECT_THAT(choose_device({}, "auto").reason, mentions("no OpenCL driver"));
}

} // namespace
} // namespace texeldb::test
