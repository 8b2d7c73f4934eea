include(${PROJECT_SOURCE_DIR}/cmake/Parts.cmake)

add_library(texeldb)
add_library(TexelDB::texeldb ALIAS texeldb)
target_include_directories(texeldb PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(texeldb PUBLIC cxx_std_20)

texeldb_add_part(base
  LIBRARIES Threads::Threads
  SOURCES crew.cpp embedded.cpp fail.cpp hash.cpp os.cpp parallel.cpp text.cpp)
target_link_libraries(texeldb_base PUBLIC fmt::fmt)
target_link_libraries(texeldb PRIVATE fmt::fmt)
target_include_directories(texeldb_base SYSTEM PRIVATE ${TEXELDB_XXHASH_INCLUDE_DIR})

file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/generated/embedded_kernels.inc)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=${embedded}
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  DEPENDS ${kernels} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  VERBATIM)
target_sources(texeldb_base PRIVATE ${embedded})
target_include_directories(texeldb_base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

texeldb_add_part(table
  USES base
  SOURCES builder.cpp channels.cpp column.cpp convert.cpp curve_slopes.cpp dictionary.cpp
          encode.cpp exact.cpp finish.cpp format.cpp grouping.cpp host_axis.cpp host_grid.cpp
          host_rows.cpp intervals.cpp key_index.cpp lattice.cpp node_rows.cpp overlaps.cpp
          perfect_hash.cpp recode.cpp segments.cpp slopes.cpp spline.cpp table.cpp types.cpp)

texeldb_add_part(pack
  USES table
  LIBRARIES HDF5::HDF5 nlohmann_json::nlohmann_json
  SOURCES archive.cpp contents.cpp envelope.cpp hdf5_lock.cpp pack_data.cpp)

texeldb_add_part(query
  USES table
  LIBRARIES Boost::headers
  SOURCES adapter.cpp block.cpp block_lookups.cpp columns.cpp coordinate_map.cpp evaluator.cpp
          exact_sum.cpp host_bags.cpp host_batch.cpp nulls.cpp operators.cpp outcome.cpp plan.cpp
          request.cpp)

texeldb_add_part(sql
  USES query
  SOURCES arguments.cpp binder.cpp builtins.cpp describe.cpp expression_parser.cpp graph.cpp
          groups.cpp joins.cpp literals.cpp numbers.cpp query.cpp ranges.cpp rows.cpp scope.cpp
          select_parser.cpp strings.cpp text.cpp times.cpp tokens.cpp totals.cpp typing.cpp)

texeldb_add_part(layout
  USES table
  SOURCES even_cells.cpp grid.cpp layout.cpp nodes.cpp records.cpp rows.cpp search.cpp
          texel_row.cpp)

texeldb_add_part(device
  USES base
  LIBRARIES OpenCL::OpenCL
  SOURCES device.cpp discover.cpp disk_cache.cpp opencl.cpp)
target_link_libraries(texeldb_device PUBLIC texeldb_opencl)

texeldb_add_part(storage
  USES device layout
  SOURCES piece_rooms.cpp store.cpp)

texeldb_add_part(codegen
  USES layout query
  SOURCES answers.cpp bag_sink.cpp fetches.cpp grid_accessors.cpp group_sink.cpp header.cpp
          includes.cpp kernel.cpp known.cpp look_ahead.cpp names.cpp operations.cpp
          record_reader.cpp report.cpp reporting.cpp row_accessors.cpp row_sink.cpp source.cpp)

texeldb_add_part(run
  USES codegen storage
  SOURCES buffer_pool.cpp compactor.cpp launcher.cpp pinned.cpp statement_launcher.cpp streamer.cpp)

texeldb_add_part(tune
  USES run
  SOURCES probe_budget.cpp probe_curves.cpp probe_inference.cpp probe_misses.cpp probe_timing.cpp
          rehearsal.cpp sample_queries.cpp storage_choice.cpp timing.cpp winners.cpp)

texeldb_add_part(api
  USES pack sql tune
  SOURCES background_call.cpp execution.cpp pending.cpp prepared.cpp statement.cpp statement_batch.cpp
          database.cpp engine.cpp host_call.cpp open_table.cpp pack.cpp probe.cpp resident.cpp
          resident_call.cpp tune.cpp)

texeldb_add_part(c
  USES base
  SOURCES arrays.cpp call.cpp database.cpp edge.cpp lookup.cpp pack.cpp result.cpp statement.cpp)

foreach(part device api c)
  target_compile_definitions(texeldb_${part} PRIVATE TEXELDB_VERSION="${PROJECT_VERSION}")
endforeach()

# These parts run once for each kernel or call, never for each row, so size beats speed.
foreach(part codegen sql device storage tune api c)
  target_compile_options(texeldb_${part} PRIVATE
    $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MSVC}>>>:-O1>)
endforeach()
