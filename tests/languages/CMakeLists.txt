texeldb_add_test(languages_test SOURCES cases.cpp languages_test.cpp runners.cpp trial.cpp vulkan.cpp
                 LIBRARIES TexelDB::texeldb texeldb_opencl texeldb_base ${CMAKE_DL_LIBS})
target_include_directories(languages_test PRIVATE ${PROJECT_SOURCE_DIR}/examples/vulkan)
target_include_directories(languages_test SYSTEM PRIVATE ${TEXELDB_VULKAN_INCLUDE_DIR})

set(TEXELDB_CXX ${CMAKE_CXX_COMPILER})
foreach(tool TEXELDB_CXX TEXELDB_CLANG TEXELDB_GLSLANG TEXELDB_NVCC)
  set_property(SOURCE runners.cpp APPEND PROPERTY COMPILE_DEFINITIONS ${tool}="$<$<BOOL:${${tool}}>:${${tool}}>")
endforeach()

# Compiling takes most of the time, so only a part runs by default.
set(quick "Prefix.*:Header.*/cpp:Header.*/glsl:*/cpp__*__specialised:*/cpp__positions__portable")
string(APPEND quick ":*/?lsl__keys__specialised:*/opencl__family_positions__portable")
set_property(TEST languages_test APPEND PROPERTY ENVIRONMENT "GTEST_FILTER=${quick}")

foreach(runner opencl cpp cpp_optimised cpp_clang hip_on_host hip_for_amd glsl hlsl cuda_on_host cuda cuda_texture)
  add_test(NAME languages_test_${runner}
           COMMAND languages_test --gtest_brief=1 --gtest_filter=*/${runner}:*/${runner}__*)
  set_tests_properties(languages_test_${runner} PROPERTIES
    ENVIRONMENT "${TEXELDB_TEST_ENVIRONMENT}"
    SKIP_REGULAR_EXPRESSION " 0 tests from 0 test suites"
    LABELS languages
    TIMEOUT 1800)
endforeach()
