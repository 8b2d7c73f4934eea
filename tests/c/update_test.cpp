#include "c/fixture.hpp"

namespace texeldb::test {
namespace {

TEST_F(CApi, AGridTakesNewValuesFromEitherSideOrFromAPack) {
    const std::array<float, 3> doubled{0, 8, 32};
    const texeldb_array values = view(TEXELDB_FLOAT32, doubled);
    std::int32_t keeps_kernels = 0;
    ASSERT_OK(texeldb_update_columns(db, "drag", &values, 1, &keeps_kernels));
    EXPECT_EQ(keeps_kernels, 1);
    EXPECT_EQ(lookup("drag", speeds), "force=4,20");

    ASSERT_OK(texeldb_update(db, "drag", pack, nullptr));
    EXPECT_EQ(lookup("drag", speeds), "force=2,10");

    const texeldb_array resident = upload(values);
    ASSERT_OK(texeldb_update_columns(db, "drag", &resident, 1, nullptr));
    EXPECT_THAT(outcome(texeldb_update_columns(db, "drag", &speeds, 1, nullptr)), mentions("data"));
    EXPECT_EQ(lookup("drag", speeds), "force=4,20");
}

TEST_F(CApi, NewStringsAreEncodedByTheDatabasesOwnPack) {
    const std::array names{"BOO"};
    const std::array<float, 1> heights{13};
    std::array<std::uint32_t, 1> code{};
    ASSERT_OK(texeldb_pack_encode(pack, names.data(), 1, code.data()));
    const std::array columns{view(TEXELDB_TEXT, names), view(TEXELDB_TEXT, names),
                             view(TEXELDB_FLOAT32, heights)};
    ASSERT_OK(texeldb_update_columns(db, "airports", columns.data(), 3, nullptr));
    EXPECT_THAT(lookup("airports", view(TEXELDB_STRING, code)), mentions("another pack"));

    CPack now;
    ASSERT_OK(texeldb_database_pack(db, now.out()));
    ASSERT_OK(texeldb_pack_encode(now, names.data(), 1, code.data()));
    EXPECT_EQ(lookup("airports", view(TEXELDB_STRING, code)), "city=BOO elevation=13");
}

} // namespace
} // namespace texeldb::test
