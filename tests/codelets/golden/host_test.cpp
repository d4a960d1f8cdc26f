#include <functional>
#include <stdexcept>

#include <gtest/gtest.h>

#include "tilesim/golden/elementwise.hpp"
#include "tilesim/golden/generic_format.hpp"
#include "tilesim/golden/random.hpp"

namespace tilesim::golden {
namespace {

/// One of each way that the work is divided, on enough elements for several threads.
std::vector<std::function<Array(Chip&)>> largeOperations() {
  constexpr std::size_t kElements = 100'005;
  const Layout layout = linearLayout(64, Type::Half, kElements);
  Chip source({.tiles = 64});
  Array x(Type::Half, {3, kElements / 3});
  std::ranges::copy(normal(source, Seed{1}, layout, Type::Half, 0, 1).bytes(), x.bytes().begin());
  const Array zero(Type::Half, {});
  const GenericFormat e4m3 = {.exponentBits = 4, .fractionBits = 3, .bias = 7};
  return {
      [=](Chip& chip) { return truncatedNormal(chip, std::nullopt, layout, Type::Half, 0, 1, 1); },
      [=](Chip& chip) { return dropout(chip, std::nullopt, layout, x, 0.8, 1.3); },
      [=](Chip& chip) { return exp(chip, x); },
      [=](Chip& chip) { return less(chip, x, zero); },
      [=](Chip& chip) { return clamp(chip, x, zero, x); },
      [=](Chip& chip) { return cast(chip, layout, x, Type::Int8); },
      [=](Chip& chip) { return sum(chip, linearLayout(64, Type::Half, 3), x, {false, true}); },
      [=](Chip& chip) { return pack(chip, e4m3, x, Type::UInt8); },
  };
}

TEST(Host, ThreadsChangeNoBit) {
  for (const auto& operation : largeOperations()) {
    Chip alone({.tiles = 64, .stochasticRounding = true, .host = {.threads = 1}});
    Chip shared({.tiles = 64, .stochasticRounding = true, .host = {.threads = 5}});
    alone.setSeed({7});
    shared.setSeed({7});
    EXPECT_TRUE(operation(alone) == operation(shared));
    EXPECT_EQ(alone.getHwSeeds(), shared.getHwSeeds());
  }
}

TEST(Host, StopsAnOperationBeforeItsNextTile) {
  const std::atomic<bool> stop = true;
  Chip chip({.tiles = 64, .host = {5, &stop, [] { throw std::range_error("stopped"); }}});
  chip.setSeed({7});
  const std::vector<std::uint32_t> before = chip.getHwSeeds();
  for (const auto& operation : largeOperations()) EXPECT_THROW(operation(chip), std::range_error);
  EXPECT_EQ(chip.getHwSeeds(), before);
}

}  // namespace
}  // namespace tilesim::golden
