# The headers that are installed. One that has been released must stay, so add only those that users
# need. The others in a layer's include/ serve just the layers above it.

# Installs DIRECTORY/include/tilesim/LAYER/NAME.hpp for each name.
function(tilesim_install_headers directory layer)
  list(TRANSFORM ARGN REPLACE ".+" "${directory}/include/tilesim/${layer}/\\0.hpp")
  install(FILES ${ARGN} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilesim/${layer})
endfunction()

tilesim_install_headers(isa isa
  assembler default_float_mode effects error execute fault generator half instruction listing
  matrix memory_map packed_pointers program registers rmask rounding type unit_design)
tilesim_install_headers(model model
  chip contexts ids matrix_unit observer prng probe rmask_unit rounding_unit schedule simulation
  simulation_options statistics target tile tile_fault tile_view unit_activity)
tilesim_install_headers(codelets codelets
  builtins code_image codelet copy quantise variants)
tilesim_install_headers(codelets/golden golden
  array chip elementwise generator generic_format layout mx quantise random
  random_parameters)
tilesim_install_headers(traces traces
  annotated_source instruction_log report timeline trace waveform)
tilesim_install_headers(sim sim
  accumulate assembly_files cast checker elementwise engine fill float_format float_mode gfloat_cast
  graph ir
  mapping matmul mx network program random reduce replicas session tensor tensor_type values verify)
install(FILES model/c/include/tilesim/tilesim.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilesim)
