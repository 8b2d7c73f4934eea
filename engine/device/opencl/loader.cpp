#include "device/opencl/loader.hpp"

#include "base/fail.hpp"
#include "base/shared_library.hpp"

#include <array>

namespace texeldb::detail::opencl {
namespace {

#if defined(_WIN32)
constexpr std::array library_files{"OpenCL.dll"};
#elif defined(__APPLE__)
constexpr std::array library_files{"/System/Library/Frameworks/OpenCL.framework/OpenCL"};
#elif defined(__ANDROID__)
// There is no common loader, and each vendor has its own place.
constexpr std::array library_files{"libOpenCL.so",
                                   "libOpenCL-pixel.so",
                                   "libGLES_mali.so",
                                   "libPVROCL.so",
                                   "/vendor/lib64/libOpenCL.so",
                                   "/system/vendor/lib64/libOpenCL.so",
                                   "/vendor/lib64/egl/libGLES_mali.so",
                                   "/vendor/lib/libOpenCL.so",
                                   "/system/vendor/lib/libOpenCL.so",
                                   "/vendor/lib/egl/libGLES_mali.so"};
#else
constexpr std::array library_files{"libOpenCL.so.1", "libOpenCL.so"};
#endif

bool is_opencl(const std::optional<os::SharedLibrary>& library) {
    return library && library->find("clGetPlatformIDs") != nullptr;
}

/// The application's own comes first, since its handles may suit no other.
std::optional<os::SharedLibrary> find_library() {
    if (auto program = os::SharedLibrary::program(); is_opencl(program)) {
        return program;
    }
    for (const char* const file : library_files) {
        if (auto library = os::SharedLibrary::load(file); is_opencl(library)) {
            return library;
        }
    }
    return std::nullopt;
}

const std::optional<os::SharedLibrary>& opencl_library() {
    static const std::optional<os::SharedLibrary> only = find_library();
    return only;
}

} // namespace

bool has_library() { return opencl_library().has_value(); }

void* find_function(const char* name) {
    void* const found = has_library() ? opencl_library()->find(name) : nullptr;
    if (found == nullptr) {
        fail(ErrorKind::device, "this machine has no OpenCL library with {}", name);
    }
    return found;
}

} // namespace texeldb::detail::opencl
