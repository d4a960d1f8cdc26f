// Vector kernels for loads and stores. Where every tile uses the same address, as it usually
// does, a word of memory is one row, and moves as a register does.

#if defined(TILESIM_KERNELS_MEMORY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILESIM_KERNELS_MEMORY_INL
#undef TILESIM_KERNELS_MEMORY_INL
#else
#define TILESIM_KERNELS_MEMORY_INL
#endif

#include "lockstep/kernels/slice-inl.hpp"
#include "tilesim/isa/packed_pointers.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilesim::HWY_NAMESPACE {

namespace memory {

/// How far ahead of a stream to fetch the host's cache lines, in tile bytes: 3 KiB of the host's.
inline constexpr Address kLookAhead = 192;

/// A local copy of what every access needs, which the stores then cannot be thought to change.
struct Reach {
  HWY_INLINE explicit Reach(const Frame& frame)
      : words(frame.group->words), firstSafe(frame.firstSafe), safeBytes(frame.safeBytes) {}

  template <unsigned Bytes>
  HWY_INLINE bool isSafe(Address address) const {
    return address % Bytes == 0 && address - firstSafe < safeBytes;
  }

  std::uint32_t* words;
  Address firstSafe;
  std::uint32_t safeBytes;
};

/// An access at the same address in every lane.
class SharedAddress {
 public:
  HWY_INLINE SharedAddress(const Reach& reach, Address address)
      : address_(address), row_(reach.words + std::size_t{(address - kMemoryBase) / 4} * kLanes) {}

  HWY_INLINE WordVector addresses(const Slice& /*s*/) const { return splat(address_); }
  HWY_INLINE WordVector load(const Slice& s, unsigned word) const { return s.load(row(word)); }
  HWY_INLINE void store(const Slice& s, unsigned word, WordVector value) const {
    s.store(row(word), value);
  }

  /// The host's own prefetcher gives up at each 4 KiB page, which is only 256 bytes of a tile.
  template <unsigned Bytes>
  HWY_INLINE void fetchAhead() const {
    for (unsigned byte = 0; byte < Bytes; byte += 4)
      __builtin_prefetch(row((kLookAhead + byte) / 4));
  }

 private:
  HWY_INLINE std::uint32_t* row(unsigned word) const { return row_ + std::size_t{word} * kLanes; }

  Address address_;
  std::uint32_t* row_;
};

/// An access at a different address in each lane.
class ScatteredAddresses {
 public:
  HWY_INLINE explicit ScatteredAddresses(const Row<Address>& addresses) : addresses_(addresses) {}

  HWY_INLINE WordVector addresses(const Slice& s) const { return s.load(addresses_.data()); }

  HWY_INLINE WordVector load(const Slice& s, unsigned word) const {
    return GatherIndex(Words(), s.frame().group->words, indices(s, word));
  }
  HWY_INLINE void store(const Slice& s, unsigned word, WordVector value) const {
    const WordVector merged = s.isWhole() ? value : IfThenElse(s.active(), value, load(s, word));
    ScatterIndex(merged, Words(), s.frame().group->words, indices(s, word));
  }

 private:
  /// A paused lane is pointed at its own first word.
  HWY_INLINE Vec<Integers> indices(const Slice& s, unsigned word) const {
    const WordVector first = ShiftRight<2>(Sub(addresses(s), splat(kMemoryBase)));
    const WordVector row = IfThenElseZero(s.active(), Add(first, splat(word)));
    return asSigned(Add(ShiftLeft<std::countr_zero(kLanes)>(row), Iota(Words(), s.lane())));
  }

  const Row<Address>& addresses_;
};

// What to move. `Place` is one of the two classes above.

template <unsigned Bytes>
struct LoadWords {
  static constexpr unsigned kBytes = Bytes;

  template <typename Place>
  static HWY_INLINE void move(const Slice& s, const Place& place) {
    for (unsigned word = 0; word < Bytes / 4; ++word) s.write(0, place.load(s, word), word);
  }
};

template <unsigned Bytes>
struct StoreWords {
  static constexpr unsigned kBytes = Bytes;

  template <typename Place>
  static HWY_INLINE void move(const Slice& s, const Place& place) {
    for (unsigned word = 0; word < Bytes / 4; ++word) place.store(s, word, s.word(0, word));
  }
};

enum class Extend : std::uint8_t { Zero, Sign, Copy };

template <unsigned Bytes, Extend How>
struct LoadPart {
  static constexpr unsigned kBytes = Bytes;

