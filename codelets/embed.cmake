# cmake -DFILES=a.S;b.inc -DOUTPUT=embedded_files.cpp -P embed.cmake

set(rows "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND rows "    {\"${name}\", R\"asm(${text})asm\"},\n")
endforeach()

file(WRITE ${OUTPUT} "// Written by embed.cmake.
#include \"embedded_files.hpp\"

std::span<const tilesim::EmbeddedFile> tilesim::embeddedFiles() {
  static constexpr EmbeddedFile kFiles[] = {  // NOLINT(modernize-avoid-c-arrays): counts itself
${rows}  };
  return kFiles;
}
")
