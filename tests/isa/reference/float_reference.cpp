#include "isa/reference/float_reference.hpp"

#include <algorithm>
#include <functional>
#include <string_view>

#include "isa/reference/exact.hpp"

namespace tilesim::test {
namespace {

constexpr std::uint32_t kInv = 1;
constexpr std::uint32_t kDiv0 = 2;
constexpr std::uint32_t kOflo = 4;
constexpr std::uint32_t kEsr = 1U << 19;
constexpr std::uint32_t kNanoo = 1U << 20;

Exact flushed(const Exact& x) {
  return kSingle.isSubnormal(x) ? Exact{.isNegative = x.isNegative} : x;
}

/// Rounded as IEEE 754 would, and only then flushed.
Exact nearestSingle(const Exact& x) {
  const Exact rounded = roundTo(x, kSingle.unitOf(x));
  return kSingle.overflows(rounded) ? Exact{Exact::Kind::Infinite, x.isNegative} : flushed(rounded);
}

/// The bits of a value that the format holds. Every NaN is the chip's own.
std::uint32_t codeOf(const Format& format, const Exact& x) {
  if (!x.isNan()) return format.encode(x);
  return format.bits == 16 ? 0x7ECE : 0x7FD9C07E;
}

/// It has no infinity and no -0, and 0x80 is a signalling NaN.
struct Fp8 {
  int fractionBits;
  int bias;

  Exact decode(std::uint32_t code) const {
    if (code == 0x80) return {Exact::Kind::SignallingNan};
    const auto field = static_cast<int>(code % 128 >> fractionBits);
    const std::uint32_t hidden = 1U << fractionBits;
    return Exact::scaled(code % hidden + (field > 0 ? hidden : 0),
                         std::max(field, 1) - bias - fractionBits, code > 0x80);
  }
  int unitOf(const Exact& x) const { return std::max(x.magnitude(), 1 - bias) - fractionBits; }
};

/// One instruction at work. Operands are numbered as they are written.
class Step {
 public:
  Step(const Instruction& instruction, const Format& laneFormat, unsigned laneCount,
       const Registers& before, const Draw& draw, const Surroundings& surroundings)
      : format(laneFormat),
        lanes(laneCount),
        tile(surroundings),
        instruction_(instruction),
        before_(before),
        draw_(draw),
        outcome_{before} {}

  bool isHalf() const { return format.bits == 16; }
  bool has(std::uint32_t mode) const { return (before_[reg::kFpControl] & mode) != 0; }
  std::uint32_t immediate(unsigned operand) const { return instruction_.operands[operand].value; }
  std::uint32_t word(unsigned operand) const { return before_[immediate(operand)]; }

  std::uint32_t bits(unsigned operand, unsigned lane) const {
    const Operand& source = instruction_.operands[operand];
    if (source.broadcast != Broadcast::None) lane = source.broadcast == Broadcast::Upper ? 1 : 0;
    return laneOf(source.value, lane);
  }

  /// As comparisons and conversions see a lane.
  Exact value(unsigned operand, unsigned lane) { return checked(decode(bits(operand, lane))); }
  /// As arithmetic sees it.
  Exact number(unsigned operand, unsigned lane) { return forArithmetic(value(operand, lane)); }
  Exact scale(unsigned lane) { return forArithmetic(checked(decode(laneOf(reg::kTas, lane)))); }
  Exact decode(std::uint32_t code) const { return flushed(format.decode(code)); }

  Exact accumulator(unsigned n) const { return kSingle.decode(before_[reg::accumulator(n)]); }
  void setAccumulator(unsigned n, const Exact& x) {
    outcome_.registers[reg::accumulator(n)] = codeOf(kSingle, nearestSingle(x));
  }

  std::string_view mnemonic() const { return instruction_.opcode->mnemonic; }
  std::uint32_t old(Register r) const { return before_[r]; }
  void setRegister(Register r, std::uint32_t code) { outcome_.registers[r] = code; }

