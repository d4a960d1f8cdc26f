#pragma once

#include <array>
#include <utility>

#include "semantics/execution.hpp"

// A behaviour is a generic lambda that takes an execution: `Execution` for one tile, or its
// counterpart for a vector of tiles. It keeps one rule, which lets the vector type hand any lane
// back untouched: it reads and checks everything first, and only then draws or writes.
//
// A behaviour that takes `Execution&` and not `auto&` always runs tile by tile.
namespace tilesim::semantics {

/// A row of the instruction table, as `Opcode` describes it. `Behaviour` is a back end's way of
/// holding a behaviour, and converts from any.
template <typename Behaviour>
struct Row {
  std::string_view mnemonic;
  std::string_view syntax;
  Pipe pipe;
  Behaviour behaviour;
  std::string_view summary;
  Traits traits = 0;
  LatencyClass latency = LatencyClass::Single;
  Generations generations = generation::kAll;
  MatrixShape matrix = {};
};

template <typename Behaviour, std::size_t Count>
constexpr auto onlyOn(Generations generations, std::array<Row<Behaviour>, Count> rows) {
  for (Row<Behaviour>& row : rows) row.generations = generations;
  return rows;
}

using enum Pipe;
using enum LatencyClass;
using namespace trait;

/// The array of `function(i)` for each i below `Count`, in that order.
template <unsigned Count, typename Function>
auto generate(Function function) {
  return [&]<unsigned... Indices>(std::integer_sequence<unsigned, Indices...>) {
    return std::array{function(Indices)...};
  }(std::make_integer_sequence<unsigned, Count>());
}

/// Calls `function(i)` for each. Unlike a loop it is sure to be unrolled, and so to keep the arrays
/// that it indexes in registers.
template <unsigned Count, typename Function>
void unroll(Function function) {
  [&]<unsigned... Indices>(std::integer_sequence<unsigned, Indices...>) {
    (function(Indices), ...);
  }(std::make_integer_sequence<unsigned, Count>());
}

/// The first `Count` registers of an operand.
template <unsigned Count>
auto readWords(const auto& e, unsigned index) {
  return generate<Count>([&](unsigned part) { return e.word(index, part); });
}

template <typename Word, std::size_t Count>
void writeWords(auto& e, unsigned index, const std::array<Word, Count>& words, unsigned first = 0) {
  unroll<Count>([&](unsigned part) { e.write(index, words[part], first + part); });
}

}  // namespace tilesim::semantics
