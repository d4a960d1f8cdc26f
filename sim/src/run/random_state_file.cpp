#include "run/random_state_file.hpp"

#include <ostream>

#include <fmt/format.h>

#include "engine/generator_words.hpp"
#include "support/json_text.hpp"
#include "support/parse.hpp"

namespace tilesim {
namespace {

constexpr int kStatesFormat = 1;
constexpr std::size_t kMaxStatesBytes = std::size_t{1} << 30;

void appendWords(std::vector<std::uint32_t>& words, const nlohmann::json& list) {
  for (const nlohmann::json& word : list.get_ref<const nlohmann::json::array_t&>()) {
    if (!word.is_number_unsigned() || word > UINT32_MAX) {
      throw Error(fmt::format("{} is not a 32-bit word", word.dump()));
    }
    words.push_back(word);
  }
}

std::vector<ir::RandomState> statesIn(const nlohmann::json& json, const Target& target) {
  requireFormat(json, kStatesFormat);
  if (json.at("tiles") != target.tiles || json.at("workers") != target.workers) {
    throw Error(fmt::format("the states are for {} tiles of {} workers, and this run has {} of {}",
                            json["tiles"].dump(), json["workers"].dump(), target.tiles,
                            target.workers));
  }
  std::vector<ir::RandomState> states;
  for (const nlohmann::json& replica : json.at("replicas")) {
    ir::RandomState& state = states.emplace_back();
    appendWords(state.seeds, replica.at("seeds"));
    for (const char* slot : {"identical", "differing"}) {
      if (replica.at(slot).size() != std::size_t{target.tiles} * target.workers * kStateWords) {
        throw Error(fmt::format("\"{}\" must have {} words for each worker", slot, kStateWords));
      }
      appendWords(state.generators, replica[slot]);
    }
  }
  return states;
}

}  // namespace

std::vector<ir::RandomState> readRandomStates(InputFile file, const Target& target) {
  const std::string text = file.readAll(kMaxStatesBytes);
  std::vector<ir::RandomState> states;
  inContext(file.path().string(), [&] {
    interpretJson(text, "a file of generator states",
                  [&](const nlohmann::json& json) { states = statesIn(json, target); });
  });
  return states;
}

void writeRandomStates(std::ostream& out, std::span<const ir::RandomState> states,
                       const Target& target) {
  out << fmt::format(R"({{"format": {}, "tiles": {}, "workers": {}, "replicas": [)", kStatesFormat,
                     target.tiles, target.workers);
  for (const ir::RandomState& state : states) {
    const std::span words(state.generators);
    out << fmt::format("{}\n{{\"seeds\": [{}],\n\"identical\": [{}],\n\"differing\": [{}]}}",
                       &state == states.data() ? "" : ",", fmt::join(state.seeds, ","),
                       fmt::join(words.first(words.size() / 2), ","),
                       fmt::join(words.last(words.size() / 2), ","));
  }
  out << "]}\n";
}

}  // namespace tilesim
