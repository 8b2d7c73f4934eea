#include "console.hpp"
#include "shared_flags.hpp"

#include <texeldb/accessors.hpp>

namespace texeldb::cli {
namespace {

void header(const Arguments& arguments) {
    const std::string output = output_file(arguments);
    const std::string& pack = arguments.operands().front();
    bool stands_alone = false;
    for (const char* flag : {"language", "portable", "prefix"}) {
        arguments.forbid(flag, {"device", "storage", "image-width"});
        stands_alone = stands_alone || arguments.has(flag);
    }
    if (stands_alone) {
        const HeaderOptions options{parse_language(arguments.value("language").value_or("opencl")),
                                    arguments.has("portable"),
                                    arguments.value("prefix").value_or("")};
        print_to(output, header_of(Pack::open(pack), options));
    } else {
        const Options options = database_options(arguments);
        print_to(output, Database(Pack::open(pack), options).header());
    }
}

} // namespace

Command header_command() {
    return {
        .name = "header",
        .summary = "Print the accessors for a pack's tables",
        .operands = {"PACK"},
        .about =
            "With --language, --portable or --prefix, the header reads the bytes that "
            "'texeldb texels' writes, and making it needs no device. Without them it is the "
            "\"texeldb.cl\" of a database that is open on a device. A copy of that serves only "
            "editors and offline checks, since it depends on the device and the storage.",
        .groups = {{"Output",
                    {output_flag(),
                     {"language", "LANGUAGE", "opencl (the default), cuda, hip, cpp, glsl or hlsl"},
                     {"portable", "", "depend on the schema alone, to read later data too"},
                     {"prefix", "PREFIX",
                      "put this before every name, to read two packs at once"}}},
                   device_flags()},
        .examples = {"texeldb header field.texel --language cuda --portable -o field.cuh",
                     "texeldb header field.texel --storage image -o texeldb.cl"},
        .run = header,
    };
}

} // namespace texeldb::cli
