// The one function that runs jobs.

#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "compiler/compiler.hpp"
#include "graph/capacity.hpp"
#include "ir/execution.hpp"
#include "run/notes.hpp"
#include "run/plan.hpp"
#include "support/text.hpp"
#include "support/timing.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

/// The elements that some bytes of the host's hold, from `first` on.
Tensor pieceOf(const Tensor& tensor, std::size_t first, std::size_t bytes) {
  return tensor.flatten().slice(first, first + bytes / sizeOf(tensor.elementType()));
}

/// Calls `move` with each replica's share of a piece of an array that has them all in turn.
template <typename Byte>
void splitByReplica(const Tensor& tensor, std::size_t first, std::span<Byte> bytes, auto move) {
  const std::size_t size = sizeOf(tensor.elementType());
  while (!bytes.empty()) {
    const std::size_t within = first % tensor.numElements();
    const std::size_t count = std::min(bytes.size(), (tensor.numElements() - within) * size);
    move(first / tensor.numElements(), pieceOf(tensor, within, count), bytes.first(count));
    first += count / size;
    bytes = bytes.subspan(count);
  }
}

/// A piece at a time, so that a file need never be whole in the host's memory.
void writeInput(Replicas& chips, const Plan::Input& input) {
  const bool isBroadcast = input.array->size() == input.tensor.numElements();
  const auto write = [&](std::size_t owner, const Tensor& piece, std::span<const std::byte> bytes) {
    for (std::size_t replica = chips.local().begin; replica < chips.local().end; ++replica) {
      if (isBroadcast || replica == owner) chips[replica].writeTensor(piece, bytes);
    }
  };
  input.array->streamTo([&](std::size_t first, std::span<const std::byte> bytes) {
    splitByReplica(input.tensor, first, bytes, write);
  });
}

Shape outputShape(const Tensor& tensor, unsigned replicas) {
  Shape shape = tensor.shape();
  if (replicas > 1) shape.insert(shape.begin(), replicas);
  return shape;
}

/// An array that keeps the chips, and reads them only on demand. Other ranks cannot wait for that.
HostArray readOutput(const std::shared_ptr<Plan>& plan, const Tensor& tensor) {
  Replicas& chips = plan->chips();
  const Shape shape = outputShape(tensor, chips.count());
  if (chips.network().size() > 1) {
    const std::vector<std::byte> all = ir::readFromReplicas(chips, tensor);
    HostArray array(tensor.elementType(), chips.network().rank() == 0 ? shape : Shape{0});
    std::ranges::copy(all, array.bytes().begin());
    return array;
  }
  return {tensor.elementType(), shape, [plan, tensor](std::size_t first, std::span<std::byte> all) {
            splitByReplica(tensor, first, all,
                           [&](std::size_t replica, const Tensor& piece, auto bytes) {
                             plan->chips()[replica].readTensor(piece, bytes);
                           });
          }};
}

/// A job on chips that are ready to run it.
struct LoadedJob {
  LoadedJob(const Job& job, const RunSettings& settings, std::shared_ptr<Plan> compiled = {})
      : plan(std::move(compiled)) {
    const Stopwatch stopwatch;
    if (!plan)
      plan = std::visit([&](const auto& work) { return compile(job, settings, work); }, job.work);
    compileSeconds = stopwatch.seconds();

    Replicas& chips = plan->chips();
    const Filler registers =
        settings.floatMode.trapInvalid ? Filler::SignallingNans : Filler::AnyBits;
    for (std::size_t r = chips.local().begin; settings.isStrict && r < chips.local().end; ++r) {
      scrambleWorkers(chips[r], settings.target, settings.seed, registers);
      for (const Plan::Input& input : plan->inputs) {
        // What a codelet reads ahead must not reach its arithmetic.
        if (settings.padding == Filler::SignallingNans)
          guard(r, input.tensor, false, "an input", settings.padding);
      }
      for (std::size_t i = 0; i < plan->outputs.size(); ++i) {
        const auto& [tensor, isVariable, isOverwritten, otherCopies] = plan->outputs[i];
        const std::string name =
            job.outputs.size() > 1 ? fmt::format("'{}'", job.outputs[i].name) : "the output";
        if (isVariable) guard(r, tensor, isOverwritten, name, settings.padding);
      }
    }
  }

