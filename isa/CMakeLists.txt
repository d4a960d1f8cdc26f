tilesim_add_layer(isa
  src/half.cpp
  src/registers.cpp
  src/type.cpp)
target_link_libraries(tilesim_isa PRIVATE fmt::fmt)
