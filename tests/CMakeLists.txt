add_subdirectory(engine)
add_subdirectory(c)
add_subdirectory(examples)

if(TEXELDB_BUILD_TOOLS)
  add_subdirectory(datasets)
  add_subdirectory(cli)
endif()

if(TARGET texeldb_bench)
  add_subdirectory(bench)
endif()
