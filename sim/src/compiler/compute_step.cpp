#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "compiler/compilation.hpp"
#include "graph/aliases.hpp"

namespace tilesim {
namespace {

/// Throws unless the vertex has a tile, and something for each of its fields.
void checkComplete(const GraphData& graph, const VertexSet& set, std::size_t index) {
  const auto refuse = [&](std::string_view why) {
    throw Error(
        fmt::format("in compute set '{}', {} {}", set.name, graph.describeVertex(index), why));
  };
  const Vertex& vertex = graph.vertices[index];
  if (!vertex.tile) refuse("is not mapped to a tile");
  const std::vector<Field>& fields = graph.codelets[vertex.codelet].fields;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (!std::holds_alternative<std::monostate>(vertex.bindings[i])) continue;
    if (std::holds_alternative<TensorField>(fields[i].kind)) {
      refuse(fmt::format("has nothing connected to field '{}'", fields[i].name));
    }
    if (std::holds_alternative<ScalarField>(fields[i].kind)) {
      refuse(fmt::format("has no value for field '{}'", fields[i].name));
    }
  }
}

/// Throws if an element is written twice, or written by one vertex and read by another.
void checkIndependent(const GraphData& graph, const VertexSet& set) {
  std::vector<Use> reads;
  std::vector<Use> writes;
  for (const std::size_t index : set.vertices) {
    const Vertex& vertex = graph.vertices[index];
    for (std::size_t i = 0; i < vertex.bindings.size(); ++i) {
      const auto* field = std::get_if<TensorField>(&graph.codelets[vertex.codelet].fields[i].kind);
      if (field == nullptr) continue;
      for (const Tensor& tensor : std::get<std::vector<Tensor>>(vertex.bindings[i])) {
        (field->access == Access::Input ? reads : writes).push_back({&tensor, index});
      }
    }
  }
  const auto refuse = [&](const Clash& clash, std::string_view other) {
    throw Error(fmt::format("in compute set '{}', {} is written by {} and {}", set.name,
                            graph.describeElement(clash.variable, clash.offset),
                            graph.describeVertex(clash.writer), other));
  };
  const WriteSet written(writes);
  if (const auto clash = written.findDoubleWrite()) {
    refuse(*clash, clash->other == clash->writer ? "again by the same vertex"
                                                 : "by " + graph.describeVertex(clash->other));
  }
  for (const Use& read : reads) {
    if (const auto clash = written.findOtherWriter(read)) {
      refuse(*clash, "read by " + graph.describeVertex(clash->other));
    }
  }
}

/// A store changes a whole word, so single-worker vertices that write parts of the same word must
/// not run together. This sorts them into waves that run in turn.
class Waves {
 public:
  /// Notes an output of the next vertex.
  void addOutput(const Region& region) {
    for (const Place edge : {region.place, region.place + region.bytes}) {
      if (edge.offset % kWordBytes != 0) words_.push_back(edge - edge.offset % kWordBytes);
    }
  }

  /// Returns the first wave in which no other vertex writes the same words as that one.
  unsigned assign() {
    unsigned wave = 0;
    const auto isTaken = [&](Place word) { return taken_.contains({word, wave}); };
    while (std::ranges::any_of(words_, isTaken)) ++wave;
    for (const Place word : words_) taken_.emplace(word, wave);
    words_.clear();
    return wave;
  }

 private:
  std::vector<Place> words_;
  std::set<std::pair<Place, unsigned>> taken_;
};

/// Writes the states of a compute set's vertices, and notes what must move for them.
class StateWriter {
 public:
  StateWriter(Compilation& compilation, const std::string& name)
      : compilation_(compilation),
        name_(name),
        states_(compilation.memory.addBlock("vertex state of '" + name + "'")),
        lists_(compilation.memory.addBlock("span lists of '" + name + "'")) {}

  /// Vertices must come tile by tile.
  Launch add(std::size_t index) {
    const Vertex& vertex = compilation_.graph.vertices[index];
    if (std::exchange(tile_, *vertex.tile) != *vertex.tile) temporariesUsed_ = 0;
    const Codelet& codelet = compilation_.graph.codelets[vertex.codelet];
    const StateLayout& layout = compilation_.layouts[vertex.codelet];
    const std::size_t stateBytes = std::max(layout.bytes, 1U);
    state_ = compilation_.memory.reserve(states_, tile_, stateBytes);
    compilation_.footprints.addVertex({state_, stateBytes}, vertex.codelet);
    isSingle_ = codelet.kind == VertexKind::Vertex;
    regions_.assign(codelet.fields.size(), {});
    for (field_ = 0; field_ < codelet.fields.size(); ++field_) {
      writeField(vertex, codelet, state_ + layout.offsets[field_]);
    }
    const auto& indirections = compilation_.graph.indirections;
    if (const auto found = indirections.find(index); found != indirections.end())
      follow(found->second, layout);
    return {codelet.kind,
            compilation_.code.label(vertex.codelet, codelet.entry),
            state_,
            waves_.assign(),
            separate(vertex, codelet),
            index};
  }

