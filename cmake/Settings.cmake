set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(MSVC)
  add_compile_options(/W4 /utf-8 /fp:precise)
else()
  # The host must round as the kernels do, so it may not fuse a multiply and an add.
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off)
  # GCC 12 reports these inside the standard library's own string and vector code.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wno-restrict;-Wno-maybe-uninitialized>")
  endif()
endif()

if(TEXELDB_WARNINGS_AS_ERRORS)
  add_compile_options($<IF:$<BOOL:${MSVC}>,/WX,-Werror>)
endif()

# texeldb_optimise_lightly(targets...): for code that runs once for each call, never for each row.
# It then compiles sooner and is smaller.
function(texeldb_optimise_lightly)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MSVC}>>>:-O1>)
  endforeach()
endfunction()
