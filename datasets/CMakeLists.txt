find_package(Iconv REQUIRED)
find_package(ZLIB REQUIRED)
find_package(libzip REQUIRED)
find_package(EXPAT REQUIRED)
find_package(netCDF REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(texeldb_datasets ${sources})
texeldb_compile_by_folder(texeldb_datasets)
add_library(TexelDB::datasets ALIAS texeldb_datasets)

target_include_directories(texeldb_datasets
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(texeldb_datasets
  PUBLIC TexelDB::texeldb
  PRIVATE $<BUILD_INTERFACE:texeldb_base> $<BUILD_INTERFACE:texeldb_json_headers> Threads::Threads
          Iconv::Iconv ZLIB::ZLIB libzip::zip EXPAT::EXPAT netCDF::netcdf
          tomlplusplus::tomlplusplus HDF5::HDF5)
