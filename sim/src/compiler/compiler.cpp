#include "compiler/compiler.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "compiler/steps.hpp"
#include "tilesim/codelets/copy.hpp"

namespace tilesim {
namespace {

constexpr unsigned kMaxNesting = 1000;
/// A block is dense if it has this many bytes on half of the tiles.
constexpr std::size_t kDenseBytes = 16 * std::size_t{1024};

CodeImage assembleFor(const GraphData& graph, const TileParameters& tile) {
  std::vector<Codelet> codelets = graph.codelets;
  codelets.push_back(graph.findCodelet(kCopyCodelet));
  return {codelets, tile};
}

/// Turns programs into orders of planned steps. A compute set is planned once, however often it
/// runs.
class Sequencer {
 public:
  using Order = std::vector<ScheduleItem>;

  explicit Sequencer(Compilation& compilation) : compilation_(compilation) {}

  void append(const program::Program& step, Order& order) {
    if (++depth_ > kMaxNesting) {
      throw Error(fmt::format("programs may not be nested more than {} deep", kMaxNesting));
    }
    std::visit([&](const auto& kind) { appendKind(kind, order); }, step);
    --depth_;
  }

  std::vector<PlannedStep>& steps() { return steps_; }

 private:
  void appendKind(const program::Sequence& sequence, Order& order) {
    for (const program::Program& step : sequence.steps()) append(step, order);
  }

  void appendKind(const program::Repeat& repeat, Order& order) {
    Loop loop{repeat.count, {}};
    appendKind(repeat.body, loop.body);
    if (loop.count > 0 && !loop.body.empty()) order.emplace_back(std::move(loop));
  }

  void appendKind(const program::Copy& copy, Order& order) {
    add(planCopy(compilation_, copy), order);
    compilation_.memory.endStep();
  }

  void appendKind(const program::Execute& execute, Order& order) {
    const GraphData& graph = compilation_.graph;
    graph.checkComputeSet(execute.computeSet);
    const auto [planned, isNew] = computeSets_.try_emplace(execute.computeSet.index);
    if (isNew) {
      for (PlannedStep& step : planComputeSet(compilation_, graph.computeSets[planned->first])) {
        add(std::move(step), planned->second);
      }
      compilation_.memory.endStep();
    }
    order.insert(order.end(), planned->second.begin(), planned->second.end());
  }

  void add(PlannedStep step, Order& order) {
    if (step.isEmpty()) return;
    order.emplace_back(static_cast<SuperstepId>(steps_.size()));
    steps_.push_back(std::move(step));
  }

  Compilation& compilation_;
  std::vector<PlannedStep> steps_;
  std::map<std::size_t, Order> computeSets_;
  unsigned depth_ = 0;
};

/// Sends of the same words become one message. It reaches a tile once, so a tile that wants the
/// words in n places is in n messages.
std::vector<Message> multicast(std::vector<Send> sends, const Addresses& addresses) {
  const auto payload = [](const Send& send) { return std::tie(send.source, send.words); };
  const auto receiver = [&](const Send& send) { return addresses[send.destination].tile; };
  std::ranges::sort(sends, {}, [&](const Send& send) {
    return std::tuple(send.source, send.words, receiver(send), send.destination);
  });
  std::vector<Message> messages;
  std::size_t first = 0;  // Of the messages with this payload.
  std::size_t next = 0;
  for (std::size_t i = 0; i < sends.size(); ++i) {
    const Send& send = sends[i];
    if (i == 0 || payload(send) != payload(sends[i - 1])) {
      next = first = messages.size();
    } else if (receiver(send) != receiver(sends[i - 1])) {
      next = first;
    }
    if (next == messages.size()) {
      messages.push_back({addresses[send.source], static_cast<std::uint32_t>(send.words), {}});
    }
    messages[next++].destinations.push_back(addresses[send.destination]);
  }
  return messages;
}

Superstep link(PlannedStep step, const Addresses& addresses, Address dispatchEntry) {
  Superstep linked{.messages = multicast(std::move(step.sends), addresses),
                   .exchangeName = std::move(step.exchangeName),
                   .entry = dispatchEntry,
                   .computeName = std::move(step.computeName)};
  for (const Place table : step.vertexTables) linked.launches.push_back(addresses[table]);
  return linked;
}

std::vector<Interval> findDenseRanges(const MemoryPlan& memory, const Addresses& addresses) {
  std::vector<Interval> ranges;
  for (const Block* block : memory.blocksByStep()) {
    Interval range{kAddressLimit, 0};
    std::size_t large = 0;
    for (const auto& [tile, id] : block->buffers) {
      if (memory[id].bytes < kDenseBytes) continue;
      const std::size_t start = addresses[{id, 0}].address;
      range = {std::min(range.begin, start), std::max(range.end, start + memory[id].bytes)};
      ++large;
    }
    if (2 * large >= memory.tiles()) ranges.push_back(range);
  }
  return ranges;
}

}  // namespace

Compilation::Compilation(const GraphData& source)
    : graph(source),
      tile{graph.target.workers, graph.target.memoryBytes},
      code(assembleFor(graph, tile)),
      memory(graph.target, code.program()->end, tile.scratchOf(0)),
      variables(graph, memory, data) {
  for (const Codelet& codelet : graph.codelets) {
    layouts.push_back(stateLayout(codelet, tile.workers));
    Footprints::Names names{codelet.name, {}};
    for (const Field& field : codelet.fields) names.operands.push_back(field.name);
    footprints.addCodelet(std::move(names));
  }
  footprints.addCodelet({std::string(kCopyCodelet), {"source", "destination"}});
}

Executable compile(const GraphData& graph, std::span<const program::Program> programs) {
  Compilation compilation(graph);
  Sequencer sequencer(compilation);
  std::vector<Sequencer::Order> orders;
  for (const program::Program& main : programs) sequencer.append(main, orders.emplace_back());

  std::vector<std::uint32_t> bytesUsed = compilation.memory.checkFit();
  Addresses addresses(compilation.memory);
  std::vector<Superstep> supersteps;
  for (PlannedStep& step : sequencer.steps()) {
    supersteps.push_back(link(std::move(step), addresses, compilation.code.dispatchEntry()));
  }
  return {.code = compilation.code.program(),
          .lastDispatchAddress = compilation.code.addressOf(DispatchAction::Finish),
          .tile = compilation.tile,
          .initialBytes = std::move(compilation.data).link(addresses),
          .supersteps = std::move(supersteps),
          .programs = std::move(orders),
          .denseRanges = findDenseRanges(compilation.memory, addresses),
          .bytesUsed = std::move(bytesUsed),
          .variables = std::move(compilation.variables),
          .footprints = std::move(compilation.footprints),
          .addresses = std::move(addresses)};
}

}  // namespace tilesim
