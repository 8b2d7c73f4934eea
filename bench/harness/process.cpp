#include "harness/process.hpp"

#include "base/fail.hpp"

#ifdef __linux__
#include <array>
#include <cstring>
#include <ctime>
#include <fstream>

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace texeldb::bench {

#ifdef __linux__

namespace {

/// Copied before `main`, because some OpenCL loaders cut their list of drivers up in place, which
/// would leave a child only the first.
const std::vector<std::string> first_environment = [] {
    std::vector<std::string> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) {
        variables.emplace_back(*variable);
    }
    return variables;
}();

/// With a null at the end.
std::vector<char*> pointers_to(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) {
        pointers[i] = words[i].data();
    }
    return pointers;
}

double status_bytes(std::string_view field) {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with(field)) {
            return 1024 * std::stod(line.substr(field.size()));
        }
    }
    return 0;
}

std::string read_to_end(int file) {
    std::string text;
    std::array<char, 4096> block{};
    for (ssize_t count = 0; (count = ::read(file, block.data(), block.size())) > 0;) {
        text.append(block.data(), static_cast<std::size_t>(count));
    }
    return text;
}

} // namespace

double resident_bytes() {
    const double bytes = status_bytes("VmRSS:");
    if (bytes == 0) {
        detail::fail(ErrorKind::file, "/proc/self/status does not give the resident memory");
    }
    return bytes;
}

double peak_resident_bytes() { return status_bytes("VmHWM:"); }

double thread_cpu_seconds() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

PageMergingPause::PageMergingPause()
    : began_here_(::prctl(PR_GET_THP_DISABLE, 0L, 0L, 0L, 0L) == 0 &&
                  ::prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L) == 0) {}

PageMergingPause::~PageMergingPause() {
    if (began_here_) {
        ::prctl(PR_SET_THP_DISABLE, 0L, 0L, 0L, 0L);
    }
}

std::string output_of(std::vector<std::string> command) {
    std::vector<std::string> environment = first_environment;
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
        detail::fail(ErrorKind::file, "cannot make a pipe: {}", std::strerror(errno));
    }
    posix_spawn_file_actions_t actions{};
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    const int error = ::posix_spawn(&child, command[0].c_str(), &actions, nullptr,
                                    pointers_to(command).data(), pointers_to(environment).data());
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);
    std::string output = read_to_end(ends[0]);
    ::close(ends[0]);
    if (error != 0) {
        detail::fail(ErrorKind::file, "cannot run {}: {}", command[0], std::strerror(error));
    }
    int status = 0;
    if (::waitpid(child, &status, 0) != child || status != 0) {
        detail::fail(ErrorKind::device, "the child process failed; see its message above");
    }
    return output;
}

#else

namespace {

[[noreturn]] void refuse() { detail::fail(ErrorKind::usage, "this measurement needs Linux"); }

} // namespace

double resident_bytes() { refuse(); }
double peak_resident_bytes() { refuse(); }
double thread_cpu_seconds() { refuse(); }
PageMergingPause::PageMergingPause() { refuse(); }
PageMergingPause::~PageMergingPause() = default;
std::string output_of(std::vector<std::string>) { refuse(); }

#endif

} // namespace texeldb::bench
