if(CMAKE_CROSSCOMPILING)
  set(TEXELDB_GOOGLETEST /usr/src/googletest CACHE PATH "GoogleTest's source")
  function(add_googletest)
    set(BUILD_SHARED_LIBS OFF)
    set(CMAKE_CXX_FLAGS_RELEASE -w)
    add_subdirectory(${TEXELDB_GOOGLETEST} googletest EXCLUDE_FROM_ALL)
  endfunction()
  add_googletest()
else()
  find_package(GTest REQUIRED)
endif()

set(TEXELDB_SAMPLE_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
    "Public sample files with recorded answers; the tests that need them skip without it")

# Compilers for generated headers. The tests that need one skip without it.
find_program(TEXELDB_CLANG NAMES clang++-19 clang++)
find_program(TEXELDB_GLSLANG NAMES glslangValidator glslang)
find_program(TEXELDB_NVCC nvcc PATHS /usr/local/cuda/bin ${PROJECT_BINARY_DIR}/cuda/bin)

# Tests keep their compiled programs and measurements out of the user's own cache.
set(TEXELDB_TEST_ENVIRONMENT
    "TEXELDB_CACHE=${PROJECT_BINARY_DIR}/test-cache"
    "TEXELDB_SAMPLE_DATA=${TEXELDB_SAMPLE_DATA}")

add_library(test_main OBJECT ${PROJECT_SOURCE_DIR}/tests/main.cpp)
target_link_libraries(test_main PUBLIC GTest::gmock)
target_include_directories(test_main PRIVATE ${PROJECT_SOURCE_DIR}/tests)

# texeldb_add_test(name SOURCES ... LIBRARIES ...): one GoogleTest program, one CTest entry.
function(texeldb_add_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} test_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  # Test code is long and runs once: optimising it costs more than it saves.
  target_compile_options(${name} PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0>)
  set_property(GLOBAL APPEND PROPERTY TEXELDB_TEST_PROGRAMS ${name})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${TEXELDB_TEST_ENVIRONMENT}" TIMEOUT 1800)
endfunction()
