cmake_minimum_required(VERSION 3.22)
project(Skydive LANGUAGES C CXX)
if(NOT TARGET TexelDB::cli)
  find_package(TexelDB REQUIRED COMPONENTS cli)
endif()

add_executable(skydive skydive.cpp)
target_compile_features(skydive PRIVATE cxx_std_17)

# The table becomes a pack, the pack a header and texels, and the texels part of the program.
set(table ${CMAKE_CURRENT_SOURCE_DIR}/atmosphere.csv)
set(here ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT ${here}/atmosphere.texel DEPENDS ${table} VERBATIM
  COMMAND TexelDB::cli pack atmosphere.texel ${table} --axes altitude --edge clamp --precision f32)
texeldb_generate_accessors(skydive ${here}/atmosphere.texel
  LANGUAGE cpp HEADER atmosphere.hpp TEXELS atmosphere.bin)
texeldb_embed_pack(skydive atmosphere_texels ${here}/atmosphere.bin)
