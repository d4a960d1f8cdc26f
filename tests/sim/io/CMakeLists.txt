tilesim_add_test(io SOURCES files_test.cpp LIBRARIES tilesim_jobs)
