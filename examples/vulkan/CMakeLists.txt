cmake_minimum_required(VERSION 3.22)
project(WindForce LANGUAGES C CXX)
if(NOT TARGET TexelDB::cli)
  find_package(TexelDB REQUIRED COMPONENTS cli)
endif()
find_package(Vulkan REQUIRED)
find_program(GLSLANG glslangValidator REQUIRED)

add_executable(wind_force wind_force.cpp wind_force.spv)
target_compile_features(wind_force PRIVATE cxx_std_20)
target_link_libraries(wind_force PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})

# The table becomes a pack, the pack a header and texels, and the header part of the shader.
set(table ${CMAKE_CURRENT_SOURCE_DIR}/beaufort.csv)
set(shader ${CMAKE_CURRENT_SOURCE_DIR}/wind_force.comp)
set(here ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT ${here}/beaufort.texel DEPENDS ${table} VERBATIM
  COMMAND TexelDB::cli pack beaufort.texel ${table} --range least,most --half-open
          --type least=float32,most=float32,force=int32)
texeldb_generate_accessors(wind_force ${here}/beaufort.texel
  LANGUAGE glsl HEADER beaufort.glsl TEXELS beaufort.bin)
add_custom_command(OUTPUT wind_force.spv DEPENDS ${shader} ${here}/beaufort.glsl VERBATIM
  COMMAND ${GLSLANG} -V --quiet -I${here} ${shader} -o wind_force.spv)
