find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

add_executable(texeldb_cli
  arguments.cpp columns.cpp console.cpp describe.cpp help.cpp interrupt.cpp json.cpp main.cpp
  probe_json.cpp probe_page.cpp probe_text.cpp recipe.cpp shared_flags.cpp
  commands/devices.cpp
  commands/export.cpp
  commands/header.cpp
  commands/info.cpp
  commands/lookup.cpp
  commands/pack.cpp
  commands/plot.cpp
  commands/probe.cpp
  commands/query.cpp
  commands/tune.cpp
  commands/verify.cpp
  plot/curves.cpp plot/figure.cpp plot/heat_map.cpp plot/scale.cpp plot/slice.cpp)
set_target_properties(texeldb_cli PROPERTIES OUTPUT_NAME texeldb)
target_include_directories(texeldb_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(texeldb_cli PRIVATE
  TexelDB::datasets TexelDB::texeldb texeldb_base
  Boost::program_options nlohmann_json::nlohmann_json)
