#include "support/variables.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

int main(int count, char** arguments) {
    // Unless a device is named, small batches go to the host, and most tests' batches are small.
    if (std::getenv("TEXELDB_DEVICE") == nullptr) {
        texeldb::test::set_variable("TEXELDB_DEVICE", "opencl");
    }
    testing::InitGoogleMock(&count, arguments);
    return RUN_ALL_TESTS();
}
