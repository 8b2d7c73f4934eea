// Schemas, and putting another table in one's place among the texels.

#include "accessors/header.hpp"
#include "base/hash.hpp"
#include "engine/random_packs.hpp"
#include "layout/texels.hpp"
#include "storage/plan.hpp"
#include "table/schema.hpp"

namespace texeldb::test {
namespace {

using detail::Patch;
using detail::Texels;

std::vector<std::byte> patched(const Texels& texels, const Patch& patch) {
    std::vector<std::byte> bytes = texels.row.to_bytes();
    std::vector<std::byte> room(patch.row.piece_bytes());
    patch.row.for_each_piece([&] { return room.data(); },
                             [&](const detail::TexelRow::Block& block) {
                                 std::ranges::copy(std::as_bytes(block.words),
                                                   &bytes.at(4 * block.first_word));
                                 return true;
                             });
    return bytes;
}

std::string header_text(const Texels& texels) {
    return make_header(texels.layouts, detail::StoragePlan{}.source(), true).text;
}

const Table neighbour = TableBuilder("other").add({"n", Longs{1, 2, 3}}).build();

Table square(const Floats& values, const Doubles& xs = {0, 1, 3}, Method method = Method::linear) {
    return TableBuilder("t")
        .axis({.name = "x", .nodes = xs})
        .axis({.name = "y", .nodes = {0, 1}})
        .add({"v", values})
        .method(method)
        .build();
}

TEST(Patch, GivesAGridNewValuesOfAnyKindUnderTheSameHeader) {
    const Texels texels({neighbour, square({1, 2, 3, 4, 5, 6})}, {});
    const Table wild = square({NAN, -0.0F, INFINITY, 3e38F, 1e-42F, 0});
    const Texels afresh({neighbour, wild}, {});
    EXPECT_TRUE(header_text(texels) == header_text(afresh));
    EXPECT_TRUE(have_same_accessors(texels.layouts, afresh.layouts));
    EXPECT_TRUE(patched(texels, patch_for(texels.layouts[1], wild).value()) ==
                afresh.row.to_bytes());
}

TEST(Patch, IsRefusedWhereASpecialisedHeaderWouldChange) {
    const Floats values{1, 2, 3, 4, 5, 6};
    const Texels texels({square(values)}, {});
    for (const Table& other : {square(values, {0, 2, 3}), square({1, 2, 3, 4}, {0, 1}),
                               square(values, {0, 1, 3}, Method::nearest)}) {
        EXPECT_FALSE(patch_for(texels.layouts[0], other));
        EXPECT_FALSE(have_same_accessors(texels.layouts, Texels({other}, {}).layouts));
    }
}

TEST(Patch, PutsAnyPortableTableThatFitsInTheOldOnesPlace) {
    for (const Recipe& recipe : recipes()) {
        const auto texels_for = [&](std::uint64_t seed) {
            return Texels({neighbour, recipe.pack(seed).table("t")}, {.portable = true});
        };
        std::size_t fitted = 0;
        for (std::uint64_t seed = 0; seed < 8; ++seed) {
            SCOPED_TRACE(recipe.name + " " + std::to_string(seed));
            const Texels old = texels_for(seed);
            const Texels afresh = texels_for(seed + 1);
            const std::optional<Patch> patch = patch_for(old.layouts[1], afresh.layouts[1].table);
            EXPECT_TRUE(have_same_accessors(old.layouts, afresh.layouts));
            ASSERT_EQ(patch.has_value(), afresh.row.bytes() <= old.row.bytes());
            if (patch) {
                std::vector<std::byte> bytes = patched(old, *patch);
                bytes.resize(afresh.row.bytes());
                EXPECT_TRUE(bytes == afresh.row.to_bytes());
                EXPECT_EQ(patch->layout.room_bytes, old.layouts[1].bytes);
                ++fitted;
            }
        }
        EXPECT_GT(fitted, 0) << recipe.name;
    }
}

TEST(Schema, NamesTheFirstDifference) {
    const auto difference = [](const TableBuilder& old, const TableBuilder& given) {
        return detail::schema_difference(*old.build().data(), *given.build().data());
    };
    const auto rows = [] { return TableBuilder("t").add({"a", Longs{1}}).add({"b", Floats{2}}); };
    EXPECT_EQ(difference(rows(), TableBuilder("t").add({"a", Longs{}}).add({"b", Floats{}})), "");
    EXPECT_EQ(difference(rows(), TableBuilder("t").add({"a", Longs{1}}).add({"b", Doubles{2}})),
              "the type of column 'b' is float64, but was float32");
    EXPECT_EQ(difference(rows(), rows().add({"c", Longs{3}})),
              "the list of columns is 'a', 'b', 'c', but was 'a', 'b'");
    EXPECT_EQ(difference(rows(), rows().key({"a"})), "the kind of table is key, but was rows");
    EXPECT_EQ(difference(rows().asof("a").tolerance(1), rows().asof("a").tolerance(5)), "");
    EXPECT_EQ(difference(rows().asof("a"), rows().asof("a").tolerance(5)),
              "the tolerance is set, but was none");
    EXPECT_EQ(difference(rows().axes({"a"}), rows().axes({"a"}).edge("a", Edge::clamp)),
              "the edge of axis 'a' is clamp, but was null");
    EXPECT_EQ(difference(rows().axes({"a"}), rows().axes({"a"}).precision(Precision::f64)),
              "the precision is f64, but was f32");
}

// Shipped programs have portable headers compiled in. If these bytes change, those would misread
// new texels: raise `texels_format`, and only then the number here.
TEST(Portable, TexelsKeepTheirFormat) {
    const Floats values{1, 2, 3, 4, 5, 6};
    const Column ids("id", Longs{7, 7, 7, -900, -900, -900});
    const Column times("time", Longs{1, 5, 9, 2, 3, 50});
    const Column holed = Column("v", values).with_nulls({0, 1, 0, 0, 0, 0});
    const Pack pack(
        {square(values), TableBuilder("words").add({"w", Strings{"b", "a"}}).key({"w"}).build(),
         TableBuilder("history").add(ids).add(times).add(holed).key({"id"}).asof("time").build(),
         TableBuilder("family")
             .add(ids)
             .add(times)
             .add(holed)
             .add({"u", values})
             .key({"id"})
             .axes({"time"})
             .build()});
    EXPECT_EQ(detail::hash_bytes(texels_of(pack, {.portable = true})), 14642380977160263435U);
}

} // namespace
} // namespace texeldb::test
