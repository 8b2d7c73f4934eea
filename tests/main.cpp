#include <gmock/gmock.h>

#include <cstdlib>

int main(int count, char** arguments) {
    // Unless a device is named, small batches go to the host, and most tests' batches are small.
    setenv("TEXELDB_DEVICE", "opencl", 0);
    testing::InitGoogleMock(&count, arguments);
    return RUN_ALL_TESTS();
}
