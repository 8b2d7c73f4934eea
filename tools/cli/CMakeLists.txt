find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(texeldb_cli ${sources})
texeldb_compile_by_folder(texeldb_cli)
texeldb_optimise_lightly(texeldb_cli)
set_target_properties(texeldb_cli PROPERTIES OUTPUT_NAME texeldb)
target_include_directories(texeldb_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(texeldb_cli PRIVATE
  TexelDB::datasets TexelDB::texeldb texeldb_base texeldb_chart
  Boost::program_options texeldb_json_headers)
