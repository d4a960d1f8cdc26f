#include "compiler/preprocessor.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "support/input_file.hpp"
#include "support/parse.hpp"
#include "support/process.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "tilesim/codelets/code_image.hpp"
#include "tilesim/isa/byte_order_mark.hpp"
#include "tilesim/sim/assembly_files.hpp"

namespace tilesim {
namespace {

namespace fs = std::filesystem;

// docs/reference/assembly.md states the same numbers.
constexpr std::size_t kMaxSourceBytes = std::size_t{8} << 20;
constexpr ProcessLimits kPreprocessorLimits = {
    .outputBytes = kMaxSourceBytes, .memoryBytes = std::size_t{512} << 20, .cpuSeconds = 1};

/// Holds the built-in SDK headers and any sources from memory, since cpp reads only files.
class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    std::error_code error;
    std::string pattern = fs::temp_directory_path(error) / "tilesim-XXXXXX";
    if (error || mkdtemp(pattern.data()) == nullptr) fail();
    path_ = pattern;
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

  fs::path write(const fs::path& name, std::string_view text) const {
    std::error_code ignored;  // The write fails too.
    fs::create_directories((path_ / name).parent_path(), ignored);
    if (!(std::ofstream(path_ / name) << text).flush()) fail();
    return path_ / name;
  }

 private:
  [[noreturn]] static void fail() {
    throw Error("cannot write the SDK headers to a temporary directory (see TMPDIR): " +
                std::generic_category().message(errno));
  }

  fs::path path_;
};

/// So that cpp cannot take the path for an option, or for a file of options.
std::string asArgument(const fs::path& path) {
  return path.native().find_first_of("-@") == 0 ? "./" + path.native() : path.native();
}

std::vector<std::string> preprocessorCommand(const AssemblyFiles& files, const Target& target,
                                             const fs::path& headers) {
  std::vector<std::string> command = {
      "cpp",
      "-xassembler-with-cpp",
      "-fno-dollars-in-identifiers",  // `$name` relies on a macro turning `name` into `m3`.
      "-undef",                       // The host's macros and headers do not describe the tile.
      "-nostdinc",
      "-fno-diagnostics-show-caret",
      "-Wfatal-errors",
      "-dumpbase",  // Otherwise the file's own name is passed on bare, and "@k" reads options from
                    // k.
      "tilesim",
      "-D__IPU__",
      fmt::format("-D__IPU_ARCH_VERSION__={}", target.generation == Generation::Ipu21 ? 21 : 2),
      fmt::format("-DCTXT_WORKERS={}", target.workers),
  };
  for (const fs::path& directory : files.includeDirectories) {
    command.insert(command.end(), {"-I", asArgument(directory)});
  }
  command.insert(command.end(), {"-I", asArgument(headers)});
  for (const std::string& definition : files.definitions) {
    if (definition.empty()) throw Error("a macro definition is empty");
    if (definition.starts_with('@')) {  // cpp would read options from the file of that name.
      throw Error(fmt::format("the macro definition '{}' must start with a name", definition));
    }
    command.push_back("-D" + definition);
  }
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

/// Where `##` joins a name to a macro's `\argument`, Clang's preprocessor gives one word and GCC's
/// can give two. That happens in vertex symbols, which never end in '_', so it is safe to mend.
std::string rejoinVertexSymbols(std::string_view text) {
  constexpr std::string_view kBreak = "_ \\";
  std::string joined;
  std::size_t wordStart = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool isBreak = i > 0 && text.substr(i - 1).starts_with(kBreak);
    if (isBreak && text.substr(wordStart).starts_with(kVertexPrefix)) continue;
    if (text[i] == ' ' || text[i] == '\n' || text[i] == ',' || text[i] == '.') wordStart = i + 1;
    joined += text[i];
  }
  return joined;
}

/// cpp marks the start of each included file with a line such as `# 1 "a.h" 1`.
void reportIncludes(const std::string& output, const AssemblyFiles& files) {
  for (const std::string& line : linesOf(output)) {
    if (!line.starts_with("# 1 \"")) continue;
    std::filesystem::path path;
    std::istringstream(line.substr(4)) >> path;
    files.onInclude(path);
  }
}

std::string preprocess(std::vector<std::string> command, const fs::path& path,
                       const AssemblyFiles& files) {
  requireText(path);
  command.push_back(asArgument(path));
  ProcessResult result =
      inContext(path.string(), [&] { return runProcess(command, kPreprocessorLimits); });
  const std::vector<std::string> messages = linesOf(result.errors);
  if (!result.succeeded) {
    if (result.errors.find("out of memory") != std::string::npos ||
        result.errors.find("memory exhausted") != std::string::npos) {
      throw Error(fmt::format("{}: cpp is past the limit of {} MiB of memory", path.string(),
                              kPreprocessorLimits.memoryBytes >> 20));
    }
    const auto first = std::ranges::find_if(
        messages, [](const std::string& line) { return line.find("error") != std::string::npos; });
    throw AssemblyError(first != messages.end()
                            ? *first
                            : fmt::format("cpp failed on {}: {}", path.string(), result.errors));
  }
  if (files.onWarning) std::ranges::for_each(messages, files.onWarning);
  if (files.onInclude) reportIncludes(result.output, files);
  return rejoinVertexSymbols(result.output);
}

IncludeFinder finderIn(const AssemblyFiles& files) {
  return [=](std::string_view name, std::string_view includer) -> std::optional<Source> {
    std::vector<fs::path> directories = files.includeDirectories;
    directories.insert(directories.begin(), fs::path(includer).parent_path());
    for (const fs::path& directory : directories) {
      const fs::path path = directory / name;
      if (std::error_code error; fs::exists(path, error)) {
        if (files.onInclude) files.onInclude(path);
        return Source{path, readTextFile(path, kMaxSourceBytes)};
      }
    }
    return std::nullopt;
  };
}

/// Only code that reads $mworker_base can find a stack. Other code keeps that memory for buffers.
bool readsWorkerBase(const Program& program) {
  return std::ranges::any_of(program.bundles, [](const Bundle& bundle) {
    return bundle.main && (bundle.main->reads() >> reg::kWorkerBase & 1) != 0;
  });
}

}  // namespace

