// Headers and texels that need no database, portable ones, and positions.

#include "engine/devices.hpp"
#include "engine/random_packs.hpp"
#include "oracle/oracle.hpp"

#include <CL/cl.h>

#include <bit>

namespace texeldb::test {
namespace {

using Words = std::vector<std::uint64_t>;

constexpr std::uint64_t seeds = 16;

/// Only for its queue and its buffers.
const Database& device() {
    static const Database db(Pack(), storages[0].options());
    return db;
}

/// A kernel `run(TEXELDB db, const ulong* in, ulong* out)` as an application would ship it.
class Shipped {
public:
    Shipped(const std::string& header, const std::string& statements) {
        const std::string source =
            header +
            "__kernel void run(TEXELDB db, __global const ulong* in, __global ulong* out) {\n"
            "    const size_t i = get_global_id(0), n = get_global_size(0);\n"
            "    uint puts = 0;\n"
            "#define IN(column) in[(column) * n + i]\n"
            "#define PUT(word) out[puts++ * n + i] = (word);\n" +
            statements + "\n}\n";
        const char* text = source.c_str();
        const auto program = Handle<cl_program>::adopt(
            clCreateProgramWithSource(device().context(), 1, &text, nullptr, nullptr));
        if (clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS) {
            std::string log(1 << 16, '\0');
            clGetProgramBuildInfo(program.get(), device().device().id, CL_PROGRAM_BUILD_LOG,
                                  log.size(), log.data(), nullptr);
            throw std::runtime_error(log);
        }
        kernel_ = Handle<cl_kernel>::adopt(clCreateKernel(program.get(), "run", nullptr));
    }

