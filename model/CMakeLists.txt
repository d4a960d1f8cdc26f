find_package(SystemC REQUIRED)
find_package(hwy REQUIRED)
find_package(Threads REQUIRED)

tilesim_add_layer(model
  src/behaviour_marks.cpp
  src/chip/audience.cpp
  src/chip/decoupled_engine.cpp
  src/chip/exchange_plan.cpp
  src/chip/schedule_cursor.cpp
  src/chip/step_ledger.cpp
  src/chip/thread_pool.cpp
  src/lockstep/cohort.cpp
  src/lockstep/kernels.cpp
  src/lockstep/lock_step.cpp
  src/lockstep/vector_code.cpp
  src/modules/chip.cpp
  src/modules/clocked_tiles.cpp
  src/modules/exchange.cpp
  src/modules/kernel.cpp
  src/modules/tile.cpp
  src/modules/tile_socket.cpp
  src/modules/units.cpp
  src/simulation.cpp
  src/statistics.cpp
  src/target.cpp
  src/tile/code.cpp
  src/tile/control.cpp
  src/tile/core.cpp
  src/tile/lane.cpp
  src/tile/lazy_memory.cpp
  src/tile/profile_tally.cpp
  src/tile/services.cpp
  src/tile/tile_store.cpp
  src/tile/tile_view.cpp
  src/tile_fault.cpp)
target_link_libraries(tilesim_model
  PUBLIC tilesim::isa SystemC::systemc
  PRIVATE fmt::fmt hwy::hwy Threads::Threads)
tilesim_optimise_hard(tilesim_model)
# Highway has this file include itself, once for each instruction set.
set_source_files_properties(src/lockstep/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
