tilesim_add_test(debug SOURCES commands_test.cpp history_test.cpp
  LIBRARIES tilesim_debugger tilesim_frontend)
