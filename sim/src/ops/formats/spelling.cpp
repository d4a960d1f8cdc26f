// Formats and casts from text.

#include "ops/formats/spelling.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "support/parse.hpp"
#include "support/text.hpp"

namespace tilesim {
namespace {

using enum SpecialCodes;

constexpr auto kSpecialCodes = std::to_array<std::string_view>(
    {"none", "top-exponent", "top-code", "sign-code", "sign-and-top-code"});

/// `names` is in the order of the enum.
template <typename Enum>
Enum parseEnum(std::string_view kind, std::string_view text,
               std::span<const std::string_view> names) {
  return static_cast<Enum>(&findNamed(kind, text, names, std::identity()) - names.data());
}

unsigned parseCount(std::string_view text) {
  return static_cast<unsigned>(parseUnsigned(text, 0, 1000));
}

int parseBias(std::string_view text) {
  const double bias = parseReal(text);
  if (bias == std::trunc(bias) && std::abs(bias) <= 1e6) return static_cast<int>(bias);
  throw Error(fmt::format("'{}' is not a bias", text));
}

std::vector<NamedFormat> listFormats() {
  std::vector<NamedFormat> all;
  const auto add = [&](std::string name, unsigned exponentBits, unsigned fractionBits, int bias,
                       SpecialCodes codes) {
    const bool negativeZero = codes != SignCode && codes != SignAndTopCode;
    all.push_back(
        {std::move(name), {exponentBits, fractionBits, bias, true, codes, negativeZero, true}});
  };
  add("float16", 5, 10, 15, TopExponent);
  add("bfloat16", 8, 7, 127, TopExponent);
  add("e4m3fn", 4, 3, 7, TopCode);
  add("e5m2", 5, 2, 15, TopExponent);
  add("e4m3fnuz", 4, 3, 8, SignCode);
  add("e5m2fnuz", 5, 2, 16, SignCode);
  add("e4m3b11fnuz", 4, 3, 11, SignCode);
  add("e3m2fn", 3, 2, 3, None);
  add("e2m3fn", 2, 3, 1, None);
  add("e2m1fn", 2, 1, 1, None);
  // These keep ml_dtypes' prefix, since "e4m3" alone usually means e4m3fn.
  add("float8_e4m3", 4, 3, 7, TopExponent);
  add("float8_e3m4", 3, 4, 3, TopExponent);
  for (const SpecialCodes codes : {SignAndTopCode, SignCode}) {
    for (unsigned precision = 1; precision < 8; ++precision) {
      add(fmt::format("binary8p{}s{}", precision, codes == SignCode ? 'f' : 'e'), 8 - precision,
          precision - 1, 1 << (7 - precision), codes);
    }
  }
  return all;
}

Names spellingsOf(const NamedFormat& named) {
  const std::string& name = named.name;
  Names spellings = {name, fmt::format("float{}_{}", named.format.width(), name)};
  if (name == "float16") spellings.insert(spellings.end(), {"half", "binary16", "fp16"});
  if (name == "bfloat16") spellings.emplace_back("bf16");
  if (!name.starts_with("binary8")) return spellings;
  const std::string tail = name.substr(name.find('p'));  // "p4se"
  for (const char* prefix : {"binary8", "p3109_k8", "p3109_8", "p3109_"}) {
    spellings.push_back(prefix + tail);
    if (tail.ends_with("se")) spellings.push_back(prefix + tail.substr(0, 2));
  }
  return spellings;
}

constexpr auto kMxNames = std::to_array<std::string_view>(
    {"mxfp8_e4m3", "mxfp8_e5m2", "mxfp6_e3m2", "mxfp6_e2m3", "mxfp4_e2m1", "mxint8"});

FloatFormat findFormat(std::string_view text) {
  // It has no codes and changes no float, so it is not listed; but a study needs it as a baseline.
  if (normalised(text) == "float32") return {8, 23, 127, true, TopExponent, true, true};
  if (findMxFormat(text)) {
    throw Error(fmt::format("{} is a format of blocks, which only quantise and unpack take", text));
  }
  for (const NamedFormat& named : namedFormats()) {
    for (const std::string& spelling : spellingsOf(named)) {
      if (normalised(spelling) == normalised(text)) return named.format;
    }
  }
  Names known = namesOf(namedFormats(), &NamedFormat::name);
  known.insert(known.end(), kMxNames.begin(), kMxNames.end());
  const Error unknown = unknownName("format", text, std::move(known));
  throw Error(fmt::format("{} (see 'tilesim info formats')", unknown.what()));
}

struct CastConfig {
  FormatConfig types;
  RoundConfig rounding;
  Noise noise;
  std::optional<NoiseDensity> density;
};

/// A key of a format's list, popfloat's option for the same thing, or both.
struct Key {
  std::string_view key;
  std::string_view option;
  void (*set)(CastConfig&, std::string_view);
};

// clang-format off
constexpr auto kKeys = std::to_array<Key>({
  {"",              "format",            [](auto& c, auto text) { c.types.format = parseFloatFormat(text); }},
  {"e",             "numExponentBits",   [](auto& c, auto text) { c.types.format.exponentBits = parseCount(text); }},
  {"m",             "numMantissaBits",   [](auto& c, auto text) { c.types.format.fractionBits = parseCount(text); }},
  {"bias",          "numExponentBias",   [](auto& c, auto text) { c.types.format.bias = parseBias(text); }},
  {"subnormals",    "enableDenorms",     [](auto& c, auto text) { c.types.format.subnormals = parseBool(text); }},
  {"inf",           "enableInfsAndNans", [](auto& c, auto text) { c.types.format.specialCodes = parseBool(text) ? TopExponent : None; }},
  {"specials",      "",                  [](auto& c, auto text) { c.types.format.specialCodes = parseEnum<SpecialCodes>("policy", text, kSpecialCodes); }},
  {"negative-zero", "",                  [](auto& c, auto text) { c.types.format.negativeZero = parseBool(text); }},
  {"ieee",          "",                  [](auto& c, auto text) { c.types.format.ieee = parseBool(text); }},
  {"", "roundMode",       [](auto& c, auto text) { c.rounding.mode = parseRoundMode(text); }},
  {"", "enableNanooMode", [](auto& c, auto text) { c.rounding.saturate = !parseBool(text); }},
  {"", "numSRBits",       [](auto& c, auto text) { c.rounding.randomBits = parseCount(text); }},
  {"", "srScheme",        [](auto& c, auto text) { c.rounding.scheme = parseFewBitScheme(text); }},
  {"", "srNoiseDensity",  [](auto& c, auto text) { c.density = parseNoiseDensity(text); }},
  {"", "srNoiseOffset",   [](auto& c, auto text) { c.noise.offset = parseReal(text); }},
  {"", "srNoiseScale",    [](auto& c, auto text) { c.noise.scale = parseReal(text); }},
  {"", "srNoiseMin",      [](auto& c, auto text) { c.noise.min = parseReal(text); }},
  {"", "srNoiseMax",      [](auto& c, auto text) { c.noise.max = parseReal(text); }},
  {"", "bernoulliProb",   [](auto& c, auto text) { c.noise.truncationProbability = parseReal(text); }},
  {"", "calculationType", [](auto& c, auto text) {
     constexpr auto kNames = std::to_array<std::string_view>({"AUTO", "FP16", "FP32"});
     constexpr std::array<std::optional<Type>, 3> kTypes = {std::nullopt, Type::Half, Type::Float};
     c.types.requestedCalculation = kTypes.at(parseEnum<std::size_t>("calculation type", text, kNames));
   }},
});
// clang-format on

/// Settings take effect in the order of `kKeys`, so that a whole format comes before its parts.
class Settings {
 public:
  explicit Settings(std::string_view Key::* name) : name_(name) {}

