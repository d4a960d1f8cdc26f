# Links nothing else of the project: a check that shares code with what it checks cannot fail.
tilesim_add_layer(golden
  src/accumulate.cpp
  src/arithmetic.cpp
  src/array.cpp
  src/cast.cpp
  src/chip.cpp
  src/dropout.cpp
  src/format.cpp
  src/generator.cpp
  src/generic_format.cpp
  src/layout.cpp
  src/matmul.cpp
  src/mx.cpp
  src/noise.cpp
  src/parallel.cpp
  src/quantise.cpp
  src/random.cpp
  src/random_parameters.cpp
  src/rounding.cpp
  src/sum.cpp
  src/worker.cpp)
find_package(Threads REQUIRED)
target_link_libraries(tilesim_golden PRIVATE Threads::Threads)
tilesim_optimise_hard(tilesim_golden)
