#pragma once

#include <cstddef>
#include <cstdint>

#include "tilesim/isa/memory_map.hpp"

/// What one source may ask for. docs/reference/assembly.md states the same numbers.
namespace tilesim::assembly {

inline constexpr std::size_t kMaxStatements = 500'000;  // After expansion.
inline constexpr std::size_t kMaxTextMebibytes = 8;     // After expansion.
inline constexpr std::size_t kMaxIncludes = 1000;
inline constexpr unsigned kMaxNesting = 100;  // Of macros, loops and includes together.
inline constexpr std::size_t kMaxParameters = 64;
inline constexpr unsigned kMaxExpressionDepth = 256;
inline constexpr std::size_t kMaxPendingTerms = 500'000;
inline constexpr std::uint32_t kMaxAlignment = 2 * kElementBytes;

inline constexpr std::uint32_t kMaxCodeBytes = kInterleavedBase - kMemoryBase;
inline constexpr std::uint32_t kMaxProgramBytes = kAddressLimit - kMemoryBase;

}  // namespace tilesim::assembly
