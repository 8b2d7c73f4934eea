// The limits in docs/reliability.md: what is at one works, and what is past it is refused.

#include "engine/sample_packs.hpp"

#include <sys/mman.h>

namespace texeldb::test {
namespace {

/// A column that takes no memory, and whose values it is a crash to read or copy.
Column phantom(ColumnType type, std::size_t rows) {
    const std::size_t bytes = rows * type.bytes();
    void* const first =
        ::mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (first == MAP_FAILED) {
        throw std::bad_alloc();
    }
    const std::shared_ptr<void> owner(first, [bytes](void* pages) { ::munmap(pages, bytes); });
    return {"v", type, SharedBytes{owner, bytes}};
}

/// `make(size)` gives a table or a pack. One of that size survives being written and read.
template <class Make>
void expect_limit(std::size_t most, const Make& make) {
    const Pack pack({make(most)});
    EXPECT_EQ(Pack::from_bytes(pack.to_bytes()).tables().size(), pack.tables().size());
    EXPECT_THAT(error_of([&] { return Pack({make(most + 1)}); }), mentions(std::to_string(most)));
}

TableBuilder with_columns(std::size_t count) {
    TableBuilder builder("t");
    for (std::size_t column = 0; column < count; ++column) {
        builder.add({"c" + std::to_string(column), Longs{1}});
    }
    return builder;
}

TEST(ManyKeys, AreSortedInPartsAndEachKeepsItsRow) {
    // Every third row repeats one key, which crowds one of the parts.
    constexpr std::int64_t rows = 300'000;
    Longs keys(rows);
    std::vector<std::uint32_t> expected(rows);
    for (std::int64_t row = 0; row < rows; ++row) {
        expected[row] = row % 3 == 0 ? 0 : static_cast<std::uint32_t>(row);
        keys[row] = std::int64_t{expected[row]} << 20;
    }
    const Pack pack(
        {TableBuilder("t").add({"k", keys}).key({"k"}).duplicates(Duplicates::first).build()});
    const Database database(Pack::from_bytes(pack.to_bytes()), {.log = [](std::string_view) {}});
    const Result found = database.table("t").lookup(keys, {.row_numbers = true});
    EXPECT_EQ(found.miss_count(), 0);
    EXPECT_TRUE(std::ranges::equal(found.rows.value().values<std::uint32_t>(), expected));
}

TEST(Limits, Rows) {
    const auto build = [](std::size_t rows) {
        return TableBuilder("t").add(phantom(Type::int8, rows));
    };
    EXPECT_EQ(build(1'000'000'000).build().rows(), 1'000'000'000);
    EXPECT_THAT(error_of([&] { return build(1'000'000'001).key({"v"}).build(); }),
                mentions("1000000001 rows", "limit of 1000000000"));
}

TEST(Limits, Columns) {
    expect_limit(4096, [](std::size_t count) { return with_columns(count).build(); });
}

TEST(Limits, Tables) {
    expect_limit(4096, [](std::size_t count) {
        std::vector<Table> tables;
        while (tables.size() < count) {
            tables.push_back(
                TableBuilder(std::to_string(tables.size())).add({"v", Longs{}}).build());
        }
        return Pack(tables);
    });
}

TEST(Limits, ElementsOfAVector) {
    expect_limit(4096, [](std::uint32_t length) {
        return TableBuilder("t").add({"v", Floats(length), length}).build();
    });
}

TEST(Limits, ColumnsOfAKey) {
    expect_limit(8, [](std::size_t count) {
        Strings names = with_columns(count).build().value_names();
        return with_columns(count).key(std::move(names)).build();
    });
}

TEST(Limits, Axes) {
    expect_limit(6, [](std::size_t count) {
        TableBuilder builder("t");
        for (std::size_t axis = 0; axis < count; ++axis) {
            builder.axis({.name = "x" + std::to_string(axis), .nodes = {0, 1}});
        }
        return builder.add({"v", Floats(std::size_t{1} << count)}).build();
    });
}

TEST(Limits, BytesOfAName) {
    expect_limit(1024, [](std::size_t bytes) {
        const std::string name(bytes, '/');
        return TableBuilder(name).add({name, Longs{1}}).build();
    });
}

TEST(Limits, BytesOfAString) {
    expect_limit(16 << 20, [](std::size_t bytes) {
        return TableBuilder("t").add({"v", Strings{std::string(bytes, 'x')}}).build();
    });
}

TEST(Limits, BytesOnADevice) {
    const Column column = phantom({Type::float32, 4096}, 1 << 20);
    const Pack pack({TableBuilder("t").add(column).build()});
    EXPECT_THAT(error_of([&] { return placements(pack); }), mentions("over 17", "split the pack"));
}

TEST(Limits, ScatteredPointsAreNotSpreadIntoAGrid) {
    const Longs diagonal = counting(0, 2000);
    TableBuilder builder("t");
    for (const char* name : {"a", "b", "c", "d", "e", "v"}) {
        builder.add({name, diagonal});
    }
    EXPECT_THAT(error_of([&] { return builder.axes({"a", "b", "c", "d", "e"}).build(); }),
                mentions("2000 rows do not fill a grid of 2000 x 2000 x 2000 x 2000 x 2000"));
}

// The files are sparse: they take no disk, but reading one would take a terabyte of memory.
TEST(Limits, AHugeFileThatIsNoPackIsRefusedUnread) {
    const Scratch scratch;
    const auto opening = [&](const std::filesystem::path& file) {
        std::filesystem::resize_file(file, std::uint64_t{1} << 40);
        return error_of([&] { return Pack::open(file); });
    };
    EXPECT_THAT(opening(scratch.write("data.csv", "a,b\n")), mentions("data.csv", "not a TexelDB"));
    Pack({small("t")}).save(scratch / "p.texel");
    EXPECT_THAT(opening(scratch / "p.texel"), mentions("p.texel", "too long"));
}

} // namespace
} // namespace texeldb::test
