#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compiler/memory_plan.hpp"

namespace tilesim {

/// The memory that each vertex may use, for a `Checker`. Every compilation records it, so the lists
/// are flat, to keep that cheap.
class Footprints {
 public:
  struct Operand {
    Region region;
    std::uint32_t name;  // An index into its codelet's `operands`.
    Access access;
    unsigned elementBytes = 1;
  };
  struct Vertex {
    Region state;  // Never empty, so that its address tells which vertex was launched.
    std::size_t codelet;
    std::size_t firstOperand;
  };
  struct Names {
    std::string codelet;
    std::vector<std::string> operands;
  };

  void addCodelet(Names names) { names_.push_back(std::move(names)); }
  void addVertex(const Region& state, std::size_t codelet) {
    vertices_.push_back({state, codelet, operands_.size()});
  }
  /// For an operand of the latest vertex that is not one of its codelet's fields.
  std::uint32_t addName(const std::string& name) {
    std::vector<std::string>& names = names_[vertices_.back().codelet].operands;
    auto found = std::ranges::find(names, name);
    if (found == names.end()) found = names.insert(found, name);
    return static_cast<std::uint32_t>(found - names.begin());
  }
  /// Adds it to the latest vertex.
  void addOperand(const Operand& operand) { operands_.push_back(operand); }

  std::span<const Vertex> vertices() const { return vertices_; }
  const Names& namesOf(const Vertex& vertex) const { return names_[vertex.codelet]; }
  std::span<const Operand> operandsOf(const Vertex& vertex) const {
    const bool isLast = &vertex == &vertices_.back();
    const std::size_t end = isLast ? operands_.size() : (&vertex + 1)->firstOperand;
    return std::span(operands_).first(end).subspan(vertex.firstOperand);
  }

 private:
  std::vector<Names> names_;
  std::vector<Vertex> vertices_;
  std::vector<Operand> operands_;
};

/// The operands of the vertices that the compiler adds to copy within a tile.
enum CopyOperand : std::uint32_t { CopySource, CopyDestination };

}  // namespace tilesim
