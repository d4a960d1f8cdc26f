#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include "ops/families.hpp"
#include "ops/matmul/plan.hpp"
#include "ops/matmul/product_errors.hpp"
#include "tilesim/golden/elementwise.hpp"
#include "tilesim/golden/matmul.hpp"
#include "tilesim/sim/cast.hpp"
#include "tilesim/sim/float_format.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim {
namespace {

constexpr int kLeastScale = -32;
constexpr int kMostScale = 31;
constexpr std::uint8_t kF143Bit = 0x80;

std::int64_t wholeNumber(const OptionValues& options, std::string_view name, std::int64_t least,
                         std::int64_t most) {
  return options.read(name, [&](const Setting& value) {
    const auto number = static_cast<std::int64_t>(value.scalar().bitsAs(Type::Int64));
    if (number >= least && number <= most) return number;
    throw Error(fmt::format("{} is not from {} to {}", number, least, most));
  });
}

std::uint8_t fp8FormatBit(std::string_view name) {
  const FloatFormat format = parseFloatFormat(name);
  if (format == parseFloatFormat("e4m3fnuz")) return kF143Bit;
  if (format == parseFloatFormat("e5m2fnuz")) return 0;
  throw Error(fmt::format("the matrix unit takes e4m3fnuz or e5m2fnuz, not {}", name));
}

/// For float partials the operands are cast to half, with their scale.
void requireFitsHalf(const OptionValues& given, const char* format, const char* scale,
                     std::int64_t power) {
  const bool isF143 = given.parse(format, fp8FormatBit) == kF143Bit;
  const auto [least, most] = isF143 ? std::pair(-14, 8) : std::pair(-7, 0);
  if (power >= least && power <= most) return;
  throw Error(
      fmt::format("for float32 partials the operands are cast to float16, which holds this format "
                  "only with {} from {} to {}; use float16 partials, or scale the inputs",
                  given.spelt(scale), least, most));
}

/// What the options say, for inputs of one type.
struct MatmulSettings {
  MatmulSettings(const OptionValues& given, Type inputs) : type(inputs) {
    if (given.has("partials")) options.partials = given.type("partials");
    if (given.has("parts")) options.parts = wholeNumber(given, "parts", 1, INT32_MAX);
    if (given.has("format")) {
      readFp8(given);
      return;
    }
    if (inputs == Type::UInt8) {
      throw Error(fmt::format("matmul reads uint8 as FP8 codes, and needs their {}",
                              given.spelt("format")));
    }
    for (const char* name : {"y-format", "scale", "y-scale"}) {
      if (!given.has(name)) continue;
      throw Error(
          fmt::format("{} is for FP8, and needs {}", given.spelt(name), given.spelt("format")));
    }
  }

  void readFp8(const OptionValues& given) {
    type = Type::Quarter;
    std::int64_t total = 0;
    const auto byteOf = [&](const char* format, const char* scale) {
      const std::int64_t power =
          given.has(scale) ? wholeNumber(given, scale, kLeastScale, kMostScale) : 0;
      total += power;
      if (options.partials == Type::Float) requireFitsHalf(given, format, scale, power);
      return static_cast<std::uint8_t>(given.parse(format, fp8FormatBit) | (power & 0x3F));
    };
    metadata = {byteOf("format", "scale"),
                byteOf(given.has("y-format") ? "y-format" : "format", "y-scale")};
    if (total >= kLeastScale && total <= kMostScale) return;
    throw Error(fmt::format("{} and {} add up to {}, and the matrix unit takes {} to {}",
                            given.spelt("scale"), given.spelt("y-scale"), total, kLeastScale,
                            kMostScale));
  }

