#pragma once

#include "core/unit_counts.hpp"
#include "lanes/simd/vector_matrix.hpp"
#include "lanes/simd/vector_memory.hpp"
#include "semantics/row.hpp"

namespace tilesim::TILESIM_INSTRUCTION_SET {

using semantics::generate;
using semantics::unroll;

struct GeneratorStates {
  Pairs s0;
  Pairs s1;
};

struct Draws {
  Pairs r0;
  Pairs r1;
};

inline Draws drawFrom(ContextState& context, unsigned first, LaneMask lanes,
                      const GeneratorDesign& design) {
  Pairs s0 = loadPairs(context.s0.data() + first);
  Pairs s1 = loadPairs(context.s1.data() + first);
  const auto draws = detail::draw<Draws>(s0, s1, design);
  storePairs(s0, context.s0.data() + first, lanes);
  storePairs(s1, context.s1.data() + first, lanes);
  return draws;
}

[[gnu::flatten]] HWY_NOINLINE inline Draws drawAndCount(Frame& frame, ContextState& context,
                                                        unsigned first, LaneMask lanes,
                                                        unsigned bitsUsed) {
  const GeneratorDesign& design = frame.designs.generator;
  if (UnitActivity* units = frame.units) {
    const std::uint64_t draws = std::popcount(lanes);
    units->draws += draws;
    units->bitsUsed += draws * freshBits(bitsUsed, design);
  }
  return drawFrom(context, first, lanes, design);
}

/// One instruction in flight on a slice of a group's tiles: the counterpart of `Execution`, which
/// says what each function does. It does only what raises no flag and no fault, and declines the
/// other lanes, leaving them untouched. Writes take effect at once.
///
/// `Usual` is the quick variant, which makes no calls. It has the Mk2's units, counts nothing, and
/// needs one address in all lanes. If it declines any lane, it leaves the whole slice untouched.
template <bool Usual>
class VectorExecution {
 public:
  VectorExecution(const KernelOperands& operands, Frame& frame, ContextState& context,
                  unsigned first, LaneMask active)
      : operands_(operands),
        frame_(frame),
        context_(context),
        first_(first),
        active_(active >> first & kWholeSlice),
        writable_(Usual || !frame.isTrial ? active_ : 0) {}

  bool declinedAny() const { return declined() != 0; }

  /// Adds this slice's part, and returns whether the instruction has a say in the flow.
  bool addTo(Outcome& outcome) const {
    outcome = {outcome.declined | declined() << first_,
               outcome.taken | (taken_ & active_) << first_, whenTaken_, otherwise_};
    return branches_;
  }

  Generation generation() const { return frame_.generation; }

  // Operands.

  std::uint32_t immediate(unsigned index) const { return operand(index).value; }
  Broadcast broadcast(unsigned index) const { return operand(index).broadcast; }
  Words word(unsigned index, unsigned part = 0) const {
    return loadWords(slice(operand(index).value, part));
  }
  Words wordOrImmediate(unsigned index) const {
    return operand(index).isRegister ? word(index) : immediate(index);
  }
  std::uint32_t uniformWord(unsigned index) {
    const std::uint32_t leader = context_.words[operand(index).value + lowestLane(frame_.active)];
    decline(word(index) != leader);
    return leader;
  }

  void write(unsigned index, Words value, unsigned part = 0) const {
    put(value, slice(operand(index).destination, part));
  }
  void writeIf(Conditions condition, unsigned index, Words value) const {
    write(index, select(condition, value, word(index)));
  }

  // The registers that no operand names.

  Words get(Register r) const { return loadWords(slice(0, r)); }
  void set(Register r, Words value) const { put(value, slice(0, r)); }
  void setIf(Conditions condition, Register r, Words value) const {
    set(r, select(condition, value, get(r)));
  }
  Words get(TileRegister r) const { return loadWords(slice(r)); }
  void set(TileRegister r, Words value) const { put(value, slice(r)); }

  // Rare values.

  Floats unlessRare(Conditions isRare, Floats ordinary, const auto&... /*exact*/) {
    decline(isRare);
    return ordinary;
  }
  static Floats intermediate(Floats value, const auto&... /*exact*/) { return value; }
  void raiseIf(Conditions condition, FpFlags /*flags*/) { decline(condition); }
  void expectNone(Conditions isRare) { decline(isRare); }

