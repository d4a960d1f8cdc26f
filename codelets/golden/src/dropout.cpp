#include <algorithm>

#include "seeded.hpp"
#include "tilesim/golden/elementwise.hpp"
#include "tilesim/golden/random.hpp"
#include "tilesim/golden/random_parameters.hpp"
#include "worker.hpp"

namespace tilesim::golden {

Array dropout(Chip& chip, const std::optional<Seed>& seed, const Layout& layout, const Array& input,
              double keep, double scale) {
  const Seeded seeded(chip, seed, Purpose::Masks);
  const std::uint32_t threshold = maskThreshold(keep);
  const Lanes scales = splat(dropoutScale(input.type(), scale));
  Array output(input.type(), input.shape());
  run(chip, layout, {input.type()}, [&](Worker& worker, const Share& share) {
    for (const Grain grain : share) {
      Lanes lanes = load(input, grain);
      if (threshold != kKeepAll) lanes = worker.mask(lanes, threshold);
      if (!grain.empty()) store(output, grain, worker.multiply(lanes, scales));
    }
  });
  return output;
}

Array shapedDropout(Chip& chip, const std::optional<Seed>& seed, const Layout& maskLayout,
                    const Shape& maskShape, const Layout& inputLayout, const Array& input,
                    double keep, double scale) {
  const Seeded seeded(chip, seed, Purpose::Masks);
  const Type type = input.type();
  Array factors = fill(chip, type, {}, dropoutScale(type, scale));
  if (maskThreshold(keep) != kKeepAll) {
    const Array flatMask = bernoulli(chip, std::nullopt, maskLayout, type, keep);
    Array mask(type, maskShape);
    std::ranges::copy(flatMask.bytes(), mask.bytes().begin());
    factors = multiply(chip, maskLayout, mask, factors);
  }
  return multiply(chip, inputLayout, input, factors);
}

}  // namespace tilesim::golden
