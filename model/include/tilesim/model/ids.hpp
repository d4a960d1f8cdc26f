#pragma once

#include <cstdint>

#include "tilesim/isa/registers.hpp"

namespace tilesim {

/// A number of tile clock cycles, or a time counted in them from the chip's reset.
using Cycles = std::uint64_t;

enum class TileId : std::uint32_t {};

/// $WSR has three bits for the worker's number.
inline constexpr unsigned kMaxWorkers = 8;

/// A worker by its number, or the supervisor.
enum class ContextId : std::uint8_t { Supervisor = kMaxWorkers };

constexpr unsigned indexOf(TileId tile) { return static_cast<unsigned>(tile); }
constexpr unsigned indexOf(ContextId context) { return static_cast<unsigned>(context); }
constexpr ContextId workerId(unsigned worker) { return static_cast<ContextId>(worker); }

constexpr ContextKind kindOf(ContextId context) {
  return context == ContextId::Supervisor ? ContextKind::Supervisor : ContextKind::Worker;
}

}  // namespace tilesim
