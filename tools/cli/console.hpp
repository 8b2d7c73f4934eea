#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texeldb::cli {

/// Writes a result to standard output, and throws if it did not all arrive.
void print(std::string_view text);
/// The same for "-"; otherwise replaces the file atomically.
void print_to(const std::string& file, std::string_view text);
/// Writes a line to standard error.
void tell(std::string_view line);
void tell_notes(const std::vector<std::string>& notes);

/// Text from a file, with its control characters spelt out so that they cannot steer a terminal.
std::string printable(std::string_view text);
/// The same, but line breaks stay.
std::string printable_lines(std::string_view text);
/// "1 row", "42,049 rows".
std::string counted(std::size_t count, std::string_view noun, std::string_view plural = {});

using TextRow = std::vector<std::string>;

/// Indented lines, the cells in columns. A column that is empty below the first row is dropped
/// if that row is a `heading`.
std::string aligned(const std::vector<TextRow>& rows, bool heading = false);

/// Tells each note once, although every block of results brings it.
class NoteTeller {
public:
    void tell(const std::string& note);

private:
    std::vector<std::string> told_;
};

/// Shows on a terminal how far long work has come, and wipes that line at its end.
class ProgressLine {
public:
    ProgressLine() = default;
    ~ProgressLine() { wipe(); }
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    /// The fraction is NaN if it is unknown.
    void show(std::string_view task, double fraction);
    /// For input of a size that may be unknown.
    void show_rows(std::string_view task, std::size_t rows, std::optional<double> fraction);
    void wipe();

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
    std::size_t width_ = 0;
};

} // namespace texeldb::cli