    /// Both the inputs and the outputs are columns of `items` words, back to back.
    [[nodiscard]] Words run(const std::vector<std::byte>& texels, const Words& in,
                            std::size_t items, std::size_t outputs) const {
        Words row(texels.size() / 8);
        std::memcpy(row.data(), texels.data(), texels.size());
        const Words zeros(items * outputs);
        const std::array buffers{device().upload(row), device().upload(in), device().upload(zeros)};
        for (cl_uint i = 0; i < buffers.size(); ++i) {
            cl_mem buffer = buffers.at(i).values.get();
            EXPECT_EQ(clSetKernelArg(kernel_.get(), i, sizeof(cl_mem), static_cast<void*>(&buffer)),
                      CL_SUCCESS);
        }
        const std::size_t group = 1;
        EXPECT_EQ(clEnqueueNDRangeKernel(device().queue(), kernel_.get(), 1, nullptr, &items,
                                         &group, 0, nullptr, nullptr),
                  CL_SUCCESS);
        const Column out = device().download(buffers[2]);
        return converted<std::uint64_t>(out.values<std::uint64_t>());
    }

private:
    Handle<cl_kernel> kernel_;
};

std::string portable_header(const Pack& pack) { return header_of(pack, {.portable = true}); }
std::vector<std::byte> portable_texels(const Pack& pack) {
    return texels_of(pack, {.portable = true});
}

/// Of a scalar, or of a vector's last element.
std::uint64_t bits_at(const Column& column, std::size_t row) {
    const std::size_t size = size_of(column.type().element);
    std::uint64_t bits = 0;
    std::memcpy(&bits, &column.bytes()[(row + 1) * column.type().bytes() - size], size);
    return bits;
}

Words words_of(const std::vector<Column>& columns) {
    Words words;
    for (const Column& column : columns) {
        for (std::size_t row = 0; row < column.size(); ++row) {
            words.push_back(bits_at(column, row));
        }
    }
    return words;
}

// ---- Kernels that use every accessor, and what the oracle says that they should give

/// ", a, b": the arguments from the `first` on.
std::string arguments_of(const std::vector<Column>& queries, std::size_t first, std::size_t end) {
    std::string text;
    for (std::size_t i = first; i < end; ++i) {
        const std::string word = "IN(" + std::to_string(i) + ")";
        const Type type = queries[i].type().element;
        text += type == Type::float32   ? ", as_float((uint)" + word + ")"
                : type == Type::float64 ? ", as_double(" + word + ")"
                                        : ", " + word;
        text += queries[i].name().starts_with('x') ? " - t_" + queries[i].name() + "_ORIGIN" : "";
    }
    return text;
}

std::string rows_kernel(const Table& table, const std::vector<Column>& queries) {
    return std::string("const t_row r = ") + (table.kind() == TableKind::rows ? "t_at" : "t_find") +
           "(db" + arguments_of(queries, 0, queries.size()) + R"();
        PUT(t_ROWS == t_row_count(db) ? t_ROWS : -1) PUT(r.found) PUT(r.row) PUT(r.found && t_big(db, r.row) != r.big)
        PUT(r.flag) PUT((uchar)r.small) PUT(r.count) PUT((uint)r.day) PUT(r.big) PUT(as_uint(r.ratio))
        PUT(r.exact.bits) PUT(r.colour.z) PUT(as_uint(r.wide.s[8])) PUT(r.label)
        PUT(r.flag_null) PUT(r.small_null) PUT(r.count_null) PUT(r.day_null) PUT(r.big_null)
        PUT(r.ratio_null) PUT(r.exact_null) PUT(r.colour_null) PUT(r.wide_null) PUT(r.label_null))";
}

void check_rows(const Shipped& kernel, const std::vector<std::byte>& texels, const Pack& pack,
                const std::vector<Column>& queries) {
    constexpr std::size_t fields = 10;
    const Result result = Oracle(pack).lookup(queries, {.row_numbers = true});
    const Words got = kernel.run(texels, words_of(queries), query_count, 4 + 2 * fields);
    for (std::size_t i = 0; i < query_count; ++i) {
        Words expected{pack.table("t").rows(), result.found(i), bits_at(*result.rows, i), 0};
        expected.resize(4 + 2 * fields);
        for (std::size_t field = 0; field < fields; ++field) {
            expected[4 + field] = bits_at(result.columns[field], i);
            expected[4 + fields + field] = result.columns[field].is_null(i);
        }
        for (std::size_t output = 0; output < expected.size(); ++output) {
            ASSERT_EQ(got[output * query_count + i], expected[output])
                << "output " << output << " of query " << i;
        }
    }
}

/// It reads the last channel. The point is found afresh, from far, from near, and with a hint that
/// is nonsense.
std::string grid_kernel(const Table& table, const std::vector<Column>& queries) {
    const std::size_t keys = table.definition().key.size();
    const std::string point = arguments_of(queries, keys, queries.size());
    const bool single = table.definition().precision == Precision::f32;
    return "#define C " + table.columns().back().name() + "\n#define SLOPE " +
           table.columns().back().name() + "_gradient[0]\n#define BITS " +
           (single ? "as_uint" : "as_ulong") + "\n#define KEY(db) db" +
           arguments_of(queries, 0, keys) + "\n#define POINT(first) first" + point + R"(
        const t_gradient_row r = t_gradient(POINT(KEY(db)));
        t_position place = t_locate(POINT(db));
        uint agree = BITS(t_gradient_at(KEY(db), place).SLOPE) == BITS(r.SLOPE);
#pragma nounroll
        for (uint turn = 0; turn < 9; ++turn) {
            const t_row at = t_interpolate_at(KEY(db), place);
            agree += at.found == r.found && BITS(at.C) == BITS(r.C);
            const int offs[] = {0, 1, -1, 4, -5, 30, 1 << 30, -99, 0};
            place.spans[0].low += offs[turn];
            place = t_locate_near(db, POINT(place));
        }
        PUT(agree) PUT(r.found) PUT(BITS(r.C)) PUT(BITS(r.SLOPE)))" +
           (table.definition().inverses.empty()
                ? ""
                : "\nPUT(BITS(t_x0_from_c0(db, t_interpolate(POINT(db)).c0).value))");
}

