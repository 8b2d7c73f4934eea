texeldb_add_test(runtime_test SOURCES runtime_test.cpp LIBRARIES TexelDB::runtime)
target_compile_definitions(runtime_test PRIVATE TEXELDB_TEST_PACKS="${PROJECT_SOURCE_DIR}/tests/packs")
add_test(NAME runtime_test_on_host COMMAND runtime_test --gtest_brief=1)
set_tests_properties(runtime_test_on_host PROPERTIES ENVIRONMENT TEXELDB_DEVICE=host)

texeldb_add_test(files_test SOURCES files_test.cpp LIBRARIES texeldb_base)

# A whole build has this among the engine's tests.
if(TEXELDB_RUNTIME_ONLY)
  texeldb_add_test(host_test SOURCES ../engine/host_test.cpp LIBRARIES oracle texeldb_boost_headers)
  target_include_directories(host_test PRIVATE $<TARGET_PROPERTY:texeldb_host,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(host_test PRIVATE texeldb_fmt_headers)
endif()

if(MINGW AND BUILD_SHARED_LIBS)
  add_test(NAME dll_test COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/dll_test.py
           ${CMAKE_OBJDUMP} $<TARGET_FILE:texeldb_runtime>)
endif()