  const std::vector<Move>& fetches() const { return fetches_; }
  const std::vector<Move>& stores() const { return stores_; }

 private:
  static const std::vector<Tensor>& tensorsOf(const Vertex& vertex, std::size_t field) {
    return std::get<std::vector<Tensor>>(vertex.bindings[field]);
  }

  void writeField(const Vertex& vertex, const Codelet& codelet, Place at) {
    const auto& kind = codelet.fields[field_].kind;
    if (const auto* scalar = std::get_if<ScalarField>(&kind)) {
      compilation_.data.fill({at, std::size_t{scalar->count} * sizeOf(scalar->type)},
                             std::get<std::vector<std::byte>>(vertex.bindings[field_]));
    } else if (const auto* shares = std::get_if<SharesField>(&kind)) {
      const Tensor& tensor = tensorsOf(vertex, codelet.fieldIndex(shares->tensor)).front();
      writeShares(at, tensor.numElements(), shares->grain);
    } else if (const auto& field = std::get<TensorField>(kind); field.layout == Layout::SpanList) {
      writeSpanList(at, field, tensorsOf(vertex, field_));
    } else {
      regions_[field_] = writeTensor(at, field, tensorsOf(vertex, field_).front());
    }
  }

  void follow(const Indirection& indirection, const StateLayout& layout) {
    const auto startOf = [&variables = compilation_.variables,
                          state = state_](const Tensor& tensor) {
      return tensor.numElements() == 0 ? state : variables.locate(tensor).front().place;
    };
    Footprints& footprints = compilation_.footprints;
    for (const auto& [name, tensor, needs] : indirection.targets) {
      const Region region{startOf(tensor), tensor.numElements() * sizeOf(needs.type)};
      footprints.addOperand({region, footprints.addName(name), needs.access, sizeOf(needs.type)});
      compilation_.memory.meetNeedsOf(needs, region.place.buffer);
    }
    for (const Indirection::Patch& patch : indirection.patches) {
      const auto* field = std::get_if<std::size_t>(&patch.place);
      compilation_.data.putLinked(
          field != nullptr ? state_ + layout.offsets[*field]
                           : startOf(std::get<Tensor>(patch.place)),
          [startOf, &patch](const Addresses& addresses) {
            return patch.bytes([&](const Tensor& tensor) {
              const Address address = addresses[startOf(tensor)].address;
              return tensor.numElements() == 0 ? address / kQuadBytes * kQuadBytes : address;
            });
          });
    }
  }

  void writeShares(Place at, std::size_t elements, unsigned grain) {
    const unsigned workers = compilation_.tile.workers;
    for (unsigned worker = 0; worker < workers; ++worker) {
      compilation_.data.putWord(at + worker * kWordBytes,
                                shareOf(worker, workers, elements, grain));
    }
  }

  void writeSpanList(Place at, const TensorField& field, const std::vector<Tensor>& tensors) {
    constexpr std::size_t kSpanBytes = 2 * kWordBytes;
    const Place list = compilation_.memory.reserve(lists_, tile_, tensors.size() * kSpanBytes);
    compilation_.footprints.addOperand(
        {{list, tensors.size() * kSpanBytes}, field_, Access::Input, kSpanBytes});
    compilation_.data.putAddress(at, list);
    compilation_.data.putWord(at + kWordBytes, tensors.size());
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      writeTensor(list + i * kSpanBytes, field, tensors[i]);
    }
  }

  Region writeTensor(Place at, const TensorField& field, const Tensor& tensor) {
    const Region region = bufferFor(field, tensor);
    compilation_.footprints.addOperand({region, field_, field.access, sizeOf(field.type)});
    compilation_.memory.meetNeedsOf(field, region.place.buffer);
    StaticData& data = compilation_.data;
    switch (field.layout) {
      case Layout::Span:
      case Layout::SpanList: data.putWord(at + kWordBytes, tensor.numElements()); [[fallthrough]];
      case Layout::Pointer: data.putAddress(at, region.place); break;
      case Layout::ShortSpan: data.putShortSpan(at, region.place, tensor.numElements()); break;
      case Layout::ScaledPointer128: data.putScaledPointer(at, region.place); break;
    }
    if (isSingle_ && field.access != Access::Input) waves_.addOutput(region);
    return region;
  }

