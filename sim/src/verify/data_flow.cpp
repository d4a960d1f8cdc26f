#include "verify/data_flow.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <random>
#include <span>
#include <tuple>

#include "tilesim/isa/execute.hpp"
#include "tilesim/isa/packed_pointers.hpp"

namespace tilesim {
namespace {

using Words = std::array<std::uint32_t, slot::kCount>;

/// The registers that hold a program's values, and that a launch leaves as they were.
bool holdsData(unsigned r) {
  return (r < reg::kFpStatus && reg::isWritable(static_cast<Register>(r))) || r == reg::kTas;
}

struct InstructionFlow {
  SlotSet writes;
  std::vector<Path> paths;

  Path& add(const Instruction& instruction, Slot from, Slot to, unsigned bit,
            std::uint32_t changed) {
    auto path = std::ranges::find_if(
        paths, [&](const Path& each) { return each.from == from && each.to == to; });
    if (path == paths.end()) path = paths.insert(path, {from, to, instruction.opcode->pipe});
    path->sources |= 1U << bit;
    path->results |= changed;
    path->resultsOfBit[bit] |= changed;
    return *path;
  }
};

/// A tile that runs one instruction at a time, on any values. Its draws never change.
class TrialTile final : Datapath, TileServices {
 public:
  struct Outcome {
    Words words;
    SlotSet writes;
    bool faulted;
  };

  TrialTile() : memory_((MemoryMap().end - kMemoryBase) / 4) {
    std::ranges::fill(shared_, 0x3C403C40);  // An ordinary weight in each format.
  }

  /// The `kLoaded` words go where the latest `aim` found that it loads.
  Outcome run(const Instruction& instruction, const Words& given) {
    for (std::size_t i = 0; i < loads_.size(); ++i) {
      memory_[(loads_[i] - kMemoryBase) / 4] = given[slot::kLoaded + i] << loads_[i] % 4 * 8;
    }
    Outcome outcome{given};
    const Effects effects = executeOn(instruction, outcome.words);
    outcome.faulted = static_cast<bool>(effects.fault);
    for (const RegisterWrite& write : effects.registers) {
      if (holdsData(write.reg)) outcome.writes.set(write.reg);
    }
    std::uint32_t& addresses = outcome.words[slot::kControl] = outcome.faulted ? kAllBits : 0;
    for (const MemoryAccess& access : effects.memory) {
      addresses = std::rotl(addresses, 5) ^ access.address;
      for (unsigned i = 0; access.isStore && 4 * i < access.bytes; ++i) {
        outcome.words[slot::kStored + i] = static_cast<std::uint32_t>(access.data[0] >> 32 * i);
        outcome.writes.set(slot::kStored + i);
      }
    }
    return outcome;
  }

  /// Returns how many words it loads.
  std::size_t aim(const Instruction& instruction, Words words) {
    loads_.clear();
    for (const MemoryAccess& access : executeOn(instruction, words).memory) {
      for (unsigned at = 0; !access.isStore && at < access.bytes; at += 4) {
        loads_.push_back(access.address + at);
      }
    }
    return loads_.size();
  }

 private:
  Effects executeOn(const Instruction& instruction, Words& words) {
    Bundle bundle{kMemoryBase};
    (instruction.opcode->pipe == Pipe::Main ? bundle.main : bundle.aux) = instruction;
    shared_[indexOf(TileRegister::WeightPointer)] = kInterleavedBase;
    const bool isOld = instruction.opcode->isOn(Generation::Ipu2);
    return execute(bundle, {.registers = {words.data(), 1},
                            .memory = {memory_.data(), 1},
                            .fetchFirst = kMemoryBase,
                            .fetchLast = kMemoryBase,
                            .datapath = *this,
                            .tile = *this,
                            .tileRegisters = {shared_.data(), 1},
                            .generation = isOld ? Generation::Ipu2 : Generation::Ipu21});
  }

  Draw draw() override { return {}; }
  GeneratorState generator() const override { return {}; }
  void setGenerator(GeneratorState /*state*/) override {}
  std::uint64_t mask(const MaskRequest& request, const Draw& bits) override {
    return request.value & keptLanes(request, bits, {});
  }
  RoundingResult round(const RoundingRequest& request, const Draw& bits) override {
    return roundToHalves(request, bits, {});
  }

  // The instructions that need these are never tried.
  std::optional<std::uint32_t> readCsr(unsigned /*index*/) override { return {}; }
  Fault writeCsr(unsigned /*index*/, std::uint32_t /*value*/) override { return {}; }
  void prepareWorker(Address /*vertexBase*/) override {}
  Fault prepareAllWorkers(Address /*vertexBase*/, std::uint32_t /*stride*/) override { return {}; }
  void recordExit(bool /*status*/) override {}

