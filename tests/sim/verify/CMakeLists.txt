tilesim_add_test(verify SOURCES verify_test.cpp LIBRARIES tilesim_jobs)
