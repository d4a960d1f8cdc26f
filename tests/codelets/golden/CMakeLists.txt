tilesim_add_test(golden
  SOURCES chip_test.cpp elementwise_test.cpp host_test.cpp random_test.cpp
  LIBRARIES tilesim::golden)
