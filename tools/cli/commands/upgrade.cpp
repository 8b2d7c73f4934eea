#include "command.hpp"
#include "console.hpp"

#include <texeldb/pack.hpp>

namespace texeldb::cli {
namespace {

void upgrade(const Arguments& arguments) {
    const std::string& file = arguments.operands().front();
    print(fmt::format("{}: {} format version {}\n", file,
                      Pack::upgrade(file) ? "upgraded to" : "already has", pack_format_version));
}

} // namespace

Command upgrade_command() {
    return {
        .name = "upgrade",
        .summary = "Rewrite a pack in the newest format, which the runtime library needs",
        .operands = {"PACK"},
        .about = "The file is replaced only once its successor has been written and read back. "
                 "Earlier releases of TexelDB cannot open the result.",
        .examples = {"texeldb upgrade airports.texel"},
        .run = upgrade,
    };
}

} // namespace texeldb::cli
