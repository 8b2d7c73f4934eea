#include "interrupt.hpp"

#include "base/fail.hpp"

#include <atomic>
#include <csignal>

namespace texeldb::cli::interrupt {
namespace {

std::atomic<int> noted = 0;

extern "C" void note_signal(int number) {
    noted = number;
    std::signal(number, SIG_DFL);
}

} // namespace

void defer() {
    for (const int number : {SIGINT, SIGTERM}) {
        // A shell starts background jobs deaf to SIGINT, and they must stay so.
        if (std::signal(number, note_signal) == SIG_IGN) {
            std::signal(number, SIG_IGN);
        }
    }
}

bool is_noted() { return noted != 0; }

void check() {
    if (is_noted()) {
        detail::fail(ErrorKind::cancelled, "interrupted; nothing was written");
    }
}

void resume() {
    if (noted != 0) {
        std::raise(noted);
    }
}

} // namespace texeldb::cli::interrupt
