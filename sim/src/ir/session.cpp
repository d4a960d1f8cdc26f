#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "engine/chip_state.hpp"
#include "ir/execution.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim::ir {
namespace {

std::vector<std::uint32_t> seedWords(std::uint64_t seed, std::size_t addToLow,
                                     std::size_t addToHigh) {
  return {static_cast<std::uint32_t>(seed + addToLow),
          static_cast<std::uint32_t>((seed >> 32) + addToHigh)};
}

/// The output function of SplitMix64, which maps no two numbers to one.
std::uint64_t scrambled(std::uint64_t x) {
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

std::size_t wordsInSlot(const Target& target) {
  return std::size_t{target.tiles} * target.workers * kStateWords;
}

/// States that nothing has drawn from were never made. Another chip makes them, so that reading
/// them costs the replica no time.
std::vector<std::uint32_t> statesFromSeed(const std::vector<std::uint32_t>& words,
                                          const SessionOptions& options) {
  Graph graph(options.target);
  graph.setSeeding(options.seeding);
  const Tensor seed = graph.addConstant(Type::UInt32, {words.size()}, words);
  graph.setTileMapping(seed, 0);
  program::Sequence seeding;
  setSeed(graph, seed, options.modifier, seeding);
  Engine engine(graph, seeding, {.threads = 1});
  engine.run();
  return generatorWords(engine, options.target);
}

bool hasZeroState(std::span<const std::uint32_t> words) {
  for (; !words.empty(); words = words.subspan(kStateWords)) {
    if (std::ranges::count(words.first(kStateWords), 0U) == kStateWords) return true;
  }
  return false;
}

SessionOptions checked(SessionOptions options) {
  if (options.passes == 0) throw Error("a run needs at least one pass");
  return options;
}

const ModelData& completed(const Model& model) {
  const ModelData& data = ModelData::of(model);
  if (!data.isBroken && data.open.size() == 1) return data;
  throw Error("the model is not complete: a call failed, or a body is still being built");
}

void writeSeeds(Execution& run, std::size_t replica) {
  Engine& engine = run.replicas[replica];
  std::vector<std::uint32_t> identical = seedWords(run.options.seed, 0, 0);
  std::vector<std::uint32_t> differing = seedWords(run.options.seed, replica, replica);
  if (run.options.seeding == Seeding::Mixed) {
    identical.push_back(run.identicalReplica());
    differing.push_back(static_cast<std::uint32_t>(replica));
  }
  engine.writeTensor(run.lowering.seedOf(Slot::Identical), identical);
  engine.writeTensor(run.lowering.seedOf(Slot::Differing), differing);
  for (const StoredSeed& seed : run.model.seeds) {
    engine.writeTensor(run.tensorOf(seed.value), seedWords(run.startOf(seed), replica, 0));
  }
}

void writeValue(Execution& run, const Value& value, std::span<const std::byte> bytes,
                std::optional<unsigned> replica) {
  const Array& array = run.model.arrayOf(value);
  if (array.role != Array::Role::Input && array.role != Array::Role::Variable) {
    throw Error(fmt::format("'{}' is not an input or a variable", array.name));
  }
  if (replica >= run.model.replicas) throw Error(fmt::format("there is no replica {}", *replica));
  if (replica && run.model.replicas > 1 && run.options.rngState == RngState::Managed &&
      run.equality.startsEqual[ModelData::spanOf(value).array]) {
    throw Error(
        fmt::format("'{}' is broadcast, so it cannot be written on one replica", array.name));
  }
  for (std::size_t each = run.replicas.local().begin; each < run.replicas.local().end; ++each) {
    if (!replica || replica == each) run.replicas[each].writeTensor(run.tensorOf(value), bytes);
  }
}

void checkStates(const Execution& run, std::span<const RandomState> states) {
  const auto require = [](std::size_t given, std::size_t wanted, std::string_view what) {
    if (given == wanted) return;
    throw Error(fmt::format("the states are for {} {}, and this run has {}", given, what, wanted));
  };
  require(states.size(), run.model.replicas, "replicas");
  const std::size_t words = wordsInSlot(run.options.target);
  for (const RandomState& state : states) {
    require(state.generators.size(), 2 * words, "words of generators");
    require(state.seeds.size(), 2 * run.model.seeds.size(), "words of seeds");
    if (hasZeroState(state.generators)) {
      throw Error("a generator's state is all zeros, from which it would draw nothing but zeros");
    }
    if (run.options.rngState == RngState::Managed &&
        !std::ranges::equal(std::span(state.generators).first(words),
                            std::span(states[0].generators).first(words))) {
      throw Error("the identical states differ between replicas, so they cannot be managed");
    }
  }
}

/// Each replica's bytes in turn, on rank 0.
std::string gather(Replicas& replicas, std::size_t bytesEach,
                   const std::function<void(Engine&, std::span<std::byte>)>& read) {
  const Interval local = replicas.local();
  std::vector<std::string> outgoing(replicas.network().size());
  outgoing[0].resize(local.size() * bytesEach);
  for (std::size_t i = 0; i < local.size(); ++i) {
    read(replicas[local.begin + i],
         std::as_writable_bytes(std::span(outgoing[0])).subspan(i * bytesEach, bytesEach));
  }
  std::vector<std::string> parts = replicas.network().exchange(std::move(outgoing));
  for (std::size_t rank = 1; rank < parts.size(); ++rank) parts[0] += parts[rank];
  return std::move(parts[0]);
}

std::vector<std::uint32_t> readGenerators(const Execution& run, Engine& engine, Slot slot,
                                          Execution::Slots slots) {
  const Lowering& lowering = run.lowering;
  if (!run.holds(slot)) {
    if (slots == Execution::HeldSlots)
      return std::vector<std::uint32_t>(wordsInSlot(run.options.target));
    return statesFromSeed(engine.readTensor<std::uint32_t>(lowering.seedOf(slot)), run.options);
  }
  const Slot live = run.next == Lowering::LaterRun ? lowering.endSlot() : lowering.startSlot();
  if (slot != live) return engine.readTensor<std::uint32_t>(lowering.storeOf(slot));
  return generatorWords(engine, run.options.target);
}

}  // namespace

Execution::Execution(const Model& source, SessionOptions given)
    : model(completed(source)),
      options(checked(std::move(given))),
      equality(findEquality(model)),
      labelling(labelNodes(model, equality, options)),
      lowering(model, labelling, options),
      replicas(lowering.graph(), lowering.programs(), model.replicas, options.simulation,
               options.network) {
  for (std::size_t replica = replicas.local().begin; replica < replicas.local().end; ++replica) {
    writeSeeds(*this, replica);
  }
}

/// A stepped seed counts the passes, and would otherwise soon reach the values of its neighbours.
std::uint64_t Execution::startOf(const StoredSeed& seed) const {
  const std::uint64_t start = seed.start.value_or(options.seed);
  return options.seeding == Seeding::Mixed && seed.isStepped ? scrambled(start) : start;
}

/// They are those of a single chip, unless replica 0 has those as its differing states.
std::uint32_t Execution::identicalReplica() const {
  return labelling.uses(Slot::Differing) ? Replicas::kMaxCount : 0;
}

Tensor Execution::tensorOf(const Value& value) const {
  const Array& array = model.arrayOf(value);
  const std::optional<Tensor> tensor = lowering.placement().find(value);
  if (!tensor || array.role == Array::Role::Temporary) {
    throw Error(fmt::format("'{}' is not an input, a variable or an output", array.name));
  }
  return *tensor;
}

std::vector<RandomState> Execution::randomStates(Slots slots) {
  const std::size_t generatorWordCount = 2 * wordsInSlot(options.target);
  const std::size_t bytesEach =
      (generatorWordCount + 2 * model.seeds.size()) * sizeof(std::uint32_t);
  const std::string all =
      gather(replicas, bytesEach, [&](Engine& engine, std::span<std::byte> bytes) {
        auto end = bytes.begin();
        const auto append = [&](const std::vector<std::uint32_t>& words) {
          end = std::ranges::copy(std::as_bytes(std::span(words)), end).out;
        };
        for (const Slot slot : {Slot::Identical, Slot::Differing})
          append(readGenerators(*this, engine, slot, slots));
        for (const StoredSeed& seed : model.seeds)
          append(engine.readTensor<std::uint32_t>(tensorOf(seed.value)));
      });

  std::vector<RandomState> states(all.size() / bytesEach);
  std::vector<std::uint32_t> words(bytesEach / sizeof(std::uint32_t));
  for (std::size_t replica = 0; replica < states.size(); ++replica) {
    std::memcpy(words.data(), &all[replica * bytesEach], bytesEach);
    const auto seeds = words.begin() + static_cast<std::ptrdiff_t>(generatorWordCount);
    states[replica] = {{words.begin(), seeds}, {seeds, words.end()}};
  }
  return states;
}

std::vector<std::byte> readFromReplicas(Replicas& replicas, const Tensor& tensor) {
  const std::string all =
      gather(replicas, tensor.numElements() * sizeOf(tensor.elementType()),
             [&](Engine& engine, auto bytes) { engine.readTensor(tensor, bytes); });
  const auto bytes = std::as_bytes(std::span(all));
  return {bytes.begin(), bytes.end()};
}

Session::Session(const Model& model, const SessionOptions& options)
    : execution_(std::make_unique<Execution>(model, options)) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

void Session::write(const Value& value, std::span<const std::byte> bytes) {
  writeValue(*execution_, value, bytes, std::nullopt);
}

void Session::write(const Value& value, std::span<const std::byte> bytes, unsigned replica) {
  writeValue(*execution_, value, bytes, replica);
}

std::vector<std::byte> Session::read(const Value& value) {
  return readFromReplicas(execution_->replicas, execution_->tensorOf(value));
}

RunStatistics Session::run() {
  std::vector<RunStatistics> statistics =
      execution_->replicas.run(std::exchange(execution_->next, Lowering::LaterRun));
  return statistics.empty() ? RunStatistics() : std::move(statistics.front());
}

std::vector<RandomState> Session::randomStates() {
  return execution_->randomStates(Execution::AllSlots);
}

void Session::setRandomStates(std::span<const RandomState> states) {
  Execution& run = *execution_;
  checkStates(run, states);
  const std::size_t words = wordsInSlot(run.options.target);
  for (std::size_t replica = run.replicas.local().begin; replica < run.replicas.local().end;
       ++replica) {
    Engine& engine = run.replicas[replica];
    const auto& [generators, seeds] = states[replica];
    for (const Slot slot : {Slot::Identical, Slot::Differing}) {
      const auto part =
          std::span(generators).subspan(static_cast<std::size_t>(slot) * words, words);
      engine.writeTensor(run.lowering.storeOf(slot), std::as_bytes(part));
      if (slot == run.lowering.startSlot()) setGeneratorWords(engine, run.options.target, part);
    }
    for (std::size_t i = 0; i < run.model.seeds.size(); ++i) {
      engine.writeTensor(run.tensorOf(run.model.seeds[i].value),
                         std::as_bytes(std::span(seeds).subspan(2 * i, 2)));
    }
  }
  run.next = Lowering::ResumedRun;
  run.wereSet = true;
}

const std::vector<Label>& Session::labels() const { return execution_->labelling.labels; }
const std::vector<std::string>& Session::warnings() const { return execution_->equality.warnings; }
Engine& Session::engine(unsigned replica) { return execution_->replicas[replica]; }

}  // namespace tilesim::ir
