tilesim_add_layer(sim
  src/graph/program.cpp)
target_include_directories(tilesim_sim PUBLIC ${PROJECT_SOURCE_DIR}/model/include)
target_link_libraries(tilesim_sim PUBLIC tilesim::codelets PRIVATE fmt::fmt)

add_subdirectory(src)
