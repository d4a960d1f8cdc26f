#include "verify/mismatch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include <fmt/core.h>

#include "tilesim/isa/half.hpp"
#include "verify/ledger.hpp"

namespace tilesim {
namespace {

/// "1.5 (0x3e00)"
std::string describeElement(Type type, std::span<const std::byte> elements, std::size_t index) {
  HostArray element(type, {});
  std::memcpy(element.bytes().data(), &elements[index * sizeOf(type)], sizeOf(type));
  return fmt::format("{} (0x{:0{}x})", element.text(0), element.bits(0), 2 * sizeOf(type));
}

/// Finds what gave a few bytes their last value. That need not be the last store to cover them,
/// which may only have put them back while it wrote the rest of their word.
class StoreWatch final : public Observer {
 public:
  StoreWatch(Engine& engine, TileAddress place, unsigned bytes)
      : code_(engine.code()), view_(engine.tile(place.tile)), place_(place), bytes_(bytes) {
    hasChanged();
  }

  Interest interestIn(TileId tile) const override { return {.issues = tile == place_.tile}; }

  void onIssue(const IssueEvent& event) override {
    for (const MemoryAccess& access : event.effects.memory) {
      if (!access.isStore || access.address >= place_.address + bytes_ ||
          access.address + access.bytes <= place_.address) {
        continue;
      }
      const bool changes = hasChanged();
      if (!changes && account_) continue;
      const Site site{event.tile, event.context, event.cycle, &*event.bundle.main};
      account_ = fmt::format("it was stored{} by {}", changes ? "" : ", unchanged,",
                             describe(site, code_));
    }
  }

  void onPhase(const PhaseEvent& event) override {
    if (event.phase != Phase::Exchange || !hasChanged()) return;
    account_ = fmt::format("it came to tile {} in the exchange '{}', by cycle {}",
                           indexOf(place_.tile), event.name, event.end);
  }

  std::string account() const {
    return account_.value_or(fmt::format("nothing wrote it, on tile {}", indexOf(place_.tile)));
  }

 private:
  bool hasChanged() {
    const std::uint64_t before = value_;
    view_.read(place_.address, std::as_writable_bytes(std::span(&value_, 1)).first(bytes_));
    return value_ != before;
  }

  const Program& code_;
  TileView view_;
  TileAddress place_;
  unsigned bytes_;
  std::uint64_t value_ = 0;
  std::optional<std::string> account_;
};

/// A long double holds any 64-bit integer.
long double valueOfElement(Type type, std::span<const std::byte> elements, std::size_t index) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &elements[index * sizeOf(type)], sizeOf(type));
  if (type == Type::Half) return halfToFloat(static_cast<HalfBits>(bits));
  if (type == Type::Float) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (!isSignedInteger(type)) return static_cast<long double>(bits);
  const unsigned spare = 64 - 8 * sizeOf(type);
  return static_cast<long double>(static_cast<std::int64_t>(bits << spare) >> spare);
}

/// The elements that are too far off, and the furthest of them.
struct Excesses : Differences {
  std::size_t worst = 0;
  long double worstError = 0;
};

Excesses findExcesses(const HostArray& actual, const Expectation& expected) {
  const auto [relative, absolute] = *expected.tolerance;
  Excesses found;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const long double have = valueOfElement(actual.type(), actual.bytes(), i);
    const long double want = expected.originals.empty()
                                 ? valueOfElement(expected.type, expected.bytes, i)
                                 : expected.originals[i];
    if (have == want || (std::isnan(have) && std::isnan(want))) continue;
    const bool areFinite = std::isfinite(have) && std::isfinite(want);
    const long double error = areFinite ? std::abs(have - want) : HUGE_VALL;
    if (areFinite && error <= absolute + relative * std::abs(want)) continue;
    if (found.count++ == 0) found.first = i;
    if (error <= found.worstError) continue;
    found.worst = i;
    found.worstError = error;
  }
  return found;
}

void scrambleWorker(const TileView& tile, ContextId worker, std::mt19937_64& noise, Filler kind) {
  // It signals as a float, and its low half does as a half.
  constexpr std::uint32_t kSignallingNan = 0x7F807C01;
  for (const auto& [first, end] : {std::pair{reg::m(0), reg::kWorkerBase},
                                   {reg::a(0), reg::a(8)},
                                   {reg::accumulator(0), reg::kFpStatus}}) {
    const bool isNan = kind == Filler::SignallingNans && first != reg::m(0);
    for (Register r = first; r < end; ++r)
      tile.reg(worker, r) = isNan ? kSignallingNan : static_cast<std::uint32_t>(noise());
  }
  std::array<std::uint64_t, kWorkerScratchBytes / sizeof(std::uint64_t)> scratch{};
  std::ranges::generate(scratch, std::ref(noise));
  tile.write(tile.reg(worker, reg::kWorkerBase), std::as_bytes(std::span(scratch)));
}

}  // namespace

