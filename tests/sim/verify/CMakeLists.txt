tilesim_add_test(verify SOURCES checker_test.cpp verify_test.cpp LIBRARIES tilesim_jobs)
