#include "device/opencl/programs.hpp"

#include "base/fail.hpp"
#include "device/disk_cache.hpp"
#include "device/opencl/backend.hpp"

#include <array>

namespace texeldb::detail::opencl {
namespace {

std::string build_log(cl_program program, cl_device_id device) {
    try {
        return query_text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    } catch (const Error&) {
        return "the driver gives no log";
    }
}

cl::Program from_binary(const Device& device, const std::string& binary,
                        const std::string& options) {
    const std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    auto program =
        create<cl::Program>("read a binary", clCreateProgramWithBinary, context_of(&device), 1U,
                            &device.info().id, &size, &bytes, nullptr);
    check(clBuildProgram(program(), 1, &device.info().id, options.c_str(), nullptr, nullptr),
          "load a binary");
    return program;
}

/// Empty if there is none to be had.
std::string binary_of(const Device& device, cl_program program) {
    // Drivers disagree on how to list the binaries of a program that was built for only some of
    // its context's devices.
    std::size_t size = 0;
    if (query<cl_uint>(clGetContextInfo, context_of(&device), CL_CONTEXT_NUM_DEVICES) != 1 ||
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) !=
            CL_SUCCESS) {
        return {};
    }
    std::string binary(size, '\0');
    std::array places{binary.data()};
    const cl_int status =
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof places, &places, nullptr);
    return status == CL_SUCCESS ? binary : "";
}

} // namespace

cl::Program compile(const Device& device, const std::string& source, const std::string& options) {
    const char* text = source.c_str();
    auto program = create<cl::Program>("read a program", clCreateProgramWithSource,
                                       context_of(&device), 1U, &text, nullptr);
    // Under -cl-std=CL1.2, PoCL 7 declares the functions on images only if it is told to.
    const bool needs_telling = is_pocl_cpu(device.info()) && device.info().images;
    const std::string all_options = options + (needs_telling ? " -D__opencl_c_images=1" : "");
    const cl_int status =
        clBuildProgram(program(), 1, &device.info().id, all_options.c_str(), nullptr, nullptr);
    if (status != CL_SUCCESS) {
        fail(ErrorKind::build, "the kernel did not build for {} ({}):\n{}", device.info().name,
             status_name(status), build_log(program(), device.info().id));
    }
    return program;
}

cl::Program compile_cached(const Device& device, const std::string& source,
                           const std::string& options) {
    const std::string key = options + '\0' + source;
    if (const auto binary = disk_cache::load(device.info(), "programs", key)) {
        try {
            return from_binary(device, *binary, options);
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): the source is built instead.
        }
    }
    cl::Program program = compile(device, source, options);
    if (const std::string binary = binary_of(device, program()); !binary.empty()) {
        disk_cache::store(device.info(), "programs", key, binary);
    }
    return program;
}

} // namespace texeldb::detail::opencl
