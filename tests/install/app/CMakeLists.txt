# An application of TexelDB, in LANGUAGES C, CXX or both. It fetches TEXELDB_URL if that is set, and
# otherwise finds an installed package.
cmake_minimum_required(VERSION 3.22)
project(job LANGUAGES ${LANGUAGES})

if(TEXELDB_URL)
  # This test's own trick: compiled from a folder laid out as the main build is, TexelDB comes out
  # of ccache.
  set(fetched ${CMAKE_CURRENT_SOURCE_DIR}/../fetched)
  if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER env -C ${fetched}/build ${CCACHE})
  endif()

  include(FetchContent)
  FetchContent_Declare(TexelDB GIT_REPOSITORY ${TEXELDB_URL} GIT_TAG main
                       SOURCE_DIR ${fetched} BINARY_DIR ${fetched}/build)
  FetchContent_MakeAvailable(TexelDB)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
else()
  find_package(TexelDB 0.1 REQUIRED ${COMPONENTS})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

if(NOT TARGET TexelDB::texeldb)
  add_executable(reader reader.c)
  target_link_libraries(reader PRIVATE TexelDB::runtime)
  return()
endif()

find_package(OpenCL REQUIRED)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)
add_compile_options(-O0 -Wall -Wextra -pedantic-errors -Werror)

if(C IN_LIST LANGUAGES)
  add_executable(job_c job.c)
  target_link_libraries(job_c PRIVATE TexelDB::texeldb OpenCL::OpenCL)
  # Without these the compiler would excuse the header as a system one.
  set_target_properties(job_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF NO_SYSTEM_FROM_IMPORTED ON)
endif()

if(CXX IN_LIST LANGUAGES)
  add_executable(job_cpp job.cpp)
  target_link_libraries(job_cpp PRIVATE TexelDB::texeldb OpenCL::OpenCL)
  if(TARGET TexelDB::cli)
    set(PACK ${CMAKE_CURRENT_BINARY_DIR}/airports.texel)
    add_custom_command(OUTPUT ${PACK}
      COMMAND TexelDB::cli pack ${PACK} ${CMAKE_CURRENT_SOURCE_DIR}/airports.csv --key iata)
  endif()
  texeldb_embed_pack(job_cpp airports ${PACK})
endif()

if(TARGET TexelDB::datasets)
  add_executable(count_rows count_rows.cpp)
  target_link_libraries(count_rows PRIVATE TexelDB::datasets)
endif()
