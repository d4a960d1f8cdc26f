find_package(nlohmann_json REQUIRED)

foreach(name IN ITEMS page.html page.css elements.js charts.js tiles.js run.js curves.js)
  file(READ report/${name} ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/${name})
endforeach()
configure_file(src/report_files.hpp.in report_files.hpp @ONLY)

tilesim_add_layer(traces
  src/annotated_source.cpp
  src/instruction_log.cpp
  src/quoting.cpp
  src/readable_issues.cpp
  src/report.cpp
  src/source_text.cpp
  src/timeline.cpp
  src/vcd_writer.cpp
  src/waveform.cpp)
target_include_directories(tilesim_traces PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tilesim_traces
  PUBLIC tilesim::model
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
