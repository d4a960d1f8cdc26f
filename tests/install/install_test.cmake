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

set(release ${CMAKE_CURRENT_LIST_DIR}/release-0.1)
file(STRINGS ${release}/headers.txt released_headers)
foreach(header IN LISTS released_headers)
  if(NOT EXISTS "${prefix}/include/${header}")
    message(FATAL_ERROR "${header} was released, and is no longer installed")
  endif()
endforeach()

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/users -B . -G ${GENERATOR}
    -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_FLAGS=${FLAGS}
    -DCMAKE_C_COMPILER=${C_COMPILER} -DCMAKE_C_FLAGS=${FLAGS})
run(${CMAKE_COMMAND} --build . --parallel 2)
foreach(program IN ITEMS consumer/with_main consumer/with_sc_main consumer/with_isa_only
                         from_c rounding_testbench tile_testbench train)
  run(./${program})
endforeach()
expect_output("^ok, " ${SCRATCH}/verify_update ${release}/examples/tutorial/fast.S)

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${SCRATCH}/consumer/with_isa_only
     RESOLVED_DEPENDENCIES_VAR libraries)
if(libraries MATCHES systemc)
  message(FATAL_ERROR "tilesim::isa brought SystemC with it")
endif()
file(REMOVE_RECURSE ${SCRATCH})
