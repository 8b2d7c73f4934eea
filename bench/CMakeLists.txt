find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

# Each kernels/NAME.cl becomes kernels::NAME in kernels.hpp. Editing one reruns this step.
set(embedded "")
foreach(name bag bare gather key search sampler sampler_plain sampler_walk trilinear)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${name}.cl)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(APPEND embedded "inline constexpr const char* ${name} = R\"cl(${text})cl\";\n")
endforeach()
file(CONFIGURE OUTPUT generated/kernels.hpp @ONLY CONTENT
     "#pragma once\nnamespace texeldb::bench::kernels {\n@embedded@}\n")

add_library(texeldb_bench STATIC
  harness/batch.cpp
  harness/check.cpp
  harness/host_race.cpp
  harness/launch_log.cpp
  harness/opencl.cpp
  harness/process.cpp
  harness/race.cpp
  harness/report.cpp
  harness/settings.cpp
  harness/timeline.cpp
  program.cpp
  workloads/budget.cpp
  workloads/first_answer.cpp
  workloads/key.cpp
  workloads/latency.cpp
  workloads/limits.cpp
  workloads/rows.cpp
  workloads/sampler.cpp
  workloads/sampler_table.cpp
  workloads/search.cpp
  workloads/star.cpp
  workloads/star_data.cpp
  workloads/startup.cpp
  workloads/startup_tables.cpp
  workloads/stream.cpp
  workloads/sustain.cpp
  workloads/sweep.cpp
  workloads/trilinear.cpp
  workloads/workloads.cpp)
texeldb_compile_by_folder(texeldb_bench)
target_include_directories(texeldb_bench
  PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(texeldb_bench
  PUBLIC TexelDB::texeldb texeldb_base texeldb_opencl OpenMP::OpenMP_CXX
  PRIVATE ${CMAKE_DL_LIBS} Boost::program_options nlohmann_json::nlohmann_json)

add_executable(texeldb-bench main.cpp)
target_link_libraries(texeldb-bench PRIVATE texeldb_bench)
