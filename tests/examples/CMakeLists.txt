# texeldb_check_example(name pattern arguments...). An example that finds a wrong answer stops
# before it prints its last line.
function(texeldb_check_example name pattern)
  add_test(NAME ${name}_example COMMAND ${name} ${ARGN})
  set_tests_properties(${name}_example PROPERTIES
    ENVIRONMENT "${TEXELDB_TEST_ENVIRONMENT}" PASS_REGULAR_EXPRESSION "${pattern}")
endfunction()

texeldb_check_example(own_kernel "image: 20 25 0\nimage-buffer: 20 25 0\nbuffer: 20 25 0\n")
texeldb_check_example(cross_sections "TexelDB: .* 20000 checked.*by hand: .* 20000 checked" 20000)
# A mirror ratio of 3.56 traps sqrt(1 - 1 / 3.56) of the particles, which is 85%.
texeldb_check_example(track_particles "; 8[3-6][.0-9]*% of the particles stay" 2048)

if(TARGET grade_frames AND TEXELDB_TEST_PYTHON)
  add_test(NAME grade_frames_example
           COMMAND ${TEXELDB_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/grade_frames_test.py)
  set_tests_properties(grade_frames_example PROPERTIES
    ENVIRONMENT "${TEXELDB_TEST_ENVIRONMENT};GRADE_FRAMES=$<TARGET_FILE:grade_frames>")
endif()

if(TARGET skydive)
  texeldb_check_example(skydive "the fall takes 55\\.")
endif()
if(TARGET equation_of_state)
  texeldb_check_example(equation_of_state "100000 cells agree")
endif()
if(TARGET grade_live)
  texeldb_check_example(grade_live ": 5 frames graded"
                        ${PROJECT_SOURCE_DIR}/examples/opengl/warm.cube)
endif()
if(TARGET wind_force)
  set(made ${PROJECT_BINARY_DIR}/examples/vulkan)
  texeldb_check_example(wind_force ": 41 speeds have the right force"
                        ${made}/wind_force.spv ${made}/beaufort.bin)
endif()

# The CUDA example is built against an installed TexelDB. Without a card it runs its host half.
if(TEXELDB_NVCC AND TEXELDB_INSTALL AND TARGET texeldb_cli)
  set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
  add_test(NAME cuda_example_prefix
           COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
  add_test(NAME cuda_example
           COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${PROJECT_SOURCE_DIR}/examples/cuda cuda
                   --build-generator ${CMAKE_GENERATOR}
                   --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CUDA_COMPILER=${TEXELDB_NVCC}
                   --test-command track bottle.bin)
  set(trapped "8[3-6][.0-9]*% of [0-9]+ particles stay on the map")
  set(no_card "CUDA: (no CUDA-capable device|CUDA driver version is insufficient)")
  set_tests_properties(cuda_example_prefix PROPERTIES LABELS cuda FIXTURES_SETUP example_prefix)
  set_tests_properties(cuda_example PROPERTIES LABELS cuda FIXTURES_REQUIRED example_prefix
    PASS_REGULAR_EXPRESSION "host: ${trapped}\n(card: ${trapped}|${no_card})")
endif()
