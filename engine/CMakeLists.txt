include(${PROJECT_SOURCE_DIR}/cmake/Parts.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/HostKernels.cmake)

# The two differ in one part: only the whole library has HDF5.
add_library(texeldb_runtime)
add_library(TexelDB::runtime ALIAS texeldb_runtime)
set(engine_libraries texeldb_runtime)
if(NOT TEXELDB_RUNTIME_ONLY)
  add_library(texeldb)
  add_library(TexelDB::texeldb ALIAS texeldb)
  list(APPEND engine_libraries texeldb)
endif()
foreach(library IN LISTS engine_libraries)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_compile_features(${library} PUBLIC cxx_std_20)
  texeldb_public_library(${library})
endforeach()

texeldb_add_part(base LIBRARIES texeldb_boost_headers texeldb_xxhash_headers
                                Threads::Threads ${CMAKE_DL_LIBS} $<$<BOOL:${WIN32}>:ws2_32>)
target_link_libraries(texeldb_base PUBLIC texeldb_fmt_headers)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/kernels/*.txt)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/generated/embedded_kernels.inc)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=${embedded}
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  DEPENDS ${kernels} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  VERBATIM)
target_sources(texeldb_base PRIVATE ${embedded})
target_include_directories(texeldb_base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

texeldb_add_part(column USES base)
texeldb_add_part(table USES column)
texeldb_add_part(pack USES table LIBRARIES texeldb_json_headers)
if(NOT TEXELDB_RUNTIME_ONLY)
  texeldb_add_part(archive USES pack LIBRARIES HDF5::HDF5 ONLY_IN texeldb)
endif()
texeldb_add_part(no_archive USES pack ONLY_IN texeldb_runtime)
texeldb_add_part(layout USES table)
texeldb_add_part(plan USES table)
target_include_directories(texeldb_plan SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
texeldb_add_part(host USES layout plan LIBRARIES texeldb_highway_headers)
set(shared search real axis blend inverse asof_real asof_choice method_by_axes
           method_hermite method_linear method_nearest method_spline method_tetrahedral)
list(TRANSFORM shared REPLACE ".+" ${PROJECT_SOURCE_DIR}/kernels/accessors/\\0.cl)
texeldb_specialise_for_host(${CMAKE_CURRENT_BINARY_DIR}/generated/host
                            ${shared} ${CMAKE_CURRENT_SOURCE_DIR}/host/methods.in)
target_include_directories(texeldb_host SYSTEM PRIVATE
  ${PROJECT_SOURCE_DIR}/kernels ${CMAKE_CURRENT_BINARY_DIR}/generated/host)
texeldb_add_part(sql USES plan)
texeldb_add_part(accessors USES layout)
texeldb_add_part(codegen USES accessors plan)
texeldb_add_part(device USES accessors LIBRARIES texeldb_clhpp_headers)
texeldb_add_part(storage USES device layout)
texeldb_add_part(run USES codegen host pack sql storage)
if(NOT TEXELDB_RUNTIME_ONLY)
  texeldb_add_part(learn USES storage ONLY_IN texeldb)
  target_include_directories(texeldb_learn SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
endif()
texeldb_add_part(probe USES storage)
texeldb_add_part(tune USES probe run)
texeldb_add_part(check USES tune)
texeldb_add_part(api USES tune)
texeldb_add_part(c USES base)

foreach(part device check api c)
  target_compile_definitions(texeldb_${part} PRIVATE TEXELDB_VERSION="${PROJECT_VERSION}")
endforeach()

# These parts run once for each kernel or call, never for each row.
set(light_parts sql accessors codegen device storage probe tune check api c)
list(TRANSFORM light_parts PREPEND texeldb_)
texeldb_optimise_lightly(${light_parts})

# GCC keeps vectors on a stack that Windows does not align for them.
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_compile_options(texeldb_host PRIVATE -Wa,-muse-unaligned-vector-move)
endif()