Differences findDifferences(std::span<const std::byte> a, std::span<const std::byte> b,
                            std::size_t itemBytes) {
  Differences found;
  if (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0) return found;
  for (std::size_t at = 0; at < a.size(); at += itemBytes) {
    if (std::memcmp(&a[at], &b[at], itemBytes) == 0) continue;
    if (found.count++ == 0) found.first = at / itemBytes;
  }
  return found;
}

std::optional<Mismatch> compareElements(const Engine& engine, const Tensor& tensor,
                                        const HostArray& actual, const Expectation& expected) {
  const Type type = actual.type();
  const Excesses found =
      expected.tolerance ? findExcesses(actual, expected)
                         : Excesses{findDifferences(actual.bytes(), expected.bytes, sizeOf(type))};
  if (found.count == 0) return std::nullopt;
  const std::size_t first = found.first;
  const std::size_t replica = first / tensor.numElements();
  std::string text = fmt::format(
      "element {}{} is {}, and {} has {}; {} of {} elements differ", first,
      actual.size() > tensor.numElements() ? fmt::format(", on replica {},", replica) : "",
      describeElement(type, actual.bytes(), first), expected.authority,
      expected.originals.empty() ? describeElement(expected.type, expected.bytes, first)
                                 : fmt::format("{}", expected.originals[first]),
      found.count, actual.size());
  if (expected.tolerance) {
    text += fmt::format(" by more than the tolerance, and element {} most, by {:.3g}", found.worst,
                        static_cast<double>(found.worstError));
  }
  return Mismatch{text, engine.addressOf(tensor.flatten()[first % tensor.numElements()]),
                  sizeOf(type), replica};
}

std::string findLastStore(const Mismatch& mismatch, Engine& engine,
                          const std::function<void()>& run) {
  StoreWatch watch(engine, mismatch.place.value(), mismatch.bytes);
  engine.attach(watch);
  run();
  return watch.account();
}

void scrambleWorkers(Engine& engine, const Target& target, std::uint64_t seed, Filler kind) {
  std::mt19937_64 noise(seed);
  for (unsigned tile = 0; tile < target.tiles; ++tile) {
    for (unsigned worker = 0; worker < target.workers; ++worker) {
      scrambleWorker(engine.tile(TileId{tile}), workerId(worker), noise, kind);
    }
  }
}

Guards::Guards(const Graph& graph, Engine& engine, std::size_t replica, const Tensor& output,
               bool isOverwritten, Filler kind)
    : engine_(engine), type_(output.elementType()), kind_(kind), replica_(replica) {
  const Tensor flat = output.flatten();
  for (const std::vector<Interval>& intervals : graph.getTileMappingInMemoryOrder(output)) {
    if (intervals.empty()) continue;
    const auto [tile, begin] = engine.addressOf(flat[intervals.front().begin]);
    const Address last = engine.addressOf(flat[intervals.back().end - 1]).address;
    const Part& part = parts_.emplace_back(Part{tile, begin, last + sizeOf(output.elementType())});

    std::vector<std::byte> noise(part.end - part.begin + 2 * kGuardBytes);
    for (Address i = 0; i < noise.size(); ++i) noise[i] = noiseAt(part.begin - kGuardBytes + i);
    const std::span inside = std::span(noise).subspan(kGuardBytes, part.end - part.begin);
    if (!isOverwritten) engine.tile(tile).read(part.begin, inside);
    engine.tile(tile).write(part.begin - kGuardBytes, noise);
  }
}

/// Any bits are never zero, and differ in neighbouring bytes, so that swapping halves shows too.
std::byte Guards::noiseAt(Address address) const {
  if (kind_ == Filler::Zeros) return {};
  if (kind_ == Filler::SignallingNans) {
    if (type_ == Type::Half && address % 2 == 1) return std::byte{0x7C};
    if (type_ == Type::Float && address % 4 >= 2)
      return address % 4 == 2 ? std::byte{0x80} : std::byte{0x7F};
  }
  return static_cast<std::byte>(address * 37 % 251 + 1);
}

std::optional<Mismatch> Guards::findDamage(std::string_view name) const {
  for (const Part& part : parts_) {
    for (const Address start : {part.begin - kGuardBytes, part.end}) {
      std::array<std::byte, kGuardBytes> found{};
      engine_.tile(part.tile).read(start, found);
      for (Address i = 0; i < kGuardBytes; ++i) {
        if (found[i] == noiseAt(start + i)) continue;
        return Mismatch{fmt::format("on tile {}, byte {} {} {} was changed from {:#04x} to {:#04x}",
                                    indexOf(part.tile), start == part.end ? i + 1 : kGuardBytes - i,
                                    start == part.end ? "after" : "before", name,
                                    std::to_integer<unsigned>(noiseAt(start + i)),
                                    std::to_integer<unsigned>(found[i])),
                        TileAddress{part.tile, start + i}, 1, replica_};
      }
    }
  }
  return std::nullopt;
}

}  // namespace tilesim
