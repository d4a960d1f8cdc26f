#include "tilesim/codelets/quantise.hpp"

#include <array>
#include <utility>

#include <fmt/core.h>

#include "families/families.hpp"
#include "tilesim/codelets/accumulate.hpp"
#include "tilesim/codelets/mx.hpp"

namespace tilesim {
namespace {

// The parameter tensor is a pair of words for each of these, usually one number twice. There are
// M fraction bits, n is the smallest normal number, and q the smallest quantum.
// clang-format off
constexpr auto kParameters = std::to_array<std::string_view>({
    "EXPONENT",             // A float's exponent field, which is also infinity.
    "SIGN",                 // Its sign bit,
    "FRACTION",             // its fraction,
    "PAYLOAD",              // and that without the quiet bit.
    "HALF_FRACTION",        // The fractions of two halves.
    "ONE",                  // 1
    "ABOVE_ONE",            // The next float.
    "LOW_BITS",             // The last two of a float.
    "EPSILON",              // 2^-24
    "NEGLIGIBLE",           // 2^-32
    "TINY",                 // 2^-126
    "NEGATIVE_TINY",        // -2^-126
    "FINITE",               // The range of finite floats.
    "NORMAL",               // n
    "INVERSES",             // The range of 2 / binade.
    "TO_QUANTA",            // 2^(M - 1)
    "FROM_QUANTA",          // 2^-M
    "EVEN",                 // If M = 0, the last bit of a binade whose exponent field is even.
    "BINADES",              // From n to far beyond any small format.
    "MAGIC",                // 2^(23 - M)
    "LOW_MAGIC",            // 1.5 * 2^23 * q
    "NEARLY_HALF",          // (1 - 2^-(M + 1)) * q / 2
    "KEPT_BITS",            // A float's bits down to the Mth of its fraction.
    "RANDOM_BITS",          // Those that SR takes from a word.
    "RANDOM_MAGIC",         // The float in whose fraction they weigh just under 1.
    "LARGEST",              // The largest finite value.
    "RANGE",                // What saturation leaves,
    "RANGE_UP",             // and the same, open above
    "RANGE_DOWN",           // or below.
    "ORDINARY",             // The range of inputs that are not infinities to be kept.
    "OVERFLOW",             // Infinity if the format has it, or else NaN.
    "FLUSHED",              // Magnitudes below it become +0.
    "SHIFT",                // From a float's fields down to a code's.
    "SIGN_SHIFT",           // From bit 15 down to a code's sign.
    "PACK_SCALE",           // Keeps twice any value finite.
    "PACK_NORMAL",          // n times that.
    "PACK_RANGE",           // Up to the float that packs as the highest code but NaN.
    "PACK_NAN",             // The float that packs as NaN.
    "PLAIN_SCALE",          // Without subnormals: from the format's bias to a float's,
    "PLAIN_RANGE",          // and what stands for PACK_RANGE
    "PLAIN_NAN",            // and PACK_NAN.
    "HALF_SCALE",           // From the format's bias to a half's.
    "HALF_RANGE",           // As PACK_RANGE, by way of a half.
    "HALF_NAN",             // As PACK_NAN, as two halves.
    "SPARE_EXPONENT_BITS",  // Those that a float has more.
    "FIELDS",               // A code's exponent and fraction, where a float has them,
    "SIGNED_FIELDS",        // and all above.
    "SPECIALS",             // The fields of infinity, and the highest that are not a NaN.
    "SIGN_NAN",             // The signed fields of a NaN that replaces -0.
    "SUBNORMAL_BITS",       // FRACTION if the format has subnormals.
    "REBIAS",               // Two factors of 2^(127 - bias).

    // The rest are four halves each. A range is two halves, in the first word.
    "QUAD_EXPONENT", "QUAD_SIGN", "QUAD_TINY", "QUAD_FINITE", "QUAD_INVERSES",  // As for floats,
    "QUAD_LARGEST", "QUAD_RANGE", "QUAD_RANGE_UP", "QUAD_RANGE_DOWN",           // and so are these.
    "QUAD_FLUSHED", "QUAD_FIELDS", "QUAD_PACK_RANGE",
    "QUAD_HALF",            // 0.5
    "QUAD_LAST_BIT",        // 2^-24
    "QUAD_BELOW_ZERO",      // -2^-24
    "QUAD_NAN",             // The chip's own.
    "QUAD_STEP",            // 2^(1 - M)
    "QUAD_MAGIC",           // 1.5 * 2^10 steps.
    "QUAD_SCALE",           // 2^(bias - 15)
    "QUAD_REBIAS",          // Its inverse.
    "QUAD_SIGN_PLACE",      // The bit above QUAD_FIELDS.
    "QUAD_TOP",             // The fields of the highest code but NaN.
    "QUAD_NUMBERS",         // Fields above it are a NaN's.
});
// clang-format on

// In the order of their enums.
constexpr auto kModes =
    std::to_array<std::string_view>({"RN", "RU", "RD", "RZ", "RA", "SR", "SX", "RO"});
constexpr auto kSchemes =
    std::to_array<std::string_view>({"TRUNCATE", "HALF_STEP", "NEAREST_EVEN"});
constexpr auto kNoises = std::to_array<std::string_view>(
    {"NONE", "UNIFORM", "NORMAL", "LAPLACE", "LOGISTIC", "LOGIT_NORMAL", "BERNOULLI"});
constexpr auto kRoutes =
    std::to_array<std::string_view>({"GENERAL", "NO_SUBNORMALS", "TOP_BITS", "SHIFTED_TOP_BITS",
                                     "LOW_HALF", "HIGH_HALF", "RAISED_HALF", "NEAREST_BFLOAT16"});
constexpr auto kMxSteps = std::to_array<std::string_view>({"FIND", "DIVIDE", "MULTIPLY"});

using Names = std::span<const std::string_view>;

void enumerate(SymbolTable& symbols, std::string_view prefix, Names names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    symbols[fmt::format("{}_{}", prefix, names[i])] = static_cast<std::int64_t>(i);
  }
}

/// Collects a variant's symbols, and names it after those that are not zero.
class Declaration {
 public:
  Declaration(std::string_view family, Type input, Type output, unsigned grain)
      : name_(fmt::format("{}<{},{}", family, shortName(input), shortName(output))),
        symbols_{{"IN_BYTES", sizeOf(input)}, {"OUT_BYTES", sizeOf(output)}, {"GRAIN", grain}},
        fields_{field::shares("shares", "out", grain), field::output("out", output),
                field::input("in", input), field::input("parameters", Type::UInt32)} {
    enumerate(symbols_, "PARAMETER", kParameters);
  }