  /// A lane of consecutive words, of any of the three widths, as arithmetic sees it.
  Exact factor(const std::uint32_t* words, int width, unsigned lane, unsigned fp8Format = 0) {
    const auto code = static_cast<std::uint32_t>(words[lane * width / 32] >> lane * width % 32 &
                                                 ((std::uint64_t{1} << width) - 1));
    if (width == 32) return checked(flushed(kSingle.decode(code)));
    const Exact x = width == 16 ? kHalf.decode(code) : fp8(fp8Format).decode(code);
    return checked(x.isInfinite() ? Exact{Exact::Kind::SignallingNan} : x);
  }
  const std::uint32_t* words(unsigned operand) const { return &before_[immediate(operand)]; }
  Fp8 fp8(unsigned formatBit) const {
    return (before_[reg::kFpFormats] >> formatBit & 1) != 0 ? Fp8{3, 8} : Fp8{2, 16};
  }
  Exact fp8Scale() const {
    const auto scale = static_cast<int>(before_[reg::kFpScale]);
    return Exact::scaled(1, scale < 32 ? scale : scale - 64);
  }

  const Draw& draw() {
    outcome_.draws = true;
    return draw_;
  }

  void raise(std::uint32_t flags, bool when = true) { flags_ |= when ? flags : 0; }

  /// Raises what IEEE 754 does for an operation with that result before rounding.
  Exact flagged(const Exact& result, const Exact& x, const Exact& y = {}) {
    raise(kInv, result.isNan() && !x.isNan() && !y.isNan());
    raise(kDiv0, result.isInfinite() && x.isFinite() && y.isFinite());
    return result;
  }

  /// Lanes of the destination that are not set are zero.
  void setBits(unsigned lane, unsigned width, std::uint32_t code) {
    result_ |= (code & ((std::uint64_t{1} << width) - 1)) << lane * width;
  }
  void set(unsigned lane, const Format& as, const Exact& x) {
    setBits(lane, as.bits, codeOf(as, x));
  }

  void setRounded(unsigned lane, const Format& as, const Exact& x, bool mayBeStochastic) {
    if (as.bits == 16) return set(lane, as, toHalf(x, lane, mayBeStochastic && has(kEsr)));
    const Exact rounded = nearestSingle(x);
    raise(kOflo, x.isFinite() && rounded.isInfinite());
    set(lane, as, rounded);
  }

  Exact toHalf(const Exact& x, unsigned lane, bool isStochastic) {
    const Exact rounded =
        isStochastic ? roundAtRandom(nearestSingle(x), lane) : roundTo(x, kHalf.unitOf(x));
    raise(kInv, rounded.isInfinite());
    if (rounded.isInfinite()) return {Exact::Kind::QuietNan};
    if (!kHalf.overflows(rounded)) return rounded;
    raise(has(kNanoo) ? kOflo | kInv : kOflo);
    return saturated(rounded.isNegative);
  }

  Exact saturated(bool isNegative) const {
    return has(kNanoo) ? Exact{Exact::Kind::QuietNan} : Exact::scaled(65504, 0, isNegative);
  }

  /// A trap cancels the results, except for the late one of a division that overflows.
  Outcome finish() {
    const Operand& destination = instruction_.operands[0];
    for (unsigned i = 0; instruction_.form->front().written && i < destination.registers; ++i) {
      if (destination.value + i < reg::a(8))
        outcome_.registers[destination.value + i] = static_cast<std::uint32_t>(result_ >> 32 * i);
    }
    if (const std::uint32_t traps = flags_ & before_[reg::kFpControl]; traps != 0) {
      outcome_.fault = {FaultCause::FloatingPoint, traps};
      if (instruction_.opcode->mnemonic != "f32div" || flags_ != kOflo)
        outcome_.registers = before_;
    }
    outcome_.registers[reg::kFpStatus] |= flags_;
    return outcome_;
  }

  const Format format;
  const unsigned lanes;
  const Surroundings& tile;

