find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.12 CONFIG REQUIRED) # Earlier ones corrupt the arrays of NumPy 2.

pybind11_add_module(_core MODULE NO_EXTRAS
  core/call.cpp
  core/codelet_check.cpp
  core/module.cpp)
target_link_libraries(_core PRIVATE tilesim_frontend)
target_compile_definitions(_core PRIVATE TILESIM_VERSION="${PROJECT_VERSION}")
tilesim_configure(_core)
tilesim_optimise_lightly(_core)

# With the sources linked in beside the module, PYTHONPATH=build/python imports the package.
set(package ${PROJECT_BINARY_DIR}/python/tilesim)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS tilesim/*.py)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
# The stepper loads the C library from beside itself.
add_dependencies(_core tilesim_c)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/libtilesim.so ${package}/libtilesim.so SYMBOLIC)

if(SKBUILD)
  set_target_properties(_core tilesim PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS _core DESTINATION tilesim COMPONENT wheel)
  install(FILES $<TARGET_FILE:tilesim_c> DESTINATION tilesim RENAME libtilesim.so COMPONENT wheel)
  install(TARGETS tilesim DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
endif()
