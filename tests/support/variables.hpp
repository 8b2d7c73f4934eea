#pragma once

#include <cstdlib>
#include <filesystem>

namespace texeldb::test {

/// A path is text in the form that the system takes.
inline void set_variable(const std::filesystem::path& name, const std::filesystem::path& value) {
#ifdef _WIN32
    _wputenv_s(name.c_str(), value.c_str());
#else
    setenv(name.c_str(), value.c_str(), 1);
#endif
}

} // namespace texeldb::test
