#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "ir/onnx/operators.hpp"

namespace tilesim::onnx_import {
namespace {

ir::ValueList valuesOf(std::span<const Item> items) {
  ir::ValueList values;
  for (const Item& item : items) values.push_back(item.value());
  return values;
}

/// The model checks their chip types, but several of ONNX's share one of those.
void requireSameTypes(std::span<const Item> first, std::span<const Item> second) {
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (first[i].type() == second[i].type()) continue;
    throw Error(fmt::format("its result {} is {} on one path and {} on another", i,
                            nameOf(first[i].type()), nameOf(second[i].type())));
  }
}

Items typedLike(std::span<const Item> models, const ir::ValueList& values) {
  Items items;
  for (std::size_t i = 0; i < values.size(); ++i) items.emplace_back(models[i].type(), values[i]);
  return items;
}

Items branch(NodeView& node) {
  // Exporters branch on a size, with a result of another shape on each side.
  if (const Item& condition = node.input(0); condition.origin() == Item::Origin::Derived) {
    const onnx::GraphProto& ifTrue = node.graph("then_branch");
    const onnx::GraphProto& ifFalse = node.graph("else_branch");
    return node.importer.addGraph(condition.number("the condition") != 0 ? ifTrue : ifFalse, {});
  }
  std::optional<Items> first;
  const auto body = [&](const char* attribute) {
    return [&node, &first, attribute] {
      const Items results = node.importer.addGraph(node.graph(attribute), {});
      requireSameTypes(first.value_or(results), results);
      first = results;
      return valuesOf(results);
    };
  };
  const ir::ValueList results =
      node.model.branch(node.input(0).value(), body("then_branch"), body("else_branch"));
  return typedLike(*first, results);
}

class LoopImport {
 public:
  explicit LoopImport(NodeView& node)
      : node_(node),
        body_(node.graph("body")),
        trips_(node.optionalInput(0)),
        condition_(node.optionalInput(1)) {
    for (std::size_t i = 2; i < node.inputCount(); ++i) initial_.push_back(node.input(i));
    if (std::cmp_not_equal(body_.input_size(), 2 + initial_.size()) ||
        std::cmp_less(body_.output_size(), 1 + initial_.size())) {
      throw Error("its body's inputs and outputs do not match the values that it carries");
    }
  }

  Items add() {
    return std::cmp_equal(body_.output_size(), 1 + initial_.size()) ? addLoop() : unroll();
  }

 private:
  static bool isSurelyTrue(const Item& condition) {
    return condition.isKnown() && condition.number("the condition") != 0;
  }

  Item known(ElementType type, std::uint64_t value) const {
    HostArray array(hostType(type), {});
    array.setBits(0, value);
    return node_.importer.constant(type, std::move(array), node_.name());
  }

  /// The body runs only while the condition is true.
  Items addBody(const Item& index, const Items& carried) const {
    std::map<std::string, Item> given = {{body_.input(0).name(), index},
                                         {body_.input(1).name(), known(ElementType::Bool, 1)}};
    for (std::size_t i = 0; i < carried.size(); ++i) {
      given.emplace(body_.input(static_cast<int>(i + 2)).name(), carried[i]);
    }
    Items results = node_.importer.addGraph(body_, std::move(given));
    requireSameTypes(initial_, std::span(results).subspan(1));
    return results;
  }

  std::uint64_t knownTrips() const {
    const std::vector<std::int64_t> count = trips_->integers("with scan outputs, the trip count");
    if (count.size() != 1) throw Error("the trip count must be one number");
    return std::max<std::int64_t>(count[0], 0);
  }

  ir::Trips trips() const {
    if (trips_ == nullptr) return {};
    if (!trips_->isKnown()) return trips_->value();
    // Exporters write the largest int64 for no limit.
    if (knownTrips() > std::numeric_limits<std::int32_t>::max() && condition_ != nullptr) return {};
    return knownTrips();
  }

  /// Without a condition among the inputs, ONNX ignores the body's.
  Items addLoop() {
    const auto tested = [&](const Item* condition) -> std::optional<ir::Value> {
      if (condition_ == nullptr || isSurelyTrue(*condition)) return std::nullopt;
      return condition->value();
    };
    const auto body = [&](const ir::Value& index, const ir::ValueList& carried) {
      const Items results = addBody({ElementType::Int64, index}, typedLike(initial_, carried));
      return ir::Model::Next{valuesOf(std::span(results).subspan(1)), tested(&results[0])};
    };
    return typedLike(initial_,
                     node_.model.loop(trips(), tested(condition_), valuesOf(initial_), body));
  }

  /// Shapes are fixed before the run, so scan outputs need a fixed number of trips.
  Items unroll() {
    const auto requireNoExit = [&](const Item* condition) {
      if (trips_ != nullptr && knownTrips() > 0 &&
          (condition_ == nullptr || isSurelyTrue(*condition)))
        return;
      throw Error("scan outputs need a trip count above zero, and a condition that is always true");
    };
    requireNoExit(condition_);
    node_.importer.expectUnrolling(body_, knownTrips());
    Items carried = initial_;
    std::vector<Items> scans(body_.output_size() - 1 - carried.size());
    for (std::uint64_t trip = 0; trip < knownTrips(); ++trip) {
      const Items results = addBody(known(ElementType::Int64, trip), carried);
      requireNoExit(&results[0]);
      std::copy_n(results.begin() + 1, carried.size(), carried.begin());
      for (std::size_t i = 0; i < scans.size(); ++i)
        scans[i].push_back(results[1 + carried.size() + i]);
    }
    node_.model.setName(node_.name());
    for (const Items& scan : scans)
      carried.emplace_back(scan[0].type(), node_.model.stack(valuesOf(scan)));
    return carried;
  }

  NodeView& node_;
  const onnx::GraphProto& body_;
  const Item* trips_;
  const Item* condition_;
  Items initial_;
};

}  // namespace

std::vector<Operator> controlOperators() {
  return {{"If", 1, branch},
          {"Loop", kAnyNumber, [](NodeView& node) { return LoopImport(node).add(); }}};
}

}  // namespace tilesim::onnx_import
