# texeldb_compile_by_folder(target)
#
# Compiles the sources of each of the target's folders as one unit. Apart, they spend most of their
# time on the same standard headers and the same instances of templates. So within a folder, even a
# name that is private to its file must have one meaning.
function(texeldb_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TEXELDB_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
endfunction()
