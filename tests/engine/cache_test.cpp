// The program cache as separate processes meet it.

#include "support/support.hpp"

#include <cstdio>
#include <future>

namespace texeldb::test {
namespace {

namespace fs = std::filesystem;

const std::string hit = "answer 20, compiled 0";
const std::string miss = "answer 20, compiled 1";

/// A run of cache_user.cpp, which starts at once.
class Process {
public:
    /// `environment` holds arguments for env(1).
    explicit Process(const std::string& environment)
        // NOLINTNEXTLINE(bugprone-command-processor): the command is the test's own.
        : pipe_(::popen(("env " + environment + " '" TEXELDB_CACHE_USER "'").c_str(), "r"),
                ::pclose) {}

    std::string output() && {
        std::array<char, 1000> text{};
        return {text.data(), std::fread(text.data(), 1, text.size(), pipe_.get())};
    }

private:
    std::unique_ptr<FILE, int (*)(FILE*)> pipe_;
};

class ProgramCache : public testing::Test {
protected:
    [[nodiscard]] Process start(const std::string& environment = "") const {
        return Process("'TEXELDB_CACHE=" + scratch.path().string() + "' " + environment);
    }
    [[nodiscard]] std::vector<fs::path> files() const {
        return {fs::directory_iterator(scratch / "programs"), {}};
    }

    Scratch scratch;
};

TEST_F(ProgramCache, IsSharedBySeveralProcessesAtOnce) {
    // Later ones start while earlier ones are writing.
    std::vector<std::future<std::string>> workers(4);
    for (std::future<std::string>& worker : workers) {
        worker = std::async(std::launch::async, [&] {
            const std::string first = start().output();
            EXPECT_THAT(first, testing::AnyOf(hit, miss));
            return start().output();
        });
    }
    for (std::future<std::string>& worker : workers) {
        EXPECT_EQ(worker.get(), hit);
    }
    EXPECT_THAT(files(), testing::SizeIs(1));
}

TEST_F(ProgramCache, MendsADamagedEntry) {
    ASSERT_EQ(start().output(), miss);
    const fs::path entry = files().at(0);
    const std::string whole = contents_of(entry);
    std::string flipped = whole;
    flipped[whole.size() / 2] ^= 1;
    for (const std::string& damaged : {whole.substr(0, whole.size() / 2), std::string(), flipped}) {
        std::ofstream(entry, std::ios::binary) << damaged;
        EXPECT_EQ(start().output(), miss);
    }
    EXPECT_EQ(start().output(), hit);
}

TEST_F(ProgramCache, CompilesAgainAfterADriverUpdate) {
    EXPECT_EQ(start("PRETENDED_DRIVER=1.0").output(), miss);
    EXPECT_EQ(start("PRETENDED_DRIVER=1.1").output(), miss);
    EXPECT_EQ(start("PRETENDED_DRIVER=1.1").output(), hit);
}

constexpr fs::perms shared = fs::perms::group_all | fs::perms::others_all;

bool is_private(const fs::path& path) {
    return (fs::status(path).permissions() & shared) == fs::perms::none;
}

TEST_F(ProgramCache, IsPrivateEvenIfItWasLeftOpen) {
    const auto everything = [&] {
        std::vector<fs::path> paths{fs::recursive_directory_iterator(scratch.path()), {}};
        paths.push_back(scratch.path());
        return paths;
    };
    ASSERT_EQ(start().output(), miss);
    EXPECT_THAT(everything(), testing::Each(testing::Truly(is_private)));
    for (const fs::path& path : everything()) {
        fs::permissions(path, fs::perms::others_read, fs::perm_options::add);
    }
    EXPECT_EQ(start().output(), hit);
    EXPECT_THAT(everything(), testing::Each(testing::Truly(is_private)));
}

TEST_F(ProgramCache, LeavesOpenAFolderThatHoldsOtherThings) {
    scratch.write("notes.txt", "for everyone");
    fs::permissions(scratch.path(), fs::perms::others_read, fs::perm_options::add);
    ASSERT_EQ(start().output(), miss);
    EXPECT_FALSE(is_private(scratch.path()));
    EXPECT_TRUE(is_private(scratch / "programs"));
    EXPECT_TRUE(is_private(files().at(0)));
}

/// PoCL needs a folder of its own to write to.
std::string at_home(const fs::path& home, const fs::path& for_driver) {
    return Process("-u TEXELDB_CACHE -u XDG_CACHE_HOME 'HOME=" + home.string() +
                   "' 'POCL_CACHE_DIR=" + for_driver.string() + "'")
        .output();
}

void set_writable(const fs::path& folder, bool writable) {
    const auto change = writable ? fs::perm_options::add : fs::perm_options::remove;
    fs::permissions(folder, fs::perms::owner_write, change);
    for (const fs::path& inside : fs::recursive_directory_iterator(folder)) {
        fs::permissions(inside, fs::perms::owner_write, change);
    }
}

TEST_F(ProgramCache, NeedsNoHomeThatItCanWriteTo) {
    // Not even the superuser can make a folder in /proc.
    EXPECT_EQ(at_home("/proc", scratch / "driver"), miss);

    const fs::path home = scratch / "home";
    ASSERT_EQ(at_home(home, scratch / "driver"), miss);
    set_writable(home, false);
    EXPECT_EQ(at_home(home, scratch / "driver"), hit);
    set_writable(home, true);
}

} // namespace
} // namespace texeldb::test
