# texeldb_embed_pack(target name file): links a pack's bytes into a program or library.
#
# The target's sources may then include "NAME.h", which declares `const unsigned char NAME[]` and
# `const size_t NAME_size`. The file may be the output of a custom command in the same directory.
function(texeldb_embed_pack target name file)
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "texeldb_embed_pack: the name '${name}' must be a C identifier")
  endif()
  cmake_path(ABSOLUTE_PATH file)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_packs)
  set(writer ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/WritePackSource.cmake)

  file(CONFIGURE OUTPUT ${folder}/${name}.h @ONLY CONTENT [[
#pragma once
#include <stddef.h>
#ifdef __cplusplus
extern "C" {
#endif
extern const unsigned char @name@[];
extern const size_t @name@_size;
#ifdef __cplusplus
}
#endif
]])

  set(source ${folder}/${name}.cpp)
  if(CMAKE_C_COMPILER_LOADED)
    set(source ${folder}/${name}.c)
  endif()
  add_custom_command(OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DPACK=${file} -DOUTPUT=${source}
            -DFORMAT=${CMAKE_EXECUTABLE_FORMAT} -P ${writer}
    DEPENDS ${file} ${writer}
    VERBATIM)
  # Link-time optimisation cannot see symbols that only assembly defines.
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -fno-lto)
  endif()
  target_sources(${target} PRIVATE ${source})
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
