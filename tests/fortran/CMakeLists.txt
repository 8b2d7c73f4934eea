add_executable(fortran_module_test module_test.f90 ${TexelDB_FORTRAN_MODULE})
target_link_libraries(fortran_module_test PRIVATE TexelDB::texeldb)
set_target_properties(fortran_module_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  # gfortran takes an array that an assignment allocates for an uninitialised one.
  target_compile_options(fortran_module_test PRIVATE -std=f2018 -fcheck=bounds -Wno-uninitialized)
endif()
add_test(NAME fortran_module_test
         COMMAND fortran_module_test ${PROJECT_SOURCE_DIR}/tests/packs/version-2.texel)
set_tests_properties(fortran_module_test PROPERTIES ENVIRONMENT "${TEXELDB_TEST_ENVIRONMENT}")
