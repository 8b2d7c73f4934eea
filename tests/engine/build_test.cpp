// Compiling the application's kernels beside the header, and binding them.

#include "engine/devices.hpp"

#include <CL/cl.h>

namespace texeldb::test {
namespace {

using Program = Handle<cl_program>;
using Kernel = Handle<cl_kernel>;

Pack tiles() {
    return Pack({TableBuilder("tile")
                     .add({"id", Longs{5, 900000}})
                     .add({"width", Longs{30, 40}})
                     .add({"length", Longs{1, 2}})
                     .key({"id"})
                     .build(),
                 TableBuilder("ramp")
                     .axis({.name = "x", .nodes = {0, 1, 4}})
                     .add({"v", Floats{0, 100, 400}})
                     .inverse({"x", "v"})
                     .build()});
}

Kernel kernel_of(const Program& program, const char* name = "run") {
    return Kernel::adopt(clCreateKernel(program.get(), name, nullptr));
}

/// As an application does that has no use for `Database::build`.
Program compile(const Database& db, const std::string& source, const char* options) {
    const std::string whole = db.header() + source;
    const char* text = whole.c_str();
    auto program =
        Program::adopt(clCreateProgramWithSource(db.context(), 1, &text, nullptr, nullptr));
    EXPECT_EQ(clBuildProgram(program.get(), 0, nullptr, options, nullptr, nullptr), CL_SUCCESS);
    return program;
}

/// What one work-item of `run(TEXELDB, __global long*)` writes.
double answer_of(const Database& db, const Program& program) {
    const Kernel kernel = kernel_of(program);
    const DeviceColumn column = db.upload(Longs{0});
    cl_mem buffer = column.values.get();
    db.bind(kernel.get(), 0);
    clSetKernelArg(kernel.get(), 1, sizeof(cl_mem), static_cast<void*>(&buffer));
    EXPECT_EQ(clEnqueueTask(db.queue(), kernel.get(), 0, nullptr, nullptr), CL_SUCCESS);
    return db.download(column).number(0);
}

using Macros = Replayed;
REPLAY(Macros, storages);

TEST_P(Macros, OfTheApplicationNeitherReachIntoTheHeaderNorAreLost) {
    const Database db = open(tiles());
    const std::string kernel = R"(
        #if defined(first) || !defined(unused)
        #error the header changed which macros are defined
        #endif
        __kernel void run(TEXELDB tables, __global long* out) {
            *out = width + span + tile_width(tables, 1) + tile_find(tables, 900000).length +
                   (long)ramp_interpolate(tables, 2).v;
        })";
    const char* const options = "-Dwidth=8 -Dspan=1000 -Dunused -Dknots=2 -Dtile_id=3";
    const std::string before = "#define x 1\n#define db 2\n#define w 3\n#define line(a) a\n"
                               "#undef step\n#define step 4\n#include \"texeldb.cl\"\n";
    EXPECT_EQ(
        answer_of(db, Program::adopt(db.build(before + kernel, {.compiler_options = options}))),
        1250);
    EXPECT_EQ(answer_of(db, compile(db, kernel, options)), 1250);
}

using Bind = Replayed;
REPLAY(Bind, storages);

TEST_P(Bind, TakesOnlyTheTablesParameter) {
    const Database db = open(tiles());
    const std::string source = R"(
        #define KERNEL(name) __kernel void name(__global long* out, TEXELDB db)
        // run(TEXELDB a, int b, int c, int d, int e)
        __kernel void __attribute__((vec_type_hint(int)))
                      run(__global long* out, __global const uint4* restrict texels, /* , */
                          __read_only image2d_t picture, TEXELDB db, long count) {
            *out = tile_width(db, count);
        }
        KERNEL(made) { *out = tile_width(db, 0); })";
    const auto binding = [&](const Program& program, const char* name, unsigned argument) {
        return error_of([&] { db.bind(kernel_of(program, name).get(), argument); });
    };
    // The second comes from the cache.
    const std::array programs{Program::adopt(db.build(source)), Program::adopt(db.build(source)),
                              compile(db, source, "-w")};
    for (const Program& program : programs) {
        for (const unsigned wrong : {0, 1, 2, 4, 5}) {
            EXPECT_THAT(binding(program, "run", wrong),
                        mentions("argument " + std::to_string(wrong), "argument 3"));
        }
        EXPECT_EQ(binding(program, "run", 3), "(no error)");
        EXPECT_EQ(binding(program, "made", 1), "(no error)");
    }
    EXPECT_THAT(binding(programs[0], "made", 0), mentions("argument 0", "TEXELDB"));
    EXPECT_THAT(binding(programs[1], "made", 0), mentions("argument 0", "TEXELDB"));
}

TEST(Build, NeverTakesAStaleProgramFromTheCache) {
    const Database db(tiles(), storages[0].options());
    const Scratch scratch;
    const std::string source =
        "#include \"n.h\"\n__kernel void run(TEXELDB db, __global long* out) { *out = N + M; }";
    const auto answer = [&](int n, int m) {
        scratch.write("n.h", "#define N " + std::to_string(n));
        return answer_of(
            db, Program::adopt(db.build(source, {.include_folders = {scratch.path()},
                                                 .compiler_options = "-DM=" + std::to_string(m)})));
    };
    EXPECT_EQ((Doubles{answer(1, 10), answer(2, 10), answer(2, 20)}), (Doubles{11, 12, 22}));

    // Only the compiler reads this file, so only it can tell that it has gone.
    const BuildOptions own_folder{.compiler_options = "-DM=0 -I" + scratch.path().string()};
    EXPECT_EQ(answer_of(db, Program::adopt(db.build(source, own_folder))), 2);
    std::filesystem::remove(scratch / "n.h");
    EXPECT_THAT(error_of([&] { return db.build(source, own_folder); }), mentions("n.h"));
}

} // namespace
} // namespace texeldb::test
