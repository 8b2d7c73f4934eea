# python_test(name files...): one pytest process, one CTest entry.
function(python_test name)
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${TEXELDB_TEST_PYTHON} -m pytest --quiet -rs ${ARGN})
  set(environment ${TEXELDB_TEST_ENVIRONMENT}
      PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/python
      PYTHONPYCACHEPREFIX=${PROJECT_BINARY_DIR}/pycache
      TEXELDB_CLI=$<TARGET_FILE:texeldb_cli>
      TEXELDB_CXX=${CMAKE_CXX_COMPILER}
      TEXELDB_WARNINGS_AS_ERRORS=${TEXELDB_WARNINGS_AS_ERRORS})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 3600)
endfunction()

python_test(python_test --ignore=install_test.py)
python_test(python_install_test install_test.py)
# They take longest, so they should not be the last to start.
set_tests_properties(python_test python_install_test PROPERTIES COST 800)
set_tests_properties(python_install_test PROPERTIES LABELS install)
