if(NOT TARGET texeldb_cli OR BUILD_SHARED_LIBS)
  message(FATAL_ERROR "TEXELDB_BUILD_PYTHON needs TEXELDB_BUILD_TOOLS, and static libraries")
endif()

if(TEXELDB_TEST_PYTHON AND NOT DEFINED Python_EXECUTABLE)
  set(Python_EXECUTABLE ${TEXELDB_TEST_PYTHON})
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# From Python 3.12 on, one wheel serves every later version.
nanobind_add_module(texeldb_python STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN texeldb
  core/arrays.cpp core/calls.cpp core/cuda.cpp core/database.cpp core/module.cpp core/packs.cpp
  core/passes.cpp core/plain.cpp core/showing.cpp core/statements.cpp)
texeldb_compile_by_folder(texeldb_python)
target_link_libraries(texeldb_python PRIVATE
  TexelDB::datasets TexelDB::texeldb texeldb_chart texeldb_learn)
# nanobind compiles its own sources here, and they are not ours to warn about.
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE -w)
  endif()
endforeach()

# With PYTHONPATH=build/python, the package can be imported without installing it.
set(package ${PROJECT_BINARY_DIR}/python/texeldb)
set_target_properties(texeldb_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/texeldb texeldb/*.*)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/texeldb/${source} ${package}/${source}
       SYMBOLIC COPY_ON_ERROR)
endforeach()

if(SKBUILD)
  set_target_properties(texeldb_python texeldb_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS texeldb_python LIBRARY DESTINATION texeldb)
  install(TARGETS texeldb_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
