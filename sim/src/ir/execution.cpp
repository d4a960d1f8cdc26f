#include "ir/execution.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "engine/generator_words.hpp"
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

}  // namespace

const ModelData& Execution::dataOf(const Model& model) {
  if (model.data_->isBroken || model.data_->open.size() != 1) {
    throw Error("the model is not complete: a call failed, or a body is still being built");
  }
  return *model.data_;
}

Execution::Execution(const Model& model, SessionOptions options)
    : model_(dataOf(model)),
      options_(checked(std::move(options))),
      equality_(findEquality(model_)),
      labelling_(labelNodes(model_, equality_, options_)),
      lowering_(model_, labelling_, options_),
      replicas_(lowering_.graph(), lowering_.programs(), model_.replicas, options_.simulation,
                options_.network) {
  for (std::size_t replica = replicas_.local().begin; replica < replicas_.local().end; ++replica) {
    writeSeeds(replica);
  }
}

/// A stepped seed counts the passes, and would otherwise soon reach the values of its neighbours.
std::uint64_t Execution::startOf(const StoredSeed& seed) const {
  const std::uint64_t start = seed.start.value_or(options_.seed);
  return options_.seeding == Seeding::Mixed && seed.isStepped ? scrambled(start) : start;
}

/// They are those of a single chip, unless replica 0 has those as its differing states.
std::uint32_t Execution::identicalReplica() const {
  return labelling_.uses(Slot::Differing) ? Replicas::kMaxCount : 0;
}

void Execution::writeSeeds(std::size_t replica) {
  Engine& engine = replicas_[replica];
  std::vector<std::uint32_t> identical = seedWords(options_.seed, 0, 0);
  std::vector<std::uint32_t> differing = seedWords(options_.seed, replica, replica);
  if (options_.seeding == Seeding::Mixed) {
    identical.push_back(identicalReplica());
    differing.push_back(static_cast<std::uint32_t>(replica));
  }
  engine.writeTensor(lowering_.seedOf(Slot::Identical), identical);
  engine.writeTensor(lowering_.seedOf(Slot::Differing), differing);
  for (const StoredSeed& seed : model_.seeds) {
    engine.writeTensor(hostTensor(seed.value), seedWords(startOf(seed), replica, 0));
  }
}

Tensor Execution::hostTensor(const Value& value) const {
  const Array& array = model_.arrayOf(value);
  const std::optional<Tensor> tensor = lowering_.placement().find(value);
  if (!tensor || array.role == Array::Role::Temporary) {
    throw Error(fmt::format("'{}' is not an input, a variable or an output", array.name));
  }
  return *tensor;
}

void Execution::write(const Value& value, std::span<const std::byte> bytes,
                      std::optional<unsigned> replica) {
  const Array& array = model_.arrayOf(value);
  if (array.role != Array::Role::Input && array.role != Array::Role::Variable) {
    throw Error(fmt::format("'{}' is not an input or a variable", array.name));
  }
  if (replica >= model_.replicas) throw Error(fmt::format("there is no replica {}", *replica));
  if (replica && model_.replicas > 1 && options_.rngState == RngState::Managed &&
      equality_.startsEqual[ModelData::spanOf(value).array]) {
    throw Error(
        fmt::format("'{}' is broadcast, so it cannot be written on one replica", array.name));
  }
  for (std::size_t each = replicas_.local().begin; each < replicas_.local().end; ++each) {
    if (!replica || replica == each) replicas_[each].writeTensor(hostTensor(value), bytes);
  }
}

std::string Execution::gather(std::size_t bytesEach,
                              const std::function<void(Engine&, std::span<std::byte>)>& read) {
  const Interval local = replicas_.local();
  std::vector<std::string> outgoing(replicas_.network().size());
  outgoing[0].resize(local.size() * bytesEach);
  for (std::size_t i = 0; i < local.size(); ++i) {
    read(replicas_[local.begin + i],
         std::as_writable_bytes(std::span(outgoing[0])).subspan(i * bytesEach, bytesEach));
  }
  std::vector<std::string> parts = replicas_.network().exchange(std::move(outgoing));
  for (std::size_t rank = 1; rank < parts.size(); ++rank) parts[0] += parts[rank];
  return std::move(parts[0]);
}

std::vector<std::byte> Execution::read(const Value& value) {
  const Tensor tensor = hostTensor(value);
  const std::string all =
      gather(value.size() * sizeOf(value.type()),
             [&](Engine& engine, auto bytes) { engine.readTensor(tensor, bytes); });
  const auto bytes = std::as_bytes(std::span(all));
  return {bytes.begin(), bytes.end()};
}

