// The plan of a user's codelet: its buffers, spread over the tiles, and a vertex on each.

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "graph/graph_data.hpp"
#include "run/job.hpp"
#include "run/plan.hpp"
#include "run/vertex_state.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "tilesim/sim/mapping.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

std::size_t lengthOf(const CodeletBuffer& buffer) { return countElements(buffer.declared.shape); }

bool hasARowForEachTile(const CodeletBuffer& buffer, const Target& target) {
  return buffer.declared.shape.size() > 1 && buffer.declared.shape.front() == target.tiles;
}

std::vector<Interval> equalParts(std::size_t elements, unsigned count) {
  std::vector<Interval> parts(count);
  for (std::size_t i = 0; i < count; ++i) {
    parts[i] = {i * (elements / count), (i + 1) * (elements / count)};
  }
  return parts;
}

/// Sees whether a vertex has ended badly, at no cost to the run. It cannot say where.
class EndingWatch final : public Observer {
 public:
  EndingWatch(std::span<const TileView> tiles, const Program& code)
      : tiles_(tiles), finish_(static_cast<Address>(code.labels.front().at("finish"))) {}

  /// The dispatch loop keeps the address of its present action in $m1.
  void onPhase(const PhaseEvent& event) override {
    if (event.phase != Phase::Compute) return;
    sawBadEnding |= std::ranges::any_of(tiles_, [&](const TileView& tile) {
      return tile.reg(TileRegister::ExitFailed) != 0 ||
             tile.reg(ContextId::Supervisor, reg::m(1)) != finish_;
    });
  }

  bool sawBadEnding = false;

 private:
  std::span<const TileView> tiles_;
  Address finish_;
};

class CodeletPlan final : public Plan {
 public:
  CodeletPlan(const RunSettings& settings, const CodeletWork& work)
      : work_(work),
        graph_(settings.target),
        split_(splitOverTiles(work.buffers, settings.target)) {
    for (const CodeletBuffer& buffer : work.buffers) place(buffer);
    if (settings.isStrict) graph_.setGuardBytes(kGuardBytes);

    program::Sequence main;
    if (settings.floatMode != FloatMode()) setFloatMode(graph_, settings.floatMode, main);
    const Tensor seed = graph_.addConstant(
        Type::UInt32, {2}, {settings.seed & UINT32_MAX, settings.seed >> 32}, "seed");
    graph_.setTileMapping(seed, 0);
    graph_.setSeeding(settings.seeding);
    setSeed(graph_, seed, settings.modifier, main);
    main.add(program::Repeat(settings.repeat, program::Execute(addVertices())));
    checkPinned(settings.isStrict ? kGuardBytes : 0);
    chips_.emplace(graph_, std::vector<program::Program>{std::move(main)}, 1, settings.simulation);

    // After a fault the engine gives no more of these.
    Engine& engine = chips()[0];
    for (unsigned tile = 0; tile < split_.size(); ++tile)
      tiles_.push_back(engine.tile(TileId{tile}));
    engine.attach(endings_.emplace(tiles_, engine.code()));
  }

  const Graph& graph() const override { return graph_; }
  Replicas& chips() override { return chips_.value(); }

  Result run() override {
    try {
      return {.statistics = chips().run().front(),
              .places = places(),
              .endedBadly = endings_->sawBadEnding};
    } catch (const TileFault& fault) {
      throw CodeletFault(fault, remainsOf(fault));
    }
  }

 private:
  /// A buffer of the leading one's length is split at the same elements. A shorter one gives each
  /// tile a row if it has that shape, and is otherwise given whole to every tile.
  void place(const CodeletBuffer& buffer) {
    const Target& target = graph_.getTarget();
    const auto tiles = static_cast<unsigned>(split_.size());
    const std::size_t length = lengthOf(buffer);
    const bool isLong = length == split_.back().end;
    const bool isCopied = !isLong && !hasARowForEachTile(buffer, target);
    if (isCopied && buffer.isResult && tiles > 1) {
      throw Error(fmt::format(
          "each tile has its own copy of '{}', so it is not one result; give it the length of the "
          "longest buffer, or a row for each tile: the shape [{}, N]",
          buffer.name, target.tiles));
    }
    const Tensor variable =
        graph_.addVariable(buffer.declared.type, {isCopied ? tiles * length : length}, buffer.name);
    GraphData::of(graph_).variables.back().address = buffer.address;
    const TileParts& parts = parts_.emplace_back(variable.slices(
        isLong ? split_ : equalParts(variable.numElements(), isCopied ? tiles : target.tiles)));
    for (unsigned tile = 0; tile < parts.size(); ++tile) graph_.setTileMapping(parts[tile], tile);

    const std::vector<Tensor> copies = isCopied ? parts : std::vector{variable};
    outputs.push_back({copies.front().reshape(buffer.declared.shape),
                       true,
                       buffer.isResult && !buffer.contents,
                       {copies.begin() + 1, copies.end()}});
    if (!buffer.contents) return;
    for (const Tensor& copy : copies) inputs.push_back({copy, buffer.contents});
  }

  ComputeSet addVertices() {
    Codelet codelet = work_.codelet;
    const ComputeSet computeSet = graph_.addComputeSet(codelet.name);
    // Under a built-in's name it would take that one's place, in setSeed for instance.
    if (std::ranges::count(builtinCodelets(), codelet.name, &Codelet::name) > 0)
      codelet.name += " (exec)";
    graph_.addCodelet(codelet);
    std::vector<VertexRef> vertices;
    for (unsigned tile = 0; tile < split_.size(); ++tile) {
      graph_.setTileMapping(vertices.emplace_back(graph_.addVertex(computeSet, codelet.name)),
                            tile);
    }
    structs_ = bindState(graph_, codelet, vertices, work_.state, work_.buffers, parts_);
    for (std::size_t i = 0; i < structs_.size(); ++i) {
      const StateStruct& each = work_.state.structs[i];
      if (!each.isImplied) structs.emplace_back(each.name, structs_[i]);
    }
    return computeSet;
  }

