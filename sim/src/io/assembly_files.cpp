#include "io/assembly_files.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "io/input_file.hpp"
#include "io/process.hpp"
#include "tilesim/isa/assembler.hpp"

namespace tilesim {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxSourceBytes = std::size_t{16} << 20;

/// So that cpp cannot take the path for an option, or for a file of options.
std::string asArgument(const fs::path& path) {
  return path.native().find_first_of("-@") == 0 ? "./" + path.native() : path.native();
}

std::vector<std::string> preprocessorCommand(const AssemblyFiles& files, const fs::path& path) {
  std::vector<std::string> command = {
      "cpp",
      "-xassembler-with-cpp",
      "-fno-dollars-in-identifiers",  // `$name` relies on a macro turning `name` into `m3`.
      "-undef",                       // The host's macros and headers do not describe the tile.
      "-nostdinc",
      "-fno-diagnostics-show-caret",
      "-D__IPU__",
      "-D__IPU_ARCH_VERSION__=2",
      fmt::format("-DCTXT_WORKERS={}", files.workers),
  };
  for (const fs::path& directory : files.includeDirectories) {
    command.insert(command.end(), {"-I", asArgument(directory)});
  }
  for (const std::string& definition : files.definitions) {
    if (definition.empty()) throw Error("a macro definition is empty");
    command.push_back("-D" + definition);
  }
  command.push_back(asArgument(path));
  return command;
}

std::vector<std::string> linesOf(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// cpp would pass over the zero bytes of UTF-16 or of an object file, with a warning for each line.
void requireText(const fs::path& path) {
  if (fs::is_fifo(path)) return;  // It can be read only once.
  if (readTextFile(path, kMaxSourceBytes).find('\0') != std::string::npos) {
    throw Error(fmt::format("{}: this is not text; save assembly as UTF-8", path.string()));
  }
}

Source preprocess(const AssemblyFiles& files, const fs::path& path,
                  std::vector<std::string>& warnings) {
  requireText(path);
  ProcessResult result = runProcess(preprocessorCommand(files, path), kMaxSourceBytes);
  const std::vector<std::string> messages = linesOf(result.errors);
  if (!result.succeeded) {
    const auto first = std::ranges::find_if(
        messages, [](const std::string& line) { return line.find("error") != std::string::npos; });
    throw AssemblyError(first != messages.end()
                            ? *first
                            : fmt::format("cpp failed on {}: {}", path.string(), result.errors));
  }
  warnings.insert(warnings.end(), messages.begin(), messages.end());
  return {path, std::move(result.output), {}};
}

std::optional<Source> findInclude(const AssemblyFiles& files, std::string_view name,
                                  const fs::path& includer) {
  std::vector<fs::path> directories = files.includeDirectories;
  directories.insert(directories.begin(), includer.parent_path());
  for (const fs::path& directory : directories) {
    const fs::path path = directory / name;
    if (fs::exists(path)) return Source{path, readTextFile(path, kMaxSourceBytes), {}};
  }
  return std::nullopt;
}

}  // namespace

AssembledFiles assembleFiles(const AssemblyFiles& files) {
  AssembledFiles result;
  std::vector<Source> sources;
  sources.reserve(files.paths.size());
  for (const fs::path& path : files.paths) {
    sources.push_back(preprocess(files, path, result.warnings));
  }
  const auto include = [&](std::string_view name, std::string_view includer) {
    return findInclude(files, name, includer);
  };
  // A file that `.include` brings in is not preprocessed, so the macro is a symbol too.
  result.program = assemble(sources, {{{"CTXT_WORKERS", files.workers}}, include});
  return result;
}

}  // namespace tilesim
