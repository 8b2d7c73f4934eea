#include "base/text.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "interrupt.hpp"
#include "shared_flags.hpp"

#include <algorithm>

namespace texeldb::cli {
namespace {

namespace fs = std::filesystem;

void check_usage(const Arguments& arguments) {
    const std::vector<std::string>& operands = arguments.operands();
    const auto manifest = arguments.value("manifest");
    if (manifest.has_value() == (operands.size() == 2)) {
        fail(ErrorKind::usage, "give the pack to write, and then either INPUT or --manifest FILE");
    }
    for (const Flag& flag : read_flags(Reading::tables)) {
        if (manifest && arguments.has(flag.name)) {
            fail(ErrorKind::usage, "--{} does not go with --manifest; say it in {} instead",
                 flag.name, *manifest);
        }
    }
    const std::string& out = operands.front();
    if (out == "-") {
        fail(ErrorKind::usage, "a pack cannot go to standard output; name a file for it");
    }
    refuse_same_file(out, manifest.value_or(operands.back()));
}

/// The names of the tables that replacing the file would remove. `Pack::save` spares other files
/// too, but this is before the input is read, and knows the likely cause.
std::vector<std::string> tables_held_by(const fs::path& out) {
    std::error_code absent;
    if (!fs::is_regular_file(out, absent) || fs::is_empty(out, absent)) {
        return {};
    }
    try {
        return names_of(Pack::open(out).tables());
    } catch (const Error&) {
        if (fs::canonical(out, absent).extension() == ".texel") {
            return {};
        }
    }
    fail(ErrorKind::usage,
         "{} exists and is not a pack. The pack comes first: texeldb pack OUT INPUT. "
         "If you do mean to replace that file, remove it",
         out.string());
}

void tell_what_went(const std::vector<std::string>& old, const std::vector<Table>& tables) {
    const std::vector<std::string> now = names_of(tables);
    std::vector<std::string> replaced;
    std::vector<std::string> removed;
    for (const std::string& name : old) {
        (std::ranges::count(now, name) != 0 ? replaced : removed).push_back(name);
    }
    const auto listed = [](const std::vector<std::string>& names) {
        return printable(counted(names.size(), "table") + ": " + detail::join(names));
    };
    if (!replaced.empty()) {
        tell("replaced " + listed(replaced));
    }
    if (!removed.empty()) {
        tell("removed " + listed(removed) + " (--append keeps the tables that a pack holds)");
    }
}

std::vector<datasets::LoadedTable> read_input(const Arguments& arguments) {
    ProgressLine line;
    const auto progress = [&](std::string_view task, double done) { line.show(task, done); };
    if (const auto manifest = arguments.value("manifest")) {
        return datasets::read_manifest(*manifest, progress);
    }
    return {datasets::read_table(arguments.operands().back(),
                                 read_options(arguments, Reading::tables), progress)};
}

/// The readers sum up each axis in a note, which the description's list of axes makes needless.
std::vector<std::string> further_notes(const datasets::LoadedTable& loaded) {
    std::vector<std::string> notes = loaded.notes;
    for (const Axis& axis : loaded.table.definition().axes) {
        const std::string start = "axis " + axis.name + ": ";
        std::erase_if(notes, [&](const std::string& note) {
            return note.starts_with(start) && note.find(", edge ") != std::string::npos;
        });
    }
    return notes;
}

void pack(const Arguments& arguments) {
    check_usage(arguments);
    const std::string& out = arguments.operands().front();
    const bool appends = arguments.has("append");
    const std::vector<std::string> old = appends ? std::vector<std::string>() : tables_held_by(out);

    std::vector<Table> tables;
    for (const datasets::LoadedTable& loaded : read_input(arguments)) {
        refuse_same_file(out, loaded.file.string());
        tell(describe(loaded.table));
        tell_notes(further_notes(loaded));
        tables.push_back(loaded.table);
    }

    interrupt::defer();
    std::size_t total = tables.size();
    if (appends) {
        total = Pack::append(out, tables).tables().size();
    } else {
        Pack(tables).save(out);
        tell_what_went(old, tables);
    }
    tell(fmt::format("wrote {}: {}, {}", out, counted(total, "table"),
                     detail::format_bytes(static_cast<double>(fs::file_size(out)))));
}

} // namespace

Command pack_command() {
    return {
        .name = "pack",
        .summary = "Make a pack from a data file",
        .operands = {"OUT", "[INPUT]"},
        .about = "INPUT is delimited text ('-' for standard input), .xlsx, .npy, .npz, "
                 ".safetensors, HDF5, .sp5, netCDF or .cube. Without --key, --range, --asof or "
                 "--axes, a gridded file becomes a grid and any other is looked up by row "
                 "number. OUT is replaced only if all goes well.",
        .groups = {{"Pack",
                    {{"append", "", "add to the tables that OUT already holds"},
                     {"manifest", "FILE", "pack the tables that a TOML file declares, not INPUT"}}},
                   {"Table", read_flags(Reading::tables)}},
        .examples = {"texeldb pack airports.texel airports.csv --key iata",
                     "texeldb pack geo.texel ip.csv --names first,last,country --range first,last",
                     "texeldb pack engine.texel motor.csv --axes rpm,torque --edge clamp",
                     "texeldb pack all.texel --manifest tables.toml"},
        .run = pack,
    };
}

} // namespace texeldb::cli
