find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

# Files, the operation registry and verification: all that a front end needs. It is not public.
add_library(tilesim_jobs STATIC
  io/assembly_files.cpp
  io/gzip_stream.cpp
  io/host_array.cpp
  io/input_file.cpp
  io/npy.cpp
  io/npy_header.cpp
  io/output_file.cpp
  io/process.cpp
  io/target_file.cpp
  registry/options.cpp
  text/names.cpp
  text/parse.cpp
  text/table.cpp)
target_include_directories(tilesim_jobs PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tilesim_jobs
  PUBLIC tilesim::sim tilesim::golden fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)
tilesim_configure(tilesim_jobs)
