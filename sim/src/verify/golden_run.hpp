#pragma once

#include <array>
#include <vector>

#include "ir/execution.hpp"
#include "tilesim/golden/chip.hpp"
#include "verify/mismatch.hpp"

namespace tilesim {

golden::Parameters goldenParameters(const ir::SessionOptions& options);
golden::Array toGolden(const HostArray& array);

}  // namespace tilesim

namespace tilesim::ir {

/// Interprets a model on the golden model. It takes the labels and the layouts from an execution,
/// and nothing else: each replica simply has two chips, one for each slot.
class GoldenRun {
 public:
  explicit GoldenRun(const Execution& execution);

  void write(const Value& value, std::span<const std::byte> bytes, std::size_t replica);
  void setRandomStates(std::span<const RandomState> states);
  void run();

  /// Each replica's elements in turn. They last until the next call.
  std::span<const std::byte> read(const Value& value);
  std::vector<RandomState> randomStates();
  /// Of the generators, only those that the chips hold count.
  std::optional<Mismatch> compareStates(std::span<const RandomState> actual);

 private:
  using Active = std::vector<std::size_t>;

  struct Replica {
    std::array<golden::Chip, 2> chips;
    std::vector<std::optional<golden::Array>> arrays;  // Their shapes do not count.
  };

  std::span<std::byte> bytesOf(const Value& value, std::size_t replica);
  golden::Array arrayOf(const Value& value, std::size_t replica);
  golden::Chip& chipFor(const Node& node, std::size_t replica);
  golden::Layout layoutOf(const Node& node) const;
  Active where(const Active& active, const Value& condition, bool wanted);

  void run(RegionId region, const Active& active);
  void runNode(const Node& node, const Apply& apply, const Active& active);
  void runNode(const Node& node, const Assign& assign, const Active& active);
  void runNode(const Node& node, const View& view, const Active& active);
  void runNode(const Node& node, const Collective& collective, const Active& active);
  void runNode(const Node& node, const Call& call, const Active& active);
  void runNode(const Node& node, const If& branch, const Active& active);
  void runNode(const Node& node, const Loop& loop, const Active& active);

  const Execution& execution_;
  const ModelData& model_;
  std::vector<Replica> replicas_;
  std::vector<std::byte> lastRead_;
};

}  // namespace tilesim::ir
