# texeldb_public_library(target): a library that applications link, static or shared.
#
# Outside Windows both kinds compile with the same command lines, so a compiler cache serves both.
function(texeldb_public_library target)
  set(export_symbols "")
  if(WIN32)
    set(export_symbols TEXELDB_BUILDING_SHARED)
  endif()
  # Inline C++ in the headers ties a program to the minor version that it was built with.
  set_target_properties(${target} PROPERTIES
    DEFINE_SYMBOL "${export_symbols}"
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

  if(BUILD_SHARED_LIBS AND UNIX AND NOT APPLE)
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${exports})
  endif()
endfunction()
