#pragma once

#include "command.hpp"

#include <texeldb/database.hpp>
#include <texeldb/datasets.hpp>

/// Flags that several commands take, each beside the function that reads it.
namespace texeldb::cli {

/// The items of every use of a flag that takes a comma-separated list.
std::vector<std::string> list_of(const Arguments& arguments, std::string_view flag);

Flag json_flag();

Flag table_flag();
/// The table that `--table` names, or else the pack's only one.
const Table& chosen_table(const Pack& pack, const Arguments& arguments);

Flag device_flag();
FlagGroup device_flags();
/// A database opened with these says on standard error which device and storage it uses.
Options database_options(const Arguments& arguments);

enum class Reading : std::uint8_t { tables, queries, sql_input };

std::vector<Flag> read_flags(Reading reading);
datasets::ReadOptions read_options(const Arguments& arguments, Reading reading);

Flag output_flag(std::string help = "write to this file instead of standard output");
/// The file that `-o` names, or "-".
std::string output_file(const Arguments& arguments);
void refuse_writing_to_operands(const Arguments& arguments);
/// By any name. "-" is the file that standard output or input is redirected to or from.
void refuse_same_file(const std::string& output, const std::string& input);

/// `-o`, and how to write columns there.
FlagGroup write_flags();
/// If it writes to a file, interrupts are deferred from here on.
datasets::ResultWriter open_writer(const Arguments& arguments, std::vector<std::string> names);

} // namespace texeldb::cli