  Type type;  // Of the operands that are multiplied.
  MatmulOptions options;
  std::array<std::uint8_t, 2> metadata{};  // Of quarters.
};

TensorType matmulResult(const OptionValues& options, std::span<const TensorType> operands) {
  if (operands[1].type != operands[0].type) {
    throw Error(fmt::format("matmul takes two of one type, not {} and {}", nameOf(operands[0].type),
                            nameOf(operands[1].type)));
  }
  const MatmulSettings settings(options, operands[0].type);
  return {MatmulTypes(settings.type, settings.options).result,
          MatmulShape(operands[0].shape, operands[1].shape).result};
}

Tensor addInputOfMatmul(Graph& graph, const OptionValues& options,
                        std::span<const TensorType> operands, std::size_t index) {
  const auto& [type, shape] = operands[index];
  const MatmulSettings settings(options, type);
  const std::string name = index == 0 ? "x" : "y";
  if (settings.type == type || type == Type::UInt8) {
    return addMatmulInput(graph, index == 0 ? MatmulSide::X : MatmulSide::Y, settings.type,
                          operands[0].shape, operands[1].shape, settings.options, name)
        .reinterpret(type);
  }
  Tensor toCast = graph.addVariable(type, shape, name);
  mapTensorLinearly(graph, toCast);
  return toCast;
}

Tensor buildMatmul(const BuildCall& call) {
  const MatmulSettings settings(call.options, call.reference.elementType());
  const auto operand = [&](std::size_t index) {
    const Tensor& input = call.inputs[index];
    if (settings.type != Type::Quarter) return input;
    const Tensor metadata =
        call.graph.addConstant(Type::UInt8, {}, settings.metadata[index], "metadata");
    call.graph.setTileMapping(metadata, 0);
    if (input.elementType() == Type::UInt8) return input.asQuarter(metadata);
    return cast(call.graph, input, Type::Quarter, metadata, call.program);
  };
  const Tensor x = operand(0);
  return matmul(call.graph, x, operand(1), call.program, settings.options);
}

golden::Array goldenMatmul(const GoldenCall& call) {
  const Type given = call.type == golden::Type::Float  ? Type::Float
                     : call.type == golden::Type::Half ? Type::Half
                                                       : Type::UInt8;
  const MatmulSettings settings(call.options, given);
  const MatmulTypes types(settings.type, settings.options);
  const auto operand = [&](std::size_t index) {
    const golden::Array& input = call.inputs[index];
    if (settings.type != Type::Quarter) return input;
    golden::Array codes(golden::Type::Quarter, input.shape(), settings.metadata[index]);
    if (given == Type::UInt8) {
      std::ranges::copy(input.bytes(), codes.bytes().begin());
    } else {
      codes = golden::cast(call.chip, {}, input, codes.type(), codes.metadata());
    }
    if (types.input == Type::Quarter) return codes;
    return golden::cast(call.chip, {}, codes, golden::Type::Half);
  };

  golden::MatmulLayout layout;
  if (const MatmulShape shape(call.inputs[0].shape(), call.inputs[1].shape());
      shape.hasProducts()) {
    const MatmulPlan plan = planMatmul(call.target, shape, settings.type, settings.options);
    const auto first = std::ranges::find_if(
        call.layout, [](const auto& own) { return !own.empty() && own.front().begin == 0; });
    layout = {plan.batches.size,
              plan.rows.size,
              plan.columns.size,
              plan.depth.size,
              plan.blocksInPass,
              plan.firstTile(static_cast<unsigned>(first - call.layout.begin()), call.target),
              call.target.generation == Generation::Ipu2};
  }
  return golden::matmul(call.chip, layout, operand(0), operand(1), toGolden(types.partials));
}

std::optional<RoundingReport> matmulReport(const ReportCall& call) {
  const MatmulShape shape(call.shapes[0], call.shapes[1]);
  if (!shape.hasProducts()) return std::nullopt;
  const MatmulSettings settings(call.options, call.input.type());
  const auto operand = [&](std::size_t index) {
    CastSide side{*call.inputs[index]};
    if (side.array.type() == Type::UInt8) side.metadata = settings.metadata[index];
    return numbersOf(side).asGiven();
  };
  const Type partials = MatmulTypes(settings.type, settings.options).partials;
  RoundingReport report = reportProduct(shape, operand(0), operand(1), call.output, partials);
  if (settings.options.parts > call.target.tiles) {
    report.notes.push_back(
        fmt::format("a sum has at most one part for each tile, so {} counts as {}",
                    call.options.spelt("parts"), call.target.tiles));
  }
  if (call.stochastic && call.target.generation == Generation::Ipu21 && partials == Type::Half) {
    report.notes.emplace_back(
        "the ipu21's matrix unit rounds its partials to nearest, even under stochastic rounding; "
        "the mk2's and the bow's draw");
  }
  return report;
}

/// Most are of like size, so that every term and its place in the order show in the sum. Now and
/// then a whole operand is tiny or huge, or has a few elements of any bits at all.
HostArray randomFactor(Type type, const Shape& shape, std::mt19937_64& random) {
  HostArray array(type, shape);
  const int power = std::array{0, 0, 0, 0, 0, -12, 7, 0}[random() % 8];
  const bool hasOddities = random() % 4 == 0;
  for (std::size_t i = 0; i < array.size(); ++i) {
    const std::uint64_t bits = random();
    const double value = std::ldexp(static_cast<std::int32_t>(bits), power - 30);
    if (hasOddities && (bits >> 32) % 64 == 0) {
      array.setBits(i, bits >> 8);
    } else {
      array.setBits(i, type == Type::UInt8 ? 0x30 + (bits & 0x9F) : Scalar(value).bitsAs(type));
    }
  }
  return array;
}

/// The product's size grows with that of the case, but only as far as is quick to check.
std::vector<HostArray> randomFactors(Type type, std::size_t elements, std::mt19937_64& random) {
  const std::size_t scale = std::min<std::size_t>(elements, 100);
  const auto upTo = [&](std::size_t most) { return 1 + random() % (most + 1); };
  Shape x = {elements == 0 ? 0 : upTo(scale / 2 + 16), upTo(scale + 32)};
  Shape y = {x[1], upTo(scale / 2 + 16)};
  if (random() % 3 == 0) {
    x.insert(x.begin(), 2);
    y.insert(y.begin(), 2);
  }
  std::vector<HostArray> factors;
  for (const Shape& shape : {x, y}) factors.push_back(randomFactor(type, shape, random));
  return factors;
}

CodeletCheck matmulCheck(const Codelet& codelet, Type type, std::vector<Settings> settings = {{}}) {
  return {.codelet = codelet.name,
          .type = type,
          .settings = std::move(settings),
          .makeInputs = randomFactors,
          .needsIpu21 = type == Type::UInt8};
}

std::vector<CodeletCheck> matmulChecks() {
  using enum Type;
  return {matmulCheck(matmulCodelet(Float, Float), Float),
          matmulCheck(matmulCodelet(Half, Float), Half),
          matmulCheck(matmulCodelet(Half, Half), Half, {{{"partials", Half}}}),
          matmulCheck(matmulCodelet(Quarter, Half), UInt8,
                      {{{"format", "e4m3fnuz"}},
                       {{"format", "e5m2fnuz"}, {"scale", "-32"}, {"y-scale", "31"}},
                       {{"format", "e4m3fnuz"}, {"y-format", "e5m2fnuz"}, {"scale", "-9"}},
                       {{"format", "e5m2fnuz"}, {"y-format", "e4m3fnuz"}, {"y-scale", "2"}}}),
          matmulCheck(matmulSumCodelet(Float, Float), Float, {{{"parts", "3"}}}),
          matmulCheck(matmulSumCodelet(Float, Half), Half, {{{"parts", "3"}}}),
          matmulCheck(matmulSumCodelet(Half, Half), Half, {{{"partials", Half}, {"parts", "3"}}})};
}

}  // namespace

