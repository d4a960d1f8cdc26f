file(GLOB assembly CONFIGURE_DEPENDS asm/*.S asm/*.inc sdk/*/*)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${assembly}" -DOUTPUT=${embedded}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${assembly} embed.cmake
  COMMENT "Embedding the built-in assembly"
  VERBATIM)

tilesim_add_layer(codelets
  ${embedded}
  src/builtins.cpp
  src/code_image.cpp
  src/codelet.cpp
  src/families/cast.cpp
  src/families/copy.cpp
  src/families/elementwise.cpp
  src/families/fill.cpp
  src/families/float_mode.cpp
  src/families/matmul.cpp
  src/families/quantise.cpp
  src/families/random.cpp)
target_link_libraries(tilesim_codelets PUBLIC tilesim::isa PRIVATE fmt::fmt)
