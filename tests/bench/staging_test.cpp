// The copy that only a discrete card's batches go through, so that it is tested without one.

#include "base/memory.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace texeldb::detail {
namespace {

TEST(Staging, CopiesExactlyItsBytesAtAnyAlignment) {
    for (const std::size_t bytes : {0, 1, 262'143, 262'144, 300'001}) {
        std::vector<std::uint32_t> words(bytes / 4 + 2);
        std::iota(words.begin(), words.end(), 0x01020304);
        const auto* from = reinterpret_cast<const unsigned char*>(words.data()) + 3;
        for (std::size_t offset = 0; offset <= 64; ++offset) {
            std::vector<unsigned char> copied(bytes + 128, 0xEE);
            std::vector<unsigned char> expected = copied;
            std::copy_n(from, bytes, &expected[offset]);
            copy_past_cache(&copied[offset], from, bytes);
            ASSERT_TRUE(copied == expected) << bytes << " bytes at offset " << offset;
        }
    }
}

} // namespace
} // namespace texeldb::detail
