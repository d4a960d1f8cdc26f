find_package(nlohmann_json REQUIRED)

tilesim_add_test(traces
  SOURCES traces_test.cpp
  LIBRARIES tilesim::traces nlohmann_json::nlohmann_json)

add_test(NAME traces.MatchTheReferences
  COMMAND sh -c [["$0/scripts/renew-traces" "$1" renewed && diff -ru "$0/traces/reference" renewed]]
          ${PROJECT_SOURCE_DIR} $<TARGET_FILE:tilesim>)