 private:
  std::uint32_t laneOf(std::uint32_t first, unsigned lane) const {
    return isHalf() ? before_[first + lane / 2] >> lane % 2 * 16 & 0xFFFF : before_[first + lane];
  }

  Exact checked(const Exact& x) {
    raise(kInv, x.kind == Exact::Kind::SignallingNan);
    return x;
  }

  Exact forArithmetic(const Exact& x) {
    return isHalf() && x.isInfinite() ? checked({Exact::Kind::SignallingNan}) : x;
  }

  /// Noise is added to the bits that a half has no room for, and they are then cut off.
  Exact roundAtRandom(const Exact& single, unsigned lane) {
    const auto [r0, r1] = draw();
    if (!single.isFinite() || single.isZero()) return single;
    if (single.magnitude() < -25) return {.isNegative = single.isNegative};
    const std::uint64_t noise = (r0 >> 16 * lane & 0xFFFF) + ((r1 >> 8 * lane & 0xFF) << 16);
    const int unit = kHalf.unitOf(single);
    const int lastBit = kSingle.unitOf(single);
    const Exact added = Exact::scaled(noise % (1U << (unit - lastBit)), lastBit, single.isNegative);
    return roundTo(single + added, unit, Direction::TowardZero);
  }

  const Instruction& instruction_;
  const Registers& before_;
  Draw draw_;
  Outcome outcome_;
  std::uint64_t result_ = 0;
  std::uint32_t flags_ = 0;
};

// ---- Arithmetic and functions

struct AddMagnitudes {
  Exact operator()(const Exact& x, const Exact& y) const { return abs(x) + abs(y); }
};

template <typename Operation>
void arithmetic(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) {
    const Exact x = s.number(1, i);
    const Exact y = s.number(2, i);
    s.setRounded(i, s.format, s.flagged(Operation()(x, y), x, y), true);
  }
}

void sumPairs(Step& s) {
  for (unsigned i = 0; i < s.lanes / 2; ++i)
    s.setRounded(i, kSingle, s.number(1, 2 * i) + s.number(1, 2 * i + 1), false);
}

Exact reciprocal(const Exact& x) { return Exact::integer(1) / x; }
Exact inverseRoot(const Exact& x) {
  return x.isInfinite() || x.isZero() ? reciprocal(sqrt(x)) : sqrt(reciprocal(x));
}

template <Exact (*Function)(const Exact&)>
void function(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) {
    const Exact x = s.number(1, i);
    const Exact y = s.flagged(Function(x), x);
    // The logarithm of a half zero raises only DIV0.
    if (s.isHalf() && y.isInfinite()) {
      s.set(i, kHalf, s.saturated(y.isNegative));
    } else {
      s.setRounded(i, s.format, y, false);
    }
  }
}

// ---- Comparison

template <typename Holds>
void compare(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) {
    const Exact x = s.value(1, i);
    const Exact y = s.value(2, i);
    s.raise(kInv, x.isNan() || y.isNan());
    s.setBits(i, s.format.bits, Holds()(x, y) ? ~0U : 0);
  }
}

Exact larger(const Exact& x, const Exact& y) {
  if (x.kind == Exact::Kind::SignallingNan || y.kind == Exact::Kind::QuietNan) return x;
  if (x.isNan() || y.isNan()) return y;
  return x > y || (x == y && y.isNegative) ? x : y;
}

Exact smaller(const Exact& x, const Exact& y) { return -larger(-x, -y); }
Exact largerMagnitude(const Exact& x, const Exact& y) { return larger(abs(x), abs(y)); }

template <Exact (*Choose)(const Exact&, const Exact&)>
void choose(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) s.set(i, s.format, Choose(s.value(1, i), s.value(2, i)));
}

void largerOfPairs(Step& s) {
  for (unsigned i = 0; i < s.lanes / 2; ++i)
    s.set(i, kHalf, larger(s.value(1, 2 * i), s.value(1, 2 * i + 1)));
}

