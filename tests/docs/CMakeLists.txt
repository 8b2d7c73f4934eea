if(TEXELDB_TEST_PYTHON AND TEXELDB_INSTALL AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize|coverage")
  set(environment ${TEXELDB_TEST_ENVIRONMENT} TEXELDB_BUILD=${PROJECT_BINARY_DIR})
  set(compilers CC=set:${CMAKE_C_COMPILER} CXX=set:${CMAKE_CXX_COMPILER})
  add_test(NAME docs_test
           COMMAND ${TEXELDB_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/docs_test.py)
  set_tests_properties(docs_test PROPERTIES
    ENVIRONMENT "${environment}" ENVIRONMENT_MODIFICATION "${compilers}")

  if(TEXELDB_BUILD_PYTHON)
    add_test(NAME release_test
             COMMAND ${TEXELDB_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/release_test.py)
    set_tests_properties(release_test PROPERTIES
      ENVIRONMENT "${environment};PYTHONPATH=${PROJECT_BINARY_DIR}/python"
      ENVIRONMENT_MODIFICATION "${compilers}" LABELS install SKIP_RETURN_CODE 77 TIMEOUT 3600)
  endif()
endif()
