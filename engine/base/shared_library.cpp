#include "base/shared_library.hpp"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace texeldb::detail::os {

std::optional<SharedLibrary> SharedLibrary::unless_null(void* handle) {
    return handle != nullptr ? std::optional(SharedLibrary(handle)) : std::nullopt;
}

#ifdef _WIN32

std::optional<SharedLibrary> SharedLibrary::load(const std::filesystem::path& name_or_path) {
    return unless_null(
        LoadLibraryExW(name_or_path.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS));
}

std::optional<SharedLibrary> SharedLibrary::loaded(const std::string& name) {
    return unless_null(GetModuleHandleA(name.c_str()));
}

std::optional<SharedLibrary> SharedLibrary::program() {
    return unless_null(GetModuleHandleW(nullptr));
}

void* SharedLibrary::find(const char* symbol) const {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}

void keep_this_library_loaded() {
    HMODULE own = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       reinterpret_cast<LPCWSTR>(&keep_this_library_loaded), &own);
}

#else

std::optional<SharedLibrary> SharedLibrary::load(const std::filesystem::path& name_or_path) {
    return unless_null(::dlopen(name_or_path.c_str(), RTLD_LAZY | RTLD_LOCAL));
}

std::optional<SharedLibrary> SharedLibrary::loaded(const std::string& name) {
    return unless_null(::dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD));
}

std::optional<SharedLibrary> SharedLibrary::program() {
    return unless_null(::dlopen(nullptr, RTLD_LAZY));
}

void* SharedLibrary::find(const char* symbol) const { return ::dlsym(handle_, symbol); }

void keep_this_library_loaded() {
    if (Dl_info own{}; ::dladdr(reinterpret_cast<void*>(&keep_this_library_loaded), &own) != 0) {
        ::dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

#endif

} // namespace texeldb::detail::os