  Floats map(float (*function)(float), Floats x) const {
    alignas(64) std::array<float, kWidth> values;
    hn::Store(x.raw, FloatTag(), values.data());
    forEachLane(active_, [&](unsigned lane) { values[lane] = function(values[lane]); });
    return hn::Load(FloatTag(), values.data());
  }

  // Memory. Where every tile has the same address, a word is one row, and moves as a register does.

  struct Port {
    Words address;
    std::uint8_t bytes;
    std::uint32_t* slice;  // Of the first word, in the usual variant.
  };

  template <std::same_as<DataAccess<Words>>... Accesses>
  std::array<Port, sizeof...(Accesses)> claim(Accesses... accesses) {
    constexpr unsigned kCount = sizeof...(Accesses);
    if constexpr (Usual) {
      std::array addresses{sharedAddress(accesses)...};
      forEachPair<kCount>([&](unsigned i, unsigned j) {
        if (elementOf(addresses[i]) == elementOf(addresses[j])) declineAll();
      });
      unsigned i = 0;
      return {Port{accesses.address, accesses.bytes, sliceAt(addresses[i++], accesses.bytes)}...};
    } else {
      std::array addresses{accesses.address...};
      declined_ |=
          (unsafeLanes(frame_, accesses.address, accesses.bytes, accesses.interleavedOnly) | ...);
      forEachPair<kCount>(
          [&](unsigned i, unsigned j) { declined_ |= clashingLanes(addresses[i], addresses[j]); });
      return {Port{accesses.address, accesses.bytes, nullptr}...};
    }
  }

  template <unsigned Count>
  std::array<Words, Count> load(const Port& port) {
    const std::uint32_t* from = declinedAny() ? context_.words.data() : port.slice;
    if constexpr (!Usual) {
      log(port, false);
      from = gather(frame_, first_, lanes(), port.address, Count);
    }
    auto words = generate<Count>([&](std::size_t i) { return loadWords(from + i * kLanes); });
    if (port.bytes < 4)
      words[0] = words[0] >> ((port.address & 3) << 3) & ((1U << 8 * port.bytes) - 1);
    return words;
  }

  template <std::size_t Count>
  void store(const Port& port, const std::array<Words, Count>& words) {
    if constexpr (Usual) {
      if (declinedAny()) return;  // The port then has no slice.
      unroll<Count>([&](std::size_t i) { put(words[i], port.slice + i * kLanes); });
    } else {
      log(port, true);
      scatter(frame_, first_, lanes(), port.address, Count, words[0], words[Count - 1]);
    }
  }

  // Units.

  Draws draw(unsigned bitsUsed) {
    if constexpr (!Usual) return drawAndCount(frame_, context_, first_, lanes(), bitsUsed);
    if (!frame_.hasUsualUnits) declineAll();
    return declinedAny() ? Draws{0, 0} : drawFrom(context_, first_, active_, {});
  }
  GeneratorStates generator() const {
    return {loadPairs(context_.s0.data() + first_), loadPairs(context_.s1.data() + first_)};
  }
  void setGenerator(Pairs s0, Pairs s1) const {
    if (Usual && declinedAny()) return;
    storePairs(s0, context_.s0.data() + first_, lanes());
    storePairs(s1, context_.s1.data() + first_, lanes());
  }

  template <unsigned LaneBits>
  std::array<Words, 2> mask(const std::array<Words, 2>& value, Words probability) {
    constexpr unsigned kCount = 64 / LaneBits;
    const unsigned bits = designs().rmask.bits;
    const Words threshold = probability & (kMaskProbabilityBits & ~0U << (16 - bits));
    const Pairs r0 = draw(kCount * bits).r0;
    const std::array fields{lowWord(r0), highWord(r0)};
    const auto isKept = generate<kCount>([&](unsigned lane) {
      return lessSigned(fields[lane * LaneBits / 32] >> lane * LaneBits % 32 & 0xFFFF, threshold);
    });
    if (UnitActivity* units = Usual ? nullptr : frame_.units) {
      unsigned cleared = 0;
      unroll<kCount>([&](unsigned lane) { cleared += countLanes(!isKept[lane]); });
      units->maskLanes += std::uint64_t{kCount} * std::popcount(lanes());
      units->lanesCleared += cleared;
    }
    return generate<2>([&](unsigned part) {
      if constexpr (LaneBits == 32) {
        return select(isKept[part], value[part], 0);
      } else {
        return select(isKept[2 * part], value[part] & 0xFFFF, 0) |
               select(isKept[2 * part + 1], value[part] & 0xFFFF0000, 0);
      }
    });
  }