  void add(std::string_view name, std::string_view text) {
    std::vector<const Key*> known;
    for (const Key& key : kKeys) {
      if (!(key.*name_).empty()) known.push_back(&key);
    }
    const Key* key = findNamed("setting", name, known, name_);
    if (!texts_.emplace(key, text).second) throw Error(fmt::format("{} is given twice", name));
  }

  bool has(std::string_view name) const {
    return std::ranges::any_of(texts_, [&](auto& given) { return given.first->*name_ == name; });
  }

  CastConfig config() const {
    CastConfig config;
    for (const auto& given : texts_) {
      inContext(given.first->*name_, [&] { given.first->set(config, given.second); });
    }
    return config;
  }

 private:
  std::string_view Key::* name_;
  std::map<const Key*, std::string_view> texts_;
};

}  // namespace

RoundMode parseRoundMode(std::string_view text) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"rn", "ru", "rd", "rz", "ra", "sr", "sx", "ro"});
  return parseEnum<RoundMode>("rounding mode", text, kNames);
}

FewBitScheme parseFewBitScheme(std::string_view text) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"truncate", "half-step", "nearest-even"});
  return parseEnum<FewBitScheme>("scheme", text, kNames);
}

std::optional<NoiseDensity> parseNoiseDensity(std::string_view text) {
  if (lowerCase(text) == "invalid" || lowerCase(text) == "none") return std::nullopt;
  constexpr auto kNames = std::to_array<std::string_view>(
      {"uniform", "normal", "truncated-normal", "laplace", "truncated-laplace", "logistic",
       "truncated-logistic", "logit-normal", "truncated-logit-normal", "bernoulli"});
  return parseEnum<NoiseDensity>("density", text, kNames);
}

