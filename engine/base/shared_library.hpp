#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace texeldb::detail::os {

/// A library that is loaded at run time. It is never unloaded, since drivers do not survive that.
class SharedLibrary {
public:
    /// A name is sought where the system looks for libraries.
    static std::optional<SharedLibrary> load(const std::filesystem::path& name_or_path);
    /// Empty unless the process has it already.
    static std::optional<SharedLibrary> loaded(const std::string& name);
    /// The program, with the libraries that it was linked to or that were preloaded.
    static std::optional<SharedLibrary> program();

    /// Null if it has no such symbol.
    [[nodiscard]] void* find(const char* symbol) const;

private:
    explicit SharedLibrary(void* handle) : handle_(handle) {}
    static std::optional<SharedLibrary> unless_null(void* handle);

    void* handle_;
};

/// Unloading the library or plug-in that holds the engine then leaves its code in memory.
void keep_this_library_loaded();

} // namespace texeldb::detail::os