  std::vector<std::uint32_t> memory_;
  std::array<std::uint32_t, kTileRegisters> shared_{};
  std::vector<Address> loads_;
};

/// Finds one instruction's paths. It can miss one that only rare values take, but never invents
/// one.
class PathFinder {
 public:
  PathFinder(TrialTile& tile, const Instruction& instruction)
      : tile_(tile), instruction_(instruction), isMain_(instruction.opcode->pipe == Pipe::Main) {}

  InstructionFlow find() && {
    tile_.aim(instruction_, {});
    for (Words start : startingPoints()) {
      if (tile_.run(instruction_, start).faulted && !findAddresses(start, 0)) continue;
      const std::size_t loads = tile_.aim(instruction_, start);
      const TrialTile::Outcome usual = tile_.run(instruction_, start);
      flow_.writes |= usual.writes;
      const bool readsUnnamed = dependsOnUnnamed(start, usual);
      for (Slot from = 0; from < slot::kLoaded + loads; ++from) {
        const bool isRead =
            from < reg::accumulator(0) ? (instruction_.reads() >> from & 1) != 0 : readsUnnamed;
        if (from >= slot::kLoaded || (isRead && holdsData(from))) vary(start, usual, from);
      }
    }
    if (isMasking()) {
      for (Path& path : flow_.paths) path.isMasked = true;
    }
    return std::move(flow_);
  }

 private:
  std::uint32_t noise() { return static_cast<std::uint32_t>(random_()); }

  static Words filledWith(auto next) {
    Words words{};
    for (unsigned each = 0; each < slot::kStored; ++each) {
      if (holdsData(each) || each >= slot::kLoaded) words[each] = next();
    }
    return words;
  }

  /// Comparisons show their paths only near equal values, conditions only near zero, and floats
  /// only near ordinary values.
  std::vector<Words> startingPoints() {
    std::vector points = {Words{}, filledWith([] { return kAllBits; }),
                          filledWith([&] { return noise(); })};
    for (unsigned i = 0; !isMain_ && i < 4; ++i) {
      points.push_back(filledWith([&] { return (noise() & 0x83FF83FF) | 0x3C003C00; }));
    }
    for (const Operand& operand : std::span(instruction_.operands).subspan(1, 2)) {
      if (operand.registers != 1 || !holdsData(operand.value)) continue;
      points.emplace_back(filledWith([&] { return noise(); }))[operand.value] = 0;
    }
    if (const Operand& last = instruction_.operands[2]; !last.isRegister() && last.value != 0) {
      points.push_back(filledWith([&] { return last.value; }));
    }
    return points;
  }

  /// Gives values to the $m operands from that one on, with which no access faults.
  bool findAddresses(Words& words, unsigned index) {
    if (index == instruction_.form->size()) return !tile_.run(instruction_, words).faulted;
    const Operand& operand = instruction_.operands[index];
    if (!operand.isRegister() || operand.value > reg::kVertexBase ||
        !(*instruction_.form)[index].read) {
      return findAddresses(words, index + 1);
    }
    constexpr Address kApart = 2 * kElementBytes;
    const Address own = kInterleavedBase + index * kApart;
    if (operand.registers == 2) {
      const PackedPointers packed{{own, own + kApart, own + 2 * kApart}};
      words[operand.value] = packed.low();
      words[operand.value + 1] = packed.high();
      return findAddresses(words, index + 1);
    }
    // As no delta, a base, a delta into the next element, or an index that is scaled.
    return std::ranges::any_of(std::array{0U, own, 8U, own / 2, own / 4, own / 8, own / 16},
                               [&](Address value) {
                                 words[operand.value] = value;
                                 return findAddresses(words, index + 1);
                               });
  }

  /// On the accumulators or $TAS. Most instructions do not, which saves trying each.
  bool dependsOnUnnamed(Words words, const TrialTile::Outcome& usual) {
    for (Slot r = reg::accumulator(0); r < reg::kCount; ++r) {
      if (holdsData(r)) words[r] ^= noise() & 0x83FF83FF;
    }
    const TrialTile::Outcome outcome = tile_.run(instruction_, words);
    for (Slot to = 0; to < slot::kCount; ++to) {
      if (usual.writes[to] && outcome.words[to] != usual.words[to]) return true;
    }
    return false;
  }

