#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilesim/isa/execute.hpp"

namespace tilesim::test {

/// Statements are separated by ';'.
std::vector<Bundle> bundlesOf(const std::string& code);

/// One context with its memory, on a tile that only records what is asked of it.
class Harness final : Datapath, TileServices {
 public:
  /// For the notation, see `Case`.
  explicit Harness(const std::string& state = "");
  void set(const std::string& state);

  std::uint32_t& operator[](Register reg) { return words_.at(reg); }

  /// Stops at the first fault or change of flow. Code that starts with ".supervisor" runs as one.
  Fault run(const std::string& code);
  Effects step(const Bundle& bundle, ContextKind context = ContextKind::Worker);

  const std::string& events() const { return events_; }

  /// Every instruction that `run` has issued.
  const std::vector<const Opcode*>& issued() const { return issued_; }

  /// One line for each word that differs.
  std::string differencesFrom(const Harness& expected) const;

 private:
  Draw draw() override;
  GeneratorState generator() const override;
  void setGenerator(GeneratorState state) override;
  std::uint64_t mask(const MaskRequest& request, const Draw& draw) override;
  RoundingResult round(const RoundingRequest& request, const Draw& draw) override;

  std::optional<std::uint32_t> readCsr(unsigned index) override;
  Fault writeCsr(unsigned index, std::uint32_t value) override;
  void prepareWorker(Address vertexBase) override;
  Fault prepareAllWorkers(Address vertexBase, std::uint32_t stride) override;
  void recordExit(bool status) override;

  std::uint64_t pairAt(std::size_t index) const;
  void record(const std::string& event);

  std::vector<std::uint32_t>
      words_;  // Registers, then the other names of the notation, then memory.
  std::string events_;
  std::vector<const Opcode*> issued_;
};

std::vector<std::string> splitAt(char separator, const std::string& text);

}  // namespace tilesim::test
