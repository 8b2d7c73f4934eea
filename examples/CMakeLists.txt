# Also a project of its own: cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
if(NOT TARGET TexelDB::texeldb)
  cmake_minimum_required(VERSION 3.22)
  project(TexelDBExamples LANGUAGES C CXX)
  find_package(TexelDB REQUIRED OPTIONAL_COMPONENTS datasets cli)
endif()
find_package(OpenCL REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(example own_kernel cross_sections track_particles)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE TexelDB::texeldb OpenCL::OpenCL)
  target_compile_definitions(${example} PRIVATE
    CL_HPP_ENABLE_EXCEPTIONS CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120)
endforeach()

if(TARGET TexelDB::datasets)
  add_executable(grade_frames grade_frames.cpp)
  target_link_libraries(grade_frames PRIVATE TexelDB::datasets)
endif()

# Each folder is a project of its own too. cuda/ is only that, since it needs another compiler.
find_package(OpenGL QUIET COMPONENTS OpenGL EGL)
find_package(Vulkan QUIET)
find_program(GLSLANG glslangValidator)
if(TARGET TexelDB::cli)
  add_subdirectory(cpp)
endif()
if(TARGET TexelDB::datasets AND OpenGL_EGL_FOUND)
  add_subdirectory(opengl)
endif()
if(TARGET TexelDB::cli AND Vulkan_FOUND AND GLSLANG)
  add_subdirectory(vulkan)
endif()
