#include "ops/formats/golden_formats.hpp"

#include <algorithm>

#include "ops/operation.hpp"

// The golden model's enums list the same things in the same order.
namespace tilesim {

golden::GenericFormat toGolden(const FloatFormat& format) {
  return {static_cast<int>(format.exponentBits),
          static_cast<int>(format.fractionBits),
          format.bias,
          format.subnormals,
          static_cast<golden::Reserved>(format.specialCodes),
          format.negativeZero,
          format.ieee};
}

golden::Rounding toGolden(const RoundConfig& rounding) {
  golden::Rounding result{static_cast<golden::RoundMode>(rounding.mode), rounding.saturate,
                          static_cast<int>(rounding.randomBits),
                          static_cast<golden::FewBitScheme>(rounding.scheme)};
  if (const auto& noise = rounding.noise) {
    result.noise = {static_cast<golden::Density>(noise->density),
                    noise->offset,
                    noise->scale,
                    noise->min,
                    noise->max,
                    noise->truncationProbability};
  }
  return result;
}

golden::Array castInGolden(golden::Chip& chip, const golden::Layout& layout,
                           const golden::Array& input, const GfloatCast& cast,
                           const golden::Array* randomBits) {
  const golden::GenericFormat format = toGolden(cast.format());
  const golden::Type storage = toGolden(cast.storageType());
  const golden::Array values =
      golden::quantise(chip, layout, input, format, toGolden(cast.rounding()),
                       cast.isPacked() ? golden::Type::Float : storage, randomBits);
  return cast.isPacked() ? golden::pack(chip, format, values, storage) : values;
}

golden::Layout firstElements(golden::Layout layout, std::size_t count) {
  for (std::vector<golden::Interval>& tile : layout) {
    for (golden::Interval& interval : tile) interval.end = std::min(interval.end, count);
    std::erase_if(tile, [](golden::Interval each) { return each.begin >= each.end; });
  }
  return layout;
}

golden::Array joined(const golden::Array& first, const golden::Array& second) {
  golden::Array both(first.type(), {first.size() + second.size()});
  std::ranges::copy(second.bytes(), std::ranges::copy(first.bytes(), both.bytes().begin()).out);
  return both;
}

}  // namespace tilesim
