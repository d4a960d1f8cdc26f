find_package(nlohmann_json REQUIRED)

tilesim_add_test(traces
  SOURCES traces_test.cpp
  LIBRARIES tilesim::traces nlohmann_json::nlohmann_json)
