texeldb_add_test(table_test SOURCES grid_building_test.cpp pack_test.cpp table_test.cpp LIBRARIES TexelDB::texeldb)
texeldb_compile_by_folder(table_test)
target_compile_definitions(table_test PRIVATE TEXELDB_TEST_PACKS="${PROJECT_SOURCE_DIR}/tests/packs")

foreach(topic rows search grid large kernel build buffers async statement aggregate exact options
              conversion portable update routing)
  texeldb_add_test(${topic}_test SOURCES ${topic}_test.cpp LIBRARIES oracle texeldb_opencl)
endforeach()

target_sources(grid_test PRIVATE coordinates_test.cpp grid_layouts_test.cpp)
set_tests_properties(large_test conversion_test PROPERTIES LABELS slow)

# Two thirds of these tests' kernels are for images.
foreach(topic rows search grid)
  set(images "*/image:*/image_buffer")
  set_property(TEST ${topic}_test APPEND PROPERTY ENVIRONMENT "GTEST_FILTER=-${images}")
  add_test(NAME ${topic}_test_on_images COMMAND ${topic}_test --gtest_brief=1 --gtest_filter=${images})
  set_tests_properties(${topic}_test_on_images PROPERTIES
    ENVIRONMENT "${TEXELDB_TEST_ENVIRONMENT}" LABELS slow TIMEOUT 1800)
endforeach()

# A hundred more kernels, which other drivers and the sanitizers are spared.
set_property(TEST conversion_test APPEND PROPERTY ENVIRONMENT "GTEST_FILTER=-*.Slowly*")
add_test(NAME conversion_test_of_every_pair
         COMMAND conversion_test --gtest_brief=1 --gtest_filter=*.Slowly*)
set_tests_properties(conversion_test_of_every_pair PROPERTIES
  ENVIRONMENT "${TEXELDB_TEST_ENVIRONMENT}" LABELS slow TIMEOUT 1800)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_executable(cache_user cache_user.cpp)
  target_link_libraries(cache_user PRIVATE TexelDB::texeldb texeldb_opencl ${CMAKE_DL_LIBS})
  # It calls OpenCL only by way of the engine.
  target_link_options(cache_user PRIVATE LINKER:--no-as-needed)
  set_target_properties(cache_user PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  texeldb_add_test(cache_test SOURCES cache_test.cpp LIBRARIES TexelDB::texeldb)
  add_dependencies(cache_test cache_user)
  target_compile_definitions(cache_test PRIVATE TEXELDB_CACHE_USER="$<TARGET_FILE:cache_user>")
endif()

# A shared library hides what these tests look at.
if(NOT BUILD_SHARED_LIBS)
  texeldb_add_test(internals_test SOURCES internals_test.cpp LIBRARIES TexelDB::texeldb texeldb_tune)
  texeldb_add_test(host_test SOURCES host_test.cpp LIBRARIES oracle texeldb_host texeldb_boost_headers)
  texeldb_add_test(texels_test SOURCES texels_test.cpp LIBRARIES TexelDB::texeldb texeldb_storage)
  texeldb_add_test(probe_test SOURCES probe_test.cpp LIBRARIES TexelDB::texeldb texeldb_tune)
endif()

# Oclgrind finds reads out of range and data races, and changes NaNs in float images as a card may.
# It reports on standard error and does not fail by itself. Its clFlush blocks, so a queue that is
# held up never moves.
find_program(TEXELDB_OCLGRIND oclgrind)
if(TEXELDB_OCLGRIND)
  # It cannot run the funnel shifts and the marks of aliasing that optimising and inlining leave in
  # some of these tests' kernels.
  set(kernel_options --build-options "-cl-opt-disable -D__attribute__(x)=")
  set(aggregate_options ${kernel_options})
  foreach(topic rows search grid kernel statement aggregate)
    add_test(NAME ${topic}_test_on_oclgrind
             COMMAND ${TEXELDB_OCLGRIND} --data-races ${${topic}_options} $<TARGET_FILE:${topic}_test>
                     --gtest_brief=1 --gtest_filter=-*/host:OwnQueue.*)
    set_tests_properties(${topic}_test_on_oclgrind PROPERTIES
      ENVIRONMENT "${TEXELDB_TEST_ENVIRONMENT}"
      FAIL_REGULAR_EXPRESSION "Invalid (read|write)|[Dd]ata race|divergence|OCLGRIND FATAL|Kernel:"
      LABELS oclgrind
      TIMEOUT 1800)
  endforeach()
endif()