void check_grid(const Shipped& kernel, const std::vector<std::byte>& texels, const Pack& pack,
                const std::vector<Column>& queries) {
    const Table& table = pack.table("t");
    const std::string& name = table.columns().back().name();
    const Result result = Oracle(pack).lookup(queries, {.gradient = true});
    const Words got = kernel.run(texels, words_of(queries), query_count, 5);
    const auto real = [&](std::size_t output, std::size_t i) {
        const std::uint64_t bits = got[output * query_count + i];
        return table.definition().precision == Precision::f32
                   ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                   : std::bit_cast<double>(bits);
    };
    for (std::size_t i = 0; i < query_count; ++i) {
        SCOPED_TRACE("query " + std::to_string(i));
        ASSERT_EQ(got[i], 10) << "of the lookups by position agree with the one by coordinates";
        ASSERT_EQ(got[query_count + i], result.found(i));
        const double value = result[name].number(i);
        ASSERT_NEAR(real(2, i), value, 1e-4 * (1 + std::abs(value)));
        const Column& slopes = result["d" + name + "/dx0"];
        if (!slopes.is_null(i)) {
            ASSERT_NEAR(real(3, i), slopes.number(i), 2e-3 * (1 + std::abs(slopes.number(i))));
        }
        if (!table.definition().inverses.empty() && table.rows() > 1) {
            ASSERT_NEAR(real(4, i), queries[0].number(i), 1e-3);
        }
    }
}

class Schemas : public testing::TestWithParam<Recipe> {
protected:
    void SetUp() override {
        if (pack(0).table("t").definition().precision == Precision::f64 &&
            !device().device().fp64) {
            GTEST_SKIP() << "the device has no fp64";
        }
    }

    static Pack pack(std::uint64_t seed) { return GetParam().pack(seed); }
    static bool is_grid() { return pack(0).table("t").kind() == TableKind::grid; }

    static Shipped ship(const Pack& source, bool portable) {
        return {header_of(source, {.portable = portable}),
                (is_grid() ? grid_kernel : rows_kernel)(source.table("t"), queries_for(source, 0))};
    }

    static void check(const Shipped& kernel, std::uint64_t seed, bool portable) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        const Pack later = pack(seed);
        (is_grid() ? check_grid : check_rows)(kernel, texels_of(later, {.portable = portable}),
                                              later, queries_for(later, seed));
    }
};

INSTANTIATE_TEST_SUITE_P(, Schemas, testing::ValuesIn(recipes()),
                         testing::PrintToStringParamName());

TEST_P(Schemas, GiveOnePortableHeaderWhateverTheData) {
    const std::string first = portable_header(pack(0));
    for (std::uint64_t seed = 1; seed < seeds; ++seed) {
        ASSERT_TRUE(portable_header(pack(seed)) == first) << "seed " << seed;
    }
}

TEST_P(Schemas, AreReadByAKernelCompiledForOtherData) {
    const Shipped kernel = ship(pack(0), true);
    for (std::uint64_t seed = 0; seed < 2 * seeds && !HasFailure(); ++seed) {
        check(kernel, seed, true);
    }
}

TEST_P(Schemas, AreReadByASpecialisedHeaderFromAPlainBuffer) {
    std::uint64_t seed = 0;
    while (pack(seed).table("t").rows() < 40) {
        ++seed;
    }
    check(ship(pack(seed), false), seed, false);
}

// ---- Stamps, strings and positions

Table prices(const Strings& names, const Floats& values) {
    return TableBuilder("t").add({"name", names}).add({"price", values}).key({"name"}).build();
}

Table ramp(const std::string& name, const Doubles& nodes, const Floats& values) {
    return TableBuilder(name)
        .axis({.name = "x", .nodes = nodes})
        .add({"v", values})
        .precision(Precision::f32)
        .build();
}

TEST(Standalone, MatchesOnlyTexelsThatItCanRead) {
    const Table curve = ramp("r", {0, 1}, {1, 2});
    const Table listed = prices({"a", "b"}, {1, 2});
    const Pack pack({listed, curve});
    const Pack other_values({listed, ramp("r", {0, 1}, {NAN, -0.0F})});
    const Pack other_nodes({listed, ramp("r", {0, 2}, {1, 2})});
    const Pack other_strings({prices({"b", "a"}, {1, 2}), curve});
    const Pack other_schema({listed, ramp("s", {0, 1}, {1, 2})});
    const auto matches = [&](bool portable) {
        const Shipped kernel(header_of(pack, {.portable = portable}), "PUT(texeldb_matches(db))");
        Words answers = kernel.run(texels_of(pack, {.portable = !portable}), {0}, 1, 1);
        for (const Pack& each : {pack, other_values, other_nodes, other_strings, other_schema}) {
            answers.push_back(kernel.run(texels_of(each, {.portable = portable}), {0}, 1, 1)[0]);
        }
        return answers;
    };
    EXPECT_EQ(matches(false), (Words{0, 1, 1, 0, 0, 0}));
    EXPECT_EQ(matches(true), (Words{0, 1, 1, 1, 1, 0}));
    EXPECT_TRUE(header_of(pack) == header_of(other_values));
}

