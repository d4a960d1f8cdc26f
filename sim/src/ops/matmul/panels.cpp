#include "ops/matmul/panels.hpp"

#include <algorithm>
#include <utility>

#include "graph/graph_data.hpp"
#include "ops/tile_shares.hpp"
#include "tilesim/sim/fill.hpp"

namespace tilesim {
namespace {

Type bitsTypeOf(Type type) { return matmulTransposeCodelet(type).typeOf("source"); }

std::vector<Run> runsOf(const Tensor& tensor) {
  std::vector<Run> runs;
  Views::forEachRun(tensor, [&](const Run& run) { runs.push_back(run); });
  return runs;
}

/// The elements that follow their neighbour in memory, as a share of all.
double contiguityOf(const Tensor& line) {
  std::size_t following = 0;
  for (const Run& run : runsOf(line)) following += run.stride == 1 ? run.count - 1 : 0;
  return static_cast<double>(following) / static_cast<double>(line.numElements());
}

std::vector<std::size_t> withoutRepeats(std::vector<std::size_t> numbers) {
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

/// The operand as a flat view of a variable that holds all of its panels.
Tensor operandIn(const PanelLayout& layout, GraphId graph, std::size_t variable) {
  const MatmulPlan& plan = layout.plan;
  const std::size_t round = plan.roundDepth();
  const auto offsetOf = [&](std::size_t batch, std::size_t line, std::size_t k) {
    const std::size_t stage = k % plan.depth.size / plan.stageDepth();
    const std::size_t group = k / plan.depth.size * plan.batches.count + batch / plan.batches.size;
    const std::size_t panel =
        stage * layout.panelsInStage() + group * layout.cut.count + line / layout.cut.size;
    const std::size_t slab =
        (batch % plan.batches.size * plan.stageDepth() + k % plan.stageDepth()) / round;
    return panel * layout.panelElements() + slab * layout.slabElements() +
           line % layout.cut.size * round + k % round;
  };
  const bool isX = layout.side == MatmulSide::X;
  const std::size_t height = isX ? layout.lines : plan.shape.depth;
  const std::size_t width = isX ? plan.shape.depth : layout.lines;
  const std::size_t length = isX ? round : layout.cut.size;
  RunList runs(graph);
  for (std::size_t batch = 0; batch < plan.shape.batches; ++batch) {
    for (std::size_t i = 0; i < height; ++i) {
      for (std::size_t j = 0; j < width; j += length) {
        const std::size_t count = std::min(length, width - j);
        runs.append({variable, isX ? offsetOf(batch, i, j) : offsetOf(batch, j, i), count,
                     isX || count == 1 ? 1 : round});
      }
    }
  }
  return Views::make(bitsTypeOf(plan.types.input), {plan.shape.batches * height * width},
                     std::move(runs));
}

}  // namespace

PanelLayout::PanelLayout(const MatmulPlan& whole, MatmulSide which)
    : plan(whole),
      side(which),
      lines(side == MatmulSide::X ? plan.shape.rows : plan.shape.columns),
      cut(side == MatmulSide::X ? plan.rows : plan.columns) {}

std::size_t PanelLayout::panelFor(std::size_t block, std::size_t part, std::size_t stage) const {
  const auto [batch, row, column] = plan.block(block);
  return stage * panelsInStage() + (part * plan.batches.count + batch) * cut.count +
         (side == MatmulSide::X ? row : column);
}

Tensor PanelLayout::addPanels(Graph& graph, std::size_t panels, std::size_t copies,
                              unsigned firstTile, const std::string& name) const {
  const std::size_t tiles = graph.getTarget().tiles;
  const std::size_t slabs = panelElements() / slabElements();
  const std::size_t holders = std::clamp<std::size_t>(tiles / panels, 1, slabs);
  const std::size_t span = std::min(tiles, std::max(plan.tiles(), panels * holders));
  const std::size_t start = firstTile + (plan.tiles() + span <= tiles ? plan.tiles() : tiles / 2);
  Tensor all =
      graph.addVariable(bitsTypeOf(plan.types.input), {copies * panels * panelElements()}, name);
  for (std::size_t i = 0; i < copies * panels; ++i) {
    for (std::size_t j = 0; j < holders; ++j) {
      const auto startOf = [&](std::size_t holder) {
        return (i * slabs + holder * slabs / holders) * slabElements();
      };
      // Later copies move on, to the tiles that the first leave out.
      const std::size_t tile = start + i % panels * span / panels + i / panels * holders + j;
      graph.setTileMapping(all.slice(startOf(j), startOf(j + 1)),
                           static_cast<unsigned>(tile % tiles));
    }
  }
  return all;
}

bool PanelLayout::suitsOperand(const Target& target) const {
  // The padding must be a small part of the operand, or else of the chip.
  const std::size_t own = plan.shape.batches * lines * plan.shape.depth;
  const std::size_t chip =
      std::size_t{target.tiles} * target.memoryBytes / sizeOf(plan.types.input);
  return plan.shape.matrices(side) == plan.shape.batches &&
         elements() - own <= std::max(own / 4, chip / 64);
}

Tensor PanelLayout::addOperand(Graph& graph, const std::string& name) const {
  GraphData& data = GraphData::of(graph);
  addPanels(graph, panelsInStage(), plan.stages, 0, name);
  Tensor operand = operandIn(*this, data.id, data.variables.size() - 1);
  data.variables.back().padding = elements() - operand.numElements();
  return operand;
}

std::optional<Tensor> PanelLayout::panelsOf(Graph& graph, const Tensor& operand) const {
  const GraphData& data = GraphData::of(graph);
  const std::size_t index = runsOf(operand.flatten()[0]).front().variable;
  const Variable& variable = data.variables[index];
  if (plan.shape.matrices(side) != plan.shape.batches || variable.elements != elements() ||
      variable.padding != elements() - operand.numElements() ||
      runsOf(operand) != runsOf(operandIn(*this, data.id, index))) {
    return std::nullopt;
  }
  RunList whole(data.id);
  whole.append({index, 0, elements()});
  return Views::make(bitsTypeOf(plan.types.input), {elements()}, std::move(whole));
}

void PackingSteps::addTo(Graph& graph, program::Sequence& program, const std::string& name) const {
  if (!zeroed.empty()) fill(graph, concat(zeroed), program, 0, name + "/pad");
  if (!sources.empty()) {
    program.add(program::Copy{concat(sources), concat(destinations), name + "/pack"});
  }
  if (transposition) program.add(program::Execute{*transposition});
}

PanelSupply::PanelSupply(Graph& graph, const MatmulPlan& plan, MatmulSide side,
                         const Tensor& operand, std::string name)
    : graph_(graph), layout_(plan, side), name_(std::move(name)) {
  if (std::optional<Tensor> panels = layout_.panelsOf(graph, operand)) {
    isPacked_ = true;
    panels_ = *std::move(panels);
    return;
  }
  const bool isX = side == MatmulSide::X;
  Shape shape = {plan.shape.matrices(side), layout_.lines, plan.shape.depth};
  if (!isX) std::swap(shape[1], shape[2]);
  source_ = operand.reinterpret(bitsTypeOf(plan.types.input)).reshape(shape);
  const double alongRows = contiguityOf(source_[0][0]);
  const double alongColumns = contiguityOf(source_[0].slice(0, 1, 1));
  isTransposed_ = isX ? alongColumns > alongRows : alongRows > alongColumns;
  if (isTransposed_ == isX) source_ = source_.dimShuffle({0, 2, 1});
}

std::vector<std::size_t> PanelSupply::panelsFor(std::size_t firstBlock, std::size_t stage) const {
  const MatmulPlan& plan = layout_.plan;
  const std::size_t endBlock = std::min(plan.blocks(), firstBlock + plan.blocksInPass);
  std::vector<std::size_t> panels;
  for (std::size_t part = 0; part < plan.depth.count; ++part) {
    for (std::size_t block = firstBlock; block < endBlock; ++block) {
      panels.push_back(layout_.panelFor(block, part, stage));
    }
  }
  return panels;
}

void PanelSupply::addBuffers(unsigned firstTile) {
  std::size_t most = 0;
  for (std::size_t block = 0; block < layout_.plan.blocks(); block += layout_.plan.blocksInPass) {
    most = std::max(most, withoutRepeats(panelsFor(block, 0)).size());
  }
  const std::string name = name_ + (layout_.side == MatmulSide::X ? "/x" : "/y");
  panels_ = layout_.addPanels(graph_, most, 1, firstTile, name);
  arrivals_ = isTransposed_ ? graph_.clone(panels_, name + " transposed") : panels_;
}

std::vector<Tensor> PanelSupply::supply(std::size_t firstBlock, std::size_t stage,
                                        unsigned firstTile, PackingSteps& steps) {
  std::vector<std::size_t> places = panelsFor(firstBlock, stage);
  if (!isPacked_) {
    if (panels_.numElements() == 0) addBuffers(firstTile);
    const std::vector<std::size_t> needed = withoutRepeats(places);
    pack(needed, steps);
    if (isTransposed_) transpose(needed.size(), steps);
    for (std::size_t& place : places) {
      place = std::ranges::lower_bound(needed, place) - needed.begin();
    }
  }
  std::vector<Tensor> panels;
  panels.reserve(places.size());
  const std::size_t size = layout_.panelElements();
  for (const std::size_t place : places) {
    const Interval elements{place * size, (place + 1) * size};
    panels.push_back(panels_.select({&elements, 1}));
  }
  return panels;
}

void PanelSupply::pack(const std::vector<std::size_t>& panels, PackingSteps& steps) const {
  const MatmulPlan& plan = layout_.plan;
  const MatmulShape& shape = plan.shape;
  const std::size_t round = plan.roundDepth();
  const std::size_t height = layout_.cut.size;
  std::vector<Interval> from;
  std::vector<Interval> to;
  const auto move = [&](std::size_t source, std::size_t destination, std::size_t count) {
    from.push_back({source, source + count});
    to.push_back({destination, destination + count});
  };

  std::vector<Interval> padded;
  std::size_t slab = 0;  // Where it starts.
  for (const std::size_t panel : panels) {
    const std::size_t group = panel % layout_.panelsInStage() / layout_.cut.count;
    const std::size_t firstBatch = group % plan.batches.count * plan.batches.size;
    const std::size_t firstLine = panel % layout_.cut.count * height;
    const std::size_t firstK = group / plan.batches.count * plan.depth.size +
                               panel / layout_.panelsInStage() * plan.stageDepth();
    for (std::size_t batch = firstBatch; batch < firstBatch + plan.batches.size; ++batch) {
      const std::size_t matrix = shape.matrixOf(layout_.side, batch) * layout_.lines * shape.depth;
      const std::size_t lines =
          batch < shape.batches ? std::min(height, layout_.lines - firstLine) : 0;
      for (std::size_t k = firstK; k < firstK + plan.stageDepth(); k += round) {
        const std::size_t depth = std::min(k + round, shape.depth) - std::min(k, shape.depth);
        for (std::size_t i = 0; isTransposed_ && lines > 0 && i < depth; ++i) {
          move(matrix + (k + i) * layout_.lines + firstLine, slab + i * height, lines);
        }
        for (std::size_t i = 0; !isTransposed_ && depth > 0 && i < lines; ++i) {
          move(matrix + (firstLine + i) * shape.depth + k, slab + i * round, depth);
        }
        if (lines < height || depth < round) padded.push_back({slab, slab + height * round});
        slab += height * round;
      }
    }
  }
  if (!padded.empty()) steps.zeroed.push_back(arrivals_.select(padded));
  steps.sources.push_back(source_.select(from));
  steps.destinations.push_back(arrivals_.select(to));
}

void PanelSupply::transpose(std::size_t panels, PackingSteps& steps) const {
  if (!steps.transposition) steps.transposition = graph_.addComputeSet(name_ + "/transpose");
  const Type type = panels_.elementType();
  const TileMapping mapping =
      graph_.getTileMapping(panels_.slice(0, panels * layout_.panelElements()));
  for (const unsigned tile : tilesOf(mapping)) {
    const Tensor result = panels_.select(mapping[tile]);
    const VertexRef vertex =
        graph_.addVertex(*steps.transposition, matmulTransposeCodelet(type).name,
                         {{"source", arrivals_.select(mapping[tile])}, {"result", result}});
    graph_.setTileMapping(vertex, tile);
    graph_.setInitialValue(vertex["slabs"], result.numElements() / layout_.slabElements());
    graph_.setInitialValue(vertex["words"], layout_.cut.size * sizeOf(type) / 4);
  }
}

}  // namespace tilesim
