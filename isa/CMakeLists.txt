tilesim_add_layer(isa
  src/assembler/assembler.cpp
  src/assembler/checks.cpp
  src/assembler/conditionals.cpp
  src/assembler/data_directives.cpp
  src/assembler/diagnostics.cpp
  src/assembler/directives.cpp
  src/assembler/emitter.cpp
  src/assembler/expander.cpp
  src/assembler/expression.cpp
  src/assembler/expression_parser.cpp
  src/assembler/linker.cpp
  src/assembler/listing.cpp
  src/assembler/literals.cpp
  src/assembler/loops.cpp
  src/assembler/macro.cpp
  src/assembler/matching.cpp
  src/assembler/operands.cpp
  src/assembler/pseudo_instructions.cpp
  src/assembler/register_names.cpp
  src/assembler/section_directives.cpp
  src/assembler/statements.cpp
  src/assembler/symbols.cpp
  src/assembler/text.cpp
  src/disassemble.cpp
  src/fault.cpp
  src/float_lanes.cpp
  src/half.cpp
  src/instruction.cpp
  src/instruction_table.cpp
  src/matrix.cpp
  src/program.cpp
  src/registers.cpp
  src/rounding.cpp
  src/semantics/elementary.cpp
  src/semantics/execution.cpp
  src/type.cpp)
target_link_libraries(tilesim_isa PRIVATE fmt::fmt)
tilesim_optimise_hard(tilesim_isa)

# The behaviours, for lock step to compile over its own lane type. They are not installed.
add_library(tilesim_semantics INTERFACE)
target_include_directories(tilesim_semantics INTERFACE src)
target_link_libraries(tilesim_semantics INTERFACE tilesim::isa)
