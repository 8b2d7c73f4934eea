#pragma once

#include <string>
#include <vector>

// What the operating system knows of this process. Elsewhere than on Linux, each of these throws.

namespace texeldb::bench {

double resident_bytes();
/// The most so far, or 0 where the kernel keeps no record of it.
double peak_resident_bytes();
double thread_cpu_seconds();

/// Linux merges small pages into huge ones in the background, and the gaps between them then count
/// as resident. That looks like growth, so it is held off while one of these lives.
class PageMergingPause {
public:
    PageMergingPause();
    ~PageMergingPause();
    PageMergingPause(const PageMergingPause&) = delete;
    PageMergingPause& operator=(const PageMergingPause&) = delete;

private:
    bool began_here_ = false;
};

inline constexpr const char* this_program = "/proc/self/exe";

/// Runs a program, given with its arguments, and returns its standard output. Throws if it fails.
std::string output_of(std::vector<std::string> command);

} // namespace texeldb::bench
