// Target files, and files of generator states.

#include "run/stored_settings.hpp"

#include <cmath>
#include <ostream>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "engine/chip_state.hpp"
#include "support/input_file.hpp"
#include "support/json_text.hpp"
#include "support/parse.hpp"
#include "support/text.hpp"

namespace tilesim {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;
constexpr std::size_t kMaxFileBytes = std::size_t{1} << 20;
constexpr int kMaxDepth = 8;

/// Takes each value as it is parsed, because the parsed object would hide a repeated key.
class TargetReader {
 public:
  Target read(const std::string& text) {
    refuseUtf16(text);
    const auto visit = [this](int depth, Json::parse_event_t event, const Json& item) {
      onEvent(depth, event, item);
      return true;
    };
    try {
      std::ignore = Json::parse(text, visit, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    } catch (const Json::exception& error) {
      const std::string_view message = error.what();  // "[json.exception.NAME.NUMBER] cause"
      throw Error(fmt::format("invalid JSON:{}", message.substr(message.find(' '))));
    }
    target_.validate();
    return target_;
  }

 private:
  void onEvent(int depth, Json::parse_event_t event, const Json& item) {
    using enum Json::parse_event_t;
    if (event == key) {
      if (depth > kMaxDepth) throw Error(fmt::format("objects nest past {} deep", kMaxDepth));
      path_.resize(depth - 1);
      path_.push_back(item.get<std::string>());
    } else if (event == value || event == array_start ||
               (event == object_end && depth > 0 && item.empty())) {
      if (depth == 0) throw Error(R"(a target is an object, such as {"format": 1, "tiles": 4})");
      set(fmt::to_string(fmt::join(path_, ".")), event == array_start ? Json::array() : item);
    }
  }

  void set(const std::string& key, const Json& item) {
    if (!seen_.insert(lowerCase(key)).second) throw Error(fmt::format("{} is given twice", key));
    if (lowerCase(key) == "format") {
      if (item == kFormatVersion) return;
      throw unknownFormat(item.dump(), kFormatVersion);
    }
    const TargetParameter& parameter = findParameter(key);
    if (!parameter.choices.empty()) {
      const Setting name = item.is_string() ? item.get<std::string>() : item.dump();
      return parameter.assign(target_,
                              inContext(parameter.key, [&] { return valueFor(parameter, name); }));
    }
    const double number = item.is_number() ? item.get<double>() : NAN;
    if (std::trunc(number) != number || number < parameter.min || number > parameter.max) {
      throw Error(fmt::format("{} must be a whole number from {} to {}, not {}", parameter.key,
                              parameter.min, parameter.max,
                              item.is_array() ? "a list" : item.dump()));
    }
    target_.set(parameter.key, static_cast<std::int64_t>(number));
  }

  Target target_;
  std::vector<std::string> path_;
  std::set<std::string> seen_;
};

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
                            json.at("tiles").dump(), json.at("workers").dump(), target.tiles,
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
      appendWords(state.generators, replica.at(slot));
    }
  }
  return states;
}

}  // namespace

const TargetParameter& findParameter(std::string_view key) {
  return findNamed("target key", key, targetParameters(), &TargetParameter::key);
}

std::uint32_t valueFor(const TargetParameter& parameter, const Setting& setting) {
  const auto& choices = parameter.choices;
  return static_cast<std::uint32_t>(
      choices.empty()
          ? setting.whole(parameter.min, parameter.max)
          : &findNamed("value", setting.text(), choices, std::identity()) - choices.data());
}

Target readTargetFile(const std::filesystem::path& path) {
  const std::string text = readTextFile(path, kMaxFileBytes);
  return inContext(path.string(), [&] { return TargetReader().read(text); });
}

Json toJson(const Target& target) {
  Json json = {{"format", kFormatVersion}};
  for (const TargetParameter& parameter : targetParameters()) {
    json[std::string(parameter.key)] = parameter.choices.empty() ? Json(parameter.valueIn(target))
                                                                 : Json(parameter.textIn(target));
  }
  return json;
}

std::string targetFileText(const Target& target) { return toJson(target).dump(2) + '\n'; }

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
