#include "verify/golden_run.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "engine/chip_state.hpp"
#include "support/timing.hpp"
#include "tilesim/golden/elementwise.hpp"

namespace tilesim {

/// The two models list their algorithms and schemes in the same order.
golden::Parameters goldenParameters(const ir::SessionOptions& options) {
  const auto& [generator, rmask, rounding] = options.target.units;
  return {
      .tiles = options.target.tiles,
      .workers = options.target.workers,
      .stochasticRounding = options.floatMode.stochasticRounding,
      .nanOnOverflow = options.floatMode.nanOnOverflow,
      .algorithm = static_cast<golden::Algorithm>(generator.kind),
      .stepsInADraw = generator.steps,
      .maskBits = rmask.bits,
      .roundingBits = rounding.bits,
      .cut = static_cast<golden::Cut>(rounding.scheme),
      .host = {options.simulation.threads, options.simulation.stop, [] { throw Interrupted(); }}};
}

golden::Array toGolden(const HostArray& array) {
  golden::Array copy(toGolden(array.type()), array.shape());
  std::ranges::copy(array.bytes(), copy.bytes().begin());
  return copy;
}

}  // namespace tilesim

namespace tilesim::ir {
namespace {

std::uint64_t offsetSeed(std::uint64_t seed, std::uint64_t low, std::uint64_t high) {
  return ((seed >> 32) + high) << 32 | ((seed + low) & UINT32_MAX);
}

}  // namespace

GoldenRun::GoldenRun(const Execution& execution) : execution_(execution), model_(execution.model) {
  const SessionOptions& options = execution.options;
  const golden::Parameters parameters = goldenParameters(options);
  const bool isMixed = options.seeding == Seeding::Mixed;
  for (std::uint32_t r = 0; r < model_.replicas; ++r) {
    Replica& replica =
        replicas_.emplace_back(Replica{{golden::Chip(parameters), golden::Chip(parameters)}});
    replica.arrays.resize(model_.arrays.size());
    replica.chips[0].setSeed(
        {options.seed, options.modifier, isMixed, execution.identicalReplica()});
    replica.chips[1].setSeed({offsetSeed(options.seed, r, r), options.modifier, isMixed, r});
    for (const StoredSeed& stored : model_.seeds) {
      const std::uint64_t seed = offsetSeed(execution.startOf(stored), r, 0);
      write(stored.value, std::as_bytes(std::span(&seed, 1)), r);
    }
  }
}

std::span<std::byte> GoldenRun::bytesOf(const Value& value, std::size_t replica) {
  const auto [id, elements] = ModelData::spanOf(value);
  const Array& array = model_.arrays[id];
  std::optional<golden::Array>& stored = replicas_[replica].arrays[id];
  const std::size_t size = sizeOf(array.type);
  if (!stored) {
    const std::span bytes = stored.emplace(golden::Type::UInt8, Shape{array.size * size}).bytes();
    for (std::size_t i = 0; i < bytes.size() && !array.constant.empty(); ++i) {
      bytes[i] = array.constant[i % array.constant.size()];
    }
  }
  return stored->bytes().subspan(elements.begin * size, elements.size() * size);
}

golden::Array GoldenRun::arrayOf(const Value& value, std::size_t replica) {
  golden::Array array(toGolden(value.type()), value.shape());
  std::ranges::copy(bytesOf(value, replica), array.bytes().begin());
  return array;
}

void GoldenRun::write(const Value& value, std::span<const std::byte> bytes, std::size_t replica) {
  const std::span<std::byte> target = bytesOf(value, replica);
  std::ranges::copy(bytes.first(target.size()), target.begin());
}

std::span<const std::byte> GoldenRun::read(const Value& value) {
  if (replicas_.size() == 1) return bytesOf(value, 0);
  lastRead_.clear();
  for (std::size_t r = 0; r < replicas_.size(); ++r) {
    const std::span<const std::byte> bytes = bytesOf(value, r);
    lastRead_.insert(lastRead_.end(), bytes.begin(), bytes.end());
  }
  return lastRead_;
}

void GoldenRun::setRandomStates(std::span<const RandomState> states) {
  for (std::size_t r = 0; r < states.size(); ++r) {
    const std::span generators(states[r].generators);
    replicas_[r].chips[0].setHwSeeds(generators.first(generators.size() / 2));
    replicas_[r].chips[1].setHwSeeds(generators.last(generators.size() / 2));
    for (std::size_t i = 0; i < model_.seeds.size(); ++i) {
      write(model_.seeds[i].value, std::as_bytes(std::span(states[r].seeds).subspan(2 * i)), r);
    }
  }
}

std::vector<RandomState> GoldenRun::randomStates() {
  std::vector<RandomState> states(replicas_.size());
  for (std::size_t r = 0; r < states.size(); ++r) {
    for (const golden::Chip& chip : replicas_[r].chips) {
      std::ranges::copy(chip.getHwSeeds(), std::back_inserter(states[r].generators));
    }
    for (const StoredSeed& seed : model_.seeds) {
      const golden::Array words = arrayOf(seed.value, r);
      for (const std::size_t i : {0, 1})
        states[r].seeds.push_back(static_cast<std::uint32_t>(words.bits(i)));
    }
  }
  return states;
}

std::optional<Mismatch> GoldenRun::compareStates(std::span<const RandomState> actual) {
  const unsigned workers = execution_.options.target.workers;
  const std::vector<RandomState> expected = randomStates();
  for (std::size_t r = 0; r < actual.size(); ++r) {
    const std::string replica = actual.size() > 1 ? fmt::format("replica {}, ", r) : "";
    if (actual[r].seeds != expected[r].seeds) {
      return Mismatch{
          fmt::format("the seeds of replica {} do not end as the golden model's do", r)};
    }
    for (const Slot slot : {Slot::Identical, Slot::Differing}) {
      const std::size_t words = actual[r].generators.size() / 2;
      const std::size_t begin = static_cast<std::size_t>(slot) * words;
      const auto ours = std::span(actual[r].generators).subspan(begin, words);
      const auto theirs = std::span(expected[r].generators).subspan(begin, words);
      const auto [first, count] = findDifferences(std::as_bytes(ours), std::as_bytes(theirs),
                                                  kStateWords * sizeof(std::uint32_t));
      if (count == 0 || !execution_.holds(slot)) continue;
      return Mismatch{fmt::format(
          "the generator of {}tile {}, worker {} ends as {:08x}, and the golden model has {:08x}; "
          "{} of {} generators differ",
          replica, first / workers, first % workers,
          fmt::join(ours.subspan(first * kStateWords, kStateWords), " "),
          fmt::join(theirs.subspan(first * kStateWords, kStateWords), " "), count,
          words / kStateWords)};
    }
  }
  return std::nullopt;
}

golden::Chip& GoldenRun::chipFor(const Node& node, std::size_t replica) {
  const Slot slot = execution_.labelling.needs[node.id].value_or(Slot::Identical);
  return replicas_[replica].chips.at(static_cast<std::size_t>(slot));
}

golden::Layout GoldenRun::layoutOf(const Node& node) const {
  const Lowering& lowering = execution_.lowering;
  golden::Layout layout;
  for (const auto& intervals :
       lowering.graph().getTileMappingInMemoryOrder(lowering.roundedBy(node.id))) {
    layout.emplace_back();
    for (const auto [begin, end] : intervals) layout.back().push_back({begin, end});
  }
  return layout;
}

GoldenRun::Active GoldenRun::where(const Active& active, const Value& condition, bool wanted) {
  Active chosen;
  for (const std::size_t r : active) {
    if ((bytesOf(condition, r)[0] != std::byte{}) == wanted) chosen.push_back(r);
  }
  return chosen;
}

void GoldenRun::run() {
  Active all(replicas_.size());
  std::iota(all.begin(), all.end(), 0);
  const bool keepsValues = std::ranges::none_of(model_.arrays, &Array::isAssigned);
  for (std::uint64_t left = execution_.options.passes; left > 0; --left) {
    const auto before = keepsValues && left > 1 ? randomStates() : std::vector<RandomState>();
    run(kMainRegion, all);
    // With the generators back where they were, every further pass would be the same.
    if (!before.empty() && randomStates() == before) return;
  }
}

void GoldenRun::run(RegionId region, const Active& active) {
  throwIfSet(execution_.options.simulation.stop);
  if (active.empty()) return;
  for (const Node& node : model_.regions[region].nodes) {
    std::visit([&](const auto& kind) { runNode(node, kind, active); }, node.kind);
  }
}

void GoldenRun::runNode(const Node& node, const Apply& apply, const Active& active) {
  const golden::Layout layout = layoutOf(node);
  for (const std::size_t r : active) {
    std::vector<golden::Array> inputs;
    for (const Value& input : node.inputs) inputs.push_back(arrayOf(input, r));
    std::optional<golden::Seed> seed;
    if (apply.operation->takesSeed) {
      seed = {inputs.back().bits(1) << 32 | inputs.back().bits(0),
              node.isPlumbing ? 0 : execution_.options.modifier,
              execution_.options.seeding == Seeding::Mixed,
              apply.seedIsPerReplica ? static_cast<std::uint32_t>(r) : 0};
      inputs.pop_back();
    }
    golden::Array result = apply.operation->golden(
        {chipFor(node, r), apply.options, inputs, toGolden(apply.reference.type),
         apply.reference.shape, layout, seed, execution_.options.target});
    if (result.type() != toGolden(node.output->type()) || result.size() != node.output->size()) {
      throw Error(fmt::format("the golden model of {} gives another type or size than {} {}",
                              apply.operation->name, nameOf(node.output->type()),
                              describeShape(node.output->shape())));
    }
    // Copying a large result would take as long as working it out.
    if (const auto [id, elements] = ModelData::spanOf(*node.output);
        elements.size() == model_.arrays[id].size) {
      replicas_[r].arrays[id] = std::move(result);
    } else {
      write(*node.output, result.bytes(), r);
    }
  }
}

void GoldenRun::runNode(const Node& node, const Assign& /*assign*/, const Active& active) {
  for (const std::size_t r : active) write(*node.output, bytesOf(node.inputs[0], r), r);
}

void GoldenRun::runNode(const Node& node, const View& view, const Active& active) {
  for (const std::size_t r : active) {
    std::vector<Shape> shapes;
    std::vector<std::span<const std::byte>> sources;
    for (const Value& input : node.inputs) {
      shapes.push_back(input.shape());
      sources.emplace_back(bytesOf(input, r));
    }
    arrange(view.arrangement, shapes, sources, bytesOf(*node.output, r));
  }
}

void GoldenRun::runNode(const Node& node, const Collective& collective, const Active& active) {
  const ReplicaGrouping& groups = collective.groups;
  const Value& input = node.inputs[0];
  std::vector<std::vector<std::byte>> parts(replicas_.size());
  for (const std::size_t r : active) {
    const std::span<const std::byte> own = bytesOf(input, r);
    parts[r] = {own.begin(), own.end()};
    if (collective.kind == Collective::Kind::AllGather) continue;

    const std::size_t size = (input.size() + groups.size - 1) / groups.size;
    const std::size_t first = groups.placeOf(r) * size;
    golden::Array terms(toGolden(input.type()), {groups.size, size});
    for (std::size_t place = 0; place < groups.size; ++place) {
      const golden::Array theirs = arrayOf(input, groups.member(r, place));
      for (std::size_t i = 0; i < size && first + i < input.size(); ++i) {
        terms.setBits(place * size + i, theirs.bits(first + i));
      }
    }
    const golden::Array total = golden::sum(chipFor(node, r), layoutOf(node), terms, {true, false});
    parts[r] = {total.bytes().begin(), total.bytes().end()};
  }
  for (const std::size_t r : active) {
    std::vector<std::byte> gathered;
    for (std::size_t place = 0; place < groups.size; ++place) {
      std::ranges::copy(parts[groups.member(r, place)], std::back_inserter(gathered));
    }
    write(*node.output, collective.kind == Collective::Kind::ReduceScatter ? parts[r] : gathered,
          r);
  }
}

void GoldenRun::runNode(const Node& /*node*/, const Call& call, const Active& active) {
  run(call.body, active);
}

void GoldenRun::runNode(const Node& node, const If& branch, const Active& active) {
  const Active others = where(active, node.inputs[0], false);
  run(branch.ifTrue, where(active, node.inputs[0], true));
  run(branch.ifFalse, others);
}

void GoldenRun::runNode(const Node& node, const Loop& loop, const Active& active) {
  for (std::uint64_t trip = 0; trip < loop.count; ++trip) run(loop.body, active);
  if (loop.count) return;
  for (Active left = where(active, node.inputs[0], true); !left.empty();
       left = where(left, node.inputs[0], true)) {
    run(loop.body, left);
  }
}

}  // namespace tilesim::ir
