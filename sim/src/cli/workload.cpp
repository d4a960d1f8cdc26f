#include "cli/workload.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "cli/data_flags.hpp"
#include "cli/machine_flags.hpp"

namespace tilesim {
namespace {

/// With steps of 10^9 cycles, the total still fits in 64 bits.
constexpr std::uint64_t kMaxRepeat = 1'000'000'000;

bool namesModel(const std::string& word) { return lowerCase(word).ends_with(".onnx"); }

bool namesWorkload(const std::string& word) {
  return namesModel(word) || std::ranges::any_of(operations(), [&](const Operation& operation) {
           return word == operation.name || (!word.empty() && word == operation.alias);
         });
}

}  // namespace

Syntax syntaxOf(std::string_view command, const Workload& workload) {
  return {fmt::format("{}{}{}", command, workload.name.empty() ? "" : " ", workload.name),
          workload.operands, workload.description, workload.flags};
}

std::optional<Workload> takeWorkload(std::vector<std::string>& words) {
  const bool comesFirst = !words.empty() && !words.front().starts_with('-');
  const auto word = comesFirst ? words.begin() : std::ranges::find_if(words, namesWorkload);
  if (word == words.end()) return std::nullopt;
  if (word->find_first_of("./") != std::string::npos) return modelWorkload();
  Workload workload = operationWorkload(findOperation(*word));
  words.erase(word);
  return workload;
}

std::vector<FlagGroup> withJobFlags(std::vector<FlagGroup> groups) {
  const FlagGroup run = {
      "The run",
      {{"--seed", "N", "64 bits, in decimal or hex (default 0)"},
       {"--modifier", "N", "32 more bits of seed (default 0)"},
       {"--seeding", "poplar|mixed",
        "how seeds become generator states: as in the real library (the default), or hashed, so "
        "that all streams are independent"},
       {"--stochastic-rounding", "", "round float16 results at random"},
       {"--nan-on-overflow", "", "float16 overflow gives NaN, not the largest value"},
       {"--repeat", "N", "simulate it N times"}}};
  groups.insert(groups.end(), {run, targetFlags(), simulationFlags()});
  return groups;
}

void readRunSettings(const Arguments& arguments, RunSettings& settings, const Target& preset) {
  settings.seed = arguments.number("--seed", 0);
  settings.modifier = static_cast<std::uint32_t>(arguments.number("--modifier", 0, 0, UINT32_MAX));
  arguments.forEach("--seeding", [&](auto& text) {
    static constexpr std::array kSeedings = {Seeding::Poplar, Seeding::Mixed};
    settings.seeding =
        findNamed("seeding", text, kSeedings, [](Seeding each) { return nameOf(each); });
  });
  settings.stochasticRounding = arguments.has("--stochastic-rounding");
  settings.nanOnOverflow = arguments.has("--nan-on-overflow");
  settings.repeat = arguments.number("--repeat", 1, 1, kMaxRepeat);
  settings.target = readTarget(arguments, preset);
  settings.simulation = readSimulationOptions(arguments, settings.target);
}

std::map<std::size_t, std::filesystem::path> readOutputPaths(const Arguments& arguments,
                                                             const Names& outputs) {
  std::map<std::size_t, std::filesystem::path> paths;
  arguments.forEach("--out", [&](const std::string& text) {
    const NamedValue path = splitName(text, outputs);
    if (!path.hasName && outputs.size() != 1) {
      throw Error(fmt::format("write NAME={}, where NAME is {}", text, listOf(outputs)));
    }
    if (!paths.emplace(path.index, path.value).second) {
      throw Error(fmt::format("'{}' is given twice", outputs[path.index]));
    }
  });
  return paths;
}

void refuseOperands(const Arguments& arguments, std::size_t allowed) {
  if (arguments.operands().size() <= allowed) return;
  throw Error(fmt::format("unexpected '{}'; files go after --in or --out, and lists take commas",
                          arguments.operands()[allowed]));
}

}  // namespace tilesim
