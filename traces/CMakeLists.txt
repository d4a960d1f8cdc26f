find_package(nlohmann_json REQUIRED)

tilesim_add_layer(traces
  src/annotated_source.cpp
  src/instruction_log.cpp
  src/quoting.cpp
  src/timeline.cpp
  src/vcd_writer.cpp
  src/waveform.cpp)
target_link_libraries(tilesim_traces
  PUBLIC tilesim::model
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
