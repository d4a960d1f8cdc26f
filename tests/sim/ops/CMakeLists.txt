tilesim_add_test(ops
  SOURCES capacity_test.cpp cast_test.cpp elementwise_test.cpp fill_test.cpp matmul_test.cpp
          rig.cpp
          ../graph/support.cpp
  LIBRARIES tilesim::sim tilesim::golden)
target_include_directories(ops_test PRIVATE ${PROJECT_SOURCE_DIR}/sim/src)