TEST(Standalone, FindsAndSpellsTheStringsOfLaterData) {
    const Shipped kernel(portable_header(Pack({prices({"x"}, {1})})), R"(
        PUT(t_find(db, texeldb_code(db, "ab")).price) PUT(t_find(db, texeldb_code(db, "a")).price)
        PUT(t_find(db, texeldb_code(db, "")).price) PUT(t_find(db, texeldb_code(db, "\xC3\x85s")).price)
        PUT(t_find(db, texeldb_code(db, "abc")).found) PUT(t_find(db, texeldb_code(db, "b")).found)
        const uint code = t_name(db, 0);
        PUT(texeldb_string_length(db, code)) PUT(texeldb_string_byte(db, code, 3))
        PUT(texeldb_string_byte(db, code, 4)) PUT(texeldb_string_length(db, 99)))");
    const Pack later({prices({"abcd", "Ås", "ab", "", "a", "z"}, {1, 2, 3, 4, 5, 6})});
    EXPECT_EQ(kernel.run(portable_texels(later), {0}, 1, 10),
              (Words{3, 5, 4, 2, 0, 0, 4, 'd', 0, 0}));
    EXPECT_EQ(kernel.run(portable_texels(Pack({prices({}, {})})), {0}, 1, 10), Words(10));
}

TEST(Standalone, TakesAPositionToAnyGridWithAsManyAxes) {
    const auto pack_with = [](const Doubles& other) {
        return Pack(
            {ramp("a", {65536, 65537, 65540}, {0, 10, 40}), ramp("b", other, {100, 200, 400})});
    };
    const std::string statements = R"(
        const a_position place = a_locate(db, 65538.0f - a_x_ORIGIN);
        PUT(a_interpolate_at(db, place).v + 0.5f) PUT(b_interpolate_at(db, place).v + 0.5f))";
    const Shipped portable(portable_header(pack_with({0, 1, 2})), statements);
    for (const auto& [nodes, expected] : {std::pair{Doubles{65536, 65537, 65540}, 267},
                                          {{65537, 65539, 65540}, 150},
                                          {{0, 65538, 70000}, 200},
                                          {{0, 1, 2}, 0}}) {
        const Pack pack = pack_with(nodes);
        const Words wanted{20, static_cast<std::uint64_t>(expected)};
        EXPECT_EQ(portable.run(portable_texels(pack), {0}, 1, 2), wanted);
    }
    const Pack pack = pack_with({65537, 65539, 65540});
    EXPECT_EQ(Shipped(header_of(pack), statements).run(texels_of(pack), {0}, 1, 2),
              (Words{20, 150}));
}

TEST(Standalone, APositionKeepsTheDigitsThatAFinerGridNeeds) {
    constexpr double start = 1'700'000'000;
    const Pack pack({ramp("years", {1e9, 1.5e9, 2e9}, {0, 1, 2}),
                     ramp("seconds", {start, start + 20, start + 60}, {0, 20, 60})});
    const std::string statements =
        "PUT(seconds_interpolate_at(db, years_locate(db, 1700000030.0)).v + 0.5f)";
    EXPECT_EQ(Shipped(portable_header(pack), statements).run(portable_texels(pack), {0}, 1, 1),
              Words{30});
}

TEST(Standalone, TexelsAreTheSameOnAnyNumberOfCores) {
    constexpr std::size_t rows = 70'000;
    Longs lows = counting(0, rows);
    std::ranges::transform(lows, lows.begin(), [](std::int64_t n) { return n * n; });
    Longs highs = lows;
    highs[0] = highs.back(); // It fills every gap, so it has many places.
    const Pack pack({TableBuilder("t")
                         .add({"low", lows})
                         .add({"high", highs})
                         .range("low", "high")
                         .overlap(Overlap::narrowest)
                         .build()});
    const std::vector<std::byte> many = texels_of(pack);
    set_thread_limit(1);
    const std::vector<std::byte> one = texels_of(Pack::from_bytes(pack.to_bytes()));
    set_thread_limit(0);
    EXPECT_TRUE(many == one);
}

} // namespace
} // namespace texeldb::test
