# For the sanitizers' trees, through CMAKE_PROJECT_TexelDB_INCLUDE. Their many test programs would
# each spend seconds on GoogleTest and the same standard headers, so they share one precompiled
# header. The libraries gain nothing from one, since each folder is a single unit.

function(texeldb_precompile_test_headers)
  get_property(tests GLOBAL PROPERTY TEXELDB_TEST_PROGRAMS)
  # The owner must have no definitions of its own, which the others would lack.
  set(owner async_test)
  foreach(header algorithm chrono cmath filesystem future random ranges gmock/gmock.h)
    target_precompile_headers(${owner} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
  list(REMOVE_ITEM tests ${owner})
  foreach(test IN LISTS tests)
    target_precompile_headers(${test} REUSE_FROM ${owner})
  endforeach()
endfunction()

cmake_language(DEFER CALL texeldb_precompile_test_headers)
