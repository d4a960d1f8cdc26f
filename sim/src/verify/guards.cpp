#include "verify/guards.hpp"

#include <array>

#include <fmt/core.h>

namespace tilesim {
namespace {

/// Never zero, and different in neighbouring bytes, so that swapping halves shows too.
std::byte noiseAt(Address address) { return static_cast<std::byte>(address * 37 % 251 + 1); }

}  // namespace

Guards::Guards(const Graph& graph, Engine& engine, const Tensor& output) : engine_(engine) {
  const Tensor flat = output.flatten();
  for (const std::vector<Interval>& intervals : graph.getTileMappingInMemoryOrder(output)) {
    if (intervals.empty()) continue;
    const auto [tile, begin] = engine.addressOf(flat[intervals.front().begin]);
    const Address last = engine.addressOf(flat[intervals.back().end - 1]).address;
    const Part& part = parts_.emplace_back(Part{tile, begin, last + sizeOf(output.elementType())});

    std::vector<std::byte> noise(part.end - part.begin + 2 * kGuardBytes);
    for (Address i = 0; i < noise.size(); ++i) noise[i] = noiseAt(part.begin - kGuardBytes + i);
    engine.tile(tile).write(part.begin - kGuardBytes, noise);
  }
}

std::optional<Mismatch> Guards::findDamage() const {
  for (const Part& part : parts_) {
    for (const Address start : {part.begin - kGuardBytes, part.end}) {
      std::array<std::byte, kGuardBytes> found{};
      engine_.tile(part.tile).read(start, found);
      for (Address i = 0; i < kGuardBytes; ++i) {
        if (found[i] == noiseAt(start + i)) continue;
        return Mismatch{
            fmt::format("on tile {}, byte {} {} the output was changed from {:#04x} to {:#04x}",
                        indexOf(part.tile), start == part.end ? i + 1 : kGuardBytes - i,
                        start == part.end ? "after" : "before",
                        std::to_integer<unsigned>(noiseAt(start + i)),
                        std::to_integer<unsigned>(found[i])),
            TileAddress{part.tile, start + i}};
      }
    }
  }
  return std::nullopt;
}

}  // namespace tilesim