  template <typename Place>
  static HWY_INLINE void move(const Slice& s, const Place& place) {
    constexpr int kSpare = 32 - 8 * Bytes;
    const WordVector offset = ShiftLeft<3>(And(place.addresses(s), splat(3)));
    const WordVector top = ShiftLeft<kSpare>(Shr(place.load(s, 0), offset));
    if constexpr (How == Extend::Zero) s.write(0, ShiftRight<kSpare>(top));
    if constexpr (How == Extend::Sign) s.write(0, asWords(ShiftRight<kSpare>(asSigned(top))));
    if constexpr (How == Extend::Copy) s.write(0, Or(top, ShiftRight<kSpare>(top)));
  }
};

enum class Mode : std::uint8_t { Indexed, Stepped };

template <unsigned Bytes>
HWY_INLINE WordVector scaledOffset(const Slice& s) {
  return ShiftLeft<std::countr_zero(Bytes)>(s.wordOrImmediate(3));
}

template <typename Transfer, Mode How, typename Place>
HWY_INLINE void transfer(const Slice& s, const Place& place) {
  const WordVector advanced = Add(s.word(2), scaledOffset<Transfer::kBytes>(s));
  Transfer::move(s, place);
  if constexpr (How == Mode::Stepped) s.write(2, advanced);
}

template <unsigned Bytes, Mode How>
HWY_INLINE WordVector addressesOf(const Slice& s) {
  const WordVector base = Add(s.word(1), s.word(2));
  return How == Mode::Indexed ? Add(base, scaledOffset<Bytes>(s)) : base;
}

/// Any context, at any addresses. Returns false if one may fault.
template <typename Transfer, Mode How>
HWY_NOINLINE bool accessScattered(const Operands& operands, Frame& frame, ContextState& context) {
  const auto slice = [&](unsigned lane) HWY_ATTR {
    return Slice(operands, frame, frame.active == kAllLanes, context, lane);
  };
  alignas(64) Row<Address> addresses;
  for (unsigned lane = 0; lane < kLanes; lane += kWidth) {
    Store(addressesOf<Transfer::kBytes, How>(slice(lane)), Words(), addresses.data() + lane);
  }
  const Reach reach(frame);
  bool safe = true;
  forEachLane(frame.active, [&](unsigned lane) HWY_ATTR {
    safe &= reach.isSafe<Transfer::kBytes>(addresses[lane]);
  });
  for (unsigned lane = 0; safe && lane < kLanes; lane += kWidth) {
    transfer<Transfer, How>(slice(lane), ScatteredAddresses(addresses));
  }
  return safe;
}

/// Runs the leading contexts in which all the lanes have one safe address, and returns how many.
template <typename Transfer, Mode How, bool Whole>
HWY_INLINE unsigned accessShared(const Operands& shared, Frame& frame, Convoy convoy) {
  constexpr unsigned kBytes = Transfer::kBytes;
  const Operands operands = shared;
  const Reach reach(frame);
  const unsigned leader = Whole ? 0 : frame.leader;
  unsigned done = 0;
  for (ContextState& context : convoy) {
    const auto slice = [&](unsigned lane)
                           HWY_ATTR { return Slice(operands, frame, Whole, context, lane); };
    const WordVector leading = addressesOf<kBytes, How>(slice(leader / kWidth * kWidth));
    const Address first = Whole ? GetLane(leading) : ExtractLane(leading, leader % kWidth);
    bool scattered = false;
    for (unsigned lane = 0; lane < kLanes; lane += kWidth) {
      scattered |= slice(lane).any(Ne(addressesOf<kBytes, How>(slice(lane)), splat(first)));
    }
    if (HWY_UNLIKELY(scattered || !reach.isSafe<kBytes>(first))) break;

    const SharedAddress place(reach, first);
    // Single indexed words are mostly a vertex's fields, not a stream.
    if constexpr (How == Mode::Stepped || kBytes == 8) place.fetchAhead<kBytes>();
    for (unsigned lane = 0; lane < kLanes; lane += kWidth)
      transfer<Transfer, How>(slice(lane), place);
    ++done;
  }
  return done;
}

/// All that the quickest way leaves, out of line so that it need save no registers.
template <typename Transfer, Mode How>
HWY_NOINLINE unsigned accessRest(const Operands& operands, Frame& frame, Convoy convoy,
                                 unsigned done) {
  for (;; ++done) {
    done += accessShared<Transfer, How, false>(operands, frame, convoy.subspan(done));
    if (done == convoy.size() || !accessScattered<Transfer, How>(operands, frame, convoy[done])) {
      return done;
    }
  }
}

template <typename Transfer, Mode How>
unsigned access(const Operands& operands, Address /*next*/, Frame& frame, Convoy convoy) {
  const unsigned done =
      frame.active == kAllLanes ? accessShared<Transfer, How, true>(operands, frame, convoy) : 0;
  return done == convoy.size() ? done : accessRest<Transfer, How>(operands, frame, convoy, done);
}

/// `ldst64pace`, where the tiles agree on the pointers and strides.
inline unsigned loadStorePaced(const Operands& shared, Address /*next*/, Frame& frame,
                               Convoy convoy) {
  const Operands operands = shared;
  const bool whole = frame.active == kAllLanes;
  const Reach reach(frame);
  unsigned done = 0;
  for (ContextState& context : convoy) {
    const std::uint32_t low = context.row(operands[2].value)[frame.leader];
    const std::uint32_t high = context.row(operands[2].value + 1)[frame.leader];
    const std::uint32_t strides = context.row(operands[3].value)[frame.leader];
    for (unsigned lane = 0; lane < kLanes; lane += kWidth) {
      const Slice s(operands, frame, whole, context, lane);
      const WordVector differences =
          Or3(Xor(s.word(2, 0), splat(low)), Xor(s.word(2, 1), splat(high)),
              Xor(s.word(3), splat(strides)));
      if (s.any(Ne(differences, splat(0)))) return done;
    }
    PackedPointers packed = PackedPointers::unpack(low, high);
    const Address from = packed.pointers[0];
    const Address to = packed.pointers[2];
    if (!reach.isSafe<8>(from) || !reach.isSafe<8>(to) || elementOf(from) == elementOf(to)) break;
    packed.advance(0, operands[4].value % 4, strides);
    packed.advance(2, operands[4].value / 4, strides);

    const SharedAddress source(reach, from);
    const SharedAddress destination(reach, to);
    source.fetchAhead<8>();
    destination.fetchAhead<8>();
    for (unsigned lane = 0; lane < kLanes; lane += kWidth) {
      const Slice s(operands, frame, whole, context, lane);
      for (unsigned word = 0; word < 2; ++word) destination.store(s, word, s.word(1, word));
      LoadWords<8>::move(s, source);
      s.write(2, splat(packed.low()), 0);
      s.write(2, splat(packed.high()), 1);
    }
    ++done;
  }
  return done;
}

HWY_INLINE void packPointers(const Slice& s) {
  const WordVector mask = splat(PackedPointers::kMask);
  const WordVector third = And(s.word(3), mask);
  const WordVector low = Or(And(s.word(1), mask), ShiftLeft<21>(third));
  const WordVector high = Or(And(s.word(2), mask), ShiftLeft<21>(ShiftRight<11>(third)));
  s.write(0, low, 0);
  s.write(0, high, 1);
}

template <typename Transfer>
void addBothModes(KernelTable& table, std::string_view indexed, std::string_view stepped) {
  table.main.push_back({indexed, access<Transfer, Mode::Indexed>});
  table.main.push_back({stepped, access<Transfer, Mode::Stepped>});
}

inline void addKernels(KernelTable& table) {
  addBothModes<LoadPart<1, Extend::Zero>>(table, "ldz8", "ldz8step");
  addBothModes<LoadPart<1, Extend::Sign>>(table, "lds8", "lds8step");
  addBothModes<LoadPart<2, Extend::Zero>>(table, "ldz16", "ldz16step");
  addBothModes<LoadPart<2, Extend::Sign>>(table, "lds16", "lds16step");
  addBothModes<LoadPart<2, Extend::Copy>>(table, "ldb16", "ldb16step");
  addBothModes<LoadWords<4>>(table, "ld32", "ld32step");
  addBothModes<LoadWords<8>>(table, "ld64", "ld64step");
  addBothModes<StoreWords<4>>(table, "st32", "st32step");
  addBothModes<StoreWords<8>>(table, "st64", "st64step");
  table.main.push_back({"ldst64pace", loadStorePaced});
  table.main.push_back({"tapack", onMain<packPointers>});
}

}  // namespace memory

}  // namespace tilesim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
