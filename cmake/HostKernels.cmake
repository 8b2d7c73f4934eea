# texeldb_specialise_for_host(folder files...)
#
# The host engine compiles kernel text as C++. This writes each file twice, to folder/float and
# folder/double, with its $WORDS filled in as engine/host/dialect.hpp expects them.
function(texeldb_specialise_for_host folder)
  set(float REAL=float KEY=u32 WORDS=1)
  set(double REAL=double KEY=u64 WORDS=2)
  set(both GRID=grid AXES=Axes MONOTONE=Monotone SERIES=series MEASURE=measured
           NAME=inverse AXIS=along CHANNEL=channel LINEAR=is_linear IN_LOGS=is_in_logs)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    foreach(real float double)
      file(READ ${file} text)
      foreach(pair IN LISTS ${real} both)
        string(REGEX MATCH "(.*)=(.*)" _ ${pair})
        string(REPLACE "$${CMAKE_MATCH_1}" "${CMAKE_MATCH_2}" text "${text}")
      endforeach()
      file(CONFIGURE OUTPUT ${folder}/${real}/${name} CONTENT "@text@" @ONLY)
    endforeach()
  endforeach()
endfunction()
