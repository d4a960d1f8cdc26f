#include "tilesim/sim/engine.hpp"

#include <utility>

#include <fmt/core.h>

#include "compiler/compiler.hpp"
#include "engine/host_access.hpp"
#include "tilesim/model/simulation.hpp"

namespace tilesim {

struct Engine::Parts {
  Parts(const GraphData& graph, std::span<const program::Program> programs,
        const SimulationOptions& options)
      : executable(compile(graph, programs)), simulation(graph.target, options) {
    schedule.supersteps = std::move(executable.supersteps);
    for (const Interval& range : executable.denseRanges) {
      simulation.expectDenseUse(static_cast<Address>(range.begin), static_cast<Address>(range.end));
    }
    simulation.load(executable.code);
    for (const auto& [start, bytes] : std::exchange(executable.initialBytes, {})) {
      simulation.tile(start.tile).write(start.address, bytes);
    }
    for (unsigned tile = 0; tile < graph.target.tiles; ++tile) giveScratch(TileId{tile});
  }

  void giveScratch(TileId tile) {
    for (unsigned worker = 0; worker < executable.tile.workers; ++worker) {
      simulation.tile(tile).reg(workerId(worker), reg::kWorkerBase) =
          executable.tile.scratchOf(worker);
    }
  }

  /// Tiles may have been abandoned part of the way through a step.
  void checkUsable() const {
    if (unfinished) throw Error("the engine cannot be used after a run that did not finish");
  }

  Executable executable;
  Simulation simulation;
  Schedule schedule;
  bool unfinished = false;
};

Engine::Engine(const Graph& graph, const program::Program& main, const SimulationOptions& options)
    : Engine(graph, std::span(&main, 1), options) {}

Engine::Engine(const Graph& graph, std::span<const program::Program> programs,
               const SimulationOptions& options)
    : parts_(std::make_unique<Parts>(*graph.data_, programs, options)) {}

Engine::Engine(Engine&&) noexcept = default;
Engine& Engine::operator=(Engine&&) noexcept = default;
Engine::~Engine() = default;

void Engine::writeTensor(const Tensor& tensor, std::span<const std::byte> bytes) {
  parts_->checkUsable();
  writeToTiles(parts_->simulation, parts_->executable, tensor, bytes);
}

void Engine::readTensor(const Tensor& tensor, std::span<std::byte> bytes) const {
  parts_->checkUsable();
  readFromTiles(parts_->simulation, parts_->executable, tensor, bytes);
}

TileAddress Engine::addressOf(const Tensor& tensor) const {
  const Executable& executable = parts_->executable;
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
  parts_->checkUsable();
  const auto& programs = parts_->executable.programs;
  if (index >= programs.size()) {
    throw Error(fmt::format("there is no program {}: the engine has {}", index, programs.size()));
  }
  parts_->schedule.order = programs[index];
  parts_->unfinished = true;
  RunStatistics statistics = parts_->simulation.run(parts_->schedule);
  parts_->unfinished = false;
  for (std::size_t tile = 0; tile < statistics.tiles.size(); ++tile) {
    statistics.tiles[tile].bytes = bytesUsed()[tile];
  }
  return statistics;
}

const Executable& Engine::executable() const { return parts_->executable; }

const Program& Engine::code() const { return *parts_->executable.code; }

const std::vector<std::uint32_t>& Engine::bytesUsed() const { return parts_->executable.bytesUsed; }

}  // namespace tilesim
