#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include "families/families.hpp"
#include "tilesim/codelets/variants.hpp"

namespace tilesim {
namespace {

constexpr std::array<std::string_view, 1> kUnary = {"x"};
constexpr std::array<std::string_view, 2> kBinary = {"x", "y"};
constexpr std::array<std::string_view, 3> kBounded = {"x", "low", "high"};
constexpr std::array<std::string_view, 3> kChoice = {"condition", "x", "y"};
constexpr std::array kIntegers = {Type::Int32};
constexpr std::array kReals = {Type::Float, Type::Half};
constexpr std::array kNumbers = {Type::Float, Type::Half, Type::Int32};
constexpr unsigned kBothBounds = 0b110;

}  // namespace

namespace elementwise {
const ElementwiseKind kAdd{"Add", kBinary, kNumbers};
const ElementwiseKind kSubtract{"Subtract", kBinary, kNumbers};
const ElementwiseKind kMultiply{"Multiply", kBinary, kNumbers};
const ElementwiseKind kDivide{"Divide", kBinary, kReals};
const ElementwiseKind kQuotient{"Quotient", kBinary, kIntegers};
const ElementwiseKind kMaximum{"Maximum", kBinary, kNumbers};
const ElementwiseKind kMinimum{"Minimum", kBinary, kNumbers};
const ElementwiseKind kLess{"Less", kBinary, kNumbers};
const ElementwiseKind kEqual{"Equal", kBinary, kNumbers};
const ElementwiseKind kNegate{"Negate", kUnary, kNumbers};
const ElementwiseKind kRelu{"Relu", kUnary, kNumbers};
const ElementwiseKind kExp{"Exp", kUnary, kReals};
const ElementwiseKind kLog{"Log", kUnary, kReals};
const ElementwiseKind kSqrt{"Sqrt", kUnary, kReals};
const ElementwiseKind kSigmoid{"Sigmoid", kUnary, kReals};
const ElementwiseKind kTanh{"Tanh", kUnary, kReals};
const ElementwiseKind kClamp{"Clamp", kBounded, kNumbers};
const ElementwiseKind kWhere{"Where", kChoice, kNumbers};
}  // namespace elementwise

namespace {

using namespace elementwise;

/// These take one instruction for a grain of reals, so it pays to load and store in one too.
constexpr std::array kQuick = {&kAdd, &kSubtract, &kMultiply, &kLess, &kEqual, &kRelu, &kClamp};
/// Memory does not hold these up.
constexpr std::array kSlow = {&kDivide, &kQuotient, &kMaximum, &kMinimum, &kNegate, &kExp,
                              &kLog,    &kSqrt,     &kSigmoid, &kTanh,    &kWhere};

bool isScalar(unsigned scalars, std::size_t operand) { return (scalars >> operand & 1) != 0; }

/// "Add<float>", or "Add<float,tensor,scalar>".
std::string nameOf(const ElementwiseKind& kind, Type type, unsigned scalars) {
  std::string operands;
  for (std::size_t i = 0; scalars != 0 && i < kind.operands.size(); ++i) {
    operands += isScalar(scalars, i) ? ",scalar" : ",tensor";
  }
  return fmt::format("{}<{}{}>", kind.name, spell(type), operands);
}

Codelet declare(const ElementwiseKind& kind, Type type, unsigned scalars) {
  const unsigned size = sizeOf(type);
  const bool real = isReal(type) && (&kind != &kWhere || size < 4);  // A word is moved as it is.
  const bool vectors =
      real && (kind.operands.size() < 3 || (&kind == &kClamp && scalars == kBothBounds));
  const bool paced = vectors && std::ranges::count(kQuick, &kind) > 0;
  const bool zeroRaises = &kind == &kDivide || &kind == &kLog;
  const unsigned grainBytes = vectors ? 8 : 4;
  Codelet codelet{.name = nameOf(kind, type, scalars),
                  .source = builtinSource("elementwise.S", {{std::string(kind.name), 1},
                                                            {"ELEMENT_BYTES", size},
                                                            {"REAL", real},
                                                            {"ZERO_RAISES", zeroRaises},
                                                            {"OPERANDS", kind.operands.size()},
                                                            {"SCALARS", scalars},
                                                            {"VECTORS", vectors},
                                                            {"PACED", paced}}),
                  .entry = paced ? "apart" : "anywhere",
                  .fields = {field::shares("shares", "result", grainBytes / size),
                             field::output("result", type, Layout::Pointer, grainBytes)}};
  for (std::size_t i = 0; i < kind.operands.size(); ++i) {
    const std::string operand(kind.operands[i]);
    const bool scalar = isScalar(scalars, i);
    codelet.fields.push_back(
        field::input(operand, type, Layout::Pointer, scalar ? size : grainBytes));
    if (paced && !scalar) codelet.separation = {operand, "result", "anywhere"};
  }
  return codelet;
}

std::string reductionName(Type type, bool isMaximum) {
  return fmt::format("{}<{}>", isMaximum ? "Max" : "Sum", spell(type));
}

Codelet declareReduction(Type type, bool isMaximum) {
  const auto words = [](const char* name, unsigned count = 1) {
    return field::scalar(name, Type::Int32, count);
  };
  Codelet codelet{
      .name = reductionName(type, isMaximum),
      .source = builtinSource(
          "sum.S",
          {{"ELEMENT_BYTES", sizeOf(type)}, {"REAL", isReal(type)}, {"MAXIMUM", isMaximum}}),
      .entry = "entry",
      .fields = {field::shares("shares", "sums", 1),
                 field::output("sums", isReal(type) ? Type::Float : type, Layout::Pointer, 4),
                 field::input("terms", type, Layout::Pointer, sizeOf(type)),
                 words("starts", kMostWorkers), words("columns", kMostWorkers), words("rows"),
                 words("width"), words("pitch"), words("hop"), words("columnsInHop")}};
  if (isReal(type) && !isMaximum) {
    codelet.fields.push_back(field::input("groups", Type::Int32, Layout::Pointer, 4));
    codelet.fields.push_back(words("steps", kMaxSumTreeDepth));
  }
  return codelet;
}

}  // namespace

const Codelet& sumCodelet(Type type) { return builtinCodelet(reductionName(type, false)); }
const Codelet& maxCodelet(Type type) { return builtinCodelet(reductionName(type, true)); }

const Codelet& elementwiseCodelet(const ElementwiseKind& kind, Type type, unsigned scalars) {
  return builtinCodelet(nameOf(kind, type, scalars));
}

std::vector<Codelet> elementwiseCodelets() {
  std::vector<Codelet> all;
  const auto declareVariants = [&](const ElementwiseKind* kind) {
    for (const Type type : kind->types) {
      for (unsigned scalars = 0; scalars < kind->scalarChoices(); ++scalars) {
        if (kind->hasVariant(scalars)) all.push_back(declare(*kind, type, scalars));
      }
    }
  };
  std::ranges::for_each(kQuick, declareVariants);
  std::ranges::for_each(kSlow, declareVariants);
  for (const Type type : kNumbers) {
    for (const bool isMaximum : {false, true}) all.push_back(declareReduction(type, isMaximum));
  }
  return all;
}

}  // namespace tilesim
