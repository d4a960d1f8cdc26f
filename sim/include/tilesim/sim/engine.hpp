#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tilesim/isa/program.hpp"
#include "tilesim/model/observer.hpp"
#include "tilesim/model/schedule.hpp"
#include "tilesim/model/simulation_options.hpp"
#include "tilesim/model/statistics.hpp"
#include "tilesim/model/tile_view.hpp"
#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

namespace tilesim {

struct Executable;

/// A graph, compiled and loaded on a simulated chip of its own. The graph may then change or go.
class Engine {
 public:
  Engine(const Graph& graph, const program::Program& main, const SimulationOptions& options = {});
  Engine(const Graph& graph, std::span<const program::Program> programs,
         const SimulationOptions& options = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  /// Takes any view of the graph's variables, and its elements' bytes in row-major order. Host
  /// reads and writes take no simulated time. An element named twice gets one of its values.
  void writeTensor(const Tensor& tensor, std::span<const std::byte> bytes);
  void readTensor(const Tensor& tensor, std::span<std::byte> bytes) const;

  /// The same for a vector, whose values need not be of the elements' size.
  template <Number T>
  void writeTensor(const Tensor& tensor, const std::vector<T>& values) {
    writeTensor(tensor, std::as_bytes(std::span(values)));
  }
  template <Number T>
  std::vector<T> readTensor(const Tensor& tensor) const {
    std::vector<T> values(tensor.numElements() * sizeOf(tensor.elementType()) / sizeof(T));
    readTensor(tensor, std::as_writable_bytes(std::span(values)));
    return values;
  }

  /// Where the tensor's first element lies.
  TileAddress addressOf(const Tensor& tensor) const;
  /// A tile's raw memory, registers and generators, as a debugger would see them.
  TileView tile(TileId tile);

  /// The observer must outlive the runs that follow.
  void attach(Observer& observer);

  /// Runs the program with that index. Memory, generators and time carry over from run to run.
  /// Once a run has thrown (`TileFault`, `Interrupted`), the engine refuses reads, writes and runs.
  RunStatistics run(std::size_t index = 0);

  /// The code that every tile has.
  const Program& code() const;

  /// For each tile: code, scratch and stack, variables, vertex state, and the temporaries of the
  /// step that needs most. Gaps between them do not count.
  const std::vector<std::uint32_t>& bytesUsed() const;

 private:
  friend class Checker;
  friend class Replicas;
  friend struct Executable;
  struct Parts;

  explicit Engine(std::unique_ptr<Parts> parts);
  static std::shared_ptr<Executable> compileShared(const Graph& graph,
                                                   std::span<const program::Program> programs,
                                                   std::size_t chips);
  const Executable& executable() const;

  std::unique_ptr<Parts> parts_;
};

}  // namespace tilesim
