find_package(Boost REQUIRED)

tilesim_add_test(random
  SOURCES agreement_test.cpp cycles_test.cpp edge_test.cpp pearson.cpp rig.cpp
          statistics_test.cpp ../graph/support.cpp ../ops/rig.cpp
  LIBRARIES tilesim_jobs Boost::headers)
# It counts millions of samples.
set_source_files_properties(pearson.cpp PROPERTIES COMPILE_OPTIONS -O1)
