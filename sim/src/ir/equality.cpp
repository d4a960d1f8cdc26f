// Everything starts as equal. A sweep follows the program once, and carries what it learns along
// the backward edges: to the heads of loops, into and out of functions, and to the next pass. Marks
// are only ever added there, so the sweeps come to an end.

#include "ir/equality.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include <boost/icl/interval_set.hpp>
#include <fmt/core.h>

namespace tilesim::ir {
namespace {

/// The elements of one array that may differ between replicas.
class Marks {
 public:
  void set(Interval elements, bool differ) {
    differ ? differing_.add(rangeOf(elements)) : differing_.subtract(rangeOf(elements));
  }

  bool anyIn(Interval elements) const {
    return boost::icl::intersects(differing_, rangeOf(elements));
  }

  /// Returns whether that marked anything new.
  bool add(const Marks& other) {
    if (boost::icl::contains(differing_, other.differing_)) return false;
    differing_ += other.differing_;
    return true;
  }

 private:
  using Range = boost::icl::right_open_interval<std::size_t>;

  static Range rangeOf(Interval elements) { return {elements.begin, elements.end}; }

  boost::icl::interval_set<std::size_t, std::less, Range> differing_;
};

using MarksByArray = std::map<ArrayId, Marks>;

class Analysis {
 public:
  explicit Analysis(const ModelData& model) : model_(model) {}

  Equality run() && {
    do {
      learnt_ = false;
      sweep();
    } while (learnt_);
    for (const auto& [array, seen] : arguments_) {
      if (!seen.equal || !seen.unequal) continue;
      result_.warnings.push_back(fmt::format(
          "'{}' is equal on all replicas in some calls only, so it counts as unequal in every call",
          model_.arrays[array].name));
    }
    return std::move(result_);
  }

 private:
  /// Why only some replicas may be running a region, if that is so.
  using Divergence = std::optional<std::string>;

  struct FunctionFacts {
    MarksByArray entry;
    MarksByArray exit;
    Divergence divergence;
  };

  struct Seen {
    bool equal = false;
    bool unequal = false;
  };

  void sweep() {
    result_ = {.nodes = std::vector<Equality::Verdict>(model_.nodeCount)};
    arguments_.clear();
    marks_.assign(model_.arrays.size(), {});
    std::vector<ArrayId> variables;
    for (ArrayId id = 0; id < marks_.size(); ++id) {
      const Array& array = model_.arrays[id];
      marks_[id].set({0, array.size}, array.spread == Spread::PerReplica);
      if (array.role == Array::Role::Variable) variables.push_back(id);
    }
    include(passStart_);
    for (ArrayId id = 0; id < marks_.size(); ++id) result_.startsEqual.push_back(!differs(id));

    visit(kMainRegion, std::nullopt);
    remember(passStart_, variables);
    for (const NamedValue& output : model_.outputs)
      result_.outputs.push_back(!differs(output.value));

    for (const RegionId id : std::views::reverse(model_.functions)) {
      FunctionFacts& facts = functions_[id];
      for (const ArrayId array : entriesOf(id)) marks_[array] = facts.entry[array];
      visit(id, facts.divergence);
      remember(facts.exit, exitsOf(id));
    }
  }

  bool differs(ArrayId array) const { return marks_[array].anyIn({0, model_.arrays[array].size}); }

  bool differs(const Value& value) const {
    const Span span = ModelData::spanOf(value);
    return marks_[span.array].anyIn(span.elements);
  }

  void include(const MarksByArray& known) {
    for (const auto& [array, marks] : known) marks_[array].add(marks);
  }

  void remember(MarksByArray& known, const auto& arrays) {
    for (const ArrayId array : arrays) {
      learnt_ |= known[array].add(marks_[array]);
    }
  }

  std::vector<ArrayId> entriesOf(RegionId function) const {
    const Region& body = model_.regions[function];
    std::vector<ArrayId> arrays;
    for (const Value& value : body.parameters) arrays.push_back(ModelData::spanOf(value).array);
    if (body.seedParameter) arrays.push_back(ModelData::spanOf(*body.seedParameter).array);
    return arrays;
  }

  std::vector<ArrayId> exitsOf(RegionId function) const {
    std::vector<ArrayId> arrays = entriesOf(function);
    for (const Value& value : model_.regions[function].results) {
      arrays.push_back(ModelData::spanOf(value).array);
    }
    return arrays;
  }