void clamp(Step& s) {
  const Exact bottom = s.value(2, 0);
  const Exact top = s.value(2, 1);
  for (unsigned i = 0; i < s.lanes; ++i) {
    const Exact x = s.value(1, i);
    const bool isNan = x.isNan() || bottom.isNan() || top.isNan();
    s.set(i, s.format, isNan ? Exact{Exact::Kind::QuietNan} : x > top ? top : larger(x, bottom));
  }
}

std::uint32_t classOf(const Exact& x, const Format& format) {
  if (x.isNan()) return x.kind == Exact::Kind::SignallingNan ? 1 : 2;
  if (x.isInfinite()) return x.isNegative ? 3 : 8;
  if (x.isZero()) return x.isNegative ? 5 : 6;
  if (format.isSubnormal(x)) return x.isNegative ? 9 : 10;
  return x.isNegative ? 4 : 7;
}

void classify(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) s.setBits(i, 8, classOf(s.decode(s.bits(1, i)), s.format));
}

// ---- Conversion

void narrow(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) {
    const Exact half = s.toHalf(s.value(1, i), i, s.has(kEsr));
    s.set(i, kHalf, half);
    if (s.lanes == 1) s.set(1, kHalf, half);
  }
}

void widen(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) s.set(i, kSingle, s.value(1, i));
}

void roundToIntegral(Step& s) {
  const std::uint32_t mode = s.immediate(2) % 8;
  s.set(0, kSingle, roundTo(s.value(1, 0), 0, static_cast<Direction>(mode > 4 ? 0 : mode)));
}

template <std::int64_t Lowest>
void toInteger(Step& s) {
  const Exact x = roundTo(s.value(1, 0), 0);
  const bool fits = x >= Exact::integer(Lowest) && x <= Exact::integer(Lowest + UINT32_MAX);
  s.raise(kInv, !fits);
  const std::uint64_t bits = !fits ? Lowest : x.isNegative ? -x.count(0) : x.count(0);
  s.setBits(0, 32, static_cast<std::uint32_t>(bits));
}

template <typename Integer>
void fromInteger(Step& s) {
  s.setRounded(0, kSingle, Exact::integer(static_cast<Integer>(s.word(1))), false);
}

// ---- Random numbers

void symmetricUniform(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) {
    const std::int64_t odd =
        2 * std::int64_t{s.bits(1, i)} + 1 - (std::int64_t{1} << s.format.bits);
    s.setRounded(i, s.format, Exact::integer(odd) * Exact::scaled(1, -s.format.bits - 1), false);
  }
}

void gaussian(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) {
    const std::uint64_t fields = i == 0 ? s.draw().r0 : s.draw().r1;
    std::int64_t sum = -186;
    for (int field = 0; field < 12; ++field) sum += static_cast<int>(fields >> 5 * field & 31);
    s.set(i, s.format, Exact::integer(sum) * Exact::scaled(1, -5));
  }
}

void randomMask(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) {
    const bool isKept = (s.draw().r0 >> i * s.format.bits & 0xFFFF) < (s.word(2) & 0x1FFFF);
    s.setBits(i, s.format.bits, isKept ? s.bits(1, i) : 0);
  }
}

// ---- Accumulators. Going in, overflow and the difference of infinities are silent.

Exact product(Step& s, const Exact& x, const Exact& y) { return s.flagged(x * y, x, y); }

void addTo(Step& s, unsigned entry, const Exact& term) {
  s.setAccumulator(2 * entry, s.accumulator(2 * entry) + nearestSingle(term));
}

void readAccumulators(Step& s, unsigned first) {
  for (unsigned i = 0; i < s.lanes; ++i) {
    const Exact x = s.accumulator(first + 2 * i);
    s.raise(kOflo, x.isInfinite());
    s.setRounded(i, s.format, x, true);
  }
}

void accumulate(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) addTo(s, i, s.number(0, i));
}

void accumulateMagnitudes(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i)
    s.setAccumulator(2 * i, abs(s.accumulator(2 * i)) + abs(s.number(0, i)));
}

void accumulateSquares(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) addTo(s, i, s.number(0, i) * s.number(0, i));
}