RunStatistics Execution::run() {
  std::vector<RunStatistics> statistics = replicas_.run(std::exchange(next_, Lowering::LaterRun));
  return statistics.empty() ? RunStatistics() : std::move(statistics.front());
}

std::vector<std::uint32_t> Execution::readGenerators(Engine& engine, Slot slot) const {
  if (!wereSet_ && (next_ == Lowering::FirstRun || !labelling_.uses(slot))) {
    return statesFromSeed(engine.readTensor<std::uint32_t>(lowering_.seedOf(slot)), options_);
  }
  const Slot live = next_ == Lowering::LaterRun ? lowering_.endSlot() : lowering_.startSlot();
  if (slot != live) return engine.readTensor<std::uint32_t>(lowering_.storeOf(slot));
  return generatorWords(engine, options_.target);
}

std::vector<RandomState> Execution::randomStates() {
  const std::size_t generatorWordCount = 2 * wordsInSlot(options_.target);
  const std::size_t bytesEach =
      (generatorWordCount + 2 * model_.seeds.size()) * sizeof(std::uint32_t);
  const std::string all = gather(bytesEach, [&](Engine& engine, std::span<std::byte> bytes) {
    auto next = bytes.begin();
    const auto append = [&](const std::vector<std::uint32_t>& words) {
      next = std::ranges::copy(std::as_bytes(std::span(words)), next).out;
    };
    for (const Slot slot : {Slot::Identical, Slot::Differing}) append(readGenerators(engine, slot));
    for (const StoredSeed& seed : model_.seeds)
      append(engine.readTensor<std::uint32_t>(hostTensor(seed.value)));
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

void Execution::checkStates(std::span<const RandomState> states) const {
  const auto require = [](std::size_t given, std::size_t wanted, std::string_view what) {
    if (given == wanted) return;
    throw Error(fmt::format("the states are for {} {}, and this run has {}", given, what, wanted));
  };
  require(states.size(), model_.replicas, "replicas");
  const std::size_t words = wordsInSlot(options_.target);
  for (const RandomState& state : states) {
    require(state.generators.size(), 2 * words, "words of generators");
    require(state.seeds.size(), 2 * model_.seeds.size(), "words of seeds");
    if (hasZeroState(state.generators)) {
      throw Error("a generator's state is all zeros, from which it would draw nothing but zeros");
    }
    if (options_.rngState == RngState::Managed &&
        !std::ranges::equal(std::span(state.generators).first(words),
                            std::span(states[0].generators).first(words))) {
      throw Error("the identical states differ between replicas, so they cannot be managed");
    }
  }
}

void Execution::setRandomStates(std::span<const RandomState> states) {
  checkStates(states);
  const std::size_t words = wordsInSlot(options_.target);
  for (std::size_t replica = replicas_.local().begin; replica < replicas_.local().end; ++replica) {
    Engine& engine = replicas_[replica];
    const auto& [generators, seeds] = states[replica];
    for (const Slot slot : {Slot::Identical, Slot::Differing}) {
      const auto part =
          std::span(generators).subspan(static_cast<std::size_t>(slot) * words, words);
      engine.writeTensor(lowering_.storeOf(slot), std::as_bytes(part));
      if (slot == lowering_.startSlot()) setGeneratorWords(engine, options_.target, part);
    }
    for (std::size_t i = 0; i < model_.seeds.size(); ++i) {
      engine.writeTensor(hostTensor(model_.seeds[i].value),
                         std::as_bytes(std::span(seeds).subspan(2 * i, 2)));
    }
  }
  next_ = Lowering::ResumedRun;
  wereSet_ = true;
}

Session::Session(const Model& model, const SessionOptions& options)
    : execution_(std::make_unique<Execution>(model, options)) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

void Session::write(const Value& value, std::span<const std::byte> bytes) {
  execution_->write(value, bytes, std::nullopt);
}
void Session::write(const Value& value, std::span<const std::byte> bytes, unsigned replica) {
  execution_->write(value, bytes, replica);
}
std::vector<std::byte> Session::read(const Value& value) { return execution_->read(value); }
RunStatistics Session::run() { return execution_->run(); }
std::vector<RandomState> Session::randomStates() { return execution_->randomStates(); }
void Session::setRandomStates(std::span<const RandomState> states) {
  execution_->setRandomStates(states);
}
const std::vector<Label>& Session::labels() const { return execution_->labelling().labels; }
const std::vector<std::string>& Session::warnings() const {
  return execution_->equality().warnings;
}
Engine& Session::engine(unsigned replica) { return execution_->replicas()[replica]; }

}  // namespace tilesim::ir