std::vector<Operation> matmulOperations() {
  return {{.name = "matmul",
           .summary = "multiplies matrices on the matrix unit, as NumPy's matmul does",
           .options =
               {{"partials", OptionKind::Type, "",
                 "of the running sums: float32 or float16 (default: float32, or for FP8 float16)"},
                {"parts", OptionKind::Scalar, "",
                 "how many tiles share each sum (default: whatever is quickest)"},
                {"format", OptionKind::Word, "",
                 "e4m3fnuz or e5m2fnuz: casts the inputs to FP8, or reads uint8 as its codes"},
                {"y-format", OptionKind::Word, "", "another FP8 format for y"},
                {"scale", OptionKind::Scalar, "", "x's FP8 values count 2^scale times"},
                {"y-scale", OptionKind::Scalar, "", "the same for y"}},
           .inputs = {"x", "y"},
           .types = {Type::Float, Type::Half, Type::UInt8},
           .build = buildMatmul,
           .golden = goldenMatmul,
           .checks = matmulChecks(),
           .result = matmulResult,
           .draws =
               [](const OptionValues& options, Type type, bool stochasticRounding) {
                 return stochasticRounding && (type == Type::Half || options.has("format"));
               },
           .report = matmulReport,
           .addInput = addInputOfMatmul}};
}

Operation linearMatmulProbe() {
  Operation probe = matmulOperations().front();
  probe.name = "matmul of linear operands";
  probe.addInput = nullptr;
  probe.checks = {
      matmulCheck(matmulTransposeCodelet(Type::Float), Type::Float),
      matmulCheck(matmulTransposeCodelet(Type::Half), Type::Half),
      matmulCheck(matmulTransposeCodelet(Type::Quarter), Type::UInt8, {{{"format", "e4m3fnuz"}}})};
  return probe;
}

}  // namespace tilesim
