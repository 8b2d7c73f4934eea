#include "device/cuda/driver.hpp"

#include "base/fail.hpp"

namespace texeldb::detail::cuda {

static_assert(sizeof(void*) != 8 ||
              (sizeof(ResourceDescription) == 144 && sizeof(TextureDescription) == 104 &&
               sizeof(RectangleCopy) == 128));

Driver::Driver(const os::SharedLibrary& library)
    : get_address_(Symbol{library.find("cuGetProcAddress_v2")}) {}

/// The driver picks the form that each function had in `api_version`.
Symbol Driver::find(const char* name) const {
    void* address = nullptr;
    if (get_address_ == nullptr ||
        get_address_(name, &address, api_version, 0, nullptr) != success || address == nullptr) {
        fail(ErrorKind::device, "its driver lacks {}; install one for CUDA 12 or later", name);
    }
    return {address};
}

const Driver* find_driver() {
#ifdef _WIN32
    constexpr const char* file = "nvcuda.dll";
#else
    constexpr const char* file = "libcuda.so.1";
#endif
    static const std::optional<Driver> only = [&]() -> std::optional<Driver> {
        const auto library = os::SharedLibrary::load(file);
        return library ? std::optional(Driver(*library)) : std::nullopt;
    }();
    return only ? &*only : nullptr;
}

void check(Status status, std::string_view action) {
    if (status != success) {
        const char* name = nullptr;
        driver().error_name(status, &name);
        fail(ErrorKind::device, "CUDA could not {}: {}{}", action,
             name != nullptr ? name : std::to_string(status),
             status == out_of_memory ? "; there is no memory left for it" : "");
    }
}

} // namespace texeldb::detail::cuda
