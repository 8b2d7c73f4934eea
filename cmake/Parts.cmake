# texeldb_add_part(name [USES parts...] [LIBRARIES targets...] [ONLY_IN library])
#
# One part of the engine: every source in the folder of that name. Its headers are included as
# "name/header.hpp", through a folder of its own that holds only a link to it, so a part can include
# nothing but the parts that it names. It goes into each of the `engine_libraries`, or only into one.
function(texeldb_add_part name)
  cmake_parse_arguments(ARG "" "ONLY_IN" "USES;LIBRARIES" ${ARGN})
  set(view ${CMAKE_CURRENT_BINARY_DIR}/parts/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${view}/${name} SYMBOLIC RESULT link_error)
  if(link_error)
    set(view ${CMAKE_CURRENT_SOURCE_DIR}) # Without symbolic links, every part sees every other.
  endif()

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(TRANSFORM ARG_USES PREPEND texeldb_)
  add_library(texeldb_${name} OBJECT ${sources})
  texeldb_compile_by_folder(texeldb_${name})
  target_include_directories(texeldb_${name} PUBLIC ${view} ${CMAKE_CURRENT_SOURCE_DIR}/include)
  target_link_libraries(texeldb_${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_LIBRARIES})
  if(BUILD_SHARED_LIBS AND WIN32)
    target_compile_definitions(texeldb_${name} PRIVATE TEXELDB_BUILDING_SHARED)
  endif()

  # Whoever links a static library should not have to find those that are only headers.
  list(FILTER ARG_LIBRARIES EXCLUDE REGEX "_headers$")
  if(NOT ARG_ONLY_IN)
    set(ARG_ONLY_IN ${engine_libraries})
  endif()
  foreach(library IN LISTS ARG_ONLY_IN)
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:texeldb_${name}>)
    target_link_libraries(${library} PRIVATE ${ARG_LIBRARIES})
  endforeach()
endfunction()
