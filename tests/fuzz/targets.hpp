#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace texeldb::test::fuzz {

/// A parser, and what is done with all that it accepts.
struct Target {
    /// Throws `Error` if the input is refused. Any other way out is a finding.
    void (*run)(std::string_view input);
    /// Inputs that it accepts, for the fuzzer to start from.
    std::vector<std::string> seeds;
};

/// An input for these is a line of `texeldb pack` flags, and then a file. If the line is "queries"
/// or "bags" and a table's name, the file is read as queries for that table.
Target csv_target();
Target npy_target();
Target cube_target();
/// An input is the arrays of a pack, each as "\n@", its path, "\n" and its bytes. That leaves out
/// the checksum, which would stop every input, and HDF5.
Target pack_target();
/// An input is a file of the newest format, which is given the right length and checksum.
Target directory_target();
/// An input is a statement, which runs on the host.
Target sql_target();

inline const std::map<std::string, Target (*)()> targets{{"csv", csv_target},
                                                         {"npy", npy_target},
                                                         {"cube", cube_target},
                                                         {"pack", pack_target},
                                                         {"directory", directory_target},
                                                         {"sql", sql_target}};

} // namespace texeldb::test::fuzz
