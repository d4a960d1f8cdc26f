tilesim_add_test(codelet SOURCES codelet_test.cpp LIBRARIES tilesim::codelets)
