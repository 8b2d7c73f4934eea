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