  void guard(std::size_t replica, const Tensor& tensor, bool isOverwritten, std::string name,
             Filler filler) {
    guards.emplace_back(std::move(name), Guards(plan->graph(), plan->chips()[replica], replica,
                                                tensor, isOverwritten, filler));
  }

  void writeInputs(bool areReadAgain) const {
    for (const Plan::Input& input : plan->inputs) {
      if (areReadAgain) input.array->load();  // Its file may change during the run.
      writeInput(plan->chips(), input);
    }
  }

  std::shared_ptr<Plan> plan;
  /// Each with what a message calls its tensor.
  std::deque<std::pair<std::string, Guards>> guards;
  double compileSeconds;
};

/// Refuses expected or exact values that do not suit their outputs, before any time is spent.
void checkOutputs(const Job& job, const Plan& plan) {
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < job.outputs.size(); ++i) {
    const auto& [name, codesOf, expected, exact] = job.outputs[i];
    const Type type = plan.outputs[i].tensor.elementType();
    const Shape shape = outputShape(plan.outputs[i].tensor, job.settings.replicas);
    const std::size_t size = countElements(shape);
    checkFitsHost(bytes += size * sizeOf(type));
    const auto require = [&](bool holds, const HostArray& array, std::string_view role) {
      if (holds && array.size() == size) return;
      throw Error(fmt::format("'{}' is {} {}, but the array {} is {} {}", job.outputs[i].name,
                              nameOf(type), describeShape(shape), role, nameOf(array.type()),
                              describeShape(array.shape())));
    };
    const Type stored = type == Type::Quarter ? Type::UInt8 : type;
    const bool isClose = expected && job.settings.tolerance;
    if (isClose && (codesOf || type == Type::Quarter)) {
      throw Error(fmt::format("'{}' holds codes, which have no tolerance", name));
    }
    if (expected) require(isClose || expected->type() == stored, *expected, "expected of it");
    if (!exact) continue;
    require(true, *exact, "of its exact values");
    if (codesOf || type == Type::Quarter || type == Type::Bool || sizeOf(type) == 8) {
      throw Error(fmt::format(
          "'{}' holds codes, bools or 64-bit integers, whose errors cannot be measured", name));
    }
  }
}

/// Leaves out those that the job ignores, and tells the result of that.
std::vector<Finding> withoutIgnored(std::vector<Finding> findings, const RunSettings& settings,
                                    Result& result) {
  for (const IgnoredFinding& ignored : settings.ignored) {
    const auto isCovered = [&](const Finding& finding) { return ignored.covers(finding); };
    (std::ranges::any_of(findings, isCovered) ? result.refutedNotes : result.notes)
        .push_back(fmt::format("{} changed nothing, since there was no such finding",
                               spell(settings.dialect, "ignore", ignored.text)));
  }
  result.ignoredFindings = std::erase_if(
      findings, [&](const Finding& finding) { return isIgnored(finding, settings.ignored); });
  return findings;
}

Result runWatched(const Job& job, Plan& plan, const Watchers& watchers) {
  if (plan.chips().network().rank() != 0) return plan.run();
  Engine& engine = plan.chips()[0];
  for (Observer* observer : watchers.observers) engine.attach(*observer);
  if (watchers.findings == nullptr) return plan.run();
  const Checker checker(engine);
  Result result;
  try {
    result = plan.run();
  } catch (const Error&) {
    *watchers.findings = withoutIgnored(checker.findings(), job.settings, result);
    throw;
  }
  *watchers.findings = withoutIgnored(checker.findings(), job.settings, result);
  return result;
}

std::optional<Mismatch> findMismatch(const Job& job, const LoadedJob& loaded,
                                     const Result& result) {
  std::optional<Mismatch> found;
  if (job.settings.verifies) found = loaded.plan->compareWithGolden(result);
  for (std::size_t i = 0; !found && i < job.outputs.size(); ++i) {
    const SharedArray& expected = job.outputs[i].expected;
    if (!expected) continue;
    found = compareOutput(job, *loaded.plan, result, i,
                          {optionName(job.settings.dialect, "expect"), expected->bytes(),
                           expected->type(), job.settings.tolerance, expected->originals});
  }
  for (const auto& [name, guards] : loaded.guards) {
    if (!found) found = guards.findDamage(name);
  }
  return found;
}