  template <typename Enum>
  void choose(const std::string& symbol, Names names, Enum value, bool isAlwaysNamed = false) {
    const auto index = static_cast<std::size_t>(value);
    enumerate(symbols_, symbol, names);
    symbols_[symbol] = static_cast<std::int64_t>(index);
    if (index != 0 || isAlwaysNamed) mention(names[index]);
  }

  void flag(const std::string& symbol, bool value) {
    symbols_[symbol] = value ? 1 : 0;
    if (value) mention(symbol);
  }

  void define(const std::string& symbol, std::int64_t value) { symbols_[symbol] = value; }

  /// For a kernel that does not work element by element.
  void replaceFields(std::vector<Field> fields) { fields_ = std::move(fields); }
  void add(Field field) { fields_.push_back(std::move(field)); }

  /// Fields of two words, aligned for one load.
  void addPairs(std::initializer_list<std::string> names) {
    for (const std::string& name : names) fields_.push_back(field::scalar(name, Type::UInt64));
  }

  Codelet finish(std::string_view file) && {
    return {.name = name_ + '>',
            .source = builtinSource(file, std::move(symbols_)),
            .entry = "entry",
            .fields = std::move(fields_)};
  }

 private:
  static std::string_view shortName(Type type) {
    if (type == Type::Float) return "float";
    return type == Type::Half ? "half" : nameOf(type);
  }

  void mention(std::string_view symbol) {
    name_ += ',';
    for (const char c : symbol) name_ += c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c;
  }

