find_package(Boost REQUIRED COMPONENTS iostreams program_options)
find_package(nlohmann_json REQUIRED)
find_package(Protobuf REQUIRED)
# Only for onnx_proto: its checker refuses newer files. A conda environment on the PATH may have an
# ONNX of its own, which needs another protobuf.
find_package(ONNX REQUIRED NO_SYSTEM_ENVIRONMENT_PATH)

# The registry of operations, models, verification and the runner. It is not public.
add_library(tilesim_jobs STATIC
  ir/control_flow.cpp
  ir/equality.cpp
  ir/labels.cpp
  ir/lowering.cpp
  ir/model.cpp
  ir/model_data.cpp
  ir/placement.cpp
  ir/seeds.cpp
  ir/session.cpp
  ir/vertex_count.cpp
  ir/views.cpp
  ops/cast_entry.cpp
  ops/elementwise_entry.cpp
  ops/fill_entry.cpp
  ops/formats/accumulate_entry.cpp
  ops/formats/golden_formats.cpp
  ops/formats/options.cpp
  ops/formats/quantise.cpp
  ops/formats/quantise_checks.cpp
  ops/matmul/matmul_entry.cpp
  ops/matmul/product_errors.cpp
  ops/operation.cpp
  ops/random/entries.cpp
  ops/rounding_errors.cpp
  ops/rounding_reports.cpp
  ops/rounding_sums.cpp
  ops/sum_entry.cpp
  run/codelet_plan.cpp
  run/harness.cpp
  run/measures.cpp
  run/model_plan.cpp
  run/notes.cpp
  run/runner.cpp
  run/state_binder.cpp
  run/user_codelets.cpp
  run/vertex_state.cpp
  support/host_array.cpp
  support/npy.cpp
  support/npy_header.cpp
  support/output_file.cpp
  support/setting.cpp
  verify/awkward_values.cpp
  verify/format_probes.cpp
  verify/golden_run.cpp
  verify/mismatch.cpp
  verify/probes.cpp
  verify/single_cases.cpp)
target_include_directories(tilesim_jobs PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(tilesim_jobs PUBLIC tilesim::sim tilesim::golden fmt::fmt)
tilesim_configure(tilesim_jobs)
tilesim_export(jobs)

# The part of it that is: tilesim/sim/verify.hpp.
add_library(tilesim_verify INTERFACE)
tilesim_export(verify)
target_link_libraries(tilesim_verify
  INTERFACE $<LINK_ONLY:tilesim_jobs> tilesim::sim tilesim::golden)

# And tilesim/sim/ir.hpp and session.hpp.
add_library(tilesim_ir INTERFACE)
tilesim_export(ir)
target_link_libraries(tilesim_ir INTERFACE $<LINK_ONLY:tilesim_jobs> tilesim::sim)

# From requests to jobs, and from results to files: what the command line and Python share.
add_library(tilesim_frontend STATIC
  ir/onnx/arithmetic_operators.cpp
  ir/onnx/control_operators.cpp
  ir/onnx/conversion.cpp
  ir/onnx/element_types.cpp
  ir/onnx/functions.cpp
  ir/onnx/importer.cpp
  ir/onnx/item.cpp
  ir/onnx/layer_operators.cpp
  ir/onnx/onnx_model.cpp
  ir/onnx/operators.cpp
  ir/onnx/random_operators.cpp
  ir/onnx/shape_operators.cpp
  ir/onnx/tensors.cpp
  ir/onnx/tilesim_operators.cpp
  report/diff.cpp
  report/diff_summaries.cpp
  report/page_errors.cpp
  report/page_values.cpp
  report/recorder.cpp
  report/summary_json.cpp
  report/summary_page.cpp
  report/summary_table.cpp
  run/device.cpp
  run/prepare.cpp
  run/request.cpp
  run/request_description.cpp
  run/stored_settings.cpp
  run/sweep.cpp
  support/json_text.cpp
  verify/unit_vectors.cpp)
target_link_libraries(tilesim_frontend
  PUBLIC tilesim_jobs tilesim::traces nlohmann_json::nlohmann_json
  PRIVATE Boost::iostreams onnx_proto)
tilesim_configure(tilesim_frontend)
tilesim_optimise_lightly(tilesim_frontend)

# The debugger without its prompt.
add_library(tilesim_debugger STATIC
  run/debug/chip_run.cpp
  run/debug/commands.cpp
  run/debug/debugger.cpp
  run/debug/expression.cpp
  run/debug/history.cpp
  run/debug/search.cpp
  run/debug/symbols.cpp
  run/debug/value.cpp
  run/debug/views.cpp)
target_link_libraries(tilesim_debugger PUBLIC tilesim_jobs tilesim_stepping tilesim::traces)
tilesim_configure(tilesim_debugger)

find_library(EDIT_LIBRARY edit REQUIRED)
add_executable(tilesim
  cli/arguments.cpp
  cli/console.cpp
  cli/debug_prompt.cpp
  cli/job_commands.cpp
  cli/listing_commands.cpp
  cli/main.cpp
  cli/ranks.cpp
  cli/verify_command.cpp)
target_link_libraries(tilesim
  PRIVATE tilesim_debugger tilesim_frontend Boost::program_options ${EDIT_LIBRARY})
if(TILESIM_USE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  find_package(Boost QUIET COMPONENTS mpi serialization)
endif()
if(TILESIM_USE_MPI AND TARGET MPI::MPI_CXX AND TARGET Boost::mpi)
  target_sources(tilesim PRIVATE cli/mpi_ranks.cpp)
  target_link_libraries(tilesim PRIVATE Boost::mpi Boost::serialization MPI::MPI_CXX)
  target_compile_definitions(tilesim PRIVATE TILESIM_HAS_MPI)
  set_target_properties(tilesim PROPERTIES TILESIM_HAS_MPI ON)
endif()
set_source_files_properties(cli/main.cpp
  PROPERTIES COMPILE_DEFINITIONS TILESIM_VERSION="${PROJECT_VERSION}")
set_target_properties(tilesim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
tilesim_configure(tilesim)
tilesim_optimise_lightly(tilesim)