  /// If any lane does, the others are declined.
  bool roundsStochastically() {
    const Conditions isStochastic = (get(reg::kFpControl) & kFpStochasticRounding) != 0;
    if (!operands_.mayRound || (lanesOf(isStochastic) & active_) == 0) return false;
    decline(!isStochastic);
    frame_.tally->noteStochasticRounding();
    return true;
  }

  template <std::size_t Count>
  std::array<Words, Count> roundToHalves(const std::array<Floats, Count>& values) {
    Words largest = 0;
    unroll<Count>([&](unsigned i) { largest = greater(largest, bitsOf(magnitude(values[i]))); });
    decline(lessSigned(semantics::bitsOf(kHalfMax), largest));

    const bool anyStochastic = roundsStochastically();
    if (Usual && !frame_.hasUsualUnits) declineAll();
    const auto halves = anyStochastic
                            ? roundStochastically(values)
                            : generate<Count>([&](unsigned i) { return narrowToHalf(values[i]); });
    if (!Usual && frame_.units != nullptr) countRounding(values, halves, anyStochastic);
    return halves;
  }

  template <MatrixInput Type>
  Terms multiply(MatrixShape shape, std::array<unsigned, 2> columns, std::array<Words, 2> input) {
    Terms terms;
    if constexpr (Type == MatrixInput::Float) {
      shape.forEachUnit([&](unsigned set, unsigned unit) {
        const Floats weight =
            flushOperand(floatOf(loadWeights(frame_, first_, unit, columns[set])));
        terms[unit] = flush(flushOperand(floatOf(input[set])) * weight);
      });
    } else {
      declined_ |=
          dotProducts<Type>(frame_, context_, first_, shape, columns[0], input[0], input[1], terms);
    }
    return terms;
  }

  // Control.

  Address nextAddress() const { return operands_.next; }
  bool isExecutable(Address address) const { return frame_.group->memoryMap.isExecutable(address); }
  void continueWith(Flow flow) {
    branches_ = true;
    otherwise_ = flow;
  }
  void branch(Conditions isTaken, Flow taken, Flow otherwise = {}) {
    taken_ = lanesOf(isTaken);
    whenTaken_ = taken;
    continueWith(otherwise);
  }
  void exit(Conditions status) {
    set(TileRegister::ExitFailed, select(status, get(TileRegister::ExitFailed), 1));
    continueWith({Flow::Kind::Exit});
  }
  void fault(Fault /*fault*/) { declineAll(); }

  /// Only a worker's number is read often enough to be worth having here.
  Words readCsr(unsigned index) {
    const auto worker = static_cast<std::uint32_t>(&context_ - frame_.group->contexts.data());
    if (index != csr::kWorkerStatus || worker == indexOf(ContextId::Supervisor)) declineAll();
    return worker;
  }

 private:
  const KernelOperands::Operand& operand(unsigned index) const { return operands_.operands[index]; }
  std::uint32_t* slice(std::size_t start, std::size_t row) const {
    return context_.words.data() + first_ + start + row * kLanes;
  }
  std::uint32_t* slice(TileRegister r) const {
    return frame_.group->shared.row(indexOf(r)) + first_;
  }

  void decline(Conditions condition) {
    rare_ = mayBeRare_ ? rare_ || condition : condition;
    mayBeRare_ = true;
  }
  LaneMask declined() const { return (declined_ | (mayBeRare_ ? lanesOf(rare_) : 0)) & active_; }
  void declineAll() { declined_ = kWholeSlice; }
  /// Those that execute the instruction.
  LaneMask lanes() const { return Usual ? active_ : writable_ & ~declined(); }
  void put(Words value, std::uint32_t* slice) const {
    if (!Usual) return storeLanes(WordTag(), value.raw, slice, lanes());
    if (HWY_LIKELY(!declinedAny())) storeWords(value, slice, active_);
  }
  UnitDesigns designs() const { return Usual ? UnitDesigns{} : frame_.designs; }
  unsigned countLanes(Conditions condition) const {
    return std::popcount(lanesOf(condition) & lanes());
  }

