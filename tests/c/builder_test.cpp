#include "c/fixture.hpp"

#include <texeldb/texeldb.hpp>

namespace texeldb::test {
namespace {

using CBuilder = Owned<texeldb_builder, texeldb_builder_free>;

class Building : public testing::Test {
protected:
    Building() { texeldb_builder_new("t", builder.out()); }

    texeldb_status add(const char* name, const std::vector<double>& values) {
        const texeldb_array array = view(TEXELDB_FLOAT64, values);
        return texeldb_builder_add(builder, name, &array, nullptr);
    }

    void expect_like(const TableBuilder& in_cpp) {
        const Scratch scratch;
        ASSERT_OK(texeldb_builder_build(builder, nullptr, pack.out()));
        ASSERT_OK(texeldb_pack_save(pack, (scratch / "t.texel").c_str()));
        EXPECT_EQ(Pack::open(scratch / "t.texel").to_bytes(), Pack({in_cpp.build()}).to_bytes());
    }

    /// What the built table answers, printed, or else the error.
    std::string answers(const texeldb_array& queries, std::uint32_t flags = 0) {
        auto options = sized<texeldb_call_options>();
        options.flags = flags;
        CDatabase db;
        CResult result;
        EXPECT_EQ(outcome(texeldb_database_open(pack, nullptr, db.out())), "ok");
        const texeldb_status status = texeldb_lookup(db, "t", &queries, 1, &options, result.out());
        return status == TEXELDB_OK ? printed(result) : outcome(status);
    }

