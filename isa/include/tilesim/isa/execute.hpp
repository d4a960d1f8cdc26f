#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tilesim/isa/effects.hpp"
#include "tilesim/isa/instruction.hpp"
#include "tilesim/isa/rmask.hpp"
#include "tilesim/isa/rounding.hpp"

namespace tilesim {

/// How a worker reaches its units: by direct calls, or through SystemC ports.
class Datapath {
 public:
  virtual Draw draw() = 0;
  virtual GeneratorState generator() const = 0;
  virtual void setGenerator(GeneratorState state) = 0;
  virtual std::uint64_t mask(const MaskRequest& request, const Draw& draw) = 0;
  virtual RoundingResult round(const RoundingRequest& request, const Draw& draw) = 0;
  virtual MatrixResult multiply(const MatrixRequest& request) { return matrixTerms(request); }

 protected:
  ~Datapath() = default;
};

/// The parts of an instruction's work that involve the tile beyond the issuing context.
class TileServices {
 public:
  /// The lower CSRs. Nothing, where the context has no such register.
  virtual std::optional<std::uint32_t> readCsr(unsigned index) = 0;
  virtual Fault writeCsr(unsigned index, std::uint32_t value) = 0;
  /// Sets up the registers of the worker that `run` is about to start.
  virtual void prepareWorker(Address vertexBase) = 0;
  /// The same for `runall`, where worker n gets `vertexBase + n * stride`.
  virtual Fault prepareAllWorkers(Address vertexBase, std::uint32_t stride) = 0;
  virtual void recordExit(bool status) = 0;

 protected:
  ~TileServices() = default;
};

/// One tile's words in an array that interleaves several tiles.
struct StridedWords {
  std::uint32_t* first;
  std::size_t stride;

  std::uint32_t& operator[](std::size_t index) const { return first[index * stride]; }
};

/// All that a bundle can see and change.
struct ExecutionContext {
  StridedWords registers;  // Indexed by `Register`.
  StridedWords memory;     // Word 0 is at `kMemoryBase`.
  MemoryMap memoryMap;
  /// The addresses that the context is fetching, ends included. Data must avoid their elements.
  Address fetchFirst;
  Address fetchLast;
  Datapath& datapath;
  TileServices& tile;
  StridedWords tileRegisters{};  // Indexed by `TileRegister`.
  Generation generation = Generation::Ipu2;
};

/// The fault that the bundle raises whatever its operands hold. Check it before `execute`.
Fault checkIssue(const Bundle& bundle, ContextKind context, bool inRepeatBody);

/// Both halves read before either writes. A fault cancels the register results of both, but not
/// the floating-point flags, or a store to a valid address. The host must be rounding to nearest.
Effects execute(const Bundle& bundle, const ExecutionContext& context);

}  // namespace tilesim
