# For the sanitizers' trees, through CMAKE_PROJECT_TexelDB_INCLUDE: Clang spends much of their
# build on the same standard headers. The main build does without, so it finds missing includes.

set(TEXELDB_STANDARD_HEADERS
  <algorithm> <array> <atomic> <bit> <chrono> <cmath> <filesystem> <functional> <future> <map>
  <memory> <mutex> <numeric> <optional> <random> <ranges> <set> <span> <sstream> <string> <thread>
  <unordered_map> <variant> <vector>)
list(TRANSFORM TEXELDB_STANDARD_HEADERS REPLACE "<(.+)>" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")

# Test programs have few sources each, so they all share this one's header.
set(TEXELDB_TEST_WITH_HEADER async_test)

function(texeldb_precompile_for target)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(LENGTH sources count)

  if(target STREQUAL TEXELDB_TEST_WITH_HEADER)
    target_precompile_headers(${target} PRIVATE ${TEXELDB_STANDARD_HEADERS} <gmock/gmock.h>)
  elseif(GTest::gtest_main IN_LIST libraries)
    target_precompile_headers(${target} REUSE_FROM ${TEXELDB_TEST_WITH_HEADER})
  elseif(count GREATER 4) # Fewer do not repay it.
    target_precompile_headers(${target} PRIVATE ${TEXELDB_STANDARD_HEADERS})
  endif()
endfunction()

function(texeldb_precompile_in folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    texeldb_precompile_for(${target})
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    texeldb_precompile_in(${inner})
  endforeach()
endfunction()

cmake_language(DEFER CALL texeldb_precompile_in ${PROJECT_SOURCE_DIR})
