find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

# Each kernels/NAME.cl becomes kernels::NAME in kernels.hpp. Editing one reruns this step.
set(embedded "")
foreach(name bag bare gather key search sampler sampler_plain sampler_walk trilinear
             trilinear_own)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${name}.cl)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND embedded "inline constexpr const char* ${name} = R\"cl(${text})cl\";\n")
endforeach()
file(CONFIGURE OUTPUT generated/kernels.hpp @ONLY CONTENT
     "#pragma once\nnamespace texeldb::bench::kernels {\n@embedded@}\n")

file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp workloads/*.cpp)
add_library(texeldb_bench STATIC program.cpp ${sources})
texeldb_compile_by_folder(texeldb_bench)
target_include_directories(texeldb_bench
  PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_definitions(texeldb_bench
  PUBLIC CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
target_link_libraries(texeldb_bench
  PUBLIC TexelDB::texeldb texeldb_base texeldb_opencl OpenMP::OpenMP_CXX
  PRIVATE texeldb_chart ${CMAKE_DL_LIBS} Boost::program_options texeldb_json_headers)

add_executable(texeldb-bench main.cpp)
target_link_libraries(texeldb-bench PRIVATE texeldb_bench)

find_package(Vulkan QUIET)
if(Vulkan_FOUND AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(languages)
endif()
