add_library(oracle STATIC
  axis.cpp bags.cpp block.cpp block_lookups.cpp by_axes.cpp evaluator.cpp grid.cpp oracle.cpp
  rows.cpp)
texeldb_compile_by_folder(oracle)
texeldb_optimise_lightly(oracle)
target_include_directories(oracle PRIVATE ${PROJECT_SOURCE_DIR}/tests
                           $<TARGET_PROPERTY:texeldb_run,INTERFACE_INCLUDE_DIRECTORIES>)
set(engine texeldb)
if(TEXELDB_RUNTIME_ONLY)
  set(engine texeldb_runtime)
endif()
target_link_libraries(oracle PUBLIC ${engine} PRIVATE texeldb_boost_headers texeldb_fmt_headers)

# A shared library hides the executor, so the oracle then brings a copy of the engine.
if(BUILD_SHARED_LIBS)
  get_target_property(parts ${engine} SOURCES)
  get_target_property(libraries ${engine} LINK_LIBRARIES)
  target_sources(oracle PRIVATE ${parts})
  target_link_libraries(oracle PRIVATE ${libraries})
endif()
