#include "compiler/compiler.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "compiler/compilation.hpp"
#include "support/shape.hpp"
#include "tilesim/codelets/copy.hpp"
#include "tilesim/codelets/image_aliases.hpp"

namespace tilesim {
namespace {

/// A block is dense if it has this many bytes on half of the tiles.
constexpr std::size_t kDenseBytes = 16 * std::size_t{1024};

std::uint32_t largestStack(const GraphData& graph) {
  std::uint32_t bytes = 0;
  for (const Codelet& codelet : graph.codelets)
    bytes = std::max(bytes, codelet.stackBytes.value_or(0));
  return bytes;
}

TileParameters parametersFor(const GraphData& graph) {
  return {graph.target.workers, graph.target.memoryBytes,
          graph.target.units.generator.kind == GeneratorKind::Lfsr, largestStack(graph)};
}

std::vector<Codelet> codeletsOf(const GraphData& graph) {
  std::vector<Codelet> codelets = graph.codelets;
  codelets.push_back(graph.findCodelet(kCopyCodelet));
  return codelets;
}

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
  // If all senders took their receivers in the same order, they would queue at each in turn.
  std::ranges::stable_sort(messages, {}, [](const Message& message) {
    const std::uint32_t sender = indexOf(message.source.tile);
    return message.destinations.size() > 1 ? 0 : indexOf(message.destinations[0].tile) - sender;
  });
  return messages;
}

/// Sends a predicate to every other tile. It lands in the workers' scratch, which is free between
/// steps.
Message broadcast(TileAddress byte, const Compilation& compilation) {
  Message message{{byte.tile, byte.address & ~Address{kWordBytes - 1}}, 1, {}};
  for (unsigned tile = 0; tile < compilation.graph.target.tiles; ++tile) {
    if (TileId{tile} == byte.tile) continue;
    message.destinations.push_back({TileId{tile}, compilation.tile.scratchOf(0)});
  }
  return message;
}

/// A replica's own row does not cross the link.
Cycles linkCycles(const Tensor& rows, const Target& target) {
  const std::size_t bytes =
      (rows.numElements() - rows[0].numElements()) * sizeOf(rows.elementType());
  if (rows.numElements() == 0) return 0;
  if (bytes == 0) return target.exchangeLatency;
  return target.linkLatency + ceilDiv(bytes, target.linkBytesPerCycle);
}

Superstep link(PlannedStep step, const Addresses& addresses, const Compilation& compilation) {
  Superstep linked{.messages = multicast(std::move(step.sends), addresses),
                   .exchangeName = std::move(step.exchangeName),
                   .entry = compilation.code.dispatchEntry(),
                   .computeName = std::move(step.computeName)};
  for (const Place table : step.vertexTables) linked.launches.push_back(addresses[table]);
  if (step.predicate) {
    linked.predicate = addresses[*step.predicate];
    if (compilation.graph.target.tiles > 1)
      linked.messages = {broadcast(*linked.predicate, compilation)};
  }
  if (step.link) linked.linkCycles = linkCycles(step.link->source, compilation.graph.target);
  return linked;
}

std::vector<Interval> findDenseRanges(const MemoryPlan& memory, const Addresses& addresses) {
  std::vector<Interval> ranges;
  for (const Block& block : memory.blocks()) {
    Interval range{kAddressLimit, 0};
    std::size_t large = 0;
    for (const auto& [tile, id] : block.buffers) {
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
      tile(parametersFor(graph)),
      code(codeletsOf(graph), tile),
      memory(graph.target, code.program()->end, tile.stackOf(0)),
      variables(graph, memory, data) {
  for (const Codelet& codelet : graph.codelets) {
    layouts.push_back(stateLayout(codelet, tile.workers));
    Footprints::Names names{codelet.name, {}};
    for (const Field& field : codelet.fields) names.operands.push_back(field.name);
    footprints.addCodelet(std::move(names));
  }
  footprints.addCodelet({std::string(kCopyCodelet), {"source", "destination"}});
}

AliasTable findAliases(const Graph& graph) {
  const GraphData& data = GraphData::of(graph);
  return findAliases(codeletsOf(data), parametersFor(data));
}

Executable compile(const GraphData& graph, std::span<const program::Program> programs) {
  Compilation compilation(graph);
  PlannedPrograms planned = planPrograms(compilation, programs);

  std::vector<std::uint32_t> bytesUsed = compilation.memory.checkFit();
  Addresses addresses(compilation.memory);
  Schedule schedule{.routines = std::move(planned.routines)};
  std::map<SuperstepId, program::CrossReplicaCopy> links;
  for (PlannedStep& step : planned.steps) {
    if (step.link) links[static_cast<SuperstepId>(schedule.supersteps.size())] = *step.link;
    schedule.supersteps.push_back(link(std::move(step), addresses, compilation));
  }
  std::vector<std::uint32_t> bufferBytes;
  for (const Buffer& buffer : compilation.memory.buffers())
    bufferBytes.push_back(static_cast<std::uint32_t>(buffer.bytes));
  return {.code = compilation.code.program(),
          .lastDispatchAddress = compilation.code.addressOf(DispatchAction::Finish),
          .tile = compilation.tile,
          .initialBytes = std::move(compilation.data).link(addresses),
          .schedule = std::move(schedule),
          .links = std::move(links),
          .programs = std::move(planned.programs),
          .denseRanges = findDenseRanges(compilation.memory, addresses),
          .bytesUsed = std::move(bytesUsed),
          .variables = std::move(compilation.variables),
          .footprints = std::move(compilation.footprints),
          .addresses = std::move(addresses),
          .blocks = std::move(compilation.memory).takeBlocks(),
          .bufferBytes = std::move(bufferBytes)};
}

}  // namespace tilesim
