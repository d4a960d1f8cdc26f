find_package(nlohmann_json REQUIRED)
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
find_path(ONNX_NODE_TESTS test_add/model.onnx PATHS /usr/share/libonnx-testdata/data/node)

tilesim_add_test(onnx
  SOURCES mpi_test.cpp models_test.cpp node_test.cpp refusals_test.cpp replicas_test.cpp
          capacity_test.cpp seeding_test.cpp exports_test.cpp
          ../../docs/commands_test.cpp # The docs show models too.
  LIBRARIES nlohmann_json::nlohmann_json onnx_proto)
target_compile_definitions(onnx_test PRIVATE
  TILESIM_PROGRAM="$<TARGET_FILE:tilesim>" ONNX_NODE_TESTS="${ONNX_NODE_TESTS}"
  TILESIM_SOURCE="${PROJECT_SOURCE_DIR}" TILESIM_HAS_MPI=$<BOOL:$<TARGET_PROPERTY:tilesim,TILESIM_HAS_MPI>>)
add_dependencies(onnx_test tilesim)