/// Runs are deterministic, so none need keep track of its stores: this does the job again, without
/// the other ranks, and watches one tile.
std::string explain(const Job& job, const Mismatch& mismatch) {
  if (!mismatch.place) return mismatch.text;
  RunSettings alone = job.settings;
  alone.network = nullptr;
  const LoadedJob again(job, alone);
  again.writeInputs(false);
  const auto run = [&] { again.plan->run(); };
  return fmt::format("{}; {}", mismatch.text,
                     findLastStore(mismatch, again.plan->chips()[mismatch.replica], run));
}

/// Does the job again under the checker, to find where a vertex failed or went to the barrier.
std::vector<Finding> findBadEndings(const Job& job) {
  const LoadedJob again(job, job.settings);
  again.writeInputs(false);
  const Checker checker(again.plan->chips()[0]);
  again.plan->run();
  std::vector<Finding> findings = checker.findings();
  std::erase_if(findings, [](const Finding& finding) { return !isBadEnding(finding.kind); });
  return findings;
}

}  // namespace

std::optional<Mismatch> compareOutput(const Job& job, Plan& plan, const Result& result,
                                      std::size_t index, const Expectation& expected) {
  std::optional<Mismatch> mismatch =
      compareElements(plan.chips()[0], plan.outputs[index].tensor, result.outputs[index], expected);
  if (mismatch && (job.outputs.size() > 1 || job.outputs[index].name != kOutputName)) {
    mismatch->text = fmt::format("{}: {}", job.outputs[index].name, mismatch->text);
  }
  return mismatch;
}

Result runJob(const Job& job, const Watchers& watchers, std::shared_ptr<Plan> compiled) {
  const DefaultFloatMode hostMode;
  const auto* model = std::get_if<ModelWork>(&job.work);
  const auto rounded = model != nullptr ? findRoundedOutput(*model) : std::nullopt;
  std::optional<LoadedJob> loaded(std::in_place, job, job.settings, std::move(compiled));
  Plan& plan = *loaded->plan;
  checkOutputs(job, plan);
  for (std::size_t i = 0; rounded && i < rounded->inputs.size(); ++i)
    rounded->inputs[i].first->load();
  loaded->writeInputs(job.authority().has_value());

  // A rank that could not get this far says so now, and not after the others have simulated.
  Network& network = plan.chips().network();
  network.exchange(std::vector<std::string>(network.size()));
  if (watchers.onLoaded) watchers.onLoaded(loaded->plan);
  Stopwatch stopwatch;
  Result result = runWatched(job, plan, watchers);
  result.seconds = {loaded->compileSeconds, stopwatch.lap()};

  for (const Plan::Output& output : plan.outputs) {
    result.outputs.push_back(readOutput(loaded->plan, output.tensor));
  }
  if (network.rank() != 0) return {};
  const Program& code = plan.chips()[0].code();
  result.symbols = code.globals;
  result.executable = Executable::of(plan.chips()[0]);
  result.rounding = measureRounding(job, result, rounded);
  addNotes(result, job, code);

  stopwatch.lap();
  if (const std::optional<Mismatch> mismatch = findMismatch(job, *loaded, result)) {
    std::ranges::for_each(result.outputs, &HostArray::load);
    loaded.reset();  // The host need not hold two sets of chips.
    if (watchers.mismatch != nullptr) *watchers.mismatch = mismatch;
    result.mismatch = watchers.mismatch != nullptr ? mismatch->text : explain(job, *mismatch);
  }
  if (watchers.findings == nullptr) {
    result.badEndings = withoutIgnored(
        result.endedBadly ? findBadEndings(job) : std::vector<Finding>(), job.settings, result);
  }
  result.seconds.verify = stopwatch.lap();
  return result;
}

std::size_t Job::outputIndex(std::string_view name) const {
  const auto found = std::ranges::find(outputs, name, &Output::name);
  if (found == outputs.end()) throw unknownName("output", name, namesOf(outputs, &Output::name));
  return found - outputs.begin();
}

std::string_view nameOf(Authority authority) {
  constexpr std::array kNames{"golden model", "expected", "guard bytes"};
  return kNames.at(static_cast<std::size_t>(authority));
}

std::optional<Authority> Job::authority() const {
  if (settings.verifies) return Authority::GoldenModel;
  const auto isExpected = [](const Output& output) { return output.expected != nullptr; };
  if (std::ranges::any_of(outputs, isExpected)) return Authority::Expected;
  return settings.isStrict ? std::optional(Authority::GuardBytes) : std::nullopt;
}

}  // namespace tilesim
