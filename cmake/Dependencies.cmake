find_package(Threads REQUIRED)
find_package(OpenCL)
if(NOT OpenCL_FOUND)
  message(FATAL_ERROR "Building TexelDB needs CL/cl.h and the OpenCL loader; it needs no driver. "
          "On Debian or Ubuntu: apt-get install ocl-icd-opencl-dev. "
          "Elsewhere, set OpenCL_INCLUDE_DIR and OpenCL_LIBRARY.")
endif()
find_path(TEXELDB_CLHPP_INCLUDE_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
if(NOT TEXELDB_CLHPP_INCLUDE_DIR)
  message(FATAL_ERROR "Building TexelDB needs CL/opencl.hpp, OpenCL's C++ bindings. "
          "On Debian or Ubuntu: apt-get install opencl-clhpp-headers. "
          "Elsewhere, set TEXELDB_CLHPP_INCLUDE_DIR to the folder that holds CL.")
endif()
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(TEXELDB_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# OpenCL 1.2 is the floor: nothing newer may be called.
add_library(texeldb_opencl INTERFACE)
target_link_libraries(texeldb_opencl INTERFACE OpenCL::OpenCL)
target_include_directories(texeldb_opencl SYSTEM INTERFACE ${TEXELDB_CLHPP_INCLUDE_DIR})
target_compile_definitions(texeldb_opencl INTERFACE CL_TARGET_OPENCL_VERSION=120)
