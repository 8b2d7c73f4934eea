#include "cli/shell.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <utility>

namespace texeldb::test {

namespace fs = std::filesystem;

Shell::Shell() {
    const char* chosen = std::getenv("TEXELDB_CLI");
    fs::create_directory(scratch_ / "bin");
    fs::create_directory(scratch_ / "work");
    fs::create_symlink(fs::canonical(chosen != nullptr ? chosen : TEXELDB_BUILT_CLI),
                       scratch_ / "bin/texeldb");
}

Outcome Shell::run(const std::string& command, std::string_view input) const {
    scratch_.write("in", input);
    const std::string script = "cd " + shell_quoted(scratch_ / "work") +
                               " && PATH=\"$PWD/../bin:$PATH\" && {\n" + command +
                               "\n} <../in >../out 2>../err";
    // NOLINTNEXTLINE(bugprone-command-processor): the tests use the program as a shell user does.
    const int status = std::system(script.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents_of(scratch_ / "out"),
            contents_of(scratch_ / "err")};
}

std::string Shell::output_of(const std::string& command, std::string_view input) const {
    const Outcome outcome = run(command, input);
    EXPECT_EQ(outcome.status, 0) << command << '\n' << outcome.err;
    return outcome.out;
}

std::string Shell::failure_of(int status, const std::string& command,
                              std::string_view input) const {
    const Outcome outcome = run(command, input);
    EXPECT_EQ(outcome.status, status) << command << '\n' << outcome.err;
    EXPECT_EQ(outcome.out, "") << command;
    return outcome.err;
}

void Shell::write(const std::string& name, std::string_view content) const {
    scratch_.write("work/" + name, content);
}

std::string Shell::read(const std::string& name) const {
    return contents_of(scratch_ / ("work/" + name));
}

std::vector<std::string> Shell::files() const {
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(scratch_ / "work")) {
        names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    return names;
}

std::string shell_quoted(const std::string& word) {
    std::string quoted = "'";
    for (const char letter : word) {
        quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    }
    return quoted + "'";
}

Rows parse_csv(std::string_view text) {
    Rows rows;
    std::vector<std::string> row(1);
    bool quoted = false;
    char previous = 0;
    for (const char letter : text) {
        if (letter == '"') {
            row.back() += !quoted && previous == '"' ? "\"" : "";
            quoted = !quoted;
        } else if (quoted || (letter != ',' && letter != '\n' && letter != '\r')) {
            row.back() += letter;
        } else if (letter == ',') {
            row.emplace_back();
        } else if (letter == '\n') {
            rows.push_back(std::exchange(row, {""}));
        }
        previous = letter;
    }
    return rows;
}

} // namespace texeldb::test
