find_package(SystemC REQUIRED)
find_package(hwy REQUIRED)
find_package(Threads REQUIRED)

# The target, and one tile with its stepper. It needs no SystemC.
tilesim_add_layer(core
  src/behaviour_marks.cpp
  src/core/code.cpp
  src/core/control.cpp
  src/core/core.cpp
  src/core/lane.cpp
  src/core/lazy_memory.cpp
  src/core/named_registers.cpp
  src/core/services.cpp
  src/core/stepper.cpp
  src/core/tally.cpp
  src/core/tile_image.cpp
  src/core/tile_store.cpp
  src/core/tile_view.cpp
  src/signals.cpp
  src/statistics.cpp
  src/target.cpp
  src/tile_fault.cpp)
target_link_libraries(tilesim_core
  PUBLIC tilesim::isa
  PRIVATE fmt::fmt $<BUILD_INTERFACE:tilesim_semantics>)
tilesim_optimise_hard(tilesim_core)

# For those who drive the stepper. Its headers are not installed.
add_library(tilesim_stepping INTERFACE)
target_include_directories(tilesim_stepping INTERFACE src)
target_link_libraries(tilesim_stepping INTERFACE tilesim::core)

add_subdirectory(c)

tilesim_add_layer(model
  src/chip/decoupled_engine.cpp
  src/chip/exchange_plan.cpp
  src/chip/observers.cpp
  src/chip/schedule_cursor.cpp
  src/chip/step_ledger.cpp
  src/chip/thread_pool.cpp
  src/lanes/cohort.cpp
  src/lanes/executor.cpp
  src/lanes/kernel_sets.cpp
  src/lanes/lock_step.cpp
  src/lanes/memory_journal.cpp
  src/lanes/run_ahead.cpp
  src/lanes/vector_code.cpp
  src/simulation.cpp
  src/systemc/chip.cpp
  src/systemc/clocked_tiles.cpp
  src/systemc/contexts.cpp
  src/systemc/exchange.cpp
  src/systemc/kernel.cpp
  src/systemc/memory_sockets.cpp
  src/systemc/sequencer.cpp
  src/systemc/tile.cpp
  src/systemc/units.cpp)
target_link_libraries(tilesim_model
  PUBLIC tilesim::core SystemC::systemc
  PRIVATE fmt::fmt hwy::hwy Threads::Threads)
tilesim_optimise_hard(tilesim_model)

# Compiles the vector kernels for one of Highway's targets, in the namespace NAME. They are optimised
# in every kind of build, since they rely on inlining to keep their instructions to themselves.
function(tilesim_add_kernels name target)
  add_library(tilesim_kernels_${name} OBJECT src/lanes/simd/kernels.cpp)
  tilesim_configure(tilesim_kernels_${name})
  set_target_properties(tilesim_kernels_${name} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(tilesim_kernels_${name} PRIVATE include src)
  target_link_libraries(tilesim_kernels_${name} PRIVATE tilesim_semantics hwy::hwy)
  target_compile_definitions(tilesim_kernels_${name} PRIVATE
    TILESIM_INSTRUCTION_SET=${name} HWY_BASELINE_TARGETS=${target} HWY_COMPILE_ONLY_STATIC)
  target_compile_options(tilesim_kernels_${name} PRIVATE -O2 -fno-tree-vectorize ${ARGN}
    # Or GCC keeps arrays of vectors in memory.
    $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=4096>)
  target_sources(tilesim_model PRIVATE $<TARGET_OBJECTS:tilesim_kernels_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  tilesim_add_kernels(avx512 HWY_AVX3 -march=skylake-avx512 -mtune=generic)
  tilesim_add_kernels(avx2 HWY_AVX2 -march=haswell -maes -mtune=generic)
  tilesim_add_kernels(sse4 HWY_SSE4 -march=westmere -maes -mtune=generic)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  tilesim_add_kernels(neon HWY_NEON -march=armv8-a+crypto)
endif()
