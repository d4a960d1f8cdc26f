add_subdirectory(semantics)
add_subdirectory(assembler)
add_subdirectory(reference)
