tilesim_add_test(ir
  SOURCES labels_test.cpp programs_test.cpp session_test.cpp soundness_test.cpp
  LIBRARIES tilesim_jobs)
