add_library(fuzz_targets STATIC files.cpp pack.cpp sql.cpp)
target_link_libraries(fuzz_targets PUBLIC pack_specimens TexelDB::datasets texeldb_opencl GTest::gmock)

texeldb_add_test(fuzz_replay_test SOURCES replay_test.cpp LIBRARIES fuzz_targets)

# Only the trees that Clang builds with AddressSanitizer have libFuzzer to link to.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_FLAGS MATCHES "sanitize=address")
  add_executable(texeldb_fuzz main.cpp)
  target_link_options(texeldb_fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(texeldb_fuzz OBJECT EXCLUDE_FROM_ALL main.cpp)
endif()
target_link_libraries(texeldb_fuzz PRIVATE fuzz_targets)
