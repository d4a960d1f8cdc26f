tilesim_add_test(stepper
  SOURCES stepper_test.cpp ../random_programs.cpp
  LIBRARIES model_test_chip tilesim_stepping)