  std::string name_;
  SymbolTable symbols_;
  std::vector<Field> fields_;
};

Codelet parametersCodelet() {
  SymbolTable symbols;
  enumerate(symbols, "PARAMETER", kParameters);
  return {.name = std::string(kFormatParametersCodelet),
          .kind = VertexKind::Vertex,
          .source = builtinSource("format_parameters.S", std::move(symbols)),
          .entry = "entry",
          .fields = {field::input("descriptor", Type::UInt32, Layout::Pointer, 4),
                     field::inOut(
                         "out", Type::UInt32),  // It skips the words that a format has no use for.
                     field::scalar("paddedWidth", Type::UInt32)}};
}

/// What rounding.inc needs.
void declareRounding(Declaration& declaration, const QuantiseVariant& variant,
                     bool namesMode = true) {
  declaration.choose("MODE", kModes, variant.mode, namesMode);
  declaration.flag("QUADS", variant.quads);
  declaration.choose("SCHEME", kSchemes, variant.scheme);
  declaration.choose("NOISE", kNoises, variant.noise);
  declaration.flag("REJECTS", variant.rejects);
  declaration.flag("MAGIC", variant.magic);
  declaration.flag("ANY_PRECISION", variant.anyPrecision);
  declaration.flag("LIFTS", variant.lifts);
  declaration.flag("IEEE", variant.ieee);
  declaration.flag("SATURATES", variant.saturates);
  declaration.flag("FLUSHES", variant.flushes);
  declaration.flag("INFINITIES", variant.infinities);
  declaration.flag("VARIES", variant.varies);
  declaration.flag("GIVEN_BITS", variant.givenBits);
  if (variant.givenBits) declaration.add(field::input("randomBits", Type::UInt32));
  if (variant.noise == NoiseSource::Bernoulli) {
    declaration.addPairs({"threshold"});
  } else if (variant.noise != NoiseSource::None) {
    declaration.addPairs({"spread", "window", "scaling", "bounds", "complement"});
  } else if (variant.mode == RoundMode::SX) {
    declaration.addPairs({"bits", "magic", "limit", "halfStep"});
  }
}

/// Rows may start at any element.
Field rowsField(std::string name, Type type) {
  return field::input(std::move(name), type, Layout::Pointer, sizeOf(type));
}

}  // namespace

std::size_t formatParameterWords() { return 2 * kParameters.size(); }

Codelet quantiseCodelet(const QuantiseVariant& variant) {
  Declaration declaration("Quantise", variant.input, variant.output, variant.quads ? 4 : 2);
  declareRounding(declaration, variant);
  return std::move(declaration).finish(variant.quads ? "quantise_quads.S" : "quantise.S");
}

Codelet accumulateCodelet(const AccumulateVariant& variant) {
  Declaration declaration("Accumulate", variant.terms, Type::Float, 2);
  declaration.define("TERM_BYTES", sizeOf(variant.terms));
  declaration.define("IN_BYTES", sizeOf(Type::Float));  // What is rounded is the sum.
  declaration.replaceFields({rowsField("terms", variant.terms), field::scalar("rows", Type::UInt32),
                             field::scalar("length", Type::UInt32),
                             field::input("runs", Type::UInt32, Layout::Span, 4),
                             field::input("before", Type::Float, Layout::Span, 4),
                             field::output("after", Type::Float, Layout::Pointer, 4),
                             field::output("partials", Type::Float, Layout::Pointer, 4)});
  declaration.flag("DOT", variant.dot);
  if (variant.dot) {
    declaration.add(rowsField("factors", variant.terms));
    declaration.add(field::scalar("factorStride", Type::UInt32));
  }
  declaration.flag("UNIT", !variant.rounding);
  if (variant.rounding) declaration.add(field::input("parameters", Type::UInt32));
  declareRounding(declaration, variant.rounding.value_or(QuantiseVariant()),
                  variant.rounding.has_value());
  return std::move(declaration).finish("accumulate.S");
}

Codelet mxCodelet(const MxVariant& variant) {
  const bool finds = variant.step == MxStep::Find;
  Declaration declaration("Mx", variant.input, finds ? Type::UInt8 : Type::Float, 2);
  declaration.choose("STEP", kMxSteps, variant.step, true);
  declaration.flag("INTEGERS", variant.integers);
  declaration.replaceFields({field::scalar("shares", Type::UInt32, kMxShareWords),
                             rowsField("in", variant.input),
                             field::scalar("rowLength", Type::UInt32)});
  if (finds) {
    declaration.add(field::output("scales", Type::UInt8, Layout::Pointer, 4));
    declaration.add(field::scalar("largestPower", Type::UInt32));
  } else {
    declaration.add(rowsField("scales", Type::UInt8));
    declaration.add(field::output("out", Type::Float, Layout::Pointer, 4));
    declaration.add(field::scalar("leastOrdinary", Type::UInt32));
  }
  return std::move(declaration).finish("mx.S");
}

Codelet packCodelet(const PackVariant& variant) {
  Declaration declaration("Pack", variant.values, variant.codes, 4 / sizeOf(variant.codes));
  declaration.choose("ROUTE", kRoutes, variant.route);
  declaration.flag(variant.values == Type::Half ? "NAN_IS_SIGN" : "LOW_NAN", variant.unusualNan);
  return std::move(declaration).finish("pack.S");
}