  /// Calls `visit(name, address, parts)` for each buffer, and each struct that the user named.
  void forEachNamed(auto visit) const {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      visit(work_.buffers[i].name, work_.buffers[i].address, parts_[i]);
    }
    for (std::size_t i = 0; i < structs_.size(); ++i) {
      const StateStruct& each = work_.state.structs[i];
      if (!each.isImplied) visit(each.name, each.address, structs_[i]);
    }
  }

  static std::size_t bytesOf(const Tensor& part) {
    return part.numElements() * sizeOf(part.elementType());
  }

  void checkPinned(std::size_t guardBytes) const {
    std::vector<BufferPlace> pinned;
    forEachNamed(
        [&](const std::string& name, std::optional<Address> address, const TileParts& parts) {
          const std::size_t bytes = bytesOf(std::ranges::max(parts, {}, bytesOf));
          if (address && bytes != 0) pinned.push_back({name, *address, bytes});
        });
    std::ranges::sort(pinned, {}, &BufferPlace::address);
    for (std::size_t i = 1; i < pinned.size(); ++i) {
      const auto& [name, address, bytes] = pinned[i - 1];
      const std::size_t end = address + bytes + 2 * guardBytes;
      if (end <= pinned[i].address) continue;
      throw Error(fmt::format("'{}' cannot start at {:#x}, since '{}' {} up to {:#x}",
                              pinned[i].name, pinned[i].address, name,
                              guardBytes == 0 ? "goes" : "and the guard bytes go", end));
    }
  }

  Address addressOf(const Tensor& part) { return chips()[0].addressOf(part).address; }

  std::vector<BufferPlace> places() {
    std::vector<BufferPlace> all;
    forEachNamed([&](const std::string& name, std::optional<Address>, const TileParts& parts) {
      if (bytesOf(parts[0]) != 0) all.push_back({name, addressOf(parts[0]), bytesOf(parts[0])});
    });
    std::ranges::sort(all, {}, &BufferPlace::address);
    return all;
  }

  CodeletFault::Remains remainsOf(const TileFault& fault) {
    const unsigned halted = indexOf(fault.report().tile);
    const ContextId context = fault.report().context;
    CodeletFault::Remains remains{fault.what()};
    if (halted >= tiles_.size()) return remains;
    for (const auto& [r, name] : registerSignals(kindOf(context))) {
      remains.registers.emplace_back(name, tiles_[halted].reg(context, r));
    }
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      remains.buffers.emplace_back(work_.buffers[i].name, readUpTo(halted, i));
    }
    return remains;
  }

  HostArray readUpTo(unsigned halted, std::size_t index) {
    const CodeletBuffer& buffer = work_.buffers[index];
    HostArray array(buffer.declared.type, buffer.declared.shape);
    std::ranges::fill(array.bytes(), std::byte{0});
    if (buffer.contents) std::ranges::copy(buffer.contents->bytes(), array.bytes().begin());
    std::size_t done = 0;
    for (unsigned tile = 0; tile <= halted; ++tile) {
      const Tensor& part = parts_[index][tile];
      if (bytesOf(part) == 0) continue;
      // Copies each fill the array, so the last one stays.
      tiles_[tile].read(addressOf(part),
                        array.bytes().subspan(done % array.bytes().size(), bytesOf(part)));
      done += bytesOf(part);
    }
    return array;
  }

  const CodeletWork& work_;
  Graph graph_;
  std::vector<Interval> split_;
  std::vector<TileParts> parts_;  // By buffer.
  std::vector<TileParts> structs_;
  std::vector<TileView> tiles_;  // Those that run a vertex.
  std::optional<EndingWatch> endings_;
  std::optional<Replicas> chips_;
};

}  // namespace

std::vector<unsigned> BufferPlace::elements() const {
  std::set<unsigned> found;
  for (Address at = address; at < address + bytes; at = (at | (kMaxAlignment - 1)) + 1) {
    found.insert(elementOf(at));
  }
  return {found.begin(), found.end()};
}

std::vector<Interval> splitOverTiles(std::span<const CodeletBuffer> buffers, const Target& target) {
  const auto leader = std::ranges::max_element(buffers, {}, lengthOf);
  const std::size_t length = buffers.empty() ? 0 : lengthOf(*leader);
  if (length == 0 || hasARowForEachTile(*leader, target)) return equalParts(length, target.tiles);

  Type narrowest = leader->declared.type;  // Its grain is whole words of every other type too.
  for (const CodeletBuffer& buffer : buffers) {
    if (lengthOf(buffer) == length && sizeOf(buffer.declared.type) < sizeOf(narrowest)) {
      narrowest = buffer.declared.type;
    }
  }
  std::vector<Interval> parts;
  for (const std::vector<Interval>& onTile : calcLinearTileMapping(target, narrowest, length)) {
    parts.insert(parts.end(), onTile.begin(), onTile.end());
  }
  return parts;
}

std::unique_ptr<Plan> compile(const Job& /*job*/, const RunSettings& settings,
                              const CodeletWork& work) {
  return std::make_unique<CodeletPlan>(settings, work);
}

}  // namespace tilesim
