texeldb_add_test(bench_tests
  SOURCES harness_test.cpp launch_test.cpp program_test.cpp
  LIBRARIES texeldb_bench texeldb_json_headers)
texeldb_compile_by_folder(bench_tests)
# `startup` starts its own program again, so its test runs the real one.
set_tests_properties(bench_tests PROPERTIES LABELS slow)
add_dependencies(bench_tests texeldb-bench)
target_compile_definitions(bench_tests PRIVATE TEXELDB_BENCH="$<TARGET_FILE:texeldb-bench>")

if(NOT BUILD_SHARED_LIBS)
  texeldb_add_test(staging_test SOURCES staging_test.cpp LIBRARIES TexelDB::texeldb texeldb_base)
endif()

find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME bench_scripts
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/scripts_test.py)
  set_tests_properties(bench_scripts PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench)
endif()

if(TEXELDB_TEST_PYTHON)
  add_test(NAME bench_report
           COMMAND ${TEXELDB_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/report_test.py)
  add_test(NAME bench_tuning
           COMMAND ${TEXELDB_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/tuning_test.py)
  add_test(NAME bench_shapes
           COMMAND ${TEXELDB_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/shapes_test.py)
  set(environment ${TEXELDB_TEST_ENVIRONMENT}
      PYTHONPATH=${PROJECT_SOURCE_DIR}/bench:${PROJECT_BINARY_DIR}/python
      TEXELDB_BENCH=$<TARGET_FILE:texeldb-bench> TEXELDB_CLI=$<TARGET_FILE:texeldb_cli>)
  set_tests_properties(bench_report bench_tuning bench_shapes PROPERTIES ENVIRONMENT "${environment}")
endif()

# It fails if any answer is wrong. Without a card, the CUDA jobs are compiled and then skipped.
if(TARGET texeldb-bench-languages)
  set(small --scale 0.00001 --storage buffer)
  if(TEXELDB_GLSLANG)
    add_test(NAME bench_languages COMMAND texeldb-bench-languages opencl vulkan ${small})
    set_tests_properties(bench_languages PROPERTIES ENVIRONMENT "${TEXELDB_TEST_ENVIRONMENT}")
  endif()
  if(TEXELDB_NVCC)
    cmake_path(GET TEXELDB_NVCC PARENT_PATH nvcc_folder)
    add_test(NAME bench_languages_cuda COMMAND texeldb-bench-languages cuda ${small})
    set_tests_properties(bench_languages_cuda PROPERTIES LABELS cuda
      ENVIRONMENT "${TEXELDB_TEST_ENVIRONMENT}"
      ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${nvcc_folder})
  endif()
endif()
