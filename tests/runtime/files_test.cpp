// What the engine needs of each system's files.

#include "base/os.hpp"
#include "support/support.hpp"

#include <algorithm>
#include <future>
#include <thread>

namespace texeldb::test {
namespace {

namespace os = detail::os;

void put(const std::filesystem::path& file, std::string_view text) {
    os::replace_file(file, std::as_bytes(std::span(text)));
}

TEST(Files, HaveNamesInAnyScript) {
    const Scratch scratch;
    const std::filesystem::path file = scratch.path() / u8"Ålesund 東京";
    put(file, "here");
    EXPECT_EQ(os::read_text_file(os::path_from(os::utf8_of(file))), "here");
    EXPECT_THAT(error_of([&] { return os::read_file(file / "none"); }), mentions("Ålesund 東京"));
}

TEST(Files, AreReplacedAlthoughAnotherProgramHasThemOpenForAMoment) {
    const Scratch scratch;
    put(scratch / "file", "old");
    std::promise<void> is_open;
    const std::future<void> opened = is_open.get_future();
    auto reader = std::async(std::launch::async, [&] {
        std::ifstream held(scratch / "file");
        is_open.set_value();
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        return std::string(std::istreambuf_iterator<char>(held), {});
    });
    opened.wait();
    put(scratch / "file", "new");
    EXPECT_EQ(reader.get(), "old");
    EXPECT_EQ(os::read_text_file(scratch / "file"), "new");
}

TEST(Files, AreReadWholeWhileTheyAreBeingReplaced) {
    const Scratch scratch;
    const std::vector contents{std::string(3 << 20, 'a'), std::string(5 << 20, 'b')};
    put(scratch / "file", contents[0]);
    auto writer = std::async(std::launch::async, [&] {
        for (std::size_t turn = 1; turn <= 6; ++turn) {
            put(scratch / "file", contents[turn % 2]);
        }
    });
    do {
        ASSERT_EQ(std::ranges::count(contents, os::read_text_file(scratch / "file")), 1);
    } while (writer.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready);
    writer.get();
}

} // namespace
} // namespace texeldb::test
