set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Compiles each folder of a target as one unit. Reading headers is most of the work of the compiler
# and of clang-tidy, so this is several times faster. Private names must be unique in a folder.
function(tilesim_unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${name}_")
  endforeach()
endfunction()

# The language and warning settings of every target in the project.
function(tilesim_configure target)
  if(TILESIM_UNITY_BUILD)
    tilesim_unite_folders(${target})
  endif()
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers
    -ffp-contract=off # A fused multiply-add rounds once where the chip rounds twice.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> # GCC 12 misfires inside std::string (bug 105329).
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage> # It takes united sources for headers.
    $<$<BOOL:${TILESIM_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# For the code that runs once a simulated cycle. Its loops over lanes must be unrolled, and its small
# structures left alone: loading as a vector what was just stored by fields stalls the host.
function(tilesim_optimise_hard target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O3>
    -fno-semantic-interposition -fno-tree-slp-vectorize)
endfunction()

# For the code that runs once a command, and mostly instantiates other libraries' templates.
function(tilesim_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# Makes tilesim_NAME known as tilesim::NAME, both here and after find_package(tilesim).
function(tilesim_export name)
  add_library(tilesim::${name} ALIAS tilesim_${name})
  set_target_properties(tilesim_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS tilesim_${name} EXPORT tilesim INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# A layer is the library tilesim::NAME. The layers above see its include/, and not its src/.
function(tilesim_add_layer name)
  add_library(tilesim_${name} STATIC ${ARGN})
  tilesim_export(${name})
  target_include_directories(tilesim_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/src)
  tilesim_configure(tilesim_${name})
endfunction()
