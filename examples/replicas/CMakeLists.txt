add_executable(train train.cpp)
tilesim_configure(train)
target_link_libraries(train PRIVATE tilesim::ir tilesim::traces fmt::fmt)
add_test(NAME examples.train COMMAND train)