void preprocessInto(Codelet& codelet, const AssemblyFiles& files, const Target& target) {
  if (files.paths.empty()) throw Error("there are no files to assemble");
  const TemporaryDirectory headers;
  for (const Source& header : sdkHeaders()) headers.write(header.name, header.text);
  std::vector<std::string> command = preprocessorCommand(files, target, headers.path());
  if (!files.contents.empty())
    command.insert(command.end(), {"-iquote", "."});  // As if they were here.
  std::vector<Source> sources;
  sources.reserve(files.paths.size());
  for (const fs::path& path : files.paths) {
    fs::path onDisk = path;
    if (const auto text = files.contents.find(path); text != files.contents.end()) {
      // The marker gives messages the name that the user knows.
      const std::string marker = (std::ostringstream() << "#line 1 " << path << '\n').str();
      onDisk = headers.write("source.S", marker + std::string(withoutByteOrderMark(text->second)));
    }
    sources.push_back({path, preprocess(command, onDisk, files), {}, finderIn(files)});
  }
  codelet.source = std::move(sources.front());
  codelet.linked.assign(sources.begin() + 1, sources.end());
}

Codelet loadCodelet(Codelet declaration, const AssemblyFiles& files, const Target& target) {
  target.validate();
  Codelet codelet = std::move(declaration);
  preprocessInto(codelet, files, target);
  Program program = assembleAlone(codelet, {target.workers, target.memoryBytes});
  program.requireRunsOn(target.generation);
  program.labels.resize(files.paths.size());  // No run-time routine is an entry.
  if (!codelet.stackBytes && readsWorkerBase(program)) codelet.stackBytes = kWorkerStackBytes;
  const std::string asked = std::exchange(codelet.entry, findEntry(program, codelet.entry));
  if (codelet.name.empty()) codelet.name = asked.empty() ? entryNameOf(codelet.entry) : asked;
  codelet.validate();
  return codelet;
}

}  // namespace tilesim
