#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "cli/assembly_flags.hpp"
#include "cli/buffer_flags.hpp"
#include "cli/commands.hpp"
#include "cli/runner.hpp"
#include "text/names.hpp"

namespace tilesim::cli {
namespace {

struct KindName {
  std::string_view name;
  VertexKind kind;
};

constexpr std::array<KindName, 3> kVertexKinds = {{{"vertex", VertexKind::Vertex},
                                                   {"multi", VertexKind::MultiVertex},
                                                   {"supervisor", VertexKind::SupervisorVertex}}};

Syntax execSyntax() {
  return {"exec", "FILE.S...",
          "Assembles and links the files, seeds the generators, and runs one vertex on each tile.\n"
          "There is one tile unless --tiles, --set or a target file says otherwise. For example:\n"
          "  tilesim exec scale.S --buffer in=x.npy --buffer 'out=float16[1024]' \\\n"
          "      --state ptr:in,span:out,f32:1.25 --out out=y.npy",
          withRunFlags(
              {{"The codelet",
                {{"--entry", "SYMBOL", "a label, or a vertex's C++ name (default: the only entry)"},
                 {"--kind", "vertex|multi|supervisor",
                  "run it on one worker, on all (the default) or on the supervisor"}}},
               preprocessorFlags(),
               bufferFlags()},
              {})};
}

ExecJob readExecJob(const Arguments& arguments) {
  if (arguments.operands().empty()) throw Error("exec needs a file (see 'tilesim exec --help')");
  ExecJob job;
  readRunSettings(arguments, job, {.tiles = 1});
  job.files = readAssemblyFiles(arguments);
  arguments.forEach("--entry", [&](auto& text) { job.entry = text; });
  arguments.forEach("--kind", [&](auto& text) {
    job.kind = findNamed("kind", text, kVertexKinds, &KindName::name).kind;
  });
  arguments.forEach("--state", [&](auto& text) { job.state = parseState(text); });
  return job;
}

Settings optionsOf(const Arguments& arguments, const ExecJob& job, const ExecResult& result) {
  Settings options = {
      {"entry", result.entry},
      {"kind", std::string(std::ranges::find(kVertexKinds, job.kind, &KindName::kind)->name)}};
  arguments.forEach("--state", [&](auto& text) { options["state"] = text; });
  return options;
}

ExitStatus exec(const Arguments& arguments) {
  const Stopwatch stopwatch;
  ExecJob job = readExecJob(arguments);
  auto [buffers, outputPaths, notes] = readBuffers(arguments, job.target);
  job.buffers = std::move(buffers);

  std::vector<OutputRequest> requests;
  for (std::size_t i = 0; i < job.buffers.size(); ++i) {
    requests.push_back({job.buffers[i].name});
    if (outputPaths.contains(i)) requests.back().path = outputPaths.at(i);
  }
  Runner runner(arguments, job, requests);
  const ExecResult result = runner.simulate([&] { return runExecJob(job); });

  const bool compares = std::ranges::any_of(
      job.buffers, [](const ExecBuffer& one) { return one.expected.has_value(); });
  Summary summary{.operation = "exec",
                  .options = optionsOf(arguments, job, result),
                  .subject = fmt::format("{}: {} {}", result.entry, result.tiles,
                                         result.tiles == 1 ? "vertex" : "vertices"),
                  .settings = job,
                  .statistics = result.statistics,
                  .seconds = result.seconds,
                  .comparedWith = compares ? "expected" : "",
                  .mismatch = result.mismatch};
  return runner.report(summary, result.buffers, notes, stopwatch);
}

}  // namespace

ExitStatus execCommand(Words words) {
  if (asksForHelp(words)) return done(helpText(execSyntax()));
  return exec(Arguments(words, execSyntax()));
}

}  // namespace tilesim::cli
