add_executable(verify_update verify_update.cpp)
tilesim_configure(verify_update)
target_link_libraries(verify_update PRIVATE tilesim::verify)
set_target_properties(verify_update PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
