#include "c/fixture.hpp"

#include <texeldb/handles.hpp>

namespace texeldb::test {
namespace {

using testing::ElementsAre;

template <class T>
std::vector<T> values_of(const texeldb_array& array) {
    const auto* const first = static_cast<const T*>(array.values);
    return {first, first + array.rows};
}

TEST_F(CApi, DescribesAPackFromAFileWithAnyName) {
    const Scratch scratch;
    const std::string path = (scratch / "tæbles ✓.texel").string();
    Pack::from_bytes(bytes).save(path);
    ASSERT_OK(texeldb_pack_open(path.c_str(), pack.out()));

    auto about = sized<texeldb_pack_info>();
    ASSERT_OK(texeldb_pack_inspect(pack, &about));
    EXPECT_THAT(std::vector<std::string>(about.table_names, about.table_names + about.table_count),
                ElementsAre("airports", "drag"));
    EXPECT_EQ(about.bytes, bytes.size());
    EXPECT_EQ(about.checksum, Pack::open(path).file()->checksum);

    auto table = sized<texeldb_table_info>();
    ASSERT_OK(texeldb_table_inspect(pack, "airports", &table));
    EXPECT_EQ(table.kind, TEXELDB_TABLE_KEY);
    ASSERT_EQ(table.parameter_count, 1);
    EXPECT_STREQ(table.parameters[0].name, "iata");
    EXPECT_STREQ(texeldb_type_name(table.parameters[0].type), "string");
    ASSERT_EQ(table.column_count, 3);
    EXPECT_STREQ(table.columns[2].unit, "m");
    EXPECT_THAT(values_of<float>(table.column_values[2]), ElementsAre(208, 4, 25));

    ASSERT_OK(texeldb_table_inspect(pack, "drag", &table));
    ASSERT_EQ(table.axis_count, 1);
    EXPECT_THAT(std::vector(table.axes->nodes, table.axes->nodes + table.axes->node_count),
                ElementsAre(0, 2, 4));
}

TEST(CTypes, HaveTheNamesOfTheCppOnes) {
    for (texeldb_type type = TEXELDB_BOOL; type <= TEXELDB_STRING; ++type) {
        EXPECT_EQ(texeldb_type_name(type), to_string(static_cast<Type>(type - 1)));
    }
    EXPECT_EQ(texeldb_type_name(TEXELDB_TIMESTAMP_NS), to_string(Type::timestamp_ns));
    EXPECT_STREQ(texeldb_type_name(-1), "unknown");
    EXPECT_STREQ(texeldb_status_name(99), "unknown");
}

TEST_F(CApi, LooksUpTextWithNullsAndMisses) {
    options.flags = TEXELDB_ROW_NUMBERS;
    EXPECT_EQ(lookup("airports", codes), "city=San Francisco,,, elevation=4,,,25");
    // A result needs neither of these.
    db.reset();
    pack.reset();

    const texeldb_result_info info = inspect(result);
    EXPECT_THAT(values_of<std::uint8_t>(*info.missing), ElementsAre(0, 1, 1, 0));
    EXPECT_THAT(values_of<std::uint32_t>(*info.row_numbers), ElementsAre(1, 0, 0, 2));
    texeldb_array elevation;
    ASSERT_OK(texeldb_result_column(result, "elevation", TEXELDB_FLOAT32, &elevation));
    EXPECT_THAT(values_of<float>(elevation), ElementsAre(4, 0, 0, 25));
    const char* text = nullptr;
    std::size_t length = 0;
    ASSERT_OK(texeldb_result_text(result, "city", 0, &text, &length));
    EXPECT_EQ(std::string(text, length), "San Francisco");
    ASSERT_OK(texeldb_result_text(result, "city", 3, &text, &length));
    EXPECT_EQ(text, nullptr);
}

TEST_F(CApi, EncodesAndDecodes) {
    std::array<std::uint32_t, 4> encoded{};
    ASSERT_OK(texeldb_pack_encode(pack, code_list.data(), 4, encoded.data()));
    EXPECT_EQ(encoded[1], TEXELDB_ABSENT);
    EXPECT_EQ(encoded[2], TEXELDB_ABSENT);
    const char* text = nullptr;
    std::size_t length = 0;
    ASSERT_OK(texeldb_pack_decode(pack, encoded[3], &text, &length));
    EXPECT_EQ(std::string(text, length), "LHR");
    EXPECT_EQ(lookup("airports", view(TEXELDB_STRING, encoded)), lookup("airports", codes));
}

TEST_F(CApi, PassesEachOptionOn) {
    options.flags = TEXELDB_GRADIENT;
    EXPECT_EQ(lookup("drag", speeds), "force=2,10 dforce/dspeed=2,6");
    options.flags = TEXELDB_NO_VALUES;
    EXPECT_EQ(lookup("airports", codes), "");
    EXPECT_EQ(inspect(result).rows, 4);
    options.flags = TEXELDB_STRICT;
    EXPECT_THAT(lookup("airports", codes), mentions("data texeldb_lookup:", "XXX"));

    const char* const wanted = "iata";
    options.flags = TEXELDB_BY_ROW;
    options.columns = &wanted;
    options.column_count = 1;
    EXPECT_EQ(lookup("airports", view(TEXELDB_INT8, std::array<std::int8_t, 2>{2, 0})),
              "iata=LHR,OSL");

    options = sized<texeldb_call_options>();
    options.inverse_axis = "speed";
    options.inverse_channel = "force";
    EXPECT_EQ(lookup("drag", speeds), "speed=0.5,1.5");
}

TEST_F(CApi, ProgressCanStopABatch) {
    std::size_t told = 0;
    options.user = &told;
    options.progress = [](std::size_t, std::size_t total, void* user) {
        *static_cast<std::size_t*>(user) = total;
        return 1;
    };
    const std::vector<float> many(5'000'000);
    const texeldb_array queries = view(TEXELDB_FLOAT32, many);
    EXPECT_EQ(texeldb_lookup(db, "drag", &queries, 1, &options, result.out()),
              TEXELDB_ERROR_CANCELLED);
    EXPECT_EQ(told, many.size());
}

TEST_F(CApi, OpensOnTheHostAndSaysSo) {
    std::string told;
    auto how = sized<texeldb_options>();
    how.device = "host";
    how.user = &told;
    how.log = [](const char* line, void* user) { *static_cast<std::string*>(user) = line; };
    ASSERT_OK(texeldb_database_open(pack, &how, db.out()));
    auto info = sized<texeldb_database_info>();
    ASSERT_OK(texeldb_database_inspect(db, &info));
    EXPECT_EQ(info.device_kind, TEXELDB_DEVICE_HOST);
    EXPECT_EQ(info.queue, nullptr);
    EXPECT_EQ(told, info.description);
    EXPECT_EQ(lookup("drag", speeds), "force=2,10");
}

TEST_F(CApi, AnswersIntoPinnedMemory) {
    void* memory = nullptr;
    Owned<texeldb_pinned, texeldb_pinned_free> pinned;
    ASSERT_OK(texeldb_pinned_allocate(db, 2 * sizeof(float), &memory, pinned.out()));
    texeldb_output force{TEXELDB_FLOAT32, 0, 2, memory, nullptr};
    std::array<std::uint8_t, 2> missing{7, 7};
    const texeldb_outputs outputs{sizeof outputs, &force, 1, 2, missing.data(), nullptr};
    const auto answer = [&] {
        return outcome(texeldb_lookup_into(db, "drag", &speeds, 1, nullptr, &outputs));
    };
    ASSERT_EQ(answer(), "ok");
    EXPECT_THAT(values_of<float>(texeldb_host_array(force.type, memory, 2)), ElementsAre(2, 10));
    EXPECT_THAT(missing, ElementsAre(0, 0));

    force.rows = 1;
    EXPECT_THAT(answer(), mentions("data ", "force"));
    force = {TEXELDB_INT32, 0, 2, memory, nullptr};
    EXPECT_THAT(answer(), mentions("data ", "int32", "float32"));
}

TEST_F(CApi, ResidentAnswersRecycleBuffersOrFillYours) {
    EXPECT_EQ(lookup("airports", upload(codes)), "city=San Francisco,,, elevation=4,,,25");

    const texeldb_array queries = upload(speeds);
    CResult first;
    ASSERT_OK(texeldb_lookup(db, "drag", &queries, 1, nullptr, first.out()));
    ASSERT_OK(texeldb_result_wait(first));
    cl_event done = inspect(first).done;
    options.wait_for = &done;
    options.wait_count = 1;
    options.recycle = first;
    EXPECT_EQ(lookup("drag", queries), "force=2,10");
    EXPECT_EQ(inspect(result).columns[0].buffer, inspect(first).columns[0].buffer);

    cl_mem mine = upload(speeds).buffer;
    options.buffers = &mine;
    options.buffer_count = 1;
    EXPECT_EQ(lookup("drag", queries), "force=2,10");
    EXPECT_EQ(inspect(result).columns[0].buffer, mine);

    mine = upload(view(TEXELDB_FLOAT32, std::array<float, 1>{})).buffer;
    EXPECT_THAT(lookup("drag", queries), mentions("buffers[0]` is too small for 'force'"));
}

TEST_F(CApi, WritesNoneOfYourBuffersUnlessAllWillDo) {
    const texeldb_array queries = upload(speeds);
    std::array mine{upload(speeds).buffer,
                    upload(view(TEXELDB_FLOAT32, std::array<float, 1>{})).buffer};
    options.flags = TEXELDB_GRADIENT;
    options.buffers = mine.data();
    options.buffer_count = 1;
    EXPECT_THAT(lookup("drag", queries), mentions("has 1 buffers", "2 columns"));
    options.buffer_count = 2;
    EXPECT_THAT(lookup("drag", queries), mentions("buffers[1]` is too small"));
    mine[1] = queries.buffer;
    EXPECT_THAT(lookup("drag", queries), mentions("buffers[1]`", "another use"));

    options = sized<texeldb_call_options>();
    EXPECT_EQ(lookup("drag", texeldb_device_array(TEXELDB_FLOAT32, mine[0], 2)), "force=2,10")
        << "it no longer holds the speeds";
}

TEST_F(CApi, KeepsNanoseconds) {
    bytes = Pack({TableBuilder("ticks")
                      .add({"at", std::vector<TimestampNs>{{1001}, {1002}}})
                      .key({"at"})
                      .build()})
                .to_bytes();
    ASSERT_OK(texeldb_pack_from_bytes(bytes.data(), bytes.size(), pack.out()));
    ASSERT_OK(texeldb_database_open(pack, nullptr, db.out()));
    const std::array<std::int64_t, 2> times{1002, 1000};
    options.flags = TEXELDB_NO_VALUES;
    ASSERT_EQ(lookup("ticks", view(TEXELDB_TIMESTAMP_NS, times)), "");
    EXPECT_THAT(values_of<std::uint8_t>(*inspect(result).missing), ElementsAre(0, 1));

    Owned<texeldb_statement, texeldb_statement_free> later;
    ASSERT_OK(texeldb_prepare(db, "SELECT t.\"at\" FROM ticks t WHERE t.\"at\" >= ?", nullptr, 0,
                              later.out()));
    const texeldb_array least = texeldb_host_array(TEXELDB_TIMESTAMP_NS, times.data(), 1);
    options = sized<texeldb_call_options>();
    options.parameters = &least;
    options.parameter_count = 1;
    ASSERT_OK(texeldb_statement_run(later, nullptr, 0, &options, result.out()));
    EXPECT_EQ(inspect(result).columns[0].type, TEXELDB_TIMESTAMP_NS);
    EXPECT_THAT(values_of<std::int64_t>(inspect(result).columns[0]), ElementsAre(1002));
}

TEST_F(CApi, ReducesBagsInEitherPlace) {
    const std::array<const char*, 3> id_list{"OSL", "SFO", "LHR"};
    const std::array<std::int32_t, 4> offset_list{0, 2, 2, 3};
    const std::array<float, 3> weight_list{1, 0.5, 2};
    std::array arrays{view(TEXELDB_TEXT, id_list), view(TEXELDB_INT32, offset_list),
                      view(TEXELDB_FLOAT32, weight_list)};
    for (const bool resident : {false, true}) {
        for (texeldb_array& array : arrays) {
            array = resident ? upload(array) : array;
        }
        texeldb_bags bags{sizeof bags, TEXELDB_SUM, arrays.data(), 1, 0, &arrays[1], &arrays[2]};
        ASSERT_OK(texeldb_reduce(db, "airports", &bags, nullptr, result.out()));
        EXPECT_EQ(printed(result), "elevation=210,0,50");
        EXPECT_EQ(inspect(result).done != nullptr, resident);

        bags = {sizeof bags, TEXELDB_MIN, arrays.data(), 1, 3, nullptr, nullptr};
        ASSERT_OK(texeldb_reduce(db, "airports", &bags, nullptr, result.out()));
        EXPECT_EQ(printed(result), "elevation=4");
    }
}

TEST_F(CApi, BuildsAndBindsInYourQueue) {
    cl_device_id device = nullptr;
    ASSERT_OK(texeldb_choose_device(nullptr, &device));
    const auto context =
        Handle<cl_context>::adopt(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
    const auto queue =
        Handle<cl_command_queue>::adopt(clCreateCommandQueue(context.get(), device, 0, nullptr));
    auto how = sized<texeldb_options>();
    how.queue = queue.get();
    how.storage = TEXELDB_STORAGE_IMAGE;
    ASSERT_OK(texeldb_database_open(pack, &how, db.out()));
    auto info = sized<texeldb_database_info>();
    ASSERT_OK(texeldb_database_inspect(db, &info));
    EXPECT_EQ(info.context, context.get());
    EXPECT_EQ(info.storage, TEXELDB_STORAGE_IMAGE);
    const char* header = nullptr;
    ASSERT_OK(texeldb_header(db, &header));
    EXPECT_THAT(header, mentions("drag_interpolate"));

    const Scratch scratch;
    const std::string folder = scratch.write("parts/offset.h", "#define OFFSET 1").parent_path();
    const std::string file = scratch.write("drag.cl", R"(#include "texeldb.cl"
        #include "offset.h"
        __kernel void drag(TEXELDB db, __global float* x) {
            x[0] = SCALE * drag_interpolate(db, x[1]).force + OFFSET;
        })");
    const char* const folders = folder.c_str();
    const texeldb_build_options build{sizeof build, nullptr, "-DSCALE=3", &folders, 1};
    cl_program built = nullptr;
    ASSERT_OK(texeldb_build_file(db, file.c_str(), &build, &built));
    const auto program = Handle<cl_program>::adopt(built);
    const auto kernel = Handle<cl_kernel>::adopt(clCreateKernel(built, "drag", nullptr));
    ASSERT_OK(texeldb_bind(db, kernel.get(), 0));

    cl_mem x = upload(speeds).buffer;
    float answer = 0;
    clSetKernelArg(kernel.get(), 1, sizeof(cl_mem), static_cast<void*>(&x));
    clEnqueueTask(queue.get(), kernel.get(), 0, nullptr, nullptr);
    clEnqueueReadBuffer(queue.get(), x, CL_TRUE, 0, sizeof answer, &answer, 0, nullptr, nullptr);
    EXPECT_EQ(answer, 31);

    const texeldb_build_options named{sizeof named, "mine.cl", nullptr, nullptr, 0};
    EXPECT_THAT(outcome(texeldb_build(db, "\nnonsense", &named, &built)),
                mentions("build texeldb_build:", "mine.cl:2"));
    EXPECT_EQ(built, nullptr);
}

} // namespace
} // namespace texeldb::test
