#include "base/fail.hpp"
#include "base/os.hpp"

#include <texeldb/threads.hpp>

#include <atomic>
#include <charconv>

namespace texeldb {
namespace {

std::atomic<std::size_t> chosen_limit = 0;

std::size_t limit_from_environment() {
    const std::string text = detail::os::environment("TEXELDB_THREADS");
    const char* const end = text.data() + text.size();
    std::size_t threads = 0;
    const auto [stop, error] = std::from_chars(text.data(), end, threads);
    if (!text.empty() && (error != std::errc() || stop != end)) {
        detail::fail(ErrorKind::usage,
                     "TEXELDB_THREADS is '{}'; give a number of threads, or 0 for no limit", text);
    }
    return threads;
}

} // namespace

void set_thread_limit(std::size_t threads) { chosen_limit = threads; }

std::size_t thread_limit() {
    if (const std::size_t chosen = chosen_limit; chosen != 0) {
        return chosen;
    }
    static const std::size_t from_environment = limit_from_environment();
    return from_environment;
}

} // namespace texeldb