Codelet unpackCodelet(const PackVariant& variant) {
  const bool inQuads = variant.route == PackRoute::LowHalf ||
                       variant.route == PackRoute::HighHalf ||
                       variant.route == PackRoute::RaisedHalf;
  Declaration declaration("Unpack", variant.codes, variant.values, inQuads ? 4 : 2);
  declaration.choose("ROUTE", kRoutes, variant.route);
  declaration.flag("NAN_IS_SIGN", variant.unusualNan);
  declaration.flag("INFINITIES", variant.infinities);
  declaration.flag("FLUSHES", variant.flushes);
  return std::move(declaration).finish(inQuads ? "unpack_quads.S" : "unpack.S");
}

std::vector<Codelet> quantiseCodelets() {
  using enum RoundMode;
  constexpr Type kHalf = Type::Half;
  constexpr Type kWide = Type::UInt16;
  const auto noisy = [](NoiseSource noise, bool rejects = false) {
    return quantiseCodelet({.mode = SX, .noise = noise, .rejects = rejects, .ieee = true});
  };
  return {
      parametersCodelet(),
      quantiseCodelet({.mode = RN, .magic = true, .ieee = true}),
      quantiseCodelet({.mode = SR, .magic = true, .ieee = true}),
      quantiseCodelet({.mode = RN, .anyPrecision = true, .flushes = true}),
      quantiseCodelet({.mode = SR, .anyPrecision = true, .saturates = true, .flushes = true}),
      quantiseCodelet({.mode = SR, .lifts = true, .ieee = true}),
      quantiseCodelet({.mode = RD, .saturates = true, .flushes = true, .infinities = true}),
      quantiseCodelet({.input = kHalf,
                       .output = kHalf,
                       .mode = SR,
                       .magic = true,
                       .ieee = true,
                       .infinities = true}),
      quantiseCodelet({.input = kHalf,
                       .output = kHalf,
                       .mode = RU,
                       .quads = true,
                       .ieee = true,
                       .infinities = true}),
      quantiseCodelet({.mode = SX, .scheme = FewBitScheme::HalfStep, .ieee = true}),
      quantiseCodelet({.mode = SX, .scheme = FewBitScheme::NearestEven, .ieee = true}),
      noisy(NoiseSource::Laplace),
      noisy(NoiseSource::Logistic),
      noisy(NoiseSource::LogitNormal, true),
      noisy(NoiseSource::Bernoulli),
      quantiseCodelet({.mode = RO, .ieee = true}),
      quantiseCodelet({.mode = RO, .anyPrecision = true, .flushes = true}),
      quantiseCodelet({.mode = SX, .ieee = true, .givenBits = true}),
      accumulateCodelet({.rounding = {{.mode = SR, .magic = true, .ieee = true}}}),
      accumulateCodelet({.dot = true, .rounding = {{.mode = SX, .ieee = true, .givenBits = true}}}),
      accumulateCodelet({.terms = kHalf}),
      accumulateCodelet({kHalf, true, {{.mode = RN, .lifts = true, .ieee = true}}}),
      mxCodelet({MxStep::Find}),
      mxCodelet({MxStep::Find, kHalf}),
      mxCodelet({MxStep::Divide}),
      mxCodelet({MxStep::Divide, kHalf, true}),
      mxCodelet({MxStep::Multiply}),
      mxCodelet({MxStep::Multiply, Type::Float, true}),
      packCodelet({}),
      packCodelet({.unusualNan = true}),
      packCodelet({PackRoute::NoSubnormals, kWide}),
      packCodelet({PackRoute::TopBits, kWide}),
      packCodelet({PackRoute::ShiftedTopBits, kWide}),
      packCodelet({PackRoute::LowHalf}),
      packCodelet({PackRoute::HighHalf}),
      packCodelet({PackRoute::NearestBfloat16, kWide}),
      packCodelet({.route = PackRoute::LowHalf, .values = kHalf}),
      packCodelet({.route = PackRoute::RaisedHalf, .values = kHalf, .unusualNan = true}),
      unpackCodelet({.route = PackRoute::LowHalf, .values = kHalf}),
      unpackCodelet({.unusualNan = true}),
      unpackCodelet({.codes = kWide, .values = kHalf, .infinities = true}),
      unpackCodelet({PackRoute::TopBits, kWide}),
      unpackCodelet({PackRoute::ShiftedTopBits, kWide}),
  };
}

}  // namespace tilesim
