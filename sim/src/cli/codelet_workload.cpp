#include "cli/assembly_flags.hpp"
#include "cli/buffer_flags.hpp"
#include "cli/workload.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

PreparedJob prepareCodelet(const Arguments& arguments) {
  const DefaultFloatMode hostMode;
  if (arguments.operands().empty()) throw Error("exec needs a file (see 'tilesim exec --help')");
  const auto job = std::make_shared<ExecJob>();
  readRunSettings(arguments, *job, {.tiles = 1});
  job->files = readAssemblyFiles(arguments);
  arguments.forEach("--entry", [&](auto& text) { job->entry = text; });
  arguments.forEach("--kind", [&](auto& text) { job->kind = parseVertexKind(text); });
  job->stackBytes = readStackBytes(arguments);
  arguments.forEach("--state", [&](auto& text) { job->state = parseState(text); });
  for (const StateField& field : job->state) {
    const auto* number = std::get_if<NumberField>(&field);
    if (number != nullptr && number->note) arguments.caller().onNote(*number->note);
  }
  BufferFlags flags = readBuffers(arguments, job->target);
  job->buffers = std::move(flags.buffers);
  const auto run = [job, state = arguments.values("--state")] {
    Summary summary = summarise(*job);
    if (!state.empty()) summary.options["state"] = state.front();
    return summary;
  };
  return {job, run, flags.outputPaths};
}

}  // namespace

Workload codeletWorkload() {
  return {"",
          "FILE.S...",
          "Assembles and links the files, seeds the generators, and runs one vertex on each tile.\n"
          "There is one tile unless --tiles, --set or a target file says otherwise. For example:\n"
          "  tilesim exec scale.S --buffer in=x.npy --buffer 'out=float16[1024]' \\\n"
          "      --state ptr:in,span:out,f32:1.25 --out out=y.npy",
          withJobFlags(
              {{"The codelet",
                {{"--entry", "SYMBOL", "a label, or a vertex's C++ name (default: the only entry)"},
                 {"--kind", "vertex|multi|supervisor",
                  "run it on one worker, on all (the default) or on the supervisor"},
                 {"--stack", "BYTES", "each worker's stack, below $mworker_base (default 1024)"}}},
               preprocessorFlags(),
               bufferFlags()}),
          {{"--out", "NAME=FILE.npy", "save a buffer afterwards", true},
           {"--expect", "NAME=FILE.npy", "compare a buffer afterwards, bit for bit", true}},
          prepareCodelet};
}

}  // namespace tilesim
