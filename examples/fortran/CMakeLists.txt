cmake_minimum_required(VERSION 3.22)
project(EquationOfState LANGUAGES C CXX Fortran)
if(NOT TARGET TexelDB::runtime)
  find_package(TexelDB REQUIRED COMPONENTS runtime)
endif()

add_executable(equation_of_state equation_of_state.f90 ${TexelDB_FORTRAN_MODULE})
target_link_libraries(equation_of_state PRIVATE TexelDB::runtime)
