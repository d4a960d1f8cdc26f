# What `cmake --install` and CPack deliver, beside the libraries that tilesim_export names.
include(CMakePackageConfigHelpers)
include(PublicHeaders)

install(TARGETS tilesim)
install(FILES LICENSE TYPE DOC RENAME copyright) # Debian's name for it.
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tilesim)
write_basic_package_version_file(tilesimConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT tilesim NAMESPACE tilesim:: FILE tilesimLibraries.cmake DESTINATION ${config_dir})
install(FILES cmake/tilesimConfig.cmake cmake/FindSystemC.cmake
              ${PROJECT_BINARY_DIR}/tilesimConfigVersion.cmake
        DESTINATION ${config_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The tilesim authors")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It has the command, the C++ libraries and their headers.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS cpp) # It preprocesses users' assembly.
  # Only find_package(tilesim) needs these.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
      "libfmt-dev, libhwy-dev, libsystemc-dev, nlohmann-json3-dev")
  include(CPack)
endif()
