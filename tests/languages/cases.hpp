#pragma once

#include "languages/trial.hpp"

namespace texeldb::test {

/// Some of the accessors and their rules. Together the cases cover them all.
struct Case {
    std::string name;
    std::function<Trial()> make;
};

const std::vector<Case>& cases();

} // namespace texeldb::test
