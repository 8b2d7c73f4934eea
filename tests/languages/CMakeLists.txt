texeldb_add_test(languages_test SOURCES cases.cpp languages_test.cpp trial.cpp
                 LIBRARIES TexelDB::texeldb texeldb_accessors)
target_compile_definitions(languages_test PRIVATE TEXELDB_CXX="${CMAKE_CXX_COMPILER}")
