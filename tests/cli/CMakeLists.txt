texeldb_add_test(cli_test
  SOURCES accessors_test.cpp files_test.cpp kinds_test.cpp lookup_test.cpp pack_test.cpp
          plot_test.cpp probe_test.cpp query_test.cpp shell.cpp
  LIBRARIES TexelDB::texeldb texeldb_json_headers)
texeldb_compile_by_folder(cli_test)
target_compile_definitions(cli_test PRIVATE TEXELDB_CMAKE="${CMAKE_COMMAND}"
  TEXELDB_TEST_PACKS="${PROJECT_SOURCE_DIR}/tests/packs"
  TEXELDB_GENERATOR="${CMAKE_GENERATOR}" TEXELDB_CMAKE_FOLDER="${PROJECT_SOURCE_DIR}/cmake")
texeldb_add_test(cli_answers_test SOURCES answers_test.cpp shell.cpp LIBRARIES TexelDB::texeldb)

add_dependencies(cli_test texeldb_cli)
add_dependencies(cli_answers_test texeldb_cli)
set_source_files_properties(shell.cpp PROPERTIES
  COMPILE_DEFINITIONS "TEXELDB_BUILT_CLI=\"$<TARGET_FILE:texeldb_cli>\"")
# It builds the most kernels, so it should start first.
set_tests_properties(cli_answers_test PROPERTIES COST 1000 LABELS slow)

if(TEXELDB_TEST_PYTHON)
  add_test(NAME cli_scipy_test
           COMMAND ${TEXELDB_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/scipy_test.py)
  set_tests_properties(cli_scipy_test PROPERTIES
    ENVIRONMENT "${TEXELDB_TEST_ENVIRONMENT};TEXELDB_CLI=$<TARGET_FILE:texeldb_cli>")
endif()
