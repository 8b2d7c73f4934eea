cmake_minimum_required(VERSION 3.22)
project(TexelDB VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "An embedded, read-only database of lookup tables for any OpenCL card")

option(TEXELDB_BUILD_TOOLS "Build the file readers, the command line and the benchmark"
       ${PROJECT_IS_TOP_LEVEL})
option(TEXELDB_BUILD_DATASETS "Build the file readers, even without the tools" OFF)
option(TEXELDB_BUILD_BENCH "Build the benchmark, if the tools are built" ON)
option(TEXELDB_BUILD_PYTHON "Build the Python module, which needs the tools and nanobind" OFF)
option(TEXELDB_INSTALL "Make install rules and packages" ${PROJECT_IS_TOP_LEVEL})
option(TEXELDB_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TEXELDB_UNITY_BUILD "Compile each folder as one unit, which is quicker from cold" ON)
option(TEXELDB_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Unity.cmake)
include(cmake/Library.cmake)
include(cmake/EmbedPack.cmake)

add_subdirectory(engine)
texeldb_public_library(texeldb)

if(TEXELDB_BUILD_TESTS)
  enable_testing()
  include(cmake/Testing.cmake)
endif()

if(TEXELDB_BUILD_TOOLS OR TEXELDB_BUILD_DATASETS)
  add_subdirectory(datasets)
  texeldb_public_library(texeldb_datasets)
endif()

if(TEXELDB_BUILD_TOOLS)
  add_subdirectory(tools/cli)
  add_executable(TexelDB::cli ALIAS texeldb_cli)
  if(TEXELDB_BUILD_BENCH)
    add_subdirectory(bench)
  endif()
endif()

if(TEXELDB_BUILD_PYTHON)
  add_subdirectory(tools/python)
endif()

if(TEXELDB_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Packages.cmake)
  endif()
endif()

if(TEXELDB_BUILD_TESTS)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
