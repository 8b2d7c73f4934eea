find_package(ZLIB REQUIRED)
find_package(libzip REQUIRED)
find_package(netCDF REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)

add_library(texeldb_datasets
  common/contents.cpp common/input.cpp common/names.cpp common/options.cpp common/recording.cpp
  text/cells.cpp text/column_reader.cpp text/decoder.cpp text/dialect.cpp text/heading.cpp
  text/numbers.cpp text/string_coder.cpp text/text_file.cpp text/times.cpp text/tokenizer.cpp
  arrays/catalogue.cpp arrays/cf.cpp arrays/fields.cpp arrays/hdf5.cpp arrays/hdf5_file.cpp
  arrays/hdf5_types.cpp arrays/netcdf.cpp arrays/netcdf_classic.cpp arrays/npy_header.cpp
  arrays/numpy.cpp arrays/selection.cpp
  tables/cube.cpp tables/declare.cpp tables/format.cpp tables/manifest.cpp tables/option_values.cpp
  tables/declare_columns.cpp tables/read_table.cpp tables/text_table.cpp
  queries/match.cpp queries/npy_queries.cpp queries/npy_rows.cpp queries/parameter_parser.cpp
  queries/reader.cpp queries/text_queries.cpp queries/text_rows.cpp
  batches/npy_batches.cpp batches/reader.cpp batches/text_batches.cpp
  results/hdf5_sink.cpp results/npy_sink.cpp results/spool.cpp results/text_sink.cpp
  results/writer.cpp)
add_library(TexelDB::datasets ALIAS texeldb_datasets)

target_include_directories(texeldb_datasets
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(texeldb_datasets
  PUBLIC TexelDB::texeldb
  PRIVATE $<BUILD_INTERFACE:texeldb_base> $<BUILD_INTERFACE:texeldb_opencl> Threads::Threads
          ZLIB::ZLIB libzip::zip netCDF::netcdf tomlplusplus::tomlplusplus HDF5::HDF5)
