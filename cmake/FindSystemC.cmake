# Defines SystemC::systemc.
#
# SystemC's headers refer to a symbol that names the C++ standard it was built with, so code in
# any other standard links only if SC_CPLUSPLUS says which that was. The library's symbols tell.

find_path(SystemC_INCLUDE_DIR systemc HINTS ENV SYSTEMC_HOME PATH_SUFFIXES include)
find_library(SystemC_LIBRARY systemc HINTS ENV SYSTEMC_HOME PATH_SUFFIXES lib lib-linux64)

if(SystemC_LIBRARY)
  file(STRINGS ${SystemC_LIBRARY} symbol REGEX "sc_api_version_[0-9_]+cxx[0-9]+" LIMIT_COUNT 1)
  if(symbol MATCHES "cxx([0-9]+)")
    set(SystemC_STANDARD ${CMAKE_MATCH_1}L)
  endif()
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(SystemC
  REQUIRED_VARS SystemC_LIBRARY SystemC_INCLUDE_DIR SystemC_STANDARD)

if(SystemC_FOUND AND NOT TARGET SystemC::systemc)
  add_library(SystemC::systemc UNKNOWN IMPORTED)
  set_target_properties(SystemC::systemc PROPERTIES
    IMPORTED_LOCATION ${SystemC_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${SystemC_INCLUDE_DIR}
    INTERFACE_COMPILE_DEFINITIONS SC_CPLUSPLUS=${SystemC_STANDARD})
endif()
