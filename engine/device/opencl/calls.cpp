#include "device/opencl/calls.hpp"

#include "base/fail.hpp"

#include <map>

namespace texeldb::detail::opencl {

std::string status_name(cl_int status) {
#define TEXELDB_NAMED(code) {code, #code}
    static const std::map<cl_int, const char*> names{
        TEXELDB_NAMED(CL_DEVICE_NOT_FOUND),
        TEXELDB_NAMED(CL_DEVICE_NOT_AVAILABLE),
        TEXELDB_NAMED(CL_COMPILER_NOT_AVAILABLE),
        TEXELDB_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        TEXELDB_NAMED(CL_OUT_OF_RESOURCES),
        TEXELDB_NAMED(CL_OUT_OF_HOST_MEMORY),
        TEXELDB_NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
        TEXELDB_NAMED(CL_BUILD_PROGRAM_FAILURE),
        TEXELDB_NAMED(CL_MAP_FAILURE),
        TEXELDB_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        TEXELDB_NAMED(CL_INVALID_VALUE),
        TEXELDB_NAMED(CL_INVALID_PLATFORM),
        TEXELDB_NAMED(CL_INVALID_DEVICE),
        TEXELDB_NAMED(CL_INVALID_CONTEXT),
        TEXELDB_NAMED(CL_INVALID_COMMAND_QUEUE),
        TEXELDB_NAMED(CL_INVALID_MEM_OBJECT),
        TEXELDB_NAMED(CL_INVALID_IMAGE_SIZE),
        TEXELDB_NAMED(CL_INVALID_BUILD_OPTIONS),
        TEXELDB_NAMED(CL_INVALID_PROGRAM),
        TEXELDB_NAMED(CL_INVALID_KERNEL),
        TEXELDB_NAMED(CL_INVALID_ARG_INDEX),
        TEXELDB_NAMED(CL_INVALID_ARG_VALUE),
        TEXELDB_NAMED(CL_INVALID_ARG_SIZE),
        TEXELDB_NAMED(CL_INVALID_KERNEL_ARGS),
        TEXELDB_NAMED(CL_INVALID_WORK_GROUP_SIZE),
        TEXELDB_NAMED(CL_INVALID_EVENT_WAIT_LIST),
        TEXELDB_NAMED(CL_INVALID_EVENT),
        TEXELDB_NAMED(CL_INVALID_OPERATION),
        TEXELDB_NAMED(CL_INVALID_BUFFER_SIZE)};
#undef TEXELDB_NAMED
    const auto named = names.find(status);
    return named != names.end() ? named->second : fmt::format("error {}", status);
}

void check(cl_int status, std::string_view action) {
    if (status != CL_SUCCESS) {
        const bool exhausted =
            status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES;
        fail(ErrorKind::device, "OpenCL could not {}: {}{}", action, status_name(status),
             exhausted ? "; the device is out of memory or was reset" : "");
    }
}

} // namespace texeldb::detail::opencl
