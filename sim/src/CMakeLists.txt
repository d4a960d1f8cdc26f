find_package(Boost REQUIRED COMPONENTS program_options)
find_package(nlohmann_json REQUIRED)
find_package(Protobuf REQUIRED)
# Only for onnx_proto: its checker refuses newer files. A conda environment on the PATH may have an
# ONNX of its own, which needs another protobuf.
find_package(ONNX REQUIRED NO_SYSTEM_ENVIRONMENT_PATH)
find_package(ZLIB REQUIRED)

# Files, the operation registry and verification: all that a front end needs. It is not public.
add_library(tilesim_jobs STATIC
  exec/exec_job.cpp
  exec/exec_vertex.cpp
  exec/placed_buffers.cpp
  exec/state.cpp
  io/gzip_stream.cpp
  io/host_array.cpp
  io/json_text.cpp
  io/npy.cpp
  io/npy_header.cpp
  io/output_file.cpp
  io/random_state_file.cpp
  io/target_file.cpp
  ir/collectives.cpp
  ir/control_flow.cpp
  ir/equality.cpp
  ir/execution.cpp
  ir/golden_run.cpp
  ir/labels.cpp
  ir/lowering.cpp
  ir/model.cpp
  ir/model_data.cpp
  ir/model_job.cpp
  ir/placement.cpp
  ir/seeds.cpp
  registry/golden_formats.cpp
  registry/job.cpp
  registry/measure_errors.cpp
  registry/notes.cpp
  registry/operations.cpp
  registry/operations/bernoulli.cpp
  registry/operations/cast.cpp
  registry/operations/dropout.cpp
  registry/operations/elementwise.cpp
  registry/operations/fill.cpp
  registry/operations/normal.cpp
  registry/operations/quantise.cpp
  registry/operations/quantise_checks.cpp
  registry/operations/quarter_metadata.cpp
  registry/operations/rounding_reports.cpp
  registry/operations/sum.cpp
  registry/operations/uniform.cpp
  registry/options.cpp
  registry/tile_streams.cpp
  text/table.cpp
  verify/awkward_values.cpp
  verify/golden_check.cpp
  verify/guards.cpp
  verify/harness.cpp
  verify/mismatch.cpp
  verify/probes.cpp
  verify/single_cases.cpp
  verify/user_codelets.cpp)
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
  frontend/arguments.cpp
  frontend/assembly_flags.cpp
  frontend/buffer_flags.cpp
  frontend/codelet_workload.cpp
  frontend/data_flags.cpp
  frontend/machine_flags.cpp
  frontend/model_workload.cpp
  frontend/operation_workload.cpp
  frontend/replica_flags.cpp
  frontend/runner.cpp
  frontend/sweeper.cpp
  frontend/trace_files.cpp
  frontend/workload.cpp
  diff/comparison.cpp
  diff/line_reader.cpp
  diff/logs.cpp
  diff/summaries.cpp
  onnx_import/arithmetic_operators.cpp
  onnx_import/control_operators.cpp
  onnx_import/conversion.cpp
  onnx_import/element_types.cpp
  onnx_import/importer.cpp
  onnx_import/item.cpp
  onnx_import/onnx_model.cpp
  onnx_import/operators.cpp
  onnx_import/random_operators.cpp
  onnx_import/shape_operators.cpp
  onnx_import/tensors.cpp
  onnx_import/tilesim_operators.cpp
  summary/histograms.cpp
  summary/profile_summary.cpp
  summary/rounding_summary.cpp
  summary/summary.cpp
  summary/summary_json.cpp
  summary/summary_report.cpp
  summary/summary_table.cpp
  sweep/grid.cpp
  sweep/points.cpp
  sweep/rows.cpp
  text/csv.cpp)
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
  target_sources(tilesim PRIVATE mpi/mpi_ranks.cpp)
  target_link_libraries(tilesim PRIVATE Boost::mpi Boost::serialization MPI::MPI_CXX)
  target_compile_definitions(tilesim PRIVATE TILESIM_HAS_MPI)
  set_target_properties(tilesim PROPERTIES TILESIM_HAS_MPI ON)
endif()
set_source_files_properties(cli/main.cpp
  PROPERTIES COMPILE_DEFINITIONS TILESIM_VERSION="${PROJECT_VERSION}")
set_target_properties(tilesim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
tilesim_configure(tilesim)
tilesim_optimise_lightly(tilesim)
