#pragma once

#include "harness/settings.hpp"

#include <iosfwd>
#include <string>
#include <vector>

namespace texeldb::bench {

/// The device that the settings ask for, which it names on `err`. It is never the host.
DeviceInfo chosen_device(const Settings& settings, std::ostream& err);

/// All of `texeldb-bench`. Returns its exit status: 0 done, 1 a failure, 2 bad usage.
int run_program(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err);

} // namespace texeldb::bench
