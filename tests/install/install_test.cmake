function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${SCRATCH} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(expect_output expected)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  if(NOT output MATCHES "${expected}")
    message(FATAL_ERROR "${ARGN} printed:\n${output}")
  endif()
endfunction()

file(REMOVE_RECURSE ${SCRATCH})
file(MAKE_DIRECTORY ${SCRATCH})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${SCRATCH}/installed)
set(prefix "${SCRATCH}/moved prefix")
file(RENAME ${SCRATCH}/installed ${prefix})

expect_output("^tilesim ${VERSION}\n$" ${prefix}/bin/tilesim --version)
expect_output("matches, bit for bit" ${prefix}/bin/tilesim run dropout --shape 1000 --verify)

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B consumer -G ${GENERATOR}
    -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_FLAGS=${FLAGS})
run(${CMAKE_COMMAND} --build consumer)
foreach(program IN ITEMS with_main with_sc_main with_isa_only)
  run(consumer/${program})
endforeach()
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${SCRATCH}/consumer/with_isa_only
     RESOLVED_DEPENDENCIES_VAR libraries)
if(libraries MATCHES systemc)
  message(FATAL_ERROR "tilesim::isa brought SystemC with it")
endif()
file(REMOVE_RECURSE ${SCRATCH})
