#include "base/text.hpp"
#include "command.hpp"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include <algorithm>

namespace texeldb::cli {
namespace {

namespace po = boost::program_options;

std::vector<Flag> flags_of(const Command& command) {
    std::vector<Flag> flags{{.name = "help", .repeatable = true, .letter = 'h'}};
    for (const FlagGroup& group : command.groups) {
        flags.insert(flags.end(), group.flags.begin(), group.flags.end());
    }
    return flags;
}

/// SQL that starts with a comment is no flag.
std::vector<po::option> take_commented_text(std::vector<std::string>& words) {
    const std::string& word = words.front();
    if (!word.starts_with("--") || word.find_first_of(" \n") >= word.find('=')) {
        return {};
    }
    const po::option operand("", {word});
    words.erase(words.begin());
    return {operand};
}

std::vector<po::option> parse(std::span<const Flag> flags, std::span<const std::string> words) {
    po::options_description description;
    for (const Flag& flag : flags) {
        const std::string names = flag.letter == 0 ? flag.name : flag.name + ',' + flag.letter;
        if (flag.value_name.empty()) {
            description.add_options()(names.c_str(), "");
        } else {
            description.add_options()(names.c_str(), po::value<std::string>(), "");
        }
    }
    try {
        // No abbreviations: a script that used one would break when a flag is added.
        return po::command_line_parser({words.begin(), words.end()})
            .options(description)
            .style(po::command_line_style::default_style & ~po::command_line_style::allow_guessing)
            .extra_style_parser(take_commented_text)
            .allow_unregistered()
            .run()
            .options;
    } catch (const po::error& error) {
        fail(ErrorKind::usage, "{}", error.what());
    }
}

[[noreturn]] void refuse_unknown(std::string_view word, std::span<const Flag> flags) {
    std::vector<std::string> known;
    for (const Flag& flag : flags) {
        known.push_back("--" + flag.name);
    }
    const std::string_view name = word.substr(0, word.find('='));
    fail(ErrorKind::usage, "unknown flag {}; {}", name, detail::suggest(name, known));
}

void check_operands(const Command& command, std::span<const std::string> given) {
    const std::vector<std::string>& wanted = command.operands;
    if (given.size() > wanted.size()) {
        fail(ErrorKind::usage, "unexpected argument '{}'; usage: {}", given[wanted.size()],
             usage_line(command));
    }
    if (given.size() < wanted.size() && !wanted[given.size()].starts_with('[')) {
        fail(ErrorKind::usage, "{} is missing; usage: {}", wanted[given.size()],
             usage_line(command));
    }
    for (std::size_t i = 0; i < given.size(); ++i) {
        if (given[i].empty()) {
            fail(ErrorKind::usage, "{} is an empty name", wanted[i]);
        }
    }
}

} // namespace

Arguments::Arguments(const Command& command, std::span<const std::string> words) {
    const std::vector<Flag> flags = flags_of(command);
    for (const po::option& option : parse(flags, words)) {
        std::string value = option.value.empty() ? "" : option.value.front();
        if (option.position_key >= 0) {
            operands_.push_back(std::move(value));
        } else if (option.unregistered) {
            refuse_unknown(option.original_tokens.empty() ? option.string_key
                                                          : option.original_tokens.front(),
                           flags);
        } else {
            add(*std::ranges::find(flags, option.string_key, &Flag::name), std::move(value));
        }
    }
    if (!has("help")) {
        check_operands(command, operands_);
    }
}

void Arguments::add(const Flag& flag, std::string value) {
    if (!flag.repeatable && has(flag.name)) {
        fail(ErrorKind::usage, "--{} is given more than once", flag.name);
    }
    uses_.push_back({flag.name, std::move(value)});
}

std::optional<std::string> Arguments::value(std::string_view flag) const {
    const std::vector<std::string> values = all(flag);
    return values.empty() ? std::nullopt : std::optional(values.back());
}

std::vector<std::string> Arguments::all(std::string_view flag) const {
    std::vector<std::string> values;
    for (const Use& use : uses_) {
        if (use.flag == flag) {
            values.push_back(use.value);
        }
    }
    return values;
}

void Arguments::forbid(std::string_view flag, const std::vector<std::string>& others) const {
    for (const std::string& other : others) {
        if (has(flag) && has(other)) {
            fail(ErrorKind::usage, "--{} does not go with --{}", other, flag);
        }
    }
}

} // namespace texeldb::cli
