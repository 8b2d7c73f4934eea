#include "c/fixture.hpp"

#include <texeldb/accessors.hpp>

namespace texeldb::test {
namespace {

std::span<const std::byte> bytes_in(const texeldb_blob* blob) {
    const void* data = nullptr;
    std::size_t size = 0;
    EXPECT_EQ(outcome(texeldb_blob_inspect(blob, &data, &size)), "ok");
    return {static_cast<const std::byte*>(data), size};
}

TEST(CAccessors, GiveTheHeaderAndTheTexelsOfAPack) {
    const Pack source({TableBuilder("t").add({"v", std::vector{1.0F, 2.0F}}).build()});
    const std::vector<std::byte> file = source.to_bytes();
    CPack pack;
    ASSERT_OK(texeldb_pack_from_bytes(file.data(), file.size(), pack.out()));
    Owned<texeldb_blob, texeldb_blob_free> blob;
    auto options = sized<texeldb_header_options>();
    options.portable = 1;

    ASSERT_OK(texeldb_pack_header(pack, &options, blob.out()));
    EXPECT_TRUE(reinterpret_cast<const char*>(bytes_in(blob).data()) ==
                header_of(source, {.portable = true}));
    ASSERT_OK(texeldb_pack_texels(pack, &options, blob.out()));
    EXPECT_TRUE(std::ranges::equal(bytes_in(blob), texels_of(source, {.portable = true})));
    ASSERT_OK(texeldb_pack_texels(pack, nullptr, blob.out()));
    EXPECT_TRUE(std::ranges::equal(bytes_in(blob), texels_of(source)));

    options.language = 6;
    EXPECT_THAT(outcome(texeldb_pack_header(pack, &options, blob.out())),
                mentions("usage", "language"));
    EXPECT_EQ(static_cast<texeldb_blob*>(blob), nullptr);
}

} // namespace
} // namespace texeldb::test