void multiplyAccumulate(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) addTo(s, i, product(s, s.number(0, i), s.number(1, i)));
}

void accumulateDotProducts(Step& s) {
  for (unsigned i = 0; i < s.lanes; i += 2)
    addTo(s, i / 2, s.number(0, i) * s.number(1, i) + s.number(0, i + 1) * s.number(1, i + 1));
}

void accumulateOuterProduct(Step& s) {
  for (unsigned i = 0; i < 4; ++i) addTo(s, i, product(s, s.number(0, i % 2), s.number(1, i / 2)));
}

void axpy(Step& s) {
  readAccumulators(s, 0);
  for (unsigned i = 0; i < s.lanes; ++i)
    s.setAccumulator(2 * i, nearestSingle(product(s, s.scale(0), s.number(1, i))) + s.number(2, i));
}

void mix(Step& s) {
  readAccumulators(s, 0);
  for (unsigned i = 0; i < s.lanes; ++i)
    s.setAccumulator(2 * i, s.scale(0) * s.number(1, i) + s.scale(1) * s.number(2, i));
}

void shiftThrough(Step& s) {
  const unsigned first = (s.immediate(2) & 1) + 16 * (s.immediate(2) >> 1 & 1);
  readAccumulators(s, first);
  for (unsigned n = first; n < first + 12; n += 2) s.setAccumulator(n, s.accumulator(n + 4));
  for (unsigned i = 0; i < 2; ++i) s.setAccumulator(first + 12 + 2 * i, s.number(1, i));
}

// ---- FP8

std::uint32_t toFp8(Step& s, const Exact& half, unsigned lane) {
  const Draw draw = s.has(kEsr) ? s.draw() : Draw{};
  s.raise(kInv, half.isInfinite());
  if (!half.isFinite()) return 0x80;
  if (half.isZero()) return 0;
  const Fp8 format = s.fp8(1);
  const Exact x = abs(half) * s.fp8Scale();
  const int unit = format.unitOf(x);
  Exact rounded = roundTo(x, unit);
  if (s.has(kEsr)) {
    const int lastBit = x.magnitude() - 10;
    if (unit - lastBit > 11) return 0;
    const std::uint64_t noise = (draw.r0 >> 8 * lane & 255) + 256 * (draw.r1 >> 8 * lane & 7);
    rounded = roundTo(x + Exact::scaled(noise % (1U << (unit - lastBit)), lastBit), unit,
                      Direction::TowardZero);
  }
  const std::uint32_t sign = half.isNegative ? 0x80 : 0;
  for (std::uint32_t code = 0; code < 0x80; ++code) {
    if (format.decode(code) == rounded) return code == 0 ? 0 : sign | code;
  }
  s.raise(s.has(kNanoo) ? kOflo | kInv : kOflo);
  return s.has(kNanoo) ? 0x80 : sign | 0x7F;
}

void narrowToFp8(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) {
    const std::uint32_t code = toFp8(s, s.value(1, i), i);
    s.setBits(i, 8, code);
    if (s.lanes == 2) s.setBits(i + 2, 8, code);
  }
}

void widenFp8(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i)
    s.setRounded(i, kHalf, s.factor(s.words(1), 8, i, 1) * s.fp8Scale(), false);
}

void classifyFp8(Step& s) {
  for (unsigned i = 0; i < s.lanes; ++i) {
    const Exact x = s.fp8(1).decode(s.word(1) >> 8 * i & 255);
    const bool isSubnormal = x.isFinite() && !x.isZero() && x.magnitude() < 1 - s.fp8(1).bias;
    s.setBits(i, 8, isSubnormal ? (x.isNegative ? 9 : 10) : classOf(x, kSingle));
  }
}

// ---- The matrix unit. Unit u has the sum 2u and the holding stage 2u + 1.

