texeldb_add_test(c_api_test
  SOURCES accessors_test.cpp builder_test.cpp codes_test.cpp lookup_test.cpp misuse_test.cpp
          options_test.cpp statement_test.cpp update_test.cpp
  LIBRARIES TexelDB::texeldb texeldb_opencl)
texeldb_compile_by_folder(c_api_test)

add_library(c_other_versions OBJECT other_versions.c)
target_link_libraries(c_api_test PRIVATE c_other_versions)
