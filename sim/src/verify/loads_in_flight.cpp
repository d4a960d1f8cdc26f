#include "verify/loads_in_flight.hpp"

#include <algorithm>

namespace tilesim {

std::span<const LoadedWord> LoadsInFlight::follow(const DataFlow& flow,
                                                  std::span<const std::optional<LoadedWord>> loads,
                                                  std::optional<Address> toScratch) {
  used_.clear();
  for (std::size_t i = 0; i < loads.size(); ++i) {
    holders_[slot::kLoaded + i] = loads[i].has_value();
    if (loads[i]) take(static_cast<Slot>(slot::kLoaded + i), *loads[i]);
  }
  if ((holders_ & flow.reads).none()) {
    holders_ &= ~flow.writes;
  } else {
    const Slot firstUse = toScratch ? slot::kControl : slot::kStored;
    for (const Path& path : flow.paths) {
      if (holders_[path.from]) path.to >= firstUse ? use(path) : carry(path);
    }
    keepResults(flow);
  }
  for (unsigned i = 0; toScratch && i < 2 && flow.writes[slot::kStored + i]; ++i) {
    const bool holds = holders_[slot::kStored + i];
    inScratch_[*toScratch + 4 * i] = holds ? origins_[slot::kStored + i] : Origins();
  }
  return used_;
}

void LoadsInFlight::take(Slot destination, const LoadedWord& load) {
  const auto parked = inScratch_.find(load.word);
  if (parked == inScratch_.end()) return origins_[destination].assign(1, {load, kAllBits});
  origins_[destination] = parked->second;
  // The load may be of any part of the word.
  for (Origin& origin : origins_[destination]) origin.bits = kAllBits;
}

void LoadsInFlight::use(const Path& path) {
  std::erase_if(origins_[path.from], [&](const Origin& origin) {
    if ((origin.bits & path.sources) == 0) return false;
    if (std::ranges::find(used_, origin.load) == used_.end()) used_.push_back(origin.load);
    return true;
  });
  holders_[path.from] = !origins_[path.from].empty();
}

void LoadsInFlight::carry(const Path& path) {
  Origins& result = results_[path.to];
  for (const Origin& origin : origins_[path.from]) {
    const std::uint32_t bits = path.carry(origin.bits);
    if (bits == 0) continue;
    const auto same = std::ranges::find(result, origin.load, &Origin::load);
    if (same == result.end()) {
      result.push_back({origin.load, bits});
    } else {
      same->bits |= bits;
    }
  }
}

void LoadsInFlight::keepResults(const DataFlow& flow) {
  for (const Slot each : flow.results) {
    Origins& result = results_[each];
    if (result.size() > kMaxOrigins) {
      for (const Origin& origin : result) used_.push_back(origin.load);
      result.clear();
    }
    holders_[each] = !result.empty();
    origins_[each].swap(result);
    result.clear();
  }
}

}  // namespace tilesim
