#include <fmt/core.h>

#include "cli/data_flags.hpp"
#include "cli/replica_flags.hpp"
#include "cli/workload.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

std::string flagFor(const Option& option) { return fmt::format("--{}", option.name); }

std::string placeholderFor(OptionKind kind) {
  if (kind == OptionKind::Switch) return "";
  if (kind == OptionKind::Word) return "NAME";
  if (kind == OptionKind::Type) return "TYPE";
  return kind == OptionKind::Extents ? "SHAPE" : "X";
}

FlagGroup operationFlags(const Operation& operation) {
  FlagGroup group{fmt::format("Options of {}", operation.name), {}};
  for (const Option& option : operation.options) {
    std::string help(option.help);
    if (!option.defaultValue.empty()) help += fmt::format(" (default {})", option.defaultValue);
    group.flags.push_back({flagFor(option), placeholderFor(option.kind), help});
  }
  return group;
}

OptionValues readOptions(const Arguments& arguments, const Operation& operation) {
  Settings settings;
  for (const Option& option : operation.options) {
    arguments.forEach(flagFor(option), [&](const std::string& text) {
      settings.emplace(option.name, option.kind == OptionKind::Switch ? "true" : text);
    });
  }
  return {operation.options, settings};
}

PreparedJob prepareOperation(const Arguments& arguments, const Operation& operation) {
  const DefaultFloatMode hostMode;
  refuseOperands(arguments);
  const auto job = std::make_shared<Job>();
  job->operation = &operation;
  job->options = readOptions(arguments, operation);
  job->verification = arguments.has("--verify") ? Verification::Results : Verification::None;
  job->streamsOutput = arguments.has("--out");
  readRunSettings(arguments, *job);
  const ReplicaSettings replicas = readReplicaSettings(arguments, job->target);
  const unsigned perReplica = readData(arguments, *job, replicas.count);
  const auto paths = readOutputPaths(arguments, {std::string(kOutputName)});
  if (replicas.count == 1 && !replicas.randomStates && !replicas.wantsRandomStates) {
    return {job, [job] { return summarise(*job); }, paths};
  }
  const auto all = std::make_shared<ModelJob>(replicate(job, replicas, perReplica));
  return {all, [all, job] { return summarise(*all, *job); }, paths, true};
}

}  // namespace

Workload operationWorkload(const Operation& operation) {
  std::vector<FlagGroup> flags =
      withJobFlags({operationFlags(operation), dataFlags(), replicaFlags()});
  flags.push_back({"Checks", {{"--verify", "", "also compare the result with the golden model"}}});
  return {std::string(operation.name),
          "",
          fmt::format("{}: {}.\nTypes: {}.", operation.name, operation.summary,
                      describeTypes(operation)),
          flags,
          {{"--out", "[NAME=]FILE.npy", "where the result goes; a small one is also printed"},
           saveRngFlag()},
          [&](const Arguments& arguments) { return prepareOperation(arguments, operation); }};
}

}  // namespace tilesim
