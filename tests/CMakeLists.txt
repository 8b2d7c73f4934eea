add_subdirectory(engine)

if(TEXELDB_BUILD_TOOLS)
  add_subdirectory(datasets)
  add_subdirectory(cli)
endif()

if(TARGET texeldb_bench)
  add_subdirectory(bench)
endif()
