#include "console.hpp"
#include "shared_flags.hpp"

#include <texeldb/accessors.hpp>

namespace texeldb::cli {
namespace {

void texels(const Arguments& arguments) {
    if (!arguments.has("output")) {
        fail(ErrorKind::usage, "texels are not text; name a file for them with -o FILE");
    }
    const std::string output = output_file(arguments);
    const std::vector<std::byte> bytes = texels_of(Pack::open(arguments.operands().front()),
                                                   {.portable = arguments.has("portable")});
    print_to(output, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

} // namespace

Command texels_command() {
    return {
        .name = "texels",
        .summary = "Write the bytes that a header's accessors read",
        .operands = {"PACK"},
        .about = "An application copies them to one buffer of its own. They belong with any header "
                 "of the pack that was made with --language, if both or neither are --portable. "
                 "No device is needed.",
        .groups = {{"Output",
                    {output_flag("write to this file"),
                     {"portable", "", "for a header that was made with --portable"}}}},
        .examples = {"texeldb texels field.texel --portable -o field.bin"},
        .run = texels,
    };
}

} // namespace texeldb::cli
