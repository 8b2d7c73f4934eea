#pragma once

#include "base/fail.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace texeldb::cli {

using detail::fail;

struct Flag {
    std::string name{};       ///< "table" for `--table`.
    std::string value_name{}; ///< Empty for a switch.
    std::string help{};
    bool repeatable = false;
    char letter = 0; ///< Its short form, if it has one.
};

struct FlagGroup {
    std::string title{};
    std::vector<Flag> flags{};
};

class Arguments;

struct Command {
    std::string name{};
    std::string summary{};
    std::vector<std::string> operands{}; ///< As usage shows them; one in brackets is optional.
    std::string about{};
    std::vector<FlagGroup> groups{};
    std::vector<std::string> examples{};
    void (*run)(const Arguments&) = nullptr;
};

/// The words after a command's name, checked against what the command takes.
class Arguments {
public:
    Arguments(const Command& command, std::span<const std::string> words);

    [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }
    [[nodiscard]] bool has(std::string_view flag) const { return !all(flag).empty(); }
    [[nodiscard]] std::optional<std::string> value(std::string_view flag) const;
    /// The value of each use of the flag, in order.
    [[nodiscard]] std::vector<std::string> all(std::string_view flag) const;

    /// Refuses `flag` together with any of `others`.
    void forbid(std::string_view flag, const std::vector<std::string>& others) const;

private:
    struct Use {
        std::string flag;
        std::string value;
    };

    void add(const Flag& flag, std::string value);

    std::vector<std::string> operands_;
    std::vector<Use> uses_;
};

std::string usage_line(const Command& command);
std::string help_for(const Command& command);
std::string help_for(std::span<const Command> commands);

Command pack_command();
Command lookup_command();
Command query_command();
Command info_command();
Command verify_command();
Command upgrade_command();
Command export_command();
Command header_command();
Command texels_command();
Command plot_command();
Command devices_command();
Command check_command();
Command tune_command();
Command probe_command();

} // namespace texeldb::cli