  /// The aux pipe has no lane narrower than a byte, so there a byte at a time will do.
  void vary(const Words& start, const TrialTile::Outcome& usual, Slot from) {
    const unsigned grain = isMain_ ? 1 : 8;
    const SlotSet named = instruction_.writes();
    for (unsigned first = 0; first < 32; first += grain) {
      Words varied = start;
      varied[from] ^= (isMain_ ? 1 : (noise() & 0xFF) | 1) << first;
      const TrialTile::Outcome outcome = tile_.run(instruction_, varied);
      for (Slot to = outcome.faulted ? slot::kControl : 0; to < slot::kCount; ++to) {
        const std::uint32_t changed = outcome.words[to] ^ usual.words[to];
        if (changed == 0 || !(usual.writes[to] || named[to] || to == slot::kControl)) continue;
        for (unsigned bit = first; bit < first + grain; ++bit) {
          Path& path =
              flow_.add(instruction_, from, to, bit, isMain_ ? changed : wholeBytes(changed));
          path.isConditional |= from == to && !usual.writes[to];
        }
      }
    }
  }

  static std::uint32_t wholeBytes(std::uint32_t bits) {
    for (unsigned first = 0; first < 32; first += 8) {
      if ((bits >> first & 0xFF) != 0) bits |= 0xFFU << first;
    }
    return bits;
  }

  /// Whether it gives x & y, or x & ~y, of two registers.
  bool isMasking() {
    const auto& [result, x, y, third, fourth] = instruction_.operands;
    if (!x.isRegister() || !y.isRegister() || x.value == y.value) return false;
    if (!holdsData(x.value) || !holdsData(y.value)) return false;
    const Words words = filledWith([&] { return noise(); });
    const std::uint32_t given = tile_.run(instruction_, words).words[result.value];
    return given == (words[x.value] & words[y.value]) ||
           given == (words[x.value] & ~words[y.value]);
  }

  TrialTile& tile_;
  const Instruction& instruction_;
  bool isMain_;
  std::mt19937 random_;
  InstructionFlow flow_;
};

/// Every bit of the operands of a branch, a launch or a write to a CSR counts.
InstructionFlow flowOfControl(const Instruction& instruction) {
  InstructionFlow flow;
  const bool setsTas = writesCsr(instruction, csr::kTas);
  flow.writes[reg::kTas] = setsTas;
  for (Slot r = 0; r < reg::accumulator(0); ++r) {
    if (!holdsData(r)) continue;
    flow.writes[r] = (instruction.writes() >> r & 1) != 0;
    for (unsigned bit = 0; (instruction.reads() >> r & 1) != 0 && bit < 32; ++bit) {
      flow.add(instruction, r, setsTas ? reg::kTas : slot::kControl, bit, 1U << bit);
    }
  }
  return flow;
}

InstructionFlow flowOf(const Instruction& instruction) {
  if (instruction.opcode->has(trait::kNotInRepeat)) return flowOfControl(instruction);

  using OperandKey = std::tuple<std::uint32_t, std::uint8_t, Broadcast>;
  using Key = std::pair<const Opcode*, std::array<OperandKey, kMaxOperands>>;
  constexpr std::size_t kMostKept = 20'000;
  static std::mutex mutex;
  static std::map<Key, InstructionFlow> known;
  static TrialTile tile;

  Key key{instruction.opcode, {}};
  std::ranges::transform(instruction.operands, key.second.begin(), [](const Operand& operand) {
    return OperandKey(operand.value, operand.registers, operand.broadcast);
  });
  const std::scoped_lock lock(mutex);
  if (const auto found = known.find(key); found != known.end()) return found->second;
  if (known.size() == kMostKept) known.clear();
  return known[key] = PathFinder(tile, instruction).find();
}

}  // namespace

std::uint32_t Path::carry(std::uint32_t bits) const {
  bits &= sources;
  if (bits == sources) return results;
  std::uint32_t changed = 0;
  for (; bits != 0; bits &= bits - 1) changed |= resultsOfBit[std::countr_zero(bits)];
  return changed;
}

DataFlow::DataFlow(const Bundle& bundle) {
  for (const std::optional<Instruction>* half : {&bundle.main, &bundle.aux}) {
    if (!*half) continue;
    const InstructionFlow flow = flowOf(**half);
    writes |= flow.writes;
    paths.insert(paths.end(), flow.paths.begin(), flow.paths.end());
  }
  std::ranges::sort(paths, std::greater(),
                    [](const Path& path) { return std::pair(path.to, -path.from); });
  for (const Path& path : paths) reads.set(path.from);
  for (Slot each = 0; each < slot::kCount; ++each) {
    if (writes[each]) results.push_back(each);
  }
}

}  // namespace tilesim
