#pragma once

#include "semantics/accumulator.hpp"
#include "semantics/memory.hpp"

// The instructions of the matrix unit. Partial sums enter a set at its highest engine in use, move
// down an engine at a time, and leave at engine 0.
// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes an enum template argument for a cast
namespace tilesim::semantics {

// A unit's two accumulators: the sum that it is adding to, and a stage that holds one in transit.
constexpr Register sumOf(unsigned unit) { return reg::accumulator(2 * unit); }
constexpr Register stageOf(unsigned unit) { return reg::accumulator(2 * unit + 1); }

/// An engine at a time, which halves the cost of the loop.
void forEachUnitOf(MatrixShape shape, unsigned set, auto function) {
  for (unsigned i = 0; i != shape.unitsPerSet; i += 2) {
    unroll<2>([&](unsigned lane) { function(set * kUnitsInSet + i + lane); });
  }
}

/// The immediate names the first 64-bit weight word.
template <unsigned Bytes>
inline constexpr auto loadWeights = [](auto& e) {
  const Word first = e.immediate(0);
  if (2 * first >= kWeightRegisters || first % (Bytes / 8) != 0) {
    return e.fault({FaultCause::BadWeightIndex, first});
  }
  const auto pointer = e.get(TileRegister::WeightPointer);
  const auto [port] = e.claim(accessAt(pointer, Bytes, Bytes == 16));
  const auto words = e.template load<Bytes / 4>(port);
  unroll<Bytes / 4>([&](unsigned i) { e.set(weightRegister(2 * first + i), words[i]); });
  e.set(TileRegister::WeightPointer, pointer + Bytes);
  e.set(TileRegister::WeightVersion, e.get(TileRegister::WeightVersion) + 1);
};

/// AMP keeps each sum in its unit for a round of phases, while the sums of the round before leave
/// through the stages and those of the next come in. A phase uses the next of the unit's weights.
struct Amp {
  static constexpr bool kUsesStages = true;
  static constexpr unsigned phases(MatrixInput type) { return type == MatrixInput::Float ? 8 : 4; }
  static constexpr unsigned phase(Word flags) { return flags % 8; }
  static constexpr unsigned firstColumn(Word /*flags*/) { return 0; }
};

/// SLIC moves each sum down an engine for every input, so the engines are the taps of a filter. The
/// flags choose the weight word. Floats take two phases, one for each half of it.
struct Slic {
  static constexpr bool kUsesStages = false;
  static constexpr unsigned phases(MatrixInput type) { return type == MatrixInput::Float ? 2 : 1; }
  static constexpr unsigned phase(Word flags) { return flags / 4 % 2; }
  static constexpr unsigned firstColumn(Word flags) { return flags % 4 * 2; }
};

/// One issue of AMP or SLIC. With floats, set 1 runs an issue behind set 0, on the input that $TAS
/// has kept, and the sets take turns to give their results.
template <typename Method, MatrixInput Type, unsigned Sets, typename Partials, typename Results>
inline constexpr auto multiplyMatrices = [](auto& e) {
  constexpr bool kIsFloat = Type == MatrixInput::Float;
  constexpr bool kIsStaggered = kIsFloat && Sets == 2;
  const Word flags = e.immediate(3);
  const MatrixShape shape = MatrixShape{Type, Sets}.withFlags(flags);
  const auto phaseOf = [&](unsigned set) {
    return (Method::phase(flags) - (kIsStaggered ? set : 0)) % Method::phases(Type);
  };
  const auto outgoing = [&](unsigned set, unsigned unit) {
    const bool isStaged = Method::kUsesStages && phaseOf(set) != 0;
    return e.get(static_cast<Register>(sumOf(unit) + (isStaged ? 1 : 0)));
  };

  const auto given = readTerms<Partials>(e, 2);
  const auto partials = generate<Partials::kLanes>([&](unsigned i) { return total(e, given[i]); });
  // Calls `function(unit, word)` in rising order, with what moves into each unit of the set.
  const auto forEachArrival = [&](unsigned set, auto function) {
    const unsigned tail = set * kUnitsInSet + shape.unitsPerSet - 2;
    for (unsigned unit = set * kUnitsInSet; unit != tail; unit += 2) {
      unroll<2>([&](unsigned i) { function(unit + i, outgoing(set, unit + i + 2)); });
    }
    unroll<2>([&](unsigned i) {
      function(tail + i, bitsOf(partials[(2 * set + i) % Partials::kLanes]));
    });
  };

  const auto x = e.word(1);
  const auto columns = generate<2>(
      [&](unsigned set) { return Method::firstColumn(flags) + phaseOf(set) * (kIsFloat ? 1 : 2); });
  auto sums = e.template multiply<Type>(shape, columns,
                                        std::array{x, kIsFloat ? e.get(reg::kTas) : e.word(1, 1)});
  const auto addTerm = [&](unsigned unit, auto start) {
    sums[unit] = total(e, flushOperand(floatOf(start)) + sums[unit]);
  };
  unroll<Sets>([&](unsigned set) {
    if (!Method::kUsesStages && phaseOf(set) == 0) return forEachArrival(set, addTerm);
    const unsigned fromStage = phaseOf(set) == 0 ? 1 : 0;
    forEachUnitOf(shape, set, [&](unsigned unit) {
      addTerm(unit, e.get(static_cast<Register>(sumOf(unit) + fromStage)));
    });
  });

  Results::writeRounded(e, generate<Results::kLanes>([&](unsigned lane) {
                          const unsigned set = kIsStaggered ? phaseOf(0) % 2 : lane / 2;
                          const auto value = floatOf(outgoing(set, set * kUnitsInSet + lane % 2));
                          e.raiseIf(isInfinite(value), kOverflow);
                          return total(e, value);
                        }));
  unroll<Sets>([&](unsigned set) {
    if (Method::kUsesStages && (!kIsFloat || phaseOf(set) % 2 == 0)) {
      forEachArrival(set, [&](unsigned unit, auto word) { e.set(stageOf(unit), word); });
    }
    forEachUnitOf(shape, set, [&](unsigned unit) { e.set(sumOf(unit), bitsOf(sums[unit])); });
  });
  if constexpr (kIsStaggered) e.set(reg::kTas, bitsOf(flush(floatOf(x))));
};

// Two of each of these transpose a 4 by 4 block of 16-bit values. They move bits, not numbers.

inline constexpr auto transposeIn = [](auto& e) {
  const unsigned phase = e.immediate(3) % 2;
  const auto pairs = generate<4>([&](unsigned lane) {
    return F16<4>::bitsOfLane(e, 1, lane) | F16<4>::bitsOfLane(e, 2, lane) << 16;
  });
  writeWords(e, 0, std::array{e.get(stageOf(0)), e.get(stageOf(1))});
  for (unsigned unit = 0; phase == 0 && unit < 2; ++unit) {
    e.set(stageOf(unit), e.get(stageOf(unit + 2)));
  }
  unroll<4>([&](unsigned lane) { e.set(sumOf(2 * lane + phase), pairs[lane]); });
};

inline constexpr auto transposeOut = [](auto& e) {
  const bool isFirst = e.immediate(1) % 2 == 0;
  const auto outgoing = [&](unsigned unit) { return e.get(isFirst ? sumOf(unit) : stageOf(unit)); };
  writeWords(e, 0, std::array{outgoing(0), outgoing(1)});
  for (unsigned unit = 0; unit < (isFirst ? 6U : 4U); ++unit) {
    e.set(stageOf(unit), outgoing(unit + 2));
  }
};

template <typename B, typename Method, MatrixInput Type, unsigned Sets, typename Partials,
          typename Results = Partials>
constexpr Row<B> matrixRow(std::string_view mnemonic, std::string_view syntax,
                           std::string_view summary, Generations generations = generation::kAll) {
  const bool mayDraw = Results::kBits == 16 && Type != MatrixInput::Fp8;
  return {mnemonic,    syntax,
          Aux,         multiplyMatrices<Method, Type, Sets, Partials, Results>,
          summary,     static_cast<Traits>(kAccumulating | (mayDraw ? kRounds : 0)),
          Single,      generations,
          {Type, Sets}};
}

inline constexpr Traits kLoadsWeights = kSupervisorOnly | kSetsTileState;

// clang-format off
template <typename B>
inline constexpr auto kMatrixRows = std::to_array<Row<B>>({
    {"ld64putcs",  "z8", Main, loadWeights<8>,  "Load a weight word from $CCCSLOAD, and advance that", kLoadsWeights},
    {"ld128putcs", "z8", Main, loadWeights<16>, "The same for two weight words, from interleaved memory", kLoadsWeights},

    matrixRow<B, Amp, MatrixInput::Half,  1, F32<2>>        ("f16v4sisoamp",   "=A, A, A, z6", "Matrix product: 16 halves by 8 outputs, with f32 partials"),
    matrixRow<B, Amp, MatrixInput::Half,  1, F32<2>, F16<2>>("f16v4sihoamp",   "=a, A, A, z6", "The same, with results rounded to f16", generation::kIpu2),
    matrixRow<B, Amp, MatrixInput::Half,  1, F16<2>>        ("f16v4hihoamp",   "=a, A, a, z6", "Matrix product: 16 halves by 8 outputs, with f16 partials"),
    matrixRow<B, Amp, MatrixInput::Half,  2, F16<4>>        ("f16v4hihov4amp", "=A, A, A, z6", "Matrix product: 16 halves by 16 outputs, with f16 partials"),
    matrixRow<B, Amp, MatrixInput::Float, 1, F32<2>>        ("f32sisoamp",     "=A, a, A, z6", "Matrix product: 8 floats by 8 outputs"),
    matrixRow<B, Amp, MatrixInput::Float, 2, F32<2>>        ("f32sisov2amp",   "=A, a, A, z6", "Matrix product: 8 floats by 16 outputs; it overwrites $TAS"),
    matrixRow<B, Amp, MatrixInput::Fp8,   2, F16<4>>        ("f8v8hihov4amp",  "=A, A, A, z6", "Matrix product: 32 FP8 values by 16 outputs, with f16 partials", generation::kIpu21),

    matrixRow<B, Slic, MatrixInput::Half,  1, F32<2>>        ("f16v4sisoslic",   "=A, A, A, z6", "Convolution: 4 halves by 2 outputs, with f32 partials"),
    matrixRow<B, Slic, MatrixInput::Half,  1, F32<2>, F16<2>>("f16v4sihoslic",   "=a, A, A, z6", "The same, with results rounded to f16", generation::kIpu2),
    matrixRow<B, Slic, MatrixInput::Half,  1, F16<2>>        ("f16v4hihoslic",   "=a, A, a, z6", "Convolution: 4 halves by 2 outputs, with f16 partials"),
    matrixRow<B, Slic, MatrixInput::Half,  2, F16<4>>        ("f16v4hihov4slic", "=A, A, A, z6", "Convolution: 4 halves by 4 outputs, with f16 partials"),
    matrixRow<B, Slic, MatrixInput::Float, 1, F32<2>>        ("f32sisoslic",     "=A, a, A, z6", "Convolution: 2 floats by 2 outputs"),
    matrixRow<B, Slic, MatrixInput::Float, 2, F32<2>>        ("f32sisov2slic",   "=A, a, A, z6", "Convolution: 2 floats by 4 outputs; it overwrites $TAS"),
    matrixRow<B, Slic, MatrixInput::Fp8,   2, F16<4>>        ("f8v8hihov4slic",  "=A, A, A, z6", "Convolution: 8 FP8 values by 4 outputs, with f16 partials", generation::kIpu21),

    {"f16v4istacc", "=A, A, A, z6", Aux, transposeIn,  "Take two rows of a transpose in, and give a column of the last", kSetsAccumulators},
    {"f16v4stacc",  "=A, z8",       Aux, transposeOut, "Give a column of a transpose", kSetsAccumulators},
});
// clang-format on

}  // namespace tilesim::semantics
// NOLINTEND(modernize-avoid-c-style-cast)
