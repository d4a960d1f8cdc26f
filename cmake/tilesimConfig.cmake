# Read by find_package(tilesim). The libraries are static, so their own dependencies come along.
include(CMakeFindDependencyMacro)

list(PREPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_dependency(SystemC)
list(POP_FRONT CMAKE_MODULE_PATH)
find_dependency(fmt)
find_dependency(hwy)
find_dependency(nlohmann_json)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/tilesimLibraries.cmake)
