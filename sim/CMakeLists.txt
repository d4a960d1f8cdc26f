tilesim_add_layer(sim
  src/compiler/allocator.cpp
  src/compiler/compiler.cpp
  src/compiler/compute_step.cpp
  src/compiler/copy_lists.cpp
  src/compiler/copy_step.cpp
  src/compiler/memory_plan.cpp
  src/compiler/moves.cpp
  src/compiler/static_data.cpp
  src/compiler/transfer.cpp
  src/compiler/variable_places.cpp
  src/compiler/vertex_table.cpp
  src/compiler/write_set.cpp
  src/engine/engine.cpp
  src/engine/host_access.cpp
  src/graph/graph.cpp
  src/graph/graph_data.cpp
  src/graph/graph_layout.cpp
  src/graph/mapping.cpp
  src/graph/program.cpp
  src/graph/run_list.cpp
  src/graph/shape.cpp
  src/graph/tensor.cpp
  src/graph/values.cpp
  src/graph/views.cpp)
target_link_libraries(tilesim_sim PUBLIC tilesim::codelets tilesim::model PRIVATE fmt::fmt)

add_subdirectory(src)