std::string_view nameOf(SpecialCodes codes) {
  return kSpecialCodes.at(static_cast<std::size_t>(codes));
}

std::span<const std::string_view> mxFormatNames() { return kMxNames; }

std::optional<MxFormat> findMxFormat(std::string_view text) {
  const std::string name = normalised(trim(text));
  if (name == "mxfp4") return MxFormat::Fp4E2M1;  // There is only one.
  const auto* const found = std::ranges::find(kMxNames, name, normalised);
  if (found == kMxNames.end()) return std::nullopt;
  return static_cast<MxFormat>(found - kMxNames.begin());
}

std::span<const NamedFormat> namedFormats() {
  static const std::vector<NamedFormat> all = listFormats();
  return all;
}

FloatFormat parseFloatFormat(std::string_view text) {
  if (text.find('=') == std::string_view::npos) return findFormat(trim(text));
  Settings settings(&Key::key);
  for (const std::string_view item : splitList(text)) {
    const std::size_t equals = item.find('=');
    if (equals == std::string_view::npos) throw Error(fmt::format("'{}' is not KEY=VALUE", item));
    settings.add(trim(item.substr(0, equals)), trim(item.substr(equals + 1)));
  }
  if (!settings.has("e") || !settings.has("m")) {
    throw Error("a format needs both e and m, as in e=4,m=3,bias=7");
  }
  FloatFormat format = settings.config().types.format;
  if (!settings.has("bias")) {
    format.bias = (1 << (std::clamp(format.exponentBits, 1U, 8U) - 1)) - 1;
  }
  return format.validated();
}

GfloatCast GfloatCast::fromOptions(const std::map<std::string, std::string>& options) {
  Settings settings(&Key::option);
  for (const auto& [name, text] : options) settings.add(name, text);
  if (!settings.has("roundMode")) throw Error("roundMode must be given");
  CastConfig config = settings.config();
  if (config.density) config.rounding.noise.emplace(config.noise).density = *config.density;
  return {config.types, config.rounding};
}

}  // namespace tilesim