    const std::vector<double> rising{1, 2};
    const std::vector<double> later{3, 4};
    CBuilder builder;
    CPack pack;
};

TEST_F(Building, KeysOfTextWithATime) {
    const std::array<const char*, 2> names{"Å", "Å"};
    const texeldb_array text = view(TEXELDB_TEXT, names);
    const char* const key = "name";
    const double tolerance = 5;
    ASSERT_OK(texeldb_builder_add(builder, "name", &text, nullptr));
    ASSERT_OK(add("time", rising));
    ASSERT_OK(texeldb_builder_key(builder, &key, 1, "last"));
    ASSERT_OK(texeldb_builder_asof(builder, "time", &tolerance));
    expect_like(TableBuilder("t")
                    .add({"name", std::vector<std::string>{"Å", "Å"}})
                    .add({"time", rising})
                    .key({"name"})
                    .duplicates(Duplicates::last)
                    .asof("time")
                    .tolerance(5));
}

TEST_F(Building, Ranges) {
    ASSERT_OK(add("low", rising));
    ASSERT_OK(add("high", later));
    EXPECT_THAT(outcome(texeldb_builder_range(builder, "low", "high", 1, "widest")),
                mentions("usage", "narrowest"));
    ASSERT_OK(texeldb_builder_range(builder, "low", "high", 1, "first"));
    expect_like(TableBuilder("t")
                    .add({"low", rising})
                    .add({"high", later})
                    .range("low", "high")
                    .half_open()
                    .overlap(Overlap::first));
}

TEST_F(Building, AGridFromItsAxes) {
    const texeldb_array nodes = view(TEXELDB_FLOAT64, rising);
    ASSERT_OK(texeldb_builder_axis(builder, "x", &nodes, "m"));
    ASSERT_OK(add("v", later));
    ASSERT_OK(texeldb_builder_method(builder, "pchip"));
    ASSERT_OK(texeldb_builder_precision(builder, "f32"));
    ASSERT_OK(texeldb_builder_edge(builder, nullptr, "clamp", 0));
    ASSERT_OK(texeldb_builder_log(builder, "x"));
    ASSERT_OK(texeldb_builder_inverse(builder, "x", "v"));
    expect_like(TableBuilder("t")
                    .axis({.name = "x", .nodes = rising, .unit = "m"})
                    .add({"v", later})
                    .method(Method::pchip)
                    .precision(Precision::f32)
                    .edge("", Edge::clamp)
                    .log("x")
                    .inverse({"x", "v"}));
}

TEST_F(Building, AGridFromItsRowsAndThenABiggerPack) {
    const char* const axis = "x";
    ASSERT_OK(add("x", rising));
    ASSERT_OK(add("v", later));
    ASSERT_OK(texeldb_builder_axes(builder, &axis, 1));
    expect_like(TableBuilder("t").add({"x", rising}).add({"v", later}).axes({"x"}));

    CPack both;
    EXPECT_THAT(outcome(texeldb_builder_build(builder, pack, both.out())), mentions("already has"));
    ASSERT_OK(texeldb_builder_new("u", builder.out()));
    ASSERT_OK(add("v", later));
    ASSERT_OK(texeldb_builder_build(builder, pack, both.out()));
    auto info = sized<texeldb_pack_info>();
    ASSERT_OK(texeldb_pack_inspect(both, &info));
    EXPECT_EQ(info.table_count, 2);
}

TEST_F(Building, ASparseGrid) {
    const std::array axes{"x", "y"};
    ASSERT_OK(add("x", rising));
    ASSERT_OK(add("y", rising));
    ASSERT_OK(add("v", later));
    ASSERT_OK(texeldb_builder_axes(builder, axes.data(), axes.size()));
    ASSERT_OK(texeldb_builder_sparse(builder));
    expect_like(TableBuilder("t")
                    .add({"x", rising})
                    .add({"y", rising})
                    .add({"v", later})
                    .axes({"x", "y"})
                    .sparse());
}

TEST_F(Building, AMethodForOneAxis) {
    const texeldb_array nodes = view(TEXELDB_FLOAT64, rising);
    ASSERT_OK(texeldb_builder_axis(builder, "x", &nodes, nullptr));
    ASSERT_OK(add("v", later));
    ASSERT_OK(texeldb_builder_axis_method(builder, "x", "next"));
    expect_like(TableBuilder("t")
                    .axis({.name = "x", .nodes = rising})
                    .add({"v", later})
                    .method("x", Method::next));
}

TEST_F(Building, NetworksThatAnswerBytesAndText) {
    const std::array networks{"10.0.0.0/8", "2001:db8::/32"};
    const texeldb_array text = view(TEXELDB_TEXT, networks);
    ASSERT_OK(texeldb_builder_add(builder, "net", &text, nullptr));
    ASSERT_OK(texeldb_builder_cidr(builder, "net"));
    ASSERT_OK(texeldb_builder_build(builder, nullptr, pack.out()));
    const std::array<std::array<std::uint8_t, 16>, 2> bytes{{{0x20, 1, 0x0d, 0xb8, 9}, {0x20, 1}}};
    const std::string expected = "net=2001:db8::/32, net_first=2001:db8::, "
                                 "net_last=2001:db8:ffff:ffff:ffff:ffff:ffff:ffff,";
    EXPECT_EQ(answers(view(TEXELDB_IP, bytes)), expected);
    EXPECT_EQ(answers(view(TEXELDB_TEXT, std::array{"2001:db8:900::", "2001::"})), expected);
}

TEST_F(Building, TimesThatAnswerInEveryDirection) {
    ASSERT_OK(add("t", rising));
    ASSERT_OK(texeldb_builder_asof(builder, "t", nullptr));
    ASSERT_OK(texeldb_builder_build(builder, nullptr, pack.out()));
    const std::array values{1.0, 1.25, 1.75};
    const texeldb_array times = view(TEXELDB_FLOAT64, values);
    EXPECT_EQ(answers(times), "t=1,1,1");
    EXPECT_EQ(answers(times, TEXELDB_FORWARD), "t=1,2,2");
    EXPECT_EQ(answers(times, TEXELDB_NEAREST | TEXELDB_NO_EXACT), "t=2,1,2");
    EXPECT_THAT(answers(times, TEXELDB_FORWARD | TEXELDB_NEAREST), mentions("usage", "both"));
}

TEST_F(Building, RefusesWhatMakesNoSense) {
    const texeldb_array codes = view(TEXELDB_STRING, std::array<std::uint32_t, 0>{});
    EXPECT_THAT(outcome(texeldb_builder_add(builder, "s", &codes, nullptr)),
                mentions("TEXELDB_TEXT"));
    EXPECT_THAT(outcome(texeldb_builder_add(builder, "s", nullptr, nullptr)), mentions("NULL"));
    expect_nulls_refused(texeldb_builder_inverse, builder, "x", "v");
    ASSERT_OK(add("a", rising));
    ASSERT_OK(add("b", {1}));
    EXPECT_THAT(outcome(texeldb_builder_build(builder, nullptr, pack.out())),
                mentions("data", "'b'"));
}

TEST_F(Building, GivesAPackThatTheDeviceCanBeCheckedOn) {
    ASSERT_OK(add("v", rising));
    ASSERT_OK(texeldb_builder_build(builder, nullptr, pack.out()));
    Owned<texeldb_blob, texeldb_blob_free> report;
    std::int32_t passed = 0;
    ASSERT_OK(texeldb_check(pack, nullptr, &passed, report.out()));
    const void* text = nullptr;
    std::size_t size = 0;
    ASSERT_OK(texeldb_blob_inspect(report, &text, &size));
    EXPECT_EQ(passed, 1);
    EXPECT_THAT(static_cast<const char*>(text), mentions("storage image", "right", "passed"));
}

} // namespace
} // namespace texeldb::test
