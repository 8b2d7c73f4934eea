#include "sql/script.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <sstream>

namespace texeldb::test {
namespace {

std::vector<std::string> words_of(const std::string& line) {
    std::istringstream words(line);
    return {std::istream_iterator<std::string>(words), {}};
}

bool word_matches(const std::string& actual, const std::string& expected) {
    if (!expected.starts_with('~')) {
        return actual == expected;
    }
    const double wanted = std::stod(expected.substr(1));
    char* end = nullptr;
    const double got = std::strtod(actual.c_str(), &end);
    return *end == '\0' && std::abs(got - wanted) <= 1e-6 * std::abs(wanted);
}

} // namespace

std::vector<Block> read_script(const std::filesystem::path& file) {
    enum class Part : std::uint8_t { between, body, expected };
    std::vector<Block> blocks;
    std::ifstream in(file);
    Part part = Part::between;
    int number = 0;
    for (std::string line; std::getline(in, line);) {
        ++number;
        if (line.empty() || (part == Part::between && line.starts_with('#'))) {
            part = Part::between;
        } else if (part == Part::between) {
            const std::vector<std::string> words = words_of(line);
            blocks.push_back({number, words.at(0), {words.begin() + 1, words.end()}});
            part = Part::body;
        } else if (part == Part::expected) {
            blocks.back().expected.push_back(line);
        } else if (line == "----") {
            part = Part::expected;
        } else {
            blocks.back().body += line + '\n';
        }
    }
    return blocks;
}

bool line_matches(const std::string& actual, const std::string& expected) {
    return std::ranges::equal(words_of(actual), words_of(expected), word_matches);
}

std::string text_at_caret(const std::string& message) {
    std::istringstream lines(message);
    std::string above;
    for (std::string line; std::getline(lines, line); above = line) {
        const std::size_t caret = line.find_first_not_of(' ');
        if (caret != std::string::npos && line[caret] == '^') {
            return above.substr(std::min(caret, above.size()));
        }
    }
    return "(no caret)";
}

} // namespace texeldb::test
