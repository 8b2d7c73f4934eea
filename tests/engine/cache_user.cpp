// A process for cache_test.cpp to start. It makes one lookup, and prints the answer and how many
// programs it compiled. With PRETENDED_DRIVER set, the device reports that as its driver's version.

#include <texeldb/texeldb.hpp>

#include <CL/cl.h>
#include <dlfcn.h>

#include <cstring>
#include <iostream>

namespace {

int compiled = 0;

template <class Function>
Function* real(const char* name) {
    return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] cl_program
clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                          const size_t* lengths, cl_int* status) {
    ++compiled;
    return real<decltype(clCreateProgramWithSource)>(__func__)(context, count, texts, lengths,
                                                               status);
}

extern "C" [[gnu::visibility("default")]] cl_int
clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value, size_t* size) {
    const char* const pretended = std::getenv("PRETENDED_DRIVER");
    if (name != CL_DRIVER_VERSION || pretended == nullptr) {
        return real<decltype(clGetDeviceInfo)>(__func__)(device, name, room, value, size);
    }
    if (size != nullptr) {
        *size = std::strlen(pretended) + 1;
    }
    if (value != nullptr) {
        std::strncpy(static_cast<char*>(value), pretended, room);
    }
    return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

int main() try {
    using namespace texeldb;
    const Pack pack({TableBuilder("t").add({"v", std::vector{10.0F, 20.0F}}).build()});
    const Database db(pack, {.storage = Storage::buffer, .log = [](std::string_view) {}});
    const Result result = db.table("t").lookup(std::vector{1});
    std::cout << "answer " << result["v"].number(0) << ", compiled " << compiled;
} catch (const std::exception& error) {
    std::cout << error.what();
    return 1;
}