  template <unsigned Count>
  static void forEachPair(auto function) {
    unroll<Count*(Count - 1) / 2>([&](unsigned pair) { function(pair, (pair + 1) % Count); });
  }

  /// It declines unless all the lanes have one address, which is safe.
  Address sharedAddress(const DataAccess<Words>& access) {
    const Address address = wordInLane(access.address, lowestLane(active_));
    decline(access.address != address);
    if (HWY_UNLIKELY(address % access.bytes != 0 ||
                     address - frame_.firstSafe >= frame_.unloggedBytes ||
                     (access.interleavedOnly && address < kInterleavedBase))) {
      declineAll();
    }
    return address;
  }

  std::uint32_t* sliceAt(Address address, unsigned bytes) const {
    if (declinedAny()) return nullptr;
    // The host's own prefetcher gives up at each 4 KiB page, which is only 256 bytes of a tile.
    constexpr std::size_t kWordsAhead = 48;
    std::uint32_t* slice =
        frame_.memory + std::size_t{(address - kMemoryBase) / 4} * kLanes + first_;
    if (first_ == 0 && (bytes >= 8 || operands_.isStream)) {
      for (unsigned byte = 0; byte < bytes; byte += 4) {
        __builtin_prefetch(slice + (kWordsAhead + byte / 4) * kLanes);
      }
    }
    return slice;
  }

  void log(const Port& port, bool isStore) {
    if (frame_.log == nullptr) return;
    logAccess(frame_, logged_++, first_, port.address, port.bytes, isStore);
  }

  template <std::size_t Count>
  std::array<Words, Count> roundStochastically(const std::array<Floats, Count>& values) {
    const Draws bits = draw(0);
    const std::array low{lowWord(bits.r0), highWord(bits.r0)};
    const Words top = lowWord(bits.r1);
    const RoundingDesign design = designs().rounding;
    return generate<Count>([&](unsigned i) {
      const Words noise = (low[i / 2] >> i % 2 * 16 & 0xFFFF) | (top >> 8 * i & 0xFF) << 16;
      return halfSign(values[i]) | semantics::halfMagnitude(bitsOf(values[i]), noise, design);
    });
  }

  template <std::size_t Count>
  void countRounding(const std::array<Floats, Count>& values,
                     const std::array<Words, Count>& halves, bool isStochastic) const {
    unsigned up = 0;
    unsigned down = 0;
    Words bitsUsed = 0;
    unroll<Count>([&](unsigned i) {
      const Floats rounded = magnitude(widenHalf(halves[i]));
      up += countLanes(rounded > magnitude(values[i]));
      down += countLanes(rounded < magnitude(values[i]));
      bitsUsed = bitsUsed + semantics::noiseBitsUsed(bitsOf(values[i]), frame_.designs.rounding);
    });
    UnitActivity& units = *frame_.units;
    units.roundingLanes += Count * std::popcount(lanes());
    units.roundedUp += up;
    units.roundedDown += down;
    if (!isStochastic) return;
    bitsUsed = select({maskOf(WordTag(), lanes())}, bitsUsed, 0);
    bitsUsed = lesser(bitsUsed, bitsInDraw(frame_.designs.generator));
    units.bitsUsed += hn::GetLane(hn::SumOfLanes(WordTag(), bitsUsed.raw));
  }

  const KernelOperands& operands_;
  Frame& frame_;
  ContextState& context_;
  unsigned first_;  // The group's lane that is the slice's lane 0.
  LaneMask active_;
  LaneMask writable_;
  // The declined lanes, in whichever form they came.
  LaneMask declined_ = 0;
  Conditions rare_{};
  bool mayBeRare_ = false;

  unsigned logged_ = 0;

  bool branches_ = false;
  LaneMask taken_ = 0;
  Flow whenTaken_;
  Flow otherwise_;
};

}  // namespace tilesim::TILESIM_INSTRUCTION_SET
