find_package(Threads REQUIRED)

# texeldb_find_headers(target header package): a library of which the engine uses only the headers.
# The runtime then needs none of them, and a cross-compiler can take the building machine's.
function(texeldb_find_headers name header package)
  string(TOUPPER TEXELDB_${name}_INCLUDE_DIR folder)
  find_path(${folder} ${header} HINTS ${OpenCL_INCLUDE_DIR})
  if(NOT ${folder})
    message(FATAL_ERROR "Building TexelDB needs ${header}. "
            "On Debian or Ubuntu: apt-get install ${package}. "
            "Elsewhere, set ${folder} to the folder that holds it.")
  endif()
  add_library(texeldb_${name}_headers INTERFACE)
  target_include_directories(texeldb_${name}_headers SYSTEM INTERFACE ${${folder}})
endfunction()

texeldb_find_headers(opencl CL/cl.h opencl-c-headers)
texeldb_find_headers(clhpp CL/opencl.hpp opencl-clhpp-headers)
texeldb_find_headers(boost boost/locale/utf.hpp libboost-dev)
texeldb_find_headers(fmt fmt/core.h libfmt-dev)
texeldb_find_headers(highway hwy/highway.h libhwy-dev)
texeldb_find_headers(json nlohmann/json.hpp nlohmann-json3-dev)
texeldb_find_headers(xxhash xxhash.h libxxhash-dev)

# The engine compiles {fmt} itself. Under another name, that cannot clash with the application's.
target_compile_definitions(texeldb_fmt_headers INTERFACE fmt=texeldb_fmt)
# OpenCL 1.2 is the floor: nothing newer may be called.
target_compile_definitions(texeldb_opencl_headers INTERFACE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(texeldb_clhpp_headers INTERFACE texeldb_opencl_headers)

if(NOT TEXELDB_RUNTIME_ONLY)
  find_package(HDF5 REQUIRED COMPONENTS C)
endif()

# For the tests and the benchmark, which call OpenCL themselves.
find_package(OpenCL QUIET)
add_library(texeldb_opencl INTERFACE)
target_link_libraries(texeldb_opencl INTERFACE OpenCL::OpenCL texeldb_clhpp_headers)
