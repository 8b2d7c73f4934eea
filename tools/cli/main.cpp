#include "base/text.hpp"
#include "command.hpp"
#include "console.hpp"
#include "interrupt.hpp"
#include "shared_flags.hpp"

#include <texeldb/texeldb.hpp>

#include <csignal>
#include <new>

namespace texeldb::cli {
namespace {

enum ExitStatus : int { done = 0, failed = 1, bad_usage = 2 };

std::vector<Command> all_commands() {
    return {
        pack_command(),    //
        lookup_command(),  //
        query_command(),   //
        info_command(),    //
        verify_command(),  //
        upgrade_command(), //
        export_command(),  //
        header_command(),  //
        texels_command(),  //
        plot_command(),    //
        devices_command(), //
        check_command(),   //
        tune_command(),    //
        probe_command(),   //
    };
}

const Command& find_command(std::span<const Command> commands, std::string_view name) {
    std::vector<std::string_view> names;
    for (const Command& command : commands) {
        names.push_back(command.name);
    }
    return commands[detail::index_of_choice(name, names, "command")];
}

/// `invocation` grows to name the command, once that is known, for the sake of error messages.
ExitStatus dispatch(std::span<const std::string> words, std::string& invocation) {
    const std::vector<Command> commands = all_commands();
    if (words.empty()) {
        tell(help_for(commands));
        return bad_usage;
    }
    if (words[0] == "--version") {
        print(fmt::format("texeldb {}\n", version()));
    } else if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
        print(words.size() > 1 ? help_for(find_command(commands, words[1])) : help_for(commands));
    } else {
        const Command& command = find_command(commands, words[0]);
        invocation += ' ' + command.name;
        const Arguments arguments(command, words.subspan(1));
        if (arguments.has("help")) {
            print(help_for(command));
        } else {
            refuse_writing_to_operands(arguments);
            command.run(arguments);
        }
    }
    return done;
}

ExitStatus run(std::span<const std::string> words) {
    std::string invocation = "texeldb";
    const auto report = [&](std::string_view cause) {
        tell(fmt::format("{}: error: {}", invocation, cause));
    };
    try {
        return dispatch(words, invocation);
    } catch (const Error& error) {
        report(error.kind() == ErrorKind::build ? error.what() : printable_lines(error.what()));
        if (error.kind() == ErrorKind::usage) {
            tell(fmt::format("See '{} --help'.", invocation));
            return bad_usage;
        }
    } catch (const std::bad_alloc&) {
        report("out of memory");
    } catch (const std::exception& error) {
        report(error.what());
    }
    return failed;
}

} // namespace
} // namespace texeldb::cli

int main(int count, char** words) {
#ifdef SIGXFSZ
    // Past a file size limit, let the write fail, so that it is reported and cleaned up.
    std::signal(SIGXFSZ, SIG_IGN);
#endif
    const int status = texeldb::cli::run(std::vector<std::string>(words + 1, words + count));
    texeldb::cli::interrupt::resume();
    return status;
}
