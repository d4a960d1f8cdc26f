find_package(nlohmann_json REQUIRED)

# Each report carries a copy of Chart.js, and so needs no network. Its first lines are the notice of
# its licence.
if(NOT TILESIM_CHART_JS AND DEFINED ENV{TILESIM_CHART_JS})
  set(TILESIM_CHART_JS $ENV{TILESIM_CHART_JS} CACHE FILEPATH "Chart.js 3.9's chart.min.js" FORCE)
endif()
find_file(TILESIM_CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js
  DOC "Chart.js 3.9's chart.min.js")
set(chart_library "")
if(EXISTS "${TILESIM_CHART_JS}" AND NOT IS_DIRECTORY "${TILESIM_CHART_JS}")
  file(READ "${TILESIM_CHART_JS}" chart_library)
endif()
if(NOT chart_library MATCHES "^/\\*![\n *]*Chart\\.js v3\\.9\\.")
  set(problem "${TILESIM_CHART_JS} is not that")
  if(NOT TILESIM_CHART_JS)
    set(problem "none was found")
  endif()
  unset(TILESIM_CHART_JS CACHE)
  message(FATAL_ERROR
    "Reports need the file chart.min.js of Chart.js 3.9, and ${problem}. On Debian, install "
    "libjs-chart.js. Elsewhere, run 'npm install chart.js@3.9.1', and set TILESIM_CHART_JS to the "
    "full path of node_modules/chart.js/dist/chart.min.js, in the environment or with -D.")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${TILESIM_CHART_JS}")

foreach(name IN ITEMS page.html page.css elements.js charts.js results.js cycles.js tiles.js run.js curves.js)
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
