cmake_minimum_required(VERSION 3.22)
project(Track LANGUAGES C CXX CUDA)
find_package(TexelDB REQUIRED COMPONENTS cli)

add_executable(track track.cu)
target_compile_features(track PRIVATE cuda_std_17)

# The header is portable, so the program also reads the texels of any later map with these columns.
set(map ${CMAKE_CURRENT_SOURCE_DIR}/bottle.csv)
set(pack ${CMAKE_CURRENT_BINARY_DIR}/bottle.texel)
add_custom_command(OUTPUT ${pack} DEPENDS ${map} VERBATIM
  COMMAND TexelDB::cli pack ${pack} ${map} --table field --axes x,y,z --precision f32)
texeldb_generate_accessors(track ${pack} LANGUAGE cuda PORTABLE HEADER field.cuh TEXELS bottle.bin)
