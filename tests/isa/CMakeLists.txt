add_subdirectory(semantics)
