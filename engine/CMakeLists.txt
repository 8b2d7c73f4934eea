include(${PROJECT_SOURCE_DIR}/cmake/Parts.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/HostKernels.cmake)

add_library(texeldb)
add_library(TexelDB::texeldb ALIAS texeldb)
target_include_directories(texeldb PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(texeldb PUBLIC cxx_std_20)

texeldb_add_part(base LIBRARIES Boost::headers Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(texeldb_base PUBLIC fmt::fmt)
target_link_libraries(texeldb PRIVATE fmt::fmt)
target_include_directories(texeldb_base SYSTEM PRIVATE ${TEXELDB_XXHASH_INCLUDE_DIR})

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
texeldb_add_part(pack USES table LIBRARIES nlohmann_json::nlohmann_json)
texeldb_add_part(archive USES pack LIBRARIES HDF5::HDF5)
texeldb_add_part(layout USES table)
texeldb_add_part(plan USES table)
target_include_directories(texeldb_plan SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
texeldb_add_part(host USES layout plan LIBRARIES hwy::hwy)
set(shared search real axis blend inverse
           method_hermite method_linear method_nearest method_spline method_tetrahedral)
list(TRANSFORM shared REPLACE ".+" ${PROJECT_SOURCE_DIR}/kernels/accessors/\\0.cl)
texeldb_specialise_for_host(${CMAKE_CURRENT_BINARY_DIR}/generated/host
                            ${shared} ${CMAKE_CURRENT_SOURCE_DIR}/host/methods.in)
target_include_directories(texeldb_host SYSTEM PRIVATE
  ${PROJECT_SOURCE_DIR}/kernels ${CMAKE_CURRENT_BINARY_DIR}/generated/host)
texeldb_add_part(sql USES plan)
texeldb_add_part(accessors USES layout)
texeldb_add_part(codegen USES accessors plan)
texeldb_add_part(device USES accessors LIBRARIES OpenCL::OpenCL)
target_link_libraries(texeldb_device PRIVATE texeldb_opencl)
texeldb_add_part(storage USES device layout)
texeldb_add_part(run USES codegen host pack sql storage)
texeldb_add_part(learn USES storage)
target_include_directories(texeldb_learn SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
texeldb_add_part(probe USES storage)
texeldb_add_part(tune USES probe run)
texeldb_add_part(api USES archive tune)
texeldb_add_part(c USES base)

foreach(part device api c)
  target_compile_definitions(texeldb_${part} PRIVATE TEXELDB_VERSION="${PROJECT_VERSION}")
endforeach()

# These parts run once for each kernel or call, never for each row, so size beats speed.
foreach(part sql accessors codegen device storage probe tune api c)
  target_compile_options(texeldb_${part} PRIVATE
    $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MSVC}>>>:-O1>)
endforeach()
