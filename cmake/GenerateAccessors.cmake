# texeldb_generate_accessors(target pack LANGUAGE language HEADER file TEXELS file
#                            [PORTABLE] [PREFIX prefix])
#
# Runs `texeldb header` and `texeldb texels` before the target is built, and again when the pack
# changes. The two files are relative to the current binary directory, and the target's sources may
# include the header by its name. The pack may be the output of a custom command in this directory.
function(texeldb_generate_accessors target pack)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "PORTABLE" "LANGUAGE;HEADER;TEXELS;PREFIX" "")
  if(NOT ARG_LANGUAGE OR NOT ARG_HEADER OR NOT ARG_TEXELS OR DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: texeldb_generate_accessors(target pack LANGUAGE language "
                        "HEADER file TEXELS file [PORTABLE] [PREFIX prefix])")
  endif()
  if(NOT TARGET TexelDB::cli)
    message(FATAL_ERROR "texeldb_generate_accessors needs find_package(TexelDB COMPONENTS cli)")
  endif()
  cmake_path(ABSOLUTE_PATH pack)
  cmake_path(ABSOLUTE_PATH ARG_HEADER BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  cmake_path(ABSOLUTE_PATH ARG_TEXELS BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  cmake_path(GET ARG_HEADER PARENT_PATH header_folder)
  cmake_path(GET ARG_TEXELS PARENT_PATH texels_folder)

  set(kind "")
  if(ARG_PORTABLE)
    set(kind --portable)
  endif()
  set(header_flags --language ${ARG_LANGUAGE} ${kind})
  if(DEFINED ARG_PREFIX)
    list(APPEND header_flags --prefix ${ARG_PREFIX})
  endif()

  # A header that new data leaves as it was keeps its date, so nothing is compiled again.
  add_custom_command(OUTPUT ${ARG_TEXELS} BYPRODUCTS ${ARG_HEADER}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${header_folder} ${texels_folder}
    COMMAND TexelDB::cli header ${pack} ${header_flags} -o ${ARG_HEADER}.new
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${ARG_HEADER}.new ${ARG_HEADER}
    COMMAND ${CMAKE_COMMAND} -E rm ${ARG_HEADER}.new
    COMMAND TexelDB::cli texels ${pack} ${kind} -o ${ARG_TEXELS}
    DEPENDS ${pack} TexelDB::cli
    VERBATIM)
  cmake_path(GET ARG_HEADER FILENAME name)
  string(MAKE_C_IDENTIFIER ${target}_${name} step)
  add_custom_target(${step} DEPENDS ${ARG_TEXELS})
  add_dependencies(${target} ${step})
  target_include_directories(${target} PRIVATE ${header_folder})
endfunction()
