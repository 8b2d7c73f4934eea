add_library(fault_layer SHARED disguise.cpp layer.cpp ledger.cpp)
target_include_directories(fault_layer PRIVATE ${PROJECT_SOURCE_DIR}/tests ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(fault_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)

add_library(fault_rig STATIC rig.cpp)
target_link_libraries(fault_rig PUBLIC texeldb_device texeldb_opencl fault_layer)

add_library(pack_specimens STATIC exercise.cpp specimens.cpp)
target_link_libraries(pack_specimens PUBLIC texeldb_pack)

foreach(library fault_rig pack_specimens)
  target_include_directories(${library} PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${library} PUBLIC TexelDB::texeldb GTest::gmock)
  target_compile_options(${library} PRIVATE -O0)
endforeach()

texeldb_add_test(pack_faults_test
  SOURCES limits_test.cpp nonsense_test.cpp writing_test.cpp
  LIBRARIES pack_specimens HDF5::HDF5 texeldb_json_headers)
texeldb_add_test(device_faults_test
  SOURCES embedded_device_test.cpp failing_device_test.cpp feeble_device_test.cpp queues_test.cpp
          small_batches_test.cpp wrong_device_test.cpp
  LIBRARIES fault_rig)
# It builds many kernels, so it should start early.
set_tests_properties(device_faults_test PROPERTIES COST 700)
texeldb_add_test(threads_test SOURCES thread_limit_test.cpp threads_test.cpp LIBRARIES fault_rig)

texeldb_add_test(command_faults_test
  SOURCES commands_test.cpp ../cli/shell.cpp
  LIBRARIES TexelDB::texeldb)
add_dependencies(command_faults_test fault_layer texeldb_cli)
set_source_files_properties(../cli/shell.cpp PROPERTIES
  COMPILE_DEFINITIONS "TEXELDB_BUILT_CLI=\"$<TARGET_FILE:texeldb_cli>\"")

# What is measured on a disguised device must not guide the other tests.
set_property(TEST command_faults_test device_faults_test threads_test APPEND PROPERTY ENVIRONMENT
  "OPENCL_LAYERS=$<TARGET_FILE:fault_layer>" "TEXELDB_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")
