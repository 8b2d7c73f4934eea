cmake_minimum_required(VERSION 3.22)
project(GradeLive LANGUAGES C CXX)
if(NOT TARGET TexelDB::datasets)
  find_package(TexelDB REQUIRED COMPONENTS datasets)
endif()
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

add_executable(grade_live grade_live.cpp)
target_link_libraries(grade_live PRIVATE TexelDB::datasets OpenGL::OpenGL OpenGL::EGL)
