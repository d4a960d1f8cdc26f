find_package(Boost REQUIRED COMPONENTS program_options)
find_package(nlohmann_json REQUIRED)
find_package(Protobuf REQUIRED)
# Only for onnx_proto: its checker refuses newer files. A conda environment on the PATH may have an
# ONNX of its own, which needs another protobuf.
find_package(ONNX REQUIRED NO_SYSTEM_ENVIRONMENT_PATH)
find_package(ZLIB REQUIRED)

# Files, the operation registry and verification: all that a front end needs. It is not public.
add_library(tilesim_jobs STATIC
  run/exec_job.cpp
  run/exec_vertex.cpp
  run/placed_buffers.cpp
  run/state.cpp
  support/gzip_stream.cpp
  support/host_array.cpp
  support/json_text.cpp
  support/npy.cpp
  support/npy_header.cpp
  support/output_file.cpp
  run/random_state_file.cpp
  run/target_file.cpp
  ir/collectives.cpp
  ir/control_flow.cpp
  ir/equality.cpp
  ir/execution.cpp
  verify/golden_run.cpp
  ir/labels.cpp
  ir/lowering.cpp
  ir/model.cpp
  ir/model_data.cpp
  run/model_job.cpp
  ir/placement.cpp
  ir/seeds.cpp
  ir/vertex_count.cpp
  ops/formats/golden_formats.cpp
  run/job.cpp
  ops/measure_errors.cpp
  run/notes.cpp
  ops/operations.cpp
  ops/random/bernoulli_entry.cpp
  ops/cast_entry.cpp
  ops/random/dropout_entry.cpp
  ops/elementwise_entry.cpp
  ops/fill_entry.cpp
  ops/random/normal_entry.cpp
  ops/formats/quantise.cpp
  ops/formats/quantise_checks.cpp
  ops/quarter_metadata.cpp
  ops/rounding_reports.cpp
  ops/sum_entry.cpp
  ops/random/uniform_entry.cpp
  ops/options.cpp
  run/tile_streams.cpp
  support/table.cpp
  verify/awkward_values.cpp
  verify/golden_check.cpp
  verify/guards.cpp
  run/harness.cpp
  verify/mismatch.cpp
  verify/probes.cpp
  verify/single_cases.cpp
  run/user_codelets.cpp)
target_include_directories(tilesim_jobs PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(tilesim_jobs
  PUBLIC tilesim::sim tilesim::golden fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)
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

# From flags to jobs, and from jobs to files: what the command line and Python share.
add_library(tilesim_frontend STATIC
  cli/arguments.cpp
  cli/assembly_flags.cpp
  cli/buffer_flags.cpp
  cli/codelet_workload.cpp
  cli/data_flags.cpp
  cli/machine_flags.cpp
  cli/model_workload.cpp
  cli/operation_workload.cpp
  cli/replica_flags.cpp
  report/runner.cpp
  run/sweeper.cpp
  report/trace_files.cpp
  cli/workload.cpp
  report/comparison.cpp
  report/line_reader.cpp
  report/logs.cpp
  report/summaries.cpp
  ir/onnx/arithmetic_operators.cpp
  ir/onnx/control_operators.cpp
  ir/onnx/conversion.cpp
  ir/onnx/element_types.cpp
  ir/onnx/importer.cpp
  ir/onnx/item.cpp
  ir/onnx/onnx_model.cpp
  ir/onnx/operators.cpp
  ir/onnx/random_operators.cpp
  ir/onnx/shape_operators.cpp
  ir/onnx/tensors.cpp
  ir/onnx/tilesim_operators.cpp
  report/histograms.cpp
  report/profile_summary.cpp
  report/rounding_summary.cpp
  report/summary.cpp
  report/summary_json.cpp
  report/summary_report.cpp
  report/summary_table.cpp
  run/grid.cpp
  run/points.cpp
  run/rows.cpp
  support/csv.cpp)
target_link_libraries(tilesim_frontend
  PUBLIC tilesim_jobs tilesim::traces PRIVATE Boost::program_options onnx_proto)
tilesim_configure(tilesim_frontend)
tilesim_optimise_lightly(tilesim_frontend)

add_executable(tilesim
  cli/asm_command.cpp
  cli/console.cpp
  cli/diff_command.cpp
  cli/info_command.cpp
  cli/main.cpp
  cli/progress_bar.cpp
  cli/ranks.cpp
  cli/run_command.cpp
  cli/sweep_command.cpp
  cli/verify_command.cpp
  cli/workload_choice.cpp)
target_link_libraries(tilesim PRIVATE tilesim_frontend)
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
