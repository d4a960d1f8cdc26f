#include "run/device.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/chip_state.hpp"
#include "run/stored_settings.hpp"
#include "support/timing.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

/// One call may have no use for a setting of the device. So a setting gets a note only if it has
/// changed nothing in this many.
constexpr std::uint64_t kRunsBeforeIdleNotes = 100;

/// Jobs with equal keys have the same program. It is empty for one that is watched or checked,
/// since observers stay attached and guards are used up.
std::string keyOf(const Job& job, const Watchers& watchers) {
  const RunSettings& settings = job.settings;
  if (!watchers.observers.empty() || watchers.findings != nullptr || settings.simulation.profile ||
      job.authority()) {
    return "";
  }
  std::string key =
      fmt::format("{} {} {} {}", job.subject, settings.repeat,
                  settings.floatMode.stochasticRounding, settings.floatMode.nanOnOverflow);
  for (const auto& [name, value] : job.options) key += fmt::format("\n{}={}", name, value.text());
  for (const auto& [value, array] : std::get<ModelWork>(job.work).inputs) {
    key += fmt::format("\n{} {}", nameOf(array->type()), fmt::join(array->shape(), ","));
  }
  return key;
}

std::vector<std::uint32_t> startingGenerators(const Request& request, const RunSettings& settings) {
  const ir::Model nothing;
  ir::Session session(nothing, {.target = settings.target,
                                .seed = settings.seed,
                                .modifier = settings.modifier,
                                .seeding = settings.seeding});
  if (request.randomStates) {
    session.setRandomStates(readRandomStates(InputFile(*request.randomStates), settings.target));
  }
  std::vector<std::uint32_t> words = session.randomStates().front().generators;
  words.resize(words.size() / 2);  // One chip draws from the identical states.
  return words;
}

}  // namespace

Device::Device(const Request& request)
    : settings_(request.resolve()), generators_(startingGenerators(request, settings_)) {
  settings_.simulation.stop = &stop;
}

Request Device::requestFor(const Operation& operation, bool ownSeed) {
  stop = false;
  Request request{.subject = OperationRequest{&operation}, .settings = settings_};
  request.chip = settings_.target;
  request.settings.isOnOpenChip = !ownSeed;
  request.settings.seed = request.settings.modifier = 0;
  return request;
}

ir::RandomState Device::randomState() const {
  ir::RandomState state{generators_, {0, 0}};
  state.generators.insert(state.generators.end(), generators_.begin(), generators_.end());
  return state;
}

Device::LoadedProgram Device::load(const std::shared_ptr<Job>& job, std::string key) const {
  const DefaultFloatMode hostMode;
  ModelWork& work = std::get<ModelWork>(job->work);
  work.randomStates = {randomState()};
  LoadedProgram program{std::move(key), job, compile(*job, job->settings, work), 0, draws_};
  for (const std::uint32_t used : program.plan->chips()[0].bytesUsed()) program.bytes += used;
  return program;
}

void Device::keep(LoadedProgram program) {
  ModelWork& work = std::get<ModelWork>(program.job->work);
  work.randomStates.reset();
  for (ModelWork::Input& input : work.inputs) input.array.reset();
  for (Plan::Input& input : program.plan->inputs) input.array.reset();

  programs_.push_front(std::move(program));
  std::uint64_t bytes = 0;
  std::size_t count = 0;
  std::erase_if(programs_, [&](const LoadedProgram& each) {
    bytes += each.bytes;
    ++count;
    return count > kMostPrograms || (count > 1 && bytes > kMostProgramBytes);
  });
}

Result Device::run(const std::shared_ptr<Job>& job, const Watchers& watchers) {
  if (!job->settings.isOnOpenChip) {
    Result result = runJob(*job, watchers);
    cycles += result.statistics.cycles();
    noteIdleSettings(*job, result);
    return result;
  }

  const Stopwatch stopwatch;
  std::string key = keyOf(*job, watchers);
  LoadedProgram program;
  if (const auto kept = std::ranges::find(programs_, key, &LoadedProgram::key);
      kept != programs_.end()) {
    program = std::move(*kept);
    programs_.erase(kept);
    const auto& inputs = std::get<ModelWork>(job->work).inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) program.plan->inputs[i].array = inputs[i].array;
  } else {
    program = load(job, std::move(key));
  }
  Engine& engine = program.plan->chips()[0];
  if (program.draws != draws_) setGeneratorWords(engine, target(), generators_);
  const double compileSeconds = stopwatch.seconds();

  Result result = runJob(*job, watchers, program.plan);
  result.seconds.compile = compileSeconds;
  std::ranges::for_each(result.outputs, &HostArray::load);  // The next run overwrites them.
  cycles += result.statistics.cycles();
  if (result.isRandom) {
    generators_ = generatorWords(engine, target());
    ++draws_;
  }
  program.draws = draws_;
  if (!program.key.empty()) keep(std::move(program));
  noteIdleSettings(*job, result);
  return result;
}

void Device::noteIdleSettings(const Job& job, Result& result) {
  // A mode that a call turns on for itself is meant for that call.
  const FloatMode& mode = job.settings.floatMode;
  if (mode.stochasticRounding > settings_.floatMode.stochasticRounding ||
      mode.nanOnOverflow > settings_.floatMode.nanOnOverflow)
    return;
  if (++runs_ > kRunsBeforeIdleNotes) return result.idleNotes.clear();
  for (const std::string& note : result.refutedNotes) hadEffect_[note] = true;
  for (const std::string& note : std::exchange(result.idleNotes, {})) hadEffect_.try_emplace(note);
  for (const auto& [note, hadEffect] : hadEffect_) {
    if (runs_ < kRunsBeforeIdleNotes || hadEffect) continue;
    result.notes.push_back(fmt::format("in this device's first {} calls, {}", runs_, note));
  }
}

}  // namespace tilesim
