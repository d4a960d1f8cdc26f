#include "run/exec_job.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "run/exec_vertex.hpp"
#include "run/placed_buffers.hpp"
#include "support/names.hpp"
#include "support/stopwatch.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "tilesim/sim/engine.hpp"
#include "verify/mismatch.hpp"

namespace tilesim {
namespace {

void validate(const ExecBuffer& buffer) {
  for (const auto* array : {&buffer.contents, &buffer.expected}) {
    if (!*array) continue;
    if ((*array)->type() == buffer.type && (*array)->size() == countElements(buffer.shape))
      continue;
    throw Error(fmt::format("'{}' is {} {}, but the array {} is {} {}", buffer.name,
                            nameOf(buffer.type), describeShape(buffer.shape),
                            array == &buffer.expected ? "expected of it" : "given for it",
                            nameOf((*array)->type()), describeShape((*array)->shape())));
  }
}

/// A job's graph and program.
struct ExecPlan {
  explicit ExecPlan(const ExecJob& job) : graph(job.target), buffers(graph, job.buffers) {
    Codelet codelet = loadCodelet({.kind = job.kind,
                                   .entry = job.entry,
                                   .fields = declareFields(job.state, buffers),
                                   .stackBytes = job.stackBytes},
                                  job.files, job.target);
    entry = codelet.name;
    // Under a built-in's name it would take that one's place, in setSeed for instance.
    if (std::ranges::count(builtinCodelets(), entry, &Codelet::name) > 0) codelet.name += " (exec)";
    graph.addCodelet(codelet);

    const ComputeSet computeSet = graph.addComputeSet(entry);
    for (unsigned tile = 0; tile < buffers.tiles(); ++tile) {
      const VertexRef vertex = graph.addVertex(computeSet, codelet.name);
      graph.setTileMapping(vertex, tile);
      bindFields(graph, vertex, tile, codelet.fields, job.state, buffers);
    }
    job.addPrologue(graph, main, true);
    main.add(program::Repeat(job.repeat, program::Execute(computeSet)));
  }

  Graph graph;
  PlacedBuffers buffers;
  std::string entry;
  program::Sequence main;
};

std::optional<Mismatch> findMismatch(const ExecPlan& plan, const Engine& engine,
                                     const std::vector<HostArray>& arrays) {
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const ExecBuffer& buffer = plan.buffers[i];
    if (!buffer.expected) continue;
    std::optional<Mismatch> wrong = compareElements(engine, plan.buffers.tensor(i), arrays[i],
                                                    buffer.expected->bytes(), "--expect");
    if (!wrong) continue;
    wrong->text = fmt::format("{}: {}", buffer.name, wrong->text);
    return wrong;
  }
  return std::nullopt;
}

}  // namespace

std::string_view nameOf(VertexKind kind) {
  if (kind == VertexKind::Vertex) return "vertex";
  return kind == VertexKind::MultiVertex ? "multi" : "supervisor";
}

VertexKind parseVertexKind(std::string_view text) {
  using enum VertexKind;
  static constexpr std::array kKinds = {Vertex, MultiVertex, SupervisorVertex};
  return findNamed("kind", text, kKinds, [](VertexKind kind) { return nameOf(kind); });
}

ExecResult runExecJob(const ExecJob& job) {
  std::ranges::for_each(job.buffers, validate);
  ExecResult result;
  Stopwatch stopwatch;
  const ExecPlan plan(job);
  Engine engine(plan.graph, plan.main, job.simulation);
  result.seconds.compile = stopwatch.lap();
  result.entry = plan.entry;
  result.tiles = plan.buffers.tiles();

  plan.buffers.write(engine);
  stopwatch.lap();
  result.statistics = job.runOn(engine);
  result.seconds.simulate = stopwatch.lap();

  result.activity = {result.statistics, engine.code()};
  result.activity.roundsStochastically &= job.stochasticRounding;
  result.buffers = plan.buffers.read(engine);
  stopwatch.lap();
  if (const std::optional<Mismatch> mismatch = findMismatch(plan, engine, result.buffers)) {
    engine = Engine(plan.graph, plan.main, job.simulation);
    plan.buffers.write(engine);
    result.mismatch = explain(*mismatch, engine);
  }
  result.seconds.verify = stopwatch.lap();
  return result;
}

}  // namespace tilesim
