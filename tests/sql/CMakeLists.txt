texeldb_add_test(sql_test SOURCES script.cpp script_test.cpp LIBRARIES TexelDB::datasets)
set_source_files_properties(script_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "TEXELDB_BUILT_IN_SCRIPTS=\"${CMAKE_CURRENT_SOURCE_DIR}/scripts\"")
# It builds many kernels, so it should start early.
set_tests_properties(sql_test PROPERTIES COST 900)

if(TEXELDB_TEST_PYTHON)
  add_test(NAME sql_duckdb_test
           COMMAND ${TEXELDB_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/duckdb_test.py
                   $<TARGET_FILE:texeldb_cli>)
  set_tests_properties(sql_duckdb_test PROPERTIES
    ENVIRONMENT "${TEXELDB_TEST_ENVIRONMENT}" LABELS slow)
endif()
