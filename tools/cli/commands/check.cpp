#include "console.hpp"
#include "shared_flags.hpp"

#include <texeldb/check.hpp>

namespace texeldb::cli {
namespace {

void check_device(const Arguments& arguments) {
    CheckOptions options{.device = arguments.value("device").value_or("")};
    if (!arguments.operands().empty()) {
        options.pack = Pack::open(arguments.operands().front());
    }
    const CheckReport report = check(options);
    print(printable_lines(to_string(report)));
    if (!report.passed()) {
        fail(ErrorKind::device, "the device failed the check");
    }
}

} // namespace

Command check_command() {
    return {
        .name = "check",
        .summary = "Check this machine's device against the host, and print a report to send back",
        .operands = {"[PACK]"},
        .about = "Runs each kind of lookup under each storage, on built-in tables or on those of "
                 "PACK. The exit status is 1 if any fails or gives a wrong answer.",
        .groups = {{"Flags", {device_flag()}}},
        .examples = {"texeldb check", "texeldb check airports.texel"},
        .run = check_device,
    };
}

} // namespace texeldb::cli