  void visit(RegionId region, const Divergence& divergence) {
    for (const Node& node : model_.regions[region].nodes) {
      if (node.output) {
        const Equality::Verdict& verdict = result_.nodes[node.id] = judge(node, divergence);
        const Span written = ModelData::spanOf(*node.output);
        marks_[written.array].set(written.elements, !verdict.isEqual);
      } else if (const auto* call = std::get_if<Call>(&node.kind)) {
        visitCall(call->body, divergence);
      } else if (const auto* branch = std::get_if<If>(&node.kind)) {
        visitIf(*branch, within(node, branch->ifTrue, divergence));
      } else {
        visitLoop(node, std::get<Loop>(node.kind).body, divergence);
      }
    }
  }

  Equality::Verdict judge(const Node& node, const Divergence& divergence) const {
    const auto* collective = std::get_if<Collective>(&node.kind);
    if (divergence && collective != nullptr) {
      throw Error(fmt::format("the {} '{}' cannot run, because {}", operationOf(node),
                              model_.arrayOf(*node.output).name, *divergence));
    }
    if (divergence) return {false, *divergence};
    if (collective != nullptr) {
      if (collective->kind != Collective::Kind::ReduceScatter) {
        if (collective->groups.size == model_.replicas) return {true, "it joins all the replicas"};
      } else if (collective->groups.size > 1) {
        return {false, "each replica gets another part"};
      }
    }
    for (const Value& input : node.inputs) {
      if (!differs(input)) continue;
      const auto* apply = std::get_if<Apply>(&node.kind);
      const bool isSeed =
          apply != nullptr && apply->operation->takesSeed && &input == &node.inputs.back();
      return {false, isSeed ? "its seed differs"
                            : fmt::format("its input '{}' differs", model_.arrayOf(input).name)};
    }
    return {true, node.inputs.empty() ? "it has no inputs" : "its inputs are equal"};
  }

  Divergence within(const Node& node, RegionId body, const Divergence& outside) const {
    if (outside || node.inputs.empty() || !differs(node.inputs[0])) return outside;
    return fmt::format("it is inside '{}', whose condition differs between replicas",
                       model_.regions[body].name);
  }

  void visitCall(RegionId body, const Divergence& divergence) {
    FunctionFacts& facts = functions_[body];
    for (const Value& parameter : model_.regions[body].parameters) {
      Seen& seen = arguments_[ModelData::spanOf(parameter).array];
      (differs(parameter) ? seen.unequal : seen.equal) = true;
    }
    remember(facts.entry, entriesOf(body));
    if (divergence && !facts.divergence) {
      facts.divergence = divergence;
      learnt_ = true;
    }
    for (const ArrayId array : exitsOf(body)) marks_[array] = facts.exit[array];
  }

  void visitIf(const If& branch, const Divergence& divergence) {
    MarksByArray other;
    for (const RegionId body : {branch.ifTrue, branch.ifFalse}) {
      for (const ArrayId array : model_.regions[body].changes) other[array] = marks_[array];
    }
    visit(branch.ifTrue, divergence);
    for (auto& [array, marks] : other) std::swap(marks, marks_[array]);
    visit(branch.ifFalse, divergence);
    include(other);
  }

  void visitLoop(const Node& node, RegionId body, const Divergence& divergence) {
    const std::set<ArrayId>& changes = model_.regions[body].changes;
    MarksByArray& backEdge = backEdges_[body];
    include(backEdge);
    MarksByArray head;
    for (const ArrayId array : changes) head[array] = marks_[array];
    visit(body, within(node, body, divergence));
    remember(backEdge, changes);
    include(head);  // It may not run at all.
  }

  const ModelData& model_;
  Equality result_;
  std::vector<Marks> marks_;  // By array, at this point of the sweep.
  std::map<ArrayId, Seen> arguments_;

  // These outlast a sweep.
  MarksByArray passStart_;
  std::map<RegionId, MarksByArray> backEdges_;
  std::map<RegionId, FunctionFacts> functions_;
  bool learnt_ = false;
};

}  // namespace

Equality findEquality(const ModelData& model) { return Analysis(model).run(); }

}  // namespace tilesim::ir
