# `cpack` makes a relocatable archive and, on Debian and its kin, a .deb.

# The archive alone carries the libraries that TexelDB loads. It leaves out the C and C++ runtimes:
# an OpenCL driver is loaded into the same process, and may need newer ones.
if(NOT CMAKE_CROSSCOMPILING)
  set(bundled DESTINATION ${TEXELDB_BUNDLE_FOLDER} COMPONENT bundle EXCLUDE_FROM_ALL)
  install(RUNTIME_DEPENDENCY_SET texeldb_dependencies
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so"
                        "^(api|ext)-ms-"
    POST_EXCLUDE_REGEXES "[Ss]ystem32" "^/System/" "^/usr/lib/.*\\.dylib$"
    LIBRARY ${bundled}
    FRAMEWORK ${bundled}
    RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT bundle EXCLUDE_FROM_ALL)
  install(CODE "set(bundle \"${TEXELDB_BUNDLE_FOLDER}\")
                set(notices \"${TEXELDB_DOC_FOLDER}/bundled\")
                include(\"${CMAKE_CURRENT_LIST_DIR}/BundleNotices.cmake\")"
          COMPONENT bundle EXCLUDE_FROM_ALL)
endif()

set(CPACK_GENERATOR TGZ)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_NAME texeldb)
set(CPACK_PACKAGE_VENDOR TexelDB)
if(NOT CPACK_PACKAGE_CONTACT)
  set(CPACK_PACKAGE_CONTACT TexelDB)
endif()
set(CPACK_PACKAGE_DESCRIPTION "The command line, the C and C++ libraries, and their headers.")
string(TOLOWER texeldb-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageOptions.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-opencl-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd")
if(NOT BUILD_SHARED_LIBS)
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS libhdf5-dev
         zlib1g-dev libexpat1-dev libnetcdf-dev libtomlplusplus-dev
         libzip-dev zipcmp zipmerge ziptool)
endif()

include(CPack)
