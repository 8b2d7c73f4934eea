#pragma once

#include "device/cuda/driver.hpp"

#include <string>
#include <vector>

namespace texeldb::detail::cuda {

/// NVRTC, set to compile for one card. It is no part of the driver, so it is sought apart.
/// Any number of threads may use it.
class Compiler {
public:
    /// Throws if there is none that suits the driver and the card. Versions are such as 12040, and
    /// capabilities such as 90.
    Compiler(int driver_version, int capability);

    /// Gives machine code, since a driver refuses the PTX of an NVRTC that is newer than itself.
    [[nodiscard]] std::string compile(const std::string& source) const;
    /// Whatever besides the source decides that code.
    [[nodiscard]] std::string identity() const;

private:
    using Program = struct ProgramTag*;

    [[nodiscard]] Symbol find(const char* name) const;
    [[nodiscard]] int architecture_for(int capability) const;
    [[nodiscard]] std::string part_of(Program program, const std::string& part) const;

    os::SharedLibrary library_;
    int major_ = 0;
    int minor_ = 0;
    std::vector<std::string> options_;
};

} // namespace texeldb::detail::cuda
