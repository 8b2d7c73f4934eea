#include "shared_flags.hpp"

#include "base/os.hpp"
#include "base/text.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "interrupt.hpp"

#include <algorithm>
#include <charconv>

namespace texeldb::cli {
namespace {

bool applies(const datasets::Option& option, Reading reading) {
    return reading == Reading::tables || option.for_queries ||
           (reading == Reading::sql_input && option.name == "type");
}

std::size_t parse_image_width(const std::string& text) {
    std::size_t width = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, width).ptr != end || width == 0) {
        fail(ErrorKind::usage, "--image-width takes a whole number above 0, not '{}'", text);
    }
    return width;
}

} // namespace

std::vector<std::string> list_of(const Arguments& arguments, std::string_view flag) {
    // The readers' own splitting, so that a name with a comma is quoted alike everywhere.
    const datasets::Option option{
        .name = flag,
        .value_name = "LIST",
        .help = {},
        .list = &datasets::ReadOptions::values,
        .split = true,
    };
    datasets::ReadOptions holder;
    for (const std::string& value : arguments.all(flag)) {
        option.set(holder, value);
    }
    return holder.values;
}

Flag json_flag() { return {"json", "", "print JSON"}; }

Flag table_flag() { return {"table", "NAME", "which table, if the pack has several"}; }

const Table& chosen_table(const Pack& pack, const Arguments& arguments) {
    const std::string& file = arguments.operands().front();
    if (const auto name = arguments.value("table")) {
        return *detail::at_place(file, [&] { return &pack.table(*name); });
    }
    const std::vector<std::string> names = names_of(pack.tables());
    if (names.empty()) {
        fail(ErrorKind::data, "{} holds no tables", file);
    }
    if (names.size() > 1) {
        fail(ErrorKind::usage, "{} holds {} tables; choose one with --table: {}", file,
             names.size(), detail::join(names));
    }
    return pack.tables().front();
}

Flag device_flag() {
    return {"device", "DEVICE",
            "gpu, cpu, host, cuda, cuda:N, an index from 'texeldb devices' or part of a name "
            "(default: TEXELDB_DEVICE, or the best there is)"};
}

FlagGroup device_flags() {
    return {"Device",
            {device_flag(),
             {"storage", "STORAGE",
              "image, image-buffer, buffer or auto (default: TEXELDB_STORAGE, or auto, which "
              "measures)"},
             {"image-width", "TEXELS", "where the storage 'image' wraps its lines"}}};
}

Options database_options(const Arguments& arguments) {
    Options options;
    options.device = arguments.value("device").value_or("");
    options.storage = parse_storage(arguments.value("storage").value_or("auto"));
    if (const auto width = arguments.value("image-width")) {
        options.image_width = parse_image_width(*width);
    }
    options.log = tell;
    return options;
}

std::vector<Flag> read_flags(Reading reading) {
    std::vector<Flag> flags;
    for (const datasets::Option& option : datasets::options()) {
        if (applies(option, reading)) {
            flags.push_back({std::string(option.name), std::string(option.value_name),
                             std::string(option.help), option.repeatable()});
        }
    }
    return flags;
}

datasets::ReadOptions read_options(const Arguments& arguments, Reading reading) {
    datasets::ReadOptions options;
    for (const datasets::Option& option : datasets::options()) {
        if (applies(option, reading)) {
            for (const std::string& value : arguments.all(option.name)) {
                option.set(options, value);
            }
        }
    }
    return options;
}

Flag output_flag(std::string help) {
    return {.name = "output", .value_name = "FILE", .help = std::move(help), .letter = 'o'};
}

std::string output_file(const Arguments& arguments) {
    std::string file = arguments.value("output").value_or("-");
    if (file.empty()) {
        fail(ErrorKind::usage, "--output is given an empty name");
    }
    return file;
}

void refuse_writing_to_operands(const Arguments& arguments) {
    for (const std::string& operand : arguments.operands()) {
        refuse_same_file(output_file(arguments), operand);
    }
}

void refuse_same_file(const std::string& output, const std::string& input) {
    const std::filesystem::path source = input == "-" ? "/dev/stdin" : input;
    std::error_code either_is_absent;
    if (output == "-" && detail::os::is_standard_output(source)) {
        fail(ErrorKind::usage, "standard output goes to the input {}; choose another file",
             input == "-" ? "file" : input);
    }
    if (output != "-" && std::filesystem::is_regular_file(output, either_is_absent) &&
        std::filesystem::equivalent(output, source, either_is_absent)) {
        fail(ErrorKind::usage, "writing {} would replace the input{}; choose another name", output,
             input == "-" ? "" : " " + input);
    }
}

FlagGroup write_flags() {
    return {"Output",
            {output_flag("write to this file, in the format of its suffix: .csv, .tsv, .npy or .h5 "
                         "(default: CSV on standard output)"),
             {"output-format", "FORMAT", "csv, tsv, npy or hdf5, whatever the suffix"},
             {"raw-text", "",
              "put no apostrophe before text that a spreadsheet would run as a formula"},
             {"defuse-formulas", "", "put one before all text that starts with =, @, + or -"}}};
}

datasets::ResultWriter open_writer(const Arguments& arguments, std::vector<std::string> names) {
    const std::string file = output_file(arguments);
    if (file != "-") {
        interrupt::defer();
    }
    return {file,
            std::move(names),
            {.format = arguments.value("output-format").value_or(""),
             .defuse_formulas = arguments.has("defuse-formulas"),
             .raw_text = arguments.has("raw-text")}};
}

} // namespace texeldb::cli
