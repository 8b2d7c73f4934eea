# CPack reads this once for each generator. A .deb depends on libraries; an archive carries them.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build_folder} TexelDB bundle /)
endif()
