# Libraries that were built with a sanitiser link only with its flags.
string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
add_test(NAME install.ServesConsumersFromAMovedPrefix
  COMMAND ${CMAKE_COMMAND}
    -DBUILD=${PROJECT_BINARY_DIR} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/scratch
    -DVERSION=${PROJECT_VERSION} -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER}
    -DC_COMPILER=${CMAKE_C_COMPILER}
    "-DFLAGS=${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}} -O0"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/install_test.cmake)

# Never built. It gives clang-tidy the consumers' compile commands.
add_library(consumers OBJECT EXCLUDE_FROM_ALL
  release-0.1/consumer/with_isa_only.cpp release-0.1/consumer/with_main.cpp)
target_link_libraries(consumers PRIVATE tilesim::ir tilesim::traces tilesim::verify)
