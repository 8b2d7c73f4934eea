// Every accessor in every language, against the host.

#include "languages/cases.hpp"
#include "languages/runners.hpp"

#include <CL/cl.h>
#include <fmt/core.h>

#include <bit>

namespace texeldb::test {

void PrintTo(const Runner& runner, std::ostream* out) { *out << runner.name; }
void PrintTo(const Case& one, std::ostream* out) { *out << one.name; }

namespace {

using Accessors = testing::TestWithParam<std::tuple<Runner, Case, bool>>;

TEST_P(Accessors, AgreeWithTheHost) {
    const auto& [runner, one, portable] = GetParam();
    const Trial trial = one.make();
    const auto got =
        runner.run({{{trial.pack()}}, trial.code(), trial.input(), trial.output_size(), portable});
    if (!got) {
        GTEST_SKIP() << "it compiled, but nothing here runs it";
    }
    trial.check(*got);
}

INSTANTIATE_TEST_SUITE_P(
    , Accessors,
    testing::Combine(testing::ValuesIn(runners()), testing::ValuesIn(cases()), testing::Bool()),
    [](const auto& test) {
        return fmt::format("{}__{}__{}", std::get<0>(test.param).name, std::get<1>(test.param).name,
                           std::get<2>(test.param) ? "portable" : "specialised");
    });

class Header : public testing::TestWithParam<Runner> {
protected:
    /// Each expression must give its number.
    static void expect(const std::vector<Job::Source>& sources,
                       const std::vector<std::pair<std::string, std::uint64_t>>& answers,
                       bool portable = false) {
        Job job{sources, "", {0}, answers.size() * Trial::items, portable};
        for (std::size_t i = 0; i < answers.size(); ++i) {
            job.code += fmt::format("PUT({}, {});\n", i, answers[i].first);
        }
        const auto got = GetParam().run(job);
        if (!got) {
            GTEST_SKIP() << "it compiled, but nothing here runs it";
        }
        for (std::size_t i = 0; i < answers.size(); ++i) {
            EXPECT_EQ(got->at(i * Trial::items), answers[i].second) << answers[i].first;
        }
    }
};

INSTANTIATE_TEST_SUITE_P(, Header, testing::ValuesIn(runners()), testing::PrintToStringParamName());

TEST_P(Header, RenamesOnlyWhatItsLanguageReserves) {
    const Language language = GetParam().language;
    const bool is_shader = language == Language::glsl || language == Language::hlsl;
    const bool is_glsl = language == Language::glsl;
    const auto renamed = [&](const std::string& name, bool reserved) {
        const std::string other = is_glsl ? "c_" + name : name + "_";
        return std::pair(name, reserved ? other : name);
    };
    // The last ones are words of the dialect, or variables in the header.
    const std::vector<std::pair<std::string, std::string>> names{
        renamed("class", language != Language::opencl),
        renamed("half", true),
        renamed("texture", language == Language::hlsl),
        renamed("in", is_shader),
        renamed("line", language == Language::hlsl),
        renamed("or", language != Language::opencl && !is_shader),
        {"a__b_", is_glsl ? "a_b" : "a__b_"},
        renamed("words", false),
        renamed("u32", false),
        renamed("AND", false),
        renamed("rounded", false),
        renamed("db", false),
        renamed("answer", false)};
    std::vector<Table> tables;
    std::vector<std::pair<std::string, std::uint64_t>> answers;
    for (const std::string table : {"class", "half", "texture", "in", "join"}) {
        TableBuilder builder(table);
        for (const auto& [name, field] : names) {
            builder.add({name, Longs{0, static_cast<std::int64_t>(answers.size())}});
            answers.emplace_back(fmt::format("{0}_at(db, 1u).{1} + {0}_{1}(db, 0u)", table, field),
                                 answers.size());
        }
        tables.push_back(builder.build());
    }
    tables.push_back(TableBuilder("out")
                         .axis({.name = "in", .nodes = {0, 2}})
                         .add({"class", Floats{10, 20}})
                         .build());
    answers.emplace_back(
        fmt::format("texeldb_u32(out_interpolate(db, 1.0f - out_in_ORIGIN).{})", names[0].second),
        15);
    expect({{Pack(tables)}}, answers);
}

Pack prices(std::int64_t id, float price) {
    return Pack({TableBuilder("t")
                     .add({"id", Longs{id, 1LL << 40}})
                     .add({"v", Floats(10, price), 5})
                     .key({"id"})
                     .build(),
                 TableBuilder("g")
                     .axis({.name = "x", .nodes = {0, 1, 4}})
                     .add({"v", Floats{0, price, 0}})
                     .build()});
}

TEST_P(Header, ReadsSeveralPacksThroughPrefixes) {
    expect({{prices(1, 10)}, {prices(-2, 20), "old_"}, {prices(3, 30), "New"}},
           {{"texeldb_u32(t_find(db, 1).v.s[4])", 10},
            {"texeldb_u32(old_t_find(old_db, -2).v.s[0])", 20},
            {"Newt_find(Newdb, 1).found", 0},
            {"texeldb_u32(g_interpolate(db, 0.5f).v + Newg_interpolate(Newdb, 0.5f).v)", 20},
            {"texeldb_matches(db) && old_texeldb_matches(old_db)", 1},
            {"old_t_ROWS", 2}});
    const Pack longer({TableBuilder("t").add({"v", counting(0, 7)}).build()});
    expect({{prices(1, 10)}, {longer, "old_"}}, {{"t_ROWS", 2}, {"old_t_ROWS", 7}}, true);
}

TEST_P(Header, SubtractsAnOriginItself) {
    const Pack pack({TableBuilder("g")
                         .axis({.name = "t", .nodes = {1700000000, 1700000128, 1700000256}})
                         .add({"v", Floats{0, 128, 1280}})
                         .precision(Precision::f32)
                         .build()});
    ASSERT_NE(pack.table("g").origin(0), 0);
    for (const bool portable : {false, true}) {
        expect({{pack}},
               {{"texeldb_u32(g_interpolate(db, 1700000128.0f).v)", 128},
                {"texeldb_u32(g_interpolate(db, 1700000128.0f - g_t_ORIGIN).v)", 128},
                {"texeldb_u32(g_interpolate(db, texeldb_to_double(1700000003)).v)", 3}},
               portable);
    }
}

TEST_P(Header, SpellsStringsAndConvertsFloats) {
    const Pack pack({TableBuilder("t")
                         .add({"k", Strings{"ab", "b", "a"}})
                         .add({"v", Doubles{0.1, -1e-40, 1e300}})
                         .key({"k"})
                         .build()});
    const auto bits = [](double x) { return std::bit_cast<std::uint32_t>(static_cast<float>(x)); };
    expect({{pack}},
           {{"t_find(db, texeldb_spelling_code(db, texeldb_spelling_add(db, "
             "texeldb_spelling_start(db), 97u))).row",
             2},
            {"texeldb_as_u32(texeldb_f64_to_float(t_v(db, 0u)))", bits(0.1)},
            {"texeldb_as_u32(texeldb_f64_to_float(t_v(db, 1u)))", bits(-1e-40)},
            {"texeldb_as_u32(texeldb_f64_to_float(t_v(db, 2u)))", 0x7F800000},
            {"texeldb_f64_from_float(0.1f).bits", std::bit_cast<std::uint64_t>(double{0.1F})},
            {"texeldb_as_u32(texeldb_f16_to_float(texeldb_f16_from_bits(texeldb_u16(0xC500))))",
             bits(-5)}});
}

TEST(Prefix, IsRefusedUnlessItMakesUsableNames) {
    const auto prefixed = [](const std::string& prefix) {
        return error_of([&] { return header_of(prices(1, 1), {Language::glsl, false, prefix}); });
    };
    for (const char* prefix : {"1st", "_a", "a-b", "a__", "a\n#error"}) {
        EXPECT_THAT(prefixed(prefix), mentions("a prefix is a letter"));
    }
    EXPECT_THAT(prefixed("gl_"), mentions("'gl_g_", "taken"));
    EXPECT_THAT(prefixed("texeldb_"), mentions("taken"));
}

TEST(Prefix, LetsAnOpenDatabasesKernelReadASecondPack) {
    const Database db(prices(1, 10), {.storage = Storage::image});
    const std::string source = header_of(prices(2, 20), {.prefix = "old_"}) + R"(
        __kernel void run(old_TEXELDB old, TEXELDB db, __global float* out) {
            *out = t_find(db, 1).v.s[0] + old_t_find(old, 2).v.s[0];
        })";
    const auto program = Handle<cl_program>::adopt(db.build(source));
    const auto kernel = Handle<cl_kernel>::adopt(clCreateKernel(program.get(), "run", nullptr));
    const std::vector<std::byte> texels = texels_of(prices(2, 20));
    const DeviceColumn old = db.upload(Column("", Type::uint8, SharedBytes::of(texels)));
    const DeviceColumn out = db.upload(Floats{0});
    std::array buffers{old.values.get(), out.values.get()};
    clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), static_cast<void*>(buffers.data()));
    db.bind(kernel.get(), 1);
    clSetKernelArg(kernel.get(), 2, sizeof(cl_mem), static_cast<void*>(&buffers[1]));
    const std::size_t one = 1;
    ASSERT_EQ(clEnqueueNDRangeKernel(db.queue(), kernel.get(), 1, nullptr, &one, nullptr, 0,
                                     nullptr, nullptr),
              CL_SUCCESS);
    EXPECT_EQ(db.download(out).number(0), 30);
    EXPECT_THAT(error_of([&] { db.bind(kernel.get(), 0); }), mentions("that is argument 1"));
}

} // namespace
} // namespace texeldb::test
