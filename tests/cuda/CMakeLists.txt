add_library(fake_cuda SHARED fake_driver.cpp)
target_include_directories(fake_cuda PRIVATE
  ${PROJECT_SOURCE_DIR}/engine ${PROJECT_SOURCE_DIR}/engine/include)
target_compile_features(fake_cuda PRIVATE cxx_std_20)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

python_test(fake_cuda_test fake_driver_test.py)
# The fake card computes nothing, so the storage `auto` would refuse it.
set_property(TEST fake_cuda_test APPEND PROPERTY ENVIRONMENT TEXELDB_STORAGE=buffer
  LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR} TEXELDB_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache)
