# Each job.EXTENSION becomes job_sources::EXTENSION. Editing one reruns this step.
set(embedded "")
foreach(extension cl cu comp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS job.${extension})
  file(READ job.${extension} text)
  string(APPEND embedded "inline constexpr const char* ${extension} = R\"job(${text})job\";\n")
endforeach()
file(CONFIGURE OUTPUT job_sources.hpp @ONLY CONTENT
     "#pragma once\nnamespace texeldb::bench::job_sources {\n@embedded@}\n")

add_executable(texeldb-bench-languages cuda.cpp job.cpp main.cpp opencl.cpp vulkan.cpp)
texeldb_compile_by_folder(texeldb-bench-languages)
target_include_directories(texeldb-bench-languages
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/examples/vulkan)
target_link_libraries(texeldb-bench-languages PRIVATE texeldb_bench Vulkan::Headers ${CMAKE_DL_LIBS})