  /// The tensor itself, if the kernel can use it where it is, or else a temporary copy.
  Region bufferFor(const TensorField& field, const Tensor& tensor) {
    const std::size_t size = sizeOf(field.type);
    const std::size_t bytes = tensor.numElements() * size;
    // A kernel may read ahead even from an empty buffer, so that needs a valid address too.
    if (bytes == 0) return {state_ - state_.offset % field.alignment, 0};
    if (bytes > compilation_.tile.memoryBytes) {
      addTemporary(bytes);
      compilation_.memory.checkFit();  // Refuses now, before a huge view is walked.
    }
    const std::vector<Extent> extents = compilation_.variables.locate(tensor);
    const Extent& first = extents.front();
    if (extents.size() == 1 && first.stride == size && first.place.offset % field.alignment == 0 &&
        compilation_.memory.tileOf(first.place) == tile_) {
      return {first.place, bytes};
    }
    const Extent copy{addTemporary(bytes), tensor.numElements(), size};
    if (field.access != Access::Output) appendMoves(fetches_, extents, {&copy, 1}, size);
    if (field.access != Access::Input) appendMoves(stores_, {&copy, 1}, extents, size);
    return {copy.place, bytes};
  }

  /// The nth temporary of each tile is in the nth block, so that tiles with the same work get the
  /// same addresses.
  Place addTemporary(std::size_t bytes) {
    MemoryPlan& memory = compilation_.memory;
    if (temporariesUsed_ == temporaries_.size()) {
      temporaries_.push_back(memory.addTemporary("a temporary copy for '" + name_ + "'"));
    }
    return memory.reserve(temporaries_[temporariesUsed_++], tile_, bytes);
  }

  std::optional<Fallback> separate(const Vertex& vertex, const Codelet& codelet) {
    if (!codelet.separation) return std::nullopt;
    const auto& [firstName, secondName, fallbackEntry] = *codelet.separation;
    const Region& first = regions_[codelet.fieldIndex(firstName)];
    const Region& second = regions_[codelet.fieldIndex(secondName)];
    compilation_.memory.keepApart(first.place.buffer, second.place.buffer);
    Fallback fallback{compilation_.code.label(vertex.codelet, fallbackEntry), first, second};
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      const auto* field = std::get_if<TensorField>(&codelet.fields[i].kind);
      if (field != nullptr && field->wantsInterleaved && regions_[i].bytes > 0) {
        fallback.interleaved.push_back(regions_[i].place);
      }
    }
    return fallback;
  }

  Compilation& compilation_;
  const std::string& name_;
  BlockId states_;
  BlockId lists_;
  std::vector<BlockId> temporaries_;
  std::vector<Move> fetches_;
  std::vector<Move> stores_;
  Waves waves_;

  // These describe the current vertex and its tile.
  unsigned tile_ = 0;
  std::size_t temporariesUsed_ = 0;
  Place state_;
  std::uint32_t field_ = 0;
  bool isSingle_ = false;
  std::vector<Region> regions_;  // By field.
};

}  // namespace

std::vector<PlannedStep> planComputeSet(Compilation& compilation, const VertexSet& computeSet) {
  const GraphData& graph = compilation.graph;
  const std::string& name = computeSet.name;
  for (const std::size_t vertex : computeSet.vertices) checkComplete(graph, computeSet, vertex);

  const auto tileOf = [&](std::size_t vertex) { return *graph.vertices[vertex].tile; };
  std::vector<std::size_t> byTile = computeSet.vertices;
  std::ranges::sort(byTile, {},
                    [&](std::size_t vertex) { return std::pair(tileOf(vertex), vertex); });

  PlannedStep compute{.computeName = name};
  StateWriter states(compilation, name);
  const BlockId tables = compilation.memory.addBlock("vertex table of '" + name + "'");
  std::vector<Launch> launches;
  for (std::size_t i = 0; i < byTile.size(); ++i) {
    launches.push_back(states.add(byTile[i]));
    if (i + 1 < byTile.size() && tileOf(byTile[i + 1]) == tileOf(byTile[i])) continue;
    compute.vertexTables.push_back(addVertexTable(compilation, tables, launches));
    launches.clear();
  }
  checkIndependent(graph,
                   computeSet);  // It walks the views, so it waits until they are known to fit.

  PlannedStep fetch =
      planTransfer(compilation, states.fetches(), name + "/fetch", name + "/gather");
  if (fetch.vertexTables.empty()) {  // The exchange can share the compute step's sync.
    compute.sends = std::exchange(fetch.sends, {});
    compute.exchangeName = fetch.exchangeName;
  }
  std::vector<PlannedStep> steps;
  steps.push_back(std::move(fetch));
  steps.push_back(std::move(compute));
  steps.push_back(planTransfer(compilation, states.stores(), name + "/store", name + "/scatter"));
  return steps;
}

}  // namespace tilesim
