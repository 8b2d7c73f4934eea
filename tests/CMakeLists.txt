add_subdirectory(oracle)
add_subdirectory(engine)
add_subdirectory(c)
add_subdirectory(runtime)
add_subdirectory(examples)

if(CMAKE_Fortran_COMPILER)
  add_subdirectory(fortran)
endif()

if(TEXELDB_TEST_PYTHON)
  add_test(NAME seam_test
           COMMAND ${TEXELDB_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/engine/seam_test.py)
endif()

if(TEXELDB_BUILD_TOOLS)
  add_subdirectory(datasets)
  add_subdirectory(cli)
  add_subdirectory(install)
  add_subdirectory(docs)
  add_subdirectory(sql)
endif()

# These look inside the library, and need a loader that reads OPENCL_LAYERS.
if(TEXELDB_BUILD_TOOLS AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT BUILD_SHARED_LIBS)
  add_subdirectory(faults)
  add_subdirectory(fuzz)
endif()

find_path(TEXELDB_VULKAN_INCLUDE_DIR vulkan/vulkan_raii.hpp)
if(UNIX AND TEXELDB_VULKAN_INCLUDE_DIR)
  add_subdirectory(languages)
endif()

if(TARGET texeldb_bench)
  add_subdirectory(bench)
endif()

if(TEXELDB_BUILD_PYTHON AND TEXELDB_TEST_PYTHON)
  add_subdirectory(python)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_subdirectory(cuda)
    add_subdirectory(cards)
  endif()
endif()
