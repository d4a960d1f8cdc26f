add_subdirectory(semantics)
add_subdirectory(assembler)
