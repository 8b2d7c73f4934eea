#pragma once

#include "harness/record.hpp"

#include <iosfwd>

namespace texeldb::bench {

/// One workload's results for people. `seconds` is all the time it took, set-up included.
std::string format_table(const WorkloadResults& results, double seconds);

/// Prints records as they come, one to a line, so that an interrupted run loses none.
class JsonArray {
public:
    explicit JsonArray(std::ostream& out);
    ~JsonArray();
    JsonArray(const JsonArray&) = delete;
    JsonArray& operator=(const JsonArray&) = delete;

    void append(const WorkloadResults& results);

private:
    std::ostream& out_;
    const char* separator_ = "\n";
};

} // namespace texeldb::bench
