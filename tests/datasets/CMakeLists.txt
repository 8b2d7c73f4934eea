find_package(ZLIB REQUIRED)
find_package(libzip REQUIRED)
find_package(netCDF REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C HL)

texeldb_add_test(datasets_test
  SOURCES batches_test.cpp conventions_test.cpp declarations_test.cpp doubtful_rows_test.cpp
          hdf5_test.cpp netcdf_test.cpp numpy_test.cpp safetensors_test.cpp samples_test.cpp
          spiner_test.cpp streams_test.cpp text_test.cpp xlsx_test.cpp
  LIBRARIES TexelDB::datasets texeldb_opencl ZLIB::ZLIB libzip::zip netCDF::netcdf HDF5::HDF5
            hdf5::hdf5_hl)
texeldb_compile_by_folder(datasets_test)
target_compile_definitions(datasets_test PRIVATE
  TEXELDB_TEST_FILES="${CMAKE_CURRENT_SOURCE_DIR}/files")
texeldb_add_test(match_test SOURCES match_test.cpp LIBRARIES TexelDB::datasets)
