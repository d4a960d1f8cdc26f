#include "verify/mismatch.hpp"

#include <cstring>

#include <fmt/core.h>

#include "check/site.hpp"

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

std::optional<std::string> describeDifferences(const HostArray& actual,
                                               std::span<const std::byte> expected,
                                               std::string_view authority) {
  const Type type = actual.type();
  const auto [first, count] = findDifferences(actual.bytes(), expected, sizeOf(type));
  if (count == 0) return std::nullopt;
  return fmt::format("element {} is {}, and {} has {}; {} of {} elements differ", first,
                     describeElement(type, actual.bytes(), first), authority,
                     describeElement(type, expected, first), count, actual.size());
}

std::optional<Mismatch> compareElements(const Engine& engine, const Tensor& tensor,
                                        const HostArray& actual,
                                        std::span<const std::byte> expected,
                                        std::string_view authority) {
  const std::optional<std::string> text = describeDifferences(actual, expected, authority);
  if (!text) return std::nullopt;
  const unsigned size = sizeOf(actual.type());
  const std::size_t first = findDifferences(actual.bytes(), expected, size).first;
  return Mismatch{*text, engine.addressOf(tensor.flatten()[first]), size};
}

std::string explain(const Mismatch& mismatch, Engine& fresh) {
  if (!mismatch.place) return mismatch.text;
  StoreWatch watch(fresh, *mismatch.place, mismatch.bytes);
  fresh.attach(watch);
  fresh.run();
  return fmt::format("{}; {}", mismatch.text, watch.account());
}

}  // namespace tilesim
