// Fewer threads than cores: because the application says so, or because the system has no more.

#include "base/parallel.hpp"
#include "faults/rig.hpp"

#include <texeldb/texeldb.h>

#include <pthread.h>
#include <unistd.h>

#include <latch>
#include <set>
#include <thread>

namespace texeldb::test {
namespace {

/// While it lives no thread can start, since its stack would not fit the address space.
class NoMoreThreads {
public:
    NoMoreThreads() {
        pthread_getattr_default_np(&usual_);
        pthread_attr_t vast;
        pthread_attr_init(&vast);
        pthread_attr_setstacksize(&vast, std::size_t{1} << 60);
        pthread_setattr_default_np(&vast);
        pthread_attr_destroy(&vast);
    }
    ~NoMoreThreads() {
        pthread_setattr_default_np(&usual_);
        pthread_attr_destroy(&usual_);
    }
    NoMoreThreads(const NoMoreThreads&) = delete;
    NoMoreThreads& operator=(const NoMoreThreads&) = delete;

private:
    pthread_attr_t usual_{};
};

class FewThreads : public Layered {
protected:
    ~FewThreads() override { set_thread_limit(0); }
};

TEST_F(FewThreads, AreEnoughWhenTheSystemHasNoMore) {
    const Longs ids = counting(0, 100000);
    const Database host(shop(), {.device = "host"});
    const Database device(shop(), quiet_options());
    const Answers right = use_named("lookup").run(device);

    const NoMoreThreads exhausted;
    ASSERT_THROW(std::thread([] {}).join(), std::system_error);
    EXPECT_EQ(host.table("items").lookup(ids).miss_count(), ids.size() - 11);
    EXPECT_EQ(use_named("lookup").run(device), right);
    EXPECT_THAT(error_of([&] { return host.table("items").lookup_async(ids).get(); }),
                mentions("no thread could be started"));
}

TEST_F(FewThreads, MeanTheCallersAloneAtALimitOfOne) {
    texeldb_set_thread_limit(1);
    EXPECT_EQ(thread_limit(), 1);
    for (const char* const device : {"host", ""}) {
        Options options = quiet_options();
        options.device = device;
        std::set<std::thread::id> seen;
        const auto note_thread = [&](std::size_t, std::size_t) {
            seen.insert(std::this_thread::get_id());
            return true;
        };
        const Result result = Database(shop(), options)
                                  .table("items")
                                  .lookup(counting(0, 20000), {.progress = note_thread});
        EXPECT_EQ(result.miss_count(), 20000 - 5);
        EXPECT_THAT(seen, testing::ElementsAre(std::this_thread::get_id())) << device;
    }
}

/// Hangs unless the two workers have a thread each.
void work_in_a_pair() {
    std::latch both_at_work(2);
    detail::run_workers(2, [&](std::size_t) { both_at_work.arrive_and_wait(); });
}

TEST(Helpers, AreStartedAnewInAForkedChild) {
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
    GTEST_SKIP() << "ThreadSanitizer lets no forked child start a thread";
#endif
#endif
    work_in_a_pair();
    EXPECT_EXIT((alarm(60), work_in_a_pair(), std::_Exit(0)), testing::ExitedWithCode(0), "");
}

TEST_F(FewThreads, AreSharedOutAmongNestedWork) {
    set_thread_limit(2);
    std::latch both_at_work(2);
    detail::run_workers(2, [&](std::size_t) {
        both_at_work.arrive_and_wait();
        const std::thread::id outer = std::this_thread::get_id();
        detail::run_workers(4, [&](std::size_t) { EXPECT_EQ(std::this_thread::get_id(), outer); });
    });
}

} // namespace
} // namespace texeldb::test
