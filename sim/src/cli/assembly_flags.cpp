#include "cli/assembly_flags.hpp"

namespace tilesim {

FlagGroup preprocessorFlags() {
  return {"The preprocessor",
          {{"-I", "DIRECTORY", "look here for included files; may be repeated", true},
           {"-D", "NAME[=VALUE]", "define a macro; may be repeated", true}}};
}

AssemblyFiles readAssemblyFiles(const Arguments& arguments) {
  const std::vector<std::string> directories = arguments.values("-I");
  for (const std::string& path : arguments.operands()) arguments.inputPaths().add(path);
  return {.paths = {arguments.operands().begin(), arguments.operands().end()},
          .includeDirectories = {directories.begin(), directories.end()},
          .definitions = arguments.values("-D"),
          .onWarning = arguments.caller().onNote,
          .onInclude = [&inputs = arguments.inputPaths()](auto& path) { inputs.add(path); }};
}

std::optional<std::uint32_t> readStackBytes(const Arguments& arguments) {
  if (!arguments.has("--stack")) return std::nullopt;
  return static_cast<std::uint32_t>(arguments.number("--stack", 0, 0, UINT16_MAX));
}

}  // namespace tilesim
