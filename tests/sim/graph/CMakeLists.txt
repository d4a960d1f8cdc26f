tilesim_add_test(graph
  SOURCES copy_test.cpp execute_test.cpp files_test.cpp graph_test.cpp support.cpp test_codelets.cpp
  LIBRARIES tilesim::sim)
