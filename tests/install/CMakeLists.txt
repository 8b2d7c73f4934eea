# Never built: it gives the linter the application's compile commands.
add_library(installed_app OBJECT EXCLUDE_FROM_ALL app/count_rows.cpp app/job.c app/job.cpp app/reader.c)
target_link_libraries(installed_app PRIVATE TexelDB::datasets texeldb_opencl)
texeldb_embed_pack(installed_app airports ${PROJECT_SOURCE_DIR}/tests/packs/version-1.texel)

# An application would need the same flags to link an instrumented library.
if(NOT TEXELDB_TEST_PYTHON OR NOT TEXELDB_INSTALL OR CMAKE_CXX_FLAGS MATCHES "sanitize|coverage")
  return()
endif()

set(environment ${TEXELDB_TEST_ENVIRONMENT}
    "TEXELDB_BUILD=${PROJECT_BINARY_DIR}" "TEXELDB_CLI=$<TARGET_FILE:texeldb_cli>")
foreach(case Installed Shared Fetched OtherSystems)
  string(TOLOWER install_${case} name)
  add_test(NAME ${name}
           COMMAND ${TEXELDB_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/install_test.py ${case})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 3600 LABELS install)
endforeach()
