#include "cli/replica_flags.hpp"

#include <array>

#include "run/random_state_file.hpp"
#include "support/names.hpp"
#include "tilesim/sim/replicas.hpp"

namespace tilesim {

FlagGroup replicaFlags() {
  return {"Replicas",
          {{"--replicas", "N", "whole chips; with several, outputs have their axis first"},
           {"--in-per-replica", "[NAME=]FILE.npy", "an input with that axis too", true},
           {"--rng-state", "managed|identical|differing",
            "the generator states that the replicas round with; managed, the default, gives "
            "identical ones to just the operations whose results must be equal"},
           {"--load-rng", "FILE.json", "resume from saved generator states and seeds"}}};
}

Flag saveRngFlag() { return {"--save-rng", "FILE.json", "save the generator states and seeds"}; }

ReplicaSettings readReplicaSettings(const Arguments& arguments, const Target& target) {
  using enum ir::RngState;
  static constexpr std::array kStates = {Managed, Identical, Differing};
  ReplicaSettings settings{
      .count = static_cast<unsigned>(arguments.number("--replicas", 1, 1, Replicas::kMaxCount)),
      .wantsRandomStates = arguments.has("--save-rng"),
      .network = &arguments.caller().network};
  arguments.forEach("--rng-state", [&](auto& text) {
    settings.rngState =
        findNamed("state", text, kStates, [](ir::RngState state) { return nameOf(state); });
  });
  arguments.forEach("--load-rng", [&](auto& path) {
    settings.randomStates =
        readRandomStates(arguments.open(path, FileKind::GeneratorStates), target);
  });
  return settings;
}

}  // namespace tilesim
