#include "tilesim/sim/engine.hpp"

#include <utility>

#include <fmt/core.h>

#include "engine/engine_parts.hpp"
#include "engine/runtime_faults.hpp"
#include "graph/capacity.hpp"

namespace tilesim {

Engine::Parts::Parts(std::shared_ptr<Executable> compiled, const Target& target,
                     const SimulationOptions& options)
    : executable(std::move(compiled)), simulation(target, options) {
  for (const Interval& range : executable->denseRanges) {
    simulation.expectDenseUse(static_cast<Address>(range.begin), static_cast<Address>(range.end));
  }
  simulation.load(executable->code);
  for (const auto& [place, bytes] : executable->initialBytes) {
    simulation.tile(place.tile).write(place.address, bytes);
  }
  for (unsigned tile = 0; tile < target.tiles; ++tile) {
    for (unsigned worker = 0; worker < target.workers; ++worker) {
      simulation.tile(TileId{tile}).reg(workerId(worker), reg::kWorkerBase) =
          executable->tile.scratchOf(worker);
    }
  }
}

void Engine::Parts::checkUsable() const {
  if (unfinished) throw Error("the engine cannot be used after a run that did not finish");
}

std::optional<LinkWait> Engine::Parts::start(std::size_t program) {
  checkUsable();
  const auto& programs = executable->programs;
  if (program >= programs.size()) {
    throw Error(fmt::format("there is no program {}: the engine has {}", program, programs.size()));
  }
  executable->schedule.order = programs[program];
  unfinished = true;
  return simulation.start(executable->schedule);
}

RunStatistics Engine::Parts::finish() {
  RunStatistics statistics;
  try {
    statistics = simulation.finish();
  } catch (const TileFault& fault) {
    explainFault(fault, *executable, simulation.tile(fault.report().tile));
    throw;
  }
  unfinished = false;
  for (std::size_t tile = 0; tile < statistics.tiles.size(); ++tile) {
    statistics.tiles[tile].bytes = executable->bytesUsed[tile];
  }
  return statistics;
}

Engine::Engine(const Graph& graph, const program::Program& main, const SimulationOptions& options)
    : Engine(graph, std::span(&main, 1), options) {}

Engine::Engine(const Graph& graph, std::span<const program::Program> programs,
               const SimulationOptions& options)
    : parts_(
          std::make_unique<Parts>(compileShared(graph, programs, 1), graph.getTarget(), options)) {
  parts_->executable->initialBytes.clear();
}

Engine::Engine(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

std::shared_ptr<Executable> Engine::compileShared(const Graph& graph,
                                                  std::span<const program::Program> programs,
                                                  std::size_t chips) {
  constexpr std::uint64_t kStateBytesATile = 2048;  // Registers, mostly.
  auto executable = std::make_shared<Executable>(compile(*graph.data_, programs));
  const std::uint32_t sharedCode = executable->code->end - kMemoryBase;
  std::uint64_t bytes = 0;
  for (const std::uint32_t used : executable->bytesUsed)
    bytes += used - sharedCode + kStateBytesATile;
  checkFitsHost(bytes * chips);
  return executable;
}

Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

void Engine::writeTensor(const Tensor& tensor, std::span<const std::byte> bytes) {
  parts_->checkUsable();
  parts_->write(tensor, bytes);
}

void Engine::readTensor(const Tensor& tensor, std::span<std::byte> bytes) const {
  parts_->checkUsable();
  parts_->read(tensor, bytes);
}

TileAddress Engine::addressOf(const Tensor& tensor) const {
  const Executable& executable = *parts_->executable;
  const Tensor first = tensor.flatten()[0];
  executable.variables.checkHostAccess(first, Access::Input);
  return executable.addresses[executable.variables.locate(first).front().place];
}

TileView Engine::tile(TileId tile) {
  parts_->checkUsable();
  return parts_->simulation.tile(tile);
}

void Engine::attach(Observer& observer) { parts_->simulation.attach(observer); }

RunStatistics Engine::run(std::size_t index) {
  if (!parts_->executable->links.empty()) {
    throw Error("a graph with a CrossReplicaCopy must be run by Replicas, not by one engine");
  }
  parts_->start(index);
  return parts_->finish();
}

const Executable& Engine::executable() const { return *parts_->executable; }

std::shared_ptr<const Executable> Executable::of(const Engine& engine) {
  return engine.parts_->executable;
}

const Program& Engine::code() const { return *parts_->executable->code; }

const std::vector<std::uint32_t>& Engine::bytesUsed() const {
  return parts_->executable->bytesUsed;
}

}  // namespace tilesim
