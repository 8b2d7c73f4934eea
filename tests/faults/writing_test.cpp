// Packers that are killed, run out of disk or meet each other. Each is a process of its own.

#include "engine/sample_packs.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace texeldb::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

class Child {
public:
    explicit Child(const std::function<void()>& work) : id_(::fork()) {
        if (id_ < 0) {
            throw std::system_error(errno, std::generic_category(), "fork");
        }
        if (id_ == 0) {
            ::_exit(error_of(work) == "(no error)" ? 0 : 1);
        }
    }

    void kill() const { ::kill(id_, SIGKILL); }

    /// Its exit status, or the negative of the signal that ended it.
    [[nodiscard]] int wait() const {
        int status = 0;
        ::waitpid(id_, &status, 0);
        return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    }

private:
    pid_t id_;
};

/// While it lives, a write past that size in any file brings about `handler`: with `SIG_IGN` the
/// write fails as on a full disk, and with `SIG_DFL` the process dies there and then.
class FileSizeLimit {
public:
    FileSizeLimit(std::size_t bytes, sighandler_t handler)
        : handler_(std::signal(SIGXFSZ, handler)) {
        const rlimit no_core{0, 0};
        ::setrlimit(RLIMIT_CORE, &no_core);
        ::getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limit{bytes, before_.rlim_max};
        ::setrlimit(RLIMIT_FSIZE, &limit);
    }
    ~FileSizeLimit() {
        ::setrlimit(RLIMIT_FSIZE, &before_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    sighandler_t handler_;
    rlimit before_{};
};

Table large(const std::string& name) {
    return TableBuilder(name).add({"n", counting(0, 20000)}).build();
}

class Packer : public testing::Test {
protected:
    Packer() { Pack({small("old")}).save(path); }

    [[nodiscard]] Strings files() const {
        Strings names;
        for (const fs::directory_entry& file : fs::directory_iterator(scratch.path())) {
            names.push_back(file.path().filename());
        }
        std::ranges::sort(names);
        return names;
    }

    [[nodiscard]] Strings tables() const {
        Strings names;
        std::ranges::transform(Pack::open(path).tables(), std::back_inserter(names), &Table::name);
        return names;
    }

    Scratch scratch;
    fs::path path = scratch / "p.texel";
};

/// The parameter says whether it appends.
class StoppedPacker : public Packer, public testing::WithParamInterface<bool> {
protected:
    void write() const {
        if (GetParam()) {
            Pack::append(path, {large("new")});
        } else {
            Pack({large("new")}).save(path);
        }
    }

    /// From before the first byte to before the last.
    static std::vector<std::size_t> places() {
        const Pack written = GetParam() ? Pack({small("old"), large("new")}) : Pack({large("new")});
        const std::size_t size = written.to_bytes().size();
        return {0, 1, 31, 512, 4096, size / 2, size - 1};
    }

    const std::string before = contents_of(path);
};
INSTANTIATE_TEST_SUITE_P(, StoppedPacker, testing::Bool(),
                         [](const auto& tested) { return tested.param ? "append" : "save"; });

TEST_P(StoppedPacker, OutOfDiskSaysSoAndLeavesOnlyTheOldPack) {
    for (const std::size_t room : places()) {
        const std::string error = error_of([&] {
            const FileSizeLimit limit(room, SIG_IGN);
            write();
        });
        EXPECT_THAT(error, mentions("cannot write", "p.texel", "File too large")) << room;
        EXPECT_EQ(contents_of(path), before);
        EXPECT_THAT(files(), ElementsAre("p.texel"));
    }
}

TEST_P(StoppedPacker, KilledMidWriteLeavesTheOldPackAndTheNextTidiesUp) {
    scratch.write(".p.texel.notes.tmp", "somebody else's");
    scratch.write(".q.texel.0123abcd.tmp", "another pack's");
    for (const std::size_t written : places()) {
        const Child packer([&] {
            const FileSizeLimit limit(written, SIG_DFL);
            write();
        });
        EXPECT_EQ(packer.wait(), -SIGXFSZ);
        EXPECT_EQ(contents_of(path), before) << written;
    }
    write();
    EXPECT_EQ(tables().back(), "new");
    EXPECT_THAT(files(), ElementsAre(".p.texel.notes.tmp", ".q.texel.0123abcd.tmp", "p.texel"));
}

TEST_F(Packer, KilledAtAnyMomentLosesNoTable) {
    Strings before = tables();
    for (int round = 0; round < 40; ++round) {
        const Child packer([&] {
            for (int table = 0;; ++table) {
                Pack::append(path, {small(std::to_string(round) + "-" + std::to_string(table))});
            }
        });
        std::this_thread::sleep_for(std::chrono::microseconds(500 * round));
        packer.kill();
        ASSERT_EQ(packer.wait(), -SIGKILL);
        const Strings after = tables();
        ASSERT_THAT(after, testing::IsSupersetOf(before));
        before = after;
    }
    Pack::append(path, {small("last")});
    EXPECT_THAT(files(), ElementsAre("p.texel"));
}

TEST_F(Packer, AppendersLoseNoTableAndReadersSeeWholePacks) {
    fs::create_symlink("p.texel", scratch / "link");
    std::vector<Child> children;
    for (const char* name : {"a", "b", "c", "d"}) {
        const fs::path target = children.size() % 2 == 0 ? path : scratch / "link";
        children.emplace_back([&] {
            for (const char* number : {"1", "2", "3", "4", "5"}) {
                Pack::append(target, {small(std::string(name) + number)});
                (void)Pack::open(target).table(std::string(name) + number);
            }
        });
    }
    for (const Child& child : children) {
        EXPECT_EQ(child.wait(), 0);
    }
    EXPECT_EQ(tables().size(), 21);
    EXPECT_THAT(files(), ElementsAre("link", "p.texel"));
}

TEST_F(Packer, OneOfTwoWithTheSameNameIsToldSo) {
    const auto append = [&] { Pack::append(path, {large("twin")}); };
    const Child first(append);
    const Child second(append);
    EXPECT_THAT((std::vector{first.wait(), second.wait()}), testing::UnorderedElementsAre(0, 1));
    EXPECT_THAT(tables(), ElementsAre("old", "twin"));
}

TEST_F(Packer, ReplacesOnlyPacksAndEmptyFiles) {
    const Pack pack({small("new")});
    const fs::path data = scratch.write("data.csv", "a,b\n");
    fs::create_symlink("data.csv", scratch / "link.texel");
    for (const fs::path& target : {data, scratch / "link.texel"}) {
        EXPECT_THAT(error_of([&] { pack.save(target); }), mentions(target, "not a pack"));
        EXPECT_THAT(error_of([&] { return Pack::append(target, {}); }),
                    mentions("not a TexelDB pack"));
    }
    EXPECT_EQ(contents_of(data), "a,b\n");
    for (const fs::path& target :
         {scratch.write("empty", ""), scratch / "empty", scratch.write("damaged.texel", "a,b\n")}) {
        pack.save(target);
        EXPECT_EQ(Pack::open(target).tables().at(0).name(), "new");
    }
}

TEST_F(Packer, WritesThroughALinkToAFileYetToBeMade) {
    fs::remove(path);
    fs::create_symlink("p.texel", scratch / "link");
    Pack({small("new")}).save(scratch / "link");
    EXPECT_TRUE(fs::is_symlink(scratch / "link"));
    EXPECT_THAT(tables(), ElementsAre("new"));

    fs::create_symlink("loop", scratch / "loop");
    EXPECT_THAT(error_of([&] { Pack().save(scratch / "loop"); }), mentions("loop", "links"));
}

} // namespace
} // namespace texeldb::test