/// What the unit adds, with weight word `k`. Floats use one lane of that.
Exact matrixTerm(Step& s, unsigned unit, unsigned k, unsigned floatLane) {
  const std::uint32_t* weights = &s.tile.shared[indexOf(weightRegister(8 * unit + 2 * k))];
  const int width = s.format.bits;
  if (width == 32) {
    const Exact x = unit < 8 ? s.number(1, 0) : s.scale(0);
    return nearestSingle(product(s, x, s.factor(weights, 32, floatLane)));
  }
  Exact sum{.isNegative = true};
  for (unsigned i = 0; i < s.lanes; ++i)
    sum = sum + s.factor(s.words(1), width, i, 1) * s.factor(weights, width, i, 0);
  return nearestSingle(width == 8 ? sum * s.fp8Scale() : sum);
}

void matrixIssue(Step& s) {
  const auto named = [&](std::string_view part) {
    return s.mnemonic().find(part) != std::string_view::npos;
  };
  const bool isAmp = named("amp");
  const bool isFloat = s.format.bits == 32;
  const bool isWide = named("hov4");
  const bool isDelayed = named("sov2");
  const unsigned flags = s.immediate(3);
  const unsigned engines = flags / 8 % 4 + 1;
  const unsigned phases = isAmp ? (isFloat ? 8 : 4) : (isFloat ? 2 : 1);
  const unsigned phase = (isAmp ? flags : flags / 4) % phases;

  for (unsigned set = 0; set < (isWide || isDelayed ? 2U : 1U); ++set) {
    const unsigned q = isDelayed && set == 1 ? (phase + phases - 1) % phases : phase;
    const unsigned leaving = isAmp && q > 0 ? 1 : 0;
    for (unsigned u = 8 * set; u < 8 * set + 2 * engines; ++u) {
      const Exact partial =
          s.factor(s.words(2), named("hi") ? 16 : 32, u % 2 + (isWide ? 2 * set : 0));
      const Exact arriving =
          u % 8 / 2 == engines - 1 ? partial : s.accumulator(2 * u + 4 + leaving);
      const Exact term = matrixTerm(s, u, !isAmp ? flags % 4 : isFloat ? q / 2 : q, q % 2);
      const Exact start = q > 0   ? s.accumulator(2 * u)
                          : isAmp ? s.accumulator(2 * u + 1)
                                  : arriving;
      s.setAccumulator(2 * u, start + term);
      if (isAmp && (!isFloat || q % 2 == 0)) s.setAccumulator(2 * u + 1, arriving);
      if (u % 8 >= 2 || (isDelayed && set != phase % 2)) continue;
      const Exact result = s.accumulator(2 * u + leaving);
      s.raise(kOflo, result.isInfinite());
      s.setRounded(u % 2 + (isWide ? 2 * set : 0), named("ho") ? kHalf : kSingle, result,
                   s.tile.generation == Generation::Ipu2);
    }
  }
  const bool isSubnormal = kSingle.isSubnormal(kSingle.decode(s.word(1)));
  if (isDelayed) s.setRegister(reg::kTas, s.word(1) & (isSubnormal ? 1U << 31 : ~0U));
}

/// Two accumulators from `first` go out, and the others of `count` move to the holding stages.
void shiftRaw(Step& s, unsigned first, unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    const std::uint32_t code = s.old(reg::accumulator(first + 2 * i));
    i < 2 ? s.setBits(i, 32, code) : s.setRegister(reg::accumulator(2 * i - 3), code);
  }
}

void transposeIn(Step& s) {
  const unsigned n = s.immediate(3) % 2;
  shiftRaw(s, 1, n == 0 ? 4 : 2);
  for (unsigned i = 0; i < 4; ++i)
    s.setRegister(reg::accumulator(4 * i + 2 * n), s.bits(1, i) + (s.bits(2, i) << 16));
}

void transposeOut(Step& s) { s.immediate(1) % 2 == 0 ? shiftRaw(s, 0, 8) : shiftRaw(s, 1, 6); }

struct Shape {
  std::string_view prefix;
  Format format;
  unsigned lanes;
};

