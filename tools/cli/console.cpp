#include "console.hpp"

#include "base/fail.hpp"
#include "base/os.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <system_error>

namespace texeldb::cli {
namespace {

/// A failure here has nowhere to be reported.
void write_error_stream(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::size_t characters_in(std::string_view utf8) {
    return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; });
}

/// 0 for a column to leave out.
std::vector<std::size_t> column_widths(const std::vector<TextRow>& rows, bool heading) {
    std::vector<std::size_t> widths(rows.front().size());
    for (std::size_t column = 0; column < widths.size(); ++column) {
        for (std::size_t row = heading ? 1 : 0; row < rows.size(); ++row) {
            widths[column] = std::max(widths[column], characters_in(printable(rows[row][column])));
        }
        if (widths[column] != 0) {
            widths[column] = std::max(widths[column], characters_in(rows.front()[column]));
        }
    }
    return widths;
}

} // namespace

void print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
        std::fflush(stdout) != 0) {
        detail::fail(ErrorKind::file, "cannot write to standard output: {}",
                     std::generic_category().message(errno));
    }
}

void print_to(const std::string& file, std::string_view text) {
    if (file == "-" || detail::os::is_standard_output(file)) {
        print(text);
    } else {
        detail::os::replace_file(file, std::as_bytes(std::span(text)));
    }
}

void tell(std::string_view line) { write_error_stream(fmt::format("{}\n", line)); }

void tell_notes(const std::vector<std::string>& notes) {
    for (const std::string& note : notes) {
        tell("note: " + printable(note));
    }
}

std::string printable(std::string_view text) {
    std::string shown;
    for (const char letter : text) {
        const auto byte = static_cast<unsigned char>(letter);
        if (byte < 0x20 || byte == 0x7F) {
            shown += fmt::format("\\x{:02x}", byte);
        } else {
            shown += letter;
        }
    }
    return shown;
}

std::string printable_lines(std::string_view text) {
    std::string shown;
    for (const char& letter : text) {
        shown += letter == '\n' ? "\n" : printable({&letter, 1});
    }
    return shown;
}

std::string counted(std::size_t count, std::string_view noun, std::string_view plural) {
    std::string digits = std::to_string(count);
    for (std::size_t end = digits.size(); end > 3; end -= 3) {
        digits.insert(end - 3, 1, ',');
    }
    if (count == 1) {
        return fmt::format("1 {}", noun);
    }
    return plural.empty() ? fmt::format("{} {}s", digits, noun)
                          : fmt::format("{} {}", digits, plural);
}

std::string aligned(const std::vector<TextRow>& rows, bool heading) {
    if (rows.size() <= (heading ? 1U : 0U)) {
        return {};
    }
    const std::vector<std::size_t> widths = column_widths(rows, heading);
    std::string text;
    for (const TextRow& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < widths.size(); ++column) {
            if (widths[column] != 0) {
                const std::string cell = printable(row[column]);
                line.append("  ").append(cell).append(widths[column] - characters_in(cell), ' ');
            }
        }
        text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
    }
    return text;
}

void NoteTeller::tell(const std::string& note) {
    if (!note.empty() && std::ranges::count(told_, note) == 0) {
        told_.push_back(note);
        tell_notes({note});
    }
}

void ProgressLine::show(std::string_view task, double fraction) {
    if (Clock::now() < next_ || !detail::os::standard_error_is_terminal()) {
        return;
    }
    next_ = Clock::now() + std::chrono::milliseconds(200);
    wipe();
    const std::string line =
        printable(task) + (std::isnan(fraction) ? "" : fmt::format(": {:.0f}%", 100 * fraction));
    width_ = line.size();
    write_error_stream(line + '\r');
}

void ProgressLine::show_rows(std::string_view task, std::size_t rows,
                             std::optional<double> fraction) {
    show(fmt::format("{} {}", task, counted(rows, "row")), fraction.value_or(std::nan("")));
}

void ProgressLine::wipe() {
    if (width_ != 0) {
        write_error_stream(std::string(width_, ' ') + '\r');
        width_ = 0;
    }
}

} // namespace texeldb::cli
