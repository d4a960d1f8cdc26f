# The stepper behind a C interface.
add_library(tilesim_c SHARED tilesim.cpp)
tilesim_export(c)
target_include_directories(tilesim_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(tilesim_c PRIVATE tilesim_stepping fmt::fmt)
target_link_options(tilesim_c PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
tilesim_configure(tilesim_c)
tilesim_optimise_lightly(tilesim_c)
set_target_properties(tilesim_c PROPERTIES
  INTERFACE_COMPILE_FEATURES "" # Its users need no C++.
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  OUTPUT_NAME tilesim
  SOVERSION 0)