constexpr auto kShapes = std::to_array<Shape>({{"f32", kSingle, 1},
                                               {"f32v2", kSingle, 2},
                                               {"f32v4", kSingle, 4},
                                               {"f16", kHalf, 1},
                                               {"f16v2", kHalf, 2},
                                               {"f16v4", kHalf, 4},
                                               {"f16v8", kHalf, 8},
                                               {"f8v2", {8}, 2},
                                               {"f8v4", {8}, 4},
                                               {"f8v8", {8}, 8}});

struct Rule {
  std::string_view operation;  // A mnemonic without its shape.
  void (*apply)(Step&);
};

constexpr auto kRules = std::to_array<Rule>({
    {"add", arithmetic<std::plus<>>},
    {"sub", arithmetic<std::minus<>>},
    {"mul", arithmetic<std::multiplies<>>},
    {"div", arithmetic<std::divides<>>},
    {"absadd", arithmetic<AddMagnitudes>},
    {"sum", sumPairs},
    {"oox", function<reciprocal>},
    {"sqrt", function<sqrt>},
    {"oorx", function<inverseRoot>},
    {"exp", function<exp>},
    {"exp2", function<exp2>},
    {"ln", function<ln>},
    {"log2", function<log2>},
    {"tanh", function<tanh>},
    {"sigm", function<sigmoid>},

    {"cmpeq", compare<std::equal_to<>>},
    {"cmpne", compare<std::not_equal_to<>>},
    {"cmplt", compare<std::less<>>},
    {"cmple", compare<std::less_equal<>>},
    {"cmpgt", compare<std::greater<>>},
    {"cmpge", compare<std::greater_equal<>>},
    {"min", choose<smaller>},
    {"max", choose<larger>},
    {"absmax", choose<largerMagnitude>},
    {"maxc", largerOfPairs},
    {"clamp", clamp},
    {"class", [](Step& s) { s.format.bits == 8 ? classifyFp8(s) : classify(s); }},

    {"tof16", [](Step& s) { s.format.bits == 8 ? widenFp8(s) : narrow(s); }},
    {"tof8", narrowToFp8},
    {"tof32", widen},
    {"int", roundToIntegral},
    {"toi32", toInteger<INT32_MIN>},
    {"toui32", toInteger<0>},
    {"fromi32", fromInteger<std::int32_t>},
    {"fromui32", fromInteger<std::uint32_t>},

    {"sufromui", symmetricUniform},
    {"grand", gaussian},
    {"rmask", randomMask},

    {"acc", accumulate},
    {"absacc", accumulateMagnitudes},
    {"sqacc", accumulateSquares},
    {"mac", multiplyAccumulate},
    {"cmac", accumulateDotProducts},
    {"aop", accumulateOuterProduct},
    {"axpy", axpy},
    {"mix", mix},
    {"gacc", [](Step& s) { readAccumulators(s, 0); }},
    {"gina", shiftThrough},

    {"sisoamp", matrixIssue},
    {"sihoamp", matrixIssue},
    {"hihoamp", matrixIssue},
    {"hihov4amp", matrixIssue},
    {"sisov2amp", matrixIssue},
    {"sisoslic", matrixIssue},
    {"sihoslic", matrixIssue},
    {"hihoslic", matrixIssue},
    {"hihov4slic", matrixIssue},
    {"sisov2slic", matrixIssue},
    {"istacc", transposeIn},
    {"stacc", transposeOut},
});

}  // namespace

std::optional<Outcome> referenceFor(const Instruction& instruction, const Registers& before,
                                    const Draw& draw, const Surroundings& tile) {
  const std::string_view mnemonic = instruction.opcode->mnemonic;
  for (const auto& [prefix, format, lanes] : kShapes) {
    if (!mnemonic.starts_with(prefix)) continue;
    const auto* rule = std::ranges::find(kRules, mnemonic.substr(prefix.size()), &Rule::operation);
    if (rule == kRules.end()) continue;
    Step step(instruction, format, lanes, before, draw, tile);
    rule->apply(step);
    return step.finish();
  }
  return std::nullopt;
}

}  // namespace tilesim::test
