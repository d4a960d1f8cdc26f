#include "run/target_file.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/input_file.hpp"
#include "support/names.hpp"
#include "support/parse.hpp"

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
      return setParameter(target_, key, item.is_string() ? item.get<std::string>() : item.dump());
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

}  // namespace

const TargetParameter& findParameter(std::string_view key) {
  return findNamed("target key", key, targetParameters(), &TargetParameter::key);
}

void setParameter(Target& target, std::string_view key, std::string_view text) {
  const TargetParameter& parameter = findParameter(key);
  const auto& choices = parameter.choices;
  const std::uint64_t value = inContext(parameter.key, [&]() -> std::uint64_t {
    if (choices.empty()) return parseUnsigned(text, parameter.min, parameter.max);
    return &findNamed("value", text, choices, std::identity()) - choices.data();
  });
  parameter.assign(target, static_cast<std::uint32_t>(value));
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

}  // namespace tilesim
