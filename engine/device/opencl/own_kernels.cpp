#include "device/opencl/own_kernels.hpp"

#include "accessors/includes.hpp"
#include "accessors/tokens.hpp"
#include "base/fail.hpp"
#include "device/opencl/backend.hpp"
#include "device/opencl/bound_kernels.hpp"
#include "device/opencl/programs.hpp"

#include <algorithm>

namespace texeldb::detail::opencl {

/// One `TEXELDB` in the parameters of a function.
struct TablesParameter {
    std::string function;
    std::size_t position = 0;
    std::size_t parameter_count = 0;
};

namespace {

/// Adds those of the list that follows the name, if it is a list.
void add_parameters(std::span<const std::string_view> from_name,
                    std::vector<TablesParameter>& found) {
    std::vector<std::size_t> positions;
    std::size_t position = 0;
    std::size_t depth = 0;
    for (const std::string_view token : from_name.subspan(1)) {
        depth += token == "(" ? 1 : 0;
        if (depth == 0 || token == "#" || token == ";") {
            return;
        }
        if (token == ")" && --depth == 0) {
            break;
        }
        position += depth == 1 && token == "," ? 1 : 0;
        if (depth == 1 && token == "TEXELDB") {
            positions.push_back(position);
        }
    }
    for (const std::size_t each : positions) {
        found.push_back({std::string(from_name[0]), each, position + 1});
    }
}

/// Whether the compiler would read files of its own, whose changes no cache here could notice.
bool reads_other_files(std::span<const std::string_view> tokens, std::string_view options) {
    constexpr std::array<std::string_view, 2> include{"#", "include"};
    return !std::ranges::search(tokens, include).empty() ||
           std::ranges::count(tokens, "__has_include") != 0 ||
           options.find("-include") != std::string_view::npos ||
           options.find("-imacros") != std::string_view::npos;
}

std::string name_of(cl_kernel kernel) {
    return query_text(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
}

cl_program program_of(cl_kernel kernel) {
    return query<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
}

void check_built_from(cl_kernel kernel, const Header& header) {
    const std::string kernels =
        query_text(clGetProgramInfo, program_of(kernel), CL_PROGRAM_KERNEL_NAMES);
    if (kernels.find(header.marker_kernel) != std::string::npos) {
        return;
    }
    const bool has_other = kernels.find(marker_prefix) != std::string::npos;
    fail(ErrorKind::usage,
         "kernel '{}' was built {}; build it with this database's build() or header()",
         name_of(kernel),
         has_other
             ? "from a stale header, one made for other tables, another storage or another layout"
             : "without \"texeldb.cl\"");
}

/// False only if the driver knows otherwise. It need not know for a program that was built without
/// -cl-kernel-arg-info, or from a binary.
bool may_take(cl_kernel kernel, unsigned argument, const Buffer& tables) {
    cl_kernel_arg_access_qualifier access = 0;
    if (clGetKernelArgInfo(kernel, argument, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access,
                           nullptr) != CL_SUCCESS) {
        return true;
    }
    if (query<cl_mem_object_type>(clGetMemObjectInfo, tables.get(), CL_MEM_TYPE) !=
        CL_MEM_OBJECT_BUFFER) {
        return access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    }
    const auto qualifiers = query<cl_kernel_arg_type_qualifier>(
        clGetKernelArgInfo, kernel, argument, CL_KERNEL_ARG_TYPE_QUALIFIER);
    // Drivers spell uint4 in several ways.
    const std::string type =
        query_text(clGetKernelArgInfo, kernel, argument, CL_KERNEL_ARG_TYPE_NAME);
    return (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 && type.find("int") != std::string::npos &&
           type.find('4') != std::string::npos;
}

} // namespace

/// Where a program's source says `TEXELDB`. A driver cannot tell that from another image or buffer
/// of the same type.
struct OwnKernels::Declarations {
    Declarations(cl::Program its_program, std::span<const std::string_view> tokens)
        : program(std::move(its_program)) {
        for (std::size_t i = 1; i < tokens.size(); ++i) {
            // An attribute may stand between the two.
            if (tokens[i - 1] == "void" || tokens[i - 1] == ")") {
                add_parameters(tokens.subspan(i), parameters);
            }
        }
    }

    cl::Program program; ///< Held, so that no other takes its address.
    std::vector<TablesParameter> parameters;
};

OwnKernels::~OwnKernels() { bound_kernels::forget(device_); }

cl_program OwnKernels::build(std::string_view source, const BuildOptions& options,
                             const Header& header) const {
    const std::string resolved = resolve_includes(source, options, header.text);
    const std::vector<std::string_view> tokens = tokens_of(resolved);
    const std::string flags = "-cl-kernel-arg-info " + options.compiler_options;
    try {
        cl::Program program = reads_other_files(tokens, flags)
                                  ? compile(device_, resolved, flags)
                                  : compile_cached(device_, resolved, flags);
        declarations_.get(program(),
                          [&] { return std::make_shared<Declarations>(program, tokens); });
        return std::exchange(program(), nullptr);
    } catch (const Error& error) {
        fail(error.kind(), "{}: {}", options.name, with_true_lines(error.what(), resolved));
    }
}

void OwnKernels::bind(cl_kernel kernel, unsigned argument, const Header& header,
                      const Buffer& tables) const {
    check_built_from(kernel, header);
    if (query<cl_context>(clGetKernelInfo, kernel, CL_KERNEL_CONTEXT) != context_of(&device_)) {
        fail(ErrorKind::usage, "the kernel belongs to another OpenCL context; open the database on "
                               "that context's queue");
    }
    at_place(fmt::format("argument {} must be the kernel's TEXELDB parameter", argument), [&] {
        check_takes_tables(kernel, argument, tables);
        bound_kernels::bind(device_, kernel, argument, tables);
    });
}

void OwnKernels::check_takes_tables(cl_kernel kernel, unsigned argument,
                                    const Buffer& tables) const {
    cl_program program = program_of(kernel);
    const auto declared = declarations_.get(program, [&] {
        const std::string source = query_text(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
        return std::make_shared<Declarations>(cl::Program(program, true), tokens_of(source));
    });
    const std::string name = name_of(kernel);
    const auto count = query<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
    std::optional<std::size_t> elsewhere;
    for (const TablesParameter& parameter : declared->parameters) {
        // With another count, macros have hidden which parameter is which.
        if (parameter.function == name && parameter.parameter_count == count) {
            if (parameter.position == argument) {
                return;
            }
            elsewhere = parameter.position;
        }
    }
    if (elsewhere) {
        fail(ErrorKind::usage, "in '{}' that is argument {}", name, *elsewhere);
    }
    if (!may_take(kernel, argument, tables)) {
        fail(ErrorKind::usage, "in '{}' it has another type", name);
    }
}

} // namespace texeldb::detail::opencl
