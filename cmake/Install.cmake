include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(TEXELDB_CONFIG_FOLDER ${CMAKE_INSTALL_LIBDIR}/cmake/TexelDB)
# Where the archive keeps other projects' libraries. Nothing else puts any there.
set(TEXELDB_BUNDLE_FOLDER ${CMAKE_INSTALL_LIBDIR}/texeldb)

# Lets an installed target find its libraries wherever the whole tree is moved.
function(texeldb_find_libraries_from target folder)
  file(RELATIVE_PATH to_libraries ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
  set(origin $ORIGIN)
  if(APPLE)
    set(origin @loader_path)
  elseif(UNIX)
    # Unlike a RUNPATH, an RPATH also serves the libraries that the bundled ones need.
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  endif()
  cmake_path(APPEND origin ${to_libraries} OUTPUT_VARIABLE libraries)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${libraries} ${libraries}/texeldb)
endfunction()

# Each component has an export file of its own, so that an application needs only the
# dependencies of those that it asks for.
function(texeldb_install_component target component)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${component})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    texeldb_find_libraries_from(${target} ${CMAKE_INSTALL_FULL_BINDIR})
  elseif(type STREQUAL "SHARED_LIBRARY")
    texeldb_find_libraries_from(${target} ${CMAKE_INSTALL_FULL_LIBDIR})
  endif()
  set(dependency_set "")
  if(NOT CMAKE_CROSSCOMPILING)
    set(dependency_set RUNTIME_DEPENDENCY_SET texeldb_dependencies)
  endif()
  install(TARGETS ${target} EXPORT TexelDB-${component} ${dependency_set}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT TexelDB-${component} NAMESPACE TexelDB:: FILE ${component}-targets.cmake
          DESTINATION ${TEXELDB_CONFIG_FOLDER})
endfunction()

# Only one kind of library is installed, so plain `pkg-config --libs` gives all that it needs.
function(texeldb_install_pkg_config name library)
  cmake_parse_arguments(ARG "" "" "REQUIRES;STATIC_REQUIRES;STATIC_LIBS" ${ARGN})
  set(requires ${ARG_REQUIRES})
  set(libs -l${library})
  if(NOT BUILD_SHARED_LIBS)
    list(APPEND requires ${ARG_STATIC_REQUIRES})
    list(APPEND libs ${ARG_STATIC_LIBS})
  endif()
  list(JOIN requires " " requires)
  list(JOIN libs " " libs)
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
       ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/texeldb.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "^((std)?c\\+\\+|m)$")
list(TRANSFORM cxx_runtime PREPEND -l)

set(system_libraries ${CMAKE_DL_LIBS})
list(TRANSFORM system_libraries PREPEND -l)
list(APPEND system_libraries ${cxx_runtime} ${CMAKE_THREAD_LIBS_INIT})

texeldb_install_component(texeldb_runtime runtime)
texeldb_install_pkg_config(texeldb-runtime texeldb_runtime STATIC_LIBS ${system_libraries})
if(TARGET texeldb)
  texeldb_install_component(texeldb texeldb)
  texeldb_install_pkg_config(texeldb texeldb STATIC_REQUIRES hdf5 STATIC_LIBS ${system_libraries})
endif()
install(DIRECTORY engine/include/ TYPE INCLUDE)
# A compiled Fortran module suits only one compiler, so the application compiles the source.
install(DIRECTORY tools/fortran/ DESTINATION ${TEXELDB_CONFIG_FOLDER})

if(TARGET texeldb_datasets)
  texeldb_install_component(texeldb_datasets datasets)
  texeldb_install_pkg_config(texeldb-datasets texeldb_datasets
    REQUIRES texeldb
    STATIC_REQUIRES zlib libzip expat netcdf tomlplusplus)
  install(DIRECTORY datasets/include/ TYPE INCLUDE)
endif()

if(TARGET texeldb_cli)
  texeldb_install_component(texeldb_cli cli)
endif()

configure_package_config_file(cmake/TexelDBConfig.cmake.in TexelDBConfig.cmake
  INSTALL_DESTINATION ${TEXELDB_CONFIG_FOLDER}
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(TexelDBConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/TexelDBConfig.cmake
              ${PROJECT_BINARY_DIR}/TexelDBConfigVersion.cmake
              cmake/EmbedPack.cmake cmake/GenerateAccessors.cmake cmake/WritePackSource.cmake
        DESTINATION ${TEXELDB_CONFIG_FOLDER})

set(TEXELDB_DOC_FOLDER ${CMAKE_INSTALL_DATAROOTDIR}/doc/texeldb)
install(FILES LICENSE README.md DESTINATION ${TEXELDB_DOC_FOLDER})
install(DIRECTORY docs examples DESTINATION ${TEXELDB_DOC_FOLDER} PATTERN __pycache__ EXCLUDE)
