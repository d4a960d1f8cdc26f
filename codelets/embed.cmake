# cmake -DFILES=/x/asm/a.S;/x/sdk/arch/b.h -DOUTPUT=embedded_files.cpp -P embed.cmake

set(rows "")
foreach(path IN LISTS FILES)
  string(REGEX REPLACE "^.*/(asm|sdk)/" "" name ${path})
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
